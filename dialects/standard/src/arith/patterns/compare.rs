//! Patterns on comparisons.

use std::cmp::Ordering;

use regionir::OpBuilder;
use regionir_ir::{Float, Int, Ir, Value};
use regionir_transforms::patterns::Canonicalize;
use rustc_apfloat::Float as _;

use super::binary::{ExtendedOperands, move_constant_right};
use super::build::constant_like;
use crate::arith::matchers::{input_of, uniform_constant};
use crate::arith::softfloat::{self, nearest_to_int, to_quad, truncate_to_int};
use crate::arith::types::bit_width;
use crate::arith::{CmpFOp, CmpFPredicate, CmpIOp, CmpIPredicate, SIToFPOp, UIToFPOp};
use crate::rewrite::replace_with_new;

impl Canonicalize for CmpIOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        move_compared_constant_right(b, *self) || narrow_equality(b, *self)
    }
}

impl Canonicalize for CmpFOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        compare_as_integers(b, *self)
    }
}

/// `1 < x` becomes `x > 1`.
fn move_compared_constant_right(b: &mut OpBuilder<'_>, op: CmpIOp) -> bool {
    if !move_constant_right(b, op) {
        return false;
    }
    let predicate = op.predicate(b).swapped();
    b.set_property(op, CmpIOp::PREDICATE, predicate);
    true
}

/// `ext(x) == ext(y)` becomes `x == y`, and likewise for `!=`.
fn narrow_equality(b: &mut OpBuilder<'_>, op: CmpIOp) -> bool {
    if !matches!(op.predicate(b), CmpIPredicate::Eq | CmpIPredicate::Ne) {
        return false;
    }
    let Some(operands) = ExtendedOperands::of(b, op) else { return false };
    b.set_operands(op, &[operands.lhs, operands.rhs]);
    true
}

/// `cmpf(sitofp(x), constant)` becomes a `cmpi` of `x`, or a constant. This also applies to
/// `uitofp(x)`.
fn compare_as_integers(b: &mut OpBuilder<'_>, op: CmpFOp) -> bool {
    let Some(matched) = ConvertedComparison::of(b, op) else { return false };
    match matched.on_integers(op.predicate(b)) {
        None => return false,
        Some(IntegerComparison::Always(holds)) => {
            let Some(result) = constant_like(b, op, op.result(b), holds) else { return false };
            b.replace_op(op, [result]);
        }
        Some(IntegerComparison::With(predicate, bound)) => {
            let Some(bound) = constant_like(b, op, matched.int, bound) else { return false };
            replace_with_new::<CmpIOp>(b, op, (predicate, matched.int, bound));
        }
    }
    true
}

/// The operands of a comparison of `int`, converted to a float, with the constant `limit`.
struct ConvertedComparison {
    int: Value,
    width: u32,
    is_signed: bool,
    limit: Float,
}

/// A test of an integer.
enum IntegerComparison {
    /// It has this result for every integer.
    Always(bool),
    /// It compares the integer with this bound.
    With(CmpIPredicate, Int),
}

impl ConvertedComparison {
    fn of(ir: &Ir, op: CmpFOp) -> Option<Self> {
        let signed = input_of::<SIToFPOp>(ir, op.lhs(ir));
        let int = signed.or_else(|| input_of::<UIToFPOp>(ir, op.lhs(ir)))?;
        let limit = softfloat::decode(ir, op.rhs(ir).ty(ir), &uniform_constant(ir, op.rhs(ir))?)?;
        Some(Self { int, width: bit_width(ir, op, int.ty(ir)), is_signed: signed.is_some(), limit })
    }

    /// An integer comparison that is equivalent to the float comparison `predicate`, if there is
    /// one.
    fn on_integers(&self, predicate: CmpFPredicate) -> Option<IntegerComparison> {
        let limit = to_quad(self.limit);
        let converted = |int: &Int| nearest_to_int(self.limit.format(), int).map(to_quad);
        let span = Int::from(1) << self.width;
        let least = if self.is_signed { -(span.clone() >> 1) } else { Int::ZERO };
        let greatest = &least + &span - Int::from(1);

        // Give up if an extreme integer converts to NaN, as it can in a format without infinities.
        let least_order = converted(&least)?.partial_cmp(&limit)?;
        let greatest_order = converted(&greatest)?.partial_cmp(&limit)?;
        if least_order == greatest_order {
            return Some(IntegerComparison::Always(predicate.holds(Some(least_order))));
        }

        // No other integer lies between `bound` and the limit.
        let clamp = |int: Int| int.clamp(least.clone(), greatest.clone());
        let out_of_range = if limit.is_negative() { -span } else { span };
        let bound = clamp(truncate_to_int(limit).unwrap_or(out_of_range));

        // Rounding keeps the order, so only the integers next to the limit need to convert exactly.
        for offset in [-1, 0, 1] {
            let neighbor = clamp(&bound + &Int::from(offset));
            if truncate_to_int(converted(&neighbor)?)? != neighbor {
                return None;
            }
        }

        let at = predicate.holds(converted(&bound)?.partial_cmp(&limit));
        let below = if bound == least { at } else { predicate.holds(Some(Ordering::Less)) };
        let above = if bound == greatest { at } else { predicate.holds(Some(Ordering::Greater)) };
        let pick = |signed, unsigned| if self.is_signed { signed } else { unsigned };
        let predicate = match (below, at, above) {
            (false, true, false) => CmpIPredicate::Eq,
            (true, false, true) => CmpIPredicate::Ne,
            (true, false, false) => pick(CmpIPredicate::Slt, CmpIPredicate::Ult),
            (true, true, false) => pick(CmpIPredicate::Sle, CmpIPredicate::Ule),
            (false, false, true) => pick(CmpIPredicate::Sgt, CmpIPredicate::Ugt),
            (false, true, true) => pick(CmpIPredicate::Sge, CmpIPredicate::Uge),
            (true, true, true) | (false, false, false) => {
                return Some(IntegerComparison::Always(at));
            }
        };
        Some(IntegerComparison::With(predicate, bound))
    }
}
