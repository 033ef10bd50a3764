//! Patterns on `scf.for` and `scf.while`.

use regionir::OpBuilder;
use regionir_ir::{HandleMap, Int, Ir, Op, Value};
use regionir_transforms::capture;

use super::{exit, is_idle, move_body, replace_each, yielded};
use crate::arith::CmpIOp;
use crate::rewrite::{require, require_arith, truth};
use crate::scf::{ConditionOp, ForOp, IfOp, WhileOp};

/// In a loop of one turn, the counter is the lower bound.
pub(super) fn fix_counter(b: &mut OpBuilder<'_>, op: ForOp) -> Option<()> {
    let counter = op.induction_variable(b);
    let lower = op.lower(b);
    require(counter.is_used(b) && op.trip_count(b)? == Int::from(1))?;
    b.replace_all_uses(counter, lower);
    Some(())
}

/// A loop that is sure to run, and yields only values from outside, gives those.
pub(super) fn yield_invariants(b: &mut OpBuilder<'_>, op: ForOp) -> Option<()> {
    require(op.is_used(b) && !op.trip_count(b)?.is_zero())?;
    let body = op.body(b);
    let results = op.results(b).to_vec();
    let values = yielded(b, body);
    require(values.iter().all(|value| value.parent_region(b) != Some(body)))?;
    replace_each(b, results, values);
    Some(())
}

fn condition_op(ir: &Ir, op: WhileOp) -> Option<ConditionOp> {
    exit(ir, op.before(ir))?.cast(ir)
}

/// Replaces values with constants that are made before `op`.
fn replace_with_truths(
    b: &mut OpBuilder<'_>,
    op: WhileOp,
    known: Vec<(Value, bool)>,
) -> Option<()> {
    require(!known.is_empty())?;
    require_arith(b)?;
    for (value, holds) in known {
        let constant = truth(b, op.loc(b), holds);
        b.replace_all_uses(value, constant);
    }
    Some(())
}

/// If the condition is passed on, it is true in the `after` region and false as a result.
pub(super) fn assume_condition(b: &mut OpBuilder<'_>, op: WhileOp) -> Option<()> {
    let exit = condition_op(b, op)?;
    let slots = exit.values(b).zip(op.after(b).arguments(b).zip(op.results(b)));
    let known = slots
        .filter(|slot| slot.0 == exit.condition(b))
        .flat_map(|(_, (again, last))| [(again, true), (last, false)]);
    let known = known.filter(|(value, _)| value.is_used(b)).collect();
    replace_with_truths(b, op, known)
}

/// The comparison that let the loop go on is decided in the `after` region.
pub(super) fn repeat_comparison(b: &mut OpBuilder<'_>, op: WhileOp) -> Option<()> {
    let exit = condition_op(b, op)?;
    let test = exit.condition(b).defined_by::<CmpIOp>(b)?;
    let after = op.after(b);
    let origin = |value: Value| match value.defining_op(b).is_none()
        && value.parent_region(b) == Some(after)
    {
        true => exit.operand_at(b, 1 + value.index(b)),
        false => value,
    };
    let decide = |user: Op| {
        let again = user.cast::<CmpIOp>(b).filter(|again| again.is_used(b))?;
        require(again.operands(b).map(origin).eq(test.operands(b)))?;
        let holds = again.predicate(b) == test.predicate(b);
        (holds || again.predicate(b) == test.predicate(b).negated())
            .then(|| (again.result(b), holds))
    };
    let known =
        after.arguments(b).flat_map(|argument| argument.users(b)).filter_map(decide).collect();
    replace_with_truths(b, op, known)
}

/// Work that the `before` region does last, and only if the loop goes on, can start the `after` region.
pub(super) fn move_if_down(b: &mut OpBuilder<'_>, op: WhileOp) -> Option<()> {
    let exit = condition_op(b, op)?;
    let guard =
        exit.prev_op(b)?.cast::<IfOp>(b).filter(|guard| guard.condition(b) == exit.condition(b))?;
    let work = guard.then_region(b);
    let before = op.before(b);
    let after = op.after(b).entry(b)?;
    require(is_idle(b, guard.else_region(b)))?;

    let if_true = yielded(b, work);
    let if_false = yielded(b, guard.else_region(b));
    let mut captured = capture::values_defined_above(b, [work]);
    captured.retain(|value| value.parent_region(b) == Some(before));
    let mut passed = HandleMap::new();
    for value in captured.iter() {
        let ty = value.ty(b);
        let loc = value.loc(b);
        b.add_result(op, ty);
        passed.insert(value, b.add_argument(after, loc, ty));
    }
    let pass = |value: Value| passed.get(value).copied().unwrap_or(value);
    for user in work.walk(b).collect::<Vec<_>>() {
        let operands: Vec<_> = user.operands(b).map(pass).collect();
        b.set_operands(user, &operands);
    }
    for (index, value) in exit.values(b).to_vec().into_iter().enumerate() {
        if value.defining_op(b) == Some(*guard) {
            let argument = after.argument_at(b, index);
            let made = pass(if_true[value.index(b)]);
            b.replace_all_uses(argument, made);
        }
    }
    b.add_operands(exit, &captured.to_vec());
    let first = after.first_op(b)?;
    move_body(b, work, first);
    b.replace_op(guard, if_false);
    Some(())
}
