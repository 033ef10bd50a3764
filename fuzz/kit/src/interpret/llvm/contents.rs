//! Reading and writing the bytes of objects.
//!
//! The buffer of an object usually has an element for each byte. A buffer that a lowered program
//! shares with its surroundings has the elements of the memref instead, as it has before the
//! lowering. So the two programs give equal digests to an external call.

use regionir::prelude::*;
use regionir_llvm::{ArrayType, GlobalOp};

use super::bytes::{byte_value, decode, encode};
use super::objects::{self, MAX_NATIVE_SIZE, byte_buffer, is_interposed, update};
use super::values::{constant, rule_out_native, scalars, stride, undefined};
use crate::interpret::digest::Digest;
use crate::interpret::llvm_state::{Elements, Object, Role};
use crate::interpret::memory::{Background, Storage};
use crate::interpret::recording::{Action, Place, Provider};
use crate::interpret::{Datum, Halt, Step};

/// Some bytes of an object, which are in bounds.
struct Span<'d> {
    handle: &'d Datum,
    object: Object,
    start: i64,
    end: i64,
}

/// The `size` bytes at `pointer`, which must be a multiple of `alignment`.
fn span<'d>(
    step: &mut Step<'_, '_>,
    pointer: &'d Datum,
    size: u64,
    alignment: u64,
) -> Result<Span<'d>, Halt> {
    let Some((handle, start)) = pointer.as_pointer() else {
        let is_number = pointer.as_int().is_some();
        return Err(undefined(
            step,
            if is_number { "accesses no object" } else { "depends on poison" },
        ));
    };
    let object = object_with_buffer(step, handle)?;
    let end = start.checked_add_unsigned(size);
    let is_in_bounds = |end: &i64| object.size.is_none_or(|size| start >= 0 && *end as u64 <= size);
    let end = end.filter(is_in_bounds).ok_or_else(|| undefined(step, "is out of bounds"))?;
    if !object.alignment.wrapping_add_signed(start).is_multiple_of(alignment.max(1)) {
        return Err(undefined(step, "is not aligned"));
    }
    step.machine.burn_fuel_for_bytes(size)?;

    if object.size.is_none() && (start < 0 || end as u64 > MAX_NATIVE_SIZE) {
        rule_out_native(step, "uses much memory of its caller");
    } else if let Some(recording) = &mut step.machine.llvm.recording
        && let Provider::Outside { size } = &mut recording.objects[object.number]
    {
        *size = (*size).max(end as u64);
    }
    Ok(Span { handle, object, start, end })
}

/// The object of `handle`. If that is a global, this gives it its initial value on the first use.
pub(super) fn object_with_buffer(step: &mut Step<'_, '_>, handle: &Datum) -> Result<Object, Halt> {
    let ir = step.ir();
    if matches!(handle, Datum::Constant(_))
        && step.machine.memory.buffer(handle).is_none()
        && let Some(global) = objects::symbol(step, handle)?.cast::<GlobalOp>(ir)
    {
        initialize(step, handle, global)?;
    }
    objects::object(step, handle)
}

fn initialize(step: &mut Step<'_, '_>, handle: &Datum, global: GlobalOp) -> Result<(), Halt> {
    let ir = step.ir();
    let ty = global.global_type(ir);
    let name = Digest::of_bytes(global.symbol_name(ir).map_or(&[][..], |name| name.as_bytes(ir)));
    let storage = if global.constant(ir) { Storage::ConstantGlobal } else { Storage::Global };
    let mut buffer = byte_buffer(ir, storage, Background::Unknown(name));

    objects::object(step, handle)?;
    let element = memref_element(ir, ty).filter(|_| step.machine.llvm.source.is_some());
    if let Some(ty) = element {
        let elements = Elements { ty, origin: 0, stride: stride(step, ty)? as i64 };
        update(step, handle, |object| object.elements = Some(elements));
        buffer.element = ty;
    }

    let is_known = !global.is_declaration(ir) && !global.externally_initialized(ir);
    if is_known && !is_interposed(step, *global) {
        let value = match global.value(ir) {
            Some(attr) => constant(step, attr, ty)?,
            None => step.machine.call_body(global.initializer(ir), Vec::new())?.remove(0),
        };
        let producer = global.initializer_value(ir).and_then(|value| value.defining_op(ir));
        buffer.background = if producer.is_some_and(|op| op.name(ir) == "llvm.mlir.undef") {
            Background::Unspecified
        } else if element.is_some() {
            Background::Listed(scalars(&value))
        } else {
            // A NaN in an initializer has known bits. Both runs of a comparison must start from
            // them, since each notes only the bytes that differ from the background.
            let role = std::mem::replace(&mut step.machine.llvm.role, Role::Transformed);
            let bytes = encode(step, &value, ty);
            step.machine.llvm.role = role;
            Background::Listed(bytes?)
        };
    }
    step.machine.memory.add_shared(handle.clone(), name, buffer);
    Ok(())
}

/// The type of the numbers in `ty`, if it is a number or nested arrays of them.
fn memref_element(ctx: &Context, mut ty: Type) -> Option<Type> {
    while let Some(element) = ArrayType::element_type_of(ctx, ty) {
        ty = element;
    }
    (ty.int_width(ctx).is_some() || ty.float_format(ctx).is_some()).then_some(ty)
}

/// The `size` bytes at `pointer`.
pub(super) fn read(
    step: &mut Step<'_, '_>,
    pointer: &Datum,
    size: u64,
    alignment: u64,
) -> Result<Vec<Datum>, Halt> {
    let Span { handle, object, start, end } = span(step, pointer, size, alignment)?;
    if object.is_dormant {
        return Ok(vec![Datum::Poison; size as usize]);
    }
    let Some(Elements { origin, stride, .. }) = object.elements else {
        if step.machine.llvm.recording.is_some() {
            return (start..end)
                .map(|at| Ok(read_element(step, handle, object, at)?.remove(0)))
                .collect();
        }
        return step.machine.read_all(step.op, handle, start..end);
    };
    let mut bytes = Vec::new();
    let mut at = start;
    while at < end {
        let skipped = (at - origin).rem_euclid(stride);
        let element = read_element(step, handle, object, (at - origin).div_euclid(stride))?;
        bytes.extend(element.into_iter().skip(skipped as usize).take((end - at) as usize));
        at += stride - skipped;
    }
    Ok(bytes)
}

/// The bytes of the element at `position` in the buffer of `object`.
fn read_element(
    step: &mut Step<'_, '_>,
    handle: &Datum,
    object: Object,
    position: i64,
) -> Result<Vec<Datum>, Halt> {
    let element = step.machine.read(step.op, handle, position)?;
    let (offset, bytes) = element_bytes(step, object, position, element)?;

    // What the surroundings put in memory is recorded only if the program reads it.
    let machine = &mut *step.machine;
    if let Some(stop) =
        machine.llvm.recording.as_mut().and_then(|recording| recording.stops.last_mut())
        && machine.memory.buffer(handle).is_some_and(|buffer| buffer.is_unknown_at(position))
    {
        let place = Place { object: Some(object.number), offset };
        stop.actions
            .push(Action::Write { place, bytes: bytes.iter().map_while(byte_value).collect() });
    }
    Ok(bytes)
}

/// The offset and the bytes of `element`, which is at `position` in the buffer of `object`.
pub(super) fn element_bytes(
    step: &mut Step<'_, '_>,
    object: Object,
    position: i64,
    element: Datum,
) -> Result<(i64, Vec<Datum>), Halt> {
    let Some(Elements { ty, origin, stride }) = object.elements else {
        return Ok((position, vec![element]));
    };
    let mut bytes = encode(step, &element, ty)?;
    bytes.resize(stride as usize, Datum::Unspecified);
    Ok((origin + position * stride, bytes))
}

pub(super) fn write(
    step: &mut Step<'_, '_>,
    pointer: &Datum,
    bytes: Vec<Datum>,
    alignment: u64,
) -> Result<(), Halt> {
    let Span { handle, object, start, end } = span(step, pointer, bytes.len() as u64, alignment)?;
    if object.is_dormant {
        return Err(undefined(step, "accesses memory whose lifetime has ended"));
    }
    let Some(Elements { ty, origin, stride }) = object.elements else {
        return step.machine.write_all(step.op, handle, start, bytes);
    };
    let mut rest = &bytes[..];
    let mut at = start;
    while at < end {
        let position = (at - origin).div_euclid(stride);
        let skipped = (at - origin).rem_euclid(stride) as usize;
        let (written, later) = rest.split_at(rest.len().min(stride as usize - skipped));
        let mut element = written.to_vec();
        if written.len() < stride as usize {
            element = read_element(step, handle, object, position)?;
            element.splice(skipped..skipped + written.len(), written.iter().cloned());
        }
        let element = decode(step, &element, ty)?;
        step.machine.write(step.op, handle, position, element)?;
        rest = later;
        at += written.len() as i64;
    }
    Ok(())
}

/// Gives the buffer of `handle`, whose elements are bytes, these `elements` instead.
pub(super) fn regroup(
    step: &mut Step<'_, '_>,
    handle: &Datum,
    elements: Elements,
) -> Result<(), Halt> {
    let Elements { ty, origin, stride } = elements;
    update(step, handle, |object| object.elements = Some(elements));
    let Some(buffer) = step.machine.memory.buffer(handle) else { return Ok(()) };
    let stored = buffer.change_element_type(ty);
    let mut positions: Vec<_> =
        stored.keys().map(|offset| (offset - origin).div_euclid(stride)).collect();
    positions.dedup();
    for position in positions {
        let start = origin + position * stride;
        let byte_at = |offset| stored.get(&offset).cloned().unwrap_or(Datum::Unspecified);
        let bytes: Vec<_> = (start..start + stride).map(byte_at).collect();
        let element = decode(step, &bytes, ty)?;
        step.machine.write(step.op, handle, position, element)?;
    }
    Ok(())
}
