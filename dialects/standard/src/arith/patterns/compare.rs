//! Patterns on comparisons and on `arith.select`.

use std::cmp::Ordering;

use regionir::OpBuilder;
use regionir_ir::constraints::{SignlessInteger, TypeConstraint};
use regionir_ir::{Float, Int, Op};
use rustc_apfloat::Float as _;

use super::{constant, constant_last, number, unextended};
use crate::arith::fold::float::{float, from_int, quad, truncate};
use crate::arith::fold::input_of;
use crate::arith::*;
use crate::rewrite::{negation_of, replace, require, value};

pub(super) fn compare_constant_last(b: &mut OpBuilder<'_>, op: CmpIOp) -> Option<()> {
    constant_last(b, *op)?;
    let predicate = op.predicate(b).swapped();
    b.set_property(op, CmpIOp::PREDICATE, predicate);
    Some(())
}

/// Values that were widened alike are equal just if they were before.
pub(super) fn compare_unextended(b: &mut OpBuilder<'_>, op: CmpIOp) -> Option<()> {
    require(matches!(op.predicate(b), CmpIPredicate::Eq | CmpIPredicate::Ne))?;
    let ((x, y), _) = unextended(b, *op)?;
    b.set_operands(op, &[x, y]);
    Some(())
}

pub(super) fn negate_comparison(b: &mut OpBuilder<'_>, op: XOrIOp) -> Option<()> {
    let compare = op.lhs(b).defined_by::<CmpIOp>(b)?;
    require(!number(b, op.rhs(b))?.is_zero())?;
    replace::<CmpIOp>(b, op, (compare.predicate(b).negated(), compare.lhs(b), compare.rhs(b)))
}

/// An integer that became a float can be compared with a constant as it was.
pub(super) fn compare_as_integers(b: &mut OpBuilder<'_>, op: CmpFOp) -> Option<()> {
    use CmpIPredicate::*;
    let signed = input_of::<SIToFPOp>(b, op.lhs(b));
    let int = signed.or_else(|| input_of::<UIToFPOp>(b, op.lhs(b)))?;
    let limit: Float = float(b, op.rhs(b).ty(b), &number(b, op.rhs(b))?)?;
    let span = Int::from(1) << numbers::width(b, int.ty(b));
    let least = if signed.is_some() { -(span.clone() >> 1) } else { Int::ZERO };
    let most = &least + &span - Int::from(1);
    // In a format without infinities, an integer that is too great may become a NaN.
    let lowest = quad(from_int(limit.format(), &least)?);
    let highest = quad(from_int(limit.format(), &most)?);
    let orders = (lowest.partial_cmp(&quad(limit))?, highest.partial_cmp(&quad(limit))?);
    if orders.0 == orders.1 {
        return replace_with_truth(b, op, op.predicate(b).holds(Some(orders.0)));
    }

    // The limit is `whole`, or on one `side` of it, nearer than the next integer.
    let whole =
        truncate(quad(limit)).unwrap_or(if quad(limit).is_negative() { -span } else { span });
    let whole = whole.clamp(least.clone(), most.clone());
    // Rounding keeps the order, so only the integers next to the limit need be exact.
    let is_exact =
        |int: Int| from_int(limit.format(), &int).and_then(|it| truncate(quad(it))) == Some(int);
    let neighbours =
        [-1, 0, 1].map(|offset| (&whole + &Int::from(offset)).clamp(least.clone(), most.clone()));
    require(neighbours.into_iter().all(is_exact))?;
    let side = quad(from_int(limit.format(), &whole)?).partial_cmp(&quad(limit));
    let [below, at, above] =
        [Some(Ordering::Less), side, Some(Ordering::Greater)].map(|it| op.predicate(b).holds(it));
    let below = if whole == least { at } else { below };
    let above = if whole == most { at } else { above };
    let pick = |if_signed, if_unsigned| if signed.is_some() { if_signed } else { if_unsigned };
    let predicate = match (below, at, above) {
        (false, true, false) => Eq,
        (true, false, true) => Ne,
        (true, false, false) => pick(Slt, Ult),
        (true, true, false) => pick(Sle, Ule),
        (false, false, true) => pick(Sgt, Ugt),
        (false, true, true) => pick(Sge, Uge),
        (_, always, _) => return replace_with_truth(b, op, always),
    };
    let whole = constant(b, int, whole)?;
    replace::<CmpIOp>(b, op, (predicate, int, whole))
}

fn replace_with_truth(b: &mut OpBuilder<'_>, op: CmpFOp, holds: bool) -> Option<()> {
    let result = constant(b, op.result(b), holds)?;
    b.replace_op(op, [result]);
    Some(())
}

pub(super) fn select_on_negation(b: &mut OpBuilder<'_>, op: SelectOp) -> Option<()> {
    let operands = [negation_of(b, op.condition(b))?, op.false_value(b), op.true_value(b)];
    b.set_operands(op, &operands);
    Some(())
}

/// A choice on the same condition within one arm is already made.
pub(super) fn select_nested(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let (arm, chosen) = [1, 2].into_iter().find_map(|arm| {
        let inner =
            op.operand_at(b, arm).defined_by::<SelectOp>(b).filter(|inner| **inner != op)?;
        (inner.condition(b) == op.operand_at(b, 0)).then(|| (arm, inner.operand_at(b, arm)))
    })?;
    b.set_operand(op, arm, chosen);
    Some(())
}

/// A choice between one and zero is the condition or its negation, widened.
pub(super) fn select_truth(b: &mut OpBuilder<'_>, op: SelectOp) -> Option<()> {
    let mut condition = op.condition(b);
    let ty = op.result(b).ty(b);
    let width = ty.int_width(b).filter(|&width| width > 0 && SignlessInteger::accepts(b, ty))?;
    let bits = |arm| numbers::unsigned(&number(b, arm)?, width)?.to::<u8>();
    match (bits(op.true_value(b))?, bits(op.false_value(b))?) {
        (1, 0) => {}
        (0, 1) => {
            let ones = constant(b, condition, 1)?;
            condition = value::<XOrIOp>(b, op.loc(b), (condition, ones));
        }
        _ => return None,
    }
    let result =
        if width == 1 { condition } else { value::<ExtUIOp>(b, op.loc(b), (ty, condition)) };
    b.replace_op(op, [result]);
    Some(())
}
