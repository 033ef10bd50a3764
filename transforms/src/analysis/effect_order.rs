//! Which ops of a block must stay in order because of their effects.

use std::hash::Hash;

use regionir_ir::__private::sort;
use regionir_ir::interfaces::{EffectKind, EffectTarget};
use regionir_ir::{Block, HandleSet, Ident, Ir, Op};

use super::effect_history::{Access, Histories};

/// For each op of a block, the earlier ops that it must follow because they access the same
/// resource and at least one of the two writes it.
///
/// Only the nearest such ops are listed: the rest follow by transitivity. Operands and traps do not
/// count. Building it takes time linear in the accesses, plus O(resources) for each read of *any*
/// resource.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::analysis::EffectOrder;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     r#""t.open"() : () -> ()  %x = arith.constant true  "t.close"() : () -> ()"#,
/// )?;
/// let block = module.body(&ir);
/// let [open, constant, close] = block.ops(&ir).collect::<Vec<_>>()[..] else { panic!() };
/// let order = EffectOrder::new(&ir, block);
/// assert_eq!(order.predecessors(close), [open]);
/// assert!(order.predecessors(constant).is_empty());
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct EffectOrder {
    ops: HandleSet<Op>,
    predecessors: Lists,
    successors: Lists,
}

/// A list for each op, end to end.
#[derive(Clone, Debug)]
struct Lists {
    /// Where each list starts, and where the last one ends.
    bounds: Vec<usize>,
    items: Vec<Op>,
}

impl Lists {
    fn get(&self, index: usize) -> &[Op] {
        &self.items[self.bounds[index]..self.bounds[index + 1]]
    }
}

/// The resources that declared effects tell apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    /// Everything that SSA values refer to.
    Values,
    Named(Ident),
}

impl EffectOrder {
    /// The order that the declared [effects](regionir_ir::interfaces::Effects) give, including
    /// those in nested regions. Since values might alias, all effects on values count as effects on
    /// one resource. An op that has unknown effects, or might not terminate, counts as writing
    /// every resource.
    pub fn new(ir: &Ir, block: Block) -> Self {
        Self::with_accesses(ir, block, |op, accesses| {
            let is_known = op.all_effects(ir, |owner, effect| {
                let key = match effect.target {
                    EffectTarget::Value(_) => Some(Resource::Values),
                    EffectTarget::Resource(name) => Some(Resource::Named(name)),
                    _ => None,
                };
                if effect.kind == EffectKind::Read {
                    accesses.push(key.map_or(Access::ReadAny, Access::Read));
                } else if !effect.is_unobservable(ir, owner) {
                    accesses.push(key.map_or(Access::WriteAny, Access::Write));
                }
                true
            });
            if !is_known || !op.always_terminates(ir) {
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
        let mut builder = EffectOrderBuilder::new();
        let mut accesses = Vec::new();
        for op in block.ops(ir) {
            list(op, &mut accesses);
            builder.push(op, accesses.drain(..));
        }
        builder.finish()
    }

    #[track_caller]
    fn index(&self, op: Op) -> usize {
        self.ops.index_of(op).expect("the op was not in the block")
    }

    /// The ops that `op` must directly follow, in block order. It panics if `op` is not in the
    /// block.
    #[track_caller]
    pub fn predecessors(&self, op: impl Into<Op>) -> &[Op] {
        self.predecessors.get(self.index(op.into()))
    }

    /// The ops that must directly follow `op`, in block order. It panics if `op` is not in the
    /// block.
    #[track_caller]
    pub fn successors(&self, op: impl Into<Op>) -> &[Op] {
        self.successors.get(self.index(op.into()))
    }
}

/// Makes an [`EffectOrder`] op by op, for blocks in which runs of ops are concurrent branches.
///
/// Ops in different branches of a [fork](Self::fork) are not ordered, whatever they access. A read
/// also follows the last read of its resource before a fork or a join. Each fork, branch and join
/// takes O(resources).
///
/// ```
/// use regionir::{Context, Dialects, Ir, Op};
/// use regionir::transforms::analysis::{Access, EffectOrderBuilder};
///
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(r#""t.left"() : () -> ()  "t.right"() : () -> ()  "t.last"() : () -> ()"#)?;
/// let ops: Vec<Op> = module.body(&ir).ops(&ir).collect();
/// let mut builder = EffectOrderBuilder::new();
/// builder.fork();
/// builder.push(ops[0], [Access::Write("x")]);
/// builder.next_branch();
/// builder.push(ops[1], [Access::Write("x")]);
/// builder.join();
/// builder.push(ops[2], [Access::Read("x")]);
/// let order = builder.finish();
/// assert!(order.predecessors(ops[1]).is_empty());
/// assert_eq!(order.predecessors(ops[2]), &ops[..2]);
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct EffectOrderBuilder<K> {
    ops: HandleSet<Op>,
    /// Where the list of each op starts in `earlier`, and where the last list ends.
    bounds: Vec<usize>,
    /// The predecessors of all ops so far, by position.
    earlier: Vec<usize>,
    histories: Histories<K>,
    /// The forks that have not been joined, from the outermost.
    forks: Vec<Fork<K>>,
    /// The ops that may have changed anything.
    barriers: HandleSet<usize>,
    /// Whether [`with_implied_edges`](Self::with_implied_edges) was called.
    lists_implied: bool,
}

#[derive(Clone, Debug)]
struct Fork<K> {
    /// The histories at the start of each branch.
    start: Histories<K>,
    /// The merged histories at the ends of the finished branches.
    ends: Histories<K>,
}

impl<K: Copy + Eq + Hash> Default for EffectOrderBuilder<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Copy + Eq + Hash> EffectOrderBuilder<K> {
    /// A builder that has no ops yet.
    pub fn new() -> Self {
        Self {
            ops: HandleSet::new(),
            bounds: vec![0],
            earlier: Vec::new(),
            histories: Histories::new(),
            forks: Vec::new(),
            barriers: HandleSet::new(),
            lists_implied: false,
        }
    }

    /// Makes a write after a read of *any* resource list the previous write too, and all such
    /// reads, as TensorFlow does. The order is the same, but the lists may be quadratic.
    #[must_use]
    pub fn with_implied_edges(mut self) -> Self {
        self.lists_implied = true;
        self
    }

    /// Adds the next op. It panics if `op` was added before.
    #[track_caller]
    pub fn push(&mut self, op: impl Into<Op>, accesses: impl IntoIterator<Item = Access<K>>) {
        let position = self.ops.len();
        let start = self.earlier.len();
        let is_new = self.ops.insert(op.into());
        assert!(is_new, "the op is in the order already");
        for access in accesses {
            if access == Access::End {
                // Skip the barriers: the end of the block follows them anyway.
                let writes = self.histories.isolated_writes();
                self.earlier.extend(writes.filter(|&write| !self.barriers.contains(write)));
            } else if access == Access::WriteAny {
                self.barriers.insert(position);
            }
            self.histories.add(position, access, self.lists_implied, &mut self.earlier);
        }

        // Sort the new list in place, and drop its duplicates and the op itself.
        sort(&mut self.earlier[start..]);
        let mut end = start;
        for index in start..self.earlier.len() {
            let other = self.earlier[index];
            if other != position && self.earlier[start..end].last() != Some(&other) {
                self.earlier[end] = other;
                end += 1;
            }
        }
        self.earlier.truncate(end);
        self.bounds.push(end);
    }

    /// Starts the first of some concurrent branches. Forks may nest.
    pub fn fork(&mut self) {
        let mut start = Histories::new();
        start.merge(&self.histories);
        self.histories = start.clone();
        self.forks.push(Fork { start, ends: Histories::new() });
    }

    /// Starts another branch of the innermost fork. It panics if there is none.
    #[track_caller]
    pub fn next_branch(&mut self) {
        let Fork { start, ends } = self.forks.last_mut().expect("no fork is open");
        ends.merge(&self.histories);
        self.histories = start.clone();
    }

    /// Ends the innermost fork, so that later ops follow all its branches. It panics if there is
    /// none.
    #[track_caller]
    pub fn join(&mut self) {
        let Fork { mut ends, .. } = self.forks.pop().expect("no fork is open");
        ends.merge(&self.histories);
        self.histories = ends;
    }

    /// The order of the ops that were added.
    pub fn finish(self) -> EffectOrder {
        let Self { ops, bounds, earlier, .. } = self;
        let items = earlier.iter().map(|&position| ops[position]).collect();
        let predecessors = Lists { bounds, items };

        // Each bound starts as the end of its list, and moves to the start as that is filled.
        let mut successors = Lists { bounds: vec![0; ops.len() + 1], ..predecessors.clone() };
        for &position in &earlier {
            successors.bounds[position] += 1;
        }
        for position in 0..ops.len() {
            successors.bounds[position + 1] += successors.bounds[position];
        }
        for (op, range) in ops.iter().zip(predecessors.bounds.windows(2)).rev() {
            for &other in &earlier[range[0]..range[1]] {
                successors.bounds[other] -= 1;
                successors.items[successors.bounds[other]] = op;
            }
        }
        EffectOrder { ops, predecessors, successors }
    }
}
