//! Moving ops out of a region, at its start or at its end.

use regionir_ir::interfaces::{Edge, Place};
use regionir_ir::{
    Block, HandleMap, HandleSet, InsertionPoint, Ir, Op, Result, Traits, Use, Value,
};

use super::placement::{check_movable, is_among};
use crate::capture::uses_from_outside;
use crate::flow::plain_edges;
use crate::slots::{Slots, add_slots};

/// Moves `ops`, in the order given, from a block of `op` to just before it. It costs the ops that
/// move and those within them.
///
/// # Errors
///
/// If `op` may be isolated from above, or if one of the ops uses a value that stays in `op` or
/// moves later, or may not stand beside `op`.
///
/// # Panics
///
/// Unless the ops are in one block of `op`, and that is within an op.
#[track_caller]
pub fn move_out_before(ir: &mut Ir, op: impl Into<Op>, ops: &[Op]) -> Result<()> {
    let op = op.into();
    let Some(block) = check_can_leave(ir, op, ops)? else { return Ok(()) };
    let mut moved = HandleSet::new();
    for &inner in ops {
        let stays = |value: Value| {
            value.parent_region(ir) == block.parent_region(ir)
                && !value.defining_op(ir).is_some_and(|source| moved.contains(source))
        };
        if uses_from_outside(ir, inner).any(|operand| stays(operand.value(ir))) {
            return Err(inner.error(ir, "cannot move out: it uses a value that stays"));
        }
        moved.insert(inner);
    }
    for inner in moved {
        ir.move_op(inner, InsertionPoint::Before(op));
    }
    Ok(())
}

/// Moves `ops`, in the order given, from the only block of `op` to just after it.
///
/// `op` loses the results that they defined, whose users take theirs instead. It gains a result for
/// each value that stays, that they need, and that it did not return yet: those of the last op
/// first, each in post-order. It costs the ops that move, those within them, and the results.
///
/// # Errors
///
/// Unless values only leave `op`, from its one block, and its results can change. Also if an op
/// that stays uses one of them, or if one may not stand beside `op`.
///
/// # Panics
///
/// Unless the ops are in one block of `op`, and that is within an op.
#[track_caller]
pub fn move_out_after(ir: &mut Ir, op: impl Into<Op>, ops: &[Op]) -> Result<()> {
    let op = op.into();
    let Some(block) = check_can_leave(ir, op, ops)? else { return Ok(()) };
    let refuse = |ir: &Ir| op.error(ir, "cannot lose its last ops: its results cannot change");
    let Some((exit, edge)) = only_exit(ir, op, block) else { return Err(refuse(ir)) };
    let ops: HandleSet<Op> = ops.iter().copied().collect();
    let moves =
        |ir: &Ir, value: Value| value.defining_op(ir).is_some_and(|source| ops.contains(source));
    let results = ops.iter().flat_map(|inner| inner.results(ir));
    for Use { op: user, index } in results.flat_map(|result| result.uses(ir)) {
        let is_returned = user == exit && edge.sources.contains(&index);
        if !is_returned && !is_among(ir, user, block, &ops) {
            return Err(user.error(ir, "uses the result of an op that would move out"));
        }
    }

    let returned = exit.operands(ir).slice(edge.sources.clone()).zip(edge.target_values(ir, op));
    // The results that go, each with the value that replaces it.
    let mut lost = Vec::new();
    // For each value that stays in `op` and is returned, its result.
    let mut result_of = HandleMap::new();
    for (value, result) in returned {
        if moves(ir, value) {
            lost.push((result, value));
        } else if value.ty(ir) == result.ty(ir) {
            result_of.get_or_insert_with(value, || result);
        }
    }
    let slots = Slots::of(ir, op);
    let can_go = |&(result, value): &(Value, Value)| {
        result.ty(ir) == value.ty(ir)
            && slots.get(result).is_some_and(|slot| !slots.is_pinned(slot))
    };
    if !lost.iter().all(can_go) {
        return Err(refuse(ir));
    }
    let stays = |ir: &Ir, value: Value| value.parent_block(ir) == Some(block) && !moves(ir, value);
    let used = ops
        .iter()
        .rev()
        .flat_map(|inner| uses_from_outside(ir, inner))
        .map(|operand| operand.value(ir));
    let needed: HandleSet<Value> =
        used.filter(|&value| stays(ir, value) && !result_of.contains_key(value)).collect();
    if !needed.is_empty() {
        let added = add_slots(ir, op, &needed.to_vec())?;
        for (value, &result) in needed.iter().zip(&added[Place::Op]) {
            result_of.insert(value, result);
        }
    }

    for user in ops.iter().flat_map(|inner| inner.walk(ir)).collect::<Vec<_>>() {
        for index in 0..user.operands(ir).len() {
            let value = user.operand_at(ir, index);
            if stays(ir, value) {
                ir.set_operand(user, index, result_of[value]);
            }
        }
    }
    for inner in ops.iter().rev() {
        ir.move_op(inner, InsertionPoint::After(op));
    }
    for &(result, value) in &lost {
        ir.replace_all_uses(result, value);
    }
    let slots = Slots::of(ir, op);
    let lost: Vec<_> = lost.iter().filter_map(|&(result, _)| slots.get(result)).collect();
    slots.remove(ir, lost, &[])
}

/// Checks that `ops` may stand beside `op`. Returns their block, unless there are no ops.
#[track_caller]
fn check_can_leave(ir: &Ir, op: Op, ops: &[Op]) -> Result<Option<Block>> {
    let Some(first) = ops.first() else { return Ok(None) };
    let block = first.parent_block(ir);
    let is_together = ops.iter().all(|inner| inner.parent_block(ir) == block);
    assert!(is_together && first.parent_op(ir) == Some(op), "the ops are not in one of its blocks");
    let parent = op.parent_op(ir).expect("the op to move out of is in no op");
    if op.might_have(ir, Traits::ISOLATED) {
        return Err(op.error(ir, "cannot lose ops: it may be isolated from above"));
    }
    ops.iter().try_for_each(|&inner| check_movable(ir, inner, parent.name(ir)))?;
    Ok(block)
}

/// The terminator of `block` and the edge to the results of `op`, if no other edge carries values.
fn only_exit(ir: &Ir, op: Op, block: Block) -> Option<(Op, Edge)> {
    let region = block.parent_region(ir)?;
    let mut edges = plain_edges(ir, op)?;
    edges.retain(|edge| !edge.is_control_only());
    let [edge] = <[Edge; 1]>::try_from(edges).ok()?;
    let is_exit = edge.from == Place::Region(region) && edge.to == Place::Op && !edge.is_pinned;
    if !is_exit || region.only_block(ir).is_none() {
        return None;
    }
    Some((block.terminator(ir)?, edge))
}
