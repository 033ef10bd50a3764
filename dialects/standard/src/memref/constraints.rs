//! Constraints on the types of operands and results.

use regionir_ir::constraints::{AnyFloat, SignlessInteger, TypeConstraint};
use regionir_ir::{Context, Type, TypeKind};

use super::types::MemRefType;

/// Accepts a memref whose rank is known.
#[derive(Clone, Copy, Debug)]
pub struct RankedMemRef;

impl TypeConstraint for RankedMemRef {
    const DESCRIPTION: &'static str = "a ranked memref";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        matches!(ty.kind(ctx), TypeKind::MemRef { shape: Some(_), .. })
    }
}

/// Accepts a ranked memref that has a [strided layout](MemRefType::strided_layout).
#[derive(Clone, Copy, Debug)]
pub struct StridedMemRef;

impl TypeConstraint for StridedMemRef {
    const DESCRIPTION: &'static str = "a strided memref";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        MemRefType::of(ctx, ty).is_some_and(|memref| memref.strided_layout(ctx).is_some())
    }
}

/// Accepts the types that an atomic op can update.
pub(super) struct AtomicElement;

impl TypeConstraint for AtomicElement {
    const DESCRIPTION: &'static str = "a signless integer or a float";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        SignlessInteger::accepts(ctx, ty) || AnyFloat::accepts(ctx, ty)
    }
}
