//! Float arithmetic in software, so that a fold is the same on every machine, and its folds.

use std::cmp::Ordering;

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Context, Float, FloatFormat, Int, Ir, Type};
use rustc_apfloat::Float as Soft;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::{Binary, binary_folds, input_of};
use crate::arith::casts::scalar;
use crate::arith::*;

/// The float that `bits` is in an element of `ty`.
pub(in crate::arith) fn float(ctx: &Context, ty: Type, bits: &Int) -> Option<Float> {
    Some(Float::from_bits(scalar(ctx, ty).float_format(ctx)?, bits.to()?))
}

/// The same value in a format that holds those of all others.
pub(in crate::arith) fn quad(value: Float) -> Quad {
    Quad::from_bits(value.convert(FloatFormat::F128).to_bits())
}

/// The value of `format` nearest to `value`, unless that is a number where `value` is none.
pub(super) fn round(format: FloatFormat, value: Quad) -> Option<Float> {
    let rounded = Float::from_bits(FloatFormat::F128, value.to_bits()).convert(format);
    let lost_sign = format == FloatFormat::F8E8M0FNU && (value.is_negative() || value.is_zero());
    let became_number = !value.is_finite() && quad(rounded).is_finite();
    (!lost_sign && !became_number).then_some(rounded)
}

/// Whether both are the same number or infinity, with the same sign, or both are NaNs.
pub(super) fn is_same(a: Float, b: Float) -> bool {
    let a = quad(a);
    let b = quad(b);
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// Whether `wide` has every value of `narrow`. More bits do not imply that.
pub(in crate::arith) fn holds_floats(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let specials = [-0.0, f64::INFINITY, f64::NAN].map(|value| Float::from_f64(narrow, value));
    let mut extremes = [narrow.smallest(), narrow.largest()].into_iter().chain(specials);
    wide.precision() >= narrow.precision()
        && extremes.all(|value| is_same(value.convert(wide), value))
}

/// Whether `format` has every integer from `-2^bits` to `2^bits`.
pub(in crate::arith) fn holds_integers(format: FloatFormat, bits: u32) -> bool {
    format != FloatFormat::F8E8M0FNU
        && bits <= format.precision()
        && quad(format.largest()) >= Quad::from_u128(1 << bits).value
}

/// Whether each integer that `wide` has to round is too great for `narrow`, both before and after.
pub(in crate::arith) fn rounds_only_overflows(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let bits = wide.precision();
    holds_integers(wide, bits)
        && quad(narrow.largest()) < Quad::from_u128(1 << (bits - 1)).value
        && has_infinities(wide)
}

/// Whether `format` has infinities, and with them NaNs that have payloads.
fn has_infinities(format: FloatFormat) -> bool {
    quad(Float::from_f64(format, f64::INFINITY)).is_infinite()
}

/// The quiet NaN of `format` that `nan` converts to. As in hardware, it keeps the top of the payload.
pub(super) fn convert_nan(format: FloatFormat, nan: Float) -> Option<Float> {
    let plain = round(format, quad(nan))?;
    if !has_infinities(format) || !has_infinities(nan.format()) {
        return Some(plain);
    }
    let unused_bits = |format: FloatFormat| u128::BITS - (format.precision() - 1);
    let payload = nan.to_bits() << unused_bits(nan.format()) >> unused_bits(format);
    Some(Float::from_bits(format, plain.to_bits() | payload))
}

/// A finite float, rounded toward zero.
pub(in crate::arith) fn truncate(value: Quad) -> Option<Int> {
    let bits = value.abs().to_bits();
    let fraction_bits = Quad::PRECISION as i32 - 1;
    let significand = Int::from(bits & ((1 << fraction_bits) - 1) | 1 << fraction_bits);
    let magnitude =
        match (bits >> fraction_bits) as i32 - i32::from(Quad::MAX_EXP as i16) - fraction_bits {
            shift @ 0.. => significand << shift as u32,
            shift => significand >> shift.unsigned_abs(),
        };
    value.is_finite().then(|| if value.is_negative() { -magnitude } else { magnitude })
}

/// The value of `format` nearest to `int`.
pub(in crate::arith) fn from_int(format: FloatFormat, int: &Int) -> Option<Float> {
    let magnitude = if int.is_negative() { -int.clone() } else { int.clone() };
    // Rounding to odd, with two bits to spare, does not change how the value rounds next.
    let kept_bits = if format == FloatFormat::F128 { 126 } else { Quad::PRECISION as u64 };
    let dropped = magnitude.magnitude_bits().saturating_sub(kept_bits) as u32;
    let kept = (magnitude.clone() >> dropped).to::<u128>()?
        | u128::from(!magnitude.wrap_unsigned(dropped).is_zero());
    let value = Quad::from_u128(kept).value.scalbn(dropped.min(1 << 15) as _);
    round(format, if int.is_negative() { -value } else { value })
}

/// The quiet NaN that an op makes of `nan`.
fn quiet(nan: Float) -> Option<Float> {
    Some(Float::from_bits(nan.format(), nan.to_bits() | round(nan.format(), Quad::NAN)?.to_bits()))
}

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Operator {
    fn apply<F: Soft>(self, a: F, b: F) -> F {
        let result = match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Rem => a.c_fmod(b),
        };
        result.value
    }

    /// Rounding twice is harmless when the first format has over twice the digits of the second,
    /// which leaves only `f80` to be computed on its own.
    fn on(self, a: Float, b: Float) -> Option<Float> {
        let format = a.format();
        if let Some(nan) = [a, b].into_iter().find(|&it| quad(it).is_nan()) {
            return quiet(nan);
        }
        if format == FloatFormat::F80 {
            let [a, b] = [a, b].map(|it| X87DoubleExtended::from_bits(it.to_bits()));
            return Some(Float::from_bits(format, self.apply(a, b).to_bits()));
        }
        round(format, self.apply(quad(a), quad(b)))
    }
}

impl Binary<'_> {
    pub(super) fn float(&self, bits: &Int) -> Option<Float> {
        float(self.ir, self.lhs.ty(self.ir), bits)
    }

    fn right_matches(&self, test: impl Fn(Quad) -> bool) -> bool {
        self.right.as_ref().and_then(|bits| self.float(bits)).is_some_and(|right| test(quad(right)))
    }

    fn right_is_one(&self) -> bool {
        self.right_matches(|right| right == Quad::from_u128(1).value)
    }

    fn apply(&self, operator: Operator) -> Option<Folded> {
        self.compute(|a, b| Some(operator.on(self.float(a)?, self.float(b)?)?.to_bits().into()))
    }

    /// The constant that is on the `side` of the other. Of a NaN and a number, `wins` picks one.
    fn extreme(&self, side: Ordering, wins: fn(Quad) -> bool) -> Option<Folded> {
        let picked = self.compute(|left, right| {
            let left = self.float(left)?;
            let right = self.float(right)?;
            let a = quad(left);
            let b = quad(right);
            let order =
                a.partial_cmp(&b).map(|order| order.then(b.is_negative().cmp(&a.is_negative())));
            let picked = if order.map_or(wins(a), |order| order == side) { left } else { right };
            Some(if quad(picked).is_nan() { quiet(picked)? } else { picked }.to_bits().into())
        });
        picked.or(self.lhs_if(self.lhs == self.rhs))
    }

    /// A product with zero is zero, if it is no NaN and its sign does not matter.
    fn zero_product(&self) -> Option<Folded> {
        let flags = self.op.cast::<MulFOp>(self.ir)?.fastmath(self.ir).flags;
        let is_free = flags.contains(FastMath::Nnan) && flags.contains(FastMath::Nsz);
        (is_free && self.right_matches(Quad::is_zero)).then_some(self.rhs.into())
    }
}

binary_folds! {
    AddFOp |it| it.apply(Operator::Add), it.lhs_if(it.right_matches(Quad::is_neg_zero));
    SubFOp |it| it.apply(Operator::Sub), it.lhs_if(it.right_matches(Quad::is_pos_zero));
    MulFOp |it| it.apply(Operator::Mul), it.lhs_if(it.right_is_one()), it.zero_product();
    DivFOp |it| it.apply(Operator::Div), it.lhs_if(it.right_is_one());
    RemFOp |it| it.apply(Operator::Rem);
    MaximumFOp |it| it.extreme(Ordering::Greater, Quad::is_nan), it.lhs_if(it.right_matches(Quad::is_neg_infinity));
    MinimumFOp |it| it.extreme(Ordering::Less, Quad::is_nan), it.lhs_if(it.right_matches(Quad::is_pos_infinity));
    MaxNumFOp |it| it.extreme(Ordering::Greater, |a| !a.is_nan()), it.lhs_if(it.right_matches(Quad::is_nan));
    MinNumFOp |it| it.extreme(Ordering::Less, |a| !a.is_nan()), it.lhs_if(it.right_matches(Quad::is_nan));
}

impl Fold for NegFOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let ty = self.result(ir).ty(ir);
        let negate = |row: &[Int]| {
            let value = float(ir, ty, &row[0])?;
            let format = value.format();
            let negated = round(value.format(), -quad(value))?;
            // Where a NaN has a sign, only that changes.
            let sign = negated.to_bits() ^ round(format, quad(value))?.to_bits();
            Some((value.to_bits() ^ sign).into())
        };
        let constant = numbers::map(ir, ty, operands, &negate).map(Folded::from);
        Some(vec![constant.or_else(|| input_of::<Self>(ir, self.input(ir)).map(Folded::from))?])
    }
}
