//! The memref ops that make a view or describe one, and access no memory.
//!
//! These ops may be speculated, so a view that is out of bounds or that contradicts its type is
//! poison. Accessing it is undefined.

use std::collections::HashSet;

use regionir::dialects::memref::{self, MemRefType, MixedIndex};
use regionir::prelude::*;

use crate::interpret::datum::MemRef;
use crate::interpret::geometry::{Geometry, product, row_major};
use crate::interpret::machine::Evaluation;
use crate::interpret::{Datum, Step};

pub(super) fn evaluate(step: &mut Step<'_, '_>, name: &str) -> Option<Evaluation> {
    let ir = step.ir();
    let op = step.op();
    let operands = step.operands();
    if name == "distinct_objects" {
        return Some(Ok(distinct_objects(step)));
    }
    let Datum::MemRef(source) = operands.first()? else {
        let is_poison = operands[0] == Datum::Poison && op.has(ir, Traits::NO_EFFECTS);
        let has_results = !op.results(ir).is_empty();
        return (is_poison && has_results).then(|| Ok(vec![Datum::Poison; op.results(ir).len()]));
    };
    let geometry = &source.geometry;
    // An unrealized cast passes a memref on unchanged, whatever its new type is.
    if step.operand_type(0).shape(ir).is_some_and(|shape| shape.len() != geometry.sizes.len()) {
        return Some(Err(step.machine.unsupported(op, "is given a memref of another rank")));
    }
    let view = match name {
        "dim" => return Some(dim(step, geometry)),
        "rank" => return Some(Ok(vec![step.int_result(0, geometry.sizes.len() as u64)])),
        "extract_strided_metadata" => return Some(Ok(metadata(step, source))),
        "extract_aligned_pointer_as_index" => return Some(Ok(vec![address(step, source)])),
        "cast" | "memory_space_cast" | "assume_alignment" => Some(geometry.clone()),
        "subview" => subview(step, op.cast(ir)?, geometry),
        "reinterpret_cast" => reinterpret(step, op.cast(ir)?, geometry),
        "transpose" => Some(transpose(ir, op.cast(ir)?, geometry)),
        "expand_shape" => expand(step, op.cast(ir)?, geometry),
        "collapse_shape" => collapse(ir, op.cast(ir)?, geometry),
        "view" => view_bytes(step, geometry),
        _ => return None,
    };
    Some(Ok(vec![result(step, source, view)]))
}

/// The result of an op that views the buffer of `source` with `geometry`.
pub(super) fn result(step: &Step<'_, '_>, source: &MemRef, geometry: Option<Geometry>) -> Datum {
    let is_valid = |geometry: &Geometry| geometry.sizes.iter().all(|&size| size >= 0);
    let conform = |geometry: Geometry| geometry.conforming_to(step.ir(), step.result_type(0));
    match geometry.filter(is_valid).and_then(conform) {
        Some(geometry) => Datum::memref(source.buffer.clone(), geometry),
        None => Datum::Poison,
    }
}

/// `data` as numbers, unless one is poison.
pub(super) fn numbers(data: &[Datum]) -> Option<Vec<i64>> {
    data.iter().map(|datum| datum.as_int()?.to()).collect()
}

fn resolve(step: &Step<'_, '_>, list: &[MixedIndex]) -> Option<Vec<i64>> {
    let number = |item: &MixedIndex| match *item {
        MixedIndex::Static(number) => Some(number),
        MixedIndex::Dynamic(value) => step.datum(value)?.as_int()?.to(),
    };
    list.iter().map(number).collect()
}

/// The run is not compared if two operands share a buffer, as the op's promise might be false.
fn distinct_objects(step: &mut Step<'_, '_>) -> Vec<Datum> {
    let operands = step.operands();
    let buffers: HashSet<_> = operands.iter().map(Datum::handle).collect();
    if buffers.len() < operands.len() {
        step.mark_undetermined();
    }
    operands.to_vec()
}

fn dim(step: &Step<'_, '_>, geometry: &Geometry) -> Evaluation {
    let size = step.defined_int(1)?.to().and_then(|dim: usize| geometry.sizes.get(dim));
    match size {
        Some(&size) => Ok(vec![step.int_result(0, size)]),
        None => Err(step.machine.undefined(step.op(), "is beyond the rank")),
    }
}

fn metadata(step: &mut Step<'_, '_>, source: &MemRef) -> Vec<Datum> {
    let ir = step.ir();
    let geometry = &source.geometry;
    let rank = geometry.sizes.len();
    // Equivalent chains of views may differ in a stride that no access depends on.
    let stride_results = step.op().results(ir).skip(2 + rank);
    let mut used_dims = stride_results.enumerate().filter(|(_, stride)| stride.is_used(ir));
    if used_dims.any(|(dim, _)| !geometry.stride_matters(dim)) {
        step.mark_undetermined();
    }

    let base = Geometry { offset: 0, sizes: Vec::new(), strides: Vec::new(), ..*geometry };
    let mut results = vec![Datum::memref(source.buffer.clone(), base)];
    let numbers = [&geometry.offset].into_iter().chain(&geometry.sizes).chain(&geometry.strides);
    results.extend(numbers.map(|&number| step.int_result(1, number)));
    results
}

/// An arbitrary, aligned address. It is the same for all allocations, since a pass may erase some.
fn address(step: &mut Step<'_, '_>, source: &MemRef) -> Datum {
    const ALIGNMENT_BITS: u32 = 12;
    let digest = step.machine.resources.digester.datum(step.machine.ir, &source.buffer);
    let start = (digest.unwrap_or_default().bits << ALIGNMENT_BITS) as i64;
    step.int_result(0, start.wrapping_add(source.geometry.base))
}

fn subview(step: &Step<'_, '_>, op: memref::SubViewOp, source: &Geometry) -> Option<Geometry> {
    let slice = op.slice(step.ir());
    let offsets = resolve(step, &slice.offsets)?;
    let sizes = resolve(step, &slice.sizes)?;
    let steps = resolve(step, &slice.strides)?;
    let dropped = op.dropped_dims(step.ir());

    let mut view = Geometry { sizes: Vec::new(), strides: Vec::new(), ..*source };
    for (dim, &size) in sizes.iter().enumerate() {
        let bounds = 0..*source.sizes.get(dim)?;
        let last = offsets[dim].checked_add(size.checked_sub(1)?.checked_mul(steps[dim])?)?;
        if size > 0 && !(bounds.contains(&offsets[dim]) && bounds.contains(&last)) {
            return None;
        }
        view.offset = view.offset.checked_add(offsets[dim].checked_mul(source.strides[dim])?)?;
        if !dropped.contains(&dim) {
            view.sizes.push(size);
            view.strides.push(source.strides[dim].checked_mul(steps[dim])?);
        }
    }
    Some(view)
}

fn reinterpret(
    step: &Step<'_, '_>,
    op: memref::ReinterpretCastOp,
    source: &Geometry,
) -> Option<Geometry> {
    let slice = op.slice(step.ir());
    Some(Geometry {
        offset: *resolve(step, &slice.offsets)?.first()?,
        sizes: resolve(step, &slice.sizes)?,
        strides: resolve(step, &slice.strides)?,
        ..*source
    })
}

fn transpose(ir: &Ir, op: memref::TransposeOp, source: &Geometry) -> Geometry {
    let order = op.permutation(ir).0;
    let permute = |list: &[i64]| order.iter().map(|&dim| list[dim]).collect();
    Geometry { sizes: permute(&source.sizes), strides: permute(&source.strides), ..*source }
}

fn expand(step: &Step<'_, '_>, op: memref::ExpandShapeOp, source: &Geometry) -> Option<Geometry> {
    let sizes = resolve(step, &op.sizes(step.ir()))?;
    let mut strides = vec![1; sizes.len()];
    for (dim, group) in op.reassociation(step.ir()).groups().enumerate() {
        if product(&sizes[group.clone()])? != source.sizes[dim] {
            return None;
        }
        for (inner, stride) in group.clone().zip(row_major(&sizes[group])) {
            strides[inner] = stride.checked_mul(source.strides[dim])?;
        }
    }
    Some(Geometry { sizes, strides, ..*source })
}

fn collapse(ir: &Ir, op: memref::CollapseShapeOp, source: &Geometry) -> Option<Geometry> {
    let mut view = Geometry { sizes: Vec::new(), strides: Vec::new(), ..*source };
    for group in op.reassociation(ir).groups() {
        let dims: Vec<_> = group.clone().filter(|&dim| source.stride_matters(dim)).collect();
        for pair in dims.windows(2) {
            let span = source.strides[pair[1]].checked_mul(source.sizes[pair[1]])?;
            if source.strides[pair[0]] != span {
                return None;
            }
        }
        view.strides.push(source.strides[dims.last().copied().unwrap_or(group.end - 1)]);
        view.sizes.push(product(&source.sizes[group])?);
    }
    Some(view)
}

fn view_bytes(step: &Step<'_, '_>, source: &Geometry) -> Option<Geometry> {
    let mut numbers = numbers(&step.operands()[1..])?.into_iter();
    let base = source.base.checked_add(numbers.next()?)?;
    let shape = MemRefType::of(step.ir(), step.result_type(0))?.shape;
    let sizes: Vec<_> =
        shape.iter().map(|size| size.or_else(|| numbers.next())).collect::<Option<_>>()?;
    Some(Geometry { storage: source.storage, base, offset: 0, strides: row_major(&sizes), sizes })
}
