//! Proving that an `scf.while` terminates.
//!
//! The proof looks for a comparison, in the loop's condition, that must become false in some
//! iteration. It recognizes comparisons:
//!
//! - of a fixed bound with a counter, which moves by a constant step or shrinks to zero;
//! - of a fixed bound with a remainder whose divisor is a counter: the remainder is zero when the
//!   counter reaches one;
//! - of the two bounds of a binary search.

use std::ops::RangeInclusive;

use regionir_ir::interfaces::Termination;
use regionir_ir::{Flags, Int, Ir, Op, Region, Value};
use regionir_transforms::patterns::matchers;

use super::bodies::terminator;
use super::{ConditionOp, IfOp, WhileOp};
use crate::arith::types::bit_width;
use crate::arith::{self, CmpIOp, CmpIPredicate, Overflow, overflow_flags};

/// How many parts of a condition, and how many additions to a counter, are examined. This makes the
/// proof O(1) for each loop.
const MAX_STEPS: usize = 16;

impl Termination for WhileOp {
    fn terminates(&self, ir: &Ir) -> bool {
        Iteration::of(ir, *self).is_some_and(|iteration| iteration.leads_to_exit())
    }
}

/// A value that is `base` plus a constant.
struct Sum {
    base: Value,
    offset: Int,
    /// The overflow flags that each addition between `base` and the value has.
    flags: Flags<Overflow>,
}

/// A value that is the first of `values` if `condition` holds, and else the second.
struct Selection {
    condition: Value,
    values: [Value; 2],
}

/// One run through both regions of a loop.
struct Iteration<'a> {
    ir: &'a Ir,
    op: WhileOp,
    condition: ConditionOp,
    yield_op: Op,
}

impl<'a> Iteration<'a> {
    fn of(ir: &'a Ir, op: WhileOp) -> Option<Self> {
        let condition = terminator(ir, op.before(ir))?.cast(ir)?;
        let yield_op = terminator(ir, op.after(ir))?;
        Some(Self { ir, op, condition, yield_op })
    }

    /// Whether one of the conjuncts of the condition is certain to become false.
    fn leads_to_exit(&self) -> bool {
        let ir = self.ir;
        let mut conjuncts = vec![self.condition.condition(ir)];
        for _ in 0..MAX_STEPS {
            let Some(conjunct) = conjuncts.pop() else { break };
            if self.constant(conjunct).is_some_and(|value| value.is_zero()) {
                return true;
            }
            if let Some(both) = conjunct.defined_by::<arith::AndIOp>(ir) {
                conjuncts.extend(both.operands(ir));
            } else if let Some(select) = conjunct.defined_by::<arith::SelectOp>(ir) {
                // `select(x, y, false)` and `select(x, y, x)` are `x and y`.
                let first = select.condition(ir);
                let otherwise = select.false_value(ir);
                if otherwise == first || self.constant(otherwise) == Some(Int::ZERO) {
                    conjuncts.extend([first, select.true_value(ir)]);
                }
            } else if let Some(test) = conjunct.defined_by::<CmpIOp>(ir) {
                let predicate = test.predicate(ir);
                let lhs = test.lhs(ir);
                let rhs = test.rhs(ir);
                let becomes_false = |predicate, lhs, rhs| {
                    self.reaches_bound(predicate, lhs, rhs) || self.bisects(predicate, lhs, rhs)
                };
                if becomes_false(predicate, lhs, rhs)
                    || becomes_false(predicate.swapped(), rhs, lhs)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether `bound` is fixed, and `tested predicate bound` is false in some iteration.
    fn reaches_bound(&self, predicate: CmpIPredicate, tested: Value, bound: Value) -> bool {
        let width = self.width(tested);
        if width == 0 || !self.is_invariant(bound) {
            return false;
        }
        let bound = self.constant(bound);
        if bound.is_none() && predicate == CmpIPredicate::Ne {
            // The counter must visit every number. It does if it visits an even and an odd one.
            return [0, 1].into_iter().all(|parity| self.counts_into(tested, &singleton(parity)));
        }
        let exits = failing_values(predicate, bound, width);
        self.counts_into(tested, &exits)
            || self.shrinks_into(tested, &exits)
            || (exits.contains(&Int::ZERO) && self.is_remainder_by_one(tested))
    }

    /// Whether `tested` changes by a constant step in each iteration, and must reach a value in
    /// `exits`.
    fn counts_into(&self, tested: Value, exits: &RangeInclusive<Int>) -> bool {
        let width = self.width(tested);
        let tested = self.as_sum(tested);
        let Some(next) = self.next_value(tested.base).map(|next| self.as_sum(next)) else {
            return false;
        };
        let step = next.offset.wrap_unsigned(width);
        if next.base != tested.base || step.is_zero() {
            return false;
        }
        if !next.flags.is_empty() {
            // A counter with an overflow flag eventually becomes poison. Branching on poison is
            // undefined, so the loop can be assumed to exit first.
            return true;
        }
        // A wrapping counter visits every number congruent to its initial value, modulo the lowest
        // set bit of the step.
        let modulus = &step & &-step.clone();
        let mask = modulus - Int::from(1);
        // The distance from the start of `exits` to the first such number. If the initial value is
        // unknown, assume the largest distance.
        let distance = match self.constant_init(tested.base) {
            Some(init) => &(&(init + tested.offset) - exits.start()) & &mask,
            None => mask,
        };
        exits.contains(&(exits.start() + &distance))
    }

    /// Whether `tested` gets closer to zero in each iteration, until it is in `exits`. It must be a
    /// loop-carried value, or the next value of one.
    fn shrinks_into(&self, tested: Value, exits: &RangeInclusive<Int>) -> bool {
        let ir = self.ir;
        if !exits.contains(&Int::ZERO) {
            return false;
        }
        let next = self.next_value(tested).unwrap_or(tested);
        let Some(op) = next.defining_op(ir).filter(|op| op.operands(ir).len() == 2) else {
            return false;
        };
        let lhs = self.origin(op.operand_at(ir, 0));
        let rhs = self.origin(op.operand_at(ir, 1));
        let is_counter = |value: Value| {
            self.next_value(value) == Some(next) && (tested == value || tested == next)
        };
        let is_at_least = |value: Value, least: i32| self.constant(value) >= Some(Int::from(least));
        let is_one_less = |value: Value, counter: Value| {
            let sum = self.as_sum(value);
            sum.base == counter && sum.offset == Int::from(-1)
        };
        match op.name(ir) {
            "arith.divui" | "arith.divsi" => is_counter(lhs) && is_at_least(rhs, 2),
            "arith.shrui" => is_counter(lhs) && is_at_least(rhs, 1),
            // A negative number stops at -1.
            "arith.shrsi" => {
                is_counter(lhs) && is_at_least(rhs, 1) && exits.contains(&Int::from(-1))
            }
            // Euclid's algorithm.
            "arith.remui" | "arith.remsi" => is_counter(rhs),
            // `x & (x - 1)` clears one bit.
            "arith.andi" => {
                (is_counter(lhs) && is_one_less(rhs, lhs))
                    || (is_counter(rhs) && is_one_less(lhs, rhs))
            }
            _ => false,
        }
    }

    /// Whether `tested` is a remainder whose divisor is 1 in some iteration, as in trial division.
    fn is_remainder_by_one(&self, tested: Value) -> bool {
        let ir = self.ir;
        tested.defining_op(ir).is_some_and(|op| {
            matches!(op.name(ir), "arith.remui" | "arith.remsi")
                && self.counts_into(op.operand_at(ir, 1), &singleton(1))
        })
    }

    /// Whether the comparison is `low < high`, and each iteration keeps one half of that range, as
    /// in a binary search.
    fn bisects(&self, predicate: CmpIPredicate, low: Value, high: Value) -> bool {
        // Both bounds must be non-negative, so that their unsigned sum does not wrap.
        let is_sum_exact = match predicate {
            CmpIPredicate::Slt => self.constant_init(low) >= Some(Int::ZERO),
            CmpIPredicate::Ult => self.constant_init(high) >= Some(Int::ZERO),
            _ => false,
        };
        let next_selection = |end| self.as_selection(self.next_value(end)?);
        let (Some(lows), Some(highs)) = (next_selection(low), next_selection(high)) else {
            return false;
        };
        let is_half = |(next_low, next_high): (Value, Value)| {
            let sum = self.as_sum(next_low);
            let is_lower = next_low == low && self.is_midpoint(next_high, low, high);
            let is_upper = next_high == high
                && sum.offset == Int::from(1)
                && self.is_midpoint(sum.base, low, high);
            is_lower || is_upper
        };
        is_sum_exact
            && lows.condition == highs.condition
            && lows.values.into_iter().zip(highs.values).all(is_half)
    }

    /// Whether `value` is half the unsigned sum of `low` and `high`.
    fn is_midpoint(&self, value: Value, low: Value, high: Value) -> bool {
        let ir = self.ir;
        let Some(half) = value.defining_op(ir) else { return false };
        let amount = match half.name(ir) {
            "arith.shrui" => 1,
            "arith.divui" => 2,
            _ => return false,
        };
        let Some(sum) = half.operand_at(ir, 0).defined_by::<arith::AddIOp>(ir) else {
            return false;
        };
        let terms = [self.origin(sum.lhs(ir)), self.origin(sum.rhs(ir))];
        self.constant(half.operand_at(ir, 1)) == Some(Int::from(amount))
            && (terms == [low, high] || terms == [high, low])
    }

    /// The condition and the two alternatives of `value`, if an `arith.select` or an `scf.if`
    /// defines it.
    fn as_selection(&self, value: Value) -> Option<Selection> {
        let ir = self.ir;
        let (condition, values) = if let Some(select) = value.defined_by::<arith::SelectOp>(ir) {
            (select.condition(ir), [select.true_value(ir), select.false_value(ir)])
        } else {
            let op = value.defined_by::<IfOp>(ir)?;
            let yielded = |arm: Region| arm.exits(ir).next()?.operands(ir).get(value.index(ir));
            (op.condition(ir), [yielded(op.then_region(ir))?, yielded(op.else_region(ir))?])
        };
        Some(Selection { condition, values: values.map(|value| self.origin(value)) })
    }

    fn width(&self, value: Value) -> u32 {
        bit_width(self.ir, self.op, value.ty(self.ir))
    }

    /// The constant that `value` starts as, if it is an argument of the `before` region.
    fn constant_init(&self, value: Value) -> Option<Int> {
        if !self.is_before_argument(value) {
            return None;
        }
        self.constant(self.op.inits(self.ir).get(value.index(self.ir))?)
    }

    fn constant(&self, value: Value) -> Option<Int> {
        matchers::integer(self.ir, value)
    }

    /// Whether `value`, which the `before` region can see, is the same in each iteration.
    fn is_invariant(&self, value: Value) -> bool {
        value.parent_region(self.ir) != Some(self.op.before(self.ir))
            || self.constant(value).is_some()
            || self.next_value(value) == Some(value)
    }

    /// Maps an argument of the `after` region to the value that `scf.condition` forwards to it. Any
    /// other value maps to itself.
    fn origin(&self, value: Value) -> Value {
        let ir = self.ir;
        let is_argument =
            value.defining_op(ir).is_none() && value.parent_region(ir) == Some(self.op.after(ir));
        if !is_argument {
            return value;
        }
        self.condition.values(ir).get(value.index(ir)).unwrap_or(value)
    }

    fn is_before_argument(&self, value: Value) -> bool {
        let ir = self.ir;
        value.defining_op(ir).is_none() && value.parent_region(ir) == Some(self.op.before(ir))
    }

    /// The value that `value` gets in the next iteration, if it is an argument of the `before`
    /// region.
    fn next_value(&self, value: Value) -> Option<Value> {
        if !self.is_before_argument(value) {
            return None;
        }
        Some(self.origin(self.yield_op.operands(self.ir).get(value.index(self.ir))?))
    }

    /// Splits `value` into a base and a constant offset, by looking through additions and
    /// subtractions.
    fn as_sum(&self, value: Value) -> Sum {
        let all_flags = Flags::from(Overflow::Nsw) | Overflow::Nuw;
        let mut sum = Sum { base: value, offset: Int::ZERO, flags: all_flags };
        for _ in 0..MAX_STEPS {
            let Some(step) = self.last_addition(sum.base) else { break };
            sum.base = self.origin(step.base);
            sum.offset = sum.offset + step.offset;
            sum.flags = sum.flags & step.flags;
        }
        sum
    }

    /// The one addition or subtraction of a constant that defines `value`.
    fn last_addition(&self, value: Value) -> Option<Sum> {
        let ir = self.ir;
        let op = value.defining_op(ir)?;
        let (base, offset) = if let Some(add) = op.cast::<arith::AddIOp>(ir) {
            match self.constant(add.lhs(ir)) {
                Some(offset) => (add.rhs(ir), offset),
                None => (add.lhs(ir), self.constant(add.rhs(ir))?),
            }
        } else {
            let sub = op.cast::<arith::SubIOp>(ir)?;
            (sub.lhs(ir), -self.constant(sub.rhs(ir))?)
        };
        Some(Sum { base, offset, flags: overflow_flags(ir, op) })
    }
}

/// The range of one number.
fn singleton(number: i32) -> RangeInclusive<Int> {
    Int::from(number)..=Int::from(number)
}

/// A range of the `x` for which `x predicate bound` is false. For an unknown bound, assume the
/// worst case: the shortest range.
fn failing_values(predicate: CmpIPredicate, bound: Option<Int>, width: u32) -> RangeInclusive<Int> {
    use CmpIPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let one = Int::from(1);
    let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
    let least = if is_signed { -(one.clone() << (width - 1)) } else { Int::ZERO };
    let wrap = if is_signed { Int::wrap_signed } else { Int::wrap_unsigned };
    let bound = bound.map(|bound| wrap(&bound, width));
    let greatest = &(&least + &(one.clone() << width)) - &one;
    match predicate {
        Slt | Ult => bound.unwrap_or(greatest.clone())..=greatest,
        Sle | Ule | Eq => bound.unwrap_or(greatest.clone()) + one..=greatest,
        Sgt | Ugt => least.clone()..=bound.unwrap_or(least),
        Sge | Uge => least.clone()..=bound.unwrap_or(least) - one,
        Ne => {
            let bound = bound.unwrap_or(least);
            bound.clone()..=bound
        }
    }
}
