//! The canonicalization patterns of arithmetic ops: the rewrites that make new ops.
//!
//! A new op keeps an overflow flag only where the ops that it replaces prove that promise, so no
//! result becomes poison that was not.

mod casts;
mod compare;
mod integer;

use regionir::OpBuilder;
use regionir_ir::{AttrValue, BuildArgs, DeclaredOp, Flags, Int, Ir, Op, OperationState, Value};

use self::casts::*;
use self::compare::*;
use self::integer::*;
use super::fold::{input_of, pair};
use super::*;
use crate::rewrite::{self, canonicalize, require};

canonicalize! {
    AddIOp => constant_last, merge_offsets, add_negated;
    SubIOp => merge_offsets, subtract_minuend;
    MulIOp => constant_last, merge_factors;
    AndIOp => constant_last, before_extension::<AndIOp>;
    OrIOp => constant_last, before_extension::<OrIOp>;
    XOrIOp => constant_last, negate_comparison, before_extension::<XOrIOp>;
    MaxSIOp | MaxUIOp | MinSIOp | MinUIOp | AddFOp | MaximumFOp | MinimumFOp | MaxNumFOp | MinNumFOp => constant_last;
    AddUIExtendedOp => constant_last, low_half_alone::<AddIOp>;
    MulUIExtendedOp => constant_last, low_half_alone::<MulIOp>;
    MulSIExtendedOp => constant_last, low_half_alone::<MulIOp>, signed_product_with_one;
    MulFOp => constant_last, cancel_negations;
    DivFOp => cancel_negations;
    CmpIOp => compare_constant_last, compare_unextended;
    CmpFOp => compare_as_integers;
    SelectOp => select_on_negation, select_nested, select_truth;
    ExtUIOp | IndexCastUIOp => skip::<ExtUIOp>;
    ExtSIOp => skip::<ExtSIOp>, extend_unsigned;
    IndexCastOp => skip::<ExtSIOp>;
    BitcastOp => bitcast_once;
    TruncIOp => truncate_once, truncate_extended::<ExtSIOp>, truncate_extended::<ExtUIOp>, shift_unsigned, high_half;
    TruncFOp => truncate_widened, truncate_converted::<SIToFPOp>, truncate_converted::<UIToFPOp>;
}

/// The overflows that `op` promises not to have.
fn promises(ir: &Ir, op: impl Into<Op>) -> Flags<Overflow> {
    let attr = op.into().attr(ir, AddIOp::OVERFLOW.name());
    attr.and_then(|attr| attr.downcast::<OverflowAttr>(ir)).unwrap_or_default().flags
}

/// Puts a new `O` that makes the promises `flags` in the place of `op`.
fn replace_promising<O: DeclaredOp>(
    b: &mut OpBuilder<'_>,
    op: impl Into<Op>,
    args: impl BuildArgs<O>,
    flags: Flags<Overflow>,
) -> Option<()> {
    let op = op.into();
    let mut state = OperationState::of::<O>(b, op.loc(b), args);
    if !flags.is_empty() {
        state.add_attr(b.named_attr(AddIOp::OVERFLOW.name(), OverflowAttr { flags }.to_attr(b)));
    }
    let new = b.create_op(&state);
    b.replace_op(op, new);
    Some(())
}

/// The number that a constant op gives `value` throughout.
fn number(ir: &Ir, value: Value) -> Option<Int> {
    numbers::uniform(ir, value.constant(ir))
}

/// Makes a constant of the type of `like`, unless the shape of that is not known.
fn constant(b: &mut OpBuilder<'_>, like: Value, number: impl Into<Int>) -> Option<Value> {
    let attr = numbers::splat(b, like.ty(b), number)?;
    Some(rewrite::value::<ConstantOp>(b, like.loc(b), attr))
}

/// Swaps the operands if only the first is a constant, so that other patterns need look in one place.
fn constant_last(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op)?;
    require(lhs.constant(b).is_some() && rhs.constant(b).is_none())?;
    b.set_operands(op, &[rhs, lhs]);
    Some(())
}

/// `-a * -b` is `a * b`, and so for a quotient.
fn cancel_negations(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let (lhs, rhs) = pair(b, op)?;
    let operands = [input_of::<NegFOp>(b, lhs)?, input_of::<NegFOp>(b, rhs)?];
    b.set_operands(op, &operands);
    Some(())
}
