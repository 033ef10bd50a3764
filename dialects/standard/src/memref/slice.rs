//! The offsets, sizes and strides that `memref.subview` and `memref.reinterpret_cast` take.

use regionir_ir::{AttrValue, Context, Dim, Ir, Op, OperationState, Result, Value, Values};

use super::checks::require;
use crate::mixed_index::{self, MixedIndex};

/// The properties that hold the static offsets, sizes and strides.
const PROPERTIES: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

/// The operands of a [`SubViewOp`](super::SubViewOp) or a
/// [`ReinterpretCastOp`](super::ReinterpretCastOp), besides the source.
#[doc(alias = "OffsetSizeAndStrideOpInterface")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slice {
    /// For a subview, the first index in each dimension. For a cast, the one offset in the buffer.
    pub offsets: Vec<MixedIndex>,
    /// The number of elements in each dimension.
    pub sizes: Vec<MixedIndex>,
    /// For a subview, the step of each index. For a cast, the strides in the buffer.
    pub strides: Vec<MixedIndex>,
}

/// A list as an op stores it: the numbers, and an operand for each placeholder among them.
pub(super) type StoredList<'a> = (Vec<i64>, Values<'a>);

impl Slice {
    /// A slice of lists whose items are numbers, values or [`MixedIndex`]es.
    pub fn new(
        offsets: impl IntoIterator<Item: Into<MixedIndex>>,
        sizes: impl IntoIterator<Item: Into<MixedIndex>>,
        strides: impl IntoIterator<Item: Into<MixedIndex>>,
    ) -> Self {
        Self {
            offsets: offsets.into_iter().map(Into::into).collect(),
            sizes: sizes.into_iter().map(Into::into).collect(),
            strides: strides.into_iter().map(Into::into).collect(),
        }
    }

    pub(super) fn from_stored(lists: [StoredList<'_>; 3]) -> Self {
        let [offsets, sizes, strides] =
            lists.map(|(numbers, values)| mixed_index::join(&numbers, values));
        Self { offsets, sizes, strides }
    }

    /// The sizes, as a type has them.
    pub(super) fn shape(&self) -> Vec<Dim> {
        self.sizes.iter().map(|size| size.to_dim()).collect()
    }

    /// Checks the lengths of the lists, and that no static offset or size is negative.
    pub(super) fn check(&self, offset_count: usize, rank: usize) -> Result<()> {
        let lists = [
            ("offsets", &self.offsets, offset_count),
            ("sizes", &self.sizes, rank),
            ("strides", &self.strides, rank),
        ];
        for (name, list, needed) in lists {
            require!(
                list.len() == needed,
                "has a list of {} {name}, but needs {needed}",
                list.len()
            );
        }
        let mut numbers = self.offsets.iter().chain(&self.sizes).filter_map(|index| index.to_dim());
        require!(numbers.all(|number| number >= 0), "must not have a negative offset or size");
        Ok(())
    }

    /// Adds `source` and this slice to `state`, as operands and properties.
    pub(super) fn add_to(&self, ctx: &Context, state: &mut OperationState, source: Value) {
        let mut segment_sizes = vec![1];
        state.add_operands([source]);
        for (list, property) in
            [&self.offsets, &self.sizes, &self.strides].into_iter().zip(PROPERTIES)
        {
            let (numbers, values) = mixed_index::split(list);
            segment_sizes.push(values.len());
            state.add_operands(values).add_attr(ctx.named_attr(property, numbers.to_attr(ctx)));
        }
        state.set_operand_segments(ctx, &segment_sizes);
    }
}

/// Checks that a list of `op` has one operand for each placeholder.
pub(super) fn check_stored(ir: &Ir, op: Op, (numbers, values): &StoredList<'_>) -> Result<()> {
    if mixed_index::operand_count(numbers) == values.len() {
        Ok(())
    } else {
        Err(op.error(ir, "must have one operand for each dynamic entry of a list"))
    }
}
