//! Pointers as numbers, and `llvm.getelementptr`.
//!
//! The address of an object depends on which others were allocated, and a pass may change that. So
//! an integer that comes from a pointer stays a pointer as long as it only moves within its object.
//! Where the number itself is needed, the run has several allowed results.

use std::cmp::Ordering;

use regionir::prelude::*;
use regionir_llvm::{ArrayType, GEPNoWrapFlags, GepOp, ICmpPredicate, StructType};

use super::objects::object;
use super::values::{POINTER_BITS, int, layout, length, member, scalar_type, stride, unsupported};
use crate::interpret::memory::Storage;
use crate::interpret::{Datum, Halt, Step};

/// Each object has a range of `1 << RANGE_BITS` addresses.
const RANGE_BITS: u32 = 32;
/// The range of object 0. The ranges are far from the constants of most programs.
const FIRST_RANGE: u64 = 0x0123_4567;
/// The low bits of a heap address are the same in any run, so that a program may align it.
const MAX_HEAP_MODULUS: u64 = 4096;

/// The address that `offset` in the object of `handle` has in this run.
fn address(step: &mut Step<'_, '_>, handle: &Datum, offset: i64) -> Result<u64, Halt> {
    let object = object(step, handle)?;
    let range = (FIRST_RANGE + object.number as u64) << RANGE_BITS;
    Ok(range.wrapping_add(object.alignment).wrapping_add_signed(offset))
}

/// The number that an integer or a pointer holds, or `None` for poison and `undef`.
pub(super) fn number(step: &mut Step<'_, '_>, datum: &Datum) -> Result<Option<Int>, Halt> {
    if let Some((handle, offset)) = datum.as_pointer() {
        step.mark_undetermined();
        return Ok(Some(address(step, handle, offset)?.into()));
    }
    Ok(datum.as_int().cloned())
}

/// The pointer whose address is `bits`.
pub(super) fn pointer_at(step: &mut Step<'_, '_>, bits: &Int) -> Result<Datum, Halt> {
    let bits: u64 = bits.wrap_unsigned(POINTER_BITS).to().unwrap_or(0);
    let number = (bits >> RANGE_BITS).wrapping_sub(FIRST_RANGE) as usize;
    let Some(handle) = step.machine.llvm.handles.get(number).cloned() else {
        return Ok(int(POINTER_BITS, bits));
    };
    step.mark_undetermined();
    let offset = bits.wrapping_sub(address(step, &handle, 0)?) as i64;
    Ok(Datum::pointer(handle, offset))
}

/// The result of the integer op `name`, if an operand is a pointer and the result does not depend
/// on where its object is.
pub(super) fn arithmetic(step: &mut Step<'_, '_>, name: &str) -> Result<Option<Datum>, Halt> {
    let [lhs, rhs] = step.operands() else { return Ok(None) };
    let is_swapped = matches!(name, "add" | "and") && lhs.as_pointer().is_none();
    let (lhs, rhs) = if is_swapped { (rhs, lhs) } else { (lhs, rhs) };
    let Some((handle, offset)) = lhs.as_pointer() else { return Ok(None) };
    if let Some((other, other_offset)) = rhs.as_pointer() {
        let is_distance = name == "sub" && handle == other;
        return Ok(is_distance.then(|| int(POINTER_BITS, offset.wrapping_sub(other_offset))));
    }
    let Some(amount) = rhs.as_int().and_then(Int::to::<i64>) else { return Ok(None) };

    let moved = |bytes: i64| Datum::pointer(handle.clone(), offset.wrapping_add(bytes));
    let mut low_bits = |modulus: i64| remainder(step, handle, offset, modulus as u64);
    Ok(match name {
        "add" => Some(moved(amount)),
        "sub" => Some(moved(amount.wrapping_neg())),
        "urem" => low_bits(amount)?.map(|bits| int(POINTER_BITS, bits)),
        "and" if amount < 0 => low_bits(amount.wrapping_neg())?.map(|bits| moved(-bits)),
        "and" => low_bits(amount.wrapping_add(1))?.map(|bits| int(POINTER_BITS, bits)),
        _ => None,
    })
}

/// The address modulo `modulus`, if that is the same in any run.
fn remainder(
    step: &mut Step<'_, '_>,
    handle: &Datum,
    offset: i64,
    modulus: u64,
) -> Result<Option<i64>, Halt> {
    let alignment = object(step, handle)?.alignment;
    let storage = step.machine.memory.buffer(handle).map(|buffer| buffer.storage);
    let limit = if storage == Some(Storage::Heap) { MAX_HEAP_MODULUS } else { alignment };
    let is_known = modulus.is_power_of_two() && modulus <= limit;
    Ok(if is_known { Some((address(step, handle, offset)? % modulus) as i64) } else { None })
}

/// How two integers or pointers compare under `predicate`, if one is a pointer and the answer does
/// not depend on where the objects are.
pub(super) fn order(
    step: &mut Step<'_, '_>,
    predicate: ICmpPredicate,
    lhs: &Datum,
    rhs: &Datum,
) -> Result<Option<Ordering>, Halt> {
    let is_equality = matches!(predicate, ICmpPredicate::Eq | ICmpPredicate::Ne);
    let is_null = |datum: &Datum| datum.as_int().is_some_and(Int::is_zero);
    let is_known = match (lhs.as_pointer(), rhs.as_pointer()) {
        (Some((left, left_offset)), Some((right, right_offset))) if left == right => {
            let are_near =
                is_in_bounds(step, left, left_offset)? && is_in_bounds(step, left, right_offset)?;
            return Ok((is_equality || are_near).then(|| left_offset.cmp(&right_offset)));
        }
        (Some(left), Some(right)) => is_exclusive(step, left)? && is_exclusive(step, right)?,
        (Some((handle, offset)), None) => is_null(rhs) && is_in_bounds(step, handle, offset)?,
        (None, Some((handle, offset))) => is_null(lhs) && is_in_bounds(step, handle, offset)?,
        (None, None) => false,
    };
    Ok((is_equality && is_known).then_some(Ordering::Less))
}

/// Whether the offset is in the object, or just past its end.
fn is_in_bounds(step: &mut Step<'_, '_>, handle: &Datum, offset: i64) -> Result<bool, Halt> {
    let size = object(step, handle)?.size;
    Ok(size.is_none_or(|size| u64::try_from(offset).is_ok_and(|offset| offset <= size)))
}

/// Whether no other object can have this address.
fn is_exclusive(step: &mut Step<'_, '_>, (handle, offset): (&Datum, i64)) -> Result<bool, Halt> {
    let object = object(step, handle)?;
    let is_live = step.machine.memory.buffer(handle).is_none_or(|buffer| buffer.is_live());
    let is_inside = object.size.is_none_or(|size| (0..size.max(1) as i64).contains(&offset));
    Ok(is_live && !object.is_dormant && is_inside)
}

/// One lane of `llvm.getelementptr`.
pub(super) fn element_pointer(step: &mut Step<'_, '_>, op: GepOp) -> Result<Datum, Halt> {
    let flags = op.no_wrap_flags(step.ir());
    let base = &step.operands()[0];
    let Some(terms) = offset_terms(step, op)? else { return Ok(Datum::Poison) };
    if terms.iter().all(|term| term.signed.is_zero()) {
        return Ok(base.clone());
    }
    let start = match (base.as_pointer(), base.as_int()) {
        (Some((handle, offset)), _) => Int::from(address(step, handle, offset)?),
        (None, Some(bits)) => bits.wrap_unsigned(POINTER_BITS),
        (None, None) => return Ok(Datum::Poison),
    };

    let fits_signed = |number: &Int| number.wrap_signed(POINTER_BITS) == *number;
    let fits_unsigned = |number: &Int| number.wrap_unsigned(POINTER_BITS) == *number;
    let mut signed = Int::ZERO;
    let mut unsigned = start.clone();
    let mut result = base.clone();
    let mut stays_in_bounds = points_in_bounds(step, base)?;
    for term in terms {
        signed = &signed + &term.signed;
        unsigned = &unsigned + &term.unsigned;
        let breaks_nusw = !fits_signed(&term.signed)
            || !fits_signed(&signed)
            || !fits_unsigned(&(&start + &signed));
        if (flags.contains(GEPNoWrapFlags::NUSW) && breaks_nusw)
            || (flags.contains(GEPNoWrapFlags::NUW) && !fits_unsigned(&unsigned))
        {
            return Ok(Datum::Poison);
        }
        let distance: i64 = signed.wrap_signed(POINTER_BITS).to().unwrap_or(0);
        result = match base.as_pointer() {
            Some((handle, offset)) => Datum::pointer(handle.clone(), offset.wrapping_add(distance)),
            None => int(POINTER_BITS, &start + &signed),
        };
        stays_in_bounds &= points_in_bounds(step, &result)?;
    }
    let is_poison = flags.contains(GEPNoWrapFlags::INBOUNDS) && !stays_in_bounds;
    Ok(if is_poison { Datum::Poison } else { result })
}

fn points_in_bounds(step: &mut Step<'_, '_>, pointer: &Datum) -> Result<bool, Halt> {
    pointer.as_pointer().map_or(Ok(false), |(handle, offset)| is_in_bounds(step, handle, offset))
}

/// The exact number of bytes that one index adds, under both readings of the index.
struct Term {
    signed: Int,
    unsigned: Int,
}

/// A term for each index, or `None` if one is poison.
fn offset_terms(step: &mut Step<'_, '_>, op: GepOp) -> Result<Option<Vec<Term>>, Halt> {
    /// What the list of constant indices has in the place of an operand.
    const DYNAMIC: i32 = i32::MIN;
    let ir = step.ir();
    let mut operand = 0;
    let mut ty = op.elem_type(ir);
    let mut terms = Vec::new();
    for (position, raw) in op.raw_constant_indices(ir).into_iter().enumerate() {
        let mut index = Int::from(raw);
        if raw == DYNAMIC {
            operand += 1;
            let width =
                scalar_type(ir, step.operand_type(operand)).int_width(ir).unwrap_or(POINTER_BITS);
            let Some(number) = number(step, &step.operands()[operand])? else { return Ok(None) };
            index = number.wrap_signed(width.min(POINTER_BITS));
        }
        if position > 0 && ty.is::<StructType>(ir) {
            let offset = layout(step, ty)?.offset_of(raw as u64);
            let offset = offset.ok_or_else(|| unsupported(step, "names a missing field"))?;
            terms.push(Term { signed: offset.into(), unsigned: offset.into() });
            ty = member(ir, ty, raw as u64);
            continue;
        }
        if position > 0 && length(ir, ty).is_some() {
            ty = ArrayType::element_type_of(ir, ty).unwrap_or_else(|| scalar_type(ir, ty));
        }
        let size = Int::from(stride(step, ty)?);
        terms.push(Term {
            signed: &index * &size,
            unsigned: &index.wrap_unsigned(POINTER_BITS) * &size,
        });
    }
    Ok(Some(terms))
}
