//! Removing the dead loop-carried values of a `tf.WhileRegion`.

use regionir::prelude::*;
use regionir::transforms::graph;
use regionir::transforms::patterns::Patterns;

use super::navigation::terminator;
use super::pass_through;
use crate::passes::greedy;
use crate::tf::{self, WhileRegionOp};

/// `tf-remove-unused-while-results`: removes the slots of each `tf.WhileRegion` within `root` that
/// nothing uses or that never change. It also folds, gathers constants and erases dead ops.
/// Returns whether anything changed.
///
/// It keeps what TensorFlow keeps, which is more than
/// [`dead_results`](regionir::transforms::prune::dead_results) does. TensorFlow computes no
/// liveness: it looks at each slot once, in order, and at the one op that updates it.
#[doc(alias = "tf-remove-unused-while-results")]
pub fn remove_unused_while_results(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    graph::preserve_edges(ir, root, |ir| {
        erase_unobserved_updates(ir, root);
        let patterns = Patterns::new().on(cast_inits).on(pass_through::simplify);
        greedy::apply(ir, root, &patterns);
    });
    ir.revision() != revision
}

/// Makes each slot with an unobserved update pass its value through, so that a pattern removes it.
fn erase_unobserved_updates(ir: &mut Ir, root: Op) {
    let mut walker = root.walker().post_order();
    let mut used = UsedResults::default();
    while let Some(op) = walker.next_of::<WhileRegionOp>(ir) {
        let exit = terminator(ir, op.body(ir));
        for (index, argument) in op.body(ir).arguments(ir).to_vec().into_iter().enumerate() {
            if let Some(update) = unobserved_update(ir, op, argument, &mut used) {
                ir.set_operand(exit, index, argument);
                ir.erase_op(update);
            }
        }
    }
}

/// The op that computes the next value of `argument`, an argument of the body of `op`, if the op
/// and the slot are used only by each other.
fn unobserved_update(
    ir: &Ir,
    op: WhileRegionOp,
    argument: Value,
    used: &mut UsedResults,
) -> Option<Op> {
    let index = argument.index(ir);
    let exit = terminator(ir, op.body(ir));
    let next = exit.operand_at(ir, index);
    let update = next.defining_op(ir)?;
    let is_unobserved = !op.result_at(ir, index).is_used(ir)
        && !op.cond(ir).arguments(ir).get(index)?.is_used(ir)
        && next.has_one_use(ir)
        && argument.users(ir).all(|user| user == update)
        && !used.has_several(ir, update)
        && tf::is_effect_free(ir, update)
        // Unreachable code may yield a result of the loop itself, or of an enclosing op.
        && (update.regions(ir).len() == 0 || !update.is_ancestor_of(ir, exit));
    is_unobserved.then_some(update)
}

/// Remembers which results of an op may still be used, so that an op which updates many slots is
/// not searched anew for each. No result gains a use meanwhile.
#[derive(Default)]
struct UsedResults {
    by_op: HandleMap<Op, Vec<Value>>,
}

impl UsedResults {
    /// Whether `op` has more than one used result.
    fn has_several(&mut self, ir: &Ir, op: Op) -> bool {
        if op.results(ir).len() < 2 {
            return false;
        }
        // Drop unused results until the first two are used.
        let results = self.by_op.get_or_insert_with(op, || op.results(ir).to_vec());
        while let Some(index) = results.iter().take(2).position(|result| !result.is_used(ir)) {
            results.swap_remove(index);
        }
        results.len() > 1
    }
}

/// Casts each initial value to the type that both regions give it.
fn cast_inits(b: &mut OpBuilder<'_>, op: WhileRegionOp) -> bool {
    let loc = op.loc(b);
    let mut has_changed = false;
    for index in 0..op.operands(b).len() {
        let init = op.operand_at(b, index);
        let type_in = |region: Region| region.arguments(b).get(index).map(|value| value.ty(b));
        if let Some(ty) = type_in(op.body(b))
            && type_in(op.cond(b)) == Some(ty)
            && init.ty(b) != ty
        {
            let cast = tf::cast(b, loc, init, ty);
            b.set_operand(op, index, cast);
            has_changed = true;
        }
    }
    has_changed
}
