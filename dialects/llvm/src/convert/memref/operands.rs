//! Reading the operands that several memref ops have, and replacing such an op.

use regionir::dialects::memref::MixedIndex;
use regionir::prelude::*;

use crate::convert::descriptor::{MemRefDescriptor, MemRefFields};
use crate::convert::lowering::Lowering;
use crate::convert::types::is_unranked;
use crate::convert::unranked::UnrankedDescriptor;

/// The fields of `memref`. If it is unranked, they lack the sizes and strides.
pub(super) fn fields(l: &mut Lowering<'_>, memref: Value) -> Result<MemRefFields> {
    if is_unranked(l, memref.ty(l)) {
        return Ok(UnrankedDescriptor::of(l, memref)?.fields(l, 0));
    }
    Ok(MemRefDescriptor::of(l, memref)?.fields(l))
}

/// The lowered element type of the type `memref`.
pub(super) fn element_type(l: &Lowering<'_>, memref: Type) -> Result<Type> {
    l.lowered_type(memref.element_type(l).expect("a memref has an element type"))
}

/// The address of an element that is accessed.
pub(super) fn address(l: &mut Lowering<'_>, memref: Value, indices: Vec<Value>) -> Result<Value> {
    let indices = l.values(indices)?;
    Ok(MemRefDescriptor::of(l, memref)?.element_address(l, &indices))
}

/// The sizes of the op's result. Those that its type does not state are the unlowered `dynamic`.
pub(super) fn result_sizes(l: &mut Lowering<'_>, dynamic: Vec<Value>) -> Result<Vec<MixedIndex>> {
    let shape = l.op.result_at(l, 0).ty(l).shape(l).unwrap_or_default();
    let mut dynamic = dynamic.into_iter().map(MixedIndex::Dynamic);
    let size = |stated: &Option<i64>| stated.map(MixedIndex::Static).or_else(|| dynamic.next());
    let sizes: Vec<MixedIndex> = shape.iter().filter_map(size).collect();
    l.lower_indices(&sizes)
}

/// Replaces the op, whose result is a ranked memref.
pub(super) fn replace_with(l: &mut Lowering<'_>, fields: &MemRefFields) -> Result<()> {
    let descriptor = MemRefDescriptor::build(l, l.op.result_at(l, 0).ty(l), fields)?;
    l.replace(&[descriptor.value()])
}

/// The op's `alignment` in bytes, if it states one.
pub(super) fn checked_alignment(l: &Lowering<'_>, alignment: Option<i64>) -> Result<Option<i64>> {
    const MAX_ALIGNMENT: i64 = 1 << 32;
    match alignment {
        None | Some(0) => Ok(None),
        Some(bytes @ 1..=MAX_ALIGNMENT) if bytes.count_ones() == 1 => Ok(Some(bytes)),
        _ => Err(l.error("its alignment must be a power of two, up to 2^32")),
    }
}
