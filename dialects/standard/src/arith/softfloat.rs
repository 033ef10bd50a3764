//! Float arithmetic in software, so that a fold gives the same result on every machine.
//!
//! Values of all formats are compared and computed as a [`Quad`] (`f128`), which represents each of
//! them exactly, and then rounded back.

use regionir_ir::{Context, Float, FloatFormat, Int, Type};
use rustc_apfloat::Float as SoftFloat;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};

use super::types::float_format;

/// The float that `bits` encodes in an element of `ty`.
pub fn decode(ctx: &Context, ty: Type, bits: &Int) -> Option<Float> {
    Some(Float::from_bits(float_format(ctx, ty)?, bits.to()?))
}

/// The same value as a [`Quad`].
pub(crate) fn to_quad(value: Float) -> Quad {
    Quad::from_bits(value.convert(FloatFormat::F128).to_bits())
}

/// The value of `format` nearest to `value`. Returns `None` if:
///
/// - `value` is an infinity or NaN that would become a finite number;
/// - `value` is not positive, and `format` has only positive numbers.
pub(crate) fn round(format: FloatFormat, value: Quad) -> Option<Float> {
    let rounded = Float::from_bits(FloatFormat::F128, value.to_bits()).convert(format);
    let lost_sign = format == FloatFormat::F8E8M0FNU && (value.is_negative() || value.is_zero());
    let became_number = !value.is_finite() && to_quad(rounded).is_finite();
    if lost_sign || became_number { None } else { Some(rounded) }
}

/// Whether both are the same number or infinity, with the same sign, or both are NaNs.
pub(super) fn is_same_value(first: Float, second: Float) -> bool {
    let first = to_quad(first);
    let second = to_quad(second);
    first.to_bits() == second.to_bits() || (first.is_nan() && second.is_nan())
}

/// Whether `wide` represents every value of `narrow`. A greater width is not enough for that.
pub(super) fn represents_floats(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let specials = [-0.0, f64::INFINITY, f64::NAN].map(|value| Float::from_f64(narrow, value));
    let mut extremes = [narrow.smallest(), narrow.largest()].into_iter().chain(specials);
    wide.precision() >= narrow.precision()
        && extremes.all(|value| is_same_value(value.convert(wide), value))
}

/// Whether `format` represents every integer from `-2^bits` to `2^bits`.
pub(super) fn represents_integers(format: FloatFormat, bits: u32) -> bool {
    format != FloatFormat::F8E8M0FNU
        && bits <= format.precision()
        && to_quad(format.largest()) >= Quad::from_u128(1 << bits).value
}

/// Whether every integer that is inexact in `wide` overflows `narrow`, with or without first being
/// rounded to `wide`.
pub(super) fn rounds_only_overflows(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let bits = wide.precision();
    represents_integers(wide, bits)
        && to_quad(narrow.largest()) < Quad::from_u128(1 << (bits - 1)).value
        && has_infinities(wide)
}

/// Whether `format` has infinities, and with them NaNs that have payloads.
fn has_infinities(format: FloatFormat) -> bool {
    to_quad(Float::from_f64(format, f64::INFINITY)).is_infinite()
}

/// The quiet NaN of `format` that `nan` converts to. As in hardware, it keeps the top of the payload.
pub(super) fn convert_nan(format: FloatFormat, nan: Float) -> Option<Float> {
    let without_payload = round(format, to_quad(nan))?;
    if !has_infinities(format) || !has_infinities(nan.format()) {
        return Some(without_payload);
    }
    let bits_above_fraction = |format: FloatFormat| u128::BITS - (format.precision() - 1);
    let payload = nan.to_bits() << bits_above_fraction(nan.format()) >> bits_above_fraction(format);
    Some(Float::from_bits(format, without_payload.to_bits() | payload))
}

/// `nan` with its quiet bit set, as an arithmetic op returns it.
pub(super) fn quiet_nan(nan: Float) -> Option<Float> {
    let default_nan = round(nan.format(), Quad::NAN)?;
    Some(Float::from_bits(nan.format(), nan.to_bits() | default_nan.to_bits()))
}

/// `-value`. A NaN keeps its payload. Its sign flips, if the format has signed NaNs.
pub fn negate(value: Float) -> Option<Float> {
    let format = value.format();
    let quad = to_quad(value);
    let sign_bit = round(format, -quad)?.to_bits() ^ round(format, quad)?.to_bits();
    Some(Float::from_bits(format, value.to_bits() ^ sign_bit))
}

/// A finite float, rounded toward zero.
pub(super) fn truncate_to_int(value: Quad) -> Option<Int> {
    const FRACTION_BITS: i32 = Quad::PRECISION as i32 - 1;
    const EXPONENT_BIAS: i32 = Quad::MAX_EXP;
    const IMPLICIT_BIT: u128 = 1 << FRACTION_BITS;
    if !value.is_finite() {
        return None;
    }

    let bits = value.abs().to_bits();
    let significand = Int::from(IMPLICIT_BIT | (bits & (IMPLICIT_BIT - 1)));
    let exponent = (bits >> FRACTION_BITS) as i32 - EXPONENT_BIAS;
    let shift = exponent - FRACTION_BITS;
    let magnitude = if shift >= 0 {
        significand << shift.unsigned_abs()
    } else {
        significand >> shift.unsigned_abs()
    };
    Some(if value.is_negative() { -magnitude } else { magnitude })
}

/// The value of `format` nearest to `int`.
pub fn nearest_to_int(format: FloatFormat, int: &Int) -> Option<Float> {
    /// Enough to make any integer overflow a [`Quad`].
    const MAX_SCALE: u32 = 1 << 15;
    /// More than the precision of a [`Quad`] by over two bits, and within a `u128`.
    const BITS_KEPT_FOR_F128: u64 = 126;

    // Rounding to odd, with two bits to spare, does not change how the value rounds next.
    let magnitude = if int.is_negative() { -int.clone() } else { int.clone() };
    let kept_bits =
        if format == FloatFormat::F128 { BITS_KEPT_FOR_F128 } else { Quad::PRECISION as u64 };
    let dropped_bits = magnitude.magnitude_bits().saturating_sub(kept_bits) as u32;
    let is_inexact = !magnitude.wrap_unsigned(dropped_bits).is_zero();
    let kept = (magnitude >> dropped_bits).to::<u128>()? | u128::from(is_inexact);

    let value = Quad::from_u128(kept).value.scalbn(dropped_bits.min(MAX_SCALE) as i32);
    round(format, if int.is_negative() { -value } else { value })
}

/// An operation on two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operator {
    /// Addition.
    Add,
    /// Subtraction.
    Sub,
    /// Multiplication.
    Mul,
    /// Division.
    Div,
    /// The remainder, as C's `fmod` gives it.
    Rem,
}

impl Operator {
    /// The correctly rounded result on two floats of one format, if that format has it.
    pub fn apply(self, lhs: Float, rhs: Float) -> Option<Float> {
        if let Some(nan) = [lhs, rhs].into_iter().find(|&operand| to_quad(operand).is_nan()) {
            return quiet_nan(nan);
        }
        // Rounding twice is harmless when the first format has over twice the digits of the second,
        // which leaves only `f80` to be computed in its own format.
        let format = lhs.format();
        if format == FloatFormat::F80 {
            let lhs = X87DoubleExtended::from_bits(lhs.to_bits());
            let rhs = X87DoubleExtended::from_bits(rhs.to_bits());
            return Some(Float::from_bits(format, self.compute(lhs, rhs).to_bits()));
        }
        round(format, self.compute(to_quad(lhs), to_quad(rhs)))
    }

    fn compute<F: SoftFloat>(self, lhs: F, rhs: F) -> F {
        let result = match self {
            Self::Add => lhs + rhs,
            Self::Sub => lhs - rhs,
            Self::Mul => lhs * rhs,
            Self::Div => lhs / rhs,
            Self::Rem => lhs.c_fmod(rhs),
        };
        result.value
    }
}
