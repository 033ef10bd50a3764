//! Values as bytes, and back.
//!
//! A byte is a datum too: an `i8`, poison, `undef`, or a [`Byte`](crate::interpret::datum::Byte) of a
//! pointer or of a NaN.

use regionir::prelude::*;
use regionir_llvm::PointerType;

use super::addresses::{number, pointer_at};
use super::values::{
    POINTER_BITS, UNDEF_BYTE, bit_width, from_bits, layout, length, member, members, scalar_type,
    unsupported,
};
use crate::interpret::llvm_state::Role;
use crate::interpret::{Datum, Halt, Step};

pub(super) fn byte(value: u8) -> Datum {
    Datum::Int((value as i8).into())
}

/// The value of a byte that is a plain number.
pub(super) fn byte_value(byte: &Datum) -> Option<u8> {
    Some(byte.as_int()?.to::<i8>()? as u8)
}

/// The number of bytes that a store of `ty` writes.
pub(super) fn store_size(step: &mut Step<'_, '_>, ty: Type) -> Result<usize, Halt> {
    let ir = step.ir();
    let bits = match (length(ir, ty), ty.kind(ir)) {
        (Some(count), TypeKind::Vector { element, .. }) => {
            count * u64::from(bit_width(step, element)?)
        }
        (Some(_), _) => layout(step, ty)?.size_in_bits,
        (None, _) => bit_width(step, ty)?.into(),
    };
    Ok(bits.div_ceil(8) as usize)
}

/// Where the member `index` of `ty` starts, or `None` in a vector whose lanes are not whole bytes.
fn member_offset(step: &mut Step<'_, '_>, ty: Type, index: u64) -> Result<Option<usize>, Halt> {
    let TypeKind::Vector { element, .. } = ty.kind(step.ir()) else {
        return Ok(layout(step, ty)?.offset_of(index).map(|offset| offset as usize));
    };
    let width = bit_width(step, element)? as usize;
    Ok(width.is_multiple_of(8).then_some(index as usize * width / 8))
}

/// The bytes that a store of `datum` writes. Padding is `undef`.
pub(super) fn encode(step: &mut Step<'_, '_>, datum: &Datum, ty: Type) -> Result<Vec<Datum>, Halt> {
    let size = store_size(step, ty)?;
    step.machine.burn_fuel_for_bytes(size as u64)?;
    let parts = || (0..size as u8).map(|index| Datum::byte_of(datum.clone(), index)).collect();
    Ok(match datum {
        Datum::Poison | Datum::Unspecified if length(step.ir(), ty).is_none() => {
            vec![datum.clone(); size]
        }
        Datum::Int(int) => bytes_of(&int.wrap_unsigned(bit_width(step, ty)?), size),
        // The sign and payload of a computed NaN are not specified.
        Datum::Float(_) if datum.is_nan() && step.machine.llvm.role == Role::Original => parts(),
        Datum::Float(float) => bytes_of(&float.to_bits().into(), size),
        _ if datum.as_pointer().is_some() => parts(),
        _ => encode_members(step, datum, ty, size)?,
    })
}

fn bytes_of(unsigned: &Int, size: usize) -> Vec<Datum> {
    if let Some(small) = unsigned.to::<u128>().filter(|_| size <= 16) {
        return small.to_le_bytes()[..size].iter().copied().map(byte).collect();
    }
    unsigned.to_le_bytes().into_iter().chain(std::iter::repeat(0)).take(size).map(byte).collect()
}

fn encode_members(
    step: &mut Step<'_, '_>,
    datum: &Datum,
    ty: Type,
    size: usize,
) -> Result<Vec<Datum>, Halt> {
    let ir = step.ir();
    let items = members(step, datum, ty)?;
    let mut bytes = vec![Datum::Unspecified; size];
    for (index, item) in (0..).zip(&items) {
        let Some(offset) = member_offset(step, ty, index)? else {
            return pack_lanes(step, &items, ty, size);
        };
        let encoded = encode(step, item, member(ir, ty, index))?;
        bytes.splice(offset..offset + encoded.len(), encoded);
    }
    Ok(bytes)
}

/// The bytes of a vector whose lanes are not whole bytes. It is stored like one integer.
fn pack_lanes(
    step: &Step<'_, '_>,
    lanes: &[Datum],
    ty: Type,
    size: usize,
) -> Result<Vec<Datum>, Halt> {
    let width = bit_width(step, scalar_type(step.ir(), ty))?;
    if lanes.contains(&Datum::Poison) {
        return Ok(vec![Datum::Poison; size]);
    }
    let mut bits = Int::ZERO;
    for lane in lanes.iter().rev() {
        let Some(lane) = lane.as_int() else { return Ok(vec![Datum::Unspecified; size]) };
        bits = &(bits << width) | &lane.wrap_unsigned(width);
    }
    Ok(bytes_of(&bits, size))
}

/// The value that a load of `ty` makes of the first of `bytes`.
pub(super) fn decode(step: &mut Step<'_, '_>, bytes: &[Datum], ty: Type) -> Result<Datum, Halt> {
    let ir = step.ir();
    let size = store_size(step, ty)?;
    let bytes =
        bytes.get(..size).ok_or_else(|| unsupported(step, "changes the size of a value"))?;
    let Some(count) = length(ir, ty) else { return decode_scalar(step, bytes, ty) };
    let mut items = Vec::new();
    for index in 0..count {
        step.machine.burn_fuel()?;
        let member = member(ir, ty, index);
        items.push(match member_offset(step, ty, index)? {
            Some(offset) => decode(step, &bytes[offset..], member)?,
            None => match bits_of(step, bytes)? {
                Datum::Int(bits) => {
                    from_bits(step, member, bits >> (index as u32 * bit_width(step, member)?))?
                }
                indefinite => indefinite,
            },
        });
    }
    Ok(Datum::List(items.into()))
}

fn decode_scalar(step: &mut Step<'_, '_>, bytes: &[Datum], ty: Type) -> Result<Datum, Halt> {
    let ir = step.ir();
    let is_pointer = ty.is::<PointerType>(ir);
    if let Some(whole) = whole_of(bytes) {
        let fits = match whole {
            Datum::Float(float) => ty.float_format(ir) == Some(float.format()),
            _ => is_pointer || step.width(ty) == Some(POINTER_BITS),
        };
        if fits {
            return Ok(whole.clone());
        }
    }
    match bits_of(step, bytes)? {
        Datum::Int(bits) if is_pointer => pointer_at(step, &bits),
        Datum::Int(bits) => from_bits(step, ty, bits),
        indefinite => Ok(indefinite),
    }
}

/// The pointer or NaN of which `bytes` are the first bytes, in order.
pub(super) fn whole_of(bytes: &[Datum]) -> Option<&Datum> {
    let Datum::Byte(first) = bytes.first()? else { return None };
    let is_part = |(index, byte): (usize, &Datum)| matches!(byte, Datum::Byte(part) if usize::from(part.index) == index && part.whole == first.whole);
    bytes.iter().enumerate().all(is_part).then_some(&first.whole)
}

/// `bytes` as an unsigned integer, or else poison or `undef`.
fn bits_of(step: &mut Step<'_, '_>, bytes: &[Datum]) -> Result<Datum, Halt> {
    let mut values = Vec::with_capacity(bytes.len() + 1);
    let mut is_specified = true;
    for byte in bytes {
        let value = match byte {
            Datum::Poison => return Ok(Datum::Poison),
            Datum::Byte(part) => {
                let whole = number(step, &part.whole)?.and_then(|address| address.to::<u64>());
                whole.map(|address| address.to_le_bytes()[usize::from(part.index)])
            }
            _ => byte_value(byte),
        };
        is_specified &= value.is_some();
        values.push(value.unwrap_or(UNDEF_BYTE));
    }
    if !is_specified && step.machine.llvm.role == Role::Original {
        return Ok(Datum::Unspecified);
    }
    // The last byte would otherwise give the sign.
    values.push(0);
    Ok(Datum::Int(Int::from_le_bytes(&values)))
}
