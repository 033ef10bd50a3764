//! Folds of float arithmetic.

use regionir::Float;
use regionir::dialects::arith::evaluate::{self, FloatOperator};
use regionir::prelude::*;

use super::constants::{self, uniform};
use crate::ops::{FAddOp, FDivOp, FMulOp, FNegOp, FRemOp, FSubOp};

/// Implements `Fold` for each op, from its operator and the `y` for which `op(x, y)` is `x`.
macro_rules! folds {
    ($($name:ident $operator:ident $identity:expr;)*) => {$(
        impl Fold for $name {
            fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
                Some(vec![fold_binary(ir, **self, operands, FloatOperator::$operator, $identity)?])
            }
        }
    )*};
}

folds! {
    FAddOp Add Some(-0.0);
    FSubOp Sub Some(0.0);
    FMulOp Mul Some(1.0);
    FDivOp Div Some(1.0);
    FRemOp Rem None;
}

fn fold_binary(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    operator: FloatOperator,
    identity: Option<f64>,
) -> Option<Folded> {
    let ty = op.result_at(ir, 0).ty(ir);
    let decode = |bits: &Int| evaluate::decode(ir, ty, bits);
    let rule =
        |pair: &[Int]| Some(operator.apply(decode(&pair[0])?, decode(&pair[1])?)?.to_bits().into());
    constants::evaluate(ir, op, operands, rule).or_else(|| {
        let rhs = decode(&uniform(ir, op, *operands.get(1)?, ty)?)?;
        let is_identity = rhs.to_bits() == Float::from_f64(rhs.format(), identity?).to_bits();
        is_identity.then(|| op.operand_at(ir, 0).into())
    })
}

impl Fold for FNegOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let ty = self.res(ir).ty(ir);
        let negate = |bits: &[Int]| {
            Some(evaluate::negate(evaluate::decode(ir, ty, &bits[0])?)?.to_bits().into())
        };
        let twice_negated = || Some(self.operand(ir).defined_by::<Self>(ir)?.operand(ir).into());
        Some(vec![constants::evaluate(ir, **self, operands, negate).or_else(twice_negated)?])
    }
}
