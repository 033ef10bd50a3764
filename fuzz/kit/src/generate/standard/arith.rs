//! Keeping arithmetic defined, and using it to convert, combine and bound numbers.

use regionir::dialects::arith::{self, CmpFPredicate, CmpIPredicate, FastMath, Overflow};
use regionir::prelude::*;

use crate::generate::Site;
use crate::generate::constants::int_width;
use crate::generate::declared::Draft;

impl Site<'_> {
    /// Whether to let this op be undefined, or give poison.
    fn dares(&mut self) -> bool {
        self.is_reckless && self.chance(1, 2)
    }

    /// The constant `number`, in each element if `ty` has several.
    pub(in crate::generate) fn int(&mut self, ty: Type, number: impl Into<Int>) -> Value {
        let attr = match ty.element_type(self) {
            Some(_) => self.dense_int_attr(ty, [number]).expect("its shape is known"),
            None => self.int_attr(ty, number),
        };
        self.literal(attr)
    }

    fn float(&mut self, ty: Type, number: f64) -> Value {
        let attr = match ty.element_type(self) {
            Some(_) => self.dense_float_attr(ty, [number]).expect("its shape is known"),
            None => self.float_attr(ty, number),
        };
        self.literal(attr)
    }

    fn literal(&mut self, attr: Attr) -> Value {
        self.pick_value(|ir, it| it.constant(ir) == Some(attr))
            .unwrap_or_else(|| self.add::<arith::ConstantOp>(attr).result(self))
    }

    /// Adds the op `name` on `value` and the constant `number`.
    pub(in crate::generate) fn with_int(
        &mut self,
        name: &str,
        value: Value,
        number: impl Into<Int>,
    ) -> Value {
        let ty = value.ty(self);
        let number = self.int(ty, number);
        self.apply(name, &[value, number], ty)
    }

    pub(super) fn apply(&mut self, name: &str, operands: &[Value], result: Type) -> Value {
        self.add_op(name, operands, &[result]).result_at(self, 0)
    }

    pub(in crate::generate) fn compare(
        &mut self,
        predicate: CmpIPredicate,
        lhs: Value,
        rhs: Value,
    ) -> Value {
        self.add::<arith::CmpIOp>((predicate, lhs, rhs)).result(self)
    }

    /// A number from 0 to 3 that is known only at run time, as a rule.
    pub(in crate::generate) fn small_number(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        self.with_int("arith.andi", value, 3)
    }

    fn is_number(&self, ty: Type) -> bool {
        self.table.has_arith
            && (SignlessIntegerOrIndex::accepts(self, ty) || AnyFloat::accepts(self, ty))
    }

    /// A value of type `to` that depends on `value`, if both are numbers. It is never poison.
    pub(in crate::generate) fn convert_number(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = value.ty(self);
        let index = self.index_type();
        let bool = self.bool_type();
        if !self.is_number(from) || !self.is_number(to) {
            return None;
        }
        let width = |ty: Type| ty.float_format(self).map(|format| format.width());
        let name = match (width(from), width(to)) {
            _ if from == to => return Some(value),
            (Some(from), Some(to)) if from < to => "arith.extf",
            (Some(from), Some(to)) if from > to => "arith.truncf",
            (Some(_), _) if !self.allows(arith::CmpFOp::NAME) => return None,
            // The bits of a NaN are not specified, and a conversion may give poison.
            (Some(_), _) => {
                let other = self.partner(value);
                let predicate =
                    self.choose(&[CmpFPredicate::Olt, CmpFPredicate::Uge, CmpFPredicate::Ogt]);
                let bit = self.add::<arith::CmpFOp>((predicate, value, other)).result(self);
                return self.convert_number(bit, to);
            }
            _ if to == bool && self.allows(arith::CmpIOp::NAME) && self.chance(3, 4) => {
                let other = self.partner(value);
                let predicate = self.choose(&CmpIPredicate::choices());
                return Some(self.compare(predicate, value, other));
            }
            (_, Some(_)) if from == index => {
                let int = self.convert_number(value, self.int_type(64))?;
                return self.convert_number(int, to);
            }
            (_, Some(_)) => "arith.sitofp",
            _ if from == index || to == index => "arith.index_cast",
            _ if from.int_width(self) > to.int_width(self) => "arith.trunci",
            _ => self.choose(&["arith.extsi", "arith.extui"]),
        };
        self.allows(name).then(|| self.apply(name, &[value], to))
    }

    /// Another value of the type of `value`, to compare it with.
    fn partner(&mut self, value: Value) -> Value {
        let ty = value.ty(self);
        self.pick_value(|ir, it| it != value && it.ty(ir) == ty).unwrap_or_else(|| self.fresh(ty))
    }

    /// A value of the type of `into` that depends on both values, if they are numbers.
    pub(in crate::generate) fn merge_numbers(
        &mut self,
        into: Value,
        other: Value,
    ) -> Option<Value> {
        let ty = into.ty(self);
        let other = self.convert_number(other, ty)?;
        let name = match ty.float_format(self) {
            Some(_) => self.choose(&["arith.addf", "arith.subf"]),
            None => self.choose(&["arith.addi", "arith.subi", "arith.xori"]),
        };
        self.allows(name).then(|| self.apply(name, &[into, other], ty))
    }

    /// Divides a value from outside the loop by the loop's guard. That is defined only because the
    /// loop is running.
    pub(super) fn divide_by_guard(&mut self) {
        let names = ["arith.divui", "arith.divsi", "arith.remui", "arith.remsi", "arith.ceildivsi"];
        let name = self.choose(&names);
        let Some(guard) = self.scope.frame().guard.filter(|_| self.allows(name)) else {
            return;
        };
        self.invariantly(|site| {
            let ty = guard.ty(site);
            let dividend = site.value(ty);
            site.apply(name, &[dividend, guard], ty);
        });
    }
}

fn element_width(ir: &Ir, ty: Type) -> u32 {
    int_width(ir, ty.element_type(ir).unwrap_or(ty)).unwrap_or(1)
}

/// Drops the promise that no bits are lost, which seldom holds.
fn drop_promises(site: &mut Site<'_>, draft: &mut Draft) {
    if !site.dares() {
        draft.attrs.clear();
    }
}

pub(super) fn division(site: &mut Site<'_>, draft: &mut Draft) {
    drop_promises(site, draft);
    let divisor = draft.operands[1];
    let ty = draft.results[0];
    let guard = site.scope.frame().guard.filter(|it| it.ty(site) == ty);
    draft.operands[1] = match (guard, element_width(site, ty)) {
        _ if site.dares() => divisor,
        (Some(guard), _) if site.chance(1, 2) => guard,
        // The only divisor of one bit is -1, by which a signed division can only divide 0.
        (_, ..=1) => {
            draft.operands[0] = site.int(ty, 0);
            site.int(ty, 1)
        }
        (_, width) if site.chance(1, 2) => {
            let number = site.any_int(width);
            let is_safe = !number.is_zero() && number != Int::from(-1);
            site.int(ty, if is_safe { number } else { Int::from(1) })
        }
        // With one bit set and another clear, it is neither 0 nor -1.
        _ => {
            let even = site.with_int("arith.andi", divisor, -2);
            site.with_int("arith.ori", even, 2)
        }
    };
}

pub(super) fn shift(site: &mut Site<'_>, draft: &mut Draft) {
    drop_promises(site, draft);
    let amount = draft.operands[1];
    let ty = draft.results[0];
    let width = element_width(site, ty).max(1);
    if site.dares() {
        return;
    }
    draft.operands[1] = if site.chance(1, 2) {
        site.with_int("arith.andi", amount, (1u32 << width.ilog2()) - 1)
    } else {
        let amount = site.number(0..=width as usize - 1);
        site.int(ty, amount as u64)
    };
}

/// Clamps the operand to what the result can hold, signed or not.
pub(super) fn float_to_int(site: &mut Site<'_>, draft: &mut Draft) {
    if site.dares() {
        return;
    }
    let ty = draft.operands[0].ty(site);
    let most = if element_width(site, draft.results[0]) < 8 { 0.5 } else { 100.0 };
    for (name, bound) in [("arith.maxnumf", 0.0), ("arith.minnumf", most)] {
        let bound = site.float(ty, bound);
        draft.operands[0] = site.apply(name, &[draft.operands[0], bound], ty);
    }
}

/// Makes the scale a power of two, since nothing says how another is rounded to one.
pub(super) fn scaling(site: &mut Site<'_>, draft: &mut Draft) {
    drop_promises(site, draft);
    let ty = draft.operands[1].ty(site);
    let scale = site.choose(&[1.0, 2.0, 0.25, 16.0]);
    draft.operands[1] = site.float(ty, scale);
}

pub(super) fn overflow(site: &mut Site<'_>, draft: &mut Draft) {
    if site.dares() {
        let attr = arith::OverflowAttr { flags: site.choose(&Flags::<Overflow>::choices()) };
        draft.attrs.push(site.named_attr("overflowFlags", attr.to_attr(site)));
    }
}

/// Only the flags that give poison: the others allow results to differ.
pub(super) fn fast_math(site: &mut Site<'_>, draft: &mut Draft) {
    if site.dares() {
        let attr =
            arith::FastMathAttr { flags: site.choose(&[FastMath::Nnan, FastMath::Ninf]).into() };
        draft.attrs.push(site.named_attr("fastmath", attr.to_attr(site)));
    }
}

/// Often compares a float with itself, as the usual test for NaN does.
pub(super) fn float_comparison(site: &mut Site<'_>, draft: &mut Draft) {
    if site.chance(1, 2) {
        draft.operands[1] = draft.operands[0];
    }
}

/// Makes a condition that seldom fails, since nothing after a failure is run.
pub(super) fn assertion(site: &mut Site<'_>, draft: &mut Draft) {
    if !site.table.has_arith || site.chance(1, 8) {
        return;
    }
    draft.operands[0] = match site
        .pick(|ir, ty| SignlessIntegerOrIndex::accepts(ir, ty) && element_width(ir, ty) > 4)
    {
        Some(value) => {
            let unlikely = site.int(value.ty(site), 11);
            site.compare(CmpIPredicate::Ne, value, unlikely)
        }
        None => site.int(site.bool_type(), 1),
    };
}

/// Makes the flag of a switch small, so that its cases are taken.
pub(super) fn selector(site: &mut Site<'_>, draft: &mut Draft) {
    if site.table.has_arith && site.chance(3, 4) {
        draft.operands[0] = site.with_int("arith.andi", draft.operands[0], 3);
    }
}
