//! Peephole rewrites of arithmetic, tuples and branches.

use regionir::dialects::{arith, cf};
use regionir::prelude::*;
use regionir::transforms::patterns::{self, Patterns, matchers};

use super::build::{number, with_constant};
use crate::bug::Bug;
use crate::dialect::{BinaryOp, CompareOp, GetOp, Operator, PackOp, Relation, WithOp};

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    let patterns = Patterns::new()
        .on(|b, op| divide_by_shifting(b, op, bug))
        .on(|b, op| merge_shifts(b, op, bug))
        .on(|b, op| move_constant_across_comparison(b, op, bug))
        .on(get_from_pack)
        .on(|b, op| drop_overwritten_update(b, op, bug))
        .on(|b, op| update_pack(b, op, bug))
        .on(|b, op| reuse_unpacked_tuple(b, op, bug))
        .on(|b, op| merge_edges(b, op, bug));
    patterns::apply(ir, root, &patterns);
}

/// `x` and `c`, if `value` is `x operator c` for a constant `c`.
fn split(ir: &Ir, value: Value, operator: Operator) -> Option<(Value, i32)> {
    let op = value.defined_by::<BinaryOp>(ir).filter(|op| op.operator(ir) == operator)?;
    Some((op.lhs(ir), matchers::constant(ir, op.rhs(ir))?))
}

/// `x / 4` becomes `(x + (x < 0 ? 3 : 0)) >> 2`.
fn divide_by_shifting(b: &mut OpBuilder<'_>, op: BinaryOp, bug: Option<Bug>) -> bool {
    let Some((dividend, divisor)) = split(b, op.result(b), Operator::Div) else { return false };
    let is_positive = divisor > 0 || bug == Some(Bug::MinimumIsPowerOfTwo);
    if divisor.count_ones() != 1 || !is_positive {
        return false;
    }
    let loc = op.loc(b);
    let mut biased = dividend;
    if bug != Some(Bug::DivisionRoundsDown) {
        let sign = with_constant(b, loc, Operator::Shr, dividend, 31);
        let bias = with_constant(b, loc, Operator::Mul, sign, 1i32.wrapping_sub(divisor));
        biased = b.create::<BinaryOp>(loc, (Operator::Add, dividend, bias)).result(b);
    }
    let quotient = with_constant(b, loc, Operator::Shr, biased, divisor.trailing_zeros() as i32);
    b.replace_op(op, quotient);
    true
}

/// `(x << 1) << 2` becomes `x << 3`, and likewise for `>>`.
fn merge_shifts(b: &mut OpBuilder<'_>, op: BinaryOp, bug: Option<Bug>) -> bool {
    let operator = op.operator(b);
    if !matches!(operator, Operator::Shl | Operator::Shr) {
        return false;
    }
    let Some((shifted, second)) = split(b, op.result(b), operator) else { return false };
    let Some((input, first)) = split(b, shifted, operator) else { return false };
    let amount = (first & 31) + (second & 31);
    if amount > 31 && bug != Some(Bug::ShiftAmountsWrap) {
        return false;
    }
    let merged = with_constant(b, op.loc(b), operator, input, amount);
    b.replace_op(op, merged);
    true
}

/// `x + 1 == 3` becomes `x == 2`.
fn move_constant_across_comparison(b: &mut OpBuilder<'_>, op: CompareOp, bug: Option<Bug>) -> bool {
    let Some((input, addend)) = split(b, op.lhs(b), Operator::Add) else { return false };
    let Some(bound) = matchers::constant::<i32>(b, op.rhs(b)) else { return false };
    if op.relation(b) != Relation::Equal && bug != Some(Bug::ComparisonIgnoresOverflow) {
        return false;
    }
    let bound = number(b, op.loc(b), bound.wrapping_sub(addend));
    b.set_operands(op, &[input, bound]);
    true
}

/// `(a, b)[1]` becomes `b`.
fn get_from_pack(b: &mut OpBuilder<'_>, op: GetOp) -> bool {
    let Some(pack) = op.tuple(b).defined_by::<PackOp>(b) else { return false };
    let element = pack.operand_at(b, op.index(b));
    b.replace_op(op, element);
    true
}

/// `t with [0] = a with [0] = b` becomes `t with [0] = b`.
fn drop_overwritten_update(b: &mut OpBuilder<'_>, op: WithOp, bug: Option<Bug>) -> bool {
    let Some(earlier) = op.tuple(b).defined_by::<WithOp>(b) else { return false };
    if earlier.index(b) != op.index(b) && bug != Some(Bug::EarlierUpdateDropped) {
        return false;
    }
    let original = earlier.tuple(b);
    b.set_operand(op, 0, original);
    true
}

/// `(a, b) with [0] = c` becomes `(c, b)`.
fn update_pack(b: &mut OpBuilder<'_>, op: WithOp, bug: Option<Bug>) -> bool {
    let Some(pack) = op.tuple(b).defined_by::<PackOp>(b) else { return false };
    let mut elements = pack.elements(b).to_vec();
    let old = std::mem::replace(&mut elements[op.index(b)], op.element(b));
    if bug == Some(Bug::UpdateByValue) {
        for element in elements.iter_mut().filter(|element| **element == old) {
            *element = op.element(b);
        }
    }
    let updated = b.create::<PackOp>(op.loc(b), elements);
    b.replace_op(op, updated);
    true
}

/// `(t[0], t[1])` becomes `t`.
fn reuse_unpacked_tuple(b: &mut OpBuilder<'_>, op: PackOp, bug: Option<Bug>) -> bool {
    let gets = op.elements(b).map(|element| element.defined_by::<GetOp>(b));
    let Some(gets) = gets.collect::<Option<Vec<_>>>() else { return false };
    let Some(source) = gets.first().map(|get| get.tuple(b)) else { return false };
    if source.ty(b) != op.tuple(b).ty(b) || gets.iter().any(|get| get.tuple(b) != source) {
        return false;
    }
    let is_in_order = gets.iter().map(|get| get.index(b)).eq(0..gets.len());
    if !is_in_order && bug != Some(Bug::RepackIgnoresOrder) {
        return false;
    }
    b.replace_op(op, source);
    true
}

/// A branch whose edges both lead to one block becomes a jump, with a select for each argument.
fn merge_edges(b: &mut OpBuilder<'_>, op: cf::CondBranchOp, bug: Option<Bug>) -> bool {
    let target = op.true_target(b);
    if target != op.false_target(b) {
        return false;
    }
    let loc = op.loc(b);
    let mut arguments = op.true_arguments(b).to_vec();
    if bug != Some(Bug::EdgeArgumentsIgnored) {
        for (argument, other) in arguments.iter_mut().zip(op.false_arguments(b).to_vec()) {
            let choices = (op.condition(b), *argument, other);
            *argument = b.create::<arith::SelectOp>(loc, choices).result(b);
        }
    }
    b.create::<cf::BranchOp>(loc, (arguments, target));
    b.erase_op(op);
    true
}
