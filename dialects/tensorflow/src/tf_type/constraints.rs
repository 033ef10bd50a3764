//! The classes of types that TensorFlow's ops take.

use regionir::prelude::*;
use regionir::{FloatFormat, Signedness};

use super::elements::{StringType, is_variant, type_name};
use super::refs::drop_ref;

/// Whether `ty` is an element type of TensorFlow's runtime.
fn is_dtype(ctx: &Context, ty: Type) -> bool {
    use FloatFormat::*;
    match ty.kind(ctx) {
        TypeKind::Int { width: 1, signedness } => signedness == Signedness::Signless,
        TypeKind::Int { width, signedness } => {
            signedness != Signedness::Signed && matches!(width, 2 | 4 | 8 | 16 | 32 | 64)
        }
        TypeKind::Float(format) => matches!(format, F16 | BF16 | F32 | F64 | F8E4M3FN | F8E5M2),
        TypeKind::Complex(part) => matches!(part.float_format(ctx), Some(F32 | F64)),
        _ => type_name(ctx, ty).is_some_and(|name| name.starts_with("tf_type.")),
    }
}

/// Declares a constraint for each row: a tensor whose type and element type pass the test.
macro_rules! tensors {
    ($($name:ident $description:literal |$ctx:ident, $ty:ident, $element:ident| $accepts:expr;)*) => {$(
        pub(crate) struct $name;

        impl TypeConstraint for $name {
            const DESCRIPTION: &'static str = $description;

            fn accepts($ctx: &Context, $ty: Type) -> bool {
                let $element = $ty.element_type($ctx).unwrap_or($ty);
                AnyTensor::accepts($ctx, $ty) && $accepts
            }
        }
    )*};
}

tensors! {
    TfTensor "a tensor of TensorFlow's element types" |ctx, ty, element| is_dtype(ctx, element);
    // Quantization leaves calls on quantized types, which a later step lowers.
    CallTensor "a tensor of TensorFlow's element types, or of quantized ones" |ctx, ty, element| {
        is_dtype(ctx, element) || type_name(ctx, element) == Some("quant.uniform")
    };
    BoolTensor "a tensor of i1" |ctx, ty, element| element == ctx.int_type(1);
    BoolScalar "tensor<i1>" |ctx, ty, element| {
        element == ctx.int_type(1) && ty.shape(ctx) == Some(&[])
    };
    I32Tensor "a tensor of i32" |ctx, ty, element| element == ctx.int_type(32);
    I32OrRefTensor "a tensor of i32" |ctx, ty, element| {
        drop_ref(ctx, element) == ctx.int_type(32)
    };
    StringTensor "a tensor of strings" |ctx, ty, element| {
        StringType::accepts(ctx, drop_ref(ctx, element))
    };
    VariantTensor "a tensor of variants" |ctx, ty, element| {
        is_variant(ctx, drop_ref(ctx, element))
    };
}
