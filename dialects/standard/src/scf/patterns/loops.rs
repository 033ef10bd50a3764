//! Patterns on `scf.for` and `scf.while`.

use regionir::OpBuilder;
use regionir_ir::{HandleMap, Int, Ir, Value};
use regionir_transforms::capture;
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::patterns::region_flow::{inline_certain_path, simplify_values};

use crate::arith::conditions::bool_constant;
use crate::arith::{self, CmpIOp};
use crate::rewrite::replace_each;
use crate::scf::bodies::{does_nothing, move_body, terminator, yielded};
use crate::scf::{ConditionOp, ForOp, IfOp, WhileOp};

impl Canonicalize for ForOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        replace_single_iteration_counter(b, *self)
            || inline_certain_path(b, *self)
            || forward_invariant_results(b, *self)
            || simplify_values(b, *self)
    }
}

impl Canonicalize for WhileOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        inline_certain_path(b, *self)
            || propagate_forwarded_condition(b, *self)
            || fold_repeated_comparison(b, *self)
            || move_if_down(b, *self)
            || simplify_values(b, *self)
    }
}

/// In a loop of one iteration, the induction variable is the lower bound.
fn replace_single_iteration_counter(b: &mut OpBuilder<'_>, op: ForOp) -> bool {
    let counter = op.induction_variable(b);
    if !counter.is_used(b) || op.trip_count(b) != Some(Int::from(1)) {
        return false;
    }
    let lower = op.lower(b);
    b.replace_all_uses(counter, lower);
    true
}

/// If a loop runs at least once and yields only values defined outside it, replaces its results
/// with those values.
fn forward_invariant_results(b: &mut OpBuilder<'_>, op: ForOp) -> bool {
    if !op.is_used(b) || op.trip_count(b).is_none_or(|count| count.is_zero()) {
        return false;
    }
    let body = op.body(b);
    let values = yielded(b, body);
    if values.iter().any(|value| value.parent_region(b) == Some(body)) {
        return false;
    }
    let results = op.results(b).to_vec();
    // In a graph region, the loop may yield its own results, and then nothing changes.
    replace_each(b, &results, &values)
}

fn condition_op(ir: &Ir, op: WhileOp) -> Option<ConditionOp> {
    terminator(ir, op.before(ir))?.cast(ir)
}

/// Replaces each `known` value with a constant at the insertion point. Returns whether it did.
fn replace_with_bools(b: &mut OpBuilder<'_>, op: WhileOp, known: &[(Value, bool)]) -> bool {
    if known.is_empty() || !arith::is_registered(b) {
        return false;
    }
    for &(value, holds) in known {
        let constant = bool_constant(b, op.loc(b), holds);
        b.replace_all_uses(value, constant);
    }
    true
}

/// If `scf.condition` also forwards its condition, the forwarded value is true in the `after`
/// region and false as a result of the loop.
fn propagate_forwarded_condition(b: &mut OpBuilder<'_>, op: WhileOp) -> bool {
    let Some(exit) = condition_op(b, op) else { return false };
    let destinations = op.after(b).arguments(b).zip(op.results(b));
    let mut known = Vec::new();
    for (forwarded, (argument, result)) in exit.values(b).zip(destinations) {
        if forwarded == exit.condition(b) {
            known.extend([(argument, true), (result, false)]);
        }
    }
    known.retain(|(value, _)| value.is_used(b));
    replace_with_bools(b, op, &known)
}

/// If the loop's condition is a comparison, the same comparison is true in the `after` region, and
/// its negation is false.
fn fold_repeated_comparison(b: &mut OpBuilder<'_>, op: WhileOp) -> bool {
    let Some(exit) = condition_op(b, op) else { return false };
    let Some(test) = exit.condition(b).defined_by::<CmpIOp>(b) else { return false };
    let after = op.after(b);
    // Maps an argument of the `after` region to the value that `scf.condition` forwards to it. Any
    // other value maps to itself.
    let origin = |value: Value| {
        let is_argument = value.defining_op(b).is_none() && value.parent_region(b) == Some(after);
        if is_argument { exit.operand_at(b, 1 + value.index(b)) } else { value }
    };

    let mut known = Vec::new();
    for user in after.arguments(b).flat_map(|argument| argument.users(b)) {
        let Some(repeat) = user.cast::<CmpIOp>(b) else { continue };
        if !repeat.is_used(b) || repeat.operands(b).map(origin).ne(test.operands(b)) {
            continue;
        }
        if repeat.predicate(b) == test.predicate(b) {
            known.push((repeat.result(b), true));
        } else if repeat.predicate(b) == test.predicate(b).negated() {
            known.push((repeat.result(b), false));
        }
    }
    replace_with_bools(b, op, &known)
}

/// The `if` just before `exit`, if it tests the loop's condition and does nothing when that fails.
fn trailing_if(ir: &Ir, exit: ConditionOp) -> Option<IfOp> {
    let guard = exit.prev_op(ir)?.cast::<IfOp>(ir)?;
    let is_movable =
        guard.condition(ir) == exit.condition(ir) && does_nothing(ir, guard.else_region(ir));
    is_movable.then_some(guard)
}

/// If the `before` region ends in an `if` on the loop's condition, moves the body of that `if` to
/// the start of the `after` region.
fn move_if_down(b: &mut OpBuilder<'_>, op: WhileOp) -> bool {
    let Some(exit) = condition_op(b, op) else { return false };
    let Some(guard) = trailing_if(b, exit) else { return false };
    let Some(after) = op.after(b).entry(b) else { return false };
    let Some(first_after_op) = after.first_op(b) else { return false };
    let guarded_body = guard.then_region(b);
    let then_values = yielded(b, guarded_body);
    let else_values = yielded(b, guard.else_region(b));

    // Pass the values that the body captures from the `before` region through new arguments.
    let before = op.before(b);
    let mut captured = capture::values_defined_above(b, [guarded_body]);
    captured.retain(|value| value.parent_region(b) == Some(before));
    let mut new_arguments = HandleMap::new();
    for value in captured.iter() {
        let ty = value.ty(b);
        let loc = value.loc(b);
        b.add_result(op, ty);
        new_arguments.insert(value, b.add_argument(after, loc, ty));
    }
    let in_after = |value: Value| new_arguments.get(value).copied().unwrap_or(value);
    for user in guarded_body.walk(b).collect::<Vec<_>>() {
        let operands: Vec<_> = user.operands(b).map(in_after).collect();
        b.set_operands(user, &operands);
    }

    // Where the `after` region was passed a result of the `if`, use the value that the body yields.
    for (index, forwarded) in exit.values(b).to_vec().into_iter().enumerate() {
        if forwarded.defining_op(b) == Some(*guard) {
            let argument = after.argument_at(b, index);
            let computed = in_after(then_values[forwarded.index(b)]);
            b.replace_all_uses(argument, computed);
        }
    }
    b.add_operands(exit, &captured.to_vec());
    move_body(b, guarded_body, first_after_op);
    b.replace_op(guard, else_values);
    true
}
