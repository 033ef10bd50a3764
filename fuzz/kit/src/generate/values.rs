//! Making a value of a type, and finding a use for the values that have none.

use regionir::UnrealizedConversionCastOp;
use regionir::prelude::*;

use super::compound::{is_compound, is_too_large};
use super::feature::Feature;
use super::options::{Options, dialect_of};
use super::site::Site;
use super::standard;
use super::table::{OpTemplate, Table};
use super::type_solver::Requirements;
use super::typing::Class;

/// # Types and values
impl Site<'_> {
    /// One of the generator's [`types`](super::Generator::types), and most often one that this
    /// program favours.
    pub fn any_type(&mut self) -> Type {
        let types = &self.table.types;
        self.favoured_type(types).expect("a generator has types")
    }

    /// Types for the values that an op carries or yields: up to
    /// [`max_slots`](super::Generator::max_slots), mostly those of values in scope.
    pub fn any_types(&mut self) -> Vec<Type> {
        let max = self.options.max_slots;
        let count = if self.chance(7, 8) { self.number(max.min(1)..=max) } else { 0 };
        (0..count).map(|_| self.any_slot_type()).collect()
    }

    fn any_slot_type(&mut self) -> Type {
        if let Some(value) = self.pick_passable()
            && self.chance(3, 4)
        {
            return value.ty(self);
        }
        self.any_type()
    }

    /// Whether functions and regions may take and give values of type `ty`.
    pub(super) fn is_passable(&self, ty: Type) -> bool {
        is_passable(self.options, self.table, ty)
    }

    fn pick_passable(&mut self) -> Option<Value> {
        let Self { options, table, .. } = *self;
        self.pick(|_, ty| is_passable(options, table, ty))
    }

    /// A value in scope that has one of the generator's types.
    fn pick_of_listed_type(&mut self) -> Option<Value> {
        let types = &self.table.types;
        self.pick(|_, ty| types.contains(&ty))
    }

    /// A value of one of the generator's types.
    pub fn any_value(&mut self) -> Value {
        if let Some(value) = self.pick_of_listed_type() {
            return value;
        }
        let ty = self.any_type();
        self.fresh(ty)
    }

    /// A value of type `ty`: mostly one in scope, and otherwise a [`fresh`](Self::fresh) one.
    pub fn value(&mut self, ty: Type) -> Value {
        let found = self.pick_of_type(ty);

        // Usually prefer a computed value to a constant, which would fold away, above all for a
        // condition.
        let eighths = if ty == self.bool_type() { 7 } else { 5 };
        if found.is_none_or(|value| value.constant(self).is_some())
            && self.chance(eighths, 8)
            && let Some(converted) = self.convert_any_value(ty)
        {
            return converted;
        }

        match found {
            Some(value) if !self.chance(1, 8) => value,
            _ => self.fresh(ty),
        }
    }

    /// A [`value`](Self::value) of each type. Two are seldom the same, so that their order matters.
    pub fn values(&mut self, types: &[Type]) -> Vec<Value> {
        let mut values = Vec::new();
        for &ty in types {
            values.push(self.other_value(ty, &values));
        }
        values
    }

    /// A value of type `ty` that is seldom one of `taken`.
    pub(super) fn other_value(&mut self, ty: Type, taken: &[Value]) -> Value {
        let value = self.value(ty);
        if !taken.contains(&value) || self.chance(1, 4) {
            return value;
        }
        self.pick_value(|ir, other| other.ty(ir) == ty && !taken.contains(&other))
            .unwrap_or_else(|| self.fresh(ty))
    }

    /// A new value of type `ty`, from the first of these that can supply one:
    ///
    /// 1. a [`source`](super::Generator::source) hook;
    /// 2. a dialect's constant, or a new allocation for a small memref;
    /// 3. a registered op with a result of type `ty`;
    /// 4. a new [`argument`](Self::argument);
    /// 5. a value in scope;
    /// 6. a call of a declaration.
    ///
    /// If the settings forbid that call, the generator starts the program again. After a few such
    /// attempts, it makes the call anyway.
    pub fn fresh(&mut self, ty: Type) -> Value {
        for source in self.hooks.sources.iter().rev() {
            if let Some(value) = source(self, ty) {
                return value;
            }
        }
        let value = self
            .constant(ty)
            .or_else(|| standard::memref_of_type(self, ty))
            .or_else(|| self.result_of_new_op(ty))
            .or_else(|| self.argument(ty))
            .or_else(|| self.pick_of_type(ty));
        value.unwrap_or_else(|| self.last_resort(ty))
    }

    fn last_resort(&mut self, ty: Type) -> Value {
        if self.is_last_attempt || (self.may_call_external_function() && self.is_passable(ty)) {
            return self.value_from_external_function(ty);
        }
        let stand_in = self.add::<UnrealizedConversionCastOp>(([ty], [])).result_at(self, 0);
        self.missing_values.push(stand_in);
        stand_in
    }

    /// The result of a new constant op, if a dialect has one for `ty`.
    pub(super) fn constant(&mut self, ty: Type) -> Option<Value> {
        // No attribute is known for a custom type, so its constants are made from their schemas.
        self.materialized_constant(ty).or_else(|| self.compute(&[], ty, OpTemplate::is_constant))
    }

    /// A random attribute of type `ty`, as the constant that some dialect makes of it.
    fn materialized_constant(&mut self, ty: Type) -> Option<Value> {
        let attr = self.constant_attr(ty)?;
        let dialects: Vec<_> = self.options.ctx.dialects().collect();
        for dialect in self.rotated(&dialects) {
            let Some(state) = dialect.make_constant(self, self.unknown_loc(), attr, ty) else {
                continue;
            };
            if !self.allows(state.name().as_str(self)) {
                continue;
            }
            let checkpoint = self.checkpoint();
            let op = self.builder().create_op(&state);
            if op.result_types(self).eq([ty]) && self.verifies(op) {
                return Some(op.result_at(self, 0));
            }
            self.roll_back(checkpoint);
        }
        None
    }

    /// A result of type `ty` of a new op from `Table::plain`, preferably an op without operands.
    fn result_of_new_op(&mut self, ty: Type) -> Option<Value> {
        let has_no_operands = |template: &OpTemplate| template.schema.operands.is_empty();
        let result =
            self.compute(&[], ty, has_no_operands).or_else(|| self.compute(&[], ty, |_| true));
        if result.is_some() || self.table.types.contains(&ty) {
            return result;
        }
        // The next resort is a function argument, which should have one of the generator's types.
        // So try again, in case the op only lacked an operand.
        let operand = self.any_value();
        self.compute(&[operand], ty, |_| true)
    }

    /// A value of type `ty` that is computed from a value of another type in scope.
    pub(super) fn convert_any_value(&mut self, ty: Type) -> Option<Value> {
        let source =
            self.pick_value(|ir, value| value.ty(ir) != ty && value.constant(ir).is_none())?;
        self.convert(source, ty)
    }

    /// A value of type `ty` that depends on `value`, which has another type.
    fn convert(&mut self, value: Value, ty: Type) -> Option<Value> {
        self.convert_number(value, ty)
            .or_else(|| self.compute(&[value], ty, OpTemplate::has_no_effects))
    }

    /// A value of the type of `into` that depends on both values.
    pub(super) fn merge(&mut self, into: Value, other: Value) -> Option<Value> {
        let ty = into.ty(self);
        let merged = self
            .merge_numbers(into, other)
            .or_else(|| self.compute(&[into, other], ty, OpTemplate::has_no_effects));
        if merged.is_some() || other.ty(self) == ty {
            return merged;
        }
        let converted = self.convert(other, ty)?;
        self.compute(&[into, converted], ty, OpTemplate::has_no_effects)
    }

    /// Adds an accepted op from `Table::plain` that takes `operands`, and gives its result of type
    /// `ty`.
    fn compute(
        &mut self,
        operands: &[Value],
        ty: Type,
        accept: impl Fn(&OpTemplate) -> bool,
    ) -> Option<Value> {
        let op =
            self.try_plain(Requirements { operands, result: Some(ty) }, accept, |_, _| true)?;
        op.results(self).find(|result| result.ty(self) == ty)
    }

    /// Adds an op from `Table::plain` that meets `requirements`. `accept` judges the kind of op
    /// before it is made, and `keep` judges the op itself.
    fn try_plain(
        &mut self,
        requirements: Requirements<'_>,
        accept: impl Fn(&OpTemplate) -> bool,
        keep: impl Fn(&Ir, Op) -> bool,
    ) -> Option<Op> {
        let table = self.table;
        for &index in self.rotated(&table.plain) {
            let template = &table.templates[index];
            // Skip arithmetic: the callers have tried it already, in ways that keep the program defined.
            let is_arith = table.has_arith
                && matches!(dialect_of(template.schema.name), "arith" | "index" | "math");
            // Allocate only where an address is wanted.
            let wants_address = requirements.result.is_some_and(|ty| !self.is_integer(ty));
            if template.role.is_some() && !wants_address {
                continue;
            }
            // Skip calls too: a new callee might need the very value that is being made.
            if is_arith || template.needs_symbol() || !accept(template) {
                continue;
            }
            let checkpoint = self.checkpoint();
            match self.try_declared(template, requirements) {
                Some(op) if keep(self, op) => return Some(op),
                Some(_) => self.roll_back(checkpoint),
                None => {}
            }
        }
        None
    }

    /// Values of `types` for the terminator of the block. Where possible, this makes each
    /// [unused](Self::unused_values) value live: by returning it, by merging it into a returned
    /// value, or by passing it to an op with an effect.
    pub fn outputs(&mut self, types: &[Type]) -> Vec<Value> {
        self.consume_compound_values();
        let mut unused = self.unused_values();
        let mut outputs = Vec::new();
        for &ty in types {
            match unused.iter().rposition(|value| value.ty(self) == ty) {
                Some(index) => outputs.push(unused.remove(index)),
                None => outputs.push(self.value(ty)),
            }
        }

        for value in unused {
            let has_use = value.is_used(self) || outputs.contains(&value);
            if !has_use && !self.sometimes(Feature::DeadCode, 8) {
                self.make_live(value, &mut outputs);
            }
        }
        outputs
    }

    /// Gives most of the block's closures and unused compound values to ops that are made for their
    /// types. What a closure does matters only if an op calls it, and a late call sees more changes
    /// to what the closure has captured.
    pub(super) fn consume_compound_values(&mut self) {
        self.sync_scope();
        for position in self.scope.frame().start..self.scope.values.len() {
            let value = self.scope.values[position];
            let ty = value.ty(self);
            let is_closure = value.defining_op(self).is_some_and(|op| {
                op.regions(self).len() > 0 && op.interface::<dyn RegionFlow>(self).is_none()
            });
            let is_wanted = (is_compound(self, ty) && (is_closure || !value.is_used(self)))
                || (is_closure && ty.signature(self).is_some());
            if !is_wanted || self.scope.hidden.contains(value) || self.chance(1, 3) {
                continue;
            }
            let ctx = &self.options.ctx;
            let is_made_for_type = |class: &Class| class.is_constrained() && class.accepts(ctx, ty);
            let is_consumer =
                |template: &OpTemplate| template.typing.operand_classes().any(is_made_for_type);
            let requirements = Requirements { operands: &[value], result: None };
            self.try_plain(requirements, is_consumer, |ir, op| {
                op.result_types(ir).all(|result| result != ty)
            });
        }
    }

    /// Makes `value` matter: merges it into one of `outputs`, or passes it to an op with an effect.
    fn make_live(&mut self, value: Value, outputs: &mut [Value]) {
        if self.chance(1, 5) {
            let is_observed = self.observe(value);
            if is_observed {
                return;
            }
        }

        // Outputs of the same type come first, as they need no conversion.
        let indices: Vec<_> = (0..outputs.len()).collect();
        let mut indices: Vec<_> = self.rotated(&indices).copied().collect();
        indices.sort_by_key(|&index| outputs[index].ty(self) != value.ty(self));
        for index in indices {
            if let Some(merged) = self.merge(outputs[index], value) {
                outputs[index] = merged;
                return;
            }
        }
        self.observe(value);
    }

    /// Passes `value` to an op with an observable effect. Returns whether there is such an op.
    fn observe(&mut self, value: Value) -> bool {
        if !self.has(Feature::Effects) {
            return false;
        }
        if self.add_write(&[value]) {
            return true;
        }
        self.pass_to_external_function(value)
    }

    /// Adds a declared op that takes `operands` and does more than read. Returns whether there is
    /// such an op.
    pub(super) fn add_write(&mut self, operands: &[Value]) -> bool {
        // Requiring no adjustment excludes `cf.assert`, which would abort most runs.
        let may_write =
            |template: &OpTemplate| !template.has_no_effects() && template.adjustment.is_none();
        let requirements = Requirements { operands, result: None };
        self.try_plain(requirements, may_write, |ir, op| !op.is_removable(ir)).is_some()
    }
}

/// Unless the user has listed the types, the compound types that ops infer are passable too.
fn is_passable(options: &Options, table: &Table, ty: Type) -> bool {
    let ctx = &options.ctx;
    table.types.contains(&ty)
        || (options.types.is_none() && is_compound(ctx, ty) && !is_too_large(ctx, ty))
}
