//! Checks that the verifiers of several ops share.

use regionir_ir::{Context, Ir, Op, Result, Type, Value, Values};

use crate::checks::ensure;

/// The element type of `memref`, for the type rules of loads and stores.
pub(super) fn element_of(ctx: &Context, memref: Type) -> Type {
    memref.element_type(ctx).expect("the constraint is checked first")
}

/// Checks that there is one index for each dimension of the ranked `memref`.
pub(super) fn check_indices(ir: &Ir, op: Op, memref: Value, indices: Values<'_>) -> Result<()> {
    let rank = memref.ty(ir).shape(ir).map_or(0, <[_]>::len);
    let count = indices.len();
    ensure!(count == rank, op, ir, "needs {rank} indices for its memref, but has {count}");
    Ok(())
}

/// Checks that `alignment` is absent or a positive power of two.
pub(super) fn check_alignment(ir: &Ir, op: Op, alignment: Option<i64>) -> Result<()> {
    let is_valid = alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1);
    ensure!(is_valid, op, ir, "must have a positive power of two as its alignment");
    Ok(())
}
