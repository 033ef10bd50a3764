//! Patterns on the ops that tell the rank, sizes and strides of a memref.

use regionir::OpBuilder;
use regionir_ir::{Ir, Value};
use regionir_transforms::patterns::Canonicalize;

use super::retype::{more_static_source, ranked_cast_source};
use crate::arith;
use crate::memref::access::LoadOp;
use crate::memref::casts::{AssumeAlignmentOp, MemorySpaceCastOp};
use crate::memref::metadata::{DimOp, ExtractStridedMetadataOp, RankOp};
use crate::memref::reinterpret::{ReinterpretCastOp, ReshapeOp};
use crate::memref::sizes::{known_size, view_and_source};
use crate::memref::types::MemRefType;
use crate::mixed_index::MixedIndex;

/// A memref from which `memref` was made without a change of shape.
fn source_of_same_shape(ir: &Ir, memref: Value) -> Option<Value> {
    ranked_cast_source(ir, memref)
        .or_else(|| view_and_source::<AssumeAlignmentOp>(ir, memref).map(|(_, source)| source))
        .or_else(|| view_and_source::<MemorySpaceCastOp>(ir, memref).map(|(_, source)| source))
}

impl Canonicalize for RankOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let Some(source) = source_of_same_shape(b, self.source(b)) else { return false };
        b.set_operand(*self, 0, source);
        true
    }
}

impl Canonicalize for DimOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        let has_dimensions = |source: &Value| source.ty(b).shape(b) != Some(&[]);
        let Some(source) = source_of_same_shape(b, self.source(b)).filter(has_dimensions) else {
            return load_size_of_reshape(b, *self);
        };
        b.set_operand(*self, 0, source);
        true
    }
}

/// Replaces a size of a `memref.reshape` with a load from its shape. The load goes next to the
/// reshape, before the shape can change. It might run where the `memref.dim` did not, so the index
/// must be known to be in bounds.
fn load_size_of_reshape(b: &mut OpBuilder<'_>, op: DimOp) -> bool {
    let Some(reshape) = op.source(b).defined_by::<ReshapeOp>(b) else { return false };
    let Some(dim) = op.constant_index(b) else { return false };
    let is_ordered = reshape.parent_region(b).is_some_and(|region| !region.is_graph(b));
    if !is_ordered || !arith::is_registered(b) {
        return false;
    }
    let loc = op.loc(b);
    b.set_insertion_point_after(reshape);
    let index = MixedIndex::Static(dim as i64).materialize(b, loc);
    let mut size = b.create::<LoadOp>(loc, (reshape.shape(b), [index])).result(b);
    if size.ty(b) != b.index_type() {
        size = b.create::<arith::IndexCastOp>(loc, (b.index_type(), size)).result_at(b, 0);
    }
    b.replace_op(op, size);
    true
}

impl Canonicalize for ExtractStridedMetadataOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        if replace_known_metadata(b, *self) {
            return true;
        }
        let Some(source) = more_static_source(b, self.source(b)) else { return false };
        b.set_operand(*self, 0, source);
        true
    }
}

/// The offset, the sizes and the strides of the strided `memref`, as far as its type or its defining
/// op states them.
pub(super) fn known_metadata(ir: &Ir, memref: Value) -> Option<Vec<Option<MixedIndex>>> {
    if let Some((cast, _)) = view_and_source::<ReinterpretCastOp>(ir, memref) {
        let slice = cast.slice(ir);
        return Some(
            [slice.offsets, slice.sizes, slice.strides].into_iter().flatten().map(Some).collect(),
        );
    }
    let ty = MemRefType::of(ir, memref.ty(ir))?;
    let layout = ty.strided_layout(ir)?;
    let mut known = vec![layout.offset.map(MixedIndex::Static)];
    known.extend((0..ty.rank()).map(|dim| known_size(ir, memref, dim)));
    known.extend(layout.strides.iter().map(|stride| stride.map(MixedIndex::Static)));
    Some(known)
}

/// Replaces the uses of each offset, size and stride that is known.
fn replace_known_metadata(b: &mut OpBuilder<'_>, op: ExtractStridedMetadataOp) -> bool {
    let Some(known) = known_metadata(b, op.source(b)).filter(|_| arith::is_registered(b)) else {
        return false;
    };
    let mut has_changed = false;
    for (result, known) in op.results(b).slice(1..).to_vec().into_iter().zip(known) {
        // In a graph region, the source may have been made from this very result.
        let is_from_elsewhere = |known: &MixedIndex| match known {
            MixedIndex::Static(_) => true,
            MixedIndex::Dynamic(value) => value.defining_op(b) != Some(*op),
        };
        if let Some(known) = known.filter(is_from_elsewhere)
            && result.is_used(b)
        {
            let value = known.materialize(b, op.loc(b));
            b.replace_all_uses(result, value);
            has_changed = true;
        }
    }
    has_changed
}
