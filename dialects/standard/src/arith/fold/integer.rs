//! Folds of ops on two integers.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir};

use super::binary::Binary;
use crate::arith::integer_operator::{IntegerOperator, signed_max, signed_min};
use crate::arith::matchers::{operands_of, other_operand_of, uniform_constant};
use crate::arith::{
    AddIOp, AddUIExtendedOp, AndIOp, CeilDivSIOp, CeilDivUIOp, DivSIOp, DivUIOp, FloorDivSIOp,
    MaxSIOp, MaxUIOp, MinSIOp, MinUIOp, MulIOp, MulSIExtendedOp, MulUIExtendedOp, OrIOp, Overflow,
    RemSIOp, RemUIOp, ShLIOp, ShRSIOp, ShRUIOp, SubIOp, XOrIOp, numbers,
};

/// The number with every bit set, which is also the greatest unsigned number.
const ALL_ONES: i32 = -1;

impl Fold for AddIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::Add)
            .or_else(|| op.identity(0))
            .or_else(|| op.add_undoes_sub())?;
        Some(vec![folded])
    }
}

impl Fold for SubIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::Sub)
            .or_else(|| op.identity(0))
            .or_else(|| op.constant_if(op.lhs == op.rhs, 0))
            .or_else(|| op.sub_undoes_add())
            .or_else(|| op.sub_undoes_sub())?;
        Some(vec![folded])
    }
}

impl Fold for MulIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::Mul)
            .or_else(|| op.identity(1))
            .or_else(|| op.absorbing(0))?;
        Some(vec![folded])
    }
}

impl Fold for DivSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::DivSigned)
            .or_else(|| op.identity(1))
            .or_else(|| op.div_undoes_mul(Overflow::Nsw))?;
        Some(vec![folded])
    }
}

impl Fold for CeilDivSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op.apply(IntegerOperator::CeilDivSigned).or_else(|| op.identity(1))?;
        Some(vec![folded])
    }
}

impl Fold for FloorDivSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op.apply(IntegerOperator::FloorDivSigned).or_else(|| op.identity(1))?;
        Some(vec![folded])
    }
}

impl Fold for RemSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded =
            op.apply(IntegerOperator::RemSigned).or_else(|| op.constant_if(op.rhs_is(1), 0))?;
        Some(vec![folded])
    }
}

impl Fold for DivUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::DivUnsigned)
            .or_else(|| op.identity(1))
            .or_else(|| op.div_undoes_mul(Overflow::Nuw))?;
        Some(vec![folded])
    }
}

impl Fold for CeilDivUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op.apply(IntegerOperator::CeilDivUnsigned).or_else(|| op.identity(1))?;
        Some(vec![folded])
    }
}

impl Fold for RemUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded =
            op.apply(IntegerOperator::RemUnsigned).or_else(|| op.constant_if(op.rhs_is(1), 0))?;
        Some(vec![folded])
    }
}

impl Fold for ShLIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op.apply(IntegerOperator::ShiftLeft).or_else(|| op.identity(0))?;
        Some(vec![folded])
    }
}

impl Fold for ShRSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op.apply(IntegerOperator::ShiftRightSigned).or_else(|| op.identity(0))?;
        Some(vec![folded])
    }
}

impl Fold for ShRUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op.apply(IntegerOperator::ShiftRightUnsigned).or_else(|| op.identity(0))?;
        Some(vec![folded])
    }
}

impl Fold for AndIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::And)
            .or_else(|| op.identity(ALL_ONES))
            .or_else(|| op.absorbing(0))
            .or_else(|| op.constant_if(op.are_complements(), 0))
            .or_else(|| op.idempotent())?;
        Some(vec![folded])
    }
}

impl Fold for OrIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::Or)
            .or_else(|| op.identity(0))
            .or_else(|| op.absorbing(ALL_ONES))
            .or_else(|| op.constant_if(op.are_complements(), ALL_ONES))
            .or_else(|| op.idempotent())?;
        Some(vec![folded])
    }
}

impl Fold for XOrIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::Xor)
            .or_else(|| op.identity(0))
            .or_else(|| op.constant_if(op.lhs == op.rhs, 0))
            .or_else(|| op.xor_undoes_xor())?;
        Some(vec![folded])
    }
}

impl Fold for MaxSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::MaxSigned)
            .or_else(|| op.identity(signed_min(op.width)))
            .or_else(|| op.absorbing(signed_max(op.width)))
            .or_else(|| op.idempotent())?;
        Some(vec![folded])
    }
}

impl Fold for MinSIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::MinSigned)
            .or_else(|| op.identity(signed_max(op.width)))
            .or_else(|| op.absorbing(signed_min(op.width)))
            .or_else(|| op.idempotent())?;
        Some(vec![folded])
    }
}

impl Fold for MaxUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::MaxUnsigned)
            .or_else(|| op.identity(0))
            .or_else(|| op.absorbing(ALL_ONES))
            .or_else(|| op.idempotent())?;
        Some(vec![folded])
    }
}

impl Fold for MinUIOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let folded = op
            .apply(IntegerOperator::MinUnsigned)
            .or_else(|| op.identity(ALL_ONES))
            .or_else(|| op.absorbing(0))
            .or_else(|| op.idempotent())?;
        Some(vec![folded])
    }
}

impl Fold for AddUIExtendedOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        let carry_type = self.overflow(ir).ty(ir);
        if op.rhs_is(0) {
            let no_carry = numbers::splat(ir, op.op, carry_type, 0)?;
            return Some(vec![op.lhs.into(), no_carry.into()]);
        }

        let carry_of = |pair: &[Int]| {
            let lhs = numbers::unsigned(&pair[0], op.width)?;
            let rhs = numbers::unsigned(&pair[1], op.width)?;
            Some((lhs + rhs) >> op.width)
        };
        let sum = op.evaluate(|lhs, rhs| Some(lhs + rhs))?;
        let carry = numbers::map(ir, op.op, carry_type, operands, &carry_of)?;
        Some(vec![sum, carry.into()])
    }
}

impl Fold for MulSIExtendedOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        if let Some(zero) = op.absorbing(0) {
            return Some(vec![zero, zero]);
        }
        let low = op.evaluate(|lhs, rhs| Some(lhs * rhs))?;
        let high = op.evaluate(|lhs, rhs| Some((lhs * rhs) >> op.width))?;
        Some(vec![low, high])
    }
}

impl Fold for MulUIExtendedOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let op = Binary::new(ir, *self, operands)?;
        if let Some(zero) = op.constant_if(op.rhs_is(0) || op.rhs_is(1), 0) {
            let low = op.identity(1).unwrap_or(zero);
            return Some(vec![low, zero]);
        }
        let low = op.evaluate(|lhs, rhs| Some(lhs * rhs))?;
        let high = op.evaluate_unsigned(|lhs, rhs| Some((lhs * rhs) >> op.width))?;
        Some(vec![low, high])
    }
}

impl Binary<'_> {
    /// `op(x, number)` is `x`.
    fn identity(&self, number: impl Into<Int>) -> Option<Folded> {
        self.lhs_if(self.rhs_is(number))
    }

    /// `op(x, number)` is `number`.
    fn absorbing(&self, number: impl Into<Int> + Clone) -> Option<Folded> {
        self.constant_if(self.rhs_is(number.clone()), number)
    }

    /// `op(x, x)` is `x`, and `op(op(x, y), y)` is `op(x, y)`.
    fn idempotent(&self) -> Option<Folded> {
        if self.lhs == self.rhs {
            return Some(self.lhs.into());
        }
        self.either_order(|nested, repeated| {
            let inner = nested.defining_op(self.ir)?;
            let is_redundant = inner.op_name(self.ir) == self.op.op_name(self.ir)
                && inner.operands(self.ir).any(|operand| operand == repeated);
            is_redundant.then_some(nested.into())
        })
    }

    /// Folds two constants.
    fn apply(&self, operator: IntegerOperator) -> Option<Folded> {
        self.evaluate(|lhs, rhs| operator.apply(lhs, rhs, self.width))
    }

    /// `(x - y) + y` is `x`.
    fn add_undoes_sub(&self) -> Option<Folded> {
        self.either_order(|difference, addend| {
            let (minuend, subtrahend) = operands_of::<SubIOp>(self.ir, difference)?;
            (subtrahend == addend).then_some(minuend.into())
        })
    }

    /// `(x + y) - y` is `x`.
    fn sub_undoes_add(&self) -> Option<Folded> {
        other_operand_of::<AddIOp>(self.ir, self.lhs, self.rhs).map(Folded::from)
    }

    /// `x - (x - y)` is `y`.
    fn sub_undoes_sub(&self) -> Option<Folded> {
        let (minuend, subtrahend) = operands_of::<SubIOp>(self.ir, self.rhs)?;
        (minuend == self.lhs).then_some(subtrahend.into())
    }

    /// `(x * y) / y` is `x`, if the product has the overflow `flag`.
    fn div_undoes_mul(&self, flag: Overflow) -> Option<Folded> {
        let product = self.lhs.defined_by::<MulIOp>(self.ir)?;
        if !product.overflow(self.ir).flags.contains(flag) {
            return None;
        }
        other_operand_of::<MulIOp>(self.ir, self.lhs, self.rhs).map(Folded::from)
    }

    /// `(x ^ y) ^ y` is `x`.
    fn xor_undoes_xor(&self) -> Option<Folded> {
        self.either_order(|nested, mask| other_operand_of::<XOrIOp>(self.ir, nested, mask))
            .map(Folded::from)
    }

    /// Whether one operand is the other with each bit flipped.
    fn are_complements(&self) -> bool {
        let mask = self.either_order(|flipped, original| {
            other_operand_of::<XOrIOp>(self.ir, flipped, original)
        });
        mask.is_some_and(|mask| uniform_constant(self.ir, mask) == Some(Int::from(ALL_ONES)))
    }
}
