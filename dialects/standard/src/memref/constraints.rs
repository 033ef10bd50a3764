//! Constraints on the types of operands and results.

use regionir_ir::constraints::TypeConstraint;
use regionir_ir::{Context, Type, TypeKind};

/// Accepts a memref whose rank is known.
#[derive(Clone, Copy, Debug)]
pub struct RankedMemRef;

impl TypeConstraint for RankedMemRef {
    const DESCRIPTION: &'static str = "a ranked memref";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        matches!(ty.kind(ctx), TypeKind::MemRef { shape: Some(_), .. })
    }
}
