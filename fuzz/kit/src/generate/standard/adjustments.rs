//! Changing the operands and flags of standard ops, mostly to keep them defined.

use regionir::dialects::arith::{self, CmpIPredicate, FastMath, Overflow};
use regionir::prelude::*;

use crate::generate::draft::Draft;
use crate::generate::feature::Feature;
use crate::generate::site::Site;
use crate::generate::special_ops::Adjustment;

pub(in crate::generate) fn adjust(site: &mut Site<'_>, adjustment: Adjustment, draft: &mut Draft) {
    // Skip tensors of unknown shape: the adjustments need constants of the operand's type.
    let has_unknown_shape =
        |ty: Type| ty.element_type(site).is_some() && ty.element_count(site).is_none();
    if draft.operands.iter().any(|operand| has_unknown_shape(operand.ty(site))) {
        return;
    }
    match adjustment {
        _ if site.dialect("arith").is_none() => {}
        Adjustment::Clamping => order_bounds(site, draft),
        Adjustment::Division => adjust_shared_rhs(site, draft, make_divisor_safe),
        Adjustment::Shift => adjust_shared_rhs(site, draft, limit_shift_amount),
        Adjustment::FloatToInt => clamp_to_result_range(site, draft),
        Adjustment::OverflowFlags => sometimes_add_overflow_flags(site, draft),
        Adjustment::FastMathFlags => sometimes_add_fast_math_flags(site, draft),
        Adjustment::FloatComparison => sometimes_compare_with_itself(site, draft),
        Adjustment::Scaling => make_scale_a_power_of_two(site, draft),
        Adjustment::Assertion => make_assertion_likely(site, draft),
        Adjustment::SwitchFlag => make_flag_small(site, draft),
    }
}

/// Lets `adjust` replace the second operand. If the op that gives the first operand has that operand
/// too, as in `(x * y) / y`, a copy of that op gets the replacement, so that they still share it.
fn adjust_shared_rhs(
    site: &mut Site<'_>,
    draft: &mut Draft,
    adjust: fn(&mut Site<'_>, &mut Draft),
) {
    let old = draft.operands[1];
    adjust(site, draft);
    let lhs = draft.operands[0];
    let new = draft.operands[1];
    if new != old
        && let Some(producer) = lhs.defining_op(site).filter(|op| op.is_effect_free(site))
        && let Some(index) = producer.operands(site).position(|operand| operand == old)
        && site.table.freely_mutable_template(producer.op_name(site)).is_some()
        && producer.operands(site).all(|operand| !site.scope.hidden.contains(operand))
    {
        let copy = site.builder().clone_op(producer);
        site.set_operand(copy, index, new);
        if site.verifies(copy) {
            draft.operands[0] = copy.result_at(site, lhs.index(site));
        } else {
            site.erase_op(copy);
        }
    }
}

/// Whether to let this op be undefined, or give poison.
fn risks_undefined(site: &mut Site<'_>) -> bool {
    site.may_be_undefined && site.chance(1, 2)
}

/// The width of `ty`, or of its elements, if that is an integer type. A hook may have stated the
/// width of `index`.
fn element_width(site: &Site<'_>, ty: Type) -> u32 {
    let element = ty.element_type(site).unwrap_or(ty);
    if element == site.index_type() {
        return site.function().index_width(site);
    }
    element.int_width(site).unwrap_or(1)
}

/// Usually removes flags such as `exact` and `nsw`. They seldom hold, and the result is then
/// poison.
fn usually_remove_flags(site: &mut Site<'_>, draft: &mut Draft) {
    if !risks_undefined(site) {
        draft.attrs.clear();
    }
}

/// The number in `value`, if it is an integer constant.
fn known_int(ir: &Ir, value: Value) -> Option<Int> {
    value.constant(ir)?.as_int(ir)
}

fn is_safe_divisor(number: &Int) -> bool {
    !number.is_zero() && *number != Int::from(-1)
}

/// Avoids a division by zero, and the overflow of a division by -1.
fn make_divisor_safe(site: &mut Site<'_>, draft: &mut Draft) {
    usually_remove_flags(site, draft);
    if risks_undefined(site) {
        return;
    }
    let ty = draft.results[0];
    let width = element_width(site, ty);

    if let Some(guard) = site.scope.frame().guard
        && guard.ty(site) == ty
        && site.chance(1, 2)
    {
        draft.operands[1] = guard;
    } else if width <= 1 {
        // The only divisor of one bit is -1, by which a signed division can only divide 0.
        draft.operands[0] = site.int(ty, 0);
        draft.operands[1] = site.int(ty, 1);
    } else if known_int(site, draft.operands[1]).is_some_and(|number| is_safe_divisor(&number)) {
        // Keep the divisor, which may be related to the dividend.
    } else if site.chance(1, 2) {
        let number = Some(site.any_int(width)).filter(is_safe_divisor);
        draft.operands[1] = site.int(ty, number.unwrap_or(Int::from(1)));
    } else {
        // With one bit clear and another set, the divisor is neither -1 nor 0.
        let even = site.apply_with_int("arith.andi", draft.operands[1], -2);
        draft.operands[1] = site.apply_with_int("arith.ori", even, 2);
    }
}

/// Keeps the amount of a shift below the width.
fn limit_shift_amount(site: &mut Site<'_>, draft: &mut Draft) {
    usually_remove_flags(site, draft);
    if risks_undefined(site) {
        return;
    }
    let ty = draft.results[0];
    let width = element_width(site, ty).max(1);
    let known_amount = known_int(site, draft.operands[1]).and_then(|amount| amount.to::<u32>());
    // An amount that another op uses may be related to the shifted value.
    if known_amount.is_some_and(|amount| amount < width)
        && (draft.operands[1].is_used(site) || site.chance(1, 2))
    {
        return;
    }
    draft.operands[1] = if known_amount.is_none() && site.chance(1, 2) {
        let mask = (1u32 << width.ilog2()) - 1;
        site.apply_with_int("arith.andi", draft.operands[1], mask)
    } else {
        let any = site.number(0..=width as usize - 1) as u32;
        // This leaves as many top bits as a narrower type holds.
        let widths = site.table.types.iter().filter_map(|other| other.int_width(site));
        let narrower: Vec<_> = widths.filter(|other| (1..width).contains(other)).collect();
        let to_top = site.random.pick(&narrower).map_or(any, |kept| width - kept);
        let amount = site.choose(&[any, any, to_top, to_top, 0, width / 2, width - 1]);
        site.int(ty, amount)
    };
}

/// Clamps a float to what the integer result can hold, whether that is signed or not.
fn clamp_to_result_range(site: &mut Site<'_>, draft: &mut Draft) {
    if risks_undefined(site) {
        return;
    }
    let ty = draft.operands[0].ty(site);
    let max = if element_width(site, draft.results[0]) < 8 { 0.5 } else { 100.0 };
    for (name, bound) in [("arith.maxnumf", 0.0), ("arith.minnumf", max)] {
        let bound = site.float(ty, bound);
        draft.operands[0] = site.apply(name, &[draft.operands[0], bound], ty);
    }
}

/// Uses a power of two as the scale, since the rounding of any other scale is unspecified.
fn make_scale_a_power_of_two(site: &mut Site<'_>, draft: &mut Draft) {
    usually_remove_flags(site, draft);
    let ty = draft.operands[1].ty(site);
    let scale = site.choose(&[1.0, 2.0, 0.25, 16.0]);
    draft.operands[1] = site.float(ty, scale);
}

/// Uses constant bounds, since the result is unspecified unless they are in order.
fn order_bounds(site: &mut Site<'_>, draft: &mut Draft) {
    let (lower, upper) = site.choose(&[(-1.0, 1.0), (0.5, 100.0), (2.0, 2.0)]);
    draft.operands[1] = site.float(draft.results[0], lower);
    draft.operands[2] = site.float(draft.results[0], upper);
}

fn sometimes_add_overflow_flags(site: &mut Site<'_>, draft: &mut Draft) {
    if risks_undefined(site) {
        let attr = arith::OverflowAttr { flags: site.choose(&Flags::<Overflow>::choices()) };
        draft.attrs.push(site.named_attr("overflowFlags", attr.to_attr(site)));
    }
}

/// Adds only flags with which most runs can be compared. `nsz` allows several results only for a
/// zero, and `contract` only if two ops have it.
fn sometimes_add_fast_math_flags(site: &mut Site<'_>, draft: &mut Draft) {
    use FastMath::{Contract, Ninf, Nnan, Nsz};
    let is_habit = site.options.has(Feature::Undefined) && site.by_habit(site.mix.habits.flagged);
    if is_habit || risks_undefined(site) {
        let flag = site.choose(&[Nnan, Nnan, Nnan, Ninf, Nsz, Contract]);
        let attr = arith::FastMathAttr { flags: flag.into() };
        draft.attrs.push(site.named_attr("fastmath", attr.to_attr(site)));
    }
}

/// Comparing a float with itself is the usual test for NaN.
fn sometimes_compare_with_itself(site: &mut Site<'_>, draft: &mut Draft) {
    if draft.operands[1].constant(site).is_none() && site.chance(1, 2) {
        draft.operands[1] = draft.operands[0];
    }
}

/// Usually gives an assertion a condition that seldom fails, since nothing runs after a failure.
fn make_assertion_likely(site: &mut Site<'_>, draft: &mut Draft) {
    const UNLIKELY_NUMBER: i32 = 11;
    if !site.table.has_arith || site.chance(1, 8) {
        return;
    }
    let has_many_values = |ir: &Ir, ty| {
        SignlessIntegerOrIndex::accepts(ir, ty) && ty.int_width(ir).is_none_or(|width| width > 4)
    };
    draft.operands[0] = match site.pick(has_many_values) {
        Some(value) => {
            let unlikely = site.int(value.ty(site), UNLIKELY_NUMBER);
            site.compare(CmpIPredicate::Ne, value, unlikely)
        }
        None => site.int(site.bool_type(), 1),
    };
}

/// Usually makes the flag of a switch small, so that its cases are taken.
fn make_flag_small(site: &mut Site<'_>, draft: &mut Draft) {
    if site.table.has_arith && site.chance(3, 4) {
        draft.operands[0] = site.apply_with_int("arith.andi", draft.operands[0], 3);
    }
}
