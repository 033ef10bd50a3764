//! Proving that an `scf.while` ends.
//!
//! The proof looks for a comparison, in the loop's condition, of a carried integer with a value that
//! never changes. It then shows that the integer comes to a value for which the comparison fails:
//! either it moves by a constant step, or it shrinks to zero.

use std::ops::RangeInclusive;

use regionir_ir::interfaces::Termination;
use regionir_ir::{Int, Ir, Op, Value};

use super::{ConditionOp, WhileOp};
use crate::arith::{self, CmpIOp, CmpIPredicate, Overflow};

/// How many parts of a condition, and how many additions to a counter, are looked at. It keeps the
/// cost of a loop constant.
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
    /// Whether each addition on the way gives poison if it wraps, as a signed and as an unsigned one.
    no_signed_wrap: bool,
    no_unsigned_wrap: bool,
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
        let condition = op.before(ir).only_block(ir)?.last_op(ir)?.cast(ir)?;
        let yield_op = op.after(ir).only_block(ir)?.last_op(ir)?;
        Some(Self { ir, op, condition, yield_op })
    }

    /// Whether one of the conjuncts of the condition is certain to become false.
    fn leads_to_exit(&self) -> bool {
        let ir = self.ir;
        let mut conjuncts = vec![self.condition.condition(ir)];
        for _ in 0..MAX_STEPS {
            let Some(conjunct) = conjuncts.pop() else { break };
            if self.constant(conjunct).is_some_and(|truth| truth.is_zero()) {
                return true;
            }
            if let Some(both) = conjunct.defined_by::<arith::AndIOp>(ir) {
                conjuncts.extend(both.operands(ir));
            } else if let Some(select) = conjunct.defined_by::<arith::SelectOp>(ir) {
                let (first, otherwise) = (select.condition(ir), select.false_value(ir));
                if otherwise == first || self.constant(otherwise) == Some(Int::ZERO) {
                    conjuncts.extend([first, select.true_value(ir)]);
                }
            } else if let Some(test) = conjunct.defined_by::<CmpIOp>(ir) {
                let (predicate, lhs, rhs) = (test.predicate(ir), test.lhs(ir), test.rhs(ir));
                if self.comes_to_fail(predicate, lhs, rhs)
                    || self.comes_to_fail(predicate.swapped(), rhs, lhs)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether `tested predicate bound` is false in some iteration.
    fn comes_to_fail(&self, predicate: CmpIPredicate, tested: Value, bound: Value) -> bool {
        let width = tested.ty(self.ir).int_width(self.ir).unwrap_or(64);
        if width == 0 || !self.is_invariant(bound) {
            return false;
        }
        let bound = self.constant(bound);
        // Some value fails `ne`, but without the bound it is not known which.
        let is_exit_known = bound.is_some() || predicate != CmpIPredicate::Ne;
        let exits = failing_values(predicate, bound, width);
        if is_exit_known && exits.contains(&Int::ZERO) && self.shrinks_to_zero(tested) {
            return true;
        }

        let tested = self.as_sum(tested);
        let Some(next) = self.next_value(tested.base).map(|next| self.as_sum(next)) else {
            return false;
        };
        let step = next.offset.wrap_unsigned(width);
        if next.base != tested.base || step.is_zero() {
            return false;
        }
        if next.no_signed_wrap || next.no_unsigned_wrap {
            // In the end the counter is poison, and a branch on that is undefined.
            return true;
        }
        // A counter that wraps visits every number that it equals modulo the step's lowest set bit.
        let modulus = &step & &-step.clone();
        let init = self.op.inits(self.ir).get(tested.base.index(self.ir));
        let distance = match init.and_then(|init| self.constant(init)).filter(|_| is_exit_known) {
            Some(init) => &(&(init + tested.offset) - exits.start()) & &(modulus - Int::from(1)),
            None => modulus - Int::from(1),
        };
        exits.contains(&(exits.start() + &distance))
    }

    /// Whether `tested` is a carried value, or its next value, and that comes closer to zero in each
    /// iteration until it is zero.
    fn shrinks_to_zero(&self, tested: Value) -> bool {
        let ir = self.ir;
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
            // Euclid's algorithm.
            "arith.remui" | "arith.remsi" => is_counter(rhs),
            // `x & (x - 1)` clears one bit.
            "arith.andi" => {
                is_counter(lhs) && is_one_less(rhs, lhs) || is_counter(rhs) && is_one_less(lhs, rhs)
            }
            _ => false,
        }
    }

    fn constant(&self, value: Value) -> Option<Int> {
        value.constant(self.ir)?.as_int(self.ir)
    }

    /// Whether `value`, which the `before` region can see, is the same in each iteration.
    fn is_invariant(&self, value: Value) -> bool {
        value.parent_region(self.ir) != Some(self.op.before(self.ir))
            || self.constant(value).is_some()
            || self.next_value(value) == Some(value)
    }

    /// What an argument of the `after` region was passed. Any other value is its own origin.
    fn origin(&self, value: Value) -> Value {
        let ir = self.ir;
        let is_argument =
            value.defining_op(ir).is_none() && value.parent_region(ir) == Some(self.op.after(ir));
        self.condition.values(ir).get(value.index(ir)).filter(|_| is_argument).unwrap_or(value)
    }

    /// What `value` is in the next iteration, if it is an argument of the `before` region.
    fn next_value(&self, value: Value) -> Option<Value> {
        let ir = self.ir;
        if value.defining_op(ir).is_some() || value.parent_region(ir) != Some(self.op.before(ir)) {
            return None;
        }
        Some(self.origin(self.yield_op.operands(ir).get(value.index(ir))?))
    }

    /// `value`, without the constants that are added to it and subtracted from it.
    fn as_sum(&self, value: Value) -> Sum {
        let ir = self.ir;
        let mut sum =
            Sum { base: value, offset: Int::ZERO, no_signed_wrap: true, no_unsigned_wrap: true };
        for _ in 0..MAX_STEPS {
            let (term, offset, flags) = if let Some(add) = sum.base.defined_by::<arith::AddIOp>(ir)
            {
                let (lhs, rhs) = (add.lhs(ir), add.rhs(ir));
                match self.constant(lhs) {
                    Some(offset) => (rhs, Some(offset), add.overflow(ir).flags),
                    None => (lhs, self.constant(rhs), add.overflow(ir).flags),
                }
            } else if let Some(sub) = sum.base.defined_by::<arith::SubIOp>(ir) {
                let offset = self.constant(sub.rhs(ir)).map(|amount| -amount);
                (sub.lhs(ir), offset, sub.overflow(ir).flags)
            } else {
                break;
            };
            let Some(offset) = offset else { break };
            sum.base = self.origin(term);
            sum.offset = sum.offset + offset;
            sum.no_signed_wrap &= flags.contains(Overflow::Nsw);
            sum.no_unsigned_wrap &= flags.contains(Overflow::Nuw);
        }
        sum
    }
}

/// A range of the `x` for which `x predicate bound` is false. An unknown bound is taken to be the
/// one that makes it shortest.
fn failing_values(predicate: CmpIPredicate, bound: Option<Int>, width: u32) -> RangeInclusive<Int> {
    use CmpIPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
    let one = Int::from(1);
    let (least, bound) = match predicate {
        Slt | Sle | Sgt | Sge => {
            (-(one.clone() << (width - 1)), bound.map(|bound| bound.wrap_signed(width)))
        }
        _ => (Int::ZERO, bound.map(|bound| bound.wrap_unsigned(width))),
    };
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
