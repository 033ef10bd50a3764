//! The integer ops that arith and index share, and that LLVM lacks.

use regionir::dialects::arith::CmpIPredicate;
use regionir::prelude::*;

use super::elementwise::{Row, same_keyword};
use super::lowering::Lowering;
use crate::ICmpPredicate::{Ne, Sge, Slt};
use crate::{AddOp, AndOp, ICmpPredicate, SDivOp, SRemOp, UDivOp, URemOp, XOrOp};

pub(super) fn compare(l: &mut Lowering<'_>, row: &Row, predicate: CmpIPredicate) -> Result<Value> {
    Ok(l.icmp(same_keyword(predicate), row.operands[0], row.operands[1]))
}

pub(super) fn ceil_div_unsigned(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    let quotient = l.emit::<UDivOp>(row.ty, &row.operands);
    let remainder = l.emit::<URemOp>(row.ty, &row.operands);
    let is_inexact = l.icmp_with(Ne, remainder, 0);
    let next = l.with_constant::<AddOp>(quotient, 1);
    Ok(l.select(is_inexact, next, quotient))
}

pub(super) fn ceil_div_signed(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    Ok(rounded_quotient(l, row, Sge, 1))
}

pub(super) fn floor_div_signed(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    Ok(rounded_quotient(l, row, Slt, -1))
}

/// Divides toward zero, and adds `step` if the exact quotient is not whole and compares with zero as
/// `sign` says. No operand is negated or offset, which would overflow at the ends of the range.
fn rounded_quotient(l: &mut Lowering<'_>, row: &Row, sign: ICmpPredicate, step: i64) -> Value {
    let quotient = l.emit::<SDivOp>(row.ty, &row.operands);
    let remainder = l.emit::<SRemOp>(row.ty, &row.operands);
    let is_inexact = l.icmp_with(Ne, remainder, 0);
    let signs = l.emit::<XOrOp>(row.ty, &row.operands);
    let has_sign = l.icmp_with(sign, signs, 0);
    let is_off = l.binary::<AndOp>(is_inexact, has_sign);
    let next = l.with_constant::<AddOp>(quotient, step);
    l.select(is_off, next, quotient)
}
