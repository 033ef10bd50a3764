//! The ops and intrinsics on floats. They round as those of arith and math do, whose software
//! arithmetic they share.

use std::cmp::Ordering;

use regionir::Float;
use regionir_llvm::{FCmpPredicate, FastmathFlag, FastmathFlagsAttr};
use rustc_apfloat::Float as _;
use rustc_apfloat::ieee::Quad;

use super::values::{rule_out_native, unsupported};
use crate::interpret::standard::float::{self, quad};
use crate::interpret::standard::math;
use crate::interpret::{Datum, Halt, Step};

/// The op of arith or math that computes a function.
#[derive(Clone, Copy)]
pub(super) enum Operation<'n> {
    Arith(&'n str),
    /// A function that IEEE 754 defines exactly.
    Exact(&'n str),
    /// A function whose last bits depend on the C library.
    Approximate(&'n str),
}

/// The function of the op, intrinsic or `double` function of the C library that has this name.
pub(super) fn function(name: &str) -> Option<Operation<'_>> {
    use Operation::{Approximate, Arith, Exact};
    Some(match name {
        "fneg" => Arith("negf"),
        "fadd" => Arith("addf"),
        "fsub" => Arith("subf"),
        "fmul" => Arith("mulf"),
        "fdiv" => Arith("divf"),
        "frem" | "fmod" => Arith("remf"),
        "maxnum" | "fmax" => Arith("maxnumf"),
        "minnum" | "fmin" => Arith("minnumf"),
        "maximum" | "fmaximum" => Arith("maximumf"),
        "minimum" | "fminimum" => Arith("minimumf"),
        "fabs" => Exact("absf"),
        "rint" | "nearbyint" => Exact("roundeven"),
        "ceil" | "copysign" | "floor" | "fma" | "round" | "roundeven" | "sqrt" | "trunc" => {
            Exact(name)
        }
        "pow" => Approximate("powf"),
        "powi" => Approximate("fpowi"),
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atan2" | "atanh" | "cbrt" | "cos"
        | "cosh" | "erf" | "erfc" | "exp" | "exp2" | "expm1" | "log" | "log10" | "log1p"
        | "log2" | "sin" | "sinh" | "tan" | "tanh" => Approximate(name),
        _ => return None,
    })
}

/// One lane of `function`.
pub(super) fn compute(step: &mut Step<'_, '_>, function: Operation<'_>) -> Result<Datum, Halt> {
    if step.operands().iter().any(Datum::is_indefinite) {
        return Ok(Datum::Poison);
    }
    let results = match function {
        Operation::Arith(name) => float::evaluate(step, name),
        Operation::Exact(name) => math::evaluate(step, name),
        Operation::Approximate(name) => {
            rule_out_native(step, "uses a function whose last bits depend on the C library");
            math::evaluate(step, name)
        }
    };
    let mut results =
        results.ok_or_else(|| unsupported(step, "has no semantics on this type"))??;
    Ok(apply_fast_math(step, results.remove(0)))
}

/// One lane of `fmuladd`, which may round once or twice.
pub(super) fn multiply_add(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let operands = step.operands();
    let mut apply = |name, operands: &[Datum]| {
        compute(&mut Step { machine: step.machine, op: step.op, operands }, Operation::Arith(name))
    };
    let product = apply("mulf", &operands[..2])?;
    let separate = apply("addf", &[product, operands[2].clone()])?;
    let fused = compute(step, Operation::Exact("fma"))?;
    if !(fused.refines(&separate) && separate.refines(&fused)) {
        step.mark_undetermined();
    }
    Ok(fused)
}

/// `result`, or poison if the op's fast-math flags make it so.
pub(super) fn apply_fast_math(step: &mut Step<'_, '_>, result: Datum) -> Datum {
    let ir = step.ir();
    let operands = step.operands();
    let flags =
        step.op.attr(ir, "fastmathFlags").and_then(|attr| attr.downcast::<FastmathFlagsAttr>(ir));
    let any_float = |test: fn(Quad) -> bool| {
        operands.iter().chain([&result]).filter_map(Datum::as_float).map(quad).any(test)
    };
    let mut is_poison = false;
    for flag in flags.unwrap_or_default().value.iter() {
        match flag {
            FastmathFlag::Nnan => is_poison |= any_float(Quad::is_nan),
            FastmathFlag::Ninf => is_poison |= any_float(Quad::is_infinite),
            FastmathFlag::Nsz if !any_float(Quad::is_zero) => {}
            _ => step.mark_undetermined(),
        }
    }
    if is_poison { Datum::Poison } else { result }
}

/// One lane of `llvm.fcmp`.
pub(super) fn compare(step: &mut Step<'_, '_>, predicate: FCmpPredicate) -> Datum {
    use FCmpPredicate as Predicate;
    let [Datum::Float(lhs), Datum::Float(rhs)] = *step.operands() else { return Datum::Poison };
    let order = quad(lhs).partial_cmp(&quad(rhs));
    let holds = match predicate {
        Predicate::False => false,
        Predicate::True => true,
        Predicate::Ord => order.is_some(),
        Predicate::Uno => order.is_none(),
        Predicate::Oeq => order.is_some_and(Ordering::is_eq),
        Predicate::Ogt => order.is_some_and(Ordering::is_gt),
        Predicate::Oge => order.is_some_and(Ordering::is_ge),
        Predicate::Olt => order.is_some_and(Ordering::is_lt),
        Predicate::Ole => order.is_some_and(Ordering::is_le),
        Predicate::One => order.is_some_and(Ordering::is_ne),
        Predicate::Ueq => order.is_none_or(Ordering::is_eq),
        Predicate::Ugt => order.is_none_or(Ordering::is_gt),
        Predicate::Uge => order.is_none_or(Ordering::is_ge),
        Predicate::Ult => order.is_none_or(Ordering::is_lt),
        Predicate::Ule => order.is_none_or(Ordering::is_le),
        Predicate::Une => order.is_none_or(Ordering::is_ne),
    };
    apply_fast_math(step, holds.into())
}

/// One lane of `is.fpclass`.
pub(super) fn is_in_class(step: &mut Step<'_, '_>) -> Datum {
    /// The bits for a signalling and a quiet NaN.
    const NAN: u32 = 0b11;
    let ir = step.ir();
    let Datum::Float(input) = step.operands()[0] else { return Datum::Poison };
    let mask: u32 = step.op.attr(ir, "bit").and_then(|mask| mask.as_int(ir)?.to()).unwrap_or(0);
    if !quad(input).is_nan() {
        return (mask >> class_bit(input) & 1 == 1).into();
    }
    // Whether a computed NaN is quiet is not specified.
    if !matches!(mask & NAN, 0 | NAN) {
        step.mark_undetermined();
    }
    (mask & NAN != 0).into()
}

/// The bit of a number in the mask of `is.fpclass`. The bits go from -∞ to +∞.
fn class_bit(input: Float) -> u32 {
    let format = input.format();
    let value = quad(input);
    let least_normal = quad(format.smallest()).scalbn(format.precision() as i32 - 1);
    let distance_from_zero = [!value.is_zero(), value.abs() >= least_normal, value.is_infinite()];
    let distance: u32 = distance_from_zero.into_iter().map(u32::from).sum();
    if value.is_negative() { 5 - distance } else { 6 + distance }
}
