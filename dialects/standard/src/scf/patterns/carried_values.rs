//! The pattern that all ops with results or loop-carried values share.

use regionir::OpBuilder;
use regionir_ir::Op;
use regionir_ir::interfaces::Loop;
use regionir_transforms::patterns::region_flow;
use regionir_transforms::prune;

/// Removes the values that an op need not carry. Pruning costs all that the op holds, so it is done
/// here only when it is likely to pay. The driver prunes everything after each round.
pub(super) fn simplify_carried_values(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let is_loop = op.interface::<dyn Loop>(b).is_some();
    if !is_loop && op.results(b).is_empty() {
        return false;
    }

    let changed = region_flow::share_values(b, op);
    let has_dead_result = !is_loop && op.results(b).any(|result| !result.is_used(b));
    if !changed && !has_dead_result {
        return false;
    }
    let pruned = prune::dead_results_nearby(b, op);
    changed || pruned
}
