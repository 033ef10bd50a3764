//! Keeping the sizes of groups right as operands and results come and go.

use crate::schema::groups::Side;
use crate::{Arity, Ir, Op, ValueSchema};

impl Op {
    /// The first group, variadic if possible, that a value inserted at `index` could join.
    pub(crate) fn group_touching(self, ir: &Ir, side: Side, index: usize) -> Option<usize> {
        let schema = self.schema(ir)?;
        let touches = |&(group, _): &(usize, &ValueSchema)| {
            let range = self.group_range(ir, schema, side, group);
            (range.start..=range.end).contains(&index)
        };
        let touching = side.fields(schema).iter().enumerate().filter(touches);
        touching
            .min_by_key(|(_, field)| (field.arity != Arity::Variadic, field.arity == Arity::One))
            .map(|it| it.0)
    }
}

impl Ir {
    /// Mends the size properties for `added` values that are about to join `group` at `index`.
    pub(crate) fn grow_group(
        &mut self,
        op: Op,
        side: Side,
        group: Option<usize>,
        index: usize,
        added: usize,
    ) {
        let (Some(schema), Some(group)) = (op.schema(self), group) else { return };
        if let Some(property) = side.fields(schema)[group].split_by {
            let mut end = op.group_range(self, schema, side, group).start;
            let mut added = added;
            self.resize_parts(op, property, |_, size| {
                end = end.saturating_add(size);
                size.saturating_add(if index <= end { std::mem::take(&mut added) } else { 0 })
            });
        }
        if let Some(property) = side.segments(schema) {
            self.resize_parts(op, property, |part, size| {
                size.saturating_add(if part == group { added } else { 0 })
            });
        }
    }

    /// Mends the size properties for the values that are about to be removed.
    pub(crate) fn shrink_groups(&mut self, op: Op, side: Side, doomed: &[bool]) {
        let Some(schema) = op.schema(self) else { return };
        let shrink_from = |start: usize| {
            let mut rest = doomed[start..].iter();
            move |_, size| size - rest.by_ref().take(size).filter(|&&doomed| doomed).count()
        };
        for (group, field) in side.fields(schema).iter().enumerate() {
            if let Some(property) = field.split_by {
                self.resize_parts(
                    op,
                    property,
                    shrink_from(op.group_range(self, schema, side, group).start),
                );
            }
        }
        if let Some(property) = side.segments(schema) {
            self.resize_parts(op, property, shrink_from(0));
        }
    }

    fn resize_parts(
        &mut self,
        op: Op,
        property: usize,
        mut resize: impl FnMut(usize, usize) -> usize,
    ) {
        let sizes = self.sizes_attr(
            op.sizes(self, property).enumerate().map(|(part, size)| resize(part, size)),
        );
        self.update_attr(op, op.op_name(self).info(self).properties.names[property], Some(sizes));
    }
}
