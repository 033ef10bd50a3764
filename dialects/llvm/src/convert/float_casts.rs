//! Lowering the casts between float formats.

use regionir::dialects::arith::{self, RoundingMode};
use regionir::prelude::*;
use regionir::{Float, FloatFormat};

use super::elementwise::{self, Row, check_float_format, each_lane};
use super::emit::Sign;
use super::lowering::Lowering;
use super::rules::Rules;
use super::types::{scalar, scalar_width, with_scalar};
use crate::FCmpPredicate::{Oeq, Ogt, Olt};
use crate::intrinsics::Intrinsic;
use crate::{AddOp, AndOp, ArrayType, ExtractElementOp, FDivOp, FMulOp, FSubOp, ICmpPredicate};

/// The widest format that is extended through a table of all its values.
const MAX_TABLE_WIDTH: u32 = 8;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<arith::ExtFOp>(|l, _| {
        map(l, &|l, row| {
            let input = readable_operand(l, row, 0)?;
            Ok(l.resize_float(input, row.ty))
        })
    });
    rules.add::<arith::TruncFOp>(|l, op| {
        check_float_format(l, op.input(l).ty(l))?;
        map(l, &|l, row| round(l, row.operands[0], row.ty, op.rounding(l)))
    });
    rules.add::<arith::ScalingExtFOp>(|l, _| map(l, &|l, row| scale::<FMulOp>(l, row, None)));
    rules.add::<arith::ScalingTruncFOp>(|l, op| {
        map(l, &|l, row| scale::<FDivOp>(l, row, op.rounding(l)))
    });
}

fn map(
    l: &mut Lowering<'_>,
    cast: &dyn Fn(&mut Lowering<'_>, &Row) -> Result<Value>,
) -> Result<()> {
    check_float_format(l, l.op.result_at(l, 0).ty(l))?;
    elementwise::lower(l, &|l, row| Ok(vec![cast(l, row)?]))
}

/// The operand at `index`, exactly, in a format that LLVM has.
fn readable_operand(l: &mut Lowering<'_>, row: &Row, index: usize) -> Result<Value> {
    let value = row.operands[index];
    let old = scalar(l, l.op.operand_at(l, index).ty(l));
    let Some(format) = old.float_format(l).filter(|format| format.width() <= MAX_TABLE_WIDTH)
    else {
        check_float_format(l, old)?;
        return Ok(value);
    };

    let single = l.f32_type();
    let count = 1u32 << format.width();
    let numbers = (0..count).map(|bits| Float::from_bits(format, bits.into()).to_f64());
    let row = Row { operands: vec![value], ty: with_scalar(l, value.ty(l), single) };
    if l.scope.table.is_none() {
        // A conversion that runs on one function cannot add a global.
        let table_type = l.vector_type(&[count.into()], single);
        let numbers = l.dense_float_attr(table_type, numbers)?;
        let table = l.constant(table_type, numbers);
        return each_lane(l, &row, &|l, bits| {
            let position = l.resize(bits[0], l.int_type(32), Sign::Unsigned);
            Ok(l.emit::<ExtractElementOp>(single, &[table, position]))
        });
    }
    let numbers = l.dense_float_attr(l.tensor_type(&[Some(count.into())], single), numbers)?;
    let table_type = ArrayType::get(l, single, count.into());
    let table = l.constant_global("__regionir_floats", table_type, numbers)?;
    each_lane(l, &row, &|l, bits| {
        let position = l.resize(bits[0], l.int_type(32), Sign::Unsigned);
        let address = l.gep(table, single, &[position.into()]);
        Ok(l.load(single, address))
    })
}

/// Applies `O` to the input and the power of two in the scale. The result is rounded once.
fn scale<O: DeclaredOp>(
    l: &mut Lowering<'_>,
    row: &Row,
    mode: Option<RoundingMode>,
) -> Result<Value> {
    let input = readable_operand(l, row, 0)?;
    let scale = readable_operand(l, row, 1)?;
    if with_scalar(l, scale.ty(l), scalar(l, row.ty)) != row.ty {
        return Err(l.error("its scale must have the shape of its input"));
    }
    let candidates = [input.ty(l), row.ty, with_scalar(l, row.ty, l.f64_type())];
    let wide = candidates.into_iter().max_by_key(|&ty| scalar_width(l, ty)).unwrap_or(row.ty);

    // Only the exponent of the scale counts, unless it is a NaN.
    let double = with_scalar(l, row.ty, l.f64_type());
    let scale = l.resize_float(scale, double);
    let bits = l.bits(scale);
    let exponent = l.with_constant::<AndOp>(bits, f64::INFINITY.to_bits() as i64);
    let power = l.bitcast(exponent, double);
    let is_number = l.fcmp(Oeq, scale, scale);
    let power = l.select(is_number, power, scale);

    let [input, power] = [input, power].map(|value| l.resize_float(value, wide));
    let scaled = l.binary::<O>(input, power);
    round(l, scaled, row.ty, mode)
}

/// Rounds `exact` to the type `ty`.
///
/// LLVM's constrained `fptrunc` only assumes a rounding mode, and does not set it. So this rounds to
/// the nearest float, and then steps to its neighbour where `mode` demands that.
fn round(
    l: &mut Lowering<'_>,
    exact: Value,
    ty: Type,
    mode: Option<RoundingMode>,
) -> Result<Value> {
    let nearest = l.resize_float(exact, ty);
    let Some(mode) = mode.filter(|&mode| mode != RoundingMode::ToNearestEven) else {
        return Ok(nearest);
    };
    // The neighbours of an `f80` do not have neighbouring bits.
    if scalar(l, ty).float_format(l) == Some(FloatFormat::F80) {
        return Err(l.error("an 'f80' can only be rounded to the nearest even"));
    }

    let bits = l.bits(nearest);
    let inward = l.with_constant::<AddOp>(bits, -1);
    let outward = l.with_constant::<AddOp>(bits, 1);
    let rounded = l.resize_float(nearest, exact.ty(l));
    let [magnitude, rounded_magnitude] =
        [exact, rounded].map(|x| l.intrinsic(Intrinsic::FAbs, &[x]));
    let (is_off, neighbour) = match mode {
        RoundingMode::TowardZero => (l.fcmp(Ogt, rounded_magnitude, magnitude), inward),
        RoundingMode::Downward => {
            let is_negative = l.icmp_with(ICmpPredicate::Slt, bits, 0);
            (l.fcmp(Ogt, rounded, exact), l.select(is_negative, outward, inward))
        }
        RoundingMode::Upward => {
            let is_negative = l.icmp_with(ICmpPredicate::Slt, bits, 0);
            (l.fcmp(Olt, rounded, exact), l.select(is_negative, inward, outward))
        }
        RoundingMode::ToNearestAway => {
            let next = l.bitcast(outward, ty);
            let next = l.resize_float(next, exact.ty(l));
            let below = l.binary::<FSubOp>(exact, rounded);
            let above = l.binary::<FSubOp>(next, exact);
            (l.fcmp(Oeq, below, above), outward)
        }
        _ => return Err(l.error("its rounding mode is unknown")),
    };
    let bits = l.select(is_off, neighbour, bits);
    Ok(l.bitcast(bits, ty))
}
