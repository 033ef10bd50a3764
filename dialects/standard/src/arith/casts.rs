//! Casts between kinds and widths of numbers.

use std::cmp::Ordering;

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyFloat, FloatLike, IntegerLike, SignlessInteger, TypeConstraint};
use regionir_ir::interfaces::Fold;
use regionir_ir::{Ir, Op, Result, Type, TypeKind};
use regionir_transforms::patterns::Canonicalize;

use super::types::{bool_like, fixed_width, scalar_type};
use super::{FastMathAttr, OverflowAttr, RoundingMode};
use crate::checks::ensure;

/// Declares casts. It takes their format, then their extra fields in braces, then for each op
/// `Name("name", verifier, InputConstraint => ResultConstraint; Interfaces)`. The constraints and
/// the interfaces may be left out.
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
    /// Rounds a float toward zero, to a signed integer. A value out of range gives poison.
    FPToSIOp("arith.fptosi", keeps_shape, FloatLike => IntegerLike; Fold);
    /// Rounds a float toward zero, to an unsigned integer. A value out of range gives poison.
    FPToUIOp("arith.fptoui", keeps_shape, FloatLike => IntegerLike; Fold);
    /// Converts between `index` and an integer, copying the sign if that widens.
    IndexCastOp("arith.index_cast", crosses_index; Fold, Canonicalize);
    /// Converts between `index` and an integer, filling with zeros if that widens.
    IndexCastUIOp("arith.index_castui", crosses_index; Fold, Canonicalize);
    /// Reinterprets the bits of an integer or float as another type of the same width.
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

/// The element types of a cast's input and result. Fails if the cast changes the shape.
fn element_types(ir: &Ir, op: Op) -> Result<(Type, Type)> {
    let from = op.operand_at(ir, 0).ty(ir);
    let to = op.result_at(ir, 0).ty(ir);
    let is_ranked = |ty: Type| ty.element_type(ir).is_none() || ty.shape(ir).is_some();
    ensure!(is_ranked(from) && is_ranked(to), op, ir, "cannot cast an unranked tensor or memref");
    let is_shape_kept = match (from.kind(ir), to.kind(ir)) {
        (
            TypeKind::Tensor { shape, encoding, .. },
            TypeKind::Tensor { shape: to_shape, encoding: to_encoding, .. },
        ) => shape == to_shape && encoding == to_encoding,
        (TypeKind::MemRef { .. }, TypeKind::MemRef { .. }) => from.is_shape_compatible(ir, to),
        _ => bool_like(ir, from) == bool_like(ir, to),
    };
    ensure!(is_shape_kept, op, ir, "must give a result of the shape of its operand");
    Ok((scalar_type(ir, from), scalar_type(ir, to)))
}

fn keeps_shape(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    element_types(ir, op.into())?;
    Ok(())
}

/// Checks that the result's width compares to the input's width as `wanted`. `relation` is `wanted`
/// in words, for the error.
fn check_width(ir: &Ir, op: Op, wanted: Ordering, relation: &str) -> Result<()> {
    let (from, to) = element_types(ir, op)?;
    let order = fixed_width(ir, to).cmp(&fixed_width(ir, from));
    ensure!(
        order == wanted,
        op,
        ir,
        "must give a type {relation} '{}', but gives '{}'",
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
    let are_index_and_int =
        |index, int| index == ir.index_type() && SignlessInteger::accepts(ir, int);
    ensure!(
        are_index_and_int(from, to) || are_index_and_int(to, from),
        op,
        ir,
        "must cast between index and a signless integer"
    );
    Ok(())
}
