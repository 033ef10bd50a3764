//! Which types LLVM IR has.

use regionir::prelude::*;
use regionir::{FloatFormat, Parameters};

use super::scalars::PPCFP128Type;

/// Accepts the types that [LLVM IR has](is_compatible_type).
#[doc(alias = "LLVM_Type")]
#[derive(Clone, Copy, Debug)]
pub struct CompatibleType;

impl TypeConstraint for CompatibleType {
    const DESCRIPTION: &'static str = "a type that LLVM IR has";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        is_compatible_type(ctx, ty)
    }
}

/// Whether LLVM IR has `ty`. It has signless integers, [some floats](is_compatible_float), vectors
/// of one dimension and this dialect's types, if it also has all the types within them.
///
/// The context remembers the answer for each type that holds others.
#[doc(alias = "isCompatibleType")]
pub fn is_compatible_type(ctx: &Context, ty: Type) -> bool {
    match ty.kind(ctx) {
        TypeKind::Int { .. } => SignlessInteger::accepts(ctx, ty),
        TypeKind::Float(_) => is_compatible_float(ctx, ty),
        TypeKind::Vector { shape: [_], element, .. } => is_compatible_type(ctx, element),
        TypeKind::Dialect(parameters) => match parameters.name(ctx) {
            "llvm.ptr" => true,
            name => name.starts_with("llvm.") && ty.satisfies_cached::<CompatibleParts>(ctx),
        },
        TypeKind::Opaque(opaque) => opaque.dialect().as_bytes(ctx) == b"llvm",
        _ => false,
    }
}

/// Whether `ty` is a float that LLVM IR has: `bf16`, `f16`, `f32`, `f64`, `f80`, `f128` or
/// `!llvm.ppc_fp128`.
#[doc(alias = "isCompatibleFloatingPointType")]
pub fn is_compatible_float(ctx: &Context, ty: Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_format(ctx), Some(BF16 | F16 | F32 | F64 | F80 | F128))
        || ty.is::<PPCFP128Type>(ctx)
}

/// Accepts a dialect's type if LLVM IR has each type in its fields.
struct CompatibleParts;

impl TypeConstraint for CompatibleParts {
    const DESCRIPTION: &'static str = "made of types that LLVM IR has";

    fn accepts(ctx: &Context, ty: Type) -> bool {
        let TypeKind::Dialect(parameters) = ty.kind(ctx) else { return false };
        held_types(ctx, parameters).all(|part| is_compatible_type(ctx, part))
    }
}

/// The fields that are types, and the items of the fields that are lists of types.
fn held_types<'a>(ctx: &'a Context, parameters: Parameters<'a>) -> impl Iterator<Item = Type> {
    let fields = parameters.values().iter();
    let items = fields.flat_map(|field| field.as_array(ctx).unwrap_or(std::slice::from_ref(field)));
    items.filter_map(|item| item.as_type(ctx))
}
