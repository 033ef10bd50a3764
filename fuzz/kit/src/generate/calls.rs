//! The calls of the func dialect. The callee is chosen first, so that one function gets several
//! callers. An *external* function has no body, and calling it is an observable effect.

use regionir::Visibility;
use regionir::dialects::arith::SelectOp;
use regionir::dialects::func::{CallIndirectOp, CallOp, ConstantOp, FuncOp};
use regionir::prelude::*;

use super::feature::Feature;
use super::functions::{input_types, is_external};
use super::site::Site;

pub(super) fn add_call(site: &mut Site<'_>) {
    let Some(callee) = site.any_callee() else { return };
    let arguments = site.values(&input_types(site, callee));
    let call = site.add::<CallOp>((callee, arguments));
    site.choose_dead_slots(*call);
}

/// Adds a `func.call_indirect` of one function, or of an `arith.select` between two.
pub(super) fn add_indirect_call(site: &mut Site<'_>) {
    let Some(callee) = site.any_callee() else { return };
    let arguments = site.values(&input_types(site, callee));
    let mut target = site.address_of(callee);

    let ty = callee.function_type(site);
    let other = site.earlier_function(|ir, other| other != callee && other.function_type(ir) == ty);
    if let Some(other) = other
        && site.table.has_arith
        && site.allows(SelectOp::NAME)
    {
        let condition = site.value(site.bool_type());
        let other = site.address_of(other);
        target = site.add::<SelectOp>((condition, target, other)).result(site);
        site.hide(target);
    }
    site.add::<CallIndirectOp>((target, arguments));
}

impl Site<'_> {
    /// The hidden result of a new `func.constant`.
    fn address_of(&mut self, function: FuncOp) -> Value {
        let name = function.symbol_name(self).expect("a function has a name");
        let ty = function.function_type(self);
        let address = self.add::<ConstantOp>((ty, FlatSymbolRef(name))).result(self);
        self.hide(address);
        address
    }

    /// A function to call, if calls are allowed: earlier or new, with or without a body.
    fn any_callee(&mut self) -> Option<FuncOp> {
        if !self.has(Feature::Calls) {
            return None;
        }
        if self.has(Feature::Declarations) && self.has(Feature::Effects) && self.chance(1, 3) {
            return Some(self.any_external_function());
        }
        let earlier = self.earlier_function(|ir, function| !is_external(ir, function));
        if self.has_enough_functions() || (earlier.is_some() && self.chance(1, 2)) {
            return earlier;
        }

        let inputs = self.any_types();
        let function = if self.sometimes(Feature::Recursion, 6) && self.can_make_recursion() {
            self.recursive_function(&inputs)
        } else {
            self.build_function(&inputs, |site, _| {
                site.fill_function(None);
                site.returned_values(site.options.max_slots.max(1))
            })
        };
        if self.hooks.entry.is_none() && self.chance(1, 8) {
            self.set_visibility(function, Visibility::Public);
        }
        Some(function)
    }

    fn any_external_function(&mut self) -> FuncOp {
        if let Some(earlier) = self.earlier_function(is_external)
            && self.chance(1, 2)
        {
            return earlier;
        }
        let inputs = self.any_types();
        let mut results = self.any_types();
        results.truncate(1);
        self.declare_external(&inputs, &results)
    }

    pub(super) fn declare_external(&mut self, inputs: &[Type], results: &[Type]) -> FuncOp {
        let function = self.declare("external", inputs, results);
        self.functions.callable.push(function);
        self.spend(1);
        function
    }

    /// A new function that only calls `target`, which is unfinished.
    pub(super) fn forwarding_function(&mut self, target: FuncOp) -> FuncOp {
        let function = self.build_function(&input_types(self, target), |site, arguments| {
            site.add::<CallOp>((target, arguments)).results(site).to_vec()
        });
        // Keep other calls from using it: a call from within `target` would recurse infinitely.
        self.functions.callable.pop();
        function
    }

    pub(super) fn may_call_external_function(&self) -> bool {
        let features = [Feature::Calls, Feature::Declarations, Feature::Effects];
        features.into_iter().all(|feature| self.has(feature)) && self.allows(CallOp::NAME)
    }

    /// The result of a new call of an external function that returns a `ty`.
    pub(super) fn value_from_external_function(&mut self, ty: Type) -> Value {
        let earlier = self.earlier_function(|ir, function| {
            is_external(ir, function) && function.signature(ir) == (&[], &[ty])
        });
        let callee = earlier.unwrap_or_else(|| self.declare_external(&[], &[ty]));
        self.add::<CallOp>((callee, [])).result_at(self, 0)
    }

    /// Adds a call that passes `value` to an external function. Returns whether that is allowed.
    pub(super) fn pass_to_external_function(&mut self, value: Value) -> bool {
        let ty = value.ty(self);
        if !self.may_call_external_function() || !self.is_passable(ty) {
            return false;
        }
        let earlier = self.earlier_function(|ir, function| {
            is_external(ir, function) && function.signature(ir) == (&[ty], &[])
        });
        let callee = earlier.unwrap_or_else(|| self.declare_external(&[ty], &[]));
        self.add::<CallOp>((callee, [value]));
        true
    }
}
