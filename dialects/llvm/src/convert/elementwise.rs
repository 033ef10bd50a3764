//! Applying the lowering of an elementwise op to each row or lane of its vectors.

use regionir::dialects::arith::{FastMath, FastMathAttr, Overflow, OverflowAttr};
use regionir::prelude::*;

use super::lowering::Lowering;
use super::types::scalar;
use crate::intrinsics::Intrinsic;
use crate::*;

/// The most rows or lanes that one op is unrolled into.
const MAX_UNROLLED: u64 = 1 << 16;

/// One application of an elementwise op, to scalars or to vectors of one dimension.
pub(super) struct Row {
    pub(super) operands: Vec<Value>,
    /// The type of the first result.
    pub(super) ty: Type,
}

type LowerRow<'a> = &'a dyn Fn(&mut Lowering<'_>, &Row) -> Result<Vec<Value>>;

/// Replaces the op with what `lower_row` makes of each row of its operands.
pub(super) fn lower(l: &mut Lowering<'_>, lower_row: LowerRow<'_>) -> Result<()> {
    let operands = l.operands()?;
    let mut ty = l.result_type()?;
    let shape = match l.op.result_at(l, 0).ty(l).kind(l) {
        TypeKind::Vector { shape: [outer @ .., _], .. } if !outer.is_empty() => outer.to_vec(),
        _ => {
            let results = lower_row(l, &Row { operands, ty })?;
            return l.replace(&results);
        }
    };
    let shape: Vec<i64> = shape.into_iter().flatten().collect();
    let count = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size as u64));
    check_unrolled(l, count)?;
    while let Some(inner) = ArrayType::element_type_of(l, ty) {
        ty = inner;
    }

    let mut results = Vec::new();
    for result in l.op.results(l).to_vec() {
        results.push(l.poison(l.lowered_type(result.ty(l))?));
    }
    let mut position = vec![0; shape.len()];
    for _ in 0..count {
        let operands = operands.iter().map(|&operand| l.extract(operand, &position)).collect();
        for (result, row) in results.iter_mut().zip(lower_row(l, &Row { operands, ty })?) {
            *result = l.insert_at(*result, &position, row);
        }
        for (index, size) in position.iter_mut().zip(&shape).rev() {
            *index = (*index + 1) % size;
            if *index != 0 {
                break;
            }
        }
    }
    l.replace(&results)
}

/// Computes `row` one scalar at a time.
pub(super) fn each_lane(
    l: &mut Lowering<'_>,
    row: &Row,
    lower_lane: &dyn Fn(&mut Lowering<'_>, &[Value]) -> Result<Value>,
) -> Result<Value> {
    let TypeKind::Vector { scalable, .. } = row.ty.kind(l) else {
        return lower_lane(l, &row.operands);
    };
    if scalable.contains(&true) {
        return Err(l.error("it must be unrolled, but its vectors are scalable"));
    }
    check_unrolled(l, l.op.result_at(l, 0).ty(l).element_count(l).unwrap_or(u64::MAX))?;

    let mut result = l.poison(row.ty);
    for lane in 0..row.ty.element_count(l).unwrap_or(0) {
        let lane = l.integer(l.int_type(32), lane);
        let extract =
            |&vector: &Value| l.emit::<ExtractElementOp>(scalar(l, vector.ty(l)), &[vector, lane]);
        let operands: Vec<Value> = row.operands.iter().map(extract).collect();
        let element = lower_lane(l, &operands)?;
        result = l.emit::<InsertElementOp>(row.ty, &[result, element, lane]);
    }
    Ok(result)
}

fn check_unrolled(l: &Lowering<'_>, count: u64) -> Result<()> {
    if count > MAX_UNROLLED {
        return Err(l.error(format_args!("it would be unrolled over {MAX_UNROLLED} times")));
    }
    Ok(())
}

/// Fails if the op computes with a float format that LLVM lacks, and that is lowered to an integer.
pub(super) fn check_float_formats(l: &Lowering<'_>) -> Result<()> {
    let mut types = l.op.operand_types(l).chain(l.op.result_types(l));
    types.try_for_each(|ty| check_float_format(l, ty))
}

pub(super) fn check_float_format(l: &Lowering<'_>, ty: Type) -> Result<()> {
    let ty = scalar(l, ty);
    if ty.float_format(l).is_some() && !is_compatible_float(l, ty) {
        return Err(l.error(format_args!("LLVM cannot compute a '{}'", ty.display(l))));
    }
    Ok(())
}

/// Lowers to the op `O`, which has the same operands and flags.
pub(super) fn direct<O: DeclaredOp>(l: &mut Lowering<'_>, row: &Row) -> Result<Value> {
    let result = l.emit::<O>(row.ty, &row.operands);
    Ok(copy_flags(l, result))
}

/// Lowers to an intrinsic that has the same operands and flags.
pub(super) fn intrinsic(l: &mut Lowering<'_>, row: &Row, intrinsic: Intrinsic) -> Result<Value> {
    let result = l.intrinsic(intrinsic, &row.operands);
    Ok(copy_flags(l, result))
}

/// Gives the op that defines `result` the flags of the op that is being lowered.
pub(super) fn copy_flags(l: &mut Lowering<'_>, result: Value) -> Value {
    let Some(new) = result.defining_op(l) else { return result };
    if let Some(exact) = l.op.attr(l, "isExact") {
        l.b.set_attr(new, "isExact", exact);
    }
    let overflow = l.op.attr(l, "overflowFlags").and_then(|attr| attr.downcast::<OverflowAttr>(l));
    if let Some(OverflowAttr { flags }) = overflow.filter(|overflow| !overflow.flags.is_empty()) {
        let flags = same_flags::<Overflow, IntegerOverflowFlag>(flags).to_attr(l);
        l.b.set_attr(new, "overflowFlags", flags);
    }
    let fastmath = l.op.attr(l, "fastmath").and_then(|attr| attr.downcast::<FastMathAttr>(l));
    if let Some(FastMathAttr { flags }) = fastmath.filter(|fastmath| !fastmath.flags.is_empty()) {
        let value = same_flags::<FastMath, FastmathFlag>(flags);
        let flags = FastmathFlagsAttr { value }.to_attr(l);
        l.b.set_attr(new, "fastmathFlags", flags);
    }
    result
}

fn same_flags<Old: Keyword, New: Keyword>(flags: Flags<Old>) -> Flags<New> {
    flags.iter().map(same_keyword::<Old, New>).collect()
}

/// The variant of the `llvm` dialect that is spelled like `old`, but for a leading underscore.
pub(super) fn same_keyword<Old: Keyword, New: Keyword>(old: Old) -> New {
    let mut variants = New::VARIANTS.iter();
    let found = variants.find(|(_, keyword, _)| keyword.trim_start_matches('_') == old.keyword());
    found.expect("the llvm dialect has every flag and predicate of arith").0
}
