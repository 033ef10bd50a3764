//! The arith ops on integers, computed exactly and then wrapped to the width of the result.

use regionir::dialects::arith::{self, CmpIPredicate, Overflow, OverflowAttr};
use regionir::dialects::index;
use regionir::prelude::*;

use crate::interpret::machine::Evaluation;
use crate::interpret::{Datum, Halt, Step};

/// An integer, or `None` for poison.
type IntOrPoison = Option<Int>;

/// The two numbers that the bits of an integer may mean.
struct Bits {
    signed: Int,
    unsigned: Int,
}

/// What a division gives: its quotient, rounded in some direction, or its remainder.
#[derive(Clone, Copy, PartialEq)]
enum Division {
    TowardZero,
    Down,
    Up,
    Remainder,
}

pub(super) fn evaluate(step: &Step<'_, '_>, name: &str) -> Option<Evaluation> {
    let ir = step.ir();
    let op = step.op();
    let width = step.width(step.operand_type(0))?;
    let bits = |datum: &Datum| {
        let int = datum.as_int()?;
        Some(Bits { signed: int.wrap_signed(width), unsigned: int.wrap_unsigned(width) })
    };
    // For a unary op, `lhs` and `rhs` are the same operand.
    let lhs = bits(step.operands().first()?);
    let rhs = bits(step.operands().last()?);

    let division = match name {
        "divsi" | "divui" => Some(Division::TowardZero),
        "floordivsi" => Some(Division::Down),
        "ceildivsi" | "ceildivui" => Some(Division::Up),
        "remsi" | "remui" => Some(Division::Remainder),
        _ => None,
    };
    let results = match (division, lhs, rhs) {
        (Some(kind), lhs, rhs) => {
            let is_signed = name.ends_with("si");
            let read = |bits: Bits| if is_signed { bits.signed } else { bits.unsigned };
            match divide(step, kind, width, lhs.map(read), rhs.map(read)) {
                Ok(result) => vec![result],
                Err(halt) => return Some(Err(halt)),
            }
        }
        (None, Some(lhs), Some(rhs)) => compute(step, name, width, &lhs, &rhs)?,
        _ => vec![None; op.results(ir).len()],
    };

    let datum = |(result, ty): (IntOrPoison, Type)| match result {
        Some(int) => step.int(ty, int),
        None => Datum::Poison,
    };
    Some(Ok(results.into_iter().zip(op.result_types(ir)).map(datum).collect()))
}

fn is_exact(step: &Step<'_, '_>) -> bool {
    step.op().attr(step.ir(), "isExact").is_some()
}

fn divide(
    step: &Step<'_, '_>,
    kind: Division,
    width: u32,
    dividend: IntOrPoison,
    divisor: IntOrPoison,
) -> Result<IntOrPoison, Halt> {
    let undefined = |what| Err(step.machine.undefined(step.op(), what));
    let Some(divisor) = divisor else { return undefined("divides by poison") };
    if divisor.is_zero() {
        return undefined("divides by zero");
    }
    let min = -(Int::from(1) << (width - 1));
    if divisor == Int::from(-1) && dividend.as_ref().is_none_or(|dividend| *dividend == min) {
        return undefined("overflows");
    }
    let Some(dividend) = dividend else { return Ok(None) };
    let quotient = &dividend / &divisor;
    let remainder = &dividend % &divisor;
    let is_below_zero = dividend.is_negative() != divisor.is_negative();
    Ok(match kind {
        Division::Remainder => Some(remainder),
        _ if remainder.is_zero() => Some(quotient),
        Division::TowardZero if is_exact(step) => None,
        Division::Down if is_below_zero => Some(quotient - Int::from(1)),
        Division::Up if !is_below_zero => Some(quotient + Int::from(1)),
        _ => Some(quotient),
    })
}

/// The results of the op `name`, which is not a division, on operands that are not poison.
fn compute(
    step: &Step<'_, '_>,
    name: &str,
    width: u32,
    lhs: &Bits,
    rhs: &Bits,
) -> Option<Vec<IntOrPoison>> {
    let ir = step.ir();
    let op = step.op();
    let result_width = step.width(step.result_type(0))?;
    // Takes the exact result under both readings of the operands, and applies `nsw` and `nuw`.
    let check_overflow = |signed: Int, unsigned: Int| {
        let attr = op.attr(ir, "overflowFlags").and_then(|attr| attr.downcast::<OverflowAttr>(ir));
        let flags = attr.unwrap_or_default().flags;
        let violates_nsw =
            flags.contains(Overflow::Nsw) && signed.wrap_signed(result_width) != signed;
        let violates_nuw =
            flags.contains(Overflow::Nuw) && unsigned.wrap_unsigned(result_width) != unsigned;
        if violates_nsw || violates_nuw { None } else { Some(signed) }
    };
    // A shift by the width or more gives poison.
    let shift_amount = rhs.unsigned.to::<u32>().filter(|&amount| amount < width);
    let shifted_right = |value: &Int| {
        let amount = shift_amount?;
        let result = value.clone() >> amount;
        let loses_bits = result.clone() << amount != *value;
        if loses_bits && is_exact(step) { None } else { Some(result) }
    };
    let low_and_high = |product: Int| Some(vec![Some(product.clone()), Some(product >> width)]);

    let result = match name {
        "addi" => check_overflow(&lhs.signed + &rhs.signed, &lhs.unsigned + &rhs.unsigned),
        "subi" => check_overflow(&lhs.signed - &rhs.signed, &lhs.unsigned - &rhs.unsigned),
        "muli" => check_overflow(&lhs.signed * &rhs.signed, &lhs.unsigned * &rhs.unsigned),
        "shli" => shift_amount.and_then(|amount| {
            check_overflow(lhs.signed.clone() << amount, lhs.unsigned.clone() << amount)
        }),
        "shrsi" => shifted_right(&lhs.signed),
        "shrui" => shifted_right(&lhs.unsigned),
        "andi" => Some(&lhs.unsigned & &rhs.unsigned),
        "ori" => Some(&lhs.unsigned | &rhs.unsigned),
        "xori" => Some(&lhs.unsigned ^ &rhs.unsigned),
        "maxsi" => Some((&lhs.signed).max(&rhs.signed).clone()),
        "minsi" => Some((&lhs.signed).min(&rhs.signed).clone()),
        "maxui" => Some((&lhs.unsigned).max(&rhs.unsigned).clone()),
        "minui" => Some((&lhs.unsigned).min(&rhs.unsigned).clone()),
        "extsi" | "index_cast" => Some(lhs.signed.clone()),
        "extui" | "index_castui" | "bitcast" => Some(lhs.unsigned.clone()),
        "trunci" => check_overflow(lhs.signed.clone(), lhs.unsigned.clone()),
        "cmpi" => {
            let predicate = match op.cast::<index::CmpOp>(ir) {
                Some(comparison) => comparison.predicate(ir).predicate,
                None => op.cast::<arith::CmpIOp>(ir)?.predicate(ir),
            };
            let holds = compare(predicate, lhs, rhs);
            Some(Int::from(i64::from(holds)))
        }
        "addui_extended" => return low_and_high(&lhs.unsigned + &rhs.unsigned),
        "mului_extended" => return low_and_high(&lhs.unsigned * &rhs.unsigned),
        "mulsi_extended" => return low_and_high(&lhs.signed * &rhs.signed),
        _ => return None,
    };
    Some(vec![result])
}

fn compare(predicate: CmpIPredicate, lhs: &Bits, rhs: &Bits) -> bool {
    let signed = lhs.signed.cmp(&rhs.signed);
    let unsigned = lhs.unsigned.cmp(&rhs.unsigned);
    match predicate {
        CmpIPredicate::Eq => signed.is_eq(),
        CmpIPredicate::Ne => signed.is_ne(),
        CmpIPredicate::Slt => signed.is_lt(),
        CmpIPredicate::Sle => signed.is_le(),
        CmpIPredicate::Sgt => signed.is_gt(),
        CmpIPredicate::Sge => signed.is_ge(),
        CmpIPredicate::Ult => unsigned.is_lt(),
        CmpIPredicate::Ule => unsigned.is_le(),
        CmpIPredicate::Ugt => unsigned.is_gt(),
        CmpIPredicate::Uge => unsigned.is_ge(),
    }
}
