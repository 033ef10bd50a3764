//! The arith ops on floats, in software, so that every format rounds once.

use std::cmp::Ordering;

use regionir::dialects::arith::{self, CmpFPredicate, FastMath, FastMathAttr, RoundingMode};
use regionir::prelude::*;
use regionir::{Float, FloatFormat};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, FloatConvert, Round, Status};

use crate::interpret::machine::Evaluation;
use crate::interpret::{Datum, Halt, Step};

/// Evaluates `$body` with `$soft` as the software type of a format. For a format that has none it
/// is `Quad`, which is wide enough that rounding twice does no harm.
macro_rules! in_format {
    ($format:expr, $soft:ident => $body:expr) => {
        in_format!(@each $format, $soft, $body,
            F16 Half, BF16 BFloat, F32 Single, F64 Double, F80 X87DoubleExtended)
    };
    (@each $format:expr, $soft:ident, $body:expr, $($name:ident $type:ty),*) => {
        match $format {
            $(FloatFormat::$name => { type $soft = $type; $body })*
            _ => { type $soft = Quad; $body }
        }
    };
}

pub(super) use in_format;

/// The format whose bits `F` has when it is the software type of `format`.
fn storage_format<F: Soft>(format: FloatFormat) -> FloatFormat {
    if F::BITS == 128 { FloatFormat::F128 } else { format }
}

/// `float` in the software type `F`.
pub(super) fn to_soft<F: Soft>(float: Float) -> F {
    let storage_format = storage_format::<F>(float.format());
    let stored =
        if storage_format == float.format() { float } else { float.convert(storage_format) };
    F::from_bits(stored.to_bits())
}

/// `value`, rounded to `format`.
pub(super) fn from_soft<F: Soft>(value: F, format: FloatFormat) -> Float {
    let float = Float::from_bits(storage_format::<F>(format), value.to_bits());
    if float.format() == format { float } else { float.convert(format) }
}

/// `float` in the widest software type, which holds every format exactly.
pub(in crate::interpret) fn quad(float: Float) -> Quad {
    to_soft(float)
}

pub(in crate::interpret) fn evaluate(step: &mut Step<'_, '_>, name: &str) -> Option<Evaluation> {
    if step.operands().contains(&Datum::Poison) {
        return Some(Ok(vec![Datum::Poison]));
    }
    Some(compute(step, name)?.map(|result| vec![apply_fast_math(step, result)]))
}

/// `result`, or poison if the op's fast-math flags make it so.
pub(super) fn apply_fast_math(step: &mut Step<'_, '_>, result: Datum) -> Datum {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    let flags = op.attr(ir, "fastmath").and_then(|attr| attr.downcast::<FastMathAttr>(ir));
    let any_float = |test: fn(Quad) -> bool| {
        operands.iter().chain([&result]).filter_map(Datum::as_float).map(quad).any(test)
    };
    let mut is_poison = false;
    for flag in flags.unwrap_or_default().flags.iter() {
        match flag {
            FastMath::Nnan => is_poison |= any_float(Quad::is_nan),
            FastMath::Ninf => is_poison |= any_float(Quad::is_infinite),
            FastMath::Nsz if !any_float(Quad::is_zero) => {}
            // Fusing takes two ops that both have the flag, so the first to run has one result.
            FastMath::Contract if !step.machine.has_contractible_op => {
                step.machine.has_contractible_op = true;
            }
            _ => step.mark_undetermined(),
        }
    }
    if is_poison { Datum::Poison } else { result }
}

/// The result of the op `name`, ignoring its fast-math flags.
fn compute(step: &mut Step<'_, '_>, name: &str) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    let ty = step.result_type(0);
    if let Datum::Int(int) = &operands[0] {
        return from_integer(step, name, int);
    }
    // For a unary op, `lhs` and `rhs` are the same operand.
    let lhs = operands[0].as_float()?;
    let rhs = operands.last()?.as_float()?;
    Some(Ok(match name {
        "cmpf" => {
            let predicate = op.cast::<arith::CmpFOp>(ir)?.predicate(ir);
            compare(predicate, quad(lhs).partial_cmp(&quad(rhs))).into()
        }
        "bitcast" => {
            // The sign and payload of a computed NaN are not specified.
            if quad(lhs).is_nan() {
                step.mark_undetermined();
            }
            match ty.float_format(ir) {
                Some(format) => Float::from_bits(format, lhs.to_bits()).into(),
                None => Datum::int(ir, ty, lhs.to_bits()),
            }
        }
        "fptosi" | "fptoui" => return Some(to_integer(step, name, quad(lhs))),
        "extf" | "truncf" => return rounded(step, quad(lhs)),
        "scaling_extf" | "scaling_truncf" => {
            let power = rhs.convert(FloatFormat::F8E8M0FNU);
            if quad(power) != quad(rhs) {
                step.mark_undetermined();
            }
            let exact = match name {
                "scaling_extf" => quad(lhs) * quad(power),
                _ => quad(lhs) / quad(power),
            };
            return rounded(step, exact.value);
        }
        _ => {
            let are_opposite_zeros = quad(lhs).is_zero() && quad(rhs).is_zero() && lhs != rhs;
            if matches!(name, "maxnumf" | "minnumf") && are_opposite_zeros {
                step.mark_undetermined();
            }
            let format = lhs.format();
            Datum::Float(in_format!(format, F => {
                let result = arithmetic::<F>(name, to_soft(lhs), to_soft(rhs))?;
                from_soft(result, format)
            }))
        }
    }))
}

fn arithmetic<F: Soft>(name: &str, lhs: F, rhs: F) -> Option<F> {
    // Here -0 is less than +0.
    let is_less = lhs < rhs || (lhs == rhs && lhs.is_negative());
    let (lesser, greater) = if is_less { (lhs, rhs) } else { (rhs, lhs) };
    let has_nan = lhs.is_nan() || rhs.is_nan();
    Some(match name {
        "negf" => -lhs,
        "addf" => (lhs + rhs).value,
        "subf" => (lhs - rhs).value,
        "mulf" => (lhs * rhs).value,
        "divf" => (lhs / rhs).value,
        "remf" => lhs.c_fmod(rhs).value,
        "maximumf" | "minimumf" if has_nan => F::NAN,
        "maxnumf" | "minnumf" if lhs.is_nan() => rhs,
        "maxnumf" | "minnumf" if rhs.is_nan() => lhs,
        "maximumf" | "maxnumf" => greater,
        "minimumf" | "minnumf" => lesser,
        _ => return None,
    })
}

/// `value`, rounded to the type of the result in the op's rounding mode.
fn rounded(step: &Step<'_, '_>, value: Quad) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let op = step.op();
    let format = step.result_type(0).float_format(ir)?;
    let mode = op.attr(ir, "roundingmode").and_then(|attr| RoundingMode::from_attr(ir, attr));
    let round = match mode.unwrap_or(RoundingMode::ToNearestEven) {
        RoundingMode::ToNearestEven => Round::NearestTiesToEven,
        RoundingMode::Downward => Round::TowardNegative,
        RoundingMode::Upward => Round::TowardPositive,
        RoundingMode::TowardZero => Round::TowardZero,
        RoundingMode::ToNearestAway => Round::NearestTiesToAway,
        _ => return Some(Err(step.machine.unsupported(op, "has an unknown rounding mode"))),
    };
    let has_soft_type = in_format!(format, F => storage_format::<F>(format) == format);
    if !has_soft_type && round != Round::NearestTiesToEven {
        let what = "rounds to this format only to the nearest even";
        return Some(Err(step.machine.unsupported(op, what)));
    }
    Some(Ok(round_to(value, format, round).into()))
}

pub(in crate::interpret) fn round_to(value: Quad, format: FloatFormat, round: Round) -> Float {
    let mut loses_info = false;
    in_format!(format, F => from_soft::<F>(value.convert_r(round, &mut loses_info).value, format))
}

/// The float that is nearest to `int`.
pub(in crate::interpret) fn float_from_int(int: &Int, format: FloatFormat) -> Float {
    in_format!(format, F => {
        let value = match int.to::<i128>() {
            Some(small) => F::from_i128(small).value,
            // The software types take wider integers only as decimal text.
            None => int.to_string().parse::<F>().expect("an integer is a decimal number"),
        };
        from_soft(value, format)
    })
}

fn from_integer(step: &Step<'_, '_>, name: &str, int: &Int) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let width = step.width(step.operand_type(0))?;
    let format = step.result_type(0).float_format(ir)?;
    let float = match name {
        "bitcast" => int.wrap_unsigned(width).to().map(|bits| Float::from_bits(format, bits)),
        "sitofp" | "uitofp" => {
            let int =
                if name == "sitofp" { int.wrap_signed(width) } else { int.wrap_unsigned(width) };
            Some(float_from_int(&int, format))
        }
        _ => None,
    };
    Some(Ok(float?.into()))
}

/// The result of the op `name`, which is `fptosi` or `fptoui`. A number out of range gives poison.
fn to_integer(step: &Step<'_, '_>, name: &str, value: Quad) -> Result<Datum, Halt> {
    let ty = step.result_type(0);
    let width = step.width(ty).unwrap_or(0);
    let int = truncate_to_int(value, width, name == "fptosi");
    let int = int.map_err(|what| step.machine.unsupported(step.op(), what))?;
    Ok(int.map_or(Datum::Poison, |int| step.int(ty, int)))
}

/// The integer part of `value`, if that fits in `width` bits. The error says what is not supported.
pub(in crate::interpret) fn truncate_to_int(
    value: Quad,
    width: u32,
    is_signed: bool,
) -> Result<Option<Int>, &'static str> {
    let mut is_exact = false;
    let magnitude = value.abs().to_u128_r(128, Round::TowardZero, &mut is_exact);
    if magnitude.status.contains(Status::INVALID_OP) {
        return if width > 128 && value.is_finite() {
            Err("converts at most 128 bits")
        } else {
            Ok(None)
        };
    }

    let magnitude = Int::from(magnitude.value);
    let int = if value.is_negative() { -magnitude } else { magnitude };
    let wrapped = if is_signed { int.wrap_signed(width) } else { int.wrap_unsigned(width) };
    Ok((wrapped == int).then_some(int))
}

/// Whether `predicate` holds. `order` is `None` if an operand is NaN.
fn compare(predicate: CmpFPredicate, order: Option<Ordering>) -> bool {
    use CmpFPredicate as Predicate;
    let Some(order) = order else {
        return matches!(
            predicate,
            Predicate::Ueq
                | Predicate::Ugt
                | Predicate::Uge
                | Predicate::Ult
                | Predicate::Ule
                | Predicate::Une
                | Predicate::Uno
                | Predicate::True
        );
    };
    match predicate {
        Predicate::False | Predicate::Uno => false,
        Predicate::True | Predicate::Ord => true,
        Predicate::Oeq | Predicate::Ueq => order.is_eq(),
        Predicate::One | Predicate::Une => order.is_ne(),
        Predicate::Ogt | Predicate::Ugt => order.is_gt(),
        Predicate::Oge | Predicate::Uge => order.is_ge(),
        Predicate::Olt | Predicate::Ult => order.is_lt(),
        Predicate::Ole | Predicate::Ule => order.is_le(),
    }
}
