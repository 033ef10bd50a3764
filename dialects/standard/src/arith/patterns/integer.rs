//! Patterns on sums, products and bitwise ops.

use regionir::OpBuilder;
use regionir_ir::{BuildArgs, DeclaredOp, Int, Ir, Op, Value};
use regionir_transforms::patterns::Canonicalize;

use super::binary::{ExtendedOperands, move_constant_right};
use super::build::{constant_like, replace_with_flags};
use crate::arith::matchers::{binary_operands, overflow_flags, uniform_constant};
use crate::arith::types::{bit_width, fixed_width};
use crate::arith::{
    AddIOp, AddUIExtendedOp, AndIOp, CmpIOp, CmpIPredicate, ExtSIOp, ExtUIOp, MaxSIOp, MaxUIOp,
    MinSIOp, MinUIOp, MulIOp, MulSIExtendedOp, MulUIExtendedOp, OrIOp, Overflow, SubIOp, XOrIOp,
};
use crate::rewrite::replace_with_new;

impl Canonicalize for AddIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
            || merge_constant_offsets(b, *self)
            || add_negated_to_sub(b, *self)
    }
}

impl Canonicalize for SubIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        merge_constant_offsets(b, *self) || cancel_minuend(b, *self)
    }
}

impl Canonicalize for MulIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || merge_constant_factors(b, *self)
    }
}

impl Canonicalize for AndIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || narrow_bitwise(b, *self)
    }
}

impl Canonicalize for OrIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || narrow_bitwise(b, *self)
    }
}

impl Canonicalize for XOrIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || invert_comparison(b, *self) || narrow_bitwise(b, *self)
    }
}

impl Canonicalize for MaxSIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MaxUIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MinSIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for MinUIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
    }
}

impl Canonicalize for AddUIExtendedOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || drop_unused_second_result::<AddIOp>(b, *self)
    }
}

impl Canonicalize for MulUIExtendedOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self) || drop_unused_second_result::<MulIOp>(b, *self)
    }
}

impl Canonicalize for MulSIExtendedOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_constant_right(b, *self)
            || drop_unused_second_result::<MulIOp>(b, *self)
            || expand_signed_product_with_one(b, *self)
    }
}

/// A sum or difference with one constant operand: `variable + constant`, `variable - constant` or
/// `constant - variable`.
struct Offset {
    variable: Value,
    constant: Int,
    negates_variable: bool,
    negates_constant: bool,
}

impl Offset {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let is_sub = op.is::<SubIOp>(ir);
        if !is_sub && !op.is::<AddIOp>(ir) {
            return None;
        }
        let (lhs, rhs) = binary_operands(ir, op)?;
        if let Some(constant) = uniform_constant(ir, rhs) {
            return Some(Self {
                variable: lhs,
                constant,
                negates_variable: false,
                negates_constant: is_sub,
            });
        }
        let constant = uniform_constant(ir, lhs)?;
        Some(Self { variable: rhs, constant, negates_variable: is_sub, negates_constant: false })
    }

    /// The number that is added, with the constant read in the signedness of `flag`.
    fn addend(&self, flag: Overflow, width: u32) -> Int {
        let constant = wrap_for(flag, &self.constant, width);
        if self.negates_constant { -constant } else { constant }
    }
}

/// The low `width` bits of `int`: as a signed number for `nsw`, and as an unsigned one for `nuw`.
fn wrap_for(flag: Overflow, int: &Int, width: u32) -> Int {
    match flag {
        Overflow::Nsw => int.wrap_signed(width),
        Overflow::Nuw => int.wrap_unsigned(width),
    }
}

/// `(x + 1) + 2` becomes `x + 3`, and likewise for each mix of sums and differences.
fn merge_constant_offsets(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let Some(outer) = Offset::of(b, op) else { return false };
    let Some(inner_op) = outer.variable.defining_op(b) else { return false };
    // Skip an op that uses its own result, as a graph region allows: this would never converge.
    if inner_op == op {
        return false;
    }
    let Some(inner) = Offset::of(b, inner_op) else { return false };

    let width = bit_width(b, op, outer.variable.ty(b));
    let negates_variable = inner.negates_variable != outer.negates_variable;
    let negates_constant = inner.negates_constant && outer.negates_constant;
    let merged_constant = |flag| {
        let first = inner.addend(flag, width);
        let second = outer.addend(flag, width);
        let addend = if outer.negates_variable { second - first } else { second + first };
        if negates_constant { -addend } else { addend }
    };

    // If neither op wraps and the new constant does not, the new op has the same exact result.
    let still_holds = |&flag: &Overflow| {
        let constant = merged_constant(flag);
        constant == wrap_for(flag, &constant, width)
    };
    let common_flags = overflow_flags(b, op) & overflow_flags(b, inner_op);
    let flags = common_flags.iter().filter(still_holds).collect();

    let Some(constant) = constant_like(b, op, outer.variable, merged_constant(Overflow::Nsw))
    else {
        return false;
    };
    if negates_variable {
        replace_with_flags::<SubIOp>(b, op, (constant, inner.variable), flags);
    } else if negates_constant {
        replace_with_flags::<SubIOp>(b, op, (inner.variable, constant), flags);
    } else {
        replace_with_flags::<AddIOp>(b, op, (inner.variable, constant), flags);
    }
    true
}

/// `x + y * -1` becomes `x - y`.
fn add_negated_to_sub(b: &mut OpBuilder<'_>, op: AddIOp) -> bool {
    let Some((lhs, rhs)) = binary_operands(b, op) else { return false };
    for (minuend, negated) in [(lhs, rhs), (rhs, lhs)] {
        if let Some(product) = negated.defined_by::<MulIOp>(b)
            && let Some((subtrahend, factor)) = binary_operands(b, product)
            && uniform_constant(b, factor) == Some(Int::from(-1))
        {
            // Read as unsigned, the factor is not -1, so `nuw` says nothing about the difference.
            let flags = overflow_flags(b, op) & overflow_flags(b, product) & Overflow::Nsw.into();
            replace_with_flags::<SubIOp>(b, op, (minuend, subtrahend), flags);
            return true;
        }
    }
    false
}

/// `(x - y) - x` becomes `0 - y`.
fn cancel_minuend(b: &mut OpBuilder<'_>, op: SubIOp) -> bool {
    let Some(inner) = op.lhs(b).defined_by::<SubIOp>(b) else { return false };
    let Some((minuend, subtrahend)) = binary_operands(b, inner) else { return false };
    if minuend != op.rhs(b) {
        return false;
    }

    let flags = overflow_flags(b, op) & overflow_flags(b, inner);
    let Some(zero) = constant_like(b, op, op.result(b), 0) else { return false };
    replace_with_flags::<SubIOp>(b, op, (zero, subtrahend), flags);
    true
}

/// The variable and the constant of `variable * constant`.
fn constant_product(ir: &Ir, op: MulIOp) -> Option<(Value, Int)> {
    let (lhs, rhs) = binary_operands(ir, op)?;
    Some((lhs, uniform_constant(ir, rhs)?))
}

/// `(x * 2) * 3` becomes `x * 6`.
fn merge_constant_factors(b: &mut OpBuilder<'_>, op: MulIOp) -> bool {
    let Some(inner) = op.lhs(b).defined_by::<MulIOp>(b) else { return false };
    if inner == op {
        return false;
    }
    let Some((_, outer_factor)) = constant_product(b, op) else { return false };
    let Some((variable, inner_factor)) = constant_product(b, inner) else { return false };
    let factor = outer_factor * inner_factor;

    // If the new factor wraps, the old flags imply that `x` is zero, so they still hold. The
    // exception is a factor of `2^(width - 1)`: with `x == -1`, only the new op violates `nsw`.
    let mut flags = overflow_flags(b, op) & overflow_flags(b, inner);
    let width = bit_width(b, op, variable.ty(b));
    let is_negated_minimum = factor.magnitude_bits() == width.into()
        && factor == Int::from(1) << width.saturating_sub(1);
    if is_negated_minimum {
        flags = flags & Overflow::Nuw.into();
    }

    let Some(factor) = constant_like(b, op, op.result(b), factor) else { return false };
    replace_with_flags::<MulIOp>(b, op, (variable, factor), flags);
    true
}

/// `cmpi(x, y) xor true` becomes the opposite comparison.
fn invert_comparison(b: &mut OpBuilder<'_>, op: XOrIOp) -> bool {
    let Some(compare) = op.lhs(b).defined_by::<CmpIOp>(b) else { return false };
    if uniform_constant(b, op.rhs(b)).is_none_or(|mask| mask.is_zero()) {
        return false;
    }
    let predicate = compare.predicate(b).negated();
    replace_with_new::<CmpIOp>(b, op, (predicate, compare.lhs(b), compare.rhs(b)));
    true
}

/// `ext(x) & ext(y)` becomes `ext(x & y)`, and likewise for the other bitwise ops.
fn narrow_bitwise<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: O) -> bool
where
    (Value, Value): BuildArgs<O>,
{
    let op: Op = op.into();
    let Some(operands) = ExtendedOperands::of(b, op) else { return false };

    let narrow: Op = b.create::<O>(op.loc(b), (operands.lhs, operands.rhs)).into();
    let args = (op.result_at(b, 0).ty(b), narrow.result_at(b, 0));
    if operands.is_signed {
        replace_with_new::<ExtSIOp>(b, op, args);
    } else {
        replace_with_new::<ExtUIOp>(b, op, args);
    }
    true
}

/// An extended sum or product whose second result is unused becomes the single-result op `O`.
fn drop_unused_second_result<O: DeclaredOp>(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool
where
    (Value, Value): BuildArgs<O>,
{
    let op = op.into();
    if op.result_at(b, 1).is_used(b) {
        return false;
    }
    let Some(operands) = binary_operands(b, op) else { return false };

    let replacement: Op = b.create::<O>(op.loc(b), operands).into();
    let old_result = op.result_at(b, 0);
    let new_result = replacement.result_at(b, 0);
    b.replace_all_uses(old_result, new_result);
    b.erase_op(op);
    true
}

/// The low half of `x * 1` is `x`, and the high half is the sign of `x`.
fn expand_signed_product_with_one(b: &mut OpBuilder<'_>, op: MulSIExtendedOp) -> bool {
    let lhs = op.lhs(b);
    let ty = lhs.ty(b);
    if uniform_constant(b, op.rhs(b)) != Some(Int::from(1)) || fixed_width(b, ty).is_none() {
        return false;
    }
    // In a graph region, the op can use its own result.
    if lhs.defining_op(b) == Some(*op) {
        return false;
    }
    let Some(zero) = constant_like(b, op, op.high(b), 0) else { return false };

    let loc = op.loc(b);
    let is_negative = b.create::<CmpIOp>(loc, (CmpIPredicate::Slt, lhs, zero)).result(b);
    let high = b.create::<ExtSIOp>(loc, (ty, is_negative)).result(b);
    b.replace_op(op, [lhs, high]);
    true
}
