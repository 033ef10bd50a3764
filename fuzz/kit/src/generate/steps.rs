//! Filling a block, one step at a time.

use regionir::prelude::*;

use super::feature::Feature;
use super::options::dialect_of;
use super::site::Site;
use super::standard;
use super::table::{OpTemplate, Recipe};
use super::type_solver::Requirements;

/// How often to try to make an op before giving up. Its verifier may reject most types.
const MAX_ATTEMPTS: usize = 6;
/// How many steps in a row may add nothing before the block is left as it is.
const MAX_IDLE_STEPS: usize = 24;
/// The size of the largest op that is duplicated, counting the ops within it.
const MAX_DUPLICATE_SIZE: usize = 8;

/// # Filling a block
impl Site<'_> {
    /// Adds random ops: a share of the ops that the program may still get, which may be none.
    pub fn fill(&mut self) {
        if self.scope.frames.len() > 1 || self.scope.is_in_loop() {
            self.sometimes_access_variable();
        }
        let share = self.number(1..=(self.budget / 3).max(2));
        self.fill_with(share);
    }

    /// Adds about `count` random ops, counting nested ones, or fewer if the program is nearly full.
    pub fn fill_with(&mut self, count: usize) {
        self.sync_scope();
        let final_budget = self.budget.saturating_sub(count);
        let mut idle_steps = 0;
        while self.budget > final_budget
            && idle_steps < MAX_IDLE_STEPS
            && !self.random.is_exhausted()
        {
            let budget_before = self.budget;
            self.step();
            self.sync_scope();
            idle_steps = if self.budget < budget_before { 0 } else { idle_steps + 1 };
        }
    }

    fn step(&mut self) {
        if self.sometimes(Feature::Duplicates, 9) {
            self.duplicate_any_op();
        } else if self.scope.is_in_loop() && self.sometimes(Feature::Invariants, 3) {
            self.with_invariant_values(|site| {
                for _ in 0..site.number(1..=2) {
                    site.run_any_recipe();
                }
            });
        } else {
            self.run_any_recipe();
            self.sometimes_repeat_read();
            if let Some(last) = self.last_op() {
                self.sometimes_load_after(last);
            }
        }
    }

    /// The last op of the block that is not a terminator.
    fn last_op(&self) -> Option<Op> {
        self.block().ops(self).rfind(|op| !op.has(self, Traits::TERMINATOR))
    }

    /// If the last op reads, this may duplicate it. Two reads with a write between them would be
    /// rare by chance.
    fn sometimes_repeat_read(&mut self) {
        if let Some(last) = self.last_op()
            && self.read_effect(last).is_some()
            && last.regions(self).len() == 0
            && self.sometimes(Feature::Duplicates, 4)
        {
            self.sync_scope();
            self.duplicate(last);
        }
    }

    fn read_effect(&self, op: Op) -> Option<Effect> {
        op.own_effects(self)?.into_iter().find(|effect| effect.kind == EffectKind::Read)
    }

    pub(super) fn run_any_recipe(&mut self) {
        let table = self.table;
        let Some(recipe) = self.mix.pick_recipe(table, &mut self.random) else { return };
        self.scope.depth += 1;
        match recipe {
            Recipe::Op(index) => self.add_declared(&table.templates[index]),
            Recipe::Branch(index) => self.add_branch(&table.templates[index]),
            Recipe::Standard(step) => standard::run_step(self, step),
            Recipe::Variable(index, role) => self.add_variable_op(&table.templates[index], role),
            Recipe::Hook(index) => self.run_hook(index),
        }
        self.scope.depth -= 1;
    }

    /// Runs a user's hook. If any op that it adds is not permitted, erases them all.
    fn run_hook(&mut self, index: usize) {
        // Allow one level beyond the maximum, so that hooks can fill the innermost regions.
        if self.scope.depth > self.options.max_depth + 1 {
            return;
        }
        let checkpoint = self.checkpoint();
        // Disable branching, since the hook expects to stay in its block.
        let may_branch = std::mem::take(&mut self.scope.frame_mut().may_branch);
        let hook = &self.hooks.steps[index];
        (hook.run)(self);
        self.scope.frame_mut().may_branch = may_branch;
        if !self.ops_since(checkpoint).into_iter().all(|op| self.is_permitted(op)) {
            self.roll_back(checkpoint);
        }
    }

    /// Whether the current step may add a level of regions or branches.
    pub(super) fn may_nest(&self) -> bool {
        self.scope.depth <= self.options.max_depth
    }

    /// Whether the depth and the features allow `op`.
    pub(super) fn is_permitted(&self, op: Op) -> bool {
        let is_call = || op.interface::<dyn Call>(self).is_some();
        // Calls have a feature of their own.
        let counts_as_effect_free =
            || is_call() || op.own_effects(self).is_some_and(|effects| effects.is_empty());
        let may_have_regions = self.has(Feature::Regions) && self.may_nest();
        (may_have_regions || op.regions(self).len() == 0)
            && (self.has(Feature::Loops) || op.interface::<dyn Loop>(self).is_none())
            && (self.has(Feature::Calls) || !is_call())
            && (self.has(Feature::Effects) || counts_as_effect_free())
    }

    /// Tries a few times to add an op from its schema.
    pub(super) fn add_declared(&mut self, template: &OpTemplate) {
        let schema = template.schema;
        if !schema.regions.is_empty() && !self.may_nest() {
            return;
        }
        for attempt in 1..=MAX_ATTEMPTS {
            // Starting from an existing value keeps the program connected. The last attempt does
            // without one.
            let checkpoint = self.checkpoint();
            let mut operand = self.pick(|ir, ty| template.can_start_from(ir, ty));
            if let Some(value) = operand
                && self.by_habit(self.mix.habits.produced)
            {
                operand = self.produce_for(template, value.ty(self)).or(operand);
            }
            let operands = if attempt < MAX_ATTEMPTS { operand.as_slice() } else { &[] };
            let op = self.try_declared(template, Requirements { operands, result: None });
            if op.is_some_and(|op| !self.is_unwanted_duplicate(op)) {
                return;
            }
            self.roll_back(checkpoint);
        }
    }

    /// Whether `op` recomputes a value, in a program without duplicates. With few kinds of op and few
    /// values, that would often happen by chance.
    fn is_unwanted_duplicate(&self, op: Op) -> bool {
        const MAX_USERS: usize = 16;
        if self.has(Feature::Duplicates) || op.regions(self).len() > 0 || !op.is_effect_free(self) {
            return false;
        }
        let Some(operand) = op.operands(self).next() else { return false };
        operand.users(self).take(MAX_USERS).any(|other| {
            other != op
                && other.op_name(self) == op.op_name(self)
                && other.properties(self) == op.properties(self)
                && other.operands(self).eq(op.operands(self))
                && other.result_types(self).eq(op.result_types(self))
        })
    }

    /// A value of type `ty` from a new op of the dialect of `user`. Patterns mostly match an op and
    /// the op that gives an operand, and this makes each such pair likely.
    fn produce_for(&mut self, user: &OpTemplate, ty: Type) -> Option<Value> {
        let table = self.table;
        let mut candidates: Vec<_> =
            table.plain.iter().map(|&index| &table.templates[index]).collect();
        candidates.retain(|template| {
            dialect_of(template.schema.name) == dialect_of(user.schema.name)
                && template.has_no_effects()
                && !template.schema.operands.is_empty()
                && !template.needs_symbol()
        });
        for _ in 0..MAX_ATTEMPTS {
            let template = self.random.pick(&candidates)?;
            let operand = self.pick(|ir, ty| template.can_start_from(ir, ty));
            let requirements = Requirements { operands: operand.as_slice(), result: Some(ty) };
            let checkpoint = self.checkpoint();
            match self.try_declared(template, requirements) {
                Some(op) if !self.is_unwanted_duplicate(op) => {
                    return op.results(self).find(|result| result.ty(self) == ty);
                }
                _ => self.roll_back(checkpoint),
            }
        }
        None
    }

    /// Duplicates an op whose results are in scope. Half the time, it prefers one with effects.
    fn duplicate_any_op(&mut self) {
        let may_nest = self.scope.depth < self.options.max_depth;
        let max_size = if may_nest { MAX_DUPLICATE_SIZE } else { 1 };
        let can_duplicate = |ir: &Ir, op: Op| {
            op.schema(ir).is_none_or(|schema| schema.parents.is_empty())
                && !op.has(ir, Traits::CONSTANT)
                && op.walk(ir).nth(max_size).is_none()
                && op.walk(ir).skip(1).all(|nested| nested.regions(ir).len() == 0)
        };

        let wants_effects = self.chance(1, 2);
        let is_preferred =
            |ir: &Ir, op: Op| can_duplicate(ir, op) && !(wants_effects && op.is_effect_free(ir));
        if let Some(original) = self.pick_op(is_preferred).or_else(|| self.pick_op(can_duplicate)) {
            self.duplicate(original);
        }
    }

    /// An accepted op that has a result in scope.
    fn pick_op(&mut self, accept: impl Fn(&Ir, Op) -> bool) -> Option<Op> {
        let result =
            self.pick_value(|ir, value| value.defining_op(ir).is_some_and(|op| accept(ir, op)))?;
        result.defining_op(self)
    }

    /// Adds a copy of `original`, sometimes with one difference. If `original` reads a resource,
    /// sometimes adds a write to that resource first.
    fn duplicate(&mut self, original: Op) {
        let is_dangling = |operand| self.scope.is_dangling(operand);
        if original.walk(self).flat_map(|op| op.operands(self)).any(is_dangling) {
            return;
        }
        if let Some(read) = self.read_effect(original)
            && self.chance(1, 2)
        {
            let address = match read.target {
                EffectTarget::Value(value) => Some(value),
                _ => None,
            };
            match address.and_then(|address| self.scope.variables.get(address)).cloned() {
                Some(variable) => self.update_variable(&variable),
                None => {
                    self.add_write(address.as_slice());
                }
            }
        }

        let checkpoint = self.checkpoint();
        let copy = self.builder().clone_op(original);
        if self.chance(1, 3)
            && let Some(template) = self.table.freely_mutable_template(copy.op_name(self))
        {
            self.mutate(copy, template);
            if !self.verifies(copy) {
                self.roll_back(checkpoint);
            }
        }
    }

    /// The result of a variation of the op that gives `value`, if that op has no effects.
    pub(super) fn sibling(&mut self, value: Value) -> Option<Value> {
        let original = value.defining_op(self).filter(|op| op.is_effect_free(self))?;
        let template = self.table.freely_mutable_template(original.op_name(self))?;
        if template.needs_symbol() {
            return None;
        }
        let checkpoint = self.checkpoint();
        for _ in 0..MAX_ATTEMPTS {
            let copy = self.builder().clone_op(original);
            self.mutate(copy, template);
            if self.verifies(copy) {
                return Some(copy.result_at(self, value.index(self)));
            }
            self.roll_back(checkpoint);
        }
        None
    }

    /// Swaps the last two operands of `op`, or gives it new properties.
    fn mutate(&mut self, op: Op, template: &OpTemplate) {
        let mut operands = op.operands(self).to_vec();
        // A hidden value, such as poison, is safe only where the generator has put it.
        if operands.iter().any(|&operand| self.scope.hidden.contains(operand)) {
            return;
        }
        if let [.., lhs, rhs] = &mut operands[..]
            && lhs.ty(self) == rhs.ty(self)
            && self.chance(1, 2)
        {
            std::mem::swap(lhs, rhs);
            self.set_operands(op, &operands);
            return;
        }
        let ctx = &self.options.ctx;
        for attr in self.properties(template, &[]).unwrap_or_default() {
            if attr.value.as_symbol_ref(ctx).is_none() {
                self.set_attr(op, attr.name.as_bytes(ctx), attr.value);
            }
        }
    }
}
