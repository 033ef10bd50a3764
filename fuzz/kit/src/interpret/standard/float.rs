//! The arith ops on floats, in software, so that every format rounds once.

use std::cmp::Ordering;

use regionir::dialects::arith::{self, CmpFPredicate, FastMath, FastMathAttr, RoundingMode};
use regionir::prelude::*;
use regionir::{Float, FloatFormat};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as Soft, FloatConvert, Round, Status};

use crate::interpret::datum::int_width;
use crate::interpret::machine::Data;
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

/// The format whose bits `F` has when it stands for `format`.
fn carrier<F: Soft>(format: FloatFormat) -> FloatFormat {
    if F::BITS == 128 { FloatFormat::F128 } else { format }
}

fn soft<F: Soft>(float: Float) -> F {
    let carrier = carrier::<F>(float.format());
    F::from_bits(if carrier == float.format() { float } else { float.convert(carrier) }.to_bits())
}

fn hard<F: Soft>(value: F, format: FloatFormat) -> Float {
    let float = Float::from_bits(carrier::<F>(format), value.to_bits());
    if float.format() == format { float } else { float.convert(format) }
}

/// Exact for every format.
fn quad(float: Float) -> Quad {
    soft(float)
}

pub(super) fn evaluate(step: &mut Step<'_, '_>, name: &str) -> Option<Data> {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    if operands.contains(&Datum::Poison) {
        return Some(Ok(vec![Datum::Poison]));
    }
    let result = match compute(step, name)? {
        Ok(result) => result,
        Err(halt) => return Some(Err(halt)),
    };

    let flags = op.attr(ir, "fastmath").and_then(|it| it.downcast::<FastMathAttr>(ir));
    let any = |is: fn(Quad) -> bool| {
        operands.iter().chain([&result]).filter_map(Datum::as_float).any(|it| is(quad(it)))
    };
    let mut is_poison = false;
    for flag in flags.unwrap_or_default().flags.iter() {
        match flag {
            FastMath::Nnan => is_poison |= any(Quad::is_nan),
            FastMath::Ninf => is_poison |= any(Quad::is_infinite),
            FastMath::Nsz if !any(Quad::is_zero) => {}
            _ => step.note_choice(),
        }
    }
    Some(Ok(vec![if is_poison { Datum::Poison } else { result }]))
}

fn compute(step: &mut Step<'_, '_>, name: &str) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    let ty = step.result_type(0);
    if let Datum::Int(int) = &operands[0] {
        return from_integer(step, name, int);
    }
    let a = operands[0].as_float()?;
    let b = operands.last()?.as_float()?;
    Some(Ok(match name {
        "cmpf" => {
            let predicate = op.cast::<arith::CmpFOp>(ir)?.predicate(ir);
            compare(predicate, quad(a).partial_cmp(&quad(b))).into()
        }
        "bitcast" => {
            // The sign and payload of a computed NaN are not specified.
            if quad(a).is_nan() {
                step.note_choice();
            }
            match ty.float_format(ir) {
                Some(format) => Float::from_bits(format, a.to_bits()).into(),
                None => Datum::int(ir, ty, a.to_bits()),
            }
        }
        "fptosi" | "fptoui" => return Some(to_integer(step, name == "fptosi", quad(a))),
        "extf" | "truncf" => return rounded(step, quad(a)),
        "scaling_extf" | "scaling_truncf" => {
            let power = b.convert(FloatFormat::F8E8M0FNU);
            if quad(power) != quad(b) {
                step.note_choice();
            }
            let a = quad(a);
            let power = quad(power);
            return rounded(step, if name == "scaling_extf" { a * power } else { a / power }.value);
        }
        _ => {
            let are_opposite_zeros = quad(a).is_zero() && quad(b).is_zero() && a != b;
            if matches!(name, "maxnumf" | "minnumf") && are_opposite_zeros {
                step.note_choice();
            }
            in_format!(a.format(), F => hard(arithmetic::<F>(name, soft(a), soft(b))?, a.format()))
                .into()
        }
    }))
}

fn arithmetic<F: Soft>(name: &str, a: F, b: F) -> Option<F> {
    let is_less = a < b || a == b && a.is_negative();
    let (lesser, greater) = if is_less { (a, b) } else { (b, a) };
    let has_nan = a.is_nan() || b.is_nan();
    Some(match name {
        "negf" => -a,
        "addf" => (a + b).value,
        "subf" => (a - b).value,
        "mulf" => (a * b).value,
        "divf" => (a / b).value,
        "remf" => a.c_fmod(b).value,
        "maximumf" | "minimumf" if has_nan => F::NAN,
        "maxnumf" | "minnumf" if has_nan => [a, b][usize::from(a.is_nan())],
        "maximumf" | "maxnumf" => greater,
        "minimumf" | "minnumf" => lesser,
        _ => return None,
    })
}

fn rounded(step: &Step<'_, '_>, value: Quad) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let op = step.op();
    let format = step.result_type(0).float_format(ir)?;
    let mode = op.attr(ir, "roundingmode").and_then(|it| RoundingMode::from_attr(ir, it));
    let round = match mode.unwrap_or(RoundingMode::ToNearestEven) {
        RoundingMode::ToNearestEven => Round::NearestTiesToEven,
        RoundingMode::Downward => Round::TowardNegative,
        RoundingMode::Upward => Round::TowardPositive,
        RoundingMode::TowardZero => Round::TowardZero,
        RoundingMode::ToNearestAway => Round::NearestTiesToAway,
        _ => return Some(Err(step.machine.unsupported(op, "has an unknown rounding mode"))),
    };
    Some(in_format!(format, F => {
        if carrier::<F>(format) != format && round != Round::NearestTiesToEven {
            Err(step.machine.unsupported(op, "rounds to this format only to the nearest even"))
        } else {
            let value: F = value.convert_r(round, &mut false).value;
            Ok(hard(value, format).into())
        }
    }))
}

fn from_integer(step: &Step<'_, '_>, name: &str, int: &Int) -> Option<Result<Datum, Halt>> {
    let ir = step.ir();
    let width = int_width(ir, step.operand_type(0))?;
    let format = step.result_type(0).float_format(ir)?;
    let float = match name {
        "bitcast" => int.wrap_unsigned(width).to().map(|bits| Float::from_bits(format, bits)),
        "sitofp" | "uitofp" => {
            let int =
                if name == "sitofp" { int.wrap_signed(width) } else { int.wrap_unsigned(width) };
            let text = int.to_string();
            in_format!(format, F => text.parse::<F>().ok().map(|it| hard(it, format)))
        }
        _ => None,
    };
    Some(Ok(float?.into()))
}

fn to_integer(step: &Step<'_, '_>, is_signed: bool, value: Quad) -> Result<Datum, Halt> {
    let ir = step.ir();
    let ty = step.result_type(0);
    let width = int_width(ir, ty).unwrap_or(0);
    let magnitude = value.abs().to_u128_r(128, Round::TowardZero, &mut false);
    if magnitude.status.contains(Status::INVALID_OP) {
        let may_fit = width > 128 && value.is_finite();
        let unsupported = step.machine.unsupported(step.op(), "converts at most 128 bits");
        return if may_fit { Err(unsupported) } else { Ok(Datum::Poison) };
    }
    let magnitude = Int::from(magnitude.value);
    let int = if value.is_negative() { -magnitude } else { magnitude };
    let fits = int == if is_signed { int.wrap_signed(width) } else { int.wrap_unsigned(width) };
    Ok(if fits { Datum::int(ir, ty, int) } else { Datum::Poison })
}

fn compare(predicate: CmpFPredicate, order: Option<Ordering>) -> bool {
    use CmpFPredicate as P;
    let Some(order) = order else {
        return matches!(
            predicate,
            P::Ueq | P::Ugt | P::Uge | P::Ult | P::Ule | P::Une | P::Uno | P::True
        );
    };
    match predicate {
        P::False | P::Uno => false,
        P::True | P::Ord => true,
        P::Oeq | P::Ueq => order.is_eq(),
        P::One | P::Une => order.is_ne(),
        P::Ogt | P::Ugt => order.is_gt(),
        P::Oge | P::Uge => order.is_ge(),
        P::Olt | P::Ult => order.is_lt(),
        P::Ole | P::Ule => order.is_le(),
    }
}
