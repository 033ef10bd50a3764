//! The math ops.
//!
//! A transcendental function is what the crate `libm` gives in `f64`, rounded to the op's format.
//! The folds give only correctly rounded results, with which that agrees.

use regionir::prelude::*;
use regionir::{Float, FloatFormat};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, Round};

use super::float::{apply_fast_math, from_soft, in_format, quad, to_soft};
use crate::interpret::machine::Evaluation;
use crate::interpret::{Datum, Step};

pub(in crate::interpret) fn evaluate(step: &mut Step<'_, '_>, name: &str) -> Option<Evaluation> {
    let operands = step.operands();
    if operands.contains(&Datum::Poison) {
        return Some(Ok(vec![Datum::Poison; step.op().results(step.ir()).len()]));
    }
    if operands[0].as_int().is_some() {
        let result = on_integers(step, name)?;
        return Some(Ok(vec![result.map_or(Datum::Poison, |int| step.int_result(0, int))]));
    }
    let names: &[&str] = if name == "sincos" { &["sin", "cos"] } else { &[name] };
    let mut results = Vec::new();
    for name in names {
        let result = exact(step, name).or_else(|| approximate(step, name))?;
        results.push(apply_fast_math(step, result));
    }
    Some(Ok(results))
}

/// The result of an op on integers, in which `None` is poison.
fn on_integers(step: &Step<'_, '_>, name: &str) -> Option<Option<Int>> {
    let width = step.width(step.operand_type(0))?;
    let input = step.operands()[0].as_int()?.wrap_signed(width);
    let bits = || (0..width).map(|index| has_bit(&input, index));
    let count = match name {
        "ctlz" => bits().rev().take_while(|&bit| !bit).count(),
        "cttz" => bits().take_while(|&bit| !bit).count(),
        "ctpop" => bits().filter(|&bit| bit).count(),
        "absi" => return Some(Some(input.clone().max(-input))),
        "ipowi" => {
            let exponent = step.operands()[1].as_int()?.wrap_signed(width);
            return Some(power(&input, &exponent, width));
        }
        _ => return None,
    };
    Some(Some(Int::from(count as u64)))
}

fn has_bit(int: &Int, index: u32) -> bool {
    !(int.clone() >> index).wrap_unsigned(1).is_zero()
}

/// `base` to the power of `exponent`, rounded toward zero. A negative power of zero has no value.
fn power(base: &Int, exponent: &Int, width: u32) -> Option<Int> {
    // For 1 and -1, the bits of a negative exponent give the right result below.
    if exponent.is_negative() && !matches!(base.to::<i8>(), Some(1 | -1)) {
        return (!base.is_zero()).then_some(Int::ZERO);
    }
    let mut result = Int::from(1);
    for index in (0..width).rev() {
        result = &result * &result;
        if has_bit(exponent, index) {
            result = &result * base;
        }
        result = result.wrap_signed(width);
    }
    Some(result)
}

/// The result of an op on floats, if IEEE 754 defines it exactly.
fn exact(step: &mut Step<'_, '_>, name: &str) -> Option<Datum> {
    let floats: Vec<_> = step.operands().iter().map(Datum::as_float).collect::<Option<_>>()?;
    let format = floats[0].format();
    let input = quad(floats[0]);
    let result = match (name, &floats[1..]) {
        ("isfinite", _) => return Some(input.is_finite().into()),
        ("isinf", _) => return Some(input.is_infinite().into()),
        ("isnan", _) => return Some(input.is_nan().into()),
        ("isnormal", _) => {
            let least = quad(format.smallest()).scalbn(format.precision() as i32 - 1);
            return Some((input.is_finite() && input.abs() >= least).into());
        }
        ("fma", &[factor, addend]) => {
            return Some(Datum::Float(in_format!(format, F => {
                let result = to_soft::<F>(floats[0]).mul_add(to_soft(factor), to_soft(addend));
                from_soft(result.value, format)
            })));
        }
        ("absf", _) => input.abs(),
        ("ceil", _) => input.round_to_integral(Round::TowardPositive).value,
        ("floor", _) => input.round_to_integral(Round::TowardNegative).value,
        ("trunc", _) => input.round_to_integral(Round::TowardZero).value,
        ("round", _) => input.round_to_integral(Round::NearestTiesToAway).value,
        ("roundeven", _) => input.round_to_integral(Round::NearestTiesToEven).value,
        ("copysign", &[sign]) => {
            // The sign of a computed NaN is not specified.
            if quad(sign).is_nan() && !input.is_nan() {
                step.mark_undetermined();
            }
            input.copy_sign(quad(sign))
        }
        ("clampf", &[lower, upper]) => {
            let is_range = quad(lower) <= quad(upper);
            if !is_range {
                step.mark_undetermined();
            }
            if input.is_nan() { input } else { input.minimum(quad(upper)).maximum(quad(lower)) }
        }
        _ => return None,
    };
    Some(from_soft(result, format).into())
}

/// The result of a transcendental function or a root, in a format no more precise than `f64`.
fn approximate(step: &Step<'_, '_>, name: &str) -> Option<Datum> {
    let input = step.operands()[0].as_float()?;
    let format = input.format();
    if format.precision() > FloatFormat::F64.precision() {
        return None;
    }
    let x = input.to_f64();
    let last = step.operands().last()?;
    let result = match name {
        "acos" => libm::acos(x),
        "acosh" => libm::acosh(x),
        "asin" => libm::asin(x),
        "asinh" => libm::asinh(x),
        "atan" => libm::atan(x),
        "atan2" => libm::atan2(x, last.as_float()?.to_f64()),
        "atanh" => libm::atanh(x),
        "cbrt" => libm::cbrt(x),
        "cos" => libm::cos(x),
        "cosh" => libm::cosh(x),
        "erf" => libm::erf(x),
        "erfc" => libm::erfc(x),
        "exp" => libm::exp(x),
        "exp2" => libm::exp2(x),
        "expm1" => libm::expm1(x),
        "fpowi" => {
            let exponent = last.as_int()?.wrap_signed(step.width(step.operand_type(1))?);
            let magnitude = libm::pow(x.abs(), exponent.to::<i128>()? as f64);
            if has_bit(&exponent, 0) { magnitude.copysign(x) } else { magnitude }
        }
        "log" => libm::log(x),
        "log10" => libm::log10(x),
        "log1p" => libm::log1p(x),
        "log2" => libm::log2(x),
        "powf" => libm::pow(x, last.as_float()?.to_f64()),
        // The op states no accuracy. It rounds the root too, as its lowering does.
        "rsqrt" => 1.0 / Float::from_f64(format, libm::sqrt(x)).to_f64(),
        "sin" => libm::sin(x),
        "sinh" => libm::sinh(x),
        "sqrt" => libm::sqrt(x),
        "tan" => libm::tan(x),
        "tanh" => libm::tanh(x),
        _ => return None,
    };
    Some(Float::from_f64(format, result).into())
}
