//! Deriving the control edges of a graph from its effects.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;

use super::{control_of, functions, islands, only_graph, set_fetched_controls, terminator};
use crate::analysis::SideEffects;
use crate::checks::ensure;

/// `tf-executor-update-control-dependencies`: replaces the controls of the islands and fetches in
/// the functions of `module` with those that effects need. Islands in different branches of a
/// `_parallel_execution_ids` group stay concurrent.
///
/// # Errors
///
/// Unless each function is a graph whose islands wrap one op each, or if such ids are malformed.
#[doc(alias = "tf-executor-update-control-dependencies")]
pub fn update_control_dependencies(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    for function in module.walk_of::<FuncOp>(ir) {
        let is_split = only_graph(ir, function)
            .is_some_and(|graph| islands(ir, graph).iter().all(|it| it.wrapped(ir).is_some()));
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
            order.predecessors(op).iter().map(|&island| control_of(ir, island)).collect()
        };
        for island in islands(ir, graph) {
            ir.set_operands(island, &controls(ir, *island));
        }
        set_fetched_controls(ir, graph, &controls(ir, terminator(ir, graph)));
    }
    Ok(())
}
