//! Patterns on conversions.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, FloatFormat, Int, Ir, Op, Type, Unit, Value};

use super::{number, promises, replace_promising};
use crate::arith::casts::scalar;
use crate::arith::fold::float::{holds_floats, holds_integers, rounds_only_overflows};
use crate::arith::fold::{input_of, operands_of};
use crate::arith::*;
use crate::rewrite::{replace, require};

fn width(ir: &Ir, value: Value) -> u32 {
    numbers::width(ir, value.ty(ir))
}

fn format(ir: &Ir, value: Value) -> Option<FloatFormat> {
    scalar(ir, value.ty(ir)).float_format(ir)
}

/// The op can do the work of an `O` before it too.
pub(super) fn skip<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let input = op.operand_at(b, 0);
    let source = input_of::<O>(b, input).filter(|&source| source != input)?;
    b.set_operand(op, 0, source);
    Some(())
}

/// Two bitcasts are one, unless they pass a memref between different sizes by way of an unknown one.
pub(super) fn bitcast_once(b: &mut OpBuilder<'_>, op: BitcastOp) -> Option<()> {
    let source = input_of::<BitcastOp>(b, op.input(b))?;
    require(source.ty(b).is_shape_compatible(b, op.result(b).ty(b)))?;
    skip::<BitcastOp>(b, *op)
}

/// What was filled with zeros has no sign to copy.
pub(super) fn extend_unsigned(b: &mut OpBuilder<'_>, op: ExtSIOp) -> Option<()> {
    replace::<ExtUIOp>(b, op, (op.result(b).ty(b), input_of::<ExtUIOp>(b, op.input(b))?))
}

pub(super) fn truncate_once(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()> {
    let first = op.input(b).defined_by::<TruncIOp>(b)?;
    // A `nuw` on the second says that its input is not negative. With `nsw`, the first one's input
    // is that same number, so the first does not wrap as unsigned either.
    let mut proven = promises(b, first);
    if proven.contains(Overflow::Nsw) {
        proven = proven | Overflow::Nuw;
    }
    let flags = promises(b, op) & proven;
    replace_promising::<TruncIOp>(b, op, (op.result(b).ty(b), first.input(b)), flags)
}

/// Widening with `O` and then narrowing is one or the other.
pub(super) fn truncate_extended<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()>
where
    (Type, Value): BuildArgs<O>,
{
    let source = input_of::<O>(b, op.input(b))?;
    let result = op.result(b);
    let args = (result.ty(b), source);
    let from = width(b, source);
    let to = width(b, result);
    require(from != to)?;
    if from < to {
        return replace::<O>(b, op, args);
    }
    // The flags hold on, as the bits that are dropped now were dropped before.
    b.set_operand(op, 0, source);
    Some(())
}

/// The value that `op` takes the top bits of, by way of the shift `O`, and the distance of that.
fn top_bits<O: DeclaredOp>(ir: &Ir, op: TruncIOp) -> Option<(Value, Value)> {
    let dropped = Int::from(width(ir, op.input(ir)) - width(ir, op.result(ir)));
    operands_of::<O>(ir, op.input(ir)).filter(|&(_, by)| number(ir, by) == Some(dropped))
}

/// It does not matter what a shift fills with, if just that is cut off.
pub(super) fn shift_unsigned(b: &mut OpBuilder<'_>, op: TruncIOp) -> Option<()> {
    let operands = top_bits::<ShRSIOp>(b, op)?;
    let is_exact = op.input(b).defined_by::<ShRSIOp>(b)?.is_exact(b);
    let shift = b.create::<ShRUIOp>(op.loc(b), operands);
    if is_exact {
        b.set_property(shift, ShRUIOp::IS_EXACT, Unit);
    }
    // The bits that are dropped are now zeros, which need not be copies of the sign.
    let flags = promises(b, op) & Overflow::Nuw.into();
    replace_promising::<TruncIOp>(b, op, (op.result(b).ty(b), shift.result(b)), flags)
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

/// If widening a float loses nothing, narrowing it afterwards is one conversion.
pub(super) fn truncate_widened(b: &mut OpBuilder<'_>, op: TruncFOp) -> Option<()> {
    let source = input_of::<ExtFOp>(b, op.input(b))?;
    let from = format(b, source)?;
    let to = format(b, op.result(b))?;
    require(holds_floats(format(b, op.input(b))?, from))?;
    if from.width() > to.width() {
        b.set_operand(op, 0, source);
        return Some(());
    }
    require(from.width() < to.width() && holds_floats(to, from))?;
    replace::<ExtFOp>(b, op, (op.result(b).ty(b), source))
}

/// If `O` makes a float of an integer without rounding that shows, it can round to the narrower
/// format itself.
pub(super) fn truncate_converted<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: TruncFOp) -> Option<()>
where
    (Type, Value): BuildArgs<O>,
{
    let int = input_of::<O>(b, op.input(b))?;
    require(matches!(op.rounding(b), None | Some(RoundingMode::ToNearestEven)))?;
    let is_signed = op.input(b).defined_by::<SIToFPOp>(b).is_some();
    let magnitude_bits = width(b, int).saturating_sub(is_signed.into());
    let between = format(b, op.input(b))?;
    let to = format(b, op.result(b))?;
    require(holds_integers(between, magnitude_bits) || rounds_only_overflows(between, to))?;
    replace::<O>(b, op, (op.result(b).ty(b), int))
}
