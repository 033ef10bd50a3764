//! Changing which values and blocks an op uses.

use smallvec::SmallVec;

use super::groups::Part;
use crate::collections::bounds::{check_index, check_insert_index, flags_at};
use crate::schema::groups::Side;

use crate::{AnyOp, Block, Edit, Ir, Op, Use, Value};

/// Anything that can replace the results of an op: another op, a value, or a list of values.
pub trait Replacement {
    /// Calls `visit` on each value.
    // A call through `dyn` passes its location on only if the trait itself has this attribute.
    #[track_caller]
    fn for_each_value(&self, ir: &Ir, visit: &mut dyn FnMut(Value));
}

impl<O: AnyOp> Replacement for O {
    fn for_each_value(&self, ir: &Ir, visit: &mut dyn FnMut(Value)) {
        (*self).into().results(ir).for_each(visit);
    }
}

impl Replacement for Value {
    fn for_each_value(&self, _: &Ir, visit: &mut dyn FnMut(Value)) {
        visit(*self);
    }
}

macro_rules! value_lists {
    ($([$($generics:tt)*] $list:ty,)*) => {$(
        impl<$($generics)*> Replacement for $list {
            fn for_each_value(&self, _: &Ir, visit: &mut dyn FnMut(Value)) {
                self.iter().copied().for_each(visit);
            }
        }
    )*};
}
value_lists! { [const N: usize] [Value; N], [] &[Value], [] Vec<Value>, [] &Vec<Value>, }

impl Ir {
    /// Sets the operand of `op` at `index` to `value`, in O(1).
    #[track_caller]
    pub fn set_operand(&mut self, op: impl Into<Op>, index: usize, value: Value) {
        self.set_operand_untyped(op.into(), index, value);
    }

    /// The part of `set_operand` that is not generic.
    #[track_caller]
    fn set_operand_untyped(&mut self, op: Op, index: usize, value: Value) {
        self.values.check(value);
        if op.operand_at(self, index) != value {
            let position = self.ops[op].operands.start + index as u32;
            let old = self.operands.retarget(position, value, &mut self.values).target;
            self.record.note(Edit::OpChanged(op));
            self.record.note(Edit::UseRemoved(old));
        }
    }

    /// Replaces all the operands of `op`.
    ///
    /// If their number changes, `operandSegmentSizes` is updated as if operands had been added or
    /// removed at the end. Sizes that already add up to the new number are left alone.
    ///
    /// # Panics
    ///
    /// If operands are added where it is unclear which successor would get them, as
    /// [`insert_operands`](Self::insert_operands) does.
    #[track_caller]
    pub fn set_operands(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        self.check_values(values);
        self.resize_groups(op, Side::Operands, values.len());
        self.overwrite_operands(op, values);
    }

    /// Appends to each of `parts` the values at the same index of `additions`.
    pub(crate) fn extend_parts(&mut self, op: Op, parts: &[Part], additions: &[&[Value]]) {
        let old = op.operands(self);
        let mut operands = Vec::new();
        let mut copied = 0;
        for (part, values) in parts.iter().zip(additions) {
            operands.extend(old.slice(copied..part.range.end));
            operands.extend_from_slice(values);
            copied = part.range.end;
        }
        operands.extend(old.slice(copied..));

        self.grow_operand_parts(op, parts.iter().zip(additions.iter().map(|values| values.len())));
        self.overwrite_operands(op, &operands);
    }

    /// Replaces all the operands, and leaves the sizes of groups alone.
    pub(super) fn overwrite_operands(&mut self, op: Op, values: &[Value]) {
        let count = op.operands(self).len();
        self.drop_operands(op, &flags_at(count, 0..count, "operand"));
        self.splice_operands(op, 0, values);
    }

    /// Appends operands to `op`.
    #[track_caller]
    pub fn add_operands(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        self.insert_operands(op, op.operands(self).len(), values);
    }

    /// Inserts operands at `index`, in place. Linear in the number of operands from `index` on.
    ///
    /// If the op has `operandSegmentSizes`, the new operands join the first variadic group that
    /// contains `index` or ends there. To choose the group, use
    /// [`extend_operand_group`](Self::extend_operand_group).
    ///
    /// # Panics
    ///
    /// If `op` has several successors and several variadic groups touch `index`, so that it is
    /// unclear which successor would get the values. Use
    /// [`add_successor_operands`](Self::add_successor_operands) there.
    #[track_caller]
    pub fn insert_operands(&mut self, op: impl Into<Op>, index: usize, values: &[Value]) {
        let op = op.into();
        check_insert_index(index, op.operands(self).len(), "operand");
        self.check_values(values);
        if !values.is_empty() {
            op.check_unambiguous_insertion(self, index);
        }
        let group = op.group_for_insertion(self, Side::Operands, index);
        self.grow_group(op, Side::Operands, group, index, values.len());
        self.splice_operands(op, index, values);
    }

    /// Adds operands at the end of the `group`th operand field of a declared op.
    #[track_caller]
    pub fn extend_operand_group(&mut self, op: impl Into<Op>, group: usize, values: &[Value]) {
        let op = op.into();
        let fields = op.schema(self).map_or(&[][..], |schema| schema.operands);
        check_index(group, fields.len(), "operand group");
        self.check_values(values);
        let index = op.operand_group_range(self, group).end;
        self.grow_group(op, Side::Operands, Some(group), index, values.len());
        self.splice_operands(op, index, values);
    }

    /// Removes the operands at `indices`, in one pass. `operandSegmentSizes` is kept up to date.
    #[doc(alias = "eraseOperands")]
    #[track_caller]
    pub fn remove_operands(&mut self, op: impl Into<Op>, indices: impl IntoIterator<Item = usize>) {
        let op = op.into();
        let is_removed = flags_at(op.operands(self).len(), indices, "operand");
        if is_removed.contains(&true) {
            self.rescale_groups(op, Side::Operands, |index| usize::from(!is_removed[index]));
            self.drop_operands(op, &is_removed);
            self.record.note(Edit::OpChanged(op));
        }
    }

    #[track_caller]
    pub(crate) fn check_values(&self, values: &[Value]) {
        for &value in values {
            self.values.check(value);
        }
    }

    /// Removes the operands whose flag is set, and leaves the sizes of groups alone.
    fn drop_operands(&mut self, op: Op, is_removed: &[bool]) {
        let list = self.ops[op].operands;
        for (link, &is_removed) in self.operands.links[list].iter().zip(is_removed) {
            if is_removed {
                self.record.note(Edit::UseRemoved(link.target));
            }
        }
        self.ops[op].operands = self.operands.remove(op, list, is_removed, &mut self.values);
    }

    /// Adds operands at `index`, and leaves the sizes of groups alone.
    fn splice_operands(&mut self, op: Op, index: usize, values: &[Value]) {
        let list = self.ops[op].operands;
        self.ops[op].operands =
            self.operands.insert(op, list, index as u32, values, &mut self.values);
        self.record.note(Edit::OpChanged(op));
    }

    /// Replaces every use of `old` with `new`. O(uses of `old`).
    #[doc(alias = "replaceAllUsesWith")]
    #[inline]
    #[track_caller]
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        self.values.check(new);
        if old == new || !old.is_used(self) {
            return;
        }
        let Self { operands, values, record, .. } = self;
        let note_owner = |owner| record.note(Edit::OpChanged(owner));
        if self.transaction_depth == 0 {
            operands.retarget_chain::<false, _>(old, new, values, note_owner);
        } else {
            operands.retarget_chain::<true, _>(old, new, values, note_owner);
        }
        self.record.note(Edit::UseRemoved(old));
    }

    /// Replaces `old` with `new` at each use that `pick` accepts. `pick` sees all uses before any
    /// is changed.
    #[doc(alias = "replaceUsesWithIf", alias = "replaceAllUsesExcept")]
    #[track_caller]
    pub fn replace_uses_if(
        &mut self,
        old: Value,
        new: Value,
        mut pick: impl FnMut(&Ir, Use) -> bool,
    ) {
        self.values.check(new);
        let picked: SmallVec<[Use; 8]> = old.uses(self).filter(|&site| pick(self, site)).collect();
        for Use { op, index } in picked {
            self.set_operand(op, index, new);
        }
    }

    /// Replaces the uses of each result of `op`, then erases it.
    ///
    /// # Panics
    ///
    /// - If the number of values differs from the number of results.
    /// - If one of the values is defined by `op` or inside it.
    /// - If an op outside `op` uses a value or block inside `op`.
    #[doc(alias = "replaceOpWithNewOp")]
    #[track_caller]
    pub fn replace_op(&mut self, op: impl Into<Op>, with: impl Replacement) {
        self.replace_untyped(op.into(), &with);
    }

    /// The part of `replace_op` that is not generic.
    #[track_caller]
    fn replace_untyped(&mut self, op: Op, with: &dyn Replacement) {
        let mut values = SmallVec::<[Value; 4]>::new();
        with.for_each_value(self, &mut |value| values.push(value));
        let name = op.name(self);
        let wanted = op.results(self).len();
        let given = values.len();
        assert!(wanted == given, "'{name}' has {wanted} results, but {given} values were given");

        let has_regions = op.regions(self).len() > 0;
        let interior = has_regions.then(|| self.plan_erasing_interior(op));
        for &value in &values {
            let is_nested = match (&interior, value.parent_block(self)) {
                (Some(interior), Some(block)) => interior.has_block(block),
                _ => false,
            };
            let is_erased = is_nested || value.defining_op(self) == Some(op);
            assert!(!is_erased, "'{name}' cannot be replaced by a value that is erased with it");
        }

        for (index, &value) in values.iter().enumerate() {
            self.replace_all_uses(op.result_at(self, index), value);
        }
        self.erase_op(op);
    }

    /// Sets the successor of `op` at `index` to `block`.
    #[track_caller]
    pub fn set_successor(&mut self, op: impl Into<Op>, index: usize, block: Block) {
        let op = op.into();
        self.blocks.check(block);
        if op.successor_at(self, index) != block {
            let position = self.extras_of(&self.ops[op]).successors.start + index as u32;
            self.successors.retarget(position, block, &mut self.blocks);
            self.record.note(Edit::OpChanged(op));
        }
    }

    /// Redirects every branch to `old` to `new`. O(branches to `old`).
    #[track_caller]
    pub fn replace_block_uses(&mut self, old: Block, new: Block) {
        self.blocks.check(new);
        if old == new {
            return;
        }
        while let Some((op, index)) = { old.uses(self).next() } {
            self.set_successor(op, index, new);
        }
    }
}
