//! Keeping the scope up to date as the site moves, and picking values from it.
//!
//! Hooks add ops through the plain [`Ir`] and builder, which tell the site nothing. So the site
//! *syncs* before it reads the scope: it looks for new ops at the end of the current block.

use regionir::prelude::*;

use super::feature::Feature;
use super::scope::Frame;
use super::site::Site;

/// How many more values a pick considers after it has found the first candidate.
const PICK_WINDOW: usize = 24;

/// A point in the current block to roll back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    last_op: Option<Op>,
    value_count: usize,
}

/// # Values in scope
impl Site<'_> {
    /// Runs `build` with the site in `block`. The parent op of `block` must be in the current
    /// block, or be inserted there later. The block's arguments are in scope, and so are the outer
    /// values unless an op in between is isolated.
    pub fn within<R>(&mut self, block: Block, build: impl FnOnce(&mut Self) -> R) -> R {
        let mut is_nested = false;
        if let Some(current) = self.scope.frames.last().map(|frame| frame.block) {
            self.sync_scope();
            is_nested = current.parent_region(self) != block.parent_region(self);
        }
        let enclosing = if is_nested { self.ops_enclosing(block) } else { Vec::new() };
        let not_dominating = match enclosing.last() {
            Some(&outermost) => self.take_values_from(outermost),
            None => Vec::new(),
        };

        let start = self.scope.values.len();
        let mut frame = Frame {
            block,
            last_synced: None,
            start,
            first_visible: None,
            loop_start: None,
            may_branch: false,
            guard: None,
        };
        let is_isolated = (is_nested && !self.has(Feature::Captures))
            || enclosing.iter().any(|op| op.has(self, Traits::ISOLATED));
        if is_isolated {
            frame.first_visible = Some(start);
        } else if let Some(outer) = self.scope.frames.last() {
            frame.first_visible = outer.first_visible;
            frame.loop_start = outer.loop_start;
            frame.guard = outer.guard;
        }
        if enclosing.iter().any(|op| op.interface::<dyn Loop>(self).is_some()) {
            frame.loop_start = Some(start);
        }

        self.scope.frames.push(frame);
        self.scope.values.extend(block.arguments(&self.ir));
        let result = build(self);
        self.sync_scope();
        self.scope.frames.pop();
        self.scope.values.truncate(start);
        self.scope.values.extend(not_dominating);
        result
    }

    /// The ops between `block` and the current block, innermost first.
    fn ops_enclosing(&self, block: Block) -> Vec<Op> {
        let mut ops = Vec::new();
        for op in std::iter::successors(block.parent_op(self), |op| op.parent_op(self)) {
            ops.push(op);
            if op.parent_block(self) == Some(self.block()) {
                break;
            }
        }
        ops
    }

    /// Takes the results of `op`, and of the ops after it, out of scope, and returns them.
    fn take_values_from(&mut self, op: Op) -> Vec<Value> {
        let is_in_block = |op: Op| op.parent_block(self) == Some(self.block());
        if !is_in_block(op) {
            return Vec::new();
        }
        let mut first_taken = self.scope.values.len();
        for position in (self.scope.frame().start..self.scope.values.len()).rev() {
            let Some(definer) = self.scope.values[position].defining_op(self) else { continue };
            if !is_in_block(definer) || definer.is_before(self, op) {
                break;
            }
            first_taken = position;
        }
        self.scope.values.split_off(first_taken)
    }

    /// Moves the site to `block`, which the current block dominates.
    pub(super) fn continue_in(&mut self, block: Block) {
        self.sync_scope();
        self.spend(1);
        let frame = self.scope.frame_mut();
        frame.block = block;
        frame.last_synced = None;
        self.scope.values.extend(block.arguments(&self.ir));
    }

    /// The ops of the current block after `last`, or all of them, but not the terminator.
    fn ops_after(&self, last: Option<Op>) -> Vec<Op> {
        let first = match last {
            Some(op) => op.next_op(self),
            None => self.block().first_op(self),
        };
        std::iter::successors(first, |op| op.next_op(self))
            .take_while(|op| !op.has(self, Traits::TERMINATOR))
            .collect()
    }

    /// What `op` takes from the budget: one for itself, and one for the terminator of each region.
    fn cost(&self, op: Op) -> usize {
        1 + op.regions(self).len()
    }

    /// Brings the results of new ops into scope, and takes the ops from the budget.
    pub(super) fn sync_scope(&mut self) {
        for op in self.ops_after(self.scope.frame().last_synced) {
            self.scope.values.extend(op.results(&self.ir));
            self.scope.frame_mut().last_synced = Some(op);
            self.spend(self.cost(op));
        }
    }

    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        self.sync_scope();
        Checkpoint { last_op: self.scope.frame().last_synced, value_count: self.scope.values.len() }
    }

    pub(super) fn ops_since(&self, checkpoint: Checkpoint) -> Vec<Op> {
        self.ops_after(checkpoint.last_op)
    }

    /// Erases the ops that were added to the block since `checkpoint`, and refunds their cost.
    pub(super) fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.sync_scope();
        let ops = self.ops_since(checkpoint);
        self.budget += ops.iter().map(|&op| self.cost(op)).sum::<usize>();
        self.ir.erase_ops(ops);
        self.scope.values.truncate(checkpoint.value_count);
        self.scope.frame_mut().last_synced = checkpoint.last_op;
    }

    /// Runs `build` with only the values from outside the innermost loop in scope. Outside any
    /// loop, this does nothing.
    pub(super) fn with_invariant_values(&mut self, build: impl FnOnce(&mut Self)) {
        self.sync_scope();
        let Some(loop_start) = self.scope.frame().loop_start else { return };
        let loop_variant = loop_start..self.scope.values.len();
        let outer = std::mem::replace(&mut self.scope.loop_variant, loop_variant);
        build(self);
        self.scope.loop_variant = outer;
    }

    /// Keeps the generator from using `value`, and from offering it to hooks.
    pub fn hide(&mut self, value: Value) {
        self.scope.hidden.insert(value);
    }

    /// All the values that may be used here, newest first.
    pub fn values_in_scope(&mut self) -> Vec<Value> {
        self.sync_scope();
        self.scope.visible(self.scope.values.len()).collect()
    }

    /// A value in scope whose type `accept` accepts. Unused and recent values are the likeliest.
    pub fn pick(&mut self, accept: impl Fn(&Ir, Type) -> bool) -> Option<Value> {
        self.pick_value(|ir, value| accept(ir, value.ty(ir)))
    }

    pub(super) fn pick_of_type(&mut self, ty: Type) -> Option<Value> {
        self.pick_value(|ir, value| value.ty(ir) == ty)
    }

    pub(super) fn pick_value(&mut self, accept: impl Fn(&Ir, Value) -> bool) -> Option<Value> {
        self.sync_scope();
        // Starting further back now and then gives old values a chance.
        let count = self.scope.values.len();
        let end = if self.chance(1, 5) { self.number(0..=count) } else { count };
        let mut candidates = self
            .candidates_before(end, &accept)
            .or_else(|| self.candidates_before(count, &accept))?;

        if self.by_habit(self.mix.habits.newest) {
            retain_if_any(&mut candidates, |value| value.constant(self).is_none());
            return candidates.first().copied();
        }
        // In a loop, this would make most ops invariant.
        if !self.scope.is_in_loop() && self.by_habit(self.mix.habits.edge_case) {
            retain_if_any(&mut candidates, |value| {
                value.parent_block(self) == self.scope.extensible_entry
                    && value.defining_op(self).is_none()
                    && self.is_number(value.ty(self))
            });
        }
        if self.chance(3, 5) {
            retain_if_any(&mut candidates, |value| !value.is_used(self));
        }
        // Constants are plentiful, and a program made of them just folds away.
        if self.chance(3, 4) {
            retain_if_any(&mut candidates, |value| value.constant(self).is_none());
        }
        self.random.pick(&candidates)
    }

    /// The newest accepted value before position `end`, and the accepted values shortly before it.
    fn candidates_before(
        &self,
        end: usize,
        accept: impl Fn(&Ir, Value) -> bool,
    ) -> Option<Vec<Value>> {
        let mut values = self.scope.visible(end);
        let newest = values.find(|&value| accept(self, value))?;
        let mut candidates = vec![newest];
        candidates.extend(values.take(PICK_WINDOW).filter(|&value| accept(self, value)));
        Some(candidates)
    }

    /// The arguments and results in this block that nothing uses yet, oldest first, without
    /// constants. They are good values to yield, if the result types of the op are still open.
    pub fn unused_values(&mut self) -> Vec<Value> {
        self.sync_scope();
        let is_wanted = |value: &Value| {
            !value.is_used(self)
                && !self.scope.hidden.contains(*value)
                && value.constant(self).is_none()
        };
        self.scope.values[self.scope.frame().start..].iter().copied().filter(is_wanted).collect()
    }

    /// Adds an argument to the enclosing function. Returns `None` if the signature is fixed, or if
    /// the site is in an isolated region.
    pub fn argument(&mut self, ty: Type) -> Option<Value> {
        let entry = self.scope.extensible_entry?;
        if self.scope.frame().first_visible.is_some() {
            return None;
        }
        self.sync_scope();
        let argument = self.ir.add_argument(entry, self.ir.unknown_loc(), ty);
        self.scope.values.push(argument);
        Some(argument)
    }
}

/// Keeps only the preferred values. If none is preferred, keeps them all.
fn retain_if_any(values: &mut Vec<Value>, is_preferred: impl Fn(&Value) -> bool) {
    if values.iter().any(&is_preferred) {
        values.retain(is_preferred);
    }
}
