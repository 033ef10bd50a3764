//! Deriving the control edges of a graph from its effects.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;

use super::function_graph::only_graph;
use crate::analysis::SideEffects;
use crate::checks::ensure;
use crate::passes::functions::functions;
use crate::tf_executor::IslandOp;

/// `tf-executor-update-control-dependencies`: replaces the controls of the islands and fetches in
/// the functions of `module` with those that effects need. Islands in different branches of a
/// `_parallel_execution_ids` group stay concurrent. Returns whether anything changed.
///
/// # Errors
///
/// Fails if:
///
/// - a function is not a graph whose islands wrap one op each;
/// - a `_parallel_execution_ids` attribute is malformed.
#[doc(alias = "tf-executor-update-control-dependencies")]
pub fn update_control_dependencies(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let revision = ir.revision();
    for function in module.walk_of::<FuncOp>(ir) {
        let is_split = only_graph(ir, function).is_some_and(|graph| {
            graph.islands(ir).iter().all(|island| island.wrapped(ir).is_some())
        });
        ensure!(
            is_split,
            function,
            ir,
            "functions must be of a single Graph with single op Islands"
        );
    }
    let effects = SideEffects::new(ir, module);
    for function in functions(ir, module) {
        let Some(graph) = only_graph(ir, function) else { continue };
        let order = effects.island_order(ir, graph)?;
        let controls = |ir: &Ir, op: Op| -> Vec<Value> {
            let earlier =
                order.predecessors(op).iter().filter_map(|node| node.cast::<IslandOp>(ir));
            earlier.map(|island| island.control(ir)).collect()
        };
        for island in graph.islands(ir) {
            let needed = controls(ir, *island);
            if !island.controls(ir).eq(needed.iter().copied()) {
                ir.set_operands(island, &needed);
            }
        }
        let needed = controls(ir, graph.terminator(ir));
        graph.set_fetched_controls(ir, &needed);
    }
    Ok(ir.revision() != revision)
}
