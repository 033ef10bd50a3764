//! The views that give a buffer a new shape and layout, whatever it had before.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::{AnyMemRef, IndexType, SignlessIntegerOrIndex, TypeConstraint};
use regionir_ir::interfaces::{Effect, EffectKind, Effects, Fold};
use regionir_ir::{
    BuildArgs, Context, Diagnostic, Dim, Ir, OperationState, Result, Type, TypeKind, Value,
};
use regionir_transforms::memory::{Address, Locate};
use regionir_transforms::patterns::Canonicalize;

use super::building::{fallible_builder, strided_source};
use super::checks::{
    at_op, check_dynamic_sizes, check_identity_layout, check_same_element, check_same_space,
    require,
};
use super::constraints::{RankedMemRef, StridedMemRef};
use super::slice::{Slice, StoredList, check_stored};
use super::types::{MemRefType, StridedLayout};
use crate::checks::ensure;
use crate::mixed_index::{MixedIndex, parse_mixed_list, print_mixed_list};

/// A view of the buffer of a memref, with a new offset, sizes and strides. Those of the source are
/// ignored.
///
/// Its builder takes `(source, &slice)` and infers the type, or takes `(ty, source, &slice)`.
///
/// ```mlir
/// %matrix = memref.reinterpret_cast %list to offset: [0], sizes: [%n, 4], strides: [4, 1]
///   : memref<?xf32> to memref<?x4xf32>
/// ```
#[op("memref.reinterpret_cast", pure, operand_segments, no_builder, verify = Self::check,
     implements(Canonicalize, Address),
     format = "$source `to` `offset` `` `:` custom<MixedList>($dynamic_offsets, $static_offsets) \
               `` `,` `sizes` `` `:` custom<MixedList>($dynamic_sizes, $static_sizes) \
               `` `,` `strides` `` `:` custom<MixedList>($dynamic_strides, $static_strides) \
               attr-dict `:` type($source) `to` type($result)")]
pub struct ReinterpretCastOp {
    #[ty(AnyMemRef)]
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
    #[hint("reinterpret_cast")]
    result: OpResult,
}

impl BuildArgs<ReinterpretCastOp> for (Type, Value, &Slice) {
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        let (ty, source, slice) = self;
        slice.add_to(ir, state.add_results([ty]), source);
    }
}

fallible_builder!(ReinterpretCastOp, (Value, &Slice), |(source, slice), ir, state| {
    let ty = ReinterpretCastOp::infer_type(ir, source.ty(ir), slice)?;
    BuildArgs::<ReinterpretCastOp>::try_fill((ty, source, slice), ir, state)
});

impl ReinterpretCastOp {
    /// The offset, sizes and strides.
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

    /// The type that has all the static numbers of `slice`.
    ///
    /// # Errors
    ///
    /// If `source` is not a memref, if the slice does not have one offset and as many strides as
    /// sizes, or if its offset or a size is negative.
    pub fn infer_type(ctx: &Context, source: Type, slice: &Slice) -> Result<Type> {
        let TypeKind::MemRef { element, memory_space, .. } = source.kind(ctx) else {
            return Err(Diagnostic::new(format!("needs a memref, not '{}'", source.display(ctx))));
        };
        slice.check(1, slice.sizes.len())?;
        let strides = slice.strides.iter().map(|stride| stride.to_dim()).collect();
        let layout = StridedLayout { strides, offset: slice.offsets[0].to_dim() };
        MemRefType {
            shape: &slice.shape(),
            element,
            layout: Some(layout.to_attr(ctx)),
            memory_space,
        }
        .try_to_type(ctx)
    }

    fn check(self, ir: &Ir) -> Result<()> {
        for list in self.stored_lists(ir) {
            check_stored(ir, *self, &list)?;
        }
        check_same_space(ir, *self)?;
        check_same_element(ir, *self)?;
        at_op(ir, *self, check_result_type(ir, &self.slice(ir), self.result(ir).ty(ir)))
    }
}

/// Checks that `slice` has each number that the type `result` states.
fn check_result_type(ctx: &Context, slice: &Slice, result: Type) -> Result<()> {
    let (memref, layout) = strided_source(ctx, result)?;
    slice.check(1, memref.rank())?;
    let agree = |stated: &[Dim], given: &[MixedIndex]| {
        stated
            .iter()
            .zip(given)
            .all(|(&stated, given)| stated.is_none() || stated == given.to_dim())
    };
    require!(agree(memref.shape, &slice.sizes), "must have the sizes that its type states");
    require!(agree(&[layout.offset], &slice.offsets), "must have the offset that its type states");
    require!(agree(&layout.strides, &slice.strides), "must have the strides that its type states");
    Ok(())
}

/// A view of a buffer of bytes, from `byte_shift` on, as contiguous elements of any type.
///
/// ```mlir
/// %matrix = memref.view %bytes[%shift][%rows] : memref<1024xi8> to memref<?x4xf32>
/// ```
#[op("memref.view", pure, verify = Self::check, implements(Fold, Canonicalize, Address),
     format = "$source `[` $byte_shift `]` `` `[` $dynamic_sizes `]` attr-dict \
               `:` type($source) `to` type($result)")]
pub struct ViewOp {
    #[ty(RankedMemRef)]
    source: Operand,
    #[ty(= IndexType)]
    byte_shift: Operand,
    #[ty(= IndexType)]
    dynamic_sizes: Vec<Operand>,
    #[ty(RankedMemRef)]
    #[hint("view")]
    result: OpResult,
}

impl ViewOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let source = MemRefType::of_value(ir, self.source(ir));
        ensure!(
            source.rank() == 1 && source.element == ir.int_type(8),
            self,
            ir,
            "needs a source of 'i8' with rank 1"
        );
        check_identity_layout(ir, *self)?;
        check_same_space(ir, *self)?;
        check_dynamic_sizes(
            ir,
            *self,
            MemRefType::of_value(ir, self.result(ir)),
            self.dynamic_sizes(ir).len(),
        )
    }
}

/// A view of a contiguous memref, with the sizes that the memref `shape` holds when the op runs.
///
/// ```mlir
/// %matrix = memref.reshape %list(%sizes) : (memref<8xf32>, memref<2xindex>) -> memref<?x?xf32>
/// ```
#[op("memref.reshape", verify = Self::check, implements(Effects, Address, Locate),
     format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)")]
pub struct ReshapeOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(RankedMemRef)]
    shape: Operand,
    #[ty(AnyMemRef)]
    #[hint("reshape")]
    result: OpResult,
}

impl ReshapeOp {
    fn check(self, ir: &Ir) -> Result<()> {
        let sizes = MemRefType::of_value(ir, self.shape(ir));
        let holds_sizes = sizes.rank() == 1 && SignlessIntegerOrIndex::accepts(ir, sizes.element);
        ensure!(holds_sizes, self, ir, "needs a shape of signless integers or indices with rank 1");
        check_same_element(ir, *self)?;
        check_identity_layout(ir, *self)?;
        if let Some(shape) = self.result(ir).ty(ir).shape(ir) {
            let rank = shape.len();
            ensure!(
                sizes.shape == [Some(rank as i64)],
                self,
                ir,
                "needs a shape of the static length {rank}"
            );
        }
        Ok(())
    }
}

impl Effects for ReshapeOp {
    fn effects(&self, ir: &Ir) -> Option<Vec<Effect>> {
        Some(vec![Effect::new(EffectKind::Read, self.shape(ir))])
    }
}
