//! Using arith to make, convert, combine and bound numbers.

use regionir::dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use regionir::prelude::*;

use crate::generate::site::Site;

impl Site<'_> {
    /// The constant `number`, in each element if `ty` has several.
    pub(in crate::generate) fn int(&mut self, ty: Type, number: impl Into<Int>) -> Value {
        let attr = match ty.element_type(self) {
            Some(_) => self.dense_int_attr(ty, [number]).expect("its shape is known"),
            None => self.int_attr(ty, number),
        };
        self.literal(attr)
    }

    /// Like `int`, for a float.
    pub(in crate::generate) fn float(&mut self, ty: Type, number: f64) -> Value {
        let attr = match ty.element_type(self) {
            Some(_) => self.dense_float_attr(ty, [number]).expect("its shape is known"),
            None => self.float_attr(ty, number),
        };
        self.literal(attr)
    }

    /// A value in scope that is the constant `attr`, or else a new one.
    fn literal(&mut self, attr: Attr) -> Value {
        self.pick_value(|ir, value| value.constant(ir) == Some(attr))
            .unwrap_or_else(|| self.add::<arith::ConstantOp>(attr).result(self))
    }

    /// Adds the op `name` on `value` and the constant `number`.
    pub(in crate::generate) fn apply_with_int(
        &mut self,
        name: &str,
        value: Value,
        number: impl Into<Int>,
    ) -> Value {
        let ty = value.ty(self);
        let number = self.int(ty, number);
        self.apply(name, &[value, number], ty)
    }

    /// Adds the op `name` with one result, and returns that.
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

    /// A number from 0 to 3 that is usually known only at run time.
    pub(in crate::generate) fn small_number(&mut self, ty: Type) -> Value {
        let value = self.value(ty);
        self.apply_with_int("arith.andi", value, 3)
    }

    pub(in crate::generate) fn is_number(&self, ty: Type) -> bool {
        self.table.has_arith
            && (SignlessIntegerOrIndex::accepts(self, ty) || AnyFloat::accepts(self, ty))
    }

    /// A value of type `to` that depends on `value`, if both are numbers. It is never poison.
    pub(in crate::generate) fn convert_number(&mut self, value: Value, to: Type) -> Option<Value> {
        let from = value.ty(self);
        if !self.is_number(from) || !self.is_number(to) {
            return None;
        }
        if from == to {
            return Some(value);
        }

        let index = self.index_type();
        let float_width = |ty: Type| ty.float_format(self).map(|format| format.width());
        let name = match (float_width(from), float_width(to)) {
            (Some(from), Some(to)) if from < to => "arith.extf",
            (Some(from), Some(to)) if from > to => "arith.truncf",
            // `fptosi` may give poison, and a bitcast exposes the unspecified bits of a NaN. A
            // comparison does neither.
            (Some(_), _) => {
                let bit = self.compare_float_with_any(value)?;
                return self.convert_number(bit, to);
            }
            _ if to == self.bool_type()
                && self.allows(arith::CmpIOp::NAME)
                && self.chance(3, 4) =>
            {
                let other = self.another_value_like(value);
                let predicate = self.choose(&CmpIPredicate::choices());
                return Some(self.compare(predicate, value, other));
            }
            (None, Some(_)) if from == index => {
                let int = self.convert_number(value, self.int_type(64))?;
                return self.convert_number(int, to);
            }
            (None, Some(_)) => "arith.sitofp",
            _ if from == index || to == index => "arith.index_cast",
            _ if from.int_width(self) > to.int_width(self) => "arith.trunci",
            _ => self.choose(&["arith.extsi", "arith.extui"]),
        };
        self.apply_if_allowed(name, &[value], to)
    }

    fn apply_if_allowed(&mut self, name: &str, operands: &[Value], result: Type) -> Option<Value> {
        if self.allows(name) { Some(self.apply(name, operands, result)) } else { None }
    }

    /// The result of comparing `value` with another float, if `arith.cmpf` is allowed.
    fn compare_float_with_any(&mut self, value: Value) -> Option<Value> {
        if !self.allows(arith::CmpFOp::NAME) {
            return None;
        }
        let other = self.another_value_like(value);
        let predicate = self.choose(&[CmpFPredicate::Olt, CmpFPredicate::Uge, CmpFPredicate::Ogt]);
        Some(self.add::<arith::CmpFOp>((predicate, value, other)).result(self))
    }

    /// Another value of the type of `value`.
    fn another_value_like(&mut self, value: Value) -> Value {
        let ty = value.ty(self);
        let in_scope = self.pick_value(|ir, other| other != value && other.ty(ir) == ty);
        in_scope.unwrap_or_else(|| self.fresh(ty))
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
        self.apply_if_allowed(name, &[into, other], ty)
    }

    /// Divides a value from outside the loop by the loop's guard. That is defined only because the
    /// loop is running.
    pub(super) fn divide_by_guard(&mut self) {
        let names = ["arith.divui", "arith.divsi", "arith.remui", "arith.remsi", "arith.ceildivsi"];
        let name = self.choose(&names);
        let Some(guard) = self.scope.frame().guard else { return };
        if !self.allows(name) {
            return;
        }
        self.with_invariant_values(|site| {
            let ty = guard.ty(site);
            let dividend = site.value(ty);
            site.apply(name, &[dividend, guard], ty);
        });
    }
}
