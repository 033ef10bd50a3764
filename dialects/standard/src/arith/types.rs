//! Queries on a scalar type, or on the elements of a vector or tensor type.

use regionir_ir::{Context, FloatFormat, Ir, Op, Type};

/// The element type of a shaped type, or else the type itself.
#[doc(alias = "getElementTypeOrSelf")]
pub(super) fn scalar_type(ctx: &Context, ty: Type) -> Type {
    ty.element_type(ctx).unwrap_or(ty)
}

/// The format of a float, or of each element.
pub(super) fn float_format(ctx: &Context, ty: Type) -> Option<FloatFormat> {
    scalar_type(ctx, ty).float_format(ctx)
}

/// The bit width of an integer or float, or of each element. `index` has no fixed width.
pub(super) fn fixed_width(ctx: &Context, ty: Type) -> Option<u32> {
    let ty = scalar_type(ctx, ty);
    ty.int_width(ctx).or_else(|| ty.float_format(ctx).map(FloatFormat::width))
}

/// Like [`fixed_width`], but `index` has the width that it has at `op`.
pub(crate) fn bit_width(ir: &Ir, op: impl Into<Op>, ty: Type) -> u32 {
    fixed_width(ir, ty).unwrap_or_else(|| op.into().index_width(ir))
}

/// The type with the shape of `ty` whose elements are `i1`.
pub(crate) fn bool_like(ctx: &Context, ty: Type) -> Type {
    ty.with_element_type(ctx, ctx.bool_type())
}
