//! Converting the body of a function to a graph, and back.

use regionir::dialects::func::{FuncOp, ReturnOp};
use regionir::prelude::*;
use regionir::transforms::nest::{self, Wrapper};

use super::function_graph::only_graph;
use crate::checks::ensure;
use crate::tf_executor::{FetchOp, GraphOp, IslandOp};

/// `tf-functional-to-executor-conversion`: puts the ops of each function within `root` into one
/// island of a graph. It skips a function that is a graph already, or is not one block that
/// returns. Returns whether anything changed.
#[doc(alias = "tf-functional-to-executor-conversion")]
pub fn functional_to_executor(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let revision = ir.revision();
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
        // Without outputs, only its control makes the fetch wait for the island.
        if let Some(island) = island.cast::<IslandOp>(ir)
            && island.outputs(ir).is_empty()
        {
            graph.exit.add_operands([island.control(ir)]);
        }
        nest::wrap_block(ir, block, &graph)?;
    }
    Ok(ir.revision() != revision)
}

/// `tf-executor-to-functional-conversion`: replaces each graph within `root` with the ops of its
/// islands, in order. Returns whether there was any graph.
///
/// # Errors
///
/// If a graph holds a node other than an island, such as a switch.
#[doc(alias = "tf-executor-to-functional-conversion")]
pub fn executor_to_functional(ir: &mut Ir, root: impl Into<Op>) -> Result<bool> {
    let revision = ir.revision();
    let mut walker = root.into().walker().post_order();
    while let Some(graph) = walker.next_of::<GraphOp>(ir) {
        for op in graph.body(ir).ops(ir) {
            let is_supported = op.is::<IslandOp>(ir) || op.is::<FetchOp>(ir);
            ensure!(is_supported, op, ir, "is not supported for lifting out of tf_executor.graph");
        }
        graph.dissolve(ir)?;
    }
    Ok(ir.revision() != revision)
}
