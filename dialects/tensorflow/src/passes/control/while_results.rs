//! Removing the values that a `tf.WhileRegion` carries for nothing.

use regionir::prelude::*;
use regionir::transforms::graph;
use regionir::transforms::patterns::Patterns;

use super::{pass_through, terminator};
use crate::passes::greedy;
use crate::tf::{self, WhileRegionOp};

/// `tf-remove-unused-while-results`: removes the slots of each `tf.WhileRegion` within `root` that
/// nothing uses or that never change. It also folds, gathers constants and erases dead ops.
///
/// It keeps what TensorFlow keeps, which is more than
/// [`dead_results`](regionir::transforms::prune::dead_results) does.
#[doc(alias = "tf-remove-unused-while-results")]
pub fn remove_unused_while_results(ir: &mut Ir, root: impl Into<Op>) {
    let root = root.into();
    graph::preserve_edges(ir, root, |ir| remove_within(ir, root));
}

fn remove_within(ir: &mut Ir, root: Op) {
    let mut walker = root.walker().post_order();
    let mut used = UsedResults::default();
    while let Some(op) = walker.next_of::<WhileRegionOp>(ir) {
        let exit = terminator(ir, op.body(ir));
        for index in 0..op.results(ir).len() {
            let argument = op.body(ir).arguments(ir).get(index).expect("the loop is verified");
            if let Some(update) = idle_update(ir, op, index, argument, exit, &mut used) {
                ir.set_operand(exit, index, argument);
                ir.erase_op(update);
            }
        }
    }
    let patterns = Patterns::new().on(cast_inits).on(pass_through::simplify);
    greedy::apply(ir, root, &patterns);
}

/// The op that computes the next value of a slot, if it and the slot only serve each other.
fn idle_update(
    ir: &Ir,
    op: WhileRegionOp,
    index: usize,
    argument: Value,
    exit: Op,
    used: &mut UsedResults,
) -> Option<Op> {
    let next = exit.operand_at(ir, index);
    let update = next.defining_op(ir)?;
    let is_idle = !op.result_at(ir, index).is_used(ir)
        && !op.cond(ir).arguments(ir).get(index)?.is_used(ir)
        && next.has_one_use(ir)
        && argument.users(ir).all(|user| user == update)
        && !used.are_several(ir, update)
        && tf::is_effect_free(ir, update)
        // Unreachable code may yield a result of the loop itself, or of an op round it.
        && (update.regions(ir).len() == 0 || !update.is_ancestor_of(ir, exit));
    is_idle.then_some(update)
}

/// For each op with many results, those that may still be used. None gains a use meanwhile.
#[derive(Default)]
struct UsedResults(HandleMap<Op, Vec<Value>>);

impl UsedResults {
    fn are_several(&mut self, ir: &Ir, op: Op) -> bool {
        if op.results(ir).len() < 2 {
            return false;
        }
        let results = self.0.get_or_insert_with(op, || op.results(ir).to_vec());
        while let Some(index) = results.iter().take(2).position(|result| !result.is_used(ir)) {
            results.swap_remove(index);
        }
        results.len() > 1
    }
}

/// Casts each initial value to the type that both regions give it.
fn cast_inits(b: &mut OpBuilder<'_>, op: WhileRegionOp) -> bool {
    let [cond, body] = [op.cond(b), op.body(b)].map(|region| region.arguments(b).types(b));
    let is_needed = |&(index, (cond, body)): &(usize, (Type, Type))| {
        cond == body && op.operand_at(b, index).ty(b) != body
    };
    let casts: Vec<_> = cond.zip(body).enumerate().filter(is_needed).collect();
    for &(index, (ty, _)) in &casts {
        let loc = op.loc(b);
        let init = op.operand_at(b, index);
        let cast = tf::cast(b, loc, init, ty);
        b.set_operand(op, index, cast);
    }
    !casts.is_empty()
}
