//! Lowering the ops that allocate and free memory.

use regionir::dialects::memref::{self, MemRefType, MixedIndex};
use regionir::prelude::*;

use super::operands::{checked_alignment, element_type, fields, replace_with, result_sizes};
use crate::convert::descriptor::MemRefFields;
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;
use crate::convert::sizes::Size;
use crate::convert::types::{data_pointer, is_unranked};
use crate::convert::unranked::UnrankedDescriptor;
use crate::intrinsics::{Intrinsic, StackRestoreOp, StackSaveOp};
use crate::{AllocaOp, AndOp, PointerType, PtrToIntOp, SubOp};

/// The alignment that `malloc` gives on every target, in bytes.
const MALLOC_ALIGNMENT: u64 = 8;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::AllocOp>(|l, op| {
        let sizes = result_sizes(l, op.dynamic_sizes(l).to_vec())?;
        let fields = allocate_on_heap(l, sizes, op.alignment(l))?;
        replace_with(l, &fields)
    });
    rules.add::<memref::DeallocOp>(|l, op| {
        let allocated = fields(l, op.memref(l))?.allocated;
        l.free(allocated)?;
        l.replace(&[])
    });
    rules.add::<memref::ReallocOp>(reallocate);
    rules.add::<memref::AllocaOp>(allocate_on_stack);
    rules.add::<memref::AllocaScopeOp>(inline_scope);
}

/// How many elements the op's result needs room for, given its `sizes`.
fn extent(l: &mut Lowering<'_>, sizes: &[MixedIndex]) -> Result<Size> {
    let ty = l.op.result_at(l, 0).ty(l);
    l.lowered_type(ty)?;
    let memref = MemRefType::of(l, ty).expect("an allocation is ranked");
    let layout = memref.strided_layout(l).filter(|_| !memref.has_identity_layout(l));
    let Some(layout) = layout else {
        return Ok(sizes.iter().fold(Size::Known(1), |product, &size| {
            let size = l.index_to_size(size);
            l.mul_sizes(product, size)
        }));
    };

    let natural = |number: Option<i64>| u64::try_from(number?).ok().map(Size::Known);
    let strides: Option<Vec<Size>> = layout.strides.iter().copied().map(natural).collect();
    let Some((offset, strides)) = natural(layout.offset).zip(strides) else {
        return Err(l.error("its offset and strides must be static, and must not be negative"));
    };
    let mut extent = l.add_sizes(offset, Size::Known(1));
    for (&size, stride) in sizes.iter().zip(strides) {
        let last = match l.index_to_size(size) {
            Size::Known(size) => Size::Known(size.saturating_sub(1)),
            Size::Computed(size) => {
                let one = l.size_value(Size::Known(1));
                Size::Computed(l.intrinsic(Intrinsic::USubSat, &[size, one]))
            }
        };
        let distance = l.mul_sizes(last, stride);
        extent = l.add_sizes(extent, distance);
    }
    Ok(extent)
}

fn allocate_on_heap(
    l: &mut Lowering<'_>,
    sizes: Vec<MixedIndex>,
    alignment: Option<i64>,
) -> Result<MemRefFields> {
    let ty = l.op.result_at(l, 0).ty(l);
    let count = extent(l, &sizes)?;
    let element = element_type(l, ty)?;
    let element_size = l.size_of(element);
    let bytes = l.mul_sizes(count, element_size);
    let stated = checked_alignment(l, alignment)?.map_or(1, i64::unsigned_abs);
    let alignment = stated.max(l.types().alignment(l, element)).max(MALLOC_ALIGNMENT);
    let is_overaligned = alignment > MALLOC_ALIGNMENT;

    // A bare pointer must be both the pointer to free and the aligned one.
    let options = l.options();
    let [allocated, aligned] =
        if options.use_aligned_alloc || (options.use_bare_pointers && is_overaligned) {
            [aligned_alloc(l, bytes, alignment)?; 2]
        } else if is_overaligned {
            padded_malloc(l, bytes, alignment)?
        } else {
            let bytes = l.size_value(bytes);
            [l.malloc(bytes)?; 2]
        };
    let pointer = data_pointer(l, ty)?;
    let [allocated, aligned] = [allocated, aligned].map(|address| l.cast_pointer(address, pointer));
    Ok(MemRefFields { allocated, ..MemRefFields::contiguous(l, aligned, sizes) })
}

fn aligned_alloc(l: &mut Lowering<'_>, bytes: Size, alignment: u64) -> Result<Value> {
    // C requires a size that is a multiple of the alignment.
    let bytes = match l.add_sizes(bytes, Size::Known(alignment - 1)) {
        Size::Known(padded) => l.size_value(Size::Known(padded & !(alignment - 1))),
        Size::Computed(padded) => l.with_constant::<AndOp>(padded, !(alignment - 1) as i64),
    };
    let alignment = l.size_value(Size::Known(alignment));
    l.aligned_alloc(alignment, bytes)
}

/// The pointer to free, and the aligned pointer.
fn padded_malloc(l: &mut Lowering<'_>, bytes: Size, alignment: u64) -> Result<[Value; 2]> {
    let padded = l.add_sizes(bytes, Size::Known(alignment - 1));
    let padded = l.size_value(padded);
    let allocated = l.malloc(padded)?;
    // An offset from the allocation keeps its provenance, which `inttoptr` would hide.
    let address = l.emit::<PtrToIntOp>(padded.ty(l), &[allocated]);
    let zero = l.size_value(Size::Known(0));
    let negated = l.binary::<SubOp>(zero, address);
    let padding = l.with_constant::<AndOp>(negated, (alignment - 1) as i64);
    Ok([allocated, l.gep(allocated, l.int_type(8), &[padding.into()])])
}

fn reallocate(l: &mut Lowering<'_>, op: memref::ReallocOp) -> Result<()> {
    let old = fields(l, op.source(l))?;
    let sizes = result_sizes(l, Vec::from_iter(op.dynamic_size(l)))?;
    let new = allocate_on_heap(l, sizes, op.alignment(l))?;
    let kept = match [old.sizes[0], new.sizes[0]] {
        [MixedIndex::Static(old), MixedIndex::Static(new)] => MixedIndex::Static(old.min(new)),
        sizes => {
            let sizes = sizes.map(|size| l.index(size));
            MixedIndex::Dynamic(l.intrinsic(Intrinsic::UMin, &sizes))
        }
    };
    let bytes = l.bytes_of(kept, element_type(l, op.source(l).ty(l))?);
    l.memcpy(new.aligned, old.aligned, bytes);
    l.free(old.allocated)?;
    replace_with(l, &new)
}

fn allocate_on_stack(l: &mut Lowering<'_>, op: memref::AllocaOp) -> Result<()> {
    let ty = op.memref(l).ty(l);
    let sizes = result_sizes(l, op.dynamic_sizes(l).to_vec())?;
    let count = extent(l, &sizes)?;
    let count = l.size_value(count);
    let element = element_type(l, ty)?;
    let slot = l.b.create::<AllocaOp>(l.loc, (data_pointer(l, ty)?, count, element));
    if let Some(stated) = checked_alignment(l, op.alignment(l))? {
        let bytes = stated.max(l.types().alignment(l, element) as i64);
        l.b.set_property(slot, AllocaOp::ALIGNMENT, bytes);
    }
    let fields = MemRefFields::contiguous(l, slot.res(l), sizes);
    replace_with(l, &fields)
}

fn inline_scope(l: &mut Lowering<'_>, op: memref::AllocaScopeOp) -> Result<()> {
    let body = op.body(l).entry(l).expect("a scope has one block");
    let exit = body.last_op(l).expect("a block has a terminator");
    let mut results = exit.operands(l).to_vec();
    let saved = l.emit::<StackSaveOp>(PointerType::get(l), &[]);
    l.b.erase_op(exit);
    l.b.inline_block(body, InsertionPoint::Before(*op), &[]);

    // The descriptor of an unranked result may be in the part of the stack that is freed.
    let mut rescued = Vec::new();
    for (index, &result) in results.iter().enumerate() {
        if is_unranked(l, result.ty(l)) {
            rescued.push((index, UnrankedDescriptor::of(l, result)?.copy_to_heap(l)?));
        }
    }
    l.b.create::<StackRestoreOp>(l.loc, saved);
    for (index, descriptor) in rescued {
        results[index] = descriptor.move_to_stack(l)?.value(l);
    }
    l.replace(&results)
}
