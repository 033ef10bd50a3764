//! Checks that the verifiers of several ops share.

use regionir_ir::{Context, Ir, Op, Result, Type, Value, Values};

use super::types::{MemRefType, memory_space};
use crate::checks::ensure;

/// The element type of `memref`, for the type rules of loads and stores.
pub(super) fn element_of(ctx: &Context, memref: Type) -> Type {
    memref.element_type(ctx).expect("the constraint is checked first")
}

/// Checks that there is one index for each dimension of the ranked `memref`.
pub(super) fn check_indices(ir: &Ir, op: Op, memref: Value, indices: Values<'_>) -> Result<()> {
    let rank = memref.ty(ir).shape(ir).map_or(0, <[_]>::len);
    let count = indices.len();
    ensure!(
        count == rank,
        op,
        ir,
        "needs one index for each dimension: it has {count} for rank {rank}"
    );
    Ok(())
}

/// Checks that `alignment` is absent or a positive power of two.
pub(super) fn check_alignment(ir: &Ir, op: Op, alignment: Option<i64>) -> Result<()> {
    let is_valid = alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1);
    ensure!(is_valid, op, ir, "must have a positive power of two as its alignment");
    Ok(())
}

/// Checks that `count` operands are one for each `?` in the shape of `ty`.
pub(super) fn check_dynamic_sizes(ir: &Ir, op: Op, ty: MemRefType<'_>, count: usize) -> Result<()> {
    let needed = ty.dynamic_size_count();
    ensure!(
        count == needed,
        op,
        ir,
        "needs one operand for each dynamic size: it has {count} for {needed}"
    );
    Ok(())
}

/// The types of the first operand and the first result.
fn source_and_result(ir: &Ir, op: Op) -> [Type; 2] {
    [op.operand_at(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir)]
}

/// Checks that the first operand and the result have the same element type.
pub(super) fn check_same_element(ir: &Ir, op: Op) -> Result<()> {
    let [source, result] = source_and_result(ir, op).map(|ty| ty.element_type(ir));
    ensure!(source == result, op, ir, "must keep the element type of its source");
    Ok(())
}

/// Checks that the first operand and the result are in the same memory space.
pub(super) fn check_same_space(ir: &Ir, op: Op) -> Result<()> {
    let [source, result] = source_and_result(ir, op).map(|ty| memory_space(ir, ty));
    ensure!(source == result, op, ir, "must keep the memory space of its source");
    Ok(())
}

/// Checks that the first operand and the result each have the identity layout, or no rank.
pub(super) fn check_identity_layout(ir: &Ir, op: Op) -> Result<()> {
    let mut ranked = source_and_result(ir, op).into_iter().filter_map(|ty| MemRefType::of(ir, ty));
    ensure!(
        ranked.all(|ty| ty.has_identity_layout(ir)),
        op,
        ir,
        "must have a source and a result with the identity layout"
    );
    Ok(())
}

/// Reports at `op` the error of a check that knows only types.
pub(super) fn at_op<T>(ir: &Ir, op: Op, outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| op.error(ir, error.message()))
}

/// Returns an error without a location if the condition is false. [`at_op`] locates it.
macro_rules! require {
    ($holds:expr, $($problem:tt)*) => {
        if !$holds {
            return Err(regionir_ir::Diagnostic::new(format!($($problem)*)));
        }
    };
}
pub(super) use require;
