//! References: the element types of the variables of TensorFlow 1.

use regionir::prelude::*;
use regionir::{FloatFormat, Signedness};

use super::elements::{
    QInt8Type, QInt16Type, QInt32Type, QUInt8Type, QUInt16Type, ResourceType, StringType,
    VariantType, element, type_name,
};

fn unsigned(ctx: &Context, width: u32) -> Type {
    ctx.ty(TypeKind::Int { width, signedness: Signedness::Unsigned })
}

/// Declares a type for each row: its Rust name, its name in text, and the type that it refers to.
macro_rules! refs {
    (|$ctx:ident| $($name:ident $text:literal $target:expr;)*) => {
        $(
            #[derive(DialectType)]
            #[dialect_type($text)]
            struct $name;
        )*

        pub(super) fn add_to(dialect: Dialect) -> Dialect {
            dialect$(.ty::<$name>())*
        }

        /// The type that the element type `ty` refers to, if it is a reference.
        fn target($ctx: &Context, ty: Type) -> Option<Type> {
            match type_name($ctx, ty)? {
                $($text => Some($target),)*
                _ => None,
            }
        }
    };
}

refs! { |ctx|
    Bool "tf_type.boolref" ctx.int_type(1);
    Int2 "tf_type.int2ref" ctx.int_type(2);
    Int4 "tf_type.int4ref" ctx.int_type(4);
    Int8 "tf_type.int8ref" ctx.int_type(8);
    Int16 "tf_type.int16ref" ctx.int_type(16);
    Int32 "tf_type.int32ref" ctx.int_type(32);
    Int64 "tf_type.int64ref" ctx.int_type(64);
    UInt2 "tf_type.uint2ref" unsigned(ctx, 2);
    UInt4 "tf_type.uint4ref" unsigned(ctx, 4);
    UInt8 "tf_type.uint8ref" unsigned(ctx, 8);
    UInt16 "tf_type.uint16ref" unsigned(ctx, 16);
    UInt32 "tf_type.uint32ref" unsigned(ctx, 32);
    UInt64 "tf_type.uint64ref" unsigned(ctx, 64);
    Half "tf_type.halfref" ctx.float_type(FloatFormat::F16);
    BFloat16 "tf_type.bfloat16ref" ctx.float_type(FloatFormat::BF16);
    Single "tf_type.f32ref" ctx.f32_type();
    Double "tf_type.f64ref" ctx.f64_type();
    E4M3Fn "tf_type.float8e4m3fnref" ctx.float_type(FloatFormat::F8E4M3FN);
    E5M2 "tf_type.float8e5m2ref" ctx.float_type(FloatFormat::F8E5M2);
    E4M3Fnuz "tf_type.float8e4m3fnuzref" ctx.float_type(FloatFormat::F8E4M3FNUZ);
    E4M3B11Fnuz "tf_type.float8e4m3b11fnuzref" ctx.float_type(FloatFormat::F8E4M3B11FNUZ);
    E5M2Fnuz "tf_type.float8e5m2fnuzref" ctx.float_type(FloatFormat::F8E5M2FNUZ);
    Complex64 "tf_type.complex64ref" ctx.ty(TypeKind::Complex(ctx.f32_type()));
    Complex128 "tf_type.complex128ref" ctx.ty(TypeKind::Complex(ctx.f64_type()));
    Text "tf_type.stringref" StringType.to_type(ctx);
    QInt8 "tf_type.qint8ref" QInt8Type.to_type(ctx);
    QInt16 "tf_type.qint16ref" QInt16Type.to_type(ctx);
    QInt32 "tf_type.qint32ref" QInt32Type.to_type(ctx);
    QUInt8 "tf_type.quint8ref" QUInt8Type.to_type(ctx);
    QUInt16 "tf_type.quint16ref" QUInt16Type.to_type(ctx);
    Resource "tf_type.resourceref" ResourceType::default().to_type(ctx);
    Variant "tf_type.variantref" VariantType::default().to_type(ctx);
}

/// Whether the elements of `ty` are references, such as `!tf_type.f32ref`.
pub fn is_ref(ctx: &Context, ty: Type) -> bool {
    target(ctx, element(ctx, ty)).is_some()
}

/// `ty`, with elements that are references replaced by the types that they refer to.
#[doc(alias = "DropRefType")]
pub fn drop_ref(ctx: &Context, ty: Type) -> Type {
    target(ctx, element(ctx, ty)).map_or(ty, |target| ty.with_element_type(ctx, target))
}
