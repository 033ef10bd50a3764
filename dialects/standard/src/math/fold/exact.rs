//! Folds of the float functions whose results IEEE 754 defines exactly.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Float, FloatFormat, Ir, Op};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as SoftFloat, Round};

use super::evaluate::{folds, on_floats, on_floats_to_bits};
use crate::arith::softfloat::{self, to_quad};
use crate::math::ops::{
    AbsFOp, CeilOp, CopySignOp, FloorOp, FmaOp, IsFiniteOp, IsInfOp, IsNaNOp, IsNormalOp,
    RoundEvenOp, RoundOp, SqrtOp, TruncOp,
};

folds! { |ir, op, operands|
    AbsFOp => on_floats(ir, op, operands, &|inputs| with_sign(inputs[0], Sign::Positive)),
    CopySignOp => on_floats(ir, op, operands, &|pair| with_sign(pair[0], Sign::of(pair[1])?)),
    CeilOp => round_to_integer(ir, op, operands, Round::TowardPositive),
    FloorOp => round_to_integer(ir, op, operands, Round::TowardNegative),
    RoundOp => round_to_integer(ir, op, operands, Round::NearestTiesToAway),
    RoundEvenOp => round_to_integer(ir, op, operands, Round::NearestTiesToEven),
    TruncOp => round_to_integer(ir, op, operands, Round::TowardZero),
    IsFiniteOp => classify(ir, op, operands, |value| to_quad(value).is_finite()),
    IsInfOp => classify(ir, op, operands, |value| to_quad(value).is_infinite()),
    IsNaNOp => classify(ir, op, operands, |value| to_quad(value).is_nan()),
    IsNormalOp => classify(ir, op, operands, is_normal),
    SqrtOp => on_floats(ir, op, operands, &|inputs| square_root(inputs[0])),
    FmaOp => on_floats(ir, op, operands, &multiply_add),
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Positive,
    Negative,
}

impl Sign {
    /// Returns `None` for the NaN of a format that has only one NaN, and so no sign for it.
    fn of(value: Float) -> Option<Self> {
        let quad = to_quad(value);
        if quad.is_nan() && softfloat::negate(value)?.to_bits() == value.to_bits() {
            return None;
        }
        Some(if quad.is_negative() { Self::Negative } else { Self::Positive })
    }
}

fn with_sign(value: Float, sign: Sign) -> Option<Float> {
    if Sign::of(value)? == sign { Some(value) } else { softfloat::negate(value) }
}

fn round_to_integer(ir: &Ir, op: Op, operands: &[Option<Attr>], mode: Round) -> Option<Folded> {
    on_floats(ir, op, operands, &|inputs| {
        let integer = to_quad(inputs[0]).round_to_integral(mode).value;
        // A small format might lack the integer. A NaN is not equal to itself, and so is not folded.
        softfloat::round(inputs[0].format(), integer).filter(|&result| to_quad(result) == integer)
    })
}

fn classify(ir: &Ir, op: Op, operands: &[Option<Attr>], test: fn(Float) -> bool) -> Option<Folded> {
    on_floats_to_bits(ir, op, operands, &|inputs| Some(test(inputs[0]).into()))
}

fn is_normal(value: Float) -> bool {
    let format = value.format();
    let magnitude: Quad = to_quad(value).abs();
    let smallest_normal = to_quad(format.smallest()).scalbn(format.precision() as i32 - 1);
    magnitude.is_finite() && magnitude >= smallest_normal
}

/// Rounding twice is harmless here, as an `f64` has over twice the digits of any narrower format.
fn square_root(value: Float) -> Option<Float> {
    let format = value.format();
    let root = Float::from_f64(FloatFormat::F64, libm::sqrt(value.to_f64()));
    if format.precision() > f64::MANTISSA_DIGITS || root.to_f64().is_nan() {
        return None;
    }
    softfloat::round(format, to_quad(root))
}

/// Computes in the format itself, since rounding twice is not harmless for a sum of a product.
fn multiply_add(inputs: &[Float]) -> Option<Float> {
    let format = inputs[0].format();
    let bits = match format {
        FloatFormat::F16 => multiply_add_as::<Half>(inputs),
        FloatFormat::BF16 => multiply_add_as::<BFloat>(inputs),
        FloatFormat::F32 => multiply_add_as::<Single>(inputs),
        FloatFormat::F64 => multiply_add_as::<Double>(inputs),
        FloatFormat::F80 => multiply_add_as::<X87DoubleExtended>(inputs),
        FloatFormat::F128 => multiply_add_as::<Quad>(inputs),
        _ => None,
    };
    Some(Float::from_bits(format, bits?))
}

/// The bits of the result, unless it is a NaN, whose payload depends on the target.
fn multiply_add_as<F: SoftFloat>(inputs: &[Float]) -> Option<u128> {
    let [lhs, rhs, addend] = [0, 1, 2].map(|index| F::from_bits(inputs[index].to_bits()));
    let result = lhs.mul_add(rhs, addend).value;
    (!result.is_nan()).then(|| result.to_bits())
}
