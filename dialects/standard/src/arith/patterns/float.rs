//! Patterns on float arithmetic.

use regionir::OpBuilder;
use regionir_ir::Op;
use regionir_transforms::patterns::Canonicalize;

use super::binary::move_constant_right;
use crate::arith::matchers::{binary_operands, input_of};
use crate::arith::{AddFOp, DivFOp, MaxNumFOp, MaximumFOp, MinNumFOp, MinimumFOp, MulFOp, NegFOp};

impl Canonicalize for AddFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MulFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || cancel_negations(b, *self)
    }
}

impl Canonicalize for DivFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        cancel_negations(b, *self)
    }
}

impl Canonicalize for MaximumFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MinimumFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MaxNumFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MinNumFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

/// `-x * -y` becomes `x * y`, and `-x / -y` becomes `x / y`.
fn cancel_negations(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let Some((lhs, rhs)) = binary_operands(b, op) else { return false };
    let Some(lhs) = input_of::<NegFOp>(b, lhs) else { return false };
    let Some(rhs) = input_of::<NegFOp>(b, rhs) else { return false };
    b.set_operands(op, &[lhs, rhs]);
    true
}
