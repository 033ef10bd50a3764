//! Finding the graph that is the body of a function.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;

use crate::checks::ensure;
use crate::tf_executor::GraphOp;

/// The graph in `function`, if the function holds only that graph and a terminator.
pub(super) fn only_graph(ir: &Ir, function: FuncOp) -> Option<GraphOp> {
    let block = function.body(ir).only_block(ir)?;
    let first = block.first_op(ir)?;
    if first.next_op(ir) == block.last_op(ir) { first.cast(ir) } else { None }
}

/// Like [`only_graph`], but any other body is an error. It is `None` for a declaration.
pub(super) fn required_graph(ir: &Ir, function: FuncOp) -> Result<Option<GraphOp>> {
    let graph = only_graph(ir, function);
    let is_valid = graph.is_some() || function.body(ir).is_empty(ir);
    ensure!(is_valid, function, ir, "expected function to contain only a graph_op");
    Ok(graph)
}
