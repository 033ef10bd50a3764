//! Patterns on sums, products and bitwise ops.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, Int, Ir, Op, Type, Value};

use super::{constant, number, promises, replace_promising};
use crate::arith::fold::{input_of, operands_of, pair};
use crate::arith::*;
use crate::rewrite::{replace, require, value};

/// `x + offset`, or `offset - x`.
struct Offset {
    x: Value,
    is_negated: bool,
    /// The constant operand.
    constant: Int,
    /// Whether the offset is the negation of that.
    is_subtracted: bool,
}

impl Offset {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let is_difference = op.is::<SubIOp>(ir);
        require(is_difference || op.is::<AddIOp>(ir))?;
        let (lhs, rhs) = pair(ir, op)?;
        Some(match number(ir, rhs) {
            Some(constant) => {
                Self { x: lhs, is_negated: false, constant, is_subtracted: is_difference }
            }
            None => Self {
                x: rhs,
                is_negated: is_difference,
                constant: number(ir, lhs)?,
                is_subtracted: false,
            },
        })
    }

    /// The offset, with the constant read as `promise` reads numbers.
    fn offset(&self, promise: Overflow, width: u32) -> Int {
        let constant = read_as(promise, &self.constant, width);
        if self.is_subtracted { -constant } else { constant }
    }
}

/// The low `width` bits of `int`, as the signed or unsigned number that `promise` is about.
fn read_as(promise: Overflow, int: &Int, width: u32) -> Int {
    match promise {
        Overflow::Nsw => int.wrap_signed(width),
        Overflow::Nuw => int.wrap_unsigned(width),
    }
}

/// Two sums or differences with constants are one.
pub(super) fn merge_offsets(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let outer = Offset::of(b, op)?;
    let source = outer.x.defining_op(b).filter(|&source| source != op)?;
    let inner = Offset::of(b, source)?;
    let width = numbers::width(b, outer.x.ty(b));
    let is_negated = inner.is_negated != outer.is_negated;
    let is_subtracted = inner.is_subtracted && outer.is_subtracted;
    let merged = |promise| {
        let first = inner.offset(promise, width);
        let second = outer.offset(promise, width);
        let offset = if outer.is_negated { second - first } else { second + first };
        if is_subtracted { -offset } else { offset }
    };
    // If neither op wraps and the new constant does not, the new op has the same exact result.
    let is_exact =
        |&promise: &Overflow| merged(promise) == read_as(promise, &merged(promise), width);
    let flags = (promises(b, op) & promises(b, source)).iter().filter(is_exact).collect();
    let merged = constant(b, outer.x, merged(Overflow::Nsw))?;
    if is_negated {
        replace_promising::<SubIOp>(b, op, (merged, inner.x), flags)
    } else if is_subtracted {
        replace_promising::<SubIOp>(b, op, (inner.x, merged), flags)
    } else {
        replace_promising::<AddIOp>(b, op, (inner.x, merged), flags)
    }
}

/// `x + y * -1` is `x - y`.
pub(super) fn add_negated(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op)?;
    for (x, product) in [(lhs, rhs), (rhs, lhs)] {
        if let Some((y, factor)) = operands_of::<MulIOp>(b, product)
            && number(b, factor) == Some(Int::from(-1))
        {
            // Read as unsigned, the factor is not -1.
            let flags = promises(b, op) & promises(b, product.defining_op(b)?);
            return replace_promising::<SubIOp>(b, op, (x, y), flags & Overflow::Nsw.into());
        }
    }
    None
}

/// `(x - y) - x` is `0 - y`.
pub(super) fn subtract_minuend(b: &mut OpBuilder<'_>, op: SubIOp) -> Option<()> {
    let (x, y) = operands_of::<SubIOp>(b, op.lhs(b))?;
    require(x == op.rhs(b))?;
    let flags = promises(b, op) & promises(b, op.lhs(b).defining_op(b)?);
    let zero = constant(b, op.result(b), 0)?;
    replace_promising::<SubIOp>(b, op, (zero, y), flags)
}

/// Two products with constants are one.
pub(super) fn merge_factors(b: &mut OpBuilder<'_>, op: MulIOp) -> Option<()> {
    let (product, outer) = pair(b, *op)?;
    let (x, inner) = operands_of::<MulIOp>(b, product)?;
    require(product != op.result(b))?;
    let factor = number(b, outer)? * number(b, inner)?;
    // If the new factor wraps, the promises leave only an `x` of zero, for which they still hold.
    // The exception is -1 times the negation of the least signed number.
    let mut flags = promises(b, op) & promises(b, product.defining_op(b)?);
    let width = numbers::width(b, x.ty(b));
    if factor.magnitude_bits() == width.into() && factor == Int::from(1) << width.saturating_sub(1)
    {
        flags = flags & Overflow::Nuw.into();
    }
    let factor = constant(b, op.result(b), factor)?;
    replace_promising::<MulIOp>(b, op, (x, factor), flags)
}

/// A bitwise op on two values that were widened alike can come before the widening.
pub(super) fn before_extension<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: Op) -> Option<()>
where
    (Value, Value): BuildArgs<O>,
{
    let (operands, is_signed) = unextended(b, op)?;
    let (ty, narrow): (Type, _) = (op.result_at(b, 0).ty(b), value::<O>(b, op.loc(b), operands));
    if is_signed {
        replace::<ExtSIOp>(b, op, (ty, narrow))
    } else {
        replace::<ExtUIOp>(b, op, (ty, narrow))
    }
}

/// What both operands were widened from, if that was alike, and whether it copied the sign.
pub(super) fn unextended(ir: &Ir, op: Op) -> Option<((Value, Value), bool)> {
    let (lhs, rhs) = pair(ir, op)?;
    let signed = input_of::<ExtSIOp>(ir, lhs).zip(input_of::<ExtSIOp>(ir, rhs));
    let (x, y) =
        signed.or_else(|| input_of::<ExtUIOp>(ir, lhs).zip(input_of::<ExtUIOp>(ir, rhs)))?;
    (x.ty(ir) == y.ty(ir)).then_some(((x, y), signed.is_some()))
}

/// An extended op whose second result is unused is the plain op `O`.
pub(super) fn low_half_alone<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: Op) -> Option<()>
where
    (Value, Value): BuildArgs<O>,
{
    require(!op.result_at(b, 1).is_used(b))?;
    let operands = pair(b, op)?;
    let old = op.result_at(b, 0);
    let low = value::<O>(b, op.loc(b), operands);
    b.replace_all_uses(old, low);
    b.erase_op(op);
    Some(())
}

/// The high half of `x * 1` is the sign of `x`.
pub(super) fn signed_product_with_one(b: &mut OpBuilder<'_>, op: MulSIExtendedOp) -> Option<()> {
    require(
        number(b, op.rhs(b))? == Int::from(1) && casts::fixed_width(b, op.low(b).ty(b)).is_some(),
    )?;
    let x = op.lhs(b);
    let loc = op.loc(b);
    let zero = constant(b, op.high(b), 0)?;
    let ty = x.ty(b);
    let is_negative = value::<CmpIOp>(b, loc, (CmpIPredicate::Slt, x, zero));
    let high = value::<ExtSIOp>(b, loc, (ty, is_negative));
    b.replace_op(op, [x, high]);
    Some(())
}
