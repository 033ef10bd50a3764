//! Copies of earlier ops, exact or with one difference. They tempt a pass to merge ops.

use regionir::prelude::*;

use super::feature::Feature;
use super::site::Site;
use super::table::OpTemplate;

/// The size of the largest op that is duplicated, counting the ops within it.
const MAX_DUPLICATE_SIZE: usize = 8;
/// How often to try to vary an op. Its verifier may reject most variations.
const MAX_ATTEMPTS: usize = 6;

impl Site<'_> {
    /// If the last op reads, this may duplicate it. Two reads with a write between them would be
    /// rare by chance.
    pub(super) fn sometimes_repeat_read(&mut self) {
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

    /// Whether `op` recomputes a value, in a program without duplicates. With few kinds of op and
    /// few values, that would often happen by chance.
    pub(super) fn is_unwanted_duplicate(&self, op: Op) -> bool {
        const MAX_USERS: usize = 16;
        if self.has(Feature::Duplicates) || op.regions(self).len() > 0 || !op.is_effect_free(self) {
            return false;
        }
        let Some(operand) = op.operands(self).next() else { return false };
        let mut users = operand.users(self).take(MAX_USERS);
        users.any(|other| other != op && is_duplicate(self, op, other))
    }

    /// Duplicates an op whose results are in scope. Half the time, it prefers one with effects.
    pub(super) fn duplicate_any_op(&mut self) {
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

        let template = self.table.freely_mutable_template(original.op_name(self));
        let template = template.filter(|_| self.chance(1, 3));
        if template.and_then(|template| self.try_variation(original, template)).is_none() {
            self.builder().clone_op(original);
        }
    }

    /// The result of a variation of the op that gives `value`, if that op has no effects.
    pub(super) fn sibling(&mut self, value: Value) -> Option<Value> {
        let original = value.defining_op(self).filter(|op| op.is_effect_free(self))?;
        let template = self.table.freely_mutable_template(original.op_name(self))?;
        if template.needs_symbol() {
            return None;
        }
        let copy = (0..MAX_ATTEMPTS).find_map(|_| self.try_variation(original, template))?;
        Some(copy.result_at(self, value.index(self)))
    }

    /// Adds a valid copy of `original` that has other operands or other properties, or else adds
    /// nothing.
    fn try_variation(&mut self, original: Op, template: &OpTemplate) -> Option<Op> {
        let mut operands = original.operands(self).to_vec();
        // A hidden value, such as poison, is safe only where the generator has put it.
        if operands.iter().any(|&operand| self.scope.hidden.contains(operand)) {
            return None;
        }
        let checkpoint = self.checkpoint();
        let has_choices = template.samples.iter().any(|samples| !samples.is_empty());
        let varies_properties = has_choices && self.chance(3, 4);
        if !varies_properties {
            self.vary_operands(&mut operands);
        }
        let copy = self.builder().clone_op(original);
        self.set_operands(copy, &operands);
        if varies_properties {
            self.choose_properties_again(copy, template);
        }
        if !is_duplicate(self, copy, original) && self.verifies(copy) {
            return Some(copy);
        }
        self.roll_back(checkpoint);
        None
    }

    /// Swaps the last two `operands`, or replaces one. A constant is replaced by a constant, and
    /// any other value by a computed one, so that a pattern that matches the op matches its copy.
    fn vary_operands(&mut self, operands: &mut [Value]) {
        if let [.., lhs, rhs] = operands
            && lhs.ty(self) == rhs.ty(self)
            && self.chance(1, 2)
        {
            std::mem::swap(lhs, rhs);
            return;
        }
        let Some(last) = operands.len().checked_sub(1) else { return };
        let operand = &mut operands[self.number(0..=last)];
        let old = *operand;
        let ty = old.ty(self);
        let new = match old.constant(self) {
            Some(_) => self.constant(ty),
            None => self
                .pick_value(|ir, new| new != old && new.ty(ir) == ty && new.constant(ir).is_none())
                .or_else(|| self.convert_any_value(ty)),
        };
        *operand = new.unwrap_or(old);
    }

    fn choose_properties_again(&mut self, op: Op, template: &OpTemplate) {
        let ctx = &self.options.ctx;
        for attr in self.properties(template, &[]).unwrap_or_default() {
            if attr.value.as_symbol_ref(ctx).is_none() {
                self.set_attr(op, attr.name.as_bytes(ctx), attr.value);
            }
        }
    }
}

/// Whether two ops without regions are the same op on the same operands.
fn is_duplicate(ir: &Ir, op: Op, other: Op) -> bool {
    op.op_name(ir) == other.op_name(ir)
        && op.properties(ir) == other.properties(ir)
        && op.operands(ir).eq(other.operands(ir))
        && op.result_types(ir).eq(other.result_types(ir))
}
