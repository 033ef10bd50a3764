//! Moving ops out of a region, at its start or at its end.

use regionir_ir::interfaces::{Edge, Place};
use regionir_ir::{Block, HandleMap, HandleSet, InsertionPoint, Ir, Op, Result, Traits, Value};

use super::{check_movable, is_among, used_values};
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
    let Some(block) = check(ir, op, ops)? else { return Ok(()) };
    let mut moved = HandleSet::new();
    for &inner in ops {
        let stays = |value: Value| {
            value.parent_region(ir) == block.parent_region(ir)
                && !value.defining_op(ir).is_some_and(|it| moved.contains(it))
        };
        if used_values(ir, inner).any(stays) {
            return Err(inner.error(ir, "cannot move out: it uses a value that stays"));
        }
        moved.insert(inner);
    }
    moved.iter().for_each(|inner| ir.move_op(inner, InsertionPoint::Before(op)));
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
    let Some(block) = check(ir, op, ops)? else { return Ok(()) };
    let refuse = |ir: &Ir| op.error(ir, "cannot lose its last ops: its results cannot change");
    let Some((exit, edge)) = only_way_out(ir, op, block) else { return Err(refuse(ir)) };
    let ops: HandleSet<Op> = ops.iter().copied().collect();
    let moves = |ir: &Ir, value: Value| value.defining_op(ir).is_some_and(|it| ops.contains(it));
    for it in ops.iter().flat_map(|inner| inner.results(ir)).flat_map(|value| value.uses(ir)) {
        let is_returned = it.op == exit && edge.sources.contains(&it.index);
        if !is_returned && !is_among(ir, it.op, block, &ops) {
            return Err(it.op.error(ir, "uses the result of an op that would move out"));
        }
    }

    let returned = exit.operands(ir).slice(edge.sources.clone()).zip(edge.target_values(ir, op));
    let mut lost = Vec::new();
    let mut outside = HandleMap::new();
    for (value, result) in returned {
        if moves(ir, value) {
            lost.push((result, value));
        } else if value.ty(ir) == result.ty(ir) {
            outside.get_or_insert_with(value, || result);
        }
    }
    let slots = Slots::of(ir, op);
    let can_go = |&(result, value): &(Value, Value)| {
        result.ty(ir) == value.ty(ir) && slots.get(result).is_some_and(|it| !slots.is_pinned(it))
    };
    if !lost.iter().all(can_go) {
        return Err(refuse(ir));
    }
    let stays = |ir: &Ir, value: Value| value.parent_block(ir) == Some(block) && !moves(ir, value);
    let used = ops.iter().rev().flat_map(|inner| used_values(ir, inner));
    let needed: HandleSet<Value> =
        used.filter(|&value| stays(ir, value) && !outside.contains_key(value)).collect();
    if !needed.is_empty() {
        let added = add_slots(ir, op, &needed.to_vec())?;
        for (value, &result) in needed.iter().zip(&added[Place::Op]) {
            outside.insert(value, result);
        }
    }

    for user in ops.iter().flat_map(|inner| inner.walk(ir)).collect::<Vec<_>>() {
        for index in 0..user.operands(ir).len() {
            let value = user.operand_at(ir, index);
            if stays(ir, value) {
                ir.set_operand(user, index, outside[value]);
            }
        }
    }
    ops.iter().rev().for_each(|inner| ir.move_op(inner, InsertionPoint::After(op)));
    lost.iter().for_each(|&(result, value)| ir.replace_all_uses(result, value));
    let slots = Slots::of(ir, op);
    let lost: Vec<_> = lost.iter().filter_map(|it| slots.get(it.0)).collect();
    slots.remove(ir, lost, &[])
}

/// The block of `ops`, unless there are none.
#[track_caller]
fn check(ir: &Ir, op: Op, ops: &[Op]) -> Result<Option<Block>> {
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
fn only_way_out(ir: &Ir, op: Op, block: Block) -> Option<(Op, Edge)> {
    let region = block.parent_region(ir).filter(|it| it.only_block(ir).is_some())?;
    let mut edges = plain_edges(ir, op)?;
    edges.retain(|edge| !edge.is_control_only());
    let edge = edges.pop().filter(|_| edges.is_empty())?;
    let is_exit = (edge.from, edge.to) == (Place::Region(region), Place::Op) && !edge.is_pinned;
    Some((block.terminator(ir)?, edge)).filter(|_| is_exit)
}
