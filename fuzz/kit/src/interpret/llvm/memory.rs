//! The ops that allocate and access memory. There is one thread, so an atomic op is a load and a
//! store. It is also an event, as a volatile access is, so that a pass must keep it.

use regionir::prelude::*;
use regionir_llvm::intrinsics::LifetimeStartOp;
use regionir_llvm::{AllocaOp, AtomicBinOp, AtomicOrdering, ICmpPredicate};

use super::addresses::number;
use super::bytes::{decode, encode, store_size};
use super::contents::{object_with_buffer, read, write};
use super::objects::{allocate, update};
use super::values::{
    argument_type, bit_width, freeze, has_flag, lanewise, layout, stride, undefined, unsupported,
};
use super::{float, integer};
use crate::interpret::memory::Storage;
use crate::interpret::{Datum, Halt, Step};

/// The unsigned number in `datum`, which has `width` bits and must not be poison.
pub(super) fn size(step: &mut Step<'_, '_>, datum: &Datum, width: u32) -> Result<u64, Halt> {
    let number = number(step, datum)?.ok_or_else(|| undefined(step, "depends on poison"))?;
    Ok(number.wrap_unsigned(width).to().unwrap_or(u64::MAX))
}

/// `bytes`, unless no object can be so large.
pub(super) fn object_size(step: &Step<'_, '_>, bytes: Option<u64>) -> Result<u64, Halt> {
    let fits = |&bytes: &u64| i64::try_from(bytes).is_ok();
    bytes.filter(fits).ok_or_else(|| undefined(step, "has a size that overflows"))
}

/// The alignment that the op states for a value of type `ty`, or else the one that LLVM gives it.
fn alignment(step: &mut Step<'_, '_>, ty: Type) -> Result<u64, Halt> {
    let ir = step.ir();
    let stated = step.op.attr(ir, "alignment").and_then(|attr| attr.as_int(ir)?.to());
    if let Some(stated @ 1..) = stated {
        return Ok(stated);
    }
    let layout = layout(step, ty)?;
    Ok(match step.op.name(ir) {
        "llvm.alloca" => layout.alignment.preferred,
        "llvm.atomicrmw" | "llvm.cmpxchg" => layout.size().next_power_of_two(),
        _ => layout.alignment.abi,
    })
}

pub(super) fn alloca(step: &mut Step<'_, '_>, op: AllocaOp) -> Result<Datum, Halt> {
    let ir = step.ir();
    let ty = op.elem_type(ir);
    let count = size(step, &step.operands()[0], bit_width(step, step.operand_type(0))?)?;
    let bytes = stride(step, ty)?.checked_mul(count);
    let bytes = object_size(step, bytes)?;
    let alignment = alignment(step, ty)?;
    let handle = allocate(step, Storage::Stack, bytes, alignment);
    if op.res(ir).users(ir).any(|user| user.is::<LifetimeStartOp>(ir)) {
        update(step, &handle, |object| object.is_dormant = true);
    }
    Ok(handle)
}

/// A lifetime marker. The object is then like a new one: its bytes are `undef`, and it has not
/// escaped.
pub(super) fn mark_lifetime(step: &mut Step<'_, '_>, name: &str) -> Result<(), Halt> {
    let Some((handle, _)) = step.operands()[0].as_pointer() else { return Ok(()) };
    object_with_buffer(step, handle)?;
    if step.machine.memory.buffer(handle).map(|buffer| buffer.storage) != Some(Storage::Stack) {
        return Err(undefined(step, "marks memory that is not on the stack"));
    }
    update(step, handle, |object| {
        object.is_dormant = name == "lifetime.end";
        object.elements = None;
    });
    step.machine.memory.renew(handle, step.machine.ir.int_type(8));
    step.machine.resources.forget(handle);
    Ok(())
}

pub(super) fn restore_stack(step: &mut Step<'_, '_>) -> Result<(), Halt> {
    let height = step.operands()[0].as_int().and_then(Int::to);
    let height = height.filter(|&height| height <= step.machine.memory.start_frame());
    step.machine
        .memory
        .end_frame(height.ok_or_else(|| undefined(step, "restores no saved stack"))?);
    Ok(())
}

/// Adds an event if the op is volatile or atomic. `data` is what it has read or written.
fn report_access(step: &mut Step<'_, '_>, pointers: &[Datum], data: &[Datum]) -> Result<(), Halt> {
    let ir = step.ir();
    let op = step.op;
    let is_volatile = has_flag(step, "volatile_") || has_flag(step, "isVolatile");
    let ordering = op.attr(ir, "ordering").or_else(|| op.attr(ir, "success_ordering"));
    let ordering = ordering.and_then(|attr| AtomicOrdering::from_attr(ir, attr));
    let ordering = ordering.unwrap_or(AtomicOrdering::NotAtomic);
    // An atomic op of memref is not an event, so what it is lowered to is not one either.
    let is_ordered = !matches!(ordering, AtomicOrdering::NotAtomic | AtomicOrdering::Unordered)
        && step.machine.llvm.source.is_none();
    if !is_volatile && !is_ordered {
        return Ok(());
    }
    let kind = format!(
        "{} {} {}",
        op.name(ir),
        if is_volatile { "volatile" } else { "plain" },
        ordering.keyword()
    );
    let mut event = vec![Datum::Constant(ir.string_attr(kind))];
    // A pass may split an allocation, which changes the offsets in it.
    let is_allocation = |pointer: &&Datum| matches!(pointer.handle(), Datum::Allocation(_));
    event.extend(pointers.iter().filter(|pointer| !is_allocation(pointer)).chain(data).cloned());
    step.emit("memory", &event)
}

fn load_value(step: &mut Step<'_, '_>, pointer: &Datum, ty: Type) -> Result<Datum, Halt> {
    let size = store_size(step, ty)? as u64;
    let alignment = alignment(step, ty)?;
    let bytes = read(step, pointer, size, alignment)?;
    decode(step, &bytes, ty)
}

fn store_value(
    step: &mut Step<'_, '_>,
    pointer: &Datum,
    value: &Datum,
    ty: Type,
) -> Result<(), Halt> {
    let bytes = encode(step, value, ty)?;
    let alignment = alignment(step, ty)?;
    write(step, pointer, bytes, alignment)
}

pub(super) fn load(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let operands = step.operands();
    let value = load_value(step, &operands[0], step.result_type(0))?;
    report_access(step, operands, std::slice::from_ref(&value))?;
    Ok(value)
}

pub(super) fn store(step: &mut Step<'_, '_>) -> Result<(), Halt> {
    let (value, pointer) = step.operands().split_at(1);
    store_value(step, &pointer[0], &value[0], step.operand_type(0))?;
    report_access(step, pointer, value)
}

pub(super) fn fence(step: &mut Step<'_, '_>) -> Result<(), Halt> {
    report_access(step, &[], &[])
}

pub(super) fn read_modify_write(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let ir = step.ir();
    let (pointer, operand) = step.operands().split_at(1);
    let ty = step.result_type(0);
    let kind = step.op.attr(ir, "bin_op").and_then(|attr| AtomicBinOp::from_attr(ir, attr));
    let kind = kind.ok_or_else(|| unsupported(step, "has an unknown kind"))?;
    let name = match kind {
        AtomicBinOp::Max => "smax",
        AtomicBinOp::Min => "smin",
        AtomicBinOp::USubSat => "usub.sat",
        _ => kind.keyword().trim_start_matches('_'),
    };

    let old = load_value(step, &pointer[0], ty)?;
    let operands = &[old.clone(), operand[0].clone()];
    let mut update = Step { machine: step.machine, op: step.op, operands };
    let new = lanewise(&mut update, ty, |lane| match float::function(name) {
        Some(function) => float::compute(lane, function),
        None if kind == AtomicBinOp::Xchg => Ok(lane.operands[1].clone()),
        None => integer::compute(lane, name, bit_width(lane, ty)?),
    })?;
    store_value(step, &pointer[0], &new, ty)?;
    report_access(step, pointer, operand)?;
    Ok(old)
}

pub(super) fn compare_exchange(step: &mut Step<'_, '_>) -> Result<Datum, Halt> {
    let (pointer, values) = step.operands().split_at(1);
    let ty = step.operand_type(1);
    // The processor compares the bits that memory has, even if they stand for poison.
    let old = load_value(step, &pointer[0], ty)?;
    let old = freeze(step, &old, ty)?;
    let width = bit_width(step, ty)?;
    let operands = &[old.clone(), values[0].clone()];
    let mut comparison = Step { machine: step.machine, op: step.op, operands };
    let is_equal = integer::compare(&mut comparison, ICmpPredicate::Eq, width)?;
    if is_equal == true.into() {
        // A weak exchange may fail for no reason.
        if has_flag(step, "weak") {
            step.mark_undetermined();
        }
        store_value(step, &pointer[0], &values[1], ty)?;
    } else if is_equal == Datum::Poison {
        store_value(step, &pointer[0], &Datum::Poison, ty)?;
    }
    report_access(step, pointer, values)?;
    Ok(Datum::List([old, is_equal].into()))
}

/// `memcpy`, `memmove` or `memset`, as an intrinsic or as a function of the C library.
pub(super) fn write_block(step: &mut Step<'_, '_>, name: &str) -> Result<(), Halt> {
    let ir = step.ir();
    let op = step.op;
    let operands = step.operands();
    let count = match operands.get(2) {
        Some(count) => size(step, count, bit_width(step, argument_type(step, 2))?)?,
        None => op.attr(ir, "len").and_then(|len| len.as_int(ir)?.to()).unwrap_or(u64::MAX),
    };
    let is_set = name.starts_with("memset");
    report_access(step, &operands[..if is_set { 1 } else { 2 }], &[Datum::Int(count.into())])?;
    if count == 0 {
        return Ok(());
    }

    let alignment = |index: usize| {
        let entries = op.attr(ir, "arg_attrs")?.as_array(ir)?.get(index)?;
        entries.get(ir, "llvm.align")?.as_int(ir)?.to()
    };
    let bytes = if is_set {
        object_size(step, Some(count))?;
        step.machine.burn_fuel_for_bytes(count)?;
        let byte =
            operands[1].as_int().map_or(operands[1].clone(), |int| Datum::Int(int.wrap_signed(8)));
        vec![byte; count as usize]
    } else {
        read(step, &operands[1], count, alignment(1).unwrap_or(1))?
    };
    if let (Some((target, to)), Some((source, from))) =
        (operands[0].as_pointer(), operands[1].as_pointer())
        && name.starts_with("memcpy")
        && target == source
        && (1..count).contains(&to.abs_diff(from))
    {
        return Err(undefined(step, "copies between overlapping ranges"));
    }
    write(step, &operands[0], bytes, alignment(0).unwrap_or(1))
}
