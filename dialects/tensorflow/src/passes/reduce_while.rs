//! Removing the values that a `tfl.while` carries for nothing.

use regionir::prelude::*;
use regionir::transforms::graph;
use regionir::transforms::slots::Slots;

use crate::tfl::WhileOp;

/// `tfl-reduce-while`: prunes each `tfl.while` within `root` whose ops are all pure and
/// capture only constants. It erases a loop only if that never starts, as any other may never end.
///
/// It keeps what TensorFlow keeps, which is more than
/// [`dead_results`](regionir::transforms::prune::dead_results) does.
#[doc(alias = "tfl-reduce-while")]
pub fn reduce_while(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    let root = root.into();
    graph::preserve_edges(ir, root, |ir| reduce_within(ir, root))
}

fn reduce_within(ir: &mut Ir, root: Op) -> Result<()> {
    let mut walker = root.walker().post_order();
    while let Some(op) = walker.next_of::<WhileOp>(ir) {
        if op.walk(ir).skip(1).all(|inner| is_simple(ir, inner)) {
            reduce(ir, op)?;
        }
    }
    Ok(())
}

fn is_simple(ir: &Ir, op: Op) -> bool {
    let is_near = |value: Value| {
        value.parent_block(ir) == op.parent_block(ir)
            || value.defining_op(ir).is_some_and(|it| it.has(ir, Traits::CONSTANT))
    };
    op.regions(ir).len() == 0 && op.is_effect_free(ir) && op.operands(ir).all(is_near)
}

/// Whether the condition of `op` is the constant false.
fn never_starts(ir: &Ir, op: WhileOp) -> bool {
    let flag = op.cond(ir).exits(ir).next().and_then(|exit| exit.operands(ir).get(0));
    let elements = flag.and_then(|flag| flag.constant(ir)?.as_elements(ir));
    let first = elements.filter(|all| all.len() == 1).and_then(|all| all.ints()?.next());
    first.is_some_and(|flag| flag.is_zero())
}

fn reduce(ir: &mut Ir, op: WhileOp) -> Result<()> {
    let body = op.body(ir);
    let slots = Slots::of(ir, op);
    let carried = op.cond(ir).arguments(ir).to_vec();
    let is_needed = |index: &usize| {
        carried[*index].is_used(ir) || op.results(ir).get(*index).is_some_and(|it| it.is_used(ir))
    };
    let mut needed: HandleSet<usize> = (0..carried.len()).filter(is_needed).collect();
    if needed.is_empty() && !op.is_used(ir) && never_starts(ir, op) {
        ir.erase_op(op);
        return Ok(());
    }
    let is_pinned = |&value: &Value| slots.get(value).is_none_or(|slot| slots.is_pinned(slot));
    if needed.len() == carried.len() || carried.iter().any(is_pinned) {
        return Ok(());
    }

    let kept = close(ir, body, &mut needed);
    let is_dead = |&it: &Op| !kept.contains(it) && !it.has(ir, Traits::CONSTANT);
    let dead_ops: Vec<Op> = body.ops(ir).filter(is_dead).collect();
    let dead = (0..carried.len()).filter(|&index| !needed.contains(index));
    let dead: Vec<_> = dead.filter_map(|index| slots.get(carried[index])).collect();
    slots.remove(ir, dead, &dead_ops)
}

/// Adds the slots on which the `needed` ones depend, and returns the ops that compute them all.
fn close(ir: &Ir, body: Region, needed: &mut HandleSet<usize>) -> HandleSet<Op> {
    let mut kept: HandleSet<Op> = body.exits(ir).collect();
    let yielded = kept[0].operands(ir);
    let count = body.arguments(ir).len();
    let mut pending: Vec<Value> = needed.iter().filter_map(|index| yielded.get(index)).collect();
    pending.extend(yielded.slice(count..));
    while let Some(value) = pending.pop() {
        match value.defining_op(ir) {
            Some(op) if kept.insert(op) => pending.extend(op.operands(ir)),
            None if needed.insert(value.index(ir)) => pending.extend(yielded.get(value.index(ir))),
            _ => {}
        }
    }
    kept
}
