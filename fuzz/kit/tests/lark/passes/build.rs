//! Making the ops that several passes need.

use regionir::dialects::arith;
use regionir::prelude::*;

use crate::dialect::{BinaryOp, Operator};

pub(super) fn number(b: &mut OpBuilder<'_>, loc: Loc, value: i32) -> Value {
    b.create::<arith::ConstantOp>(loc, value.to_attr(b)).result(b)
}

/// `lhs`, combined with the constant `rhs`.
pub(super) fn with_constant(
    b: &mut OpBuilder<'_>,
    loc: Loc,
    operator: Operator,
    lhs: Value,
    rhs: i32,
) -> Value {
    let rhs = number(b, loc, rhs);
    b.create::<BinaryOp>(loc, (operator, lhs, rhs)).result(b)
}
