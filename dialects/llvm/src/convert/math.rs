//! Lowering the `math` dialect, to intrinsics where LLVM has them and otherwise to the C library.

use regionir::FloatFormat;
use regionir::dialects::math;
use regionir::prelude::*;

use super::elementwise::{self, Row, copy_flags, each_lane, intrinsic};
use super::emit::Sign;
use super::lowering::Lowering;
use super::rules::Rules;
use super::types::{scalar, scalar_width, with_scalar};
use crate::FCmpPredicate::Oeq;
use crate::ICmpPredicate::{Eq, Ne, Sge};
use crate::intrinsics::{AbsOp, CountLeadingZerosOp, CountTrailingZerosOp, Intrinsic, IsFPClassOp};
use crate::{
    AndOp, FAddOp, FDivOp, FMulOp, FSubOp, FreezeOp, FuncOp, LShrOp, MulOp, OrOp, SIToFPOp,
};

// The classes that `llvm.is.fpclass` tests for, with either sign.
const NAN: i32 = 0b00_0000_0011;
const INFINITE: i32 = 0b10_0000_0100;
const NORMAL: i32 = 0b01_0000_1000;
const FINITE: i32 = 0b01_1111_1000;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.map::<math::AbsFOp>(|l, row| intrinsic(l, row, Intrinsic::FAbs));
    rules.map::<math::CopySignOp>(|l, row| intrinsic(l, row, Intrinsic::CopySign));
    rules.map::<math::CeilOp>(|l, row| intrinsic(l, row, Intrinsic::Ceil));
    rules.map::<math::FloorOp>(|l, row| intrinsic(l, row, Intrinsic::Floor));
    rules.map::<math::TruncOp>(|l, row| intrinsic(l, row, Intrinsic::Trunc));
    rules.map::<math::RoundOp>(|l, row| intrinsic(l, row, Intrinsic::Round));
    rules.map::<math::RoundEvenOp>(|l, row| intrinsic(l, row, Intrinsic::RoundEven));
    rules.map::<math::SqrtOp>(|l, row| intrinsic(l, row, Intrinsic::Sqrt));
    rules.map::<math::FmaOp>(|l, row| intrinsic(l, row, Intrinsic::Fma));

    rules.map::<math::AcosOp>(|l, row| transcendental(l, row, Intrinsic::ACos));
    rules.map::<math::AsinOp>(|l, row| transcendental(l, row, Intrinsic::ASin));
    rules.map::<math::AtanOp>(|l, row| transcendental(l, row, Intrinsic::ATan));
    rules.map::<math::Atan2Op>(|l, row| transcendental(l, row, Intrinsic::ATan2));
    rules.map::<math::CosOp>(|l, row| transcendental(l, row, Intrinsic::Cos));
    rules.map::<math::CoshOp>(|l, row| transcendental(l, row, Intrinsic::Cosh));
    rules.map::<math::ExpOp>(|l, row| transcendental(l, row, Intrinsic::Exp));
    rules.map::<math::Exp2Op>(|l, row| transcendental(l, row, Intrinsic::Exp2));
    rules.map::<math::LogOp>(|l, row| transcendental(l, row, Intrinsic::Log));
    rules.map::<math::Log2Op>(|l, row| transcendental(l, row, Intrinsic::Log2));
    rules.map::<math::Log10Op>(|l, row| transcendental(l, row, Intrinsic::Log10));
    rules.map::<math::PowFOp>(|l, row| transcendental(l, row, Intrinsic::Pow));
    rules.map::<math::SinOp>(|l, row| transcendental(l, row, Intrinsic::Sin));
    rules.map::<math::SinhOp>(|l, row| transcendental(l, row, Intrinsic::Sinh));
    rules.map::<math::TanOp>(|l, row| transcendental(l, row, Intrinsic::Tan));
    rules.map::<math::TanhOp>(|l, row| transcendental(l, row, Intrinsic::Tanh));
    rules.add::<math::SincosOp>(|l, _| {
        elementwise::check_float_formats(l)?;
        elementwise::lower(l, &|l, row| {
            [Intrinsic::Sin, Intrinsic::Cos]
                .map(|f| transcendental(l, row, f))
                .into_iter()
                .collect()
        })
    });

    rules.map::<math::IsNaNOp>(|l, row| Ok(is_of_class(l, row, NAN)));
    rules.map::<math::IsInfOp>(|l, row| Ok(is_of_class(l, row, INFINITE)));
    rules.map::<math::IsNormalOp>(|l, row| Ok(is_of_class(l, row, NORMAL)));
    rules.map::<math::IsFiniteOp>(|l, row| Ok(is_of_class(l, row, FINITE)));
    rules.map::<math::RsqrtOp>(reciprocal_root);
    rules.map::<math::ClampFOp>(clamp);
    rules.map::<math::FPowIOp>(float_power);

    rules.map::<math::CtPopOp>(|l, row| intrinsic(l, row, Intrinsic::CtPop));
    rules.map::<math::AbsIOp>(|l, row| Ok(total(l, row, AbsOp::IS_INT_MIN_POISON)));
    rules.map::<math::CountLeadingZerosOp>(|l, row| {
        Ok(total(l, row, CountLeadingZerosOp::IS_ZERO_POISON))
    });
    rules.map::<math::CountTrailingZerosOp>(|l, row| {
        Ok(total(l, row, CountTrailingZerosOp::IS_ZERO_POISON))
    });
}

/// Adds the ops that become calls, for a conversion that can declare functions.
pub(super) fn add_calling_rules(rules: &mut Rules) {
    rules.map::<math::AcoshOp>(|l, row| library_call(l, row, "acosh"));
    rules.map::<math::AsinhOp>(|l, row| library_call(l, row, "asinh"));
    rules.map::<math::AtanhOp>(|l, row| library_call(l, row, "atanh"));
    rules.map::<math::CbrtOp>(|l, row| library_call(l, row, "cbrt"));
    rules.map::<math::ErfOp>(|l, row| library_call(l, row, "erf"));
    rules.map::<math::ErfcOp>(|l, row| library_call(l, row, "erfc"));
    rules.map::<math::ExpM1Op>(|l, row| library_call(l, row, "expm1"));
    rules.map::<math::Log1pOp>(|l, row| library_call(l, row, "log1p"));
    rules.map::<math::IPowIOp>(|l, row| each_lane(l, row, &integer_power));
}

/// Adds those of the [calling ops](add_calling_rules) that intrinsics can compute, for a conversion
/// that runs on one function. The others stay for a later run on the module.
pub(super) fn add_rules_without_symbols(rules: &mut Rules) {
    rules.map::<math::ExpM1Op>(|l, row| Ok(exp_minus_one(l, row.operands[0])));
    rules.map::<math::Log1pOp>(|l, row| Ok(log_of_one_plus(l, row.operands[0])));
}

/// Computes `(u - 1) * (x / log(u))` for `u = exp(x)`. The quotient cancels the rounding error of
/// `u`, which would dominate `u - 1` for a small `x`.
fn exp_minus_one(l: &mut Lowering<'_>, x: Value) -> Value {
    let [one, minus_one, infinity] =
        [1.0, -1.0, f64::INFINITY].map(|number| l.float(x.ty(l), number));
    let power = l.intrinsic(Intrinsic::Exp, &[x]);
    let plain = l.binary::<FSubOp>(power, one);
    let logarithm = l.intrinsic(Intrinsic::Log, &[power]);
    let correction = l.binary::<FDivOp>(x, logarithm);
    let corrected = l.binary::<FMulOp>(plain, correction);

    let is_tiny = l.fcmp(Oeq, power, one);
    let at_limits = [minus_one, infinity].map(|limit| l.fcmp(Oeq, plain, limit));
    let is_at_limit = l.binary::<OrOp>(at_limits[0], at_limits[1]);
    let result = l.select(is_at_limit, plain, corrected);
    l.select(is_tiny, x, result)
}

/// Computes `log(u) * (x / (u - 1))` for `u = 1 + x`. The quotient cancels the rounding error of `u`.
fn log_of_one_plus(l: &mut Lowering<'_>, x: Value) -> Value {
    let [one, infinity] = [1.0, f64::INFINITY].map(|number| l.float(x.ty(l), number));
    let sum = l.binary::<FAddOp>(one, x);
    let logarithm = l.intrinsic(Intrinsic::Log, &[sum]);
    let rounded = l.binary::<FSubOp>(sum, one);
    let correction = l.binary::<FDivOp>(x, rounded);
    let corrected = l.binary::<FMulOp>(logarithm, correction);

    let [is_tiny, is_infinite] = [one, infinity].map(|limit| l.fcmp(Oeq, sum, limit));
    let is_own_result = l.binary::<OrOp>(is_tiny, is_infinite);
    l.select(is_own_result, x, corrected)
}

/// The name of the C library's function `stem` for the float type `ty`, and the type that it takes.
fn library_function(ctx: &Context, stem: &str, ty: Type) -> (String, Type) {
    match ty.float_format(ctx) {
        Some(FloatFormat::F64) => (stem.to_owned(), ty),
        Some(FloatFormat::F80) => (format!("{stem}l"), ty),
        Some(FloatFormat::F128) => (format!("{stem}f128"), ty),
        _ => (format!("{stem}f"), ctx.f32_type()),
    }
}

/// Lowers to an intrinsic that LLVM turns into a call of the C library.
fn transcendental(l: &mut Lowering<'_>, row: &Row, function: Intrinsic) -> Result<Value> {
    check_library_is_visible(l, function, row.ty)?;
    intrinsic(l, row, function)
}

fn check_library_is_visible(l: &Lowering<'_>, function: Intrinsic, ty: Type) -> Result<()> {
    let stem = function.row().llvm_name.trim_start_matches("llvm.");
    l.check_not_defined(&library_function(l, stem, scalar(l, ty)).0)
}

fn library_call(l: &mut Lowering<'_>, row: &Row, stem: &str) -> Result<Value> {
    let ty = scalar(l, row.ty);
    let (name, wide) = library_function(l, stem, ty);
    each_lane(l, row, &|l, operands| {
        let argument = l.resize_float(operands[0], wide);
        let result = l.call_external(&name, Some(wide), &[argument])?;
        Ok(l.resize_float(result.expect("the function has a result"), ty))
    })
}

/// Creates the op `O` with its flag `is_poison` unset, so that it is defined for every input.
fn total<O: DeclaredOp>(
    l: &mut Lowering<'_>,
    row: &Row,
    is_poison: regionir::Property<O, bool>,
) -> Value {
    let mut state = l.state::<O>(&row.operands);
    state.set_property(l, is_poison, false);
    l.finish(state, row.ty)
}

fn is_of_class(l: &mut Lowering<'_>, row: &Row, classes: i32) -> Value {
    let mut state = l.state::<IsFPClassOp>(&row.operands);
    state.set_property(l, IsFPClassOp::BIT, classes);
    l.finish(state, row.ty)
}

fn reciprocal_root(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    let root = intrinsic(l, row, Intrinsic::Sqrt)?;
    let one = l.float(row.ty, 1.0);
    let result = l.binary::<FDivOp>(one, root);
    Ok(copy_flags(l, result))
}

fn clamp(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    let capped = l.intrinsic(Intrinsic::Minimum, &[row.operands[0], row.operands[2]]);
    let result = l.intrinsic(Intrinsic::Maximum, &[capped, row.operands[1]]);
    Ok(copy_flags(l, result))
}

/// `llvm.powi` has no stated accuracy, and only takes a C `int`. So this uses `llvm.pow`, and takes
/// the sign from the integer, whose lowest bit a float may lose.
fn float_power(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    let is_wide = scalar_width(l, row.ty) >= 64;
    let wide = if is_wide { row.ty } else { with_scalar(l, row.ty, l.f64_type()) };
    check_library_is_visible(l, Intrinsic::Pow, wide)?;
    let base = l.resize_float(row.operands[0], wide);
    let exponent = l.emit::<SIToFPOp>(wide, &[row.operands[1]]);
    let magnitude = l.intrinsic(Intrinsic::FAbs, &[base]);
    let power = l.intrinsic(Intrinsic::Pow, &[magnitude, exponent]);
    let signed = l.intrinsic(Intrinsic::CopySign, &[power, base]);
    let is_odd = is_odd(l, row.operands[1]);
    let result = l.select(is_odd, signed, power);
    Ok(l.resize_float(result, row.ty))
}

fn is_odd(l: &mut Lowering<'_>, integer: Value) -> Value {
    let lowest_bit = l.with_constant::<AndOp>(integer, 1);
    l.icmp_with(Ne, lowest_bit, 0)
}

fn integer_power(l: &mut Lowering<'_>, operands: &[Value]) -> Result<Value> {
    let ty = operands[0].ty(l);
    // Shifting an `i1` by one would be poison.
    let wide = l.int_type(scalar_width(l, ty).max(8));
    let operands = [0, 1].map(|index| l.resize(operands[index], wide, Sign::Signed));
    let power =
        l.call_generated("__regionir_ipowi", wide, Some(wide), &operands, &square_and_multiply)?;
    Ok(l.resize(power.expect("the function has a result"), ty, Sign::Signed))
}

fn square_and_multiply(l: &mut Lowering<'_>, _: FuncOp, arguments: &[Value]) -> Result<()> {
    let base = arguments[0];
    let ty = base.ty(l);
    // The exponent may be poison, and the loop must not branch on that.
    let exponent = l.emit::<FreezeOp>(ty, &[arguments[1]]);
    let step = l.block_after(l.current_block(), &[ty; 3]);
    let exit = l.block_after(step, &[]);
    let one = l.integer(ty, 1);
    l.br(step, &[one, base, exponent]);

    l.b.set_insertion_point_to_end(step);
    let [power, square, bits] = [0, 1, 2].map(|index| step.argument_at(l, index));
    let has_factor = is_odd(l, bits);
    let product = l.binary::<MulOp>(power, square);
    let power = l.select(has_factor, product, power);
    let square = l.binary::<MulOp>(square, square);
    let bits = l.with_constant::<LShrOp>(bits, 1);
    let continues = l.icmp_with(Ne, bits, 0);
    l.cond_br(continues, (step, &[power, square, bits]), (exit, &[]));

    // A negative power rounds to zero, but for those of 1 and -1, which depend only on the parity.
    l.b.set_insertion_point_to_end(exit);
    let [is_one, is_minus_one] = [1, -1].map(|unit| l.icmp_with(Eq, base, unit));
    let is_unit = l.binary::<OrOp>(is_one, is_minus_one);
    let is_natural = l.icmp_with(Sge, exponent, 0);
    let is_whole = l.binary::<OrOp>(is_unit, is_natural);
    let zero = l.integer(ty, 0);
    let result = l.select(is_whole, power, zero);
    l.ret(Some(result));
    Ok(())
}
