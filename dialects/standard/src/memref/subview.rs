//! `memref.subview`.

use std::collections::HashMap;

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::IndexType;
use regionir_ir::interfaces::Fold;
use regionir_ir::{BuildArgs, Context, Dim, Ir, OperationState, Result, Type, Value};
use regionir_transforms::memory::Address;
use regionir_transforms::patterns::Canonicalize;

use super::building::{fallible_builder, strided_source};
use super::checks::{at_op, require};
use super::constraints::StridedMemRef;
use super::slice::{Slice, StoredList, check_stored};
use super::types::{MemRefType, StridedLayout, add, multiply};
use crate::mixed_index::{parse_mixed_list, print_mixed_list};

/// A view of some of the elements of a memref. Its type may drop dimensions of size 1. Using a
/// view that leaves the bounds of its source is undefined behaviour.
///
/// | Its builder takes | The result type |
/// |---|---|
/// | `(source, &slice)` | is inferred, with the rank of the source |
/// | `(source, &slice, &dropped[..])` | is inferred, without the dimensions in `dropped` |
/// | `(ty, source, &slice)` | is `ty` |
///
/// ```mlir
/// %row = memref.subview %matrix[%i, 0] [1, 4] [1, 1]
///   : memref<8x4xf32> to memref<4xf32, strided<[1], offset: ?>>
/// ```
#[op("memref.subview", pure, operand_segments, no_builder, verify = Self::check,
     implements(Fold, Canonicalize, Address),
     format = "$source `` custom<MixedList>($dynamic_offsets, $static_offsets) \
               custom<MixedList>($dynamic_sizes, $static_sizes) \
               custom<MixedList>($dynamic_strides, $static_strides) \
               attr-dict `:` type($source) `to` type($result)")]
pub struct SubViewOp {
    #[ty(StridedMemRef)]
    source: Operand,
    #[ty(= IndexType)]
    dynamic_offsets: Vec<Operand>,
    #[ty(= IndexType)]
    dynamic_sizes: Vec<Operand>,
    #[ty(= IndexType)]
    dynamic_strides: Vec<Operand>,
    static_offsets: Vec<i64>,
    static_sizes: Vec<i64>,
    static_strides: Vec<i64>,
    #[ty(StridedMemRef)]
    #[hint("subview")]
    result: OpResult,
}

impl BuildArgs<SubViewOp> for (Type, Value, &Slice) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (ty, source, slice) = self;
        slice.add_to(ir, state.add_results([ty]), source);
    }
}

fallible_builder!(SubViewOp, (Value, &Slice), |(source, slice), ir, state| {
    let ty = SubViewOp::infer_type(ir, source.ty(ir), slice, &[])?;
    BuildArgs::<SubViewOp>::try_fill((ty, source, slice), ir, state)
});

fallible_builder!(SubViewOp, (Value, &Slice, &[usize]), |(source, slice, dropped), ir, state| {
    let ty = SubViewOp::infer_type(ir, source.ty(ir), slice, dropped)?;
    BuildArgs::<SubViewOp>::try_fill((ty, source, slice), ir, state)
});

impl SubViewOp {
    /// The offsets, sizes and strides.
    #[doc(alias = "getMixedOffsets", alias = "getMixedSizes", alias = "getMixedStrides")]
    pub fn slice(self, ir: &Ir) -> Slice {
        Slice::from_stored(self.stored_lists(ir))
    }

    fn stored_lists(self, ir: &Ir) -> [StoredList<'_>; 3] {
        [
            (self.static_offsets(ir), self.dynamic_offsets(ir)),
            (self.static_sizes(ir), self.dynamic_sizes(ir)),
            (self.static_strides(ir), self.dynamic_strides(ir)),
        ]
    }

    /// The type of `slice` of a memref of the type `source`, without the dimensions in `dropped`.
    ///
    /// # Errors
    ///
    /// If the source has no strides, if the slice has another rank or is known to leave the bounds
    /// of the source, or if a dropped dimension does not have the static size 1.
    #[doc(alias = "inferResultType", alias = "inferRankReducedResultType")]
    pub fn infer_type(
        ctx: &Context,
        source: Type,
        slice: &Slice,
        dropped: &[usize],
    ) -> Result<Type> {
        let (memref, layout) = sliced_layout(ctx, source, slice)?;
        let shape = slice.shape();
        let mut is_kept = vec![true; shape.len()];
        for &dim in dropped {
            require!(
                shape.get(dim) == Some(&Some(1)),
                "cannot drop dimension {dim}: its size is not 1"
            );
            is_kept[dim] = false;
        }
        let layout = StridedLayout { strides: kept(&layout.strides, &is_kept), ..layout };
        memref.view_type(ctx, &kept(&shape, &is_kept), Some(&layout))
    }

    /// The dimensions of the source that the result does not have, in increasing order. If the types
    /// allow several answers, the dropped dimensions are the last possible ones.
    ///
    /// # Panics
    ///
    /// If the op does not verify.
    #[doc(alias = "getDroppedDims")]
    #[track_caller]
    pub fn dropped_dims(self, ir: &Ir) -> Vec<usize> {
        let slice = self.slice(ir);
        let (_, full) = sliced_layout(ir, self.source(ir).ty(ir), &slice).expect("the op verifies");
        let (result, reduced) =
            strided_source(ir, self.result(ir).ty(ir)).expect("the op verifies");
        let shape = slice.shape();
        let has_same_stride =
            |dim: usize, result_dim: usize| full.strides[dim] == reduced.strides[result_dim];
        // MLIR checks sizes and strides apart, so a valid op may have no answer that suits both.
        drop_unit_dims(&shape, result.shape, has_same_stride)
            .or_else(|| drop_unit_dims(&shape, result.shape, |_, _| true))
            .expect("the op verifies")
    }

    fn check(self, ir: &Ir) -> Result<()> {
        for list in self.stored_lists(ir) {
            check_stored(ir, *self, &list)?;
        }
        at_op(
            ir,
            *self,
            check_types(ir, self.source(ir).ty(ir), &self.slice(ir), self.result(ir).ty(ir)),
        )
    }
}

/// Checks that a subview may have these types.
pub(super) fn check_types(ctx: &Context, source: Type, slice: &Slice, result: Type) -> Result<()> {
    let (memref, full) = sliced_layout(ctx, source, slice)?;
    let (view, reduced) = strided_source(ctx, result)?;
    let shape = slice.shape();
    let fits = view.element == memref.element
        && view.memory_space == memref.memory_space
        && drop_unit_dims(&shape, view.shape, |_, _| true).is_some()
        && reduced.offset == full.offset
        && keeps_strides(&shape, &full.strides, &reduced.strides);
    require!(
        fits,
        "must have the type '{}', from which it may drop dimensions of size 1",
        memref.view_type(ctx, &shape, Some(&full))?.display(ctx)
    );
    Ok(())
}

/// The parts of `source`, and the layout of `slice` of it with no dimension dropped.
fn sliced_layout<'a>(
    ctx: &'a Context,
    source: Type,
    slice: &Slice,
) -> Result<(MemRefType<'a>, StridedLayout)> {
    let (memref, mut layout) = strided_source(ctx, source)?;
    slice.check(memref.rank(), memref.rank())?;
    for (dim, stride) in layout.strides.iter_mut().enumerate() {
        let first = slice.offsets[dim].to_dim();
        let step = slice.strides[dim].to_dim();
        let is_in_bounds =
            may_be_in_bounds(memref.shape[dim], first, slice.sizes[dim].to_dim(), step);
        require!(is_in_bounds, "leaves the bounds of its source in dimension {dim}");
        layout.offset = add(layout.offset, multiply(first, *stride));
        *stride = multiply(*stride, step);
    }
    Ok((memref, layout))
}

/// Whether `count` indices from `first` on, `step` apart, might all be below `bound`.
fn may_be_in_bounds(bound: Dim, first: Dim, count: Dim, step: Dim) -> bool {
    let (Some(bound), Some(first)) = (bound, first) else { return true };
    let (Some(count), Some(step)) = (count, step) else { return first < bound };
    let last = i128::from(first) + (i128::from(count) - 1) * i128::from(step);
    first < bound && last < bound.into()
}

/// The dimensions of size 1 to drop from `full` to get `reduced`, if there is a way. A dimension
/// can only be kept as a dimension of the result for which `may_keep` is true.
fn drop_unit_dims(
    full: &[Dim],
    reduced: &[Dim],
    may_keep: impl Fn(usize, usize) -> bool,
) -> Option<Vec<usize>> {
    let mut dropped = Vec::new();
    for (dim, &size) in full.iter().enumerate() {
        let next = dim - dropped.len();
        if reduced.get(next) == Some(&size) && may_keep(dim, next) {
            continue;
        }
        if size != Some(1) {
            return None;
        }
        dropped.push(dim);
    }
    (dropped.len() + reduced.len() == full.len()).then_some(dropped)
}

/// Whether dropping dimensions of size 1 turns the strides `full` into `reduced`. Of the dimensions
/// of size 1 that have equal strides, MLIR drops the first ones.
fn keeps_strides(shape: &[Dim], full: &[Dim], reduced: &[Dim]) -> bool {
    let mut surplus = HashMap::<Dim, isize>::new();
    for (strides, change) in [(full, 1), (reduced, -1)] {
        for &stride in strides {
            *surplus.entry(stride).or_default() += change;
        }
    }
    let mut is_kept = Vec::with_capacity(full.len());
    for (&size, &stride) in shape.iter().zip(full) {
        let surplus = surplus.entry(stride).or_default();
        let is_dropped = size == Some(1) && *surplus > 0;
        *surplus -= isize::from(is_dropped);
        is_kept.push(!is_dropped);
    }
    kept(full, &is_kept) == reduced
}

fn kept(numbers: &[Dim], is_kept: &[bool]) -> Vec<Dim> {
    numbers
        .iter()
        .zip(is_kept)
        .filter(|&(_, &is_kept)| is_kept)
        .map(|(&number, _)| number)
        .collect()
}
