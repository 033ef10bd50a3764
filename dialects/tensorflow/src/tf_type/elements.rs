//! The element types of TensorFlow's tensors that are not built in, and queries on them.
//!
//! The *subtypes* of a resource or a variant are the types of the tensors that it holds.

use regionir::prelude::*;

macro_rules! plain_types {
    ($($name:ident $text:literal $doc:literal)*) => {
        $(
            #[doc = $doc]
            #[derive(DialectType, Clone, Copy, Debug, PartialEq, Eq)]
            #[dialect_type($text)]
            pub struct $name;
        )*

        pub(super) fn add_plain_types(dialect: Dialect) -> Dialect {
            dialect$(.ty::<$name>())*
        }
    };
}

plain_types! {
    StringType "tf_type.string" "Bytes of any length."
    QInt8Type "tf_type.qint8" "A quantized signed integer of 8 bits."
    QInt16Type "tf_type.qint16" "A quantized signed integer of 16 bits."
    QInt32Type "tf_type.qint32" "A quantized signed integer of 32 bits."
    QUInt8Type "tf_type.quint8" "A quantized unsigned integer of 8 bits."
    QUInt16Type "tf_type.quint16" "A quantized unsigned integer of 16 bits."
}

macro_rules! types_with_subtypes {
    ($($name:ident $text:literal $doc:literal)*) => {$(
        #[doc = $doc]
        #[derive(DialectType, Clone, Debug, Default, PartialEq, Eq)]
        #[dialect_type($text, custom_syntax, verify = Self::check)]
        pub struct $name {
            /// The types of the tensors that it holds, or none if they are not known.
            pub subtypes: Vec<Type>,
        }

        impl $name {
            fn parse(p: &mut Parser<'_>) -> Result<Self> {
                Ok(Self { subtypes: parse_subtypes(p)? })
            }

            fn print(&self, p: &mut Printer<'_>) {
                if !self.subtypes.is_empty() {
                    p.text("<").types(self.subtypes.iter().copied()).text(">");
                }
            }

            fn check(&self, ctx: &Context) -> Result<()> {
                self.subtypes.iter().try_for_each(|&ty| check_subtype(ctx, ty))
            }
        }
    )*};
}

types_with_subtypes! {
    ResourceType "tf_type.resource" "A handle of a variable, a stack, a table or the like."
    VariantType "tf_type.variant" "An opaque value, such as a list of tensors or a data set."
}

fn parse_subtypes(p: &mut Parser<'_>) -> Result<Vec<Type>> {
    if !p.eat("<") {
        return Ok(Vec::new());
    }
    let subtypes = p.comma_separated(Parser::ty)?;
    p.expect(">")?;
    Ok(subtypes)
}

fn check_subtype(ctx: &Context, ty: Type) -> Result<()> {
    let inner = element(ctx, ty);
    let is_element =
        matches!(inner.kind(ctx), TypeKind::Int { .. } | TypeKind::Float(_) | TypeKind::Complex(_))
            || type_name(ctx, inner)
                .is_some_and(|name| name.starts_with("tf_type.") || name.starts_with("quant."));
    if AnyTensor::accepts(ctx, ty) && is_element {
        return Ok(());
    }
    let ty = ty.display(ctx);
    Err(Diagnostic::new(format_args!("a subtype must be a tensor of TensorFlow's, not '{ty}'")))
}

/// The name of `ty`, if a dialect declares it. Comparing names is cheaper than a downcast.
pub(super) fn type_name(ctx: &Context, ty: Type) -> Option<&'static str> {
    if let TypeKind::Dialect(declared) = ty.kind(ctx) { Some(declared.name(ctx)) } else { None }
}

/// The element type of a tensor, or else `ty` itself.
#[doc(alias = "getElementTypeOrSelf")]
pub fn element(ctx: &Context, ty: Type) -> Type {
    ty.element_type(ctx).unwrap_or(ty)
}

/// Whether the elements of `ty` are resources, with or without subtypes.
pub fn is_resource(ctx: &Context, ty: Type) -> bool {
    type_name(ctx, element(ctx, ty)) == Some("tf_type.resource")
}

/// Whether the elements of `ty` are variants, with or without subtypes.
pub fn is_variant(ctx: &Context, ty: Type) -> bool {
    type_name(ctx, element(ctx, ty)) == Some("tf_type.variant")
}

/// The types that the resources or variants in `ty` hold. Any other type has no subtypes.
pub fn subtypes(ctx: &Context, ty: Type) -> Vec<Type> {
    let ty = element(ctx, ty);
    if let Some(resource) = ty.downcast::<ResourceType>(ctx) {
        return resource.subtypes;
    }
    ty.downcast::<VariantType>(ctx).map_or_else(Vec::new, |variant| variant.subtypes)
}
