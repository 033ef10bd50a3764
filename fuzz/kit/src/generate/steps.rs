//! Filling a block, one step at a time.

use regionir::prelude::*;

use super::table::{Declared, Recipe};
use super::typing::Wish;
use super::{Feature, Site};

/// How often to try an op before giving it up. Its own checks may refuse most types.
const TRIES: usize = 6;
/// How many steps in a row may add nothing before a block is given up.
const PATIENCE: usize = 24;
/// The most ops in an op that is copied.
const LARGEST_COPY: usize = 8;

/// # Filling a block
impl Site<'_> {
    /// Adds random ops: a share of those that the program has left, which may be none.
    pub fn fill(&mut self) {
        let share = self.number(1..=(self.budget / 3).max(2));
        self.fill_with(share);
    }

    /// Adds about `count` random ops, counting those within them, or as many as the program has left.
    pub fn fill_with(&mut self, count: usize) {
        self.catch_up();
        let floor = self.budget.saturating_sub(count);
        let mut idle = 0;
        while self.budget > floor && idle < PATIENCE && !self.choices.is_exhausted() {
            let before = self.budget;
            self.step();
            self.catch_up();
            idle = if self.budget < before { 0 } else { idle + 1 };
        }
    }

    fn step(&mut self) {
        if self.sometimes(Feature::Duplicates, 9) {
            self.duplicate();
        } else if self.scope.is_in_loop() && self.sometimes(Feature::Invariants, 3) {
            self.invariantly(|site| (0..site.number(1..=2)).for_each(|_| site.follow_a_recipe()));
        } else {
            self.follow_a_recipe();
            // Two reads with a write between them are rare unless they are sought.
            let last = self.block().ops(self).rfind(|op| !op.has(self, Traits::TERMINATOR));
            if let Some(read) = last.filter(|&op| self.read_of(op).is_some())
                && read.regions(self).len() == 0
                && self.sometimes(Feature::Duplicates, 4)
            {
                self.catch_up();
                self.repeat(read);
            }
        }
    }

    fn read_of(&self, op: Op) -> Option<Effect> {
        op.own_effects(self)?.into_iter().find(|it| it.kind == EffectKind::Read)
    }

    fn follow_a_recipe(&mut self) {
        let table = self.table;
        let Some(last) = table.total_weight().checked_sub(1) else { return };
        let recipe = table.recipe(self.choices.up_to(last));
        self.scope.depth += 1;
        match recipe {
            Recipe::Op(index) => self.add_declared(&table.declared[*index]),
            Recipe::Branch(index) => self.branch_with(&table.declared[*index]),
            Recipe::Builtin(hook) => hook(self),
            Recipe::Hook(hook) if self.scope.depth <= self.generator.max_depth + 1 => {
                let mark = self.mark();
                // The hook holds on to its block.
                let may_branch = std::mem::take(&mut self.scope.frame_mut().may_branch);
                hook(self);
                self.scope.frame_mut().may_branch = may_branch;
                if !self.ops_since(mark).into_iter().all(|op| self.is_permitted(op)) {
                    self.roll_back(mark);
                }
            }
            Recipe::Hook(_) => {}
        }
        self.scope.depth -= 1;
    }

    /// Whether the step under way may add a level of regions or branches.
    pub(super) fn may_nest(&self) -> bool {
        self.scope.depth <= self.generator.max_depth
    }

    /// Whether the depth and the features allow `op`.
    pub(super) fn is_permitted(&self, op: Op) -> bool {
        let is_call = || op.interface::<dyn Call>(self).is_some();
        let is_quiet = || is_call() || op.own_effects(self).is_some_and(|all| all.is_empty());
        (op.regions(self).len() == 0 || self.has(Feature::Regions) && self.may_nest())
            && (self.has(Feature::Loops) || op.interface::<dyn Loop>(self).is_none())
            && (self.has(Feature::Calls) || !is_call())
            && (self.has(Feature::Effects) || is_quiet())
    }

    fn add_declared(&mut self, declared: &Declared) {
        let schema = declared.schema;
        if !schema.regions.is_empty() && !self.may_nest() {
            return;
        }
        for left in (0..TRIES).rev() {
            let takes_any = |ir: &Ir, ty| {
                let mut fields = schema.operands.iter();
                fields.any(|field| field.constraint.is_none_or(|it| (it.accepts)(ir, ty)))
            };
            // Starting from a value that is there keeps the program connected.
            let anchor = self.pick(takes_any).filter(|_| left > 0);
            let wish = Wish { operands: anchor.as_slice(), result: None };
            if self.try_declared(declared, wish).is_some() {
                return;
            }
        }
    }

    /// Adds a copy of an op whose results are in scope, perhaps with a difference.
    fn duplicate(&mut self) {
        let may_nest = self.scope.depth < self.generator.max_depth;
        let wants_effects = self.chance(1, 2);
        let is_copyable = |ir: &Ir, op: Op| {
            op.schema(ir).is_none_or(|schema| schema.parents.is_empty())
                && !op.has(ir, Traits::CONSTANT)
                && op.walk(ir).nth(if may_nest { LARGEST_COPY } else { 1 }).is_none()
                && op.walk(ir).skip(1).all(|inner| inner.regions(ir).len() == 0)
        };
        let original = [wants_effects, false].into_iter().find_map(|needs_effects| {
            let accept =
                |ir: &Ir, op: Op| is_copyable(ir, op) && !(needs_effects && op.is_effect_free(ir));
            self.pick_value(|ir, value| value.defining_op(ir).is_some_and(|op| accept(ir, op)))
        });
        if let Some(original) = original.and_then(|value| value.defining_op(self)) {
            self.repeat(original);
        }
    }

    /// Adds a copy of `original`, and perhaps before that a write of what it reads.
    fn repeat(&mut self, original: Op) {
        if let Some(read) = self.read_of(original).filter(|_| self.chance(1, 2)) {
            match read.target {
                EffectTarget::Value(value) => self.add_write(&[value]),
                _ => self.add_write(&[]),
            };
        }
        let mark = self.mark();
        let copy = self.builder().clone_op(original);
        if self.chance(1, 3) && self.vary(copy) && !self.verifies(copy) {
            self.roll_back(mark);
        }
    }

    /// Swaps two operands of `op` or changes its properties, if any such op will do as well.
    fn vary(&mut self, op: Op) -> bool {
        let table = self.table;
        let mut plain = table.plain.iter().map(|&index| &table.declared[index]);
        let Some(declared) = plain.find(|it| it.name == op.op_name(self) && it.adjust.is_none())
        else {
            return false;
        };
        let mut operands = op.operands(self).to_vec();
        if let [.., a, b] = &mut operands[..]
            && a.ty(self) == b.ty(self)
            && self.chance(1, 2)
        {
            std::mem::swap(a, b);
            self.set_operands(op, &operands);
        } else {
            for attr in self.properties(declared, &[]).unwrap_or_default() {
                if attr.value.as_symbol_ref(self).is_none() {
                    let name = attr.name.to_str_lossy(self).into_owned();
                    self.set_attr(op, name, attr.value);
                }
            }
        }
        true
    }
}
