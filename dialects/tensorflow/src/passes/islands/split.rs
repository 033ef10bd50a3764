//! Giving each op of an island one of its own.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::nest;

use super::{required_graph, set_fetched_controls, terminator};
use crate::checks::ensure;
use crate::tf_executor::IslandOp;

/// `tf-executor-split-into-island-per-op`: gives each op of each function within `root` an island,
/// and drops all control edges. [`update_control_dependencies`](super::update_control_dependencies)
/// then adds those that effects need.
///
/// # Errors
///
/// Unless each function with a body is a graph of one island.
#[doc(alias = "tf-executor-split-into-island-per-op")]
pub fn split_into_island_per_op(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    let mut walker = root.into().walker();
    while let Some(function) = walker.next_of::<FuncOp>(ir) {
        walker.skip_regions();
        let Some(graph) = required_graph(ir, function)? else { continue };
        let fetch = terminator(ir, graph);
        let only = fetch.prev_op(ir).filter(|op| op.prev_op(ir).is_none());
        let Some(island) = only.and_then(|op| op.cast(ir)) else {
            return Err(graph.error(ir, "expected graph op to contain only a single island_op"));
        };
        set_fetched_controls(ir, graph, &[]);
        split(ir, island)?;
    }
    Ok(())
}

/// Leaves islands of one op each in place of `island`. New ones have no control edges.
pub(in crate::passes) fn split(ir: &mut Ir, island: IslandOp) -> Result<()> {
    if make_single(ir, island) {
        return Ok(());
    }
    let is_free = !island.control(ir).is_used(ir);
    ensure!(is_free, island, ir, "cannot be split while its control result is used");
    for op in body_ops(ir, island) {
        move_to_new_island(ir, op, island, [])?;
    }
    nest::dissolve(ir, island)
}

/// Fills `island` if it is empty, and returns whether it now wraps one op.
pub(super) fn make_single(ir: &mut Ir, island: IslandOp) -> bool {
    island.fill_if_empty(ir);
    island.wrapped(ir).is_some()
}

/// The ops of `island` but its yield.
pub(super) fn body_ops(ir: &Ir, island: IslandOp) -> Vec<Op> {
    let mut ops: Vec<Op> = island.body(ir).ops(ir).collect();
    ops.pop();
    ops
}

/// Moves `op` into an island of its own, just before `next`, and returns the control of that.
pub(super) fn move_to_new_island(
    ir: &mut Ir,
    op: Op,
    next: IslandOp,
    controls: impl IntoIterator<Item = Value>,
) -> Result<Value> {
    ir.move_op(op, InsertionPoint::Before(*next));
    IslandOp::wrap(ir, op, controls).map(|island| island.control(ir))
}
