//! Lowering the ops that make a ranked view. Each computes a new descriptor.

use regionir::dialects::memref::{self, MemRefType, MixedIndex};
use regionir::prelude::*;

use super::operands::{fields, replace_with, result_sizes};
use crate::ICmpPredicate;
use crate::convert::descriptor::MemRefFields;
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::SubViewOp>(subview);
    rules.add::<memref::ReinterpretCastOp>(reinterpret);
    rules.add::<memref::TransposeOp>(transpose);
    rules.add::<memref::ExpandShapeOp>(expand);
    rules.add::<memref::CollapseShapeOp>(collapse);
    rules.add::<memref::ViewOp>(view_bytes);
}

fn subview(l: &mut Lowering<'_>, op: memref::SubViewOp) -> Result<()> {
    let source = fields(l, op.source(l))?;
    let slice = op.slice(l);
    let mut is_kept = vec![true; source.sizes.len()];
    for dim in op.dropped_dims(l) {
        is_kept[dim] = false;
    }

    let mut view = MemRefFields { sizes: Vec::new(), strides: Vec::new(), ..source };
    for (dim, &stride) in source.strides.iter().enumerate() {
        let start = l.lower_index(slice.offsets[dim])?;
        let skipped = l.mul(start, stride);
        view.offset = l.add(view.offset, skipped);
        if is_kept[dim] {
            view.sizes.push(l.lower_index(slice.sizes[dim])?);
            let step = l.lower_index(slice.strides[dim])?;
            view.strides.push(l.mul(step, stride));
        }
    }
    replace_with(l, &view)
}

fn reinterpret(l: &mut Lowering<'_>, op: memref::ReinterpretCastOp) -> Result<()> {
    let source = fields(l, op.source(l))?;
    let slice = op.slice(l);
    let offset = l.lower_index(slice.offsets[0])?;
    let sizes = l.lower_indices(&slice.sizes)?;
    let strides = l.lower_indices(&slice.strides)?;
    replace_with(l, &MemRefFields { offset, sizes, strides, ..source })
}

fn transpose(l: &mut Lowering<'_>, op: memref::TransposeOp) -> Result<()> {
    let source = fields(l, op.source(l))?;
    let order = op.permutation(l).0;
    let permute = |list: &[MixedIndex]| order.iter().map(|&dim| list[dim]).collect();
    let [sizes, strides] = [&source.sizes, &source.strides].map(|list| permute(list));
    replace_with(l, &MemRefFields { sizes, strides, ..source })
}

fn expand(l: &mut Lowering<'_>, op: memref::ExpandShapeOp) -> Result<()> {
    let source = fields(l, op.source(l))?;
    let sizes = l.lower_indices(&op.sizes(l))?;
    let mut strides = Vec::new();
    for (group, &stride) in op.reassociation(l).groups().zip(&source.strides) {
        strides.extend(l.row_major(&sizes[group], stride));
    }
    // A source of rank 0 has no groups.
    strides.resize(sizes.len(), MixedIndex::Static(1));
    replace_with(l, &MemRefFields { sizes, strides, ..source })
}

fn collapse(l: &mut Lowering<'_>, op: memref::CollapseShapeOp) -> Result<()> {
    let source = fields(l, op.source(l))?;
    let mut view = MemRefFields { sizes: Vec::new(), strides: Vec::new(), ..source };
    let groups: Vec<_> = op.reassociation(l).groups().collect();
    view.sizes = groups.iter().map(|group| l.product(&source.sizes[group.clone()])).collect();
    let ty = MemRefType::of(l, op.result(l).ty(l));
    view.strides = if ty.is_some_and(|ty| ty.has_identity_layout(l)) {
        l.row_major(&view.sizes, MixedIndex::Static(1))
    } else {
        let stride = |group: &std::ops::Range<usize>| {
            group_stride(l, &source.sizes[group.clone()], &source.strides[group.clone()])
        };
        groups.iter().map(stride).collect()
    };
    replace_with(l, &view)
}

/// The stride of the innermost dimension whose size is not 1. Those of size 1 may have any stride.
fn group_stride(l: &mut Lowering<'_>, sizes: &[MixedIndex], strides: &[MixedIndex]) -> MixedIndex {
    let mut chosen = None;
    for (&size, &stride) in sizes.iter().zip(strides) {
        chosen = match (size, chosen) {
            (MixedIndex::Static(1), _) => chosen,
            (MixedIndex::Dynamic(size), Some(outer)) => {
                let is_unit = l.icmp_with(ICmpPredicate::Eq, size, 1);
                let [outer, inner] = [outer, stride].map(|stride| l.index(stride));
                let selected = l.select(l.speculative(is_unit), outer, inner);
                Some(MixedIndex::Dynamic(l.speculative(selected)))
            }
            _ => Some(stride),
        };
    }
    chosen.or(strides.last().copied()).unwrap_or(MixedIndex::Static(1))
}

fn view_bytes(l: &mut Lowering<'_>, op: memref::ViewOp) -> Result<()> {
    let source = fields(l, op.source(l))?;
    let shift = l.lower_index(op.byte_shift(l).into())?;
    let data = l.advance(source.aligned, l.int_type(8), shift);
    let sizes = result_sizes(l, op.dynamic_sizes(l).to_vec())?;
    let view = MemRefFields::contiguous(l, data, sizes);
    replace_with(l, &MemRefFields { allocated: source.allocated, ..view })
}
