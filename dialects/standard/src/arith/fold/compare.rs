//! Folds of comparisons.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir};
use rustc_apfloat::Float as _;

use super::binary::Binary;
use crate::arith::matchers::input_of;
use crate::arith::softfloat::to_quad;
use crate::arith::{CmpFOp, CmpFPredicate, CmpIOp, CmpIPredicate, ExtSIOp, ExtUIOp, numbers};

impl Fold for CmpIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        Some(vec![op.compare_integers(self.predicate(ir))?])
    }
}

impl Fold for CmpFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        Some(vec![op.compare_floats(self.predicate(ir))?])
    }
}

impl Binary<'_> {
    fn compare_integers(&self, predicate: CmpIPredicate) -> Option<Folded> {
        if self.lhs == self.rhs {
            return self.constant(predicate.holds(&Int::ZERO, &Int::ZERO));
        }
        self.evaluate(|lhs, rhs| Some(predicate.holds(lhs, rhs).into()))
            .or_else(|| self.compare_bool_with_constant(predicate))
    }

    /// Folds a comparison of a constant with an `i1` value `x`, or with an extension of `x`. It
    /// folds to `x` if the result always equals `x`, and to a constant if the result does not
    /// depend on `x`.
    fn compare_bool_with_constant(&self, predicate: CmpIPredicate) -> Option<Folded> {
        let ir = self.ir;
        let rhs = self.rhs_number.as_ref()?;
        let (bit, lhs_when_set) = match input_of::<ExtUIOp>(ir, self.lhs) {
            Some(bit) => (bit, 1),
            None => (input_of::<ExtSIOp>(ir, self.lhs).unwrap_or(self.lhs), -1),
        };
        if bit.ty(ir) != self.result_type() {
            return None;
        }

        let when_clear = predicate.holds(&Int::ZERO, rhs);
        let when_set = predicate.holds(&Int::from(lhs_when_set), rhs);
        if when_set && !when_clear {
            return Some(bit.into());
        }
        self.constant_if(when_set == when_clear, when_set)
    }

    fn compare_floats(&self, predicate: CmpFPredicate) -> Option<Folded> {
        let is_nan =
            |bits: &Int| self.decode_float(bits).is_some_and(|float| to_quad(float).is_nan());
        let is_decided = matches!(predicate, CmpFPredicate::False | CmpFPredicate::True)
            || self
                .constants
                .iter()
                .any(|&constant| numbers::all(self.ir, self.op, constant, is_nan));
        if let Some(constant) = self.constant_if(is_decided, predicate.holds(None)) {
            return Some(constant);
        }
        self.evaluate_floats(|lhs, rhs| {
            let order = to_quad(lhs).partial_cmp(&to_quad(rhs));
            Some(predicate.holds(order).into())
        })
    }
}
