//! Between plain functions and graphs.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;
use regionir::transforms::nest::{self, Wrapper};

use super::{control_of, only_graph};
use crate::checks::ensure;
use crate::tf_executor::{FetchOp, GraphOp, IslandOp};

/// `tf-functional-to-executor-conversion`: puts the ops of each function within `root` into one
/// island of a graph. It skips those that are graphs already, or not one block that returns.
#[doc(alias = "tf-functional-to-executor-conversion")]
pub fn functional_to_executor(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    let mut walker = root.into().walker();
    while let Some(function) = walker.next_of::<FuncOp>(ir) {
        walker.skip_regions();
        let Some(block) = function.region_at(ir, 0).only_block(ir) else { continue };
        let returns = block.last_op(ir).is_some_and(|op| op.is::<ReturnOp>(ir));
        if !returns || only_graph(ir, function).is_some() {
            continue;
        }
        let loc = function.loc(ir);
        let island = nest::wrap_block(ir, block, &IslandOp::wrapper(ir, loc, []))?;
        let mut graph = Wrapper::of::<GraphOp, FetchOp>(ir, loc);
        if island.results(ir).len() == 1 {
            graph.exit.add_operands([control_of(ir, island)]);
        }
        nest::wrap_block(ir, block, &graph)?;
    }
    Ok(())
}

/// `tf-executor-to-functional-conversion`: replaces each graph within `root` with the ops of its
/// islands, in order.
///
/// # Errors
///
/// If a graph holds a node other than an island, such as a switch.
#[doc(alias = "tf-executor-to-functional-conversion")]
pub fn executor_to_functional(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    let mut walker = root.into().walker().post_order();
    while let Some(graph) = walker.next_of::<GraphOp>(ir) {
        for op in graph.body(ir).ops(ir) {
            let is_plain = op.is::<IslandOp>(ir) || op.is::<FetchOp>(ir);
            ensure!(is_plain, op, ir, "is not supported for lifting out of tf_executor.graph");
        }
        graph.dissolve(ir)?;
    }
    Ok(())
}
