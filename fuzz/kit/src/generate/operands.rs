//! Choosing the operands of an op, as the [habits](super::mix::Habits) of the program say.
//!
//! Patterns match ops whose operands are related, and that is rare among random operands.

use regionir::dialects::arith::XOrIOp;
use regionir::prelude::*;

use super::feature::Feature;
use super::options::dialect_of;
use super::site::Site;
use super::table::OpTemplate;
use super::type_solver::Requirements;

/// How often to try to make an op that gives an operand.
const MAX_ATTEMPTS: usize = 6;
/// How many ops in a row may be made to give an operand to the next.
const MAX_PRODUCERS: usize = 3;
/// How many users of a value are looked at. The limit keeps the time linear.
const MAX_USERS: usize = 8;

impl Site<'_> {
    /// The operand that an op is made around. Its type decides the other types of the op.
    pub(super) fn first_operand(&mut self, template: &OpTemplate) -> Option<Value> {
        let accept = |ir: &Ir, ty| template.can_start_from(ir, ty);
        let has_regions = !template.schema.regions.is_empty();
        if (has_regions || template.takes_condition(self))
            && let Some(condition) = self.retested_by_habit(accept)
        {
            return Some(condition);
        }
        let operand = self.pick(accept)?;
        Some(self.produced_by_habit(template, operand, MAX_PRODUCERS))
    }

    /// `operand` for `user`, or else a value of its type from a chain of up to `length` new ops.
    fn produced_by_habit(&mut self, user: &OpTemplate, operand: Value, length: usize) -> Value {
        if length == 0 || !self.by_habit(self.mix.habits.produced) {
            return operand;
        }
        self.produce_for(user, operand.ty(self), length).unwrap_or(operand)
    }

    /// An operand of type `ty`, for an op that has the operands `taken` already.
    pub(super) fn operand(&mut self, ty: Type, taken: &[Value]) -> Value {
        let habits = self.mix.habits;
        if let Some(&other) = taken.iter().find(|value| value.ty(self) == ty) {
            if self.by_habit(habits.repeated) {
                return other;
            }
            if self.options.has(Feature::Duplicates)
                && self.by_habit(habits.sibling)
                && let Some(sibling) = self.sibling(other)
            {
                return sibling;
            }
            if let Some(limit) = self.sometimes_limit_of(other) {
                return limit;
            }
        }
        if self.by_habit(habits.inherited)
            && let Some(inherited) = self.inherited_operand(ty, taken)
        {
            return inherited;
        }
        self.constant_by_habit(ty).unwrap_or_else(|| self.other_value(ty, taken))
    }

    pub(super) fn constant_by_habit(&mut self, ty: Type) -> Option<Value> {
        // A constant condition would leave code that never runs.
        let is_wanted = ty != self.bool_type() && self.by_habit(self.mix.habits.constant);
        if is_wanted { self.constant(ty) } else { None }
    }

    /// An operand of one of the ops that give the values `taken`, if one of type `ty` is in scope.
    fn inherited_operand(&mut self, ty: Type, taken: &[Value]) -> Option<Value> {
        let producers = taken.iter().filter_map(|value| value.defining_op(self));
        let mut candidates: Vec<_> = producers.flat_map(|op| op.operands(self)).collect();
        candidates.retain(|value| value.ty(self) == ty && !taken.contains(value));
        let inherited = self.random.pick(&candidates)?;
        self.pick_value(|_, value| value == inherited)
    }

    /// Sometimes a value whose type `accept` accepts, and that an earlier op has tested. An `i1`
    /// may be negated.
    pub(super) fn retested_by_habit(
        &mut self,
        accept: impl Fn(&Ir, Type) -> bool,
    ) -> Option<Value> {
        if !self.by_habit(self.mix.habits.retested) {
            return None;
        }
        let value =
            self.pick_value(|ir, value| accept(ir, value.ty(ir)) && is_tested(ir, value))?;
        let may_negate = self.table.has_arith && self.allows(XOrIOp::NAME);
        if value.ty(self) == self.bool_type() && may_negate && self.chance(1, 3) {
            return Some(self.apply_with_int(XOrIOp::NAME, value, 1));
        }
        Some(value)
    }

    /// A value of type `ty` from a new op, which is in focus or else in the dialect of `user`.
    /// Patterns mostly match an op and the op that gives an operand, and this makes each such pair
    /// likely.
    fn produce_for(&mut self, user: &OpTemplate, ty: Type, length: usize) -> Option<Value> {
        let table = self.table;
        let producers = |indices: Vec<usize>| {
            let mut templates: Vec<_> =
                indices.into_iter().map(|index| &table.templates[index]).collect();
            templates.retain(|template| {
                template.has_no_effects()
                    && template.schema.regions.is_empty()
                    && !template.schema.operands.is_empty()
                    && !template.needs_symbol()
            });
            templates
        };
        let in_focus = producers(self.mix.ops_in_focus().collect());
        let mut in_dialect = producers(table.plain.clone());
        in_dialect.retain(|other| dialect_of(other.schema.name) == dialect_of(user.schema.name));

        for _ in 0..MAX_ATTEMPTS {
            let prefers_focus = !in_focus.is_empty() && self.chance(1, 3);
            let template = self.random.pick(if prefers_focus { &in_focus } else { &in_dialect })?;
            let mut operand = self.pick(|ir, ty| template.can_start_from(ir, ty));
            let checkpoint = self.checkpoint();
            // Check the types first, so that no chain is made for an op that cannot take it.
            let requirements = Requirements { operands: operand.as_slice(), result: Some(ty) };
            if self.solve_types(template, requirements, &[]).is_some() {
                operand = operand.map(|value| self.produced_by_habit(template, value, length - 1));
            }
            let requirements = Requirements { operands: operand.as_slice(), result: Some(ty) };
            match self.try_declared(template, requirements) {
                Some(op) if !self.is_unwanted_duplicate(op) => {
                    return op.results(self).find(|result| result.ty(self) == ty);
                }
                _ => self.roll_back(checkpoint),
            }
        }
        None
    }
}

/// Whether `value` decides something: it is the first operand of an op with regions or several
/// successors, or an `i1` that an op has as its first operand.
fn is_tested(ir: &Ir, value: Value) -> bool {
    let is_test = |user: Op| {
        let decides_control = user.regions(ir).len() > 0 || user.successors(ir).len() > 1;
        user.operand_at(ir, 0) == value && (decides_control || value.ty(ir) == ir.bool_type())
    };
    value.constant(ir).is_none() && value.users(ir).take(MAX_USERS).any(is_test)
}
