//! Removing the dead loop-carried values of a `tfl.while`.

use regionir::prelude::*;
use regionir::transforms::slots::Slots;
use regionir::transforms::{graph, prune};

use crate::tfl::WhileOp;

/// `tfl-reduce-while`: prunes each `tfl.while` within `root` whose ops are all pure and capture
/// only constants. It erases a loop only if its condition is the constant false, since any other
/// loop might not terminate. Returns whether anything changed.
///
/// It keeps what TensorFlow keeps, which is more than [`prune::dead_results`] does.
#[doc(alias = "tfl-reduce-while")]
pub fn reduce_while(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    graph::preserve_edges(ir, root, |ir| {
        let mut has_changed = false;
        let mut walker = root.walker().post_order();
        while let Some(op) = walker.next_of::<WhileOp>(ir) {
            if op.walk(ir).skip(1).all(|inner| is_simple(ir, inner)) {
                has_changed |= reduce(ir, op);
            }
        }
        has_changed
    })
}

/// Whether `op` is pure, has no regions, and uses only constants and values of its own block.
fn is_simple(ir: &Ir, op: Op) -> bool {
    let is_local_or_constant = |value: Value| {
        value.parent_block(ir) == op.parent_block(ir)
            || value.defining_op(ir).is_some_and(|source| source.has(ir, Traits::CONSTANT))
    };
    op.regions(ir).len() == 0 && op.is_effect_free(ir) && op.operands(ir).all(is_local_or_constant)
}

/// Whether the condition of `op` is the constant false.
fn never_starts(ir: &Ir, op: WhileOp) -> bool {
    let flag = op.cond(ir).exits(ir).next().and_then(|exit| exit.operands(ir).get(0));
    let Some(elements) = flag.and_then(|flag| flag.constant(ir)?.as_elements(ir)) else {
        return false;
    };
    let first = elements.ints().and_then(|mut ints| ints.next());
    elements.len() == 1 && first.is_some_and(|flag| flag.is_zero())
}

fn reduce(ir: &mut Ir, op: WhileOp) -> bool {
    let cond = op.cond(ir);
    if !op.is_used(ir) && !cond.arguments(ir).any(|value| value.is_used(ir)) && never_starts(ir, op)
    {
        ir.erase_op(op);
        return true;
    }

    // TensorFlow changes a loop only if some slot is used by nothing but the body. Otherwise even
    // its dead ops stay.
    let serves_only_body = |argument: Value| {
        let result = op.results(ir).get(argument.index(ir));
        !argument.is_used(ir) && !result.is_some_and(|result| result.is_used(ir))
    };
    let slots = Slots::of(ir, op);
    let is_pinned = |argument: Value| slots.get(argument).is_none_or(|slot| slots.is_pinned(slot));
    if !cond.arguments(ir).any(serves_only_body) || cond.arguments(ir).any(is_pinned) {
        return false;
    }

    // TensorFlow erases no constant, and no op of the condition.
    prune::dead_results_with(ir, op, |ir, inner| {
        inner.has(ir, Traits::CONSTANT) || inner.parent_region(ir) == Some(cond)
    })
}
