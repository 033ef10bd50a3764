//! Memory: allocating it, reading and writing its elements, and viewing it with other shapes.
//!
//! A *memref* refers to a buffer, and has an offset into it and a size and a stride for each
//! dimension. A *view* is a memref that refers to the buffer of another. Making a view has no
//! effects, and the builders of views infer their types.
//!
//! ```
//! use regionir::dialects::memref::{self, MemRefType, Slice};
//! use regionir::dialects;
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let mut b = OpBuilder::new(&mut ir);
//! let ty = MemRefType::new(&[Some(8), Some(4)], b.f32_type()).to_type(&b);
//! let matrix = b.create::<memref::AllocOp>(b.here(), ty).memref(&b);
//! let rows = Slice::new([2, 0], [3, 4], [2, 1]);
//! let view = b.create::<memref::SubViewOp>(b.here(), (matrix, &rows)).result(&b);
//! assert_eq!(view.ty(&b), b.parse_type("memref<3x4xf32, strided<[8, 1], offset: 8>>")?);
//! # Ok::<(), Diagnostic>(())
//! ```

mod access;
mod aliasing;
mod allocation;
mod atomic;
mod building;
mod casts;
mod checks;
mod constraints;
mod dma;
mod fold;
mod global;
mod metadata;
mod patterns;
mod promote;
mod regroup;
mod reinterpret;
mod scope;
mod sizes;
mod slice;
mod subview;
mod syntax;
mod transpose;
mod types;

use regionir_ir::Dialect;

pub use self::access::{CopyOp, LoadOp, PrefetchOp, StoreOp};
pub use self::allocation::{AllocOp, AllocaOp, DeallocOp, ReallocOp};
pub use self::atomic::{AtomicRMWKind, AtomicRMWOp, AtomicYieldOp, GenericAtomicRMWOp};
pub use self::casts::{AssumeAlignmentOp, CastOp, DistinctObjectsOp, MemorySpaceCastOp};
pub use self::constraints::{RankedMemRef, StridedMemRef};
pub use self::dma::{DmaStartOp, DmaWaitOp, Element, Transfer};
pub use self::global::{GetGlobalOp, GlobalOp};
pub use self::metadata::{DimOp, ExtractAlignedPointerAsIndexOp, ExtractStridedMetadataOp, RankOp};
pub use self::regroup::{CollapseShapeOp, ExpandShapeOp, Reassociation};
pub use self::reinterpret::{ReinterpretCastOp, ReshapeOp, ViewOp};
pub use self::scope::{AllocaScopeOp, AllocaScopeReturnOp};
pub use self::slice::Slice;
pub use self::subview::SubViewOp;
pub use self::transpose::{Permutation, TransposeOp};
pub use self::types::{MemRefType, StridedLayout};
use crate::arith;
pub use crate::mixed_index::MixedIndex;

/// The `memref` dialect.
#[doc(alias = "MemRefDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("memref")
        .unregistered_fallback()
        .constants(arith::make_constant)
        .op::<AllocOp>()
        .op::<AllocaOp>()
        .op::<AllocaScopeOp>()
        .op::<AllocaScopeReturnOp>()
        .op::<AssumeAlignmentOp>()
        .op::<AtomicRMWOp>()
        .op::<AtomicYieldOp>()
        .op::<CastOp>()
        .op::<CollapseShapeOp>()
        .op::<CopyOp>()
        .op::<DeallocOp>()
        .op::<DimOp>()
        .op::<DistinctObjectsOp>()
        .op::<DmaStartOp>()
        .op::<DmaWaitOp>()
        .op::<ExpandShapeOp>()
        .op::<ExtractAlignedPointerAsIndexOp>()
        .op::<ExtractStridedMetadataOp>()
        .op::<GenericAtomicRMWOp>()
        .op::<GetGlobalOp>()
        .op::<GlobalOp>()
        .op::<LoadOp>()
        .op::<MemorySpaceCastOp>()
        .op::<PrefetchOp>()
        .op::<RankOp>()
        .op::<ReallocOp>()
        .op::<ReinterpretCastOp>()
        .op::<ReshapeOp>()
        .op::<StoreOp>()
        .op::<SubViewOp>()
        .op::<TransposeOp>()
        .op::<ViewOp>()
}
