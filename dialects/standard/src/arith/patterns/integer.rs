//! Patterns on sums, products and bitwise ops.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, Int, Ir, Op, Type, Value};

use super::{constant, number, pair};
use crate::arith::fold::{input_of, operands_of};
use crate::arith::*;
use crate::rewrite::{replace, require, value};

/// `x + offset`, or `offset - x`.
struct Offset {
    x: Value,
    is_negated: bool,
    offset: Int,
}

impl Offset {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let is_sum = op.is::<AddIOp>(ir);
        require(is_sum || op.is::<SubIOp>(ir))?;
        let (lhs, rhs) = pair(ir, op);
        Some(match number(ir, rhs) {
            Some(right) => {
                Self { x: lhs, is_negated: false, offset: if is_sum { right } else { -right } }
            }
            None => Self { x: rhs, is_negated: !is_sum, offset: number(ir, lhs)? },
        })
    }
}

/// Two sums or differences with constants are one.
pub(super) fn merge_offsets(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let outer = Offset::of(b, op)?;
    let source = outer.x.defining_op(b).filter(|&source| source != op)?;
    let Offset { x, is_negated, offset } = Offset::of(b, source)?;
    let offset = if outer.is_negated { outer.offset - offset } else { outer.offset + offset };
    if is_negated != outer.is_negated {
        let minuend = constant(b, outer.x, offset)?;
        replace::<SubIOp>(b, op, (minuend, x))
    } else if !is_negated && op.is::<SubIOp>(b) && source.is::<SubIOp>(b) {
        let subtrahend = constant(b, outer.x, -offset)?;
        replace::<SubIOp>(b, op, (x, subtrahend))
    } else {
        let addend = constant(b, outer.x, offset)?;
        replace::<AddIOp>(b, op, (x, addend))
    }
}

/// `x + y * -1` is `x - y`.
pub(super) fn add_negated(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op);
    let operands = [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(x, product)| {
        let (y, factor) = operands_of::<MulIOp>(b, product)?;
        (number(b, factor)? == Int::from(-1)).then_some((x, y))
    })?;
    replace::<SubIOp>(b, op, operands)
}

/// `(x - y) - x` is `0 - y`.
pub(super) fn subtract_minuend(b: &mut OpBuilder<'_>, op: SubIOp) -> Option<()> {
    let (x, y) = operands_of::<SubIOp>(b, op.lhs(b))?;
    require(x == op.rhs(b))?;
    let zero = constant(b, op.result(b), 0)?;
    replace::<SubIOp>(b, op, (zero, y))
}

/// Two products with constants are one.
pub(super) fn merge_factors(b: &mut OpBuilder<'_>, op: MulIOp) -> Option<()> {
    let (outer, (x, inner)) = (number(b, op.rhs(b))?, operands_of::<MulIOp>(b, op.lhs(b))?);
    require(op.lhs(b) != op.result(b))?;
    let factor = constant(b, op.result(b), outer * number(b, inner)?)?;
    replace::<MulIOp>(b, op, (x, factor))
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
    let (lhs, rhs) = pair(ir, op);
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
    let (old, low) = (op.result_at(b, 0), value::<O>(b, op.loc(b), pair(b, op)));
    b.replace_all_uses(old, low);
    b.erase_op(op);
    Some(())
}

/// The high half of `x * 1` is the sign of `x`.
pub(super) fn signed_product_with_one(b: &mut OpBuilder<'_>, op: MulSIExtendedOp) -> Option<()> {
    require(
        number(b, op.rhs(b))? == Int::from(1) && casts::fixed_width(b, op.low(b).ty(b)).is_some(),
    )?;
    let (x, loc, zero) = (op.lhs(b), op.loc(b), constant(b, op.high(b), 0)?);
    let (ty, is_negative) = (x.ty(b), value::<CmpIOp>(b, loc, (CmpIPredicate::Slt, x, zero)));
    let high = value::<ExtSIOp>(b, loc, (ty, is_negative));
    b.replace_op(op, [x, high]);
    Some(())
}
