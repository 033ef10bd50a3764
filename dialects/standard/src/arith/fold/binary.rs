//! Helpers for the folds of binary ops.

use regionir_ir::interfaces::Folded;
use regionir_ir::{Attr, Float, Int, Ir, Op, Traits, Type, Value};

use crate::arith::matchers::binary_operands;
use crate::arith::types::bit_width;
use crate::arith::{numbers, softfloat};

/// A binary op that is being folded. If the op is commutative and only one operand is constant,
/// that operand is `rhs`.
pub(super) struct Binary<'a> {
    pub(super) ir: &'a Ir,
    pub(super) op: Op,
    pub(super) lhs: Value,
    pub(super) rhs: Value,
    /// The constant values of `lhs` and `rhs`, where known.
    pub(super) constants: [Option<Attr>; 2],
    /// The number in `rhs`, if that is a scalar or splat constant.
    pub(super) rhs_number: Option<Int>,
    /// The bit width of the operands, or of their elements.
    pub(super) width: u32,
}

impl<'a> Binary<'a> {
    pub(super) fn new(ir: &'a Ir, op: impl Into<Op>, constants: &[Option<Attr>]) -> Option<Self> {
        Self::of_untyped(ir, op.into(), constants)
    }

    /// The part of `new` that is not generic.
    #[inline(never)]
    fn of_untyped(ir: &'a Ir, op: Op, constants: &[Option<Attr>]) -> Option<Self> {
        let &[mut lhs_constant, mut rhs_constant] = constants else { return None };
        let (mut lhs, mut rhs) = binary_operands(ir, op)?;
        if lhs_constant.is_some() && rhs_constant.is_none() && op.has(ir, Traits::COMMUTATIVE) {
            std::mem::swap(&mut lhs, &mut rhs);
            std::mem::swap(&mut lhs_constant, &mut rhs_constant);
        }
        Some(Self {
            ir,
            op,
            lhs,
            rhs,
            constants: [lhs_constant, rhs_constant],
            rhs_number: numbers::uniform(ir, op, rhs_constant),
            width: bit_width(ir, op, lhs.ty(ir)),
        })
    }

    pub(super) fn result_type(&self) -> Type {
        self.op.result_at(self.ir, 0).ty(self.ir)
    }

    /// Whether `rhs` is known to have the bits of `number`.
    pub(super) fn rhs_is(&self, number: impl Into<Int>) -> bool {
        self.rhs_number.as_ref().is_some_and(|rhs| *rhs == number.into().wrap_signed(self.width))
    }

    /// Folds to `lhs` if `condition` holds.
    pub(super) fn lhs_if(&self, condition: bool) -> Option<Folded> {
        condition.then_some(self.lhs.into())
    }

    /// Folds to `number` in each element, if the shape of the result is known.
    pub(super) fn constant(&self, number: impl Into<Int>) -> Option<Folded> {
        numbers::splat(self.ir, self.op, self.result_type(), number).map(Folded::from)
    }

    /// Folds to the [`constant`](Self::constant) `number` if `condition` holds.
    pub(super) fn constant_if(&self, condition: bool, number: impl Into<Int>) -> Option<Folded> {
        if condition { self.constant(number) } else { None }
    }

    /// Folds two constants by applying `rule` to each pair of their numbers, read as signed.
    pub(super) fn evaluate(&self, rule: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
        let on_pair = |pair: &[Int]| rule(&pair[0], &pair[1]);
        numbers::map(self.ir, self.op, self.result_type(), &self.constants, &on_pair)
            .map(Folded::from)
    }

    /// Like [`evaluate`](Self::evaluate), with the numbers read as unsigned.
    pub(super) fn evaluate_unsigned(
        &self,
        rule: impl Fn(&Int, &Int) -> Option<Int>,
    ) -> Option<Folded> {
        self.evaluate(|lhs, rhs| {
            rule(&numbers::unsigned(lhs, self.width)?, &numbers::unsigned(rhs, self.width)?)
        })
    }

    /// Like [`evaluate`](Self::evaluate), with the numbers read as floats.
    pub(super) fn evaluate_floats(
        &self,
        rule: impl Fn(Float, Float) -> Option<Int>,
    ) -> Option<Folded> {
        self.evaluate(|lhs, rhs| rule(self.decode_float(lhs)?, self.decode_float(rhs)?))
    }

    /// The float that `bits` encodes in an operand.
    pub(super) fn decode_float(&self, bits: &Int) -> Option<Float> {
        softfloat::decode(self.ir, self.lhs.ty(self.ir), bits)
    }

    /// Tries `matcher` on the operands in both orders.
    pub(super) fn either_order<T>(&self, matcher: impl Fn(Value, Value) -> Option<T>) -> Option<T> {
        matcher(self.lhs, self.rhs).or_else(|| matcher(self.rhs, self.lhs))
    }
}
