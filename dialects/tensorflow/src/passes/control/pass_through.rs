//! The pattern that takes unchanging and unused values out of a `tf.WhileRegion`.

use regionir::prelude::*;
use regionir::transforms::patterns::region_flow::{self, Forwarding};
use regionir::transforms::slots::Slots;

use super::navigation::{look_through, terminator};
use crate::tf::{self, WhileRegionOp};

/// Replaces each value that only passes through `op` by its initial value, and removes each slot
/// that is then unused.
pub(super) fn simplify(b: &mut OpBuilder<'_>, op: WhileRegionOp) -> bool {
    let mut policy = Forwarding::default();
    policy.look_through = source_of_identities;
    // TensorFlow keeps the values that a loop swaps, even if they are equal.
    policy.through_swaps = false;
    let has_forwarded = region_flow::forward_values_with(b, op, policy);
    let has_removed = remove_unused_slots(b, op);
    has_forwarded || has_removed
}

/// The value that `value` is a copy of, through any number of identity ops.
fn source_of_identities(ir: &Ir, value: Value) -> Value {
    look_through(value, |copy| {
        let identity = copy.defining_op(ir).filter(|&op| tf::is_identity(ir, op))?;
        identity.operands(ir).get(copy.index(ir))
    })
}

/// Removes the unused slots, and the slots that become unused as a result. Leaving those to the
/// driver would take one pass over the loop for each link of a chain.
fn remove_unused_slots(ir: &mut Ir, op: WhileRegionOp) -> bool {
    let body_exit = terminator(ir, op.body(ir));
    let mut pending: Vec<usize> = (0..op.operands(ir).len()).rev().collect();
    let mut is_removed = vec![false; pending.len()];
    while let Some(index) = pending.pop() {
        if !is_removed[index] && is_unused(ir, op, index) {
            is_removed[index] = true;
            release_yielded_value(ir, body_exit, index, &mut pending);
        }
    }
    if !is_removed.contains(&true) {
        return false;
    }

    let slots = Slots::of(ir, op);
    let indices = (0..is_removed.len()).filter(|&index| is_removed[index]);
    let unused: Vec<_> = indices.filter_map(|index| slots.get(Use { op: *op, index })).collect();
    slots.remove(ir, unused, &[]).expect("an unused slot of a verified loop can go");
    true
}

/// Whether no value of the slot at `index` is used. A condition may yield its arguments after its
/// boolean. As in TensorFlow, that counts as a use unless the loop never changes the value.
fn is_unused(ir: &Ir, op: WhileRegionOp, index: usize) -> bool {
    let body_exit = terminator(ir, op.body(ir));
    let cond_exit = terminator(ir, op.cond(ir));
    let argument_before = |exit: Op| {
        exit.parent_block(ir).expect("a terminator is in a block").argument_at(ir, index)
    };
    let body_argument = argument_before(body_exit);
    let cond_argument = argument_before(cond_exit);
    if body_argument.is_used(ir) || op.result_at(ir, index).is_used(ir) {
        return false;
    }

    let init = op.operand_at(ir, index);
    let next = source_of_identities(ir, body_exit.operand_at(ir, index));
    let never_changes = next == init && cond_argument.ty(ir) == init.ty(ir);
    cond_argument.uses(ir).all(|usage| never_changes && usage.op == cond_exit && usage.index > 0)
}

/// Makes `body_exit` pass on its own argument at `index`, and erases the ops that become dead. The
/// index of each argument that loses its last use is added to `freed_slots`.
fn release_yielded_value(ir: &mut Ir, body_exit: Op, index: usize, freed_slots: &mut Vec<usize>) {
    let body = body_exit.parent_block(ir).expect("a terminator is in a block");
    let mut released = vec![body_exit.operand_at(ir, index)];
    ir.set_operand(body_exit, index, body.argument_at(ir, index));
    while let Some(value) = released.pop() {
        if !ir.contains(value) || value.is_used(ir) || value.parent_block(ir) != Some(body) {
            continue;
        }
        match value.defining_op(ir) {
            None => freed_slots.push(value.index(ir)),
            Some(op) if op.results(ir).len() == 1 && op.is_dead(ir) => {
                released.extend(op.operands(ir));
                ir.erase_op(op);
            }
            Some(_) => {}
        }
    }
}
