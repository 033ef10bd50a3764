//! Variables: memory whose loads and stores the generator places on purpose.
//!
//! The address of a variable is usually hidden, so that only the steps for memory use it. Those
//! steps know its shape and its lifetime, and can therefore keep the program defined.
//!
//! This file also has the steps for any dialect with the interfaces of `lift`.

use regionir::dialects::arith::SelectOp;
use regionir::prelude::*;
use regionir::transforms::lift::{Allocate, Free, Load, Store};

use super::feature::Feature;
use super::scope::Variable;
use super::site::Site;
use super::special_ops::Role;
use super::standard;
use super::table::OpTemplate;
use super::type_solver::Requirements;

/// How many of the newest variables a pick considers. With few, each is accessed often.
const MAX_CANDIDATES: usize = 4;
/// How often to try to make an access, whose operands may end up in the wrong places.
const MAX_ATTEMPTS: usize = 4;

impl Site<'_> {
    /// Makes `variable` available to later steps.
    pub(super) fn add_variable(&mut self, variable: Variable) -> Variable {
        self.hide(variable.address);
        self.scope.variables.insert(variable.address, variable.clone());
        variable
    }

    /// The newest live variables in scope that `accept` accepts.
    fn recent_variables(&mut self, accept: impl Fn(&Variable) -> bool) -> Vec<Variable> {
        self.sync_scope();
        let scope = &self.scope;
        let in_scope = scope.available(scope.values.len());
        let variables = in_scope.filter_map(|value| scope.variables.get(value));
        let live = variables.filter(|variable| !scope.freed.contains(variable.root));
        live.filter(|variable| accept(variable)).take(MAX_CANDIDATES).cloned().collect()
    }

    pub(super) fn pick_variable(&mut self, accept: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let candidates = self.recent_variables(accept);
        self.random.pick(&candidates)
    }

    /// An accepted variable that may be freed here, and is from now on taken to be freed. It was
    /// allocated in this block and this iteration, so no access can follow.
    pub(super) fn take_variable(&mut self, accept: impl Fn(&Variable) -> bool) -> Option<Variable> {
        self.sync_scope();
        let frame = self.scope.frame();
        let start = frame.start.max(frame.loop_start.unwrap_or(0));
        let mut local = self.scope.values[start..].to_vec();
        local.retain(|&value| !self.scope.pinned.contains(value));
        let variable = self.pick_variable(|variable| {
            variable.may_be_freed && local.contains(&variable.address) && accept(variable)
        })?;
        let is_used_after_free = self.may_be_undefined && self.chance(1, 4);
        if !is_used_after_free {
            self.scope.freed.insert(variable.root);
        }
        Some(variable)
    }

    /// Sometimes starts a function with variables, as a front end does.
    pub(super) fn declare_variables(&mut self) {
        let table = self.table;
        if !self.has(Feature::Effects) || self.budget < 12 {
            return;
        }
        if self.has_memref && self.chance(7, 8) {
            standard::declare_variable(self);
        }
        if let Some(index) = self.random.pick(&table.ops_with(Role::Allocate))
            && self.chance(2, 3)
        {
            self.add_variable_op(&table.templates[index], Role::Allocate);
        }
    }

    /// Sometimes accesses a variable at the start of a nested block, so that values in memory cross
    /// the boundaries of blocks and regions.
    pub(super) fn sometimes_access_variable(&mut self) {
        if self.budget == 0 {
            return;
        }
        if let Some(variable) = self.pick_variable(|_| true)
            && self.chance(1, 2)
        {
            if self.chance(1, 3) {
                self.load_from(&variable);
            } else {
                self.update_variable(&variable);
            }
        }
    }

    /// Sometimes loads a variable that an op with regions has just stored to, before a later store
    /// can hide what that op did.
    pub(super) fn sometimes_load_after(&mut self, op: Op) {
        let is_possible = self.budget > 0 && self.mix.is_focused() && op.regions(self).len() > 0;
        if !is_possible || self.by_habit(self.mix.habits.unread) {
            return;
        }
        let stores = op.walk(self).filter_map(|nested| nested.interface::<dyn Store>(self));
        let written: HandleSet<Value> = stores.map(|store| store.variable(self)).collect();
        if let Some(variable) = self.pick_variable(|variable| written.contains(variable.address))
            && self.chance(1, 2)
        {
            self.load_from(&variable);
        }
    }

    /// Loads most of the variables in scope, so that their stores matter.
    pub(super) fn load_variables(&mut self) {
        for variable in self.recent_variables(|variable| variable.address == variable.root) {
            if !self.by_habit(self.mix.habits.unread) && self.chance(3, 4) {
                self.load_from(&variable);
            }
        }
    }

    pub(super) fn load_from(&mut self, variable: &Variable) -> Option<Value> {
        if variable.shape.is_some() {
            return Some(standard::load(self, variable));
        }
        let table = self.table;
        let loads = table.ops_with(Role::Load);
        self.rotated(&loads).find_map(|&index| self.try_load(&table.templates[index], variable))
    }

    pub(super) fn store_to(&mut self, variable: &Variable, value: Value) {
        if variable.shape.is_some() {
            standard::store(self, variable, value);
            return;
        }
        let table = self.table;
        let stores = table.ops_with(Role::Store);
        self.rotated(&stores)
            .any(|&index| self.try_store(&table.templates[index], variable, value));
    }

    /// Stores a new value to `variable`, unless it is constant.
    pub(super) fn update_variable(&mut self, variable: &Variable) {
        if variable.is_writable {
            let value = self.next_value(variable);
            self.store_to(variable, value);
        }
    }

    /// A value to store, which half the time depends on what `variable` holds.
    fn next_value(&mut self, variable: &Variable) -> Value {
        let value = self.value(variable.element);
        if self.chance(1, 2)
            && let Some(old) = self.load_from(variable)
            && let Some(merged) = self.merge(old, value)
        {
            return merged;
        }
        value
    }

    /// Adds an op of a dialect other than memref, which has this role for variables.
    pub(super) fn add_variable_op(&mut self, template: &OpTemplate, role: Role) {
        let is_plain = |variable: &Variable| variable.shape.is_none();
        match role {
            Role::Allocate => self.allocate_variable(template),
            Role::Free => {
                let Some(variable) = self.take_variable(is_plain) else { return };
                self.try_access(template, &[variable.address], None, |ir, op| {
                    op.interface::<dyn Free>(ir)
                        .is_some_and(|free| free.variable(ir) == variable.address)
                });
            }
            Role::Load | Role::Store => {
                let Some(variable) = self.pick_or_allocate_variable() else { return };
                // An address of its own type may also come from elsewhere, such as an argument.
                if !self.is_integer(variable.address.ty(self)) && self.chance(1, 8) {
                    self.add_declared(template);
                    return;
                }
                self.access(template, &variable);
                if self.mix.is_focused() && self.chance(1, 2) {
                    self.repeat_access(template, &variable);
                }
            }
        }
    }

    /// Adds the load or store `template`.
    fn access(&mut self, template: &OpTemplate, variable: &Variable) {
        if template.role == Some(Role::Load) {
            self.try_load(template, variable);
        } else {
            let value = self.next_value(variable);
            self.try_store(template, variable, value);
        }
    }

    /// Adds one step, and then accesses `variable` again, mostly in the same way. Whether a pass
    /// may merge the two accesses depends on that step, which is sometimes the opposite access
    /// through an alias, or another op with effects.
    fn repeat_access(&mut self, template: &OpTemplate, variable: &Variable) {
        self.sync_scope();
        if self.budget == 0 || !self.may_nest() {
            return;
        }
        if self.wants_alias(8)
            && let Some(alias) = self.add_alias(variable)
        {
            if template.role == Some(Role::Load) {
                self.update_variable(&alias);
            } else {
                self.load_from(&alias);
            }
        } else if self.chance(1, 2) {
            self.add_write(&[]);
        } else {
            self.run_any_recipe();
        }
        if self.scope.is_dangling(variable.address) {
            return;
        }
        if !self.chance(1, 4) {
            self.access(template, variable);
        } else if template.role == Some(Role::Load) {
            self.update_variable(variable);
        } else {
            self.load_from(variable);
        }
    }

    /// A variable that is not a memref. It is a new one only if there is none.
    fn pick_or_allocate_variable(&mut self) -> Option<Variable> {
        let is_plain = |variable: &Variable| variable.shape.is_none();
        if self.recent_variables(is_plain).is_empty() {
            let table = self.table;
            let index = self.random.pick(&table.ops_with(Role::Allocate))?;
            self.allocate_variable(&table.templates[index]);
        }
        self.pick_variable(is_plain)
    }

    /// A second address, which at run time is that of `variable` or of another variable.
    fn add_alias(&mut self, variable: &Variable) -> Option<Variable> {
        let ty = variable.address.ty(self);
        if self.is_integer(ty) || !self.options.may_add(SelectOp::NAME) {
            return None;
        }
        let mut others = self.recent_variables(|other| other.element == variable.element);
        others.retain(|other| other.address != variable.address && other.address.ty(self) == ty);
        let other = self.random.pick(&others).unwrap_or_else(|| variable.clone());
        self.scope.pinned.extend([variable.root, other.root]);

        let condition = self.value(self.bool_type());
        let address =
            self.add::<SelectOp>((condition, variable.address, other.address)).result(self);
        Some(self.add_variable(Variable { address, may_be_freed: false, ..variable.clone() }))
    }

    /// True once in `period` times, and more often in a program that has the habit of aliasing.
    fn wants_alias(&mut self, period: usize) -> bool {
        self.by_habit(self.mix.habits.aliased) || self.chance(1, period)
    }

    /// Whether `ty` is an integer. An address of such a type must not reach arithmetic.
    pub(super) fn is_integer(&self, ty: Type) -> bool {
        SignlessIntegerOrIndex::accepts(self, ty)
    }

    fn allocate_variable(&mut self, template: &OpTemplate) {
        let checkpoint = self.checkpoint();
        self.add_declared(template);
        let Some(&op) = self.ops_since(checkpoint).last() else { return };
        let Some(allocate) = op.interface::<dyn Allocate>(self) else { return };
        if !allocate.is_promotable(self) {
            return;
        }
        let address = allocate.variable(self);
        let mut variable = Variable::new(address, allocate.value_type(self), None);
        let escapes = !self.is_integer(address.ty(self)) && self.wants_alias(5);
        variable.may_be_freed = !escapes;
        if escapes {
            self.scope.variables.insert(address, variable.clone());
        } else {
            self.add_variable(variable.clone());
        }
        // Without an operand to start from, the variable might start as poison.
        if !op.operand_types(self).any(|ty| ty == variable.element) {
            let value = self.value(variable.element);
            self.store_to(&variable, value);
        }
    }

    fn try_load(&mut self, template: &OpTemplate, variable: &Variable) -> Option<Value> {
        let address = variable.address;
        let op = self.try_access(template, &[address], Some(variable.element), |ir, op| {
            op.interface::<dyn Load>(ir).is_some_and(|load| load.variable(ir) == address)
        })?;
        op.results(self).next()
    }

    fn try_store(&mut self, template: &OpTemplate, variable: &Variable, value: Value) -> bool {
        let address = variable.address;
        let op = self.try_access(template, &[address, value], None, |ir, op| {
            op.interface::<dyn Store>(ir)
                .is_some_and(|store| store.variable(ir) == address && store.stored(ir) == value)
        });
        op.is_some()
    }

    /// Adds an op with these operands and this result type, which `is_right` accepts.
    fn try_access(
        &mut self,
        template: &OpTemplate,
        operands: &[Value],
        result: Option<Type>,
        is_right: impl Fn(&Ir, Op) -> bool,
    ) -> Option<Op> {
        for _ in 0..MAX_ATTEMPTS {
            let checkpoint = self.checkpoint();
            match self.try_declared(template, Requirements { operands, result }) {
                Some(op) if is_right(self, op) => return Some(op),
                _ => self.roll_back(checkpoint),
            }
        }
        None
    }
}
