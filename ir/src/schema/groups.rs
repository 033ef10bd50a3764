//! Which operands and results belong to which field of a declaration.
//!
//! The values of one field are its *group*. If several fields vary in size, a property holds the
//! size of each group, which MLIR calls its *segment*.

use std::ops::Range;

use smallvec::SmallVec;

use super::op_schema::{OPERAND_SEGMENTS, RESULT_SEGMENTS};
use crate::collections::bounds::clamp;
use crate::{Arity, Attr, AttrKind, Context, Ir, Op, OpSchema, Type, ValueSchema, Values};

/// The operands of an op, or its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Operands,
    Results,
}

impl Side {
    pub(crate) fn noun(self) -> &'static str {
        if self == Self::Operands { "operand" } else { "result" }
    }

    #[inline]
    pub(crate) fn fields(self, schema: &OpSchema) -> &'static [ValueSchema] {
        if self == Self::Operands { schema.operands } else { schema.results }
    }

    #[inline]
    pub(crate) fn values(self, ir: &Ir, op: Op) -> Values<'_> {
        if self == Self::Operands { op.operands(ir) } else { op.results(ir) }
    }

    /// The position of the property that holds the size of each group.
    pub(crate) fn segments(self, schema: &OpSchema) -> Option<usize> {
        let name = if self == Self::Operands { OPERAND_SEGMENTS } else { RESULT_SEGMENTS };
        schema.properties.iter().rposition(|property| property.name == name)
    }
}

impl Context {
    /// The `array<i32>` that stores `sizes`.
    pub(crate) fn sizes_attr(&self, sizes: impl IntoIterator<Item = usize>) -> Attr {
        let sizes: SmallVec<[i32; 8]> = sizes.into_iter().map(|size| size as i32).collect();
        self.i32_array_attr(&sizes)
    }
}

impl Op {
    /// The sizes in the property at `index`. In invalid IR the sizes can be missing or huge.
    pub(crate) fn sizes(
        self,
        ir: &Ir,
        index: usize,
    ) -> impl ExactSizeIterator<Item = usize> + Clone {
        let bytes = match self.property_at(ir, index).map(|attr| attr.kind(ir)) {
            Some(AttrKind::DenseArray(sizes)) if sizes.element_type() == Type::I32 => {
                sizes.as_bytes()
            }
            _ => &[],
        };
        let (sizes, _) = bytes.as_chunks();
        sizes.iter().map(|&size| u32::from_le_bytes(size) as usize)
    }

    /// The positions of a group, clipped to the values that exist.
    pub(crate) fn group_range(
        self,
        ir: &Ir,
        schema: &OpSchema,
        side: Side,
        group: usize,
    ) -> Range<usize> {
        let fields = side.fields(schema);
        let count = side.values(ir, self).len();
        let first_varying =
            fields.iter().take(group + 1).position(|field| field.arity != Arity::One);
        let Some(first_varying) = first_varying else {
            return clamp(group..group + 1, count);
        };

        if let Some(property) = side.segments(schema) {
            let mut sizes = self.sizes(ir, property);
            let start = sizes.by_ref().take(group).fold(0, usize::saturating_add);
            let len = sizes.next().unwrap_or(0);
            return clamp(start..start.saturating_add(len), count);
        }

        // Only one field is variadic or optional, and it gets the remaining values.
        let varying_len = (count + 1).saturating_sub(fields.len());
        if first_varying == group {
            clamp(group..group + varying_len, count)
        } else {
            let position = group - 1 + varying_len;
            clamp(position..position + 1, count)
        }
    }

    /// The positions of the operands of the `group`th operand field of its declaration.
    ///
    /// # Panics
    ///
    /// If the op is undeclared.
    #[track_caller]
    pub fn operand_group_range(self, ir: &Ir, group: usize) -> Range<usize> {
        self.group_range(ir, self.schema(ir).expect("the op is undeclared"), Side::Operands, group)
    }

    /// The operands at [`operand_group_range`](Self::operand_group_range).
    #[doc(alias = "getODSOperands")]
    #[track_caller]
    pub fn operand_group(self, ir: &Ir, group: usize) -> Values<'_> {
        self.operands(ir).slice(self.operand_group_range(ir, group))
    }

    /// The results of the `group`th result field of its declaration.
    ///
    /// # Panics
    ///
    /// If the op is undeclared.
    #[doc(alias = "getODSResults")]
    #[track_caller]
    pub fn result_group(self, ir: &Ir, group: usize) -> Values<'_> {
        let schema = self.schema(ir).expect("the op is undeclared");
        self.results(ir).slice(self.group_range(ir, schema, Side::Results, group))
    }
}
