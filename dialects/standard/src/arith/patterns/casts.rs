//! Patterns on conversions.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, Int, Ir, Op, Type, Value};

use super::number;
use crate::arith::fold::{input_of, operands_of};
use crate::arith::*;
use crate::rewrite::{replace, require};

fn width(ir: &Ir, value: Value) -> u32 {
    numbers::width(ir, value.ty(ir))
}

/// The op can do the work of an `O` before it too.
pub(super) fn skip<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let input = op.operand_at(b, 0);
    let source = input_of::<O>(b, input).filter(|&source| source != input)?;
    b.set_operand(op, 0, source);
    Some(())
}

/// What was filled with zeros has no sign to copy.
pub(super) fn extend_unsigned(b: &mut OpBuilder<'_>, op: ExtSIOp) -> Option<()> {
    replace::<ExtUIOp>(b, op, (op.result(b).ty(b), input_of::<ExtUIOp>(b, op.input(b))?))
}

pub(super) fn truncate_once(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()> {
    replace::<TruncIOp>(b, op, (op.result(b).ty(b), input_of::<TruncIOp>(b, op.input(b))?))
}

/// Widening with `O` and then narrowing is one or the other.
pub(super) fn truncate_extended<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()>
where
    (Type, Value): BuildArgs<O>,
{
    let (source, result) = (input_of::<O>(b, op.input(b))?, op.result(b));
    let (args, from, to) = ((result.ty(b), source), width(b, source), width(b, result));
    require(from != to)?;
    if from < to { replace::<O>(b, op, args) } else { narrow(b, op, source) }
}

fn narrow(b: &mut OpBuilder<'_>, op: TruncIOp, source: Value) -> Option<()> {
    replace::<TruncIOp>(b, op, (op.result(b).ty(b), source))
}

/// The value that `op` takes the top bits of, by way of the shift `O`, and the distance of that.
fn top_bits<O: DeclaredOp>(ir: &Ir, op: TruncIOp) -> Option<(Value, Value)> {
    let dropped = Int::from(width(ir, op.input(ir)) - width(ir, op.result(ir)));
    operands_of::<O>(ir, op.input(ir)).filter(|&(_, by)| number(ir, by) == Some(dropped))
}

/// It does not matter what a shift fills with, if just that is cut off.
pub(super) fn shift_unsigned(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()> {
    let operands = top_bits::<ShRSIOp>(b, op)?;
    let shifted = crate::rewrite::value::<ShRUIOp>(b, op.loc(b), operands);
    narrow(b, op, shifted)
}

/// The top half of a product of twice the width is what an extended product gives.
pub(super) fn high_half(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()> {
    let product = top_bits::<ShRUIOp>(b, op)?.0.defined_by::<MulIOp>(b)?;
    let ((x, y), is_signed) = super::unextended(b, *product)?;
    require(x.ty(b) == op.result(b).ty(b) && width(b, op.input(b)) == 2 * width(b, x))?;
    let loc = op.loc(b);
    let high = match is_signed {
        true => b.create::<MulSIExtendedOp>(loc, (x, y)).high(b),
        false => b.create::<MulUIExtendedOp>(loc, (x, y)).high(b),
    };
    b.replace_op(op, [high]);
    Some(())
}

/// Widening to `f32` or more loses nothing, so narrowing further afterwards can start before it.
pub(super) fn truncate_widened(b: &mut OpBuilder<'_>, op: TruncFOp) -> Option<()> {
    let source = input_of::<ExtFOp>(b, op.input(b)).filter(|_| width(b, op.input(b)) >= 32)?;
    require(width(b, source) > width(b, op.result(b)))?;
    b.set_operand(op, 0, source);
    Some(())
}
