//! The ops that return their operand with another type, or with an assumption about it.

use regionir::{OpResult, Operand, op};
use regionir_ir::constraints::AnyMemRef;
use regionir_ir::interfaces::{Fold, Speculation};
use regionir_ir::{Context, Ir, Result, Type, TypeKind};
use regionir_transforms::lift::AddressCast;
use regionir_transforms::memory::Address;
use regionir_transforms::patterns::Canonicalize;

use super::checks::{check_alignment, check_same_element};
use super::constraints::RankedMemRef;
use super::types::{MemRefType, may_be_equal, memory_space};
use crate::checks::ensure;

/// The same memref, with a type that says more or less about its rank, sizes or strides. Using the
/// result is undefined behaviour if the new type is wrong for it.
///
/// ```mlir
/// %any_length = memref.cast %four : memref<4xf32> to memref<?xf32>
/// ```
#[op("memref.cast", no_effects, verify = Self::check,
     implements(Speculation, Fold, Canonicalize, Address, AddressCast),
     format = "$source attr-dict `:` type($source) `to` type($result)")]
pub struct CastOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(AnyMemRef)]
    #[hint("cast")]
    result: OpResult,
}

impl CastOp {
    /// Whether a `memref.cast` from the type `from` to the type `to` is valid.
    #[doc(alias = "areCastCompatible")]
    pub fn can_cast(ctx: &Context, from: Type, to: Type) -> bool {
        let are_alike = [from, to].iter().all(|ty| matches!(ty.kind(ctx), TypeKind::MemRef { .. }))
            && from.element_type(ctx) == to.element_type(ctx)
            && memory_space(ctx, from) == memory_space(ctx, to)
            && from.is_shape_compatible(ctx, to);
        are_alike
            && match (MemRefType::of(ctx, from), MemRefType::of(ctx, to)) {
                (Some(from), Some(to)) => are_layouts_compatible(ctx, from, to),
                (None, None) => false,
                _ => true,
            }
    }

    fn check(self, ir: &Ir) -> Result<()> {
        let from = self.source(ir).ty(ir);
        let to = self.result(ir).ty(ir);
        ensure!(
            Self::can_cast(ir, from, to),
            self,
            ir,
            "cannot cast '{}' to '{}'",
            from.display(ir),
            to.display(ir)
        );
        Ok(())
    }
}

/// Whether two memrefs of one rank could place their elements alike.
fn are_layouts_compatible(ctx: &Context, from: MemRefType<'_>, to: MemRefType<'_>) -> bool {
    if from.layout == to.layout {
        return true;
    }
    let (Some(old), Some(new)) = (from.strided_layout(ctx), to.strided_layout(ctx)) else {
        return false;
    };
    let mut strides = old.strides.into_iter().zip(new.strides);
    may_be_equal(old.offset, new.offset) && strides.all(|(old, new)| may_be_equal(old, new))
}

impl Speculation for CastOp {
    /// A cast from an unranked memref reads as many sizes as the new rank has, which might be more
    /// than there are.
    fn is_speculatable(&self, ir: &Ir) -> bool {
        self.source(ir).ty(ir).shape(ir).is_some()
    }
}

/// The same memory, addressed in another memory space.
///
/// ```mlir
/// %generic = memref.memory_space_cast %shared : memref<4xf32, 3> to memref<4xf32>
/// ```
#[op("memref.memory_space_cast", pure, verify = Self::check,
     implements(Fold, Canonicalize, Address),
     format = "$source attr-dict `:` type($source) `to` type($result)")]
pub struct MemorySpaceCastOp {
    #[ty(AnyMemRef)]
    source: Operand,
    #[ty(AnyMemRef)]
    #[hint("memspacecast")]
    result: OpResult,
}

impl MemorySpaceCastOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_same_element(ir, *self)?;
        let [from, to] = [self.source(ir), self.result(ir)]
            .map(|value| MemRefType::of(ir, value.ty(ir)).map(|ty| (ty.shape, ty.layout)));
        ensure!(from == to, self, ir, "must keep the shape and the layout of its source");
        Ok(())
    }
}

/// The same memref, or poison if `alignment` bytes do not divide the address of its buffer.
///
/// ```mlir
/// %aligned = memref.assume_alignment %list, 16 : memref<?xf32>
/// ```
#[op("memref.assume_alignment", pure, verify = Self::check, implements(Fold, Address),
     format = "$source `,` $alignment attr-dict `:` type($source)")]
pub struct AssumeAlignmentOp {
    #[ty(RankedMemRef)]
    source: Operand,
    alignment: i32,
    #[ty(= source)]
    #[hint("assume_align")]
    result: OpResult,
}

impl AssumeAlignmentOp {
    fn check(self, ir: &Ir) -> Result<()> {
        check_alignment(ir, *self, Some(self.alignment(ir).into()))
    }
}

/// The same memrefs. It is undefined behaviour to access one element through two of the results.
///
/// ```mlir
/// %x, %y = memref.distinct_objects %a, %b : memref<?xf32>, memref<?xf32>
/// ```
#[op("memref.distinct_objects", pure, verify = Self::check,
     format = "$sources attr-dict `:` type($sources)")]
pub struct DistinctObjectsOp {
    #[ty(RankedMemRef)]
    sources: Vec<Operand>,
    #[ty(= sources)]
    results: Vec<OpResult>,
}

impl DistinctObjectsOp {
    fn check(self, ir: &Ir) -> Result<()> {
        ensure!(!self.sources(ir).is_empty(), self, ir, "needs at least one memref");
        Ok(())
    }
}
