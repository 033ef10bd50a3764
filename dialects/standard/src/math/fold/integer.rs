//! Folds of functions on integers.

use regionir_ir::interfaces::{Fold, Folded};
use regionir_ir::{Attr, Int, Ir, Op};

use super::evaluate::{folds, on_numbers};
use crate::arith::numbers::unsigned;
use crate::arith::types::bit_width;
use crate::math::ops::{AbsIOp, CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp, IPowIOp};

/// A power of wider integers is not folded, as it takes up to two products for each bit.
const MAX_POWER_WIDTH: u32 = 1024;

folds! { |ir, op, operands|
    AbsIOp => unary(ir, op, operands, absolute),
    CountLeadingZerosOp => unary(ir, op, operands, leading_zeros),
    CountTrailingZerosOp => unary(ir, op, operands, trailing_zeros),
    CtPopOp => unary(ir, op, operands, set_bits),
    IPowIOp => on_numbers(ir, op, operands, &|pair| power(&pair[0], &pair[1], width(ir, op))),
}

fn width(ir: &Ir, op: Op) -> u32 {
    bit_width(ir, op, op.result_at(ir, 0).ty(ir))
}

/// Applies `rule`, which takes a signed number and its width.
fn unary(
    ir: &Ir,
    op: Op,
    operands: &[Option<Attr>],
    rule: fn(&Int, u32) -> Option<Int>,
) -> Option<Folded> {
    on_numbers(ir, op, operands, &|inputs| rule(&inputs[0], width(ir, op)))
}

fn absolute(int: &Int, _: u32) -> Option<Int> {
    Some(if int.is_negative() { -int.clone() } else { int.clone() })
}

fn leading_zeros(int: &Int, width: u32) -> Option<Int> {
    Some(if int.is_negative() {
        Int::ZERO
    } else {
        (u64::from(width) - int.magnitude_bits()).into()
    })
}

fn trailing_zeros(int: &Int, width: u32) -> Option<Int> {
    let lowest_set_bit = int & &-int.clone();
    Some(if int.is_zero() { width.into() } else { (lowest_set_bit.magnitude_bits() - 1).into() })
}

fn set_bits(int: &Int, width: u32) -> Option<Int> {
    let bytes = unsigned(int, width)?.to_le_bytes();
    Some(bytes.iter().map(|byte| byte.count_ones()).sum::<u32>().into())
}

/// Returns `None` for a negative power of zero, which is a division by zero.
fn power(base: &Int, exponent: &Int, width: u32) -> Option<Int> {
    let one = Int::from(1);
    let is_odd = |int: &Int| !(int & &one).is_zero();
    if exponent.is_negative() {
        return match base.to::<i8>() {
            Some(0) => None,
            Some(-1) if is_odd(exponent) => Some(base.clone()),
            Some(-1 | 1) => Some(one.clone()),
            _ => Some(Int::ZERO),
        };
    }
    if width > MAX_POWER_WIDTH {
        return None;
    }

    let mut result = one.clone();
    let mut square = base.clone();
    let mut remaining = exponent.clone();
    while !remaining.is_zero() {
        if is_odd(&remaining) {
            result = (&result * &square).wrap_signed(width);
        }
        square = (&square * &square).wrap_signed(width);
        remaining = remaining >> 1;
    }
    Some(result)
}
