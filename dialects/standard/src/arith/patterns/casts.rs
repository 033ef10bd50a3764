//! Patterns on casts.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, FloatFormat, Int, Ir, Op, Type, Unit, Value};
use regionir_transforms::patterns::Canonicalize;

use super::binary::ExtendedOperands;
use super::build::replace_with_flags;
use crate::arith::matchers::{binary_operands, input_of, overflow_flags, uniform_constant};
use crate::arith::softfloat::{represents_floats, represents_integers, rounds_only_overflows};
use crate::arith::{
    BitcastOp, ExtFOp, ExtSIOp, ExtUIOp, IndexCastOp, IndexCastUIOp, MulIOp, MulSIExtendedOp,
    MulUIExtendedOp, Overflow, RoundingMode, SIToFPOp, ShRSIOp, ShRUIOp, TruncFOp, TruncIOp,
    UIToFPOp, types,
};
use crate::rewrite::replace_with_new;

impl Canonicalize for ExtUIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        bypass_cast::<ExtUIOp>(b, *self)
    }
}

impl Canonicalize for ExtSIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        bypass_cast::<ExtSIOp>(b, *self) || merge_extsi_of_extui(b, *self)
    }
}

impl Canonicalize for IndexCastUIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        bypass_cast::<ExtUIOp>(b, *self)
    }
}

impl Canonicalize for IndexCastOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        bypass_cast::<ExtSIOp>(b, *self)
    }
}

impl Canonicalize for BitcastOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge_bitcasts(b, *self)
    }
}

impl Canonicalize for TruncIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge_truncations(b, *self)
            || merge_trunci_of_extension::<ExtSIOp>(b, *self)
            || merge_trunci_of_extension::<ExtUIOp>(b, *self)
            || make_truncated_shift_unsigned(b, *self)
            || high_half_to_extended_product(b, *self)
    }
}

impl Canonicalize for TruncFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge_truncf_of_extf(b, *self)
            || merge_truncf_of_int_to_float::<SIToFPOp>(b, *self)
            || merge_truncf_of_int_to_float::<UIToFPOp>(b, *self)
    }
}

/// The width of an operand or result of a cast that is not an index cast.
fn width(ir: &Ir, value: Value) -> u32 {
    types::fixed_width(ir, value.ty(ir)).expect("only index casts take or give an index")
}

fn float_format(ir: &Ir, value: Value) -> Option<FloatFormat> {
    types::float_format(ir, value.ty(ir))
}

/// `cast(O(x))` becomes `cast(x)`, for a cast that can do the work of the `O` too.
fn bypass_cast<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let input = op.operand_at(b, 0);
    let Some(source) = input_of::<O>(b, input) else { return false };
    // Skip an op that uses its own result, as a graph region allows: this would never converge.
    if source == input {
        return false;
    }
    b.set_operand(op, 0, source);
    true
}

/// `bitcast(bitcast(x))` becomes `bitcast(x)`, if the shapes of `x` and the result are compatible.
/// A dynamic memref in between can hide a mismatch.
fn merge_bitcasts(b: &mut OpBuilder<'_>, op: BitcastOp) -> bool {
    let Some(source) = input_of::<BitcastOp>(b, op.input(b)) else { return false };
    if !source.ty(b).is_shape_compatible(b, op.result(b).ty(b)) {
        return false;
    }
    bypass_cast::<BitcastOp>(b, op)
}

/// `extsi(extui(x))` becomes `extui(x)`, since the sign bit that is copied is zero.
fn merge_extsi_of_extui(b: &mut OpBuilder<'_>, op: ExtSIOp) -> bool {
    let Some(source) = input_of::<ExtUIOp>(b, op.input(b)) else { return false };
    replace_with_new::<ExtUIOp>(b, op, (op.result(b).ty(b), source));
    true
}

/// `trunci(trunci(x))` becomes `trunci(x)`.
fn merge_truncations(b: &mut OpBuilder<'_>, op: TruncIOp) -> bool {
    let Some(inner) = op.input(b).defined_by::<TruncIOp>(b) else { return false };

    // `nuw` on the outer op says that its input is not negative. If the inner op has `nsw`, its own
    // input is that same number, so the inner op does not wrap as unsigned either.
    let mut inner_flags = overflow_flags(b, inner);
    if inner_flags.contains(Overflow::Nsw) {
        inner_flags = inner_flags | Overflow::Nuw;
    }
    let flags = overflow_flags(b, op) & inner_flags;
    replace_with_flags::<TruncIOp>(b, op, (op.result(b).ty(b), inner.input(b)), flags);
    true
}

/// `trunci(O(x))`, where `O` is an extension, becomes `O(x)` or `trunci(x)`.
fn merge_trunci_of_extension<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: TruncIOp) -> bool
where
    (Type, Value): BuildArgs<O>,
{
    let Some(source) = input_of::<O>(b, op.input(b)) else { return false };
    let source_width = width(b, source);
    let result_width = width(b, op.result(b));
    if source_width == result_width {
        return false;
    }

    if source_width < result_width {
        replace_with_new::<O>(b, op, (op.result(b).ty(b), source));
    } else {
        // The overflow flags still hold, as the bits that are dropped now were dropped before.
        b.set_operand(op, 0, source);
    }
    true
}

/// The right shift `O` that feeds `op`, if shifting and truncating keeps exactly the high bits.
fn shift_of_top_bits<O: DeclaredOp>(ir: &Ir, op: TruncIOp) -> Option<O> {
    let shift = op.input(ir).defined_by::<O>(ir)?;
    let (_, distance) = binary_operands(ir, shift)?;
    let dropped_bits = width(ir, op.input(ir)) - width(ir, op.result(ir));
    (uniform_constant(ir, distance)? == Int::from(dropped_bits)).then_some(shift)
}

/// `trunci(shrsi(x, n))` becomes `trunci(shrui(x, n))` if the bits that are shifted in are cut off.
fn make_truncated_shift_unsigned(b: &mut OpBuilder<'_>, op: TruncIOp) -> bool {
    let Some(signed) = shift_of_top_bits::<ShRSIOp>(b, op) else { return false };
    let unsigned = b.create::<ShRUIOp>(op.loc(b), (signed.lhs(b), signed.rhs(b)));
    if signed.is_exact(b) {
        b.set_property(unsigned, ShRUIOp::IS_EXACT, Unit);
    }

    // Drop `nsw`: the truncated bits are now zeros, and might differ from the sign bit.
    let flags = overflow_flags(b, op) & Overflow::Nuw.into();
    replace_with_flags::<TruncIOp>(b, op, (op.result(b).ty(b), unsigned.result(b)), flags);
    true
}

/// The top half of `ext(x) * ext(y)`, at twice their width, is the high result of an extended
/// product.
fn high_half_to_extended_product(b: &mut OpBuilder<'_>, op: TruncIOp) -> bool {
    let Some(shift) = shift_of_top_bits::<ShRUIOp>(b, op) else { return false };
    let Some(product) = shift.lhs(b).defined_by::<MulIOp>(b) else { return false };
    let Some(ExtendedOperands { lhs, rhs, is_signed }) = ExtendedOperands::of(b, product) else {
        return false;
    };
    if lhs.ty(b) != op.result(b).ty(b) || width(b, op.input(b)) != 2 * width(b, lhs) {
        return false;
    }

    let high = if is_signed {
        b.create::<MulSIExtendedOp>(op.loc(b), (lhs, rhs)).high(b)
    } else {
        b.create::<MulUIExtendedOp>(op.loc(b), (lhs, rhs)).high(b)
    };
    b.replace_op(op, [high]);
    true
}

/// `truncf(extf(x))` becomes `truncf(x)` or `extf(x)`, if the `extf` loses nothing.
fn merge_truncf_of_extf(b: &mut OpBuilder<'_>, op: TruncFOp) -> bool {
    let Some(source) = input_of::<ExtFOp>(b, op.input(b)) else { return false };
    let formats = [source, op.input(b), op.result(b)].map(|value| float_format(b, value));
    let [Some(from), Some(between), Some(to)] = formats else { return false };
    if !represents_floats(between, from) {
        return false;
    }

    if from.width() > to.width() {
        b.set_operand(op, 0, source);
        true
    } else if from.width() < to.width() && represents_floats(to, from) {
        replace_with_new::<ExtFOp>(b, op, (op.result(b).ty(b), source));
        true
    } else {
        false
    }
}

/// `truncf(O(x))`, where `O` converts an integer to a float, becomes `O(x)` if rounding once gives
/// the same result as rounding twice.
fn merge_truncf_of_int_to_float<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: TruncFOp) -> bool
where
    (Type, Value): BuildArgs<O>,
{
    let Some(int) = input_of::<O>(b, op.input(b)) else { return false };
    if !matches!(op.rounding(b), None | Some(RoundingMode::ToNearestEven)) {
        return false;
    }
    let Some(between) = float_format(b, op.input(b)) else { return false };
    let Some(to) = float_format(b, op.result(b)) else { return false };

    let is_signed = op.input(b).defined_by::<SIToFPOp>(b).is_some();
    let magnitude_bits = width(b, int).saturating_sub(is_signed.into());
    if !represents_integers(between, magnitude_bits) && !rounds_only_overflows(between, to) {
        return false;
    }
    replace_with_new::<O>(b, op, (op.result(b).ty(b), int));
    true
}
