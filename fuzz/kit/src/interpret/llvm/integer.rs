//! The ops and intrinsics on integers, computed exactly and then wrapped to the width of the result.

use regionir::prelude::*;
use regionir_llvm::{ICmpPredicate, IntegerOverflowFlag, IntegerOverflowFlags};

use super::addresses::{self, number};
use super::values::{bit_width, has_flag, int, scalar_type, undefined, unsupported};
use crate::interpret::{Datum, Halt, Step};

/// The two numbers that the bits of an integer may mean.
pub(super) struct Bits {
    pub signed: Int,
    pub unsigned: Int,
}

/// The bits of `datum`, or `None` for poison and `undef`.
pub(super) fn bits(
    step: &mut Step<'_, '_>,
    datum: &Datum,
    width: u32,
) -> Result<Option<Bits>, Halt> {
    let read = |number: Int| Bits {
        signed: number.wrap_signed(width),
        unsigned: number.wrap_unsigned(width),
    };
    Ok(number(step, datum)?.map(read))
}

/// The width of the first operand, or of its lanes.
pub(super) fn operand_width(step: &Step<'_, '_>) -> Result<u32, Halt> {
    bit_width(step, scalar_type(step.ir(), step.operand_type(0)))
}

/// Whether the op's `nsw` or `nuw` is broken if `exact` is wrapped to `width` bits.
pub(super) fn breaks_no_wrap(step: &Step<'_, '_>, exact: &Bits, width: u32) -> bool {
    let ir = step.ir();
    let flags = step
        .op
        .attr(ir, "overflowFlags")
        .and_then(|attr| IntegerOverflowFlags::from_attr(ir, attr));
    let flags = flags.unwrap_or_default();
    (flags.contains(IntegerOverflowFlag::Nsw) && exact.signed.wrap_signed(width) != exact.signed)
        || (flags.contains(IntegerOverflowFlag::Nuw)
            && exact.unsigned.wrap_unsigned(width) != exact.unsigned)
}

/// The exact sum, difference or product, under both readings of the operands.
fn exact(name: &str, lhs: &Bits, rhs: &Bits) -> Bits {
    let apply = |lhs: &Int, rhs: &Int| match name {
        "add" => lhs + rhs,
        "sub" => lhs - rhs,
        _ => lhs * rhs,
    };
    Bits { signed: apply(&lhs.signed, &rhs.signed), unsigned: apply(&lhs.unsigned, &rhs.unsigned) }
}

/// One lane of the op or intrinsic `name`, whose operands and result have `width` bits.
pub(super) fn compute(step: &mut Step<'_, '_>, name: &str, width: u32) -> Result<Datum, Halt> {
    if let Some(pointer) = addresses::arithmetic(step, name)? {
        return Ok(pointer);
    }
    let mut operands = Vec::with_capacity(step.operands.len());
    for operand in step.operands() {
        operands.push(bits(step, operand, width)?);
    }
    let result = match &operands[..] {
        [lhs, rhs] if matches!(name, "udiv" | "sdiv" | "urem" | "srem") => {
            divide(step, name, width, lhs.as_ref(), rhs.as_ref())?
        }
        [Some(input)] => unary(step, name, width, input),
        [Some(lhs), Some(rhs)] => binary(step, name, width, lhs, rhs)?,
        [Some(high), Some(low), Some(amount)] => {
            let joined = &(high.unsigned.clone() << width) | &low.unsigned;
            let amount: u32 = (&amount.unsigned % &Int::from(width)).to().unwrap_or(0);
            Some(if name == "fshl" { joined >> (width - amount) } else { joined >> amount })
        }
        _ => None,
    };
    Ok(result.map_or(Datum::Poison, |result| int(width, result)))
}

fn divide(
    step: &Step<'_, '_>,
    name: &str,
    width: u32,
    dividend: Option<&Bits>,
    divisor: Option<&Bits>,
) -> Result<Option<Int>, Halt> {
    let read = |bits: &Bits| {
        if name.starts_with('s') { bits.signed.clone() } else { bits.unsigned.clone() }
    };
    let dividend = dividend.map(read);
    let divisor = divisor.map(read).ok_or_else(|| undefined(step, "divides by poison"))?;
    if divisor.is_zero() {
        return Err(undefined(step, "divides by zero"));
    }
    if divisor == Int::from(-1)
        && dividend.as_ref().is_none_or(|dividend| *dividend == least(width))
    {
        return Err(undefined(step, "overflows"));
    }
    let Some(dividend) = dividend else { return Ok(None) };
    let remainder = &dividend % &divisor;
    if name.ends_with("rem") {
        return Ok(Some(remainder));
    }
    Ok((remainder.is_zero() || !has_flag(step, "isExact")).then(|| &dividend / &divisor))
}

/// The least signed number of `width` bits.
fn least(width: u32) -> Int {
    -(Int::from(1) << (width - 1))
}

fn unary(step: &Step<'_, '_>, name: &str, width: u32, input: &Bits) -> Option<Int> {
    let part =
        |index: u32, size: u32| (input.unsigned.clone() >> (index * size)).wrap_unsigned(size);
    let reversed = |size: u32| {
        (0..width / size).fold(Int::ZERO, |high, index| &(high << size) | &part(index, size))
    };
    let are_set = || (0..width).map(|index| !part(index, 1).is_zero());
    let count = match name {
        "abs" if input.signed == least(width) && has_flag(step, "is_int_min_poison") => {
            return None;
        }
        "abs" => return Some(input.signed.clone().max(-input.signed.clone())),
        "bswap" => return Some(reversed(8)),
        "bitreverse" => return Some(reversed(1)),
        "ctpop" => are_set().filter(|&is_set| is_set).count(),
        _ if input.unsigned.is_zero() && has_flag(step, "is_zero_poison") => return None,
        "ctlz" => are_set().rev().take_while(|&is_set| !is_set).count(),
        _ => are_set().take_while(|&is_set| !is_set).count(),
    };
    Some(count.into())
}

fn binary(
    step: &Step<'_, '_>,
    name: &str,
    width: u32,
    lhs: &Bits,
    rhs: &Bits,
) -> Result<Option<Int>, Halt> {
    let checked = |exact: Bits| (!breaks_no_wrap(step, &exact, width)).then_some(exact.signed);
    // A shift by the width or more gives poison.
    let amount = rhs.unsigned.to::<u32>().filter(|&amount| amount < width);
    let shifted_left = || {
        amount.map(|amount| Bits {
            signed: lhs.signed.clone() << amount,
            unsigned: lhs.unsigned.clone() << amount,
        })
    };
    let shifted_right = |value: &Int| {
        let loses_bits = !value.wrap_unsigned(amount?).is_zero();
        (!loses_bits || !has_flag(step, "isExact")).then_some(value.clone() >> amount?)
    };
    let saturated = |exact: Bits| match name.starts_with('s') {
        true => exact.signed.clamp(least(width), -least(width) - Int::from(1)),
        false => exact.unsigned.clamp(Int::ZERO, Int::from(-1).wrap_unsigned(width)),
    };
    Ok(match name {
        "add" | "sub" | "mul" => checked(exact(name, lhs, rhs)),
        "shl" => shifted_left().and_then(checked),
        "lshr" => shifted_right(&lhs.unsigned),
        "ashr" => shifted_right(&lhs.signed),
        "and" => Some(&lhs.unsigned & &rhs.unsigned),
        "nand" => Some(&(&lhs.unsigned & &rhs.unsigned) ^ &Int::from(-1)),
        "or" if has_flag(step, "isDisjoint") && !(&lhs.unsigned & &rhs.unsigned).is_zero() => None,
        "or" => Some(&lhs.unsigned | &rhs.unsigned),
        "xor" => Some(&lhs.unsigned ^ &rhs.unsigned),
        "smax" => Some((&lhs.signed).max(&rhs.signed).clone()),
        "smin" => Some((&lhs.signed).min(&rhs.signed).clone()),
        "umax" => Some((&lhs.unsigned).max(&rhs.unsigned).clone()),
        "umin" => Some((&lhs.unsigned).min(&rhs.unsigned).clone()),
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            Some(saturated(exact(&name[1..4], lhs, rhs)))
        }
        "sshl.sat" | "ushl.sat" => shifted_left().map(saturated),
        "uinc_wrap" if lhs.unsigned >= rhs.unsigned => Some(Int::ZERO),
        "uinc_wrap" => Some(&lhs.unsigned + &Int::from(1)),
        "udec_wrap" if lhs.unsigned.is_zero() || lhs.unsigned > rhs.unsigned => {
            Some(rhs.unsigned.clone())
        }
        "udec_wrap" => Some(&lhs.unsigned - &Int::from(1)),
        "usub_cond" if lhs.unsigned < rhs.unsigned => Some(lhs.unsigned.clone()),
        "usub_cond" => Some(&lhs.unsigned - &rhs.unsigned),
        _ => return Err(unsupported(step, "has no semantics on integers")),
    })
}

fn two_operands(step: &mut Step<'_, '_>, width: u32) -> Result<Option<(Bits, Bits)>, Halt> {
    let operands = step.operands();
    if operands.iter().any(Datum::is_indefinite) {
        return Ok(None);
    }
    Ok(bits(step, &operands[0], width)?.zip(bits(step, &operands[1], width)?))
}

/// One lane of the flag of an intrinsic such as `sadd.with.overflow`.
pub(super) fn overflows(step: &mut Step<'_, '_>, name: &str, width: u32) -> Result<Datum, Halt> {
    let Some((lhs, rhs)) = two_operands(step, width)? else { return Ok(Datum::Poison) };
    let Bits { signed, unsigned } = exact(&name[1..4], &lhs, &rhs);
    let fits = match name.starts_with('s') {
        true => signed.wrap_signed(width) == signed,
        false => unsigned.wrap_unsigned(width) == unsigned,
    };
    Ok((!fits).into())
}

/// One lane of `scmp` or `ucmp`.
pub(super) fn compare_three_ways(step: &mut Step<'_, '_>, name: &str) -> Result<Datum, Halt> {
    let Some((lhs, rhs)) = two_operands(step, operand_width(step)?)? else {
        return Ok(Datum::Poison);
    };
    let order =
        if name == "scmp" { lhs.signed.cmp(&rhs.signed) } else { lhs.unsigned.cmp(&rhs.unsigned) };
    Ok(step.int(scalar_type(step.ir(), step.result_type(0)), order as i8))
}

/// One lane of a comparison of two integers or pointers of `width` bits.
pub(super) fn compare(
    step: &mut Step<'_, '_>,
    predicate: ICmpPredicate,
    width: u32,
) -> Result<Datum, Halt> {
    use ICmpPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let operands = step.operands();
    let order = match addresses::order(step, predicate, &operands[0], &operands[1])? {
        Some(order) => order,
        None => match two_operands(step, width)? {
            Some((lhs, rhs)) if matches!(predicate, Slt | Sle | Sgt | Sge) => {
                lhs.signed.cmp(&rhs.signed)
            }
            Some((lhs, rhs)) => lhs.unsigned.cmp(&rhs.unsigned),
            None => return Ok(Datum::Poison),
        },
    };
    Ok(Datum::from(match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Slt | Ult => order.is_lt(),
        Sle | Ule => order.is_le(),
        Sgt | Ugt => order.is_gt(),
        Sge | Uge => order.is_ge(),
    }))
}
