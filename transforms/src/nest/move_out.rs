//! Moving ops out of a region, to just before or just after its parent op.

use regionir_ir::interfaces::{Edge, Place};
use regionir_ir::{
    Block, Diagnostic, HandleMap, HandleSet, InsertionPoint, Ir, Op, Result, Traits, Use, Value,
};

use super::placement::{check_movable, is_among};
use crate::capture::uses_from_outside;
use crate::flow::plain_edges;
use crate::slots::{Slots, add_slots};

/// Moves `ops`, in the order given, from a block of `parent` to just before `parent`. It takes time
/// linear in the moved ops, nested ones included.
///
/// # Errors
///
/// Fails if:
///
/// - `parent` might be isolated from above;
/// - a moved op uses a value that is defined in `parent` and does not move before it;
/// - a moved op is not allowed in the op that encloses `parent`.
///
/// # Panics
///
/// If `ops` are not all in one block of `parent`, or if no op encloses `parent`.
#[track_caller]
pub fn move_out_before(ir: &mut Ir, parent: impl Into<Op>, ops: &[Op]) -> Result<()> {
    let parent = parent.into();
    let Some(block) = check_can_leave(ir, parent, ops)? else { return Ok(()) };
    let mut moved = HandleSet::new();
    for &op in ops {
        let remains_inside = |value: Value| {
            value.parent_region(ir) == block.parent_region(ir) && !is_defined_by(ir, value, &moved)
        };
        if uses_from_outside(ir, op).any(|operand| remains_inside(operand.value(ir))) {
            return Err(op.error(ir, "cannot move out: it uses a value that remains in the region"));
        }
        moved.insert(op);
    }
    for op in moved {
        ir.move_op(op, InsertionPoint::Before(parent));
    }
    Ok(())
}

/// Moves `ops`, in the order given, from the only block of `parent` to just after `parent`.
///
/// - If `parent` yielded the result of a moved op, that result of `parent` is removed, and its
///   users use the value directly.
/// - If a moved op uses a value that remains inside, `parent` yields the value as a new result,
///   unless it already does. New results are ordered by first use, taking the moved ops from last
///   to first and walking each in post-order.
///
/// It takes time linear in the moved ops, nested ones included, plus the results of `parent`.
///
/// # Errors
///
/// Fails if:
///
/// - `parent` might be isolated from above;
/// - `parent` passes values along any edge but the one from its only block to its results;
/// - a result of `parent` would have to be added or removed, and cannot be;
/// - a remaining op uses the result of a moved op, other than to yield it;
/// - a moved op is not allowed in the op that encloses `parent`.
///
/// # Panics
///
/// If `ops` are not all in one block of `parent`, or if no op encloses `parent`.
#[track_caller]
pub fn move_out_after(ir: &mut Ir, parent: impl Into<Op>, ops: &[Op]) -> Result<()> {
    let parent = parent.into();
    let Some(block) = check_can_leave(ir, parent, ops)? else { return Ok(()) };
    let Some((exit, edge)) = only_exit(ir, parent, block) else {
        return Err(refusal(ir, parent, "it must only pass values from one block to its results"));
    };
    let moved: HandleSet<Op> = ops.iter().copied().collect();
    let moved_results = moved.iter().flat_map(|op| op.results(ir));
    for Use { op: user, index } in moved_results.flat_map(|result| result.uses(ir)) {
        let is_yielded = user == exit && edge.sources.contains(&index);
        if !is_yielded && !is_among(ir, user, block, &moved) {
            return Err(user.error(ir, "uses the result of an op that would move out"));
        }
    }

    // The results of `parent` to remove, each with the value that replaces it.
    let mut removed_results = Vec::new();
    // For each yielded value that remains inside, the result of `parent` that it becomes.
    let mut result_of = HandleMap::new();
    let yielded = exit.operands(ir).slice(edge.sources.clone());
    for (value, result) in yielded.zip(edge.target_values(ir, parent)) {
        if is_defined_by(ir, value, &moved) {
            removed_results.push((result, value));
        } else if value.ty(ir) == result.ty(ir) {
            result_of.get_or_insert_with(value, || result);
        }
    }
    let slots = Slots::of(ir, parent);
    let is_removable = |&(result, value): &(Value, Value)| {
        result.ty(ir) == value.ty(ir)
            && slots.get(result).is_some_and(|slot| !slots.is_pinned(slot))
    };
    if !removed_results.iter().all(is_removable) {
        return Err(refusal(ir, parent, "its results cannot change"));
    }

    pass_out_used_values(ir, parent, block, &moved, result_of)?;
    for op in moved.iter().rev() {
        ir.move_op(op, InsertionPoint::After(parent));
    }
    for &(result, value) in &removed_results {
        ir.replace_all_uses(result, value);
    }
    // New results have made the earlier slots out of date.
    let slots = Slots::of(ir, parent);
    let removed_slots: Vec<_> =
        removed_results.iter().filter_map(|&(result, _)| slots.get(result)).collect();
    slots.remove(ir, removed_slots, &[])
}

/// Makes the `moved` ops use results of `parent` in place of the values that remain in `block`.
/// `result_of` has the results that exist already, and the others are added.
fn pass_out_used_values(
    ir: &mut Ir,
    parent: Op,
    block: Block,
    moved: &HandleSet<Op>,
    mut result_of: HandleMap<Value, Value>,
) -> Result<()> {
    let remains_inside = |ir: &Ir, value: Value| {
        value.parent_block(ir) == Some(block) && !is_defined_by(ir, value, moved)
    };
    let mut to_yield = HandleSet::new();
    for op in moved.iter().rev() {
        for operand in uses_from_outside(ir, op) {
            let value = operand.value(ir);
            if remains_inside(ir, value) && !result_of.contains_key(value) {
                to_yield.insert(value);
            }
        }
    }
    if !to_yield.is_empty() {
        let added = add_slots(ir, parent, &to_yield.to_vec())?;
        for (value, &result) in to_yield.iter().zip(&added[Place::Op]) {
            result_of.insert(value, result);
        }
    }

    let mut users = Vec::new();
    for op in moved.iter() {
        users.extend(op.walk(ir));
    }
    for user in users {
        for index in 0..user.operands(ir).len() {
            let value = user.operand_at(ir, index);
            if remains_inside(ir, value) {
                ir.set_operand(user, index, result_of[value]);
            }
        }
    }
    Ok(())
}

fn is_defined_by(ir: &Ir, value: Value, ops: &HandleSet<Op>) -> bool {
    value.defining_op(ir).is_some_and(|op| ops.contains(op))
}

fn refusal(ir: &Ir, parent: Op, why: &str) -> Diagnostic {
    parent.error(ir, format!("cannot have ops moved out of it: {why}"))
}

/// Checks that `ops` are allowed in the op that encloses `parent`. Returns their block, or `None`
/// if `ops` is empty.
#[track_caller]
fn check_can_leave(ir: &Ir, parent: Op, ops: &[Op]) -> Result<Option<Block>> {
    let Some(first) = ops.first() else { return Ok(None) };
    let block = first.parent_block(ir);
    let is_one_block = ops.iter().all(|op| op.parent_block(ir) == block);
    assert!(
        is_one_block && first.parent_op(ir) == Some(parent),
        "the ops to move must all be in one block of the parent"
    );
    let new_parent = parent.parent_op(ir).expect("the op to move out of has no parent");
    if parent.might_have(ir, Traits::ISOLATED) {
        return Err(refusal(ir, parent, "it might be isolated from above"));
    }
    ops.iter().try_for_each(|&op| check_movable(ir, op, new_parent.name(ir)))?;
    Ok(block)
}

/// The terminator of `block` and the edge to the results of `op`, if no other edge carries values.
fn only_exit(ir: &Ir, op: Op, block: Block) -> Option<(Op, Edge)> {
    let region = block.parent_region(ir)?;
    let mut edges = plain_edges(ir, op)?;
    edges.retain(|edge| !edge.is_control_only());
    let [edge] = <[Edge; 1]>::try_from(edges).ok()?;
    let is_exit = edge.from == Place::Region(region) && edge.to == Place::Op && !edge.is_pinned;
    if !is_exit || edge.is_never_taken(ir) || region.only_block(ir).is_none() {
        return None;
    }
    Some((block.terminator(ir)?, edge))
}
