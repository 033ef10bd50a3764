//! The classes of types that the ops take, and questions about types that several ops ask.

use regionir::prelude::*;

use crate::types::{
    ArrayType, FunctionType, LabelType, MetadataType, PPCFP128Type, PointerType, StructType,
    TargetExtType, TokenType, VoidType, is_compatible_float, is_compatible_type,
};

/// Declares constraints, each from its name, its description and its test.
macro_rules! constraints {
    ($($name:ident $description:literal |$ctx:ident, $ty:ident| $accepts:expr;)*) => {$(
        pub(crate) struct $name;

        impl TypeConstraint for $name {
            const DESCRIPTION: &'static str = $description;

            fn accepts($ctx: &Context, $ty: Type) -> bool {
                $accepts
            }
        }
    )*};
}

constraints! {
    // As in MLIR, the members are not looked at, so a lowering may convert them later.
    Compatible "an LLVM type" |ctx, ty| match ty.kind(ctx) {
        TypeKind::Dialect(parameters) => parameters.name(ctx).starts_with("llvm."),
        TypeKind::Vector { shape, .. } => shape.len() == 1,
        _ => is_compatible_type(ctx, ty),
    };
    Primitive "an LLVM type other than void or a function" |ctx, ty| {
        Compatible::accepts(ctx, ty) && FunctionType::is_valid_param(ctx, ty)
    };
    Loadable "an LLVM type with a size" |ctx, ty| {
        Primitive::accepts(ctx, ty)
            && StructType::is_opaque_of(ctx, ty) != Some(true)
            && supports_memory_ops(ctx, ty)
    };
    GlobalValue "a type that a global can have" |ctx, ty| {
        let has_no_storage = ty.is::<VoidType>(ctx)
            || ty.is::<TokenType>(ctx)
            || ty.is::<LabelType>(ctx)
            || ty.is::<MetadataType>(ctx);
        Compatible::accepts(ctx, ty) && !has_no_storage
    };
    AtomicValue "a pointer, or a number whose size in bytes is a power of two" |ctx, ty| {
        let width = ty.int_width(ctx).or(ty.float_format(ctx).map(|format| format.width()));
        let has_size = width.is_some_and(|width| width >= u8::BITS && width.is_power_of_two());
        ty.is::<PointerType>(ctx) || ty.is::<PPCFP128Type>(ctx) || (has_size && is_compatible_type(ctx, ty))
    };
    Aggregate "a struct or an array" |ctx, ty| ty.is::<StructType>(ctx) || ty.is::<ArrayType>(ctx);
    NonAggregate "an LLVM type other than a struct or an array" |ctx, ty| {
        Compatible::accepts(ctx, ty) && !Aggregate::accepts(ctx, ty)
    };
    DefaultPointer "a pointer in address space 0" |ctx, ty| address_space(ctx, ty) == Some(0);
    ScalarFloat "a float" |ctx, ty| is_compatible_float(ctx, ty);
    IntegerOrPointer "a signless integer or a pointer" |ctx, ty| {
        SignlessInteger::accepts(ctx, ty) || ty.is::<PointerType>(ctx)
    };
    Comparable "a signless integer or a pointer, or a vector of them" |ctx, ty| {
        IntegerOrPointer::accepts(ctx, scalar(ctx, ty))
    };
    BoolOrVector "i1, or a vector of it" |ctx, ty| scalar(ctx, ty) == ctx.bool_type();
    IntegerOrVector "a signless integer, or a vector of them" |ctx, ty| {
        SignlessInteger::accepts(ctx, scalar(ctx, ty))
    };
    FloatOrVector "a float, or a vector of them" |ctx, ty| is_compatible_float(ctx, scalar(ctx, ty));
    PointerOrVector "a pointer, or a vector of them" |ctx, ty| scalar(ctx, ty).is::<PointerType>(ctx);
    Vector "a vector of one dimension of an LLVM type" |ctx, ty| {
        is_vector(ctx, ty) && is_compatible_type(ctx, ty)
    };
    Mask "a vector of i1" |ctx, ty| is_vector(ctx, ty) && BoolOrVector::accepts(ctx, ty);
    IntegerVector "a vector of signless integers" |ctx, ty| {
        is_vector(ctx, ty) && IntegerOrVector::accepts(ctx, ty)
    };
    FloatVector "a vector of floats" |ctx, ty| is_vector(ctx, ty) && FloatOrVector::accepts(ctx, ty);
    PointerVector "a vector of pointers" |ctx, ty| {
        is_vector(ctx, ty) && PointerOrVector::accepts(ctx, ty)
    };
}

impl FixedType for DefaultPointer {
    fn get(ctx: &Context) -> Type {
        PointerType::get(ctx)
    }
}

/// The number of elements of a vector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct VectorLength {
    pub(crate) count: u64,
    /// Whether `count` is multiplied by a factor that is known only at run time.
    pub(crate) is_scalable: bool,
}

/// The length of `ty`, if it is a vector of one dimension.
pub(crate) fn vector_length(ctx: &Context, ty: Type) -> Option<VectorLength> {
    let TypeKind::Vector { shape: &[Some(count)], scalable, .. } = ty.kind(ctx) else {
        return None;
    };
    Some(VectorLength { count: count.unsigned_abs(), is_scalable: scalable.contains(&true) })
}

pub(crate) fn is_vector(ctx: &Context, ty: Type) -> bool {
    vector_length(ctx, ty).is_some()
}

/// The element type of a vector of one dimension, or else `ty` itself.
pub(crate) fn scalar(ctx: &Context, ty: Type) -> Type {
    match ty.kind(ctx) {
        TypeKind::Vector { shape: [_], element, .. } => element,
        _ => ty,
    }
}

/// `i1`, or a vector of it if `ty` is a vector.
pub(crate) fn bool_like(ctx: &Context, ty: Type) -> Type {
    if is_vector(ctx, ty) { ty.with_element_type(ctx, ctx.bool_type()) } else { ctx.bool_type() }
}

/// The address space of `ty`, if it is a pointer.
pub(crate) fn address_space(ctx: &Context, ty: Type) -> Option<u32> {
    PointerType::address_space_of(ctx, ty)
}

/// `ty`, unless it is `void`.
pub(crate) fn non_void(ctx: &Context, ty: Type) -> Option<Type> {
    (!ty.is::<VoidType>(ctx)).then_some(ty)
}

/// The struct of these members, or an error if a struct cannot hold one of them.
pub(crate) fn literal_struct(ctx: &Context, body: &[Type]) -> Result<Type> {
    StructType { body: body.to_vec(), ..StructType::default() }.try_to_type(ctx)
}

/// False only for a target extension type that cannot be in memory.
pub(crate) fn supports_memory_ops(ctx: &Context, ty: Type) -> bool {
    ty.downcast::<TargetExtType>(ctx).is_none_or(|ty| ty.supports_memory_ops(ctx))
}

/// False only for a target extension type that has no zero.
pub(crate) fn has_zero_value(ctx: &Context, ty: Type) -> bool {
    ty.downcast::<TargetExtType>(ctx).is_none_or(|ty| ty.has_zero_value(ctx))
}
