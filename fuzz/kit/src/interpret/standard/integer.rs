//! The arith ops on integers, computed without bounds and then wrapped.

use regionir::dialects::arith::{self, CmpIPredicate, Overflow, OverflowAttr};
use regionir::prelude::*;

use crate::interpret::datum::int_width;
use crate::interpret::machine::Data;
use crate::interpret::{Datum, Halt, Step};

/// The two numbers that the bits of an integer may mean.
struct Bits {
    signed: Int,
    unsigned: Int,
}

#[derive(Clone, Copy, PartialEq)]
enum Quotient {
    TowardZero,
    Down,
    Up,
    Remainder,
}

pub(super) fn evaluate(step: &Step<'_, '_>, name: &str) -> Option<Data> {
    let ir = step.ir();
    let op = step.op();
    let width = int_width(ir, step.operand_type(0))?;
    let bits = |datum: &Datum| {
        let int = datum.as_int()?;
        Some(Bits { signed: int.wrap_signed(width), unsigned: int.wrap_unsigned(width) })
    };
    let a = bits(step.operands().first()?);
    let b = bits(step.operands().last()?);

    let division = match name {
        "divsi" | "divui" => Some(Quotient::TowardZero),
        "floordivsi" => Some(Quotient::Down),
        "ceildivsi" | "ceildivui" => Some(Quotient::Up),
        "remsi" | "remui" => Some(Quotient::Remainder),
        _ => None,
    };
    let results = match (division, a, b) {
        (Some(kind), a, b) => {
            let is_signed = name.ends_with("si");
            let read = |it: Bits| if is_signed { it.signed } else { it.unsigned };
            match divide(step, kind, width, a.map(read), b.map(read)) {
                Ok(result) => vec![result],
                Err(halt) => return Some(Err(halt)),
            }
        }
        (None, Some(a), Some(b)) => compute(step, name, width, &a, &b)?,
        _ => vec![None; op.results(ir).len()],
    };
    let datum = |(result, ty)| Option::map_or(result, Datum::Poison, |it| Datum::int(ir, ty, it));
    Some(Ok(results.into_iter().zip(op.result_types(ir)).map(datum).collect()))
}

fn is_exact(step: &Step<'_, '_>) -> bool {
    step.op().attr(step.ir(), "isExact").is_some()
}

/// `None` is poison, here and below.
fn divide(
    step: &Step<'_, '_>,
    kind: Quotient,
    width: u32,
    dividend: Option<Int>,
    divisor: Option<Int>,
) -> Result<Option<Int>, Halt> {
    let undefined = |what| Err(step.machine.undefined(step.op(), what));
    let Some(divisor) = divisor else { return undefined("divides by poison") };
    if divisor.is_zero() {
        return undefined("divides by zero");
    }
    let least = -(Int::from(1) << (width - 1));
    if divisor == Int::from(-1) && dividend.as_ref().is_none_or(|it| *it == least) {
        return undefined("overflows");
    }
    let Some(dividend) = dividend else { return Ok(None) };
    let quotient = &dividend / &divisor;
    let remainder = &dividend % &divisor;
    let is_below_zero = dividend.is_negative() != divisor.is_negative();
    Ok(match kind {
        Quotient::Remainder => Some(remainder),
        _ if remainder.is_zero() => Some(quotient),
        Quotient::TowardZero if is_exact(step) => None,
        Quotient::Down if is_below_zero => Some(quotient - Int::from(1)),
        Quotient::Up if !is_below_zero => Some(quotient + Int::from(1)),
        _ => Some(quotient),
    })
}

fn compute(
    step: &Step<'_, '_>,
    name: &str,
    width: u32,
    a: &Bits,
    b: &Bits,
) -> Option<Vec<Option<Int>>> {
    let ir = step.ir();
    let op = step.op();
    let result_width = int_width(ir, step.result_type(0))?;
    // Takes the true result under both readings of the operands.
    let promised = |signed: Int, unsigned: Int| {
        let flags = op.attr(ir, "overflowFlags").and_then(|it| it.downcast::<OverflowAttr>(ir));
        let flags = flags.unwrap_or_default().flags;
        let is_broken = flags.contains(Overflow::Nsw) && signed.wrap_signed(result_width) != signed
            || flags.contains(Overflow::Nuw) && unsigned.wrap_unsigned(result_width) != unsigned;
        (!is_broken).then_some(signed)
    };
    let shift = b.unsigned.to::<u32>().filter(|&by| by < width);
    let shifted_right = |value: &Int| {
        let result = value.clone() >> shift?;
        (!is_exact(step) || result.clone() << shift? == *value).then_some(result)
    };
    let halves = |product: Int| Some(vec![Some(product.clone()), Some(product >> width)]);

    let result = match name {
        "addi" => promised(&a.signed + &b.signed, &a.unsigned + &b.unsigned),
        "subi" => promised(&a.signed - &b.signed, &a.unsigned - &b.unsigned),
        "muli" => promised(&a.signed * &b.signed, &a.unsigned * &b.unsigned),
        "shli" => shift.and_then(|by| promised(a.signed.clone() << by, a.unsigned.clone() << by)),
        "shrsi" => shifted_right(&a.signed),
        "shrui" => shifted_right(&a.unsigned),
        "andi" => Some(&a.unsigned & &b.unsigned),
        "ori" => Some(&a.unsigned | &b.unsigned),
        "xori" => Some(&a.unsigned ^ &b.unsigned),
        "maxsi" => Some((&a.signed).max(&b.signed).clone()),
        "minsi" => Some((&a.signed).min(&b.signed).clone()),
        "maxui" => Some((&a.unsigned).max(&b.unsigned).clone()),
        "minui" => Some((&a.unsigned).min(&b.unsigned).clone()),
        "extsi" | "index_cast" => Some(a.signed.clone()),
        "extui" | "index_castui" | "bitcast" => Some(a.unsigned.clone()),
        "trunci" => promised(a.signed.clone(), a.unsigned.clone()),
        "cmpi" => {
            let holds = compare(op.cast::<arith::CmpIOp>(ir)?.predicate(ir), a, b);
            Some(Int::from(i64::from(holds)))
        }
        "addui_extended" => return halves(&a.unsigned + &b.unsigned),
        "mului_extended" => return halves(&a.unsigned * &b.unsigned),
        "mulsi_extended" => return halves(&a.signed * &b.signed),
        _ => return None,
    };
    Some(vec![result])
}

fn compare(predicate: CmpIPredicate, a: &Bits, b: &Bits) -> bool {
    let signed = a.signed.cmp(&b.signed);
    let unsigned = a.unsigned.cmp(&b.unsigned);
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
