//! Conversions between kinds and widths of numbers.

use std::cmp::Ordering;

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyFloat, FloatLike, IntegerLike, SignlessInteger, TypeConstraint};
use regionir_ir::interfaces::Fold;
use regionir_ir::{Context, Ir, Op, Result, Type, TypeKind};
use regionir_transforms::patterns::Canonicalize;

use super::{FastMathAttr, OverflowAttr, RoundingMode};
use crate::ensure;

macro_rules! casts {
    ($format:tt $fields:tt $($(#[$doc:meta])* $name:ident $signature:tt;)*) => {
        $(casts! { @one $(#[$doc])* $name $signature $format $fields })*
    };
    (
        @one $(#[$doc:meta])* $name:ident
        ($text:tt, $verify:ident $(, $from:ident => $to:ident)? $(; $($interface:ident),+)?)
        $format:tt { $($fields:tt)* }
    ) => {
        $(#[$doc])*
        #[op($text, pure, elementwise, format = $format, verify = $verify $(, implements($($interface),+))?)]
        pub struct $name {
            $(#[ty($from)])?
            input: Operand,
            $(#[ty($to)])?
            result: OpResult,
            $($fields)*
        }
    };
}

casts! {
    "$input attr-dict `:` type($input) `to` type($result)" {}
    /// Widens an integer, copying its sign.
    ExtSIOp("arith.extsi", widens, IntegerLike => IntegerLike; Fold, Canonicalize);
    /// Widens an integer, filling with zeros.
    ExtUIOp("arith.extui", widens, IntegerLike => IntegerLike; Fold, Canonicalize);
    /// The float nearest to a signed integer.
    SIToFPOp("arith.sitofp", keeps_shape, IntegerLike => FloatLike; Fold);
    /// The float nearest to an unsigned integer.
    UIToFPOp("arith.uitofp", keeps_shape, IntegerLike => FloatLike; Fold);
    /// Rounds a float toward zero, to a signed integer. One that does not fit gives poison.
    FPToSIOp("arith.fptosi", keeps_shape, FloatLike => IntegerLike; Fold);
    /// Rounds a float toward zero, to an unsigned integer. One that does not fit gives poison.
    FPToUIOp("arith.fptoui", keeps_shape, FloatLike => IntegerLike; Fold);
    /// Converts between `index` and an integer, copying the sign if that widens.
    IndexCastOp("arith.index_cast", crosses_index; Fold, Canonicalize);
    /// Converts between `index` and an integer, filling with zeros if that widens.
    IndexCastUIOp("arith.index_castui", crosses_index; Fold, Canonicalize);
    /// Reads the bits of an integer or float as another of the same width.
    BitcastOp("arith.bitcast", keeps_width; Fold, Canonicalize);
}

casts! {
    "$input (`overflow` `` $overflow^)? attr-dict `:` type($input) `to` type($result)"
    { #[default] #[rename("overflowFlags")] overflow: OverflowAttr, }
    /// Keeps the low bits of an integer.
    TruncIOp("arith.trunci", narrows, IntegerLike => IntegerLike; Fold, Canonicalize);
}

casts! {
    "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)"
    { fastmath: Option<FastMathAttr>, }
    /// Widens a float.
    ExtFOp("arith.extf", widens, FloatLike => FloatLike; Fold);
}

casts! {
    "$input ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)"
    { #[rename("roundingmode")] rounding: Option<RoundingMode>, fastmath: Option<FastMathAttr>, }
    /// Rounds a float to a narrower format.
    TruncFOp("arith.truncf", narrows, FloatLike => FloatLike; Fold, Canonicalize);
}

casts! {
    "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)"
    { #[ty(FloatLike)] scale: Operand, fastmath: Option<FastMathAttr>, }
    /// Widens a float, and multiplies it by the power of two in `scale`.
    ScalingExtFOp("arith.scaling_extf", widens, FloatLike => FloatLike);
}

casts! {
    "$input `,` $scale ($rounding^)? (`fastmath` `` $fastmath^)? attr-dict
     `:` type($input) `,` type($scale) `to` type($result)"
    {
        #[ty(FloatLike)] scale: Operand,
        #[rename("roundingmode")] rounding: Option<RoundingMode>,
        fastmath: Option<FastMathAttr>,
    }
    /// Divides a float by the power of two in `scale`, and rounds it to a narrower format.
    ScalingTruncFOp("arith.scaling_truncf", narrows, FloatLike => FloatLike);
}

/// The elements of a shaped type, or else the type itself.
pub(super) fn scalar(ctx: &Context, ty: Type) -> Type {
    ty.element_type(ctx).unwrap_or(ty)
}

/// The bits in an integer or float, or in each element. `index` has no fixed number.
pub(super) fn fixed_width(ctx: &Context, ty: Type) -> Option<u32> {
    let ty = scalar(ctx, ty);
    ty.int_width(ctx).or_else(|| Some(ty.float_format(ctx)?.width()))
}

/// The types of the elements that a cast takes and gives, if it changes nothing else.
fn element_types(ir: &Ir, op: Op) -> Result<(Type, Type)> {
    let from = op.operand_at(ir, 0).ty(ir);
    let to = op.result_at(ir, 0).ty(ir);
    let is_ranked = |ty: Type| ty.element_type(ir).is_none() || ty.shape(ir).is_some();
    ensure!(is_ranked(from) && is_ranked(to), op, ir, "cannot cast an unranked tensor or memref");
    let is_kept = match (from.kind(ir), to.kind(ir)) {
        (
            TypeKind::Tensor { shape, encoding, .. },
            TypeKind::Tensor { shape: other, encoding: others, .. },
        ) => (shape, encoding) == (other, others),
        (TypeKind::MemRef { .. }, TypeKind::MemRef { .. }) => from.is_shape_compatible(ir, to),
        _ => from.with_element_type(ir, ir.bool_type()) == to.with_element_type(ir, ir.bool_type()),
    };
    ensure!(is_kept, op, ir, "must give a result of the shape of its operand");
    Ok((scalar(ir, from), scalar(ir, to)))
}

fn keeps_shape(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    element_types(ir, op.into()).map(drop)
}

fn check_width(ir: &Ir, op: Op, wanted: Ordering, words: &str) -> Result<()> {
    let (from, to) = element_types(ir, op)?;
    let fits = fixed_width(ir, to).cmp(&fixed_width(ir, from)) == wanted;
    ensure!(
        fits,
        op,
        ir,
        "must give a type {words} '{}', but gives '{}'",
        from.display(ir),
        to.display(ir)
    );
    Ok(())
}

fn widens(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    check_width(ir, op.into(), Ordering::Greater, "wider than")
}

fn narrows(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    check_width(ir, op.into(), Ordering::Less, "narrower than")
}

fn keeps_width(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let (from, to) = element_types(ir, op)?;
    let has_bits = |ty| SignlessInteger::accepts(ir, ty) || AnyFloat::accepts(ir, ty);
    ensure!(
        has_bits(from) && has_bits(to),
        op,
        ir,
        "must cast between signless integers and floats"
    );
    check_width(ir, op, Ordering::Equal, "as wide as")
}

fn crosses_index(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let (from, to) = element_types(ir, op)?;
    let are = |index, int| index == ir.index_type() && SignlessInteger::accepts(ir, int);
    ensure!(
        are(from, to) || are(to, from),
        op,
        ir,
        "must cast between index and a signless integer"
    );
    Ok(())
}
