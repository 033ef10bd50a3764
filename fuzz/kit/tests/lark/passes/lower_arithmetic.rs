//! From lark's arithmetic, which is defined for all operands, to arith.

use regionir::dialects::arith::{self, CmpIPredicate};
use regionir::prelude::*;
use regionir::transforms::patterns::{self, Patterns};

use super::build::number;
use crate::bug::Bug;
use crate::dialect::{BinaryOp, CompareOp, Operator, Relation};

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    let patterns = Patterns::new().on(|b, op| lower_binary(b, op, bug)).on(lower_compare);
    patterns::apply_once(ir, root, &patterns);
}

fn lower_binary(b: &mut OpBuilder<'_>, op: BinaryOp, bug: Option<Bug>) -> bool {
    let loc = op.loc(b);
    let operator = op.operator(b);
    let lhs = op.lhs(b);
    let mut rhs = op.rhs(b);
    if matches!(operator, Operator::Shl | Operator::Shr) && bug != Some(Bug::ShiftAmountUnmasked) {
        let mask = number(b, loc, 31);
        rhs = b.create::<arith::AndIOp>(loc, (rhs, mask)).result(b);
    }
    let result = match operator {
        Operator::Add => b.create::<arith::AddIOp>(loc, (lhs, rhs)).result(b),
        Operator::Sub => b.create::<arith::SubIOp>(loc, (lhs, rhs)).result(b),
        Operator::Mul => b.create::<arith::MulIOp>(loc, (lhs, rhs)).result(b),
        Operator::Div => divide(b, loc, lhs, rhs),
        Operator::Shl => b.create::<arith::ShLIOp>(loc, (lhs, rhs)).result(b),
        Operator::Shr => b.create::<arith::ShRSIOp>(loc, (lhs, rhs)).result(b),
    };
    b.replace_op(op, result);
    true
}

/// `arith.divsi` may be undefined for the divisors 0, -1 and poison, and lark's division is not.
/// Each quotient of two `i32`s is exact enough in `f64`, where no division is undefined.
fn divide(b: &mut OpBuilder<'_>, loc: Loc, lhs: Value, rhs: Value) -> Value {
    let zero = number(b, loc, 0);
    let is_by_zero = b.create::<arith::CmpIOp>(loc, (CmpIPredicate::Eq, rhs, zero)).result(b);
    let dividend = b.create::<arith::SIToFPOp>(loc, (b.f64_type(), lhs)).result(b);
    let divisor = b.create::<arith::SIToFPOp>(loc, (b.f64_type(), rhs)).result(b);
    let exact = b.create::<arith::DivFOp>(loc, (dividend, divisor)).result(b);
    let wide = b.create::<arith::FPToSIOp>(loc, (b.int_type(64), exact)).result(b);
    let quotient = b.create::<arith::TruncIOp>(loc, (b.int_type(32), wide)).result(b);
    b.create::<arith::SelectOp>(loc, (is_by_zero, zero, quotient)).result(b)
}

fn lower_compare(b: &mut OpBuilder<'_>, op: CompareOp) -> bool {
    let predicate = match op.relation(b) {
        Relation::Equal => CmpIPredicate::Eq,
        Relation::Less => CmpIPredicate::Slt,
    };
    let compare = b.create::<arith::CmpIOp>(op.loc(b), (predicate, op.lhs(b), op.rhs(b)));
    b.replace_op(op, compare);
    true
}
