//! Keeping the sizes of groups up to date as operands and results are added and removed.
//!
//! Two kinds of property hold such sizes: `operandSegmentSizes` or `resultSegmentSizes` has a size
//! for each group, and the `split_by` property of a group has a size for each *part* of that group.

use std::ops::Range;

use smallvec::SmallVec;

use crate::schema::groups::Side;
use crate::{Arity, Ir, Op};

type Sizes = SmallVec<[usize; 8]>;

/// A run of operands that may have any length: a variadic group, or one part of a split group.
pub(crate) struct Part {
    group: usize,
    /// Its index within the group, which is zero unless that is split.
    index: usize,
    pub(crate) range: Range<usize>,
}

impl Op {
    /// The parts of the operands, in order. An undeclared op has none.
    pub(crate) fn variadic_operand_parts(self, ir: &Ir) -> Vec<Part> {
        let Some(schema) = self.schema(ir) else { return Vec::new() };
        let mut parts = Vec::new();
        for (group, field) in schema.operands.iter().enumerate() {
            let range = self.group_range(ir, schema, Side::Operands, group);
            if let Some(property) = field.split_by {
                let mut start = range.start;
                for (index, size) in self.sizes(ir, property).enumerate() {
                    let end = start.saturating_add(size).min(range.end);
                    parts.push(Part { group, index, range: start..end });
                    start = end;
                }
            } else if field.arity == Arity::Variadic {
                parts.push(Part { group, index: 0, range });
            }
        }
        parts
    }

    /// Panics if an operand that is inserted at `index` could go to more than one successor.
    #[track_caller]
    pub(super) fn check_unambiguous_insertion(self, ir: &Ir, index: usize) {
        if self.successors(ir).len() < 2 {
            return;
        }
        let mut candidates = self.variadic_operand_parts(ir);
        candidates.retain(|part| (part.range.start..=part.range.end).contains(&index));
        assert!(
            candidates.len() < 2,
            "operand #{index} of '{}' could belong to several successors: use \
             `add_successor_operands`",
            self.name(ir)
        );
    }

    /// The group that a value inserted at `index` joins. The candidates are the groups that contain
    /// `index` or end there. Variadic groups are preferred, then optional groups; ties go to the
    /// first.
    pub(super) fn group_for_insertion(self, ir: &Ir, side: Side, index: usize) -> Option<usize> {
        let schema = self.schema(ir)?;
        let fields = side.fields(schema);
        let touching = (0..fields.len()).filter(|&group| {
            let range = self.group_range(ir, schema, side, group);
            (range.start..=range.end).contains(&index)
        });
        touching.min_by_key(|&group| match fields[group].arity {
            Arity::Variadic => 0,
            Arity::Optional => 1,
            Arity::One => 2,
        })
    }
}

impl Ir {
    /// Updates the sizes for `added` values that are about to join `group` at `index`.
    pub(super) fn grow_group(
        &mut self,
        op: Op,
        side: Side,
        group: Option<usize>,
        index: usize,
        added: usize,
    ) {
        let (Some(schema), Some(group)) = (op.schema(self), group) else { return };

        if let Some(property) = side.fields(schema)[group].split_by {
            // The first part that reaches `index` grows.
            let mut sizes: Sizes = op.sizes(self, property).collect();
            let mut part_end = op.group_range(self, schema, side, group).start;
            for size in &mut sizes {
                part_end = part_end.saturating_add(*size);
                if index <= part_end {
                    *size = size.saturating_add(added);
                    break;
                }
            }
            self.set_sizes(op, property, sizes);
        }

        if let Some(property) = side.segments(schema) {
            let mut sizes: Sizes = op.sizes(self, property).collect();
            if let Some(size) = sizes.get_mut(group) {
                *size = size.saturating_add(added);
            }
            self.set_sizes(op, property, sizes);
        }
    }

    /// Updates the sizes for parts that are each about to gain some operands.
    pub(super) fn grow_operand_parts<'a>(
        &mut self,
        op: Op,
        gains: impl Iterator<Item = (&'a Part, usize)> + Clone,
    ) {
        let Some(schema) = op.schema(self) else { return };
        let grow = |sizes: &mut Sizes, index: usize, added: usize| {
            if let Some(size) = sizes.get_mut(index) {
                *size = size.saturating_add(added);
            }
        };
        for (group, field) in schema.operands.iter().enumerate() {
            let Some(property) = field.split_by else { continue };
            let mut sizes: Sizes = op.sizes(self, property).collect();
            for (part, added) in gains.clone().filter(|(part, _)| part.group == group) {
                grow(&mut sizes, part.index, added);
            }
            self.set_sizes(op, property, sizes);
        }
        if let Some(property) = Side::Operands.segments(schema) {
            let mut sizes: Sizes = op.sizes(self, property).collect();
            for (part, added) in gains {
                grow(&mut sizes, part.group, added);
            }
            self.set_sizes(op, property, sizes);
        }
    }

    /// Updates the sizes for an edit in which the value at each index is about to become
    /// `count_at(index)` values.
    pub(super) fn rescale_groups(&mut self, op: Op, side: Side, count_at: impl Fn(usize) -> usize) {
        let Some(schema) = op.schema(self) else { return };
        let len = side.values(self, op).len();
        for (group, field) in side.fields(schema).iter().enumerate() {
            if let Some(property) = field.split_by {
                let start = op.group_range(self, schema, side, group).start;
                self.rescale_sizes(op, property, (start..len).map(&count_at));
            }
        }
        if let Some(property) = side.segments(schema) {
            self.rescale_sizes(op, property, (0..len).map(&count_at));
        }
    }

    /// Updates the sizes for values that are about to be added or removed at the end, so that there
    /// are `new_count`. Sizes that add up to `new_count` already are left alone.
    #[track_caller]
    pub(super) fn resize_groups(&mut self, op: Op, side: Side, new_count: usize) {
        let count = side.values(self, op).len();
        let Some(schema) = op.schema(self) else { return };
        let are_up_to_date =
            |property| op.sizes(self, property).fold(0, usize::saturating_add) == new_count;
        if new_count == count || side.segments(schema).is_some_and(are_up_to_date) {
            return;
        }

        if new_count > count {
            if side == Side::Operands {
                op.check_unambiguous_insertion(self, count);
            }
            let group = op.group_for_insertion(self, side, count);
            self.grow_group(op, side, group, count, new_count - count);
        } else {
            self.rescale_groups(op, side, |index| usize::from(index < new_count));
        }
    }

    /// Updates the sizes in `property`. For each value that they cover, in order, `counts` has the
    /// number of values that it becomes.
    fn rescale_sizes(&mut self, op: Op, property: usize, mut counts: impl Iterator<Item = usize>) {
        let mut sizes: Sizes = op.sizes(self, property).collect();
        for size in &mut sizes {
            for count in counts.by_ref().take(*size) {
                *size = *size + count - 1;
            }
        }
        self.set_sizes(op, property, sizes);
    }

    fn set_sizes(&mut self, op: Op, property: usize, sizes: Sizes) {
        let name = op.op_name(self).info(self).properties.names[property];
        self.update_attr(op, name, Some(self.sizes_attr(sizes)));
    }
}
