//! Sizes, offsets and alignments of allocations and addresses.

use regionir::layout::SharedLayout;
use regionir::prelude::*;
use regionir::transforms::lift::AddressCast;

use crate::fold::constants::literal;
use crate::ops::{AllocaOp, ConstantOp, GepIndex, GepOp};
use crate::types::{ArrayType, PointerType, member_type};

/// How many ops [`underlying_address`] looks through. Unreachable code can have a cycle of them.
const MAX_CHAIN: usize = 32;

/// The number of bytes that a store of `ty` at `op` writes.
pub(super) fn store_size(ir: &Ir, op: Op, ty: Type) -> Option<u64> {
    Some(SharedLayout::at(ir, op).layout(ir, ty)?.size())
}

/// The alignment that an access or an allocation of `ty` at `op` has, if it `stated` this one.
pub(crate) fn alignment_or_abi(ir: &Ir, op: Op, stated: Option<i64>, ty: Type) -> Option<u64> {
    match stated {
        None | Some(0) => Some(SharedLayout::at(ir, op).layout(ir, ty)?.alignment.abi),
        Some(stated) => u64::try_from(stated).ok().filter(|bytes| bytes.is_power_of_two()),
    }
}

/// The alignment of an address that is `offset` bytes from one with this `alignment`.
pub(super) fn alignment_at(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset | 1 << 32).trailing_zeros()
}

pub(super) fn alloca_alignment(ir: &Ir, op: AllocaOp) -> Option<u64> {
    alignment_or_abi(ir, *op, op.alignment(ir), op.elem_type(ir))
}

/// The type of all that `op` allocates, if the number of elements is constant.
pub(super) fn allocated_type(ir: &Ir, op: AllocaOp) -> Option<Type> {
    let element_type = op.elem_type(ir);
    match literal(ir, op.array_size(ir))?.to()? {
        1 => Some(element_type),
        num_elements => ArrayType { element_type, num_elements }.try_to_type(ir).ok(),
    }
}

/// How far the one pointer that `op` gives is from its base, if that is constant.
pub(super) fn constant_offset(ir: &Ir, op: GepOp) -> Option<i64> {
    let pointer: PointerType = op.res(ir).ty(ir).downcast(ir)?;
    if op.dynamic_indices(ir).any(|index| index.constant(ir).is_none()) {
        return None;
    }
    let layouts = SharedLayout::at(ir, op);
    let mut ty = op.elem_type(ir);
    let mut offset = 0_i64;
    for (position, index) in op.indices(ir).enumerate() {
        let index = match index {
            GepIndex::Constant(index) => i64::from(index),
            GepIndex::Dynamic(index) => literal(ir, index)?.to()?,
        };
        // An index into an array may be out of range, so it is treated like the first index.
        let element = if position == 0 { Some(ty) } else { ArrayType::element_type_of(ir, ty) };
        let step = if let Some(element) = element {
            ty = element;
            index.checked_mul(i64::try_from(layouts.layout(ir, ty)?.stride()?).ok()?)?
        } else {
            let field = u64::try_from(index).ok()?;
            let start = layouts.layout(ir, ty)?.offset_of(field)?;
            ty = member_type(ir, ty, field)?;
            i64::try_from(start).ok()?
        };
        offset = offset.checked_add(step)?;
    }
    // Every target has indices of at least 16 bits, which spares small offsets the look-up.
    let does_not_wrap = i16::try_from(offset).is_ok()
        || Int::from(offset).wrap_signed(pointer.index_width(ir, layouts.spec())?) == offset.into();
    does_not_wrap.then_some(offset)
}

/// The start of the chain of `getelementptr`s and casts that gives `address`, and the offset from it
/// if that is constant. Returns `None` if the chain is too long.
pub(super) fn underlying_address(ir: &Ir, mut address: Value) -> Option<(Value, Option<i64>)> {
    let mut offset = Some(0_i64);
    for _ in 0..MAX_CHAIN {
        let definition = address.defining_op(ir);
        let cast = definition.and_then(|op| op.interface::<dyn AddressCast>(ir));
        if let Some(gep) = address.defined_by::<GepOp>(ir) {
            offset = offset.and_then(|sum| sum.checked_add(constant_offset(ir, gep)?));
            address = gep.base(ir);
        } else if let Some(source) = cast.and_then(|cast| cast.same_address(ir)) {
            address = source;
        } else {
            return Some((address, offset));
        }
    }
    None
}

/// The address `offset` bytes after `base`, in the same object.
pub(super) fn advance(b: &mut OpBuilder<'_>, loc: Loc, base: Value, offset: u64) -> Value {
    if offset == 0 {
        return base;
    }
    let index = match u16::try_from(offset) {
        Ok(small) => GepIndex::Constant(small.into()),
        Err(_) => GepIndex::Dynamic(constant(b, loc, b.int_type(64), offset)),
    };
    b.create::<GepOp>(loc, (base, b.int_type(8), [index])).res(b)
}

/// A new integer constant.
pub(crate) fn constant(b: &mut OpBuilder<'_>, loc: Loc, ty: Type, value: impl Into<Int>) -> Value {
    let width = ty.int_width(b).expect("the type is an integer");
    b.create::<ConstantOp>(loc, b.int_attr(ty, value.into().wrap_signed(width))).res(b)
}
