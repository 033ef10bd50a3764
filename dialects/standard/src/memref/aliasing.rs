//! What alias analysis asks of the memref ops.
//!
//! The unit of offsets is an element, and the address of a memref is that of its first element.

use regionir_ir::{Dim, Ir, Op, Type, Value, Values};
use regionir_transforms::lift::Free;
use regionir_transforms::memory::{Address, Global, Locate, Location, Origin};
use regionir_transforms::patterns::matchers;

use super::access::{CopyOp, LoadOp, PrefetchOp, StoreOp};
use super::allocation::{AllocOp, AllocaOp, DeallocOp};
use super::atomic::{AtomicRMWOp, GenericAtomicRMWOp};
use super::casts::{AssumeAlignmentOp, CastOp, DistinctObjectsOp, MemorySpaceCastOp};
use super::global::{GetGlobalOp, GlobalOp};
use super::metadata::{DimOp, ExtractStridedMetadataOp, RankOp};
use super::regroup::{CollapseShapeOp, ExpandShapeOp};
use super::reinterpret::{ReinterpretCastOp, ReshapeOp, ViewOp};
use super::subview::SubViewOp;
use super::transpose::TransposeOp;
use super::types::{MemRefType, StridedLayout};

fn layout(ir: &Ir, memref: Value) -> Option<StridedLayout> {
    MemRefType::of(ir, memref.ty(ir))?.strided_layout(ir)
}

/// How far the first element of `memref` is from the start of its buffer.
fn offset_in_buffer(ir: &Ir, memref: Value) -> Dim {
    layout(ir, memref)?.offset
}

/// How many elements a memref of type `ty` has, if they are adjacent.
fn contiguous_size(ir: &Ir, ty: Type) -> Option<u64> {
    ty.element_count(ir).filter(|_| MemRefType::of(ir, ty).is_some_and(|ty| ty.layout.is_none()))
}

impl Address for AllocOp {
    fn origin(&self, ir: &Ir, result: Value) -> Origin {
        Origin::Heap { size: contiguous_size(ir, result.ty(ir)) }
    }
}

impl Address for AllocaOp {
    fn origin(&self, ir: &Ir, result: Value) -> Origin {
        Origin::Stack { size: contiguous_size(ir, result.ty(ir)) }
    }
}

impl Free for DeallocOp {
    fn variable(&self, ir: &Ir) -> Value {
        self.memref(ir)
    }
}

impl Address for GetGlobalOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        self.attr(ir, "name").map_or(Origin::Unknown, Origin::Global)
    }
}

impl Global for GlobalOp {
    fn size(&self, ir: &Ir) -> Option<u64> {
        contiguous_size(ir, self.memref_type(ir))
    }

    fn is_constant(&self, ir: &Ir) -> bool {
        GlobalOp::is_constant(*self, ir)
    }
}

/// Implements `Address` for views that start at the first element of their source.
macro_rules! views_of_first_element {
    ($($op:ident),*) => {$(
        impl Address for $op {
            fn origin(&self, ir: &Ir, _: Value) -> Origin {
                Origin::View { base: self.source(ir), offset: Some(0) }
            }
        }
    )*};
}
views_of_first_element!(
    AssumeAlignmentOp,
    CastOp,
    CollapseShapeOp,
    ExpandShapeOp,
    MemorySpaceCastOp,
    ReshapeOp,
    TransposeOp
);

impl Address for DistinctObjectsOp {
    fn origin(&self, ir: &Ir, result: Value) -> Origin {
        Origin::View { base: self.operand_at(ir, result.index(ir)), offset: Some(0) }
    }
}

impl Address for SubViewOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        let base = self.source(ir);
        let source = layout(ir, base).filter(|_| self.dynamic_offsets(ir).is_empty());
        let offset = source.and_then(|source| {
            let terms = self.static_offsets(ir).into_iter().zip(source.strides);
            terms
                .filter(|&(start, _)| start != 0)
                .try_fold(0i64, |sum, (start, stride)| sum.checked_add(start.checked_mul(stride?)?))
        });
        Origin::View { base, offset }
    }
}

/// The origin of a `view` whose offset counts from the start of the buffer of `base`.
fn view_of_buffer(ir: &Ir, base: Value, view: Value) -> Origin {
    let offsets = offset_in_buffer(ir, view).zip(offset_in_buffer(ir, base));
    Origin::View { base, offset: offsets.and_then(|(new, old)| new.checked_sub(old)) }
}

impl Address for ReinterpretCastOp {
    fn origin(&self, ir: &Ir, result: Value) -> Origin {
        view_of_buffer(ir, self.source(ir), result)
    }
}

impl Address for ExtractStridedMetadataOp {
    fn origin(&self, ir: &Ir, result: Value) -> Origin {
        if result != self.base_buffer(ir) {
            return Origin::Unknown;
        }
        view_of_buffer(ir, self.source(ir), result)
    }
}

impl Address for ViewOp {
    fn origin(&self, ir: &Ir, _: Value) -> Origin {
        // The view has other elements, so no offset can relate the two.
        Origin::View { base: self.source(ir), offset: None }
    }
}

/// The element of `memref` at `indices`.
fn element(ir: &Ir, memref: Value, indices: Values<'_>) -> Location {
    let strides = layout(ir, memref).map_or_else(Vec::new, |layout| layout.strides);
    indices.enumerate().fold(Location::at(memref, 1), |location, (dimension, index)| {
        location.indexed(index, strides.get(dimension).copied().flatten())
    })
}

impl Locate for LoadOp {
    fn locations(&self, ir: &Ir) -> Vec<Location> {
        vec![element(ir, self.memref(ir), self.indices(ir))]
    }

    fn is_defined_in_bounds(&self, ir: &Ir) -> bool {
        // An index must be within its own dimension, and not only within the buffer.
        let shape = self.memref(ir).ty(ir).shape(ir).unwrap_or_default();
        let is_within = |(index, &size): (Value, &Dim)| {
            let index = matchers::integer(ir, index).and_then(|index| index.to::<i64>());
            index.zip(size).is_some_and(|(index, size)| (0..size).contains(&index))
        };
        self.alignment(ir).is_none()
            && has_true_shape(ir, self.memref(ir))
            && self.indices(ir).zip(shape).all(is_within)
    }
}

/// Whether `memref` is an object or a constant slice of one, which the verifier checks. Other views
/// may claim sizes that are wrong, as long as nothing accesses them.
fn has_true_shape(ir: &Ir, memref: Value) -> bool {
    let slice = memref.defined_by::<SubViewOp>(ir).filter(|slice| slice.operands(ir).len() == 1);
    let is_object =
        |op: Op| op.is::<AllocOp>(ir) || op.is::<AllocaOp>(ir) || op.is::<GetGlobalOp>(ir);
    slice.map_or(memref, |slice| slice.source(ir)).defining_op(ir).is_some_and(is_object)
}

/// Implements `Locate` for ops that access one element.
macro_rules! element_accesses {
    ($($op:ident is_atomic: $is_atomic:literal),*) => {$(
        impl Locate for $op {
            fn locations(&self, ir: &Ir) -> Vec<Location> {
                vec![element(ir, self.memref(ir), self.indices(ir))]
            }

            fn is_ordered(&self, _: &Ir) -> bool {
                $is_atomic
            }
        }
    )*};
}
element_accesses!(
    StoreOp is_atomic: false,
    PrefetchOp is_atomic: false,
    AtomicRMWOp is_atomic: true,
    GenericAtomicRMWOp is_atomic: true
);

/// Implements `Locate` for ops that use the listed operands as a whole.
macro_rules! whole_accesses {
    ($($op:ident($($operand:ident),*)),*) => {$(
        impl Locate for $op {
            fn locations(&self, ir: &Ir) -> Vec<Location> {
                vec![$(Location::anywhere(self.$operand(ir))),*]
            }
        }
    )*};
}
whole_accesses!(CopyOp(source, target), DimOp(source), RankOp(source), ReshapeOp(shape));
