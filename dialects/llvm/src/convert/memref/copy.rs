//! Lowering copies. The loops of a strided copy are in a generated function, so a copy needs no
//! runtime library, and can be lowered in a region that must stay one block.

use regionir::dialects::memref::{self, MemRefType, MixedIndex};
use regionir::prelude::*;

use super::operands::{element_type, fields};
use crate::convert::descriptor::{MemRefDescriptor, MemRefFields};
use crate::convert::lowering::Lowering;
use crate::convert::rules::Rules;
use crate::convert::types::is_unranked;
use crate::convert::unranked::UnrankedDescriptor;
use crate::{AddOp, FuncOp, ICmpPredicate};

/// The deepest nest of loops that is generated. A deeper copy is recursive, like an unranked one.
const MAX_LOOPS: usize = 16;

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<memref::CopyOp>(copy);
    rules.add::<memref::DmaStartOp>(start_transfer);
    // A transfer is complete when its `dma_start` ends.
    rules.add::<memref::DmaWaitOp>(|l, _| l.replace(&[]));
}

fn copy(l: &mut Lowering<'_>, op: memref::CopyOp) -> Result<()> {
    let sides = [op.source(l), op.target(l)];
    let element = element_type(l, sides[0].ty(l))?;
    let rank = sides.iter().find_map(|side| side.ty(l).shape(l)).map(<[_]>::len);
    let contiguous = contiguous_dims(l, sides[0].ty(l)).min(contiguous_dims(l, sides[1].ty(l)));
    match rank.filter(|rank| rank - contiguous <= MAX_LOOPS) {
        Some(rank) => {
            let source = ranked_fields(l, sides[0], rank)?;
            let target = ranked_fields(l, sides[1], rank)?;
            copy_ranked(l, element, &source, &target, rank - contiguous)?;
        }
        None => {
            let source = in_memory(l, sides[0])?;
            let target = in_memory(l, sides[1])?;
            copy_unranked(l, element, [source, target])?;
        }
    }
    l.replace(&[])
}

/// How many of the last dimensions of the memref type `ty` form one run of elements.
fn contiguous_dims(ctx: &Context, ty: Type) -> usize {
    let Some(memref) = MemRefType::of(ctx, ty) else { return 0 };
    if memref.has_identity_layout(ctx) {
        return memref.rank();
    }
    let strides = memref.strided_layout(ctx).map(|layout| layout.strides).unwrap_or_default();
    let mut run = Some(1i64);
    let extends_run = |&(&size, &stride): &(&Option<i64>, &Option<i64>)| {
        let is_adjacent = size == Some(1) || (run.is_some() && stride == run);
        run = run.zip(size).and_then(|(run, size)| run.checked_mul(size));
        is_adjacent
    };
    memref.shape.iter().zip(&strides).rev().take_while(extends_run).count()
}

fn ranked_fields(l: &mut Lowering<'_>, memref: Value, rank: usize) -> Result<MemRefFields> {
    if is_unranked(l, memref.ty(l)) {
        return Ok(UnrankedDescriptor::of(l, memref)?.fields(l, rank));
    }
    fields(l, memref)
}

/// Copies with a loop for each of the first `loops` dimensions. The others are contiguous.
fn copy_ranked(
    l: &mut Lowering<'_>,
    element: Type,
    source: &MemRefFields,
    target: &MemRefFields,
    loops: usize,
) -> Result<()> {
    let [from, to] = [source, target].map(|side| l.advance(side.aligned, element, side.offset));
    let run = l.product(&source.sizes[loops..]);
    if loops == 0 {
        let bytes = l.bytes_of(run, element);
        l.memcpy(to, from, bytes);
        return Ok(());
    }

    let mut arguments = vec![from, to];
    for dim in 0..loops {
        let numbers = [source.sizes[dim], source.strides[dim], target.strides[dim]];
        arguments.extend(numbers.map(|number| l.index(number)));
    }
    if run != MixedIndex::Static(1) {
        arguments.push(l.bytes_of(run, element));
    }
    l.call_generated("__regionir_copy", element, None, &arguments, &|l, _, arguments| {
        copy_in_loops(l, element, [arguments[0], arguments[1]], &arguments[2..]);
        l.ret(None);
        Ok(())
    })?;
    Ok(())
}

/// `numbers` has a size and two strides for each loop. If the innermost step copies a run of
/// elements, its size in bytes follows.
fn copy_in_loops(l: &mut Lowering<'_>, element: Type, [from, to]: [Value; 2], numbers: &[Value]) {
    match *numbers {
        [size, from_stride, to_stride, ref inner @ ..] => {
            l.counted_loop(size, &[from, to], |l, _, pointers| {
                copy_in_loops(l, element, [pointers[0], pointers[1]], inner);
                let from = l.advance(pointers[0], element, from_stride.into());
                vec![from, l.advance(pointers[1], element, to_stride.into())]
            });
        }
        [bytes] => l.memcpy(to, from, bytes),
        _ => {
            let value = l.load(element, from);
            l.store(value, to);
        }
    }
}

/// `memref` as an unranked descriptor, which lasts until the op runs again.
fn in_memory(l: &mut Lowering<'_>, memref: Value) -> Result<UnrankedDescriptor> {
    let ty = memref.ty(l);
    if is_unranked(l, ty) {
        return UnrankedDescriptor::of(l, memref);
    }
    let fields = fields(l, memref)?;
    let slot = l.shared_stack_slot(l.lowered_type(ty)?);
    let rank = l.index(MixedIndex::Static(fields.sizes.len() as i64));
    let descriptor = UnrankedDescriptor::new(l, ty, rank, slot)?;
    descriptor.store_fields(l, &fields);
    Ok(descriptor)
}

fn copy_unranked(
    l: &mut Lowering<'_>,
    element: Type,
    sides: [UnrankedDescriptor; 2],
) -> Result<()> {
    let rank = sides[0].rank();
    let [from, to] = sides.map(|side| {
        let fields = side.fields(l, 0);
        l.advance(fields.aligned, element, fields.offset)
    });
    let sizes = sides[0].number_address(l, MixedIndex::Static(1));
    let first_stride = l.add(rank.into(), MixedIndex::Static(1));
    let [from_strides, to_strides] = sides.map(|side| side.number_address(l, first_stride));
    let arguments = [from, to, rank, sizes, from_strides, to_strides];
    let name = "__regionir_copy_unranked";
    l.call_generated(name, element, None, &arguments, &|l, function, parameters| {
        copy_recursively(l, element, function, parameters);
        Ok(())
    })?;
    Ok(())
}

/// The body of a `function` that loops over the first dimension, and calls itself for the others.
fn copy_recursively(l: &mut Lowering<'_>, element: Type, function: FuncOp, arguments: &[Value]) {
    let [from, to, rank] = [0, 1, 2].map(|index| arguments[index]);
    let lists = [3, 4, 5].map(|index| arguments[index]);
    let scalar = l.block_after(l.current_block(), &[]);
    let array = l.block_after(scalar, &[]);
    let is_scalar = l.icmp_with(ICmpPredicate::Eq, rank, 0);
    l.cond_br(is_scalar, (scalar, &[]), (array, &[]));

    l.b.set_insertion_point_to_end(scalar);
    copy_in_loops(l, element, [from, to], &[]);
    l.ret(None);

    l.b.set_insertion_point_to_end(array);
    let index = rank.ty(l);
    let [size, from_stride, to_stride] = lists.map(|list| l.load(index, list));
    let inner_lists = lists.map(|list| l.advance(list, index, MixedIndex::Static(1)));
    let inner_rank = l.with_constant::<AddOp>(rank, -1);
    l.counted_loop(size, &[from, to], |l, _, pointers| {
        l.call(function, &[pointers, &[inner_rank], &inner_lists].concat());
        let from = l.advance(pointers[0], element, from_stride.into());
        vec![from, l.advance(pointers[1], element, to_stride.into())]
    });
    l.ret(None);
}

fn start_transfer(l: &mut Lowering<'_>, op: memref::DmaStartOp) -> Result<()> {
    let transfer = op.transfer(l);
    let [source_type, target_type] =
        [&transfer.source, &transfer.target].map(|end| end.memref.ty(l));
    let is_contiguous = |ty: Type| Some(contiguous_dims(l, ty)) == ty.shape(l).map(<[_]>::len);
    if transfer.stride.is_some() || !is_contiguous(source_type) || !is_contiguous(target_type) {
        return Err(l.error("only a contiguous transfer has a lowering: use 'memref.copy'"));
    }
    if source_type.element_type(l) != target_type.element_type(l) {
        return Err(l.error("its source and its target must have the same element type"));
    }

    let mut addresses = Vec::new();
    for end in [transfer.source, transfer.target] {
        let descriptor = MemRefDescriptor::of(l, end.memref)?;
        let indices = l.values(end.indices)?;
        let aligned = descriptor.aligned(l);
        addresses.push(descriptor.unchecked_address(l, aligned, &indices));
    }
    let count = l.lower_index(transfer.count.into())?;
    let bytes = l.bytes_of(count, element_type(l, source_type)?);
    l.memcpy(addresses[1], addresses[0], bytes);
    l.replace(&[])
}
