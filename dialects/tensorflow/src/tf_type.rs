//! TensorFlow's types and attributes. They are kept as text.

use regionir::prelude::*;

/// The `tf_type` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("tf_type").undeclared_types()
}

/// Whether one value could have both types: their shapes agree where both are known, and their
/// elements are equal, or both resources, or both variants. Subtypes are not compared.
#[doc(alias = "AreCastCompatible")]
pub fn are_compatible(ctx: &Context, a: Type, b: Type) -> bool {
    match (a.kind(ctx), b.kind(ctx)) {
        (TypeKind::Tensor { element: x, .. }, TypeKind::Tensor { element: y, .. }) => {
            a.is_shape_compatible(ctx, b) && are_compatible(ctx, x, y)
        }
        _ => a == b || container(ctx, a).is_some_and(|kind| container(ctx, b) == Some(kind)),
    }
}

/// The name of `ty`, if it is one that may have subtypes.
fn container(ctx: &Context, ty: Type) -> Option<&[u8]> {
    let TypeKind::Opaque(opaque) = ty.kind(ctx) else { return None };
    let name = opaque.body().split(|&byte| byte == b'<').next()?;
    let is_ours = opaque.dialect().as_bytes(ctx) == b"tf_type";
    (is_ours && matches!(name, b"resource" | b"variant")).then_some(name)
}
