//! Folds of float arithmetic.

use std::cmp::Ordering;

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir};
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::Quad;

use super::binary::Binary;
use crate::arith::matchers::input_of;
use crate::arith::softfloat::{self, Operator, quiet_nan, to_quad};
use crate::arith::{
    AddFOp, DivFOp, FastMath, MaxNumFOp, MaximumFOp, MinNumFOp, MinimumFOp, MulFOp, NegFOp, RemFOp,
    SubFOp, numbers,
};

impl Fold for AddFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .evaluate_operator(Operator::Add)
            .or_else(|| op.lhs_if(op.rhs_satisfies(Quad::is_neg_zero)))?;
        Some(vec![folded])
    }
}

impl Fold for SubFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .evaluate_operator(Operator::Sub)
            .or_else(|| op.lhs_if(op.rhs_satisfies(Quad::is_pos_zero)))?;
        Some(vec![folded])
    }
}

impl Fold for MulFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .evaluate_operator(Operator::Mul)
            .or_else(|| op.lhs_if(op.rhs_satisfies(is_one)))
            .or_else(|| op.product_with_zero())?;
        Some(vec![folded])
    }
}

impl Fold for DivFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded =
            op.evaluate_operator(Operator::Div).or_else(|| op.lhs_if(op.rhs_satisfies(is_one)))?;
        Some(vec![folded])
    }
}

impl Fold for RemFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        Some(vec![op.evaluate_operator(Operator::Rem)?])
    }
}

impl Fold for MaximumFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .extremum(Ordering::Greater, NanOperand::Propagates)
            .or_else(|| op.lhs_if(op.rhs_satisfies(Quad::is_neg_infinity)))?;
        Some(vec![folded])
    }
}

impl Fold for MinimumFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .extremum(Ordering::Less, NanOperand::Propagates)
            .or_else(|| op.lhs_if(op.rhs_satisfies(Quad::is_pos_infinity)))?;
        Some(vec![folded])
    }
}

impl Fold for MaxNumFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .extremum(Ordering::Greater, NanOperand::IsIgnored)
            .or_else(|| op.lhs_if(op.rhs_satisfies(Quad::is_nan)))?;
        Some(vec![folded])
    }
}

impl Fold for MinNumFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .extremum(Ordering::Less, NanOperand::IsIgnored)
            .or_else(|| op.lhs_if(op.rhs_satisfies(Quad::is_nan)))?;
        Some(vec![folded])
    }
}

impl Fold for NegFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let ty = self.result(ir).ty(ir);
        let negate = |inputs: &[Int]| {
            let value = softfloat::decode(ir, ty, &inputs[0])?;
            Some(softfloat::negate(value)?.to_bits().into())
        };
        if let Some(constant) = numbers::map(ir, **self, ty, operands, &negate) {
            return Some(vec![constant.into()]);
        }
        let twice_negated = input_of::<NegFOp>(ir, self.input(ir))?;
        Some(vec![twice_negated.into()])
    }
}

fn is_one(value: Quad) -> bool {
    value == Quad::from_u128(1).value
}

/// What a minimum or maximum does with one operand that is a NaN.
#[derive(Clone, Copy)]
enum NanOperand {
    Propagates,
    IsIgnored,
}

impl Binary<'_> {
    /// Whether `rhs` is a scalar or splat constant that passes `test`.
    fn rhs_satisfies(&self, test: impl Fn(Quad) -> bool) -> bool {
        let rhs = self.rhs_number.as_ref().and_then(|bits| self.decode_float(bits));
        rhs.is_some_and(|rhs| test(to_quad(rhs)))
    }

    fn evaluate_operator(&self, operator: Operator) -> Option<Folded> {
        self.evaluate_floats(|lhs, rhs| Some(operator.apply(lhs, rhs)?.to_bits().into()))
    }

    /// Folds a minimum or a maximum: the operand that compares to the other as `wanted`.
    fn extremum(&self, wanted: Ordering, nan: NanOperand) -> Option<Folded> {
        let constant = self.evaluate_floats(|lhs, rhs| {
            let left = to_quad(lhs);
            let right = to_quad(rhs);
            // Negative zero is below zero.
            let by_sign = right.is_negative().cmp(&left.is_negative());
            let picks_lhs = match (left.partial_cmp(&right), nan) {
                (Some(order), _) => order.then(by_sign) == wanted,
                (None, NanOperand::Propagates) => left.is_nan(),
                (None, NanOperand::IsIgnored) => !left.is_nan(),
            };
            let picked = if picks_lhs { lhs } else { rhs };
            let result = if to_quad(picked).is_nan() { quiet_nan(picked)? } else { picked };
            Some(result.to_bits().into())
        });
        constant.or(self.lhs_if(self.lhs == self.rhs))
    }

    /// `x * 0` is 0, if fast-math flags rule out a NaN and ignore the sign of a zero.
    fn product_with_zero(&self) -> Option<Folded> {
        let flags = self.op.cast::<MulFOp>(self.ir)?.fastmath(self.ir).flags;
        let is_allowed = flags.contains(FastMath::Nnan) && flags.contains(FastMath::Nsz);
        (is_allowed && self.rhs_satisfies(Quad::is_zero)).then_some(self.rhs.into())
    }
}
