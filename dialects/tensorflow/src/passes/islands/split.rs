//! Giving each op of an island one of its own.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir::transforms::nest;

use super::function_graph::required_graph;
use crate::checks::ensure;
use crate::tf_executor::IslandOp;

/// `tf-executor-split-into-island-per-op`: gives each op of each function within `root` an island,
/// and drops all control edges. [`update_control_dependencies`](super::update_control_dependencies)
/// then adds those that effects need. Returns whether anything changed.
///
/// # Errors
///
/// If the body of a function is not a graph of one island.
#[doc(alias = "tf-executor-split-into-island-per-op")]
pub fn split_into_island_per_op(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let revision = ir.revision();
    let mut walker = root.into().walker();
    while let Some(function) = walker.next_of::<FuncOp>(ir) {
        walker.skip_regions();
        let Some(graph) = required_graph(ir, function)? else { continue };
        let last_node = graph.terminator(ir).prev_op(ir);
        let only_node = last_node.filter(|node| node.prev_op(ir).is_none());
        let Some(island) = only_node.and_then(|node| node.cast(ir)) else {
            return Err(graph.error(ir, "expected graph op to contain only a single island_op"));
        };
        graph.set_fetched_controls(ir, &[]);
        split(ir, island)?;
    }
    Ok(ir.revision() != revision)
}

/// Replaces `island` by islands of one op each. The new islands have no control edges.
pub(in crate::passes) fn split(ir: &mut Ir, island: IslandOp) -> Result<()> {
    island.fill_if_empty(ir);
    if island.wrapped(ir).is_some() {
        return Ok(());
    }
    let is_unused = !island.control(ir).is_used(ir);
    ensure!(is_unused, island, ir, "cannot be split while its control result is used");
    for op in island.body_ops(ir) {
        move_to_new_island(ir, op, island, [])?;
    }
    nest::dissolve(ir, island)
}

/// Moves `op` into an island of its own, just before `next`, and returns the new island's control.
pub(super) fn move_to_new_island(
    ir: &mut Ir,
    op: Op,
    next: IslandOp,
    controls: impl IntoIterator<Item = Value>,
) -> Result<Value> {
    ir.move_op(op, InsertionPoint::Before(*next));
    IslandOp::wrap(ir, op, controls).map(|island| island.control(ir))
}
