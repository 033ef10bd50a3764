//! Which values are still needed at the start and the end of each block.

use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Value};

/// The values that are live into and out of each block within an op.
///
/// A value is live where some path through the blocks of that region leads to a use of it without
/// passing its definition. A use in a nested region also counts as one by each enclosing op. As
/// in MLIR, paths end at the region's exits, even if the region may run again.
///
/// Building it takes time linear in the uses, plus the edges into each block for each value that is
/// live there.
///
/// ```
/// use regionir::dialects::{self, func};
/// use regionir::prelude::*;
/// use regionir::transforms::analysis::Liveness;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%x: i8, %y: i8) -> i8 { cf.br ^end  ^end: return %y : i8 }",
/// )?;
/// let exit = module.walk_of::<func::ReturnOp>(&ir).next().unwrap();
/// let end = exit.parent_block(&ir).unwrap();
/// let live: Vec<Value> = Liveness::new(&ir, module).live_in(end).collect();
/// assert_eq!(live, [exit.operand_at(&ir, 0)]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Liveness {
    live_in: HandleMap<Block, HandleSet<Value>>,
    live_out: HandleMap<Block, HandleSet<Value>>,
}

impl Liveness {
    /// The liveness of all the blocks within `root`.
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let root = root.into();
        let mut liveness = Self::default();
        let mut pending = Vec::new();
        for user in root.walk(ir).skip(1) {
            for value in user.operands(ir) {
                let defining_block = value.parent_block(ir);
                pending.extend(user.parent_block(ir));
                while let Some(block) = pending.pop() {
                    if Some(block) == defining_block {
                        continue;
                    }
                    let is_new = add(&mut liveness.live_in, block, value);
                    if !is_new {
                        continue;
                    }
                    for predecessor in block.predecessors(ir) {
                        if add(&mut liveness.live_out, predecessor, value) {
                            pending.push(predecessor);
                        }
                    }
                    if block.parent_region(ir) != value.parent_region(ir) {
                        let owner = block.parent_op(ir).filter(|&op| op != root);
                        pending.extend(owner.and_then(|op| op.parent_block(ir)));
                    }
                }
            }
        }
        liveness
    }

    /// The values that are live at the start of `block`, which leaves out its own arguments.
    #[doc(alias = "getLiveIn")]
    pub fn live_in(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        self.live_in.get(block).into_iter().flat_map(HandleSet::iter)
    }

    /// The values that are live at the start of some successor of `block`.
    #[doc(alias = "getLiveOut")]
    pub fn live_out(&self, block: Block) -> impl Iterator<Item = Value> + Clone {
        self.live_out.get(block).into_iter().flat_map(HandleSet::iter)
    }

    /// Whether [`live_in`](Self::live_in) has `value`, in O(1).
    pub fn is_live_in(&self, block: Block, value: Value) -> bool {
        self.live_in.get(block).is_some_and(|values| values.contains(value))
    }

    /// Whether [`live_out`](Self::live_out) has `value`, in O(1).
    pub fn is_live_out(&self, block: Block, value: Value) -> bool {
        self.live_out.get(block).is_some_and(|values| values.contains(value))
    }

    /// Whether nothing needs `value` once `op` has run. It takes time linear in the uses of
    /// `value`.
    ///
    /// It returns false for a value of an outer region, since the region of `op` may run again, and
    /// in a graph region, whose ops have no order.
    #[doc(alias = "isDeadAfter")]
    pub fn is_dead_after(&self, ir: &Ir, value: Value, op: impl Into<Op>) -> bool {
        let op = op.into();
        let (Some(block), Some(region)) = (op.parent_block(ir), op.parent_region(ir)) else {
            return false;
        };
        let is_later = |user: Op| user.parent_block(ir) == Some(block) && op.is_before(ir, user);
        value.parent_region(ir) == Some(region)
            && !region.is_graph(ir)
            && !self.is_live_out(block, value)
            && !value.users(ir).filter_map(|user| user.ancestor_in(ir, region)).any(is_later)
    }
}

/// Adds `value` to the set of `block`, and returns whether it is new there.
fn add(sets: &mut HandleMap<Block, HandleSet<Value>>, block: Block, value: Value) -> bool {
    sets.get_or_insert_with(block, HandleSet::new).insert(value)
}
