//! The folds of `memref` ops: results that are a constant or a value that exists already.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Dim, Ir, Op, Value};

use super::casts::{AssumeAlignmentOp, CastOp, MemorySpaceCastOp};
use super::metadata::{DimOp, RankOp};
use super::regroup::{CollapseShapeOp, ExpandShapeOp, Reassociation};
use super::reinterpret::ViewOp;
use super::sizes::{known_size, view_and_source};
use super::subview::SubViewOp;
use super::transpose::TransposeOp;
use super::types::MemRefType;
use crate::mixed_index::MixedIndex;

/// Folds the only result of `op` to `value`, if their types are equal.
fn to_value(ir: &Ir, op: Op, value: Value) -> Option<Vec<Folded>> {
    (value.ty(ir) == op.result_at(ir, 0).ty(ir)).then(|| vec![value.into()])
}

fn to_index(ir: &Ir, number: i64) -> Vec<Folded> {
    vec![ir.int_attr(ir.index_type(), number).into()]
}

impl Fold for DimOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let dim = self.read_integer(ir, operands[1]?)?.to()?;
        match known_size(ir, self.source(ir), dim)? {
            MixedIndex::Static(size) => Some(to_index(ir, size)),
            MixedIndex::Dynamic(size) => Some(vec![size.into()]),
        }
    }
}

impl Fold for RankOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        Some(to_index(ir, self.source(ir).ty(ir).shape(ir)?.len() as i64))
    }
}

impl Fold for CastOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        to_value(ir, **self, self.source(ir))
    }
}

impl Fold for MemorySpaceCastOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        to_value(ir, **self, self.source(ir))
    }
}

impl Fold for AssumeAlignmentOp {
    /// An assumption adds nothing to one that is at least as strong.
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let (earlier, _) = view_and_source::<Self>(ir, self.source(ir))?;
        (earlier.alignment(ir) >= self.alignment(ir)).then(|| vec![self.source(ir).into()])
    }
}

impl Fold for SubViewOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        to_value(ir, **self, self.source(ir)).filter(|_| self.is_whole_source(ir))
    }
}

impl SubViewOp {
    /// Whether the view has each element of its source, at the same indices.
    pub(super) fn is_whole_source(self, ir: &Ir) -> bool {
        let source = self.source(ir);
        let slice = self.slice(ir);
        let is_whole_size = |(dim, &size): (usize, &MixedIndex)| {
            known_size(ir, source, dim) == Some(size) || is_dim_of(ir, size, source, dim)
        };
        MemRefType::of_value(ir, self.result(ir)).rank() == slice.sizes.len()
            && slice.offsets.iter().all(|&offset| offset == MixedIndex::Static(0))
            && slice.strides.iter().all(|&stride| stride == MixedIndex::Static(1))
            && slice.sizes.iter().enumerate().all(is_whole_size)
    }
}

/// Whether `size` is the `memref.dim` of the dimension `dim` of `memref`.
fn is_dim_of(ir: &Ir, size: MixedIndex, memref: Value, dim: usize) -> bool {
    let MixedIndex::Dynamic(size) = size else { return false };
    size.defined_by::<DimOp>(ir)
        .is_some_and(|op| op.source(ir) == memref && op.constant_index(ir) == Some(dim))
}

impl Fold for ViewOp {
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
        let is_whole_source =
            operands[1]?.as_int(ir)?.is_zero() && self.dynamic_sizes(ir).is_empty();
        to_value(ir, **self, self.source(ir)).filter(|_| is_whole_source)
    }
}

impl Fold for TransposeOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        to_value(ir, **self, self.source(ir)).filter(|_| self.permutation(ir).0.is_sorted())
    }
}

impl Fold for ExpandShapeOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        if keeps_dimensions(&self.reassociation(ir))
            && let Some(source) = to_value(ir, **self, self.source(ir))
        {
            return Some(source);
        }
        let (collapse, original) = view_and_source::<CollapseShapeOp>(ir, self.source(ir))?;
        let reassociation = self.reassociation(ir);
        let shape = MemRefType::of_value(ir, self.result(ir)).shape;
        let has_original_sizes = if reassociation == collapse.reassociation(ir) {
            reassociation.groups().all(|group| is_determined_by_product(&shape[group]))
        } else {
            is_determined_by_product(shape)
        };
        to_value(ir, **self, original).filter(|_| has_original_sizes)
    }
}

impl Fold for CollapseShapeOp {
    fn fold(&self, ir: &Ir, _: &[Option<Attr>]) -> Option<Vec<Folded>> {
        if keeps_dimensions(&self.reassociation(ir))
            && let Some(source) = to_value(ir, **self, self.source(ir))
        {
            return Some(source);
        }
        let (expand, original) = view_and_source::<ExpandShapeOp>(ir, self.source(ir))?;
        let has_original_sizes = self.reassociation(ir) == expand.reassociation(ir)
            || is_determined_by_product(MemRefType::of_value(ir, original).shape);
        to_value(ir, **self, original).filter(|_| has_original_sizes)
    }
}

/// Whether each group has one dimension.
fn keeps_dimensions(reassociation: &Reassociation) -> bool {
    reassociation.0.iter().all(|&length| length == 1)
}

/// Whether the product of `sizes` at run time tells each of them.
fn is_determined_by_product(sizes: &[Dim]) -> bool {
    match sizes.iter().filter(|size| size.is_none()).count() {
        0 => true,
        1 => !sizes.contains(&Some(0)),
        _ => false,
    }
}
