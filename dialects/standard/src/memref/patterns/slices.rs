//! Patterns on `memref.subview` and `memref.reinterpret_cast`.

use regionir::OpBuilder;
use regionir_ir::{Ir, Value};
use regionir_transforms::patterns::Canonicalize;

use super::metadata::known_metadata;
use super::retype::{
    more_static_source, ranked_cast_source, replace_with_retyped, replace_with_value,
};
use crate::memref::metadata::ExtractStridedMetadataOp;
use crate::memref::reinterpret::ReinterpretCastOp;
use crate::memref::sizes::{fold_index, view_and_source};
use crate::memref::slice::Slice;
use crate::memref::subview::{self, SubViewOp};
use crate::memref::types::{add, multiply};
use crate::mixed_index::MixedIndex::{self, Dynamic, Static};

/// `slice` with its constant operands made static, if it has any. A negative offset or size
/// stays an operand, since it is invalid as a number.
fn with_constants(ir: &Ir, slice: &Slice) -> Option<Slice> {
    let fold = |list: &[MixedIndex], minimum| {
        list.iter().map(|&index| fold_index(ir, index, minimum)).collect()
    };
    let folded = Slice {
        offsets: fold(&slice.offsets, 0),
        sizes: fold(&slice.sizes, 0),
        strides: fold(&slice.strides, i64::MIN),
    };
    (folded != *slice).then_some(folded)
}

impl Canonicalize for SubViewOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let op = *self;
        let source = op.source(b);
        let slice = op.slice(b);
        (op.is_whole_source(b) && replace_with_value(b, *op, source))
            || with_constants(b, &slice)
                .is_some_and(|folded| replace_subview(b, op, source, &folded))
            || more_static_source(b, source)
                .is_some_and(|source| replace_subview(b, op, source, &slice))
            || merge_subviews(b, op)
    }
}

/// Replaces `op` with `slice` of `source`, which drops the same dimensions. Returns false if the new
/// op would be invalid, as when its constants are out of bounds.
fn replace_subview(b: &mut OpBuilder<'_>, op: SubViewOp, source: Value, slice: &Slice) -> bool {
    let Ok(ty) = SubViewOp::infer_type(b, source.ty(b), slice, &op.dropped_dims(b)) else {
        return false;
    };
    subview::check_types(b, source.ty(b), slice, ty).is_ok()
        && replace_with_retyped::<SubViewOp>(b, *op, (ty, source, slice))
}

/// Replaces a subview of a subview with one subview of the same type, if that needs no arithmetic.
fn merge_subviews(b: &mut OpBuilder<'_>, op: SubViewOp) -> bool {
    let Some((first, source)) = view_and_source::<SubViewOp>(b, op.source(b)) else { return false };
    let Some(slice) = merged_slice(b, first, op) else { return false };
    let ty = op.result(b).ty(b);
    subview::check_types(b, source.ty(b), &slice, ty).is_ok()
        && replace_with_retyped::<SubViewOp>(b, *op, (ty, source, &slice))
}

/// The slice of the source of `first` that `second` views.
fn merged_slice(ir: &Ir, first: SubViewOp, second: SubViewOp) -> Option<Slice> {
    let mut merged = first.slice(ir);
    let inner = second.slice(ir);
    let dropped = first.dropped_dims(ir);
    let kept = (0..merged.sizes.len()).filter(|dim| dropped.binary_search(dim).is_err());
    for (inner_dim, dim) in kept.enumerate() {
        let step = merged.strides[dim];
        merged.offsets[dim] = sum(merged.offsets[dim], product(inner.offsets[inner_dim], step)?)?;
        merged.sizes[dim] = inner.sizes[inner_dim];
        merged.strides[dim] = product(inner.strides[inner_dim], step)?;
    }
    Some(merged)
}

/// The sum, if it is a number or one of the terms.
fn sum(lhs: MixedIndex, rhs: MixedIndex) -> Option<MixedIndex> {
    match (lhs, rhs) {
        (Static(0), other) | (other, Static(0)) => Some(other),
        _ => add(lhs.to_dim(), rhs.to_dim()).map(Static),
    }
}

/// The product, if it is a number or one of the factors.
fn product(lhs: MixedIndex, rhs: MixedIndex) -> Option<MixedIndex> {
    match (lhs, rhs) {
        (Static(1), other) | (other, Static(1)) => Some(other),
        _ => multiply(lhs.to_dim(), rhs.to_dim()).map(Static),
    }
}

impl Canonicalize for ReinterpretCastOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let op = *self;
        let source = op.source(b);
        let slice = op.slice(b);
        if has_metadata(b, source, &slice) && replace_with_value(b, *op, source) {
            return true;
        }
        if let Some(earlier) = source_of_same_buffer(b, source) {
            b.set_operand(op, 0, earlier);
            return true;
        }
        with_constants(b, &slice)
            .is_some_and(|folded| replace_with_retyped::<Self>(b, *op, (source, &folded)))
    }
}

/// A memref from which `memref` was made without a change of buffer.
fn source_of_same_buffer(ir: &Ir, memref: Value) -> Option<Value> {
    ranked_cast_source(ir, memref)
        .or_else(|| view_and_source::<ReinterpretCastOp>(ir, memref).map(|(_, source)| source))
        .or_else(|| view_and_source::<SubViewOp>(ir, memref).map(|(_, source)| source))
        .or_else(|| {
            view_and_source::<ExtractStridedMetadataOp>(ir, memref).map(|(_, source)| source)
        })
}

/// Whether `memref` is known to have the offset, sizes and strides of `slice`.
fn has_metadata(ir: &Ir, memref: Value, slice: &Slice) -> bool {
    let Some(known) = known_metadata(ir, memref) else { return false };
    let given = [&slice.offsets[..], &slice.sizes, &slice.strides].concat();
    // The results of `memref.extract_strided_metadata` have the same order, after the buffer.
    let is_extracted = |position: usize| {
        let Dynamic(value) = given[position] else { return false };
        let extract = value.defined_by::<ExtractStridedMetadataOp>(ir);
        extract.is_some_and(|op| op.source(ir) == memref && value.index(ir) == position + 1)
    };
    known.len() == given.len()
        && (0..given.len())
            .all(|position| known[position] == Some(given[position]) || is_extracted(position))
}
