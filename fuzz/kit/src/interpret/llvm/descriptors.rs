//! Turning the data of a program into those of its lowered form, and back.
//!
//! This follows MLIR's calling convention. A memref is a *descriptor*: the pointer that was
//! allocated, the aligned pointer, the offset, the sizes and the strides. A descriptor is a struct
//! as a result, and one argument for each field otherwise. Several results are one struct.

use regionir::prelude::*;

use super::contents::{object_with_buffer, regroup};
use super::values::{length, member, scalar_type, scalars, stride};
use crate::interpret::datum::MemRef;
use crate::interpret::geometry::Geometry;
use crate::interpret::llvm_state::Elements;
use crate::interpret::memory::Storage;
use crate::interpret::{Datum, Halt, Step};

/// How many fields of a descriptor come before its sizes.
const FIXED_FIELDS: usize = 3;

/// The fields of the descriptor of `datum` if it is a memref, and otherwise `datum`.
fn fields(step: &mut Step<'_, '_>, datum: &Datum) -> Result<Vec<Datum>, Halt> {
    let Datum::MemRef(memref) = datum else { return Ok(vec![datum.clone()]) };
    step.machine.adopt(datum);
    let MemRef { buffer, geometry } = &**memref;
    let shift = geometry.base.wrapping_mul(stride(step, geometry.storage)? as i64);
    let numbers = [&geometry.offset].into_iter().chain(&geometry.sizes).chain(&geometry.strides);
    let pointers = [buffer.clone(), Datum::pointer(buffer.clone(), shift)];
    Ok(pointers.into_iter().chain(numbers.map(|&number| Datum::Int(number.into()))).collect())
}

/// `datum` as a value of `ty`. That type may be narrower than `index`, and has no sign.
fn wrap(step: &Step<'_, '_>, datum: Datum, ty: Type) -> Datum {
    let ir = step.ir();
    match &datum {
        Datum::Int(int) if ty.int_width(ir).is_some() => Datum::int(ir, ty, int.clone()),
        Datum::List(items) if length(ir, ty) == Some(items.len() as u64) => {
            let wrapped = (0..)
                .zip(&**items)
                .map(|(index, item)| wrap(step, item.clone(), member(ir, ty, index)));
            Datum::List(wrapped.collect())
        }
        _ => datum,
    }
}

/// The lowered form of `arguments`, or `None` if there is not one for each of `types`.
pub(super) fn lower_arguments(
    step: &mut Step<'_, '_>,
    arguments: &[Datum],
    types: &[Type],
) -> Result<Option<Vec<Datum>>, Halt> {
    let mut lowered = Vec::new();
    for argument in arguments {
        lowered.extend(fields(step, argument)?);
    }
    let are_enough = lowered.len() == types.len();
    Ok(are_enough.then(|| {
        lowered.into_iter().zip(types).map(|(datum, &ty)| wrap(step, datum, ty)).collect()
    }))
}

/// The one value of type `ty` that `results` are lowered to.
pub(super) fn lower_results(
    step: &mut Step<'_, '_>,
    results: &[Datum],
    ty: Type,
) -> Result<Datum, Halt> {
    let mut lowered = Vec::new();
    for result in results {
        let mut fields = fields(step, result)?;
        if fields.len() > FIXED_FIELDS {
            let numbers = fields.split_off(FIXED_FIELDS);
            fields.extend(numbers.chunks(numbers.len() / 2).map(|list| Datum::List(list.into())));
        }
        lowered.push(pack(fields));
    }
    Ok(wrap(step, pack(lowered), ty))
}

/// The only one of `data`, or else a struct of them.
fn pack(mut data: Vec<Datum>) -> Datum {
    if data.len() == 1 { data.remove(0) } else { Datum::List(data.into()) }
}

/// What the `lowered` arguments stand for, or `None` if they do not have the form of `expected`.
pub(super) fn raise_arguments(
    step: &mut Step<'_, '_>,
    mut lowered: &[Datum],
    types: &[Type],
    expected: &[Datum],
) -> Result<Option<Vec<Datum>>, Halt> {
    let mut raised = Vec::new();
    for expected in expected {
        let count = match expected {
            Datum::MemRef(memref) => FIXED_FIELDS + 2 * memref.sizes().len(),
            _ => 1,
        };
        let Some(&ty) = types.get(types.len() - lowered.len()) else { return Ok(None) };
        let Some(fields) = lowered.split_off(..count) else { return Ok(None) };
        raised.push(match expected {
            Datum::MemRef(memref) => raise_memref(step, fields, memref)?,
            _ => with_sign_of(step.ir(), &fields[0], ty, expected),
        });
    }
    Ok(lowered.is_empty().then_some(raised))
}

/// What the `lowered` result of type `ty` stands for.
pub(super) fn raise_results(
    step: &mut Step<'_, '_>,
    lowered: &Datum,
    ty: Type,
    expected: &[Datum],
) -> Result<Vec<Datum>, Halt> {
    let ir = step.ir();
    let results: Vec<_> = match lowered {
        _ if expected.len() == 1 => vec![(lowered.clone(), ty)],
        Datum::List(items) if items.len() == expected.len() => {
            (0..).zip(&**items).map(|(index, item)| (item.clone(), member(ir, ty, index))).collect()
        }
        Datum::Poison | Datum::Unspecified => return Ok(vec![lowered.clone(); expected.len()]),
        _ => return Ok(vec![lowered.clone()]),
    };
    let mut raised = Vec::new();
    for ((result, ty), expected) in results.into_iter().zip(expected) {
        raised.push(match expected {
            Datum::MemRef(memref) => raise_memref(step, &scalars(&result), memref)?,
            _ => with_sign_of(ir, &result, ty, expected),
        });
    }
    Ok(raised)
}

/// `datum`, read as an unsigned integer if `expected` is too large for a signed one of type `ty`.
fn with_sign_of(ctx: &Context, datum: &Datum, ty: Type, expected: &Datum) -> Datum {
    match (datum, expected, scalar_type(ctx, ty).int_width(ctx)) {
        (Datum::Int(int), Datum::Int(expected), Some(width))
            if expected.wrap_signed(width) < *expected =>
        {
            Datum::Int(int.wrap_unsigned(width))
        }
        _ => datum.clone(),
    }
}

/// The memref of a descriptor with these `fields`, or a list of them if they are not valid.
///
/// `expected` says only what a descriptor does not: the rank, the type of the buffer's elements, and
/// how far a `memref.view` has moved the aligned pointer.
fn raise_memref(
    step: &mut Step<'_, '_>,
    fields: &[Datum],
    expected: &MemRef,
) -> Result<Datum, Halt> {
    let invalid = Ok(Datum::List(fields.into()));
    let rank = expected.sizes().len();
    let [allocated, aligned, numbers @ ..] = fields else { return invalid };
    let numbers: Option<Vec<i64>> = numbers.iter().map(|number| number.as_int()?.to()).collect();
    let numbers = numbers.filter(|numbers| numbers.len() == 1 + 2 * rank);
    let (Some((handle, start)), Some(numbers)) = (aligned.as_pointer(), numbers) else {
        return invalid;
    };

    let storage = expected.geometry.storage;
    let stride = stride(step, storage)? as i64;
    let origin = match object_with_buffer(step, handle)?.elements {
        Some(elements) => elements.origin,
        None => {
            let origin = start.wrapping_sub(expected.geometry.base.wrapping_mul(stride));
            regroup(step, handle, Elements { ty: storage, origin, stride })?;
            origin
        }
    };
    // The receiver of a memref on the heap may free it.
    let buffer_storage = step.machine.memory.buffer(handle).map(|buffer| buffer.storage);
    let can_be_freed = matches!(buffer_storage, Some(Storage::Heap | Storage::External));
    if (can_be_freed && allocated != handle) || (start - origin) % stride != 0 {
        return invalid;
    }
    let (sizes, strides) = numbers[1..].split_at(rank);
    let base = (start - origin) / stride;
    let geometry = Geometry {
        storage,
        base,
        offset: numbers[0],
        sizes: sizes.to_vec(),
        strides: strides.to_vec(),
    };
    Ok(Datum::memref(handle.clone(), geometry))
}
