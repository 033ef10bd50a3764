//! Views of memrefs, each of which is accessed between two accesses of its source.

use regionir::dialects::memref::{
    self, MemRefType, MixedIndex, Permutation, Reassociation, Slice, StridedLayout,
};
use regionir::prelude::*;

use super::memory::{
    access, add_allocation, allocator, any_exposed, between_accesses, exposed, index_below,
    initialize, memref_type, opaque_index, store_at,
};
use crate::generate::scope::Variable;
use crate::generate::site::Site;
use crate::generate::special_ops::ViewStep;

pub(super) fn add(site: &mut Site<'_>, step: ViewStep) {
    let has_rank = |rank| move |variable: &Variable| variable.sizes().len() == rank;
    let is_array = |variable: &Variable| variable.count() > 1;
    let is_block = |variable: &Variable| variable.is_contiguous && variable.count() > 1;
    let source = match step {
        ViewStep::Bytes => return view_bytes(site),
        ViewStep::SubView | ViewStep::Dim => exposed(site, &[3], is_array),
        ViewStep::Transpose => exposed(site, &[2, 2], has_rank(2)),
        ViewStep::Collapse => {
            exposed(site, &[2, 2], |variable| variable.is_contiguous && has_rank(2)(variable))
        }
        ViewStep::Expand => exposed(site, &[4], has_rank(1)),
        ViewStep::Reinterpret | ViewStep::Reshape => exposed(site, &[3], is_block),
        _ => any_exposed(site),
    };
    let view = match step {
        ViewStep::SubView => subview(site, &source),
        ViewStep::Transpose => transpose(site, &source),
        ViewStep::Collapse => collapse(site, &source),
        ViewStep::Expand => expand(site, &source),
        ViewStep::Reinterpret => reinterpret(site, &source),
        ViewStep::Reshape => reshape(site, &source),
        ViewStep::Metadata => rebuild(site, &source),
        ViewStep::SpaceCast => cast_space(site, &source),
        ViewStep::Aligned => {
            let op = site.add::<memref::AssumeAlignmentOp>((source.address, 1));
            view_of(site, &source, op.result(site), source.sizes())
        }
        ViewStep::Distinct => {
            let ty = source.address.ty(site);
            let address = site.apply(memref::DistinctObjectsOp::NAME, &[source.address], ty);
            view_of(site, &source, address, source.sizes())
        }
        _ => cast(site, &source),
    };
    match step {
        ViewStep::Dim => {
            let dim = index_below(site, view.sizes().len() as i64, false);
            // The verifier refuses some dimensions that are out of bounds.
            let op = site.add_op(memref::DimOp::NAME, &[view.address, dim], &[site.index_type()]);
            if !site.verifies(op) {
                site.erase_op(op);
            }
        }
        ViewStep::Rank => {
            site.apply(memref::RankOp::NAME, &[view.address], site.index_type());
        }
        ViewStep::Address => compare_addresses(site, &source, &view),
        _ => between_accesses(site, &source, |site| access(site, &view)),
    }
}

/// The variable for `address`, which is a view of `source` with this shape.
fn view_of(site: &mut Site<'_>, source: &Variable, address: Value, shape: &[i64]) -> Variable {
    let is_contiguous = address.ty(site) == memref_type(site, source.element, shape);
    let shape = Some(shape.to_vec());
    site.add_variable(Variable { address, shape, is_contiguous, may_be_freed: false, ..*source })
}

/// `number`, which is usually static and otherwise an operand.
fn mixed(site: &mut Site<'_>, number: i64) -> MixedIndex {
    match site.number(0..=7) {
        6 => site.int(site.index_type(), number).into(),
        7 => opaque_index(site, number).into(),
        _ => number.into(),
    }
}

fn subview(site: &mut Site<'_>, source: &Variable) -> Variable {
    let mut slice = Slice::default();
    let mut shape = Vec::new();
    let mut dropped = Vec::new();
    for (dim, &whole) in source.sizes().iter().enumerate() {
        let stride = site.choose(&[1, 1, 2]);
        let size = site.number(1..=((whole - 1) / stride + 1) as usize) as i64;
        let offset_count = whole - (size - 1) * stride;
        let offset = if site.chance(1, 3) {
            index_below(site, offset_count, true).into()
        } else {
            MixedIndex::from(site.number(0..=offset_count as usize - 1) as i64)
        };
        slice.offsets.push(offset);
        slice.strides.push(mixed(site, stride));
        if size == 1 && site.chance(1, 2) {
            slice.sizes.push(size.into());
            dropped.push(dim);
        } else {
            slice.sizes.push(mixed(site, size));
            shape.push(size);
        }
    }
    let op = site.add::<memref::SubViewOp>((source.address, &slice, &dropped[..]));
    view_of(site, source, op.result(site), &shape)
}

fn transpose(site: &mut Site<'_>, source: &Variable) -> Variable {
    let order = site.choose(&[[1, 0], [1, 0], [0, 1]]);
    let op = site.add::<memref::TransposeOp>((source.address, Permutation(order.to_vec())));
    view_of(site, source, op.result(site), &order.map(|dim| source.sizes()[dim]))
}

fn collapse(site: &mut Site<'_>, source: &Variable) -> Variable {
    let op = site.add::<memref::CollapseShapeOp>((source.address, Reassociation(vec![2])));
    view_of(site, source, op.result(site), &[source.count()])
}

fn expand(site: &mut Site<'_>, source: &Variable) -> Variable {
    let count = source.count();
    let columns = site.choose(&[1, count, if count % 2 == 0 { 2 } else { 1 }]);
    let shape = [count / columns, columns];
    let mut sizes = shape.map(MixedIndex::from);
    if source.address.ty(site).element_count(site).is_none() {
        sizes[0] = site.int(site.index_type(), shape[0]).into();
    }
    let op =
        site.add::<memref::ExpandShapeOp>((source.address, Reassociation(vec![2]), &sizes[..]));
    view_of(site, source, op.result(site), &shape)
}

fn reinterpret(site: &mut Site<'_>, source: &Variable) -> Variable {
    let count = source.count();
    let offset = site.number(0..=count as usize - 1) as i64;
    let stride = site.choose(&[1, 1, 2]);
    let size = (count - offset - 1) / stride + 1;
    let slice = Slice::new([mixed(site, offset)], [mixed(site, size)], [mixed(site, stride)]);
    let op = site.add::<memref::ReinterpretCastOp>((source.address, &slice));
    view_of(site, source, op.result(site), &[size])
}

fn reshape(site: &mut Site<'_>, source: &Variable) -> Variable {
    let index = site.index_type();
    let name = allocator(site);
    let sizes = add_allocation(site, name, memref_type(site, index, &[1]), &[]);
    let count = site.int(index, source.count());
    let zero = site.int(index, 0);
    store_at(site, sizes, &[zero], count);
    let ty = MemRefType::new(&[None], source.element).to_type(site);
    let address = site.apply(memref::ReshapeOp::NAME, &[source.address, sizes], ty);
    view_of(site, source, address, &[source.count()])
}

/// Takes `source` apart, and makes an equal memref of the parts.
fn rebuild(site: &mut Site<'_>, source: &Variable) -> Variable {
    let parts = site.add::<memref::ExtractStridedMetadataOp>(source.address);
    for part in parts.results(site).to_vec() {
        site.hide(part);
    }
    // The stride of a dimension of one element is not specified.
    let stride = |(stride, &size): (Value, &i64)| match size {
        1 => MixedIndex::from(1),
        _ => stride.into(),
    };
    let strides = parts.strides(site).zip(source.sizes()).map(stride);
    let slice = Slice::new([parts.offset(site)], parts.sizes(site), strides);
    let op = site.add::<memref::ReinterpretCastOp>((parts.base_buffer(site), &slice));
    view_of(site, source, op.result(site), source.sizes())
}

/// Casts `source` to `other` and back, with the op `name`.
fn round_trip(site: &mut Site<'_>, name: &str, source: &Variable, other: Type) -> Variable {
    let there = site.apply(name, &[source.address], other);
    site.hide(there);
    let back = site.apply(name, &[there], source.address.ty(site));
    view_of(site, source, back, source.sizes())
}

fn cast_space(site: &mut Site<'_>, source: &Variable) -> Variable {
    let ty = MemRefType::of(site, source.address.ty(site)).expect("a variable is ranked");
    let memory_space = Some(site.int_attr(site.int_type(64), 1));
    let other = MemRefType { memory_space, ..ty }.to_type(site);
    round_trip(site, memref::MemorySpaceCastOp::NAME, source, other)
}

/// Casts `source` to a type that says less about it, and sometimes back.
fn cast(site: &mut Site<'_>, source: &Variable) -> Variable {
    let unknown = vec![None; source.sizes().len()];
    let layout = StridedLayout { strides: unknown.clone(), offset: None }.to_attr(site);
    let element = source.element;
    let vague = MemRefType { layout: Some(layout), ..MemRefType::new(&unknown, element) };
    let vague = vague.to_type(site);
    let unranked = TypeKind::MemRef { shape: None, element, layout: None, memory_space: None };
    match site.number(0..=3) {
        2 => round_trip(site, memref::CastOp::NAME, source, vague),
        3 => round_trip(site, memref::CastOp::NAME, source, site.ty(unranked)),
        _ => {
            let address = site.apply(memref::CastOp::NAME, &[source.address], vague);
            view_of(site, source, address, source.sizes())
        }
    }
}

/// Subtracts the addresses of two views of one buffer. An address by itself differs between runs.
fn compare_addresses(site: &mut Site<'_>, first: &Variable, second: &Variable) {
    let index = site.index_type();
    let addresses = [first, second].map(|variable| {
        let name = memref::ExtractAlignedPointerAsIndexOp::NAME;
        let address = site.apply(name, &[variable.address], index);
        site.hide(address);
        address
    });
    site.apply("arith.subi", &addresses, index);
}

/// Views four bytes as one integer, and a part of them as a narrower one.
fn view_bytes(site: &mut Site<'_>) {
    let ty = memref_type(site, site.int_type(8), &[4]);
    let bytes = add_allocation(site, memref::AllocOp::NAME, ty, &[]);
    let mut view = |width, shift| {
        let element = site.int_type(width);
        let shift = site.int(site.index_type(), shift);
        let ty = memref_type(site, element, &[1]);
        let address = site.apply(memref::ViewOp::NAME, &[bytes, shift], ty);
        site.hide(address);
        Variable { root: bytes, is_exposed: true, ..Variable::new(address, element, Some(vec![1])) }
    };
    let whole = view(32, 0);
    let part = view(16, 2);
    let whole = initialize(site, whole, 0);
    let part = site.add_variable(part);
    between_accesses(site, &whole, |site| access(site, &part));
}
