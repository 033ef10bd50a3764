//! Which ops of a block must stay in order because of their effects.

use std::hash::Hash;

use regionir_ir::interfaces::{EffectKind, EffectTarget};
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op};

/// One thing that an op does to a resource, named by a key of type `K`. Different keys are apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access<K> {
    /// It reads one resource.
    Read(K),
    /// It changes, and may read, one resource.
    Write(K),
    /// It may read any resource.
    ReadAny,
    /// It may change any resource.
    WriteAny,
}

/// The accesses to one resource since the last op that may have changed anything.
#[derive(Default)]
struct History {
    write: Option<usize>,
    reads: Vec<usize>,
    /// How many reads of anything came before `write`.
    earlier_reads_of_any: usize,
}

/// For each op of a block, the earlier ops that it must follow because one of the two changes what
/// the other reads or changes.
///
/// Only the nearest such ops are listed: the rest follow by transitivity. Operands and traps do
/// not count. Making it costs the accesses, except that each read of *any* resource costs the
/// resources.
#[derive(Clone, Debug)]
pub struct EffectOrder {
    ops: HandleSet<Op>,
    predecessors: Vec<Vec<Op>>,
    successors: Vec<Vec<Op>>,
}

impl EffectOrder {
    /// The order that the declared [effects](regionir_ir::interfaces::Effects) give, including
    /// those in nested regions. All that values refer to counts as one resource, since values may
    /// alias, and an op with unknown effects may change anything.
    pub fn new(ir: &Ir, block: Block) -> Self {
        Self::with_accesses(ir, block, |op, accesses| {
            let is_known = op.all_effects(ir, |owner, effect| {
                let key = match effect.target {
                    EffectTarget::Value(_) => Some(None),
                    EffectTarget::Resource(name) => Some(Some(name)),
                    _ => None,
                };
                if effect.kind == EffectKind::Read {
                    accesses.push(key.map_or(Access::ReadAny, Access::Read));
                } else if !effect.is_unobservable(ir, owner) {
                    accesses.push(key.map_or(Access::WriteAny, Access::Write));
                }
                true
            });
            if !is_known {
                accesses.push(Access::WriteAny);
            }
        })
    }

    /// The order for a dialect that knows more about aliasing: `list` adds the accesses of an op.
    pub fn with_accesses<K: Copy + Eq + Hash>(
        ir: &Ir,
        block: Block,
        mut list: impl FnMut(Op, &mut Vec<Access<K>>),
    ) -> Self {
        let ops: HandleSet<Op> = block.ops(ir).collect();
        let (mut predecessors, mut successors) = (Vec::new(), vec![Vec::new(); ops.len()]);
        let mut tracker =
            Tracker { barrier: None, reads_of_any: Vec::new(), resources: HandleMap::new() };
        let (mut accesses, mut earlier) = (Vec::new(), Vec::new());
        for (index, op) in ops.iter().enumerate() {
            list(op, &mut accesses);
            accesses.drain(..).for_each(|access| tracker.add(index, access, &mut earlier));
            earlier.retain(|&other| other != index);
            earlier.sort_unstable();
            earlier.dedup();
            earlier.iter().for_each(|&other| successors[other].push(op));
            predecessors.push(earlier.drain(..).map(|other| ops[other]).collect());
        }
        Self { ops, predecessors, successors }
    }

    #[track_caller]
    fn index(&self, op: Op) -> usize {
        self.ops.index_of(op).expect("the op was not in the block")
    }

    /// The ops that `op` must directly follow, in block order. It panics if `op` is from elsewhere.
    #[track_caller]
    pub fn predecessors(&self, op: impl Into<Op>) -> &[Op] {
        &self.predecessors[self.index(op.into())]
    }

    /// The ops that must directly follow `op`, in block order. It panics if `op` is from elsewhere.
    #[track_caller]
    pub fn successors(&self, op: impl Into<Op>) -> &[Op] {
        &self.successors[self.index(op.into())]
    }
}

/// What has happened so far, with ops named by their positions.
struct Tracker<K> {
    /// The last op that may have changed anything.
    barrier: Option<usize>,
    reads_of_any: Vec<usize>,
    resources: HandleMap<K, History>,
}

impl<K: Copy + Eq + Hash> Tracker<K> {
    /// Notes an access of `op`, and adds the ops that it must follow to `earlier`.
    fn add(&mut self, op: usize, access: Access<K>, earlier: &mut Vec<usize>) {
        let known = earlier.len();
        match access {
            Access::Read(key) => {
                let history = self.resources.get_or_insert_with(key, History::default);
                earlier.extend(history.write);
                history.reads.push(op);
            }
            Access::Write(key) => {
                let history = self.resources.get_or_insert_with(key, History::default);
                earlier.append(&mut history.reads);
                earlier.extend(&self.reads_of_any[history.earlier_reads_of_any..]);
                if earlier.len() == known {
                    earlier.extend(history.write);
                }
                (history.write, history.earlier_reads_of_any) = (Some(op), self.reads_of_any.len());
            }
            Access::ReadAny => {
                earlier.extend(self.resources.values().filter_map(|history| history.write));
                self.reads_of_any.push(op);
            }
            Access::WriteAny => {
                for (_, history) in std::mem::take(&mut self.resources) {
                    let is_read = !history.reads.is_empty()
                        || history.earlier_reads_of_any < self.reads_of_any.len();
                    earlier.extend(history.write.filter(|_| !is_read));
                    earlier.extend(history.reads);
                }
                earlier.append(&mut self.reads_of_any);
            }
        }
        // Everything else that is tracked already follows the barrier.
        if earlier.len() == known {
            earlier.extend(self.barrier);
        }
        if access == Access::WriteAny {
            self.barrier = Some(op);
        }
    }
}
