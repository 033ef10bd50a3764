//! `memref.expand_shape` and `memref.collapse_shape`, which split and merge dimensions.

use std::ops::Range;

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::IndexType;
use regionir_ir::interfaces::Fold;
use regionir_ir::{Attr, AttrValue, BuildArgs, Context, Dim, Ir, Result, Type, Value};
use regionir_transforms::memory::Address;
use regionir_transforms::patterns::Canonicalize;

use super::building::{fallible_builder, strided_source};
use super::checks::{at_op, require};
use super::constraints::StridedMemRef;
use super::slice::check_stored;
use super::types::{MemRefType, StridedLayout, may_be_equal, multiply};
use crate::checks::ensure;
use crate::mixed_index::{self, MixedIndex, parse_mixed_list, print_mixed_list};

/// For each dimension of a collapsed memref, the group of dimensions that it has when expanded.
///
/// The groups follow each other, so only their lengths are given: `Reassociation(vec![2, 1])` is
/// `[[0, 1], [2]]` in text. A memref of rank 0 has no groups, and expands to sizes of 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reassociation(pub Vec<usize>);

impl Reassociation {
    /// The expanded dimensions in each group.
    pub fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().scan(0_usize, |end, &length| {
            let start = *end;
            *end = start.saturating_add(length);
            Some(start..*end)
        })
    }

    /// The collapsed shape. A size is `?` if its group has a `?`.
    pub(super) fn collapse(&self, expanded: &[Dim]) -> Result<Vec<Dim>> {
        let Some(last) = self.groups().last() else {
            require!(
                expanded.iter().all(|&size| size == Some(1)),
                "needs sizes of 1 to go with rank 0"
            );
            return Ok(Vec::new());
        };
        let rank = expanded.len();
        require!(
            last.end == rank && self.0.len() <= rank,
            "must put each of the {rank} expanded dimensions in a group"
        );
        let product = |group: Range<usize>| {
            let sizes = &expanded[group];
            if sizes.contains(&None) {
                return Ok(None);
            }
            let product = sizes.iter().copied().fold(Some(1), multiply);
            require!(product.is_some(), "has a group whose size overflows");
            Ok(product)
        };
        self.groups().map(product).collect()
    }
}

impl AttrValue for Reassociation {
    const DESCRIPTION: &'static str = "an array of groups of consecutive dimensions, from 0 on";

    fn to_attr(&self, ctx: &Context) -> Attr {
        let group_attr = |group: Range<usize>| {
            ctx.array_attr(&group.map(|dim| (dim as i64).to_attr(ctx)).collect::<Vec<_>>())
        };
        ctx.array_attr(&self.groups().map(group_attr).collect::<Vec<_>>())
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        let groups: Vec<&[Attr]> =
            attr.as_array(ctx)?.iter().map(|group| group.as_array(ctx)).collect::<Option<_>>()?;
        let mut dims = groups.iter().copied().flatten().zip(0..);
        let is_consecutive =
            dims.all(|(&dim, expected)| i64::from_attr(ctx, dim) == Some(expected));
        is_consecutive.then(|| Self(groups.iter().map(|group| group.len()).collect()))
    }
}

/// A view in which each dimension is split into a group of dimensions.
///
/// Its builder takes `(source, reassociation, &sizes[..])`, with a [`MixedIndex`] for each new
/// dimension, and infers the type.
///
/// ```mlir
/// %matrix = memref.expand_shape %list [[0, 1]] output_shape [%rows, 4]
///   : memref<?xf32> into memref<?x4xf32>
/// ```
#[op("memref.expand_shape", pure, verify = Self::check, implements(Fold, Canonicalize, Address),
     format = "$source $reassociation `output_shape` custom<MixedList>($dynamic_sizes, $static_sizes) \
               attr-dict `:` type($source) `into` type($result)")]
pub struct ExpandShapeOp {
    #[ty(StridedMemRef)]
    source: Operand,
    reassociation: Reassociation,
    #[ty(= IndexType)]
    dynamic_sizes: Vec<Operand>,
    #[rename("static_output_shape")]
    static_sizes: Vec<i64>,
    #[ty(StridedMemRef)]
    #[hint("expand_shape")]
    result: OpResult,
}

fallible_builder!(
    ExpandShapeOp,
    (Value, Reassociation, &[MixedIndex]),
    |(source, reassociation, sizes), ir, state| {
        let shape: Vec<Dim> = sizes.iter().map(|size| size.to_dim()).collect();
        let ty = ExpandShapeOp::infer_type(ir, source.ty(ir), &reassociation, &shape)?;
        let (numbers, values) = mixed_index::split(sizes);
        BuildArgs::<ExpandShapeOp>::try_fill(
            (ty, source, reassociation.clone(), values, numbers),
            ir,
            state,
        )
    }
);

impl ExpandShapeOp {
    /// The size of each dimension of the result.
    #[doc(alias = "getMixedOutputShape")]
    pub fn sizes(self, ir: &Ir) -> Vec<MixedIndex> {
        mixed_index::join(&self.static_sizes(ir), self.dynamic_sizes(ir))
    }

    /// The type of a memref of the type `source` that is expanded to `shape`.
    ///
    /// # Errors
    ///
    /// If the source has no strides, or if `shape` does not collapse to the shape of the source.
    #[doc(alias = "computeExpandedType")]
    pub fn infer_type(
        ctx: &Context,
        source: Type,
        reassociation: &Reassociation,
        shape: &[Dim],
    ) -> Result<Type> {
        let (memref, layout) = strided_source(ctx, source)?;
        require!(
            reassociation.collapse(shape)? == memref.shape,
            "must have groups whose sizes multiply to the sizes of its source"
        );
        let mut strides = vec![Some(1); shape.len()];
        for (group, mut stride) in reassociation.groups().zip(layout.strides) {
            for dim in group.rev() {
                strides[dim] = stride;
                stride = multiply(stride, shape[dim]);
            }
        }
        let layout = StridedLayout { strides, offset: layout.offset };
        memref.view_type(ctx, shape, (!memref.has_identity_layout(ctx)).then_some(&layout))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let shape = MemRefType::of_value(ir, self.result(ir)).shape;
        let expected = at_op(
            ir,
            *self,
            Self::infer_type(ir, self.source(ir).ty(ir), &self.reassociation(ir), shape),
        )?;
        ensure!(
            self.result(ir).ty(ir) == expected,
            self,
            ir,
            "must have the type '{}'",
            expected.display(ir)
        );
        check_stored(ir, *self, &(self.static_sizes(ir), self.dynamic_sizes(ir)))?;
        let sizes = self.sizes(ir);
        let has_sizes = sizes.len() == shape.len()
            && shape
                .iter()
                .zip(sizes)
                .all(|(&stated, given)| stated.is_none() || stated == given.to_dim());
        ensure!(has_sizes, self, ir, "must have the sizes that its type states");
        Ok(())
    }
}

/// A view in which each group of dimensions is merged into one. A group that is not contiguous is
/// undefined behaviour.
///
/// Its builder infers the type if it is given only the source and the reassociation.
///
/// ```mlir
/// %list = memref.collapse_shape %matrix [[0, 1]] : memref<?x4xf32> into memref<?xf32>
/// ```
#[op("memref.collapse_shape", pure, verify = Self::check, implements(Fold, Canonicalize, Address),
     format = "$source $reassociation attr-dict `:` type($source) `into` type($result)")]
pub struct CollapseShapeOp {
    #[ty(StridedMemRef)]
    source: Operand,
    reassociation: Reassociation,
    #[ty(StridedMemRef)]
    #[hint("collapse_shape")]
    result: OpResult,
}

fallible_builder!(CollapseShapeOp, (Value, Reassociation), |(source, reassociation), ir, state| {
    let ty = CollapseShapeOp::infer_type(ir, source.ty(ir), &reassociation)?;
    BuildArgs::<CollapseShapeOp>::try_fill((ty, source, reassociation.clone()), ir, state)
});

impl CollapseShapeOp {
    /// The type of a memref of the type `source` that is collapsed.
    ///
    /// # Errors
    ///
    /// If the source has no strides, if the groups do not cover its dimensions, or if a group is
    /// known not to be contiguous.
    #[doc(alias = "computeCollapsedType")]
    pub fn infer_type(ctx: &Context, source: Type, reassociation: &Reassociation) -> Result<Type> {
        let (memref, layout) = strided_source(ctx, source)?;
        let shape = reassociation.collapse(memref.shape)?;
        if memref.has_identity_layout(ctx) {
            return memref.view_type(ctx, &shape, None);
        }
        let stride_of = |group: Range<usize>| {
            merged_stride(&memref.shape[group.clone()], &layout.strides[group])
        };
        let strides = reassociation.groups().map(stride_of).collect::<Result<_>>()?;
        memref.view_type(ctx, &shape, Some(&StridedLayout { strides, offset: layout.offset }))
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let expected = at_op(
            ir,
            *self,
            Self::infer_type(ir, self.source(ir).ty(ir), &self.reassociation(ir)),
        )?;
        ensure!(
            self.result(ir).ty(ir) == expected,
            self,
            ir,
            "must have the type '{}'",
            expected.display(ir)
        );
        Ok(())
    }
}

/// The stride of the dimension that merges a group with these `sizes` and `strides`.
fn merged_stride(sizes: &[Dim], strides: &[Dim]) -> Result<Dim> {
    require!(!sizes.is_empty(), "must not have an empty group");
    // The stride of a size of 1 means nothing. A `?` might be 1, so it hides which stride counts.
    let innermost = sizes.iter().rposition(|&size| size != Some(1)).unwrap_or(0);
    let merged =
        if innermost > 0 && sizes[innermost].is_none() { None } else { strides[innermost] };

    let mut expected = merged;
    for dim in (1..sizes.len()).rev() {
        expected = multiply(expected, sizes[dim]);
        let is_contiguous = sizes[dim - 1] == Some(1) || may_be_equal(expected, strides[dim - 1]);
        require!(is_contiguous, "cannot merge dimensions that are not contiguous");
    }
    Ok(merged)
}
