//! Folds of the float functions whose results are approximated.
//!
//! The crate `libm` computes them as `f64`, in software, so each host gets the same bits. Its last
//! bits can be wrong, so a result is used only in these cases:
//!
//! - The format is narrower than `f64`, and the error cannot change how the result rounds.
//! - The result is known to be exact, as `exp(0)` is.
//!
//! A NaN is never used, as its sign and payload depend on the target.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Float, FloatFormat, Ir, Op};
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float as _, Status};

use super::evaluate::{folds, on_floats};
use crate::arith::softfloat::{self, to_quad};
use crate::math::ops::{
    AcosOp, AcoshOp, AsinOp, AsinhOp, Atan2Op, AtanOp, AtanhOp, CbrtOp, CosOp, CoshOp, ErfOp,
    ErfcOp, Exp2Op, ExpM1Op, ExpOp, Log1pOp, Log2Op, Log10Op, LogOp, PowFOp, SinOp, SincosOp,
    SinhOp, TanOp, TanhOp,
};

/// A generous bound on the relative error of `libm`, which is a few units in the last place.
const MAX_ERROR: f64 = 64.0 * f64::EPSILON;

/// The greatest exponent for which an exact power is looked for. Above it, only the powers of two
/// fit in an `f64`.
const MAX_EXACT_EXPONENT: f64 = 64.0;

folds! { |ir, op, operands|
    AcosOp => unary(ir, op, operands, libm::acos),
    AcoshOp => unary(ir, op, operands, libm::acosh),
    AsinOp => unary(ir, op, operands, libm::asin),
    AsinhOp => unary(ir, op, operands, libm::asinh),
    AtanOp => unary(ir, op, operands, libm::atan),
    AtanhOp => unary(ir, op, operands, libm::atanh),
    CbrtOp => unary(ir, op, operands, libm::cbrt),
    CosOp => unary(ir, op, operands, libm::cos),
    CoshOp => unary(ir, op, operands, libm::cosh),
    ErfOp => unary(ir, op, operands, libm::erf),
    ErfcOp => unary(ir, op, operands, libm::erfc),
    ExpOp => unary(ir, op, operands, libm::exp),
    ExpM1Op => unary(ir, op, operands, libm::expm1),
    LogOp => unary(ir, op, operands, libm::log),
    Log10Op => unary(ir, op, operands, libm::log10),
    Log1pOp => unary(ir, op, operands, libm::log1p),
    SinOp => unary(ir, op, operands, libm::sin),
    SinhOp => unary(ir, op, operands, libm::sinh),
    TanOp => unary(ir, op, operands, libm::tan),
    TanhOp => unary(ir, op, operands, libm::tanh),
    Exp2Op => fold(ir, op, operands, &|x, _| exp2(x)),
    Log2Op => fold(ir, op, operands, &|x, _| log2(x)),
    Atan2Op => fold(ir, op, operands, &atan2),
    PowFOp => fold(ir, op, operands, &power),
}

impl Fold for SincosOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let sin = unary(ir, **self, operands, libm::sin)?;
        let cos = unary(ir, **self, operands, libm::cos)?;
        Some(vec![sin, cos])
    }
}

/// The result of a function, as an `f64`.
#[derive(Clone, Copy)]
struct Estimate {
    value: f64,
    /// Whether it has no error at all. Otherwise its error is within [`MAX_ERROR`].
    is_exact: bool,
}

impl Estimate {
    /// The correctly rounded result in `format`, if this estimate decides it.
    fn round(self, format: FloatFormat) -> Option<Float> {
        if self.value.is_nan() {
            return None;
        }
        let round =
            |value| softfloat::round(format, to_quad(Float::from_f64(FloatFormat::F64, value)));
        if self.is_exact {
            return round(self.value);
        }
        if format.precision() >= f64::MANTISSA_DIGITS {
            return None;
        }
        let inner = round(self.value * (1.0 - MAX_ERROR))?;
        let outer = round(self.value * (1.0 + MAX_ERROR))?;
        (inner.to_bits() == outer.to_bits()).then_some(inner)
    }
}

/// Folds with `function`, which takes the first and the last operand.
fn fold(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    function: &dyn Fn(f64, f64) -> Estimate,
) -> Option<Folded> {
    on_floats(ir, op, operands, &|inputs| {
        let format = inputs[0].format();
        // An `f64` cannot hold the wider formats, and targets differ on overflow in the narrower.
        if !matches!(
            format,
            FloatFormat::F16 | FloatFormat::BF16 | FloatFormat::F32 | FloatFormat::F64
        ) {
            return None;
        }
        function(inputs[0].to_f64(), inputs.last()?.to_f64()).round(format)
    })
}

fn unary(ir: &Ir, op: Op, operands: &[Option<Attr>], function: fn(f64) -> f64) -> Option<Folded> {
    fold(ir, op, operands, &|x, _| {
        let value = function(x);
        // At these points, each of the functions is an integer, infinite or irrational.
        let is_special = x == 0.0 || x.abs() == 1.0 || x.is_infinite();
        Estimate { value, is_exact: is_special && is_integer_or_infinite(value) }
    })
}

fn is_integer_or_infinite(value: f64) -> bool {
    libm::trunc(value) == value
}

fn exp2(x: f64) -> Estimate {
    if is_integer_or_infinite(x) {
        // The cast saturates. A result out of range is rounded correctly, to zero or infinity.
        return Estimate { value: libm::scalbn(1.0, x as i32), is_exact: true };
    }
    Estimate { value: libm::exp2(x), is_exact: false }
}

fn log2(x: f64) -> Estimate {
    let (fraction, exponent) = libm::frexp(x);
    if fraction == 0.5 {
        return Estimate { value: f64::from(exponent - 1), is_exact: true };
    }
    Estimate { value: libm::log2(x), is_exact: x == 0.0 || x.is_infinite() }
}

fn atan2(y: f64, x: f64) -> Estimate {
    let value = libm::atan2(y, x);
    Estimate { value, is_exact: y == 0.0 && value == 0.0 }
}

fn power(base: f64, exponent: f64) -> Estimate {
    match exact_power(base, exponent) {
        Some(value) => Estimate { value, is_exact: true },
        None => Estimate { value: libm::pow(base, exponent), is_exact: false },
    }
}

/// The power, if the exponent is a small integer and no step of computing the power rounds.
fn exact_power(base: f64, exponent: f64) -> Option<f64> {
    if !is_integer_or_infinite(exponent) || exponent.abs() > MAX_EXACT_EXPONENT || base.is_nan() {
        return None;
    }
    let factor = Double::from_bits(base.to_bits().into());
    let mut result = Double::from_u128(1).value;
    for _ in 0..exponent.abs() as u32 {
        let step = if exponent < 0.0 { result / factor } else { result * factor };
        if step.status != Status::OK {
            return None;
        }
        result = step.value;
    }
    Some(f64::from_bits(result.to_bits() as u64))
}
