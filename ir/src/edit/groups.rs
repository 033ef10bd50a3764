//! Keeping the sizes of groups up to date as operands and results are added and removed.
//!
//! Two kinds of property hold such sizes: `operandSegmentSizes` or `resultSegmentSizes` has a size
//! for each group, and the `split_by` property of a group has a size for each *part* of that group.

use smallvec::SmallVec;

use crate::collections::bounds::flags_at;
use crate::schema::groups::Side;
use crate::{Arity, Ir, Op};

type Sizes = SmallVec<[usize; 8]>;

impl Op {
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

    /// Updates the sizes for the values whose flag is set, which are about to be removed.
    pub(super) fn shrink_groups(&mut self, op: Op, side: Side, is_removed: &[bool]) {
        let Some(schema) = op.schema(self) else { return };
        for (group, field) in side.fields(schema).iter().enumerate() {
            if let Some(property) = field.split_by {
                let start = op.group_range(self, schema, side, group).start;
                self.shrink_sizes(op, property, &is_removed[start..]);
            }
        }
        if let Some(property) = side.segments(schema) {
            self.shrink_sizes(op, property, is_removed);
        }
    }

    /// Updates the sizes for values that are about to be added or removed at the end, so that there
    /// are `new_count`. Sizes that add up to `new_count` already are left alone.
    pub(super) fn resize_groups(&mut self, op: Op, side: Side, new_count: usize) {
        let count = side.values(self, op).len();
        let Some(schema) = op.schema(self) else { return };
        let are_up_to_date =
            |property| op.sizes(self, property).fold(0, usize::saturating_add) == new_count;
        if new_count == count || side.segments(schema).is_some_and(are_up_to_date) {
            return;
        }

        if new_count > count {
            let group = op.group_for_insertion(self, side, count);
            self.grow_group(op, side, group, count, new_count - count);
        } else {
            self.shrink_groups(op, side, &flags_at(count, new_count..count, side.noun()));
        }
    }

    /// Subtracts the removed values from the sizes in `property`. The sizes describe consecutive
    /// ranges of `is_removed`, starting at index 0.
    fn shrink_sizes(&mut self, op: Op, property: usize, is_removed: &[bool]) {
        let mut sizes: Sizes = op.sizes(self, property).collect();
        let mut flags = is_removed.iter();
        for size in &mut sizes {
            let removed = flags.by_ref().take(*size).filter(|&&is_removed| is_removed).count();
            *size -= removed;
        }
        self.set_sizes(op, property, sizes);
    }

    fn set_sizes(&mut self, op: Op, property: usize, sizes: Sizes) {
        let name = op.op_name(self).info(self).properties.names[property];
        self.update_attr(op, name, Some(self.sizes_attr(sizes)));
    }
}
