//! Filling a block, one step at a time.

use regionir::prelude::*;

use super::feature::Feature;
use super::site::Site;
use super::standard;
use super::table::{OpTemplate, Recipe};
use super::type_solver::Requirements;

/// How often to try to make an op before giving up. Its verifier may reject most types.
const MAX_ATTEMPTS: usize = 6;
/// How many steps in a row may add nothing before the block is left as it is.
const MAX_IDLE_STEPS: usize = 24;

/// # Filling a block
impl Site<'_> {
    /// Adds random ops: a share of the ops that the program may still get, which may be none.
    pub fn fill(&mut self) {
        if let Some(recipe) = self.scope.recipe
            && self.budget > 0
            && self.by_habit(self.mix.habits.nested)
        {
            self.run_recipe(recipe);
            self.sync_scope();
            if self.chance(1, 2) {
                return;
            }
        }
        if self.by_habit(self.mix.habits.sparse) {
            if self.budget > 0 && self.chance(2, 3) {
                self.step();
                self.sync_scope();
            }
            return;
        }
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
        } else if self.scope.is_in_loop() && self.sometimes(Feature::Invariants, 2) {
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
    pub(super) fn last_op(&self) -> Option<Op> {
        self.block().ops(self).rfind(|op| !op.has(self, Traits::TERMINATOR))
    }

    pub(super) fn run_any_recipe(&mut self) {
        if let Some(recipe) = self.mix.pick_recipe(self.table, &mut self.random) {
            self.run_recipe(recipe);
        }
    }

    fn run_recipe(&mut self, recipe: Recipe) {
        let table = self.table;
        let outer_recipe = self.scope.recipe.replace(recipe);
        self.scope.depth += 1;
        match recipe {
            Recipe::Op(index) => self.add_declared(&table.templates[index]),
            Recipe::Branch(index) => self.add_branch(&table.templates[index]),
            Recipe::Standard(step) => standard::run_step(self, step),
            Recipe::Variable(index, role) => self.add_variable_op(&table.templates[index], role),
            Recipe::Hook(index) => self.run_hook(index),
        }
        self.scope.depth -= 1;
        self.scope.recipe = outer_recipe;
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
            let operand = self.first_operand(template);
            let operands = if attempt < MAX_ATTEMPTS { operand.as_slice() } else { &[] };
            let op = self.try_declared(template, Requirements { operands, result: None });
            if op.is_some_and(|op| !self.is_unwanted_duplicate(op)) {
                return;
            }
            self.roll_back(checkpoint);
        }
    }
}
