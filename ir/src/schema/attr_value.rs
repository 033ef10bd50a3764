//! Rust values that are stored as attributes.

use crate::builtin::types::signless;
use crate::{
    Attr, AttrKind, Context, Diagnostic, Float, FloatFormat, Ident, Int, Parser, Printer, Result,
    Signedness, Type, TypeKind,
};

/// A Rust value that is stored as an attribute: a property of an op, or a parameter of a dialect
/// type or attribute.
///
/// | Rust | Attribute | In a format |
/// |---|---|---|
/// | [`Attr`], [`TypedAttr`] | any; one that has a type | as it is |
/// | [`Type`] | a type | `i32` |
/// | `bool` | `true`, `false` | the same |
/// | `i8` to `i64`, `u8` to `u64`, `usize` | `7 : i32`, `7 : ui32`, `7 : index` | `7` |
/// | `f32`, `f64` | `1.5 : f32` | `1.5` |
/// | [`Ident`], `String` | `"text"`, without a type | the same |
/// | [`SymbolName`] | `"f"` | `@f` |
/// | [`FlatSymbolRef`], [`SymbolRef`] | `@f`; `@a::@f` too | the same |
/// | [`Dict`] | `{a = 1}` | the same |
/// | [`Unit`] | `unit` | the optional group that it anchors |
/// | `Vec<i32>`, `Vec<i64>` | `array<i32: 1, 2>` | `[1, 2]` |
/// | any other `Vec<T>` | `[a, b]` | the same |
/// | a [`Keyword`](crate::Keyword), [`Flags`](crate::Flags) | an integer | `slt`; `nsw, nuw` |
/// | [`AttrOf<A>`](crate::AttrOf) | an `A` | its alias, or else its body alone |
/// | a [`DialectType`](crate::DialectType), a [`DialectAttr`](crate::DialectAttr) | itself | itself; its body alone |
///
/// ```
/// use regionir::prelude::*;
///
/// /// A property that is stored as a string.
/// #[derive(Debug, PartialEq)]
/// struct Address(std::net::IpAddr);
///
/// impl AttrValue for Address {
///     const DESCRIPTION: &'static str = "an IP address";
///
///     fn to_attr(&self, ctx: &Context) -> Attr {
///         ctx.string_attr(self.0.to_string())
///     }
///
///     fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
///         attr.as_str(ctx)?.parse().ok().map(Self)
///     }
/// }
///
/// let ctx = Context::new(Dialects::new());
/// let address = Address([192, 0, 2, 1].into());
/// assert_eq!(Address::from_attr(&ctx, address.to_attr(&ctx)), Some(address));
/// assert_eq!(Address::from_attr(&ctx, ctx.string_attr("here")), None);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored as an attribute",
    note = "an op's field is an `Operand`, `OpResult`, `Region` or `Successor`, or else a property whose type implements `AttrValue`"
)]
pub trait AttrValue: Sized {
    /// Which attributes store such a value, in words that follow "must be".
    const DESCRIPTION: &'static str;

    /// How a `Vec` of such values is stored as a dense array, if it is.
    #[doc(hidden)]
    const DENSE: Option<Dense<Self>> = None;

    /// The attribute that stores this value.
    fn to_attr(&self, ctx: &Context) -> Attr;

    /// The value that `attr` stores, if it is of the right kind.
    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self>;

    /// Every value, if there are only a few.
    fn choices() -> Vec<Self> {
        Vec::new()
    }

    /// Whether such a value starts here. That decides an optional group that starts with one.
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_attr_next()
    }

    /// Reads a value in a custom form.
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        parse_qualified(p)
    }

    /// Writes this value in a custom form.
    fn print(&self, p: &mut Printer<'_>) {
        p.attr(self.to_attr(p.context()));
    }
}

/// Reads a `T` in the full form of its attribute.
pub fn parse_qualified<T: AttrValue>(p: &mut Parser<'_>) -> Result<T> {
    let start = p.mark();
    let attr = p.attr()?;
    let value = T::from_attr(p.context(), attr);
    value.ok_or_else(|| p.error_at(start, format_args!("expected {}", T::DESCRIPTION)))
}

/// How values of `T` are stored as the integers of a dense array.
#[derive(Debug)]
pub struct Dense<T> {
    pub(super) width: u32,
    append_bytes: fn(&T, &mut Vec<u8>),
    pub(super) from_bytes: fn(&[u8]) -> Option<T>,
}

/// A builder's argument for a property of type `T`: a `T`, or a value that converts to one.
#[diagnostic::on_unimplemented(message = "a property of type `{T}` cannot be made from `{Self}`")]
pub trait IntoProperty<T> {
    /// The attribute that stores this value.
    fn into_property(self, ctx: &Context) -> Attr;
}

impl<T: AttrValue> IntoProperty<T> for T {
    #[inline]
    fn into_property(self, ctx: &Context) -> Attr {
        self.to_attr(ctx)
    }
}

/// The name that a symbol defines: a string attribute that custom forms write as `@name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolName(pub Ident);

/// A reference `@name` to a symbol in the nearest table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FlatSymbolRef(pub Ident);

/// A symbol reference attribute, which may be nested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolRef(pub Attr);

/// An attribute that has a type, such as a number or dense elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypedAttr(pub Attr);

/// A dictionary attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dict(pub Attr);

/// The `unit` attribute. An op's field of this type is a flag: it is optional, and reads as a
/// `bool`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Unit;

/// Implements `AttrValue` from its description, its two conversions, and any other items.
macro_rules! attr_value {
    (
        $name:ty, $description:expr,
        |$ctx:ident, $value:pat_param| $to:expr, |$attr:ident| $from:expr $(, $($rest:item)*)?
    ) => {
        impl AttrValue for $name {
            const DESCRIPTION: &'static str = $description;

            fn to_attr(&self, $ctx: &Context) -> Attr {
                let _ = $ctx;
                let $value = self;
                $to
            }

            fn from_attr($ctx: &Context, $attr: Attr) -> Option<Self> {
                let _ = $ctx;
                $from
            }

            $($($rest)*)?
        }
    };
}

attr_value! {
    Attr, "an attribute", |ctx, &attr| attr, |attr| Some(attr)
}
attr_value! {
    TypedAttr, "an attribute with a type",
    |ctx, &Self(attr)| attr, |attr| attr.ty(ctx).map(|_| Self(attr))
}
attr_value! {
    Unit,
    "unit",
    |ctx, _| Attr::UNIT,
    |attr| (attr == Attr::UNIT).then_some(Self),
    fn choices() -> Vec<Self> {
        vec![Self]
    }
}
attr_value! {
    Dict,
    "a dictionary",
    |ctx, &Self(attr)| attr, |attr| attr.as_dict(ctx).map(|_| Self(attr)),
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("{")
    }
}
attr_value! {
    Type,
    "a type",
    |ctx, &ty| ctx.type_attr(ty),
    |attr| attr.as_type(ctx),
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_type_next()
    }
}
attr_value! {
    bool,
    "true or false",
    |ctx, &value| ctx.bool_attr(value),
    |attr| attr.as_bool(ctx),
    fn choices() -> Vec<Self> {
        vec![false, true]
    }
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("true") || p.is_next("false")
    }
}
attr_value! {
    Ident,
    "a string",
    |ctx, &value| ctx.attr(AttrKind::String { value, ty: None }),
    // Refuse a string with a type, which `to_attr` would drop.
    |attr| match attr.kind(ctx) {
        AttrKind::String { value, ty: None } => Some(value),
        _ => None,
    },
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("\"")
    }
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.string()
    }
}
attr_value! {
    String,
    "a UTF-8 string",
    |ctx, text| ctx.string_attr(text),
    |attr| Ident::from_attr(ctx, attr)?.as_str(ctx).map(Self::from),
    fn is_next(p: &Parser<'_>) -> bool {
        Ident::is_next(p)
    }
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        let start = p.mark();
        let text = p.string()?.as_str(p.context());
        text.map(Self::from).ok_or_else(|| p.error_at(start, "this string must be UTF-8"))
    }
}
attr_value! {
    SymbolName,
    "a string",
    |ctx, Self(name)| name.to_attr(ctx),
    |attr| Ident::from_attr(ctx, attr).map(Self),
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("@")
    }
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.symbol_name().map(Self)
    }
    fn print(&self, p: &mut Printer<'_>) {
        p.symbol_name(self.0);
    }
}
attr_value! {
    FlatSymbolRef,
    "a symbol reference such as @f",
    |ctx, &Self(name)| ctx.attr(AttrKind::SymbolRef(&[name])),
    |attr| if let &[name] = attr.as_symbol_ref(ctx)? { Some(Self(name)) } else { None },
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("@")
    }
}
attr_value! {
    SymbolRef,
    "a symbol reference",
    |ctx, &Self(attr)| attr,
    |attr| attr.as_symbol_ref(ctx).map(|_| Self(attr)),
    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("@")
    }
}

const fn unsigned(width: u32) -> TypeKind<'static> {
    TypeKind::Int { width, signedness: Signedness::Unsigned }
}

/// The value of `attr`, if it is an integer of the type `kind`. It interns nothing, so takes no lock.
fn int_of_kind(ctx: &Context, attr: Attr, kind: TypeKind<'_>) -> Option<Int> {
    match attr.kind(ctx) {
        AttrKind::Int(int) if int.ty().kind(ctx) == kind => Some(int.value()),
        _ => None,
    }
}

macro_rules! integers {
    ($($name:ident $text:literal dense: $dense:literal, $kind:expr, |$ctx:ident| $ty:expr;)*) => {$(
        attr_value!($name, concat!("an integer of type ", $text),
            |$ctx, &value| $ctx.int_attr($ty, value),
            |attr| int_of_kind($ctx, attr, $kind)?.to(),
            const DENSE: Option<Dense<Self>> =
                if $dense {
                    Some(Dense {
                        width: Self::BITS,
                        append_bytes: |item, bytes| bytes.extend(item.to_le_bytes()),
                        from_bytes: |bytes| bytes.try_into().ok().map(Self::from_le_bytes),
                    })
                } else {
                    None
                };
            fn is_next(p: &Parser<'_>) -> bool { p.is_number_next() }
            fn parse(p: &mut Parser<'_>) -> Result<Self> { p.integer() }
            fn print(&self, p: &mut Printer<'_>) { p.integer(*self); }
        );
    )*};
}
integers! {
    i8 "i8" dense: false, signless(8), |ctx| ctx.int_type(8);
    i16 "i16" dense: false, signless(16), |ctx| ctx.int_type(16);
    i32 "i32" dense: true, signless(32), |ctx| ctx.int_type(32);
    i64 "i64" dense: true, signless(64), |ctx| ctx.int_type(64);
    u8 "ui8" dense: false, unsigned(8), |ctx| ctx.ty(unsigned(8));
    u16 "ui16" dense: false, unsigned(16), |ctx| ctx.ty(unsigned(16));
    u32 "ui32" dense: false, unsigned(32), |ctx| ctx.ty(unsigned(32));
    u64 "ui64" dense: false, unsigned(64), |ctx| ctx.ty(unsigned(64));
    usize "index" dense: false, TypeKind::Index, |ctx| ctx.index_type();
}

macro_rules! floats {
    ($($name:ident $format:expr,)*) => {$(
        attr_value!($name, concat!("a float of type ", stringify!($name)),
            |ctx, value| {
                ctx.attr(AttrKind::Float(Float::from_bits($format, value.to_bits().into())))
            },
            |attr| {
                let float = attr.as_float(ctx).filter(|float| float.format() == $format)?;
                Some(Self::from_bits(float.to_bits() as _))
            },
            fn is_next(p: &Parser<'_>) -> bool { p.is_number_next() }
            fn parse(p: &mut Parser<'_>) -> Result<Self> {
                Ok(Self::from_bits(p.float($format)?.to_bits() as _))
            }
            fn print(&self, p: &mut Printer<'_>) {
                p.display(Float::from_bits($format, self.to_bits().into()));
            }
        );
    )*};
}
floats! { f32 FloatFormat::F32, f64 FloatFormat::F64, }

impl<T: AttrValue> AttrValue for Vec<T> {
    const DESCRIPTION: &'static str = match T::DENSE {
        Some(Dense { width: 32, .. }) => "an array<i32>",
        Some(_) => "an array<i64>",
        None => "an array of the declared kind of item",
    };

    fn to_attr(&self, ctx: &Context) -> Attr {
        let Some(Dense { width, append_bytes, .. }) = T::DENSE else {
            return ctx.array_attr(&self.iter().map(|item| item.to_attr(ctx)).collect::<Vec<_>>());
        };
        let mut bytes = Vec::with_capacity(size_of_val(&self[..]));
        for item in self {
            append_bytes(item, &mut bytes);
        }
        Diagnostic::or_panic(ctx.dense_array_attr_from_bytes(ctx.int_type(width), &bytes))
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        match (attr.kind(ctx), T::DENSE) {
            (AttrKind::Array(items), None) => {
                items.iter().map(|&item| T::from_attr(ctx, item)).collect()
            }
            (AttrKind::DenseArray(items), Some(Dense { width, from_bytes, .. }))
                if items.element_type() == ctx.int_type(width) =>
            {
                items.as_bytes().chunks_exact(width as usize / 8).map(from_bytes).collect()
            }
            _ => None,
        }
    }

    fn is_next(p: &Parser<'_>) -> bool {
        p.is_next("[")
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        p.list("[", "]", T::parse)
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.text("[").list(self, |p, item| item.print(p)).text("]");
    }
}

/// Lets a builder take each source type for a property of the target type.
macro_rules! conversions {
    ($($target:ty: $($source:ty),* => |$ctx:ident, $value:ident| $attr:expr;)*) => {$($(
        impl IntoProperty<$target> for $source {
            #[inline]
            fn into_property(self, $ctx: &Context) -> Attr {
                let _ = $ctx;
                let $value = self;
                $attr
            }
        }
    )*)*};
}
conversions! {
    Ident: &str, &String, String => |ctx, text| ctx.string_attr(text);
    String: &str, &String => |ctx, text| ctx.string_attr(text);
    SymbolName: &str, &String, String => |ctx, text| ctx.string_attr(text);
    SymbolName: Ident => |ctx, name| name.to_attr(ctx);
    FlatSymbolRef: &str, &String, String => |ctx, text| ctx.symbol_ref_attr(text);
    FlatSymbolRef: Ident => |ctx, name| FlatSymbolRef(name).to_attr(ctx);
    SymbolRef: &str => |ctx, text| ctx.symbol_ref_attr(text);
    SymbolRef: Attr => |ctx, attr| attr;
    TypedAttr: Attr => |ctx, attr| attr;
    Dict: Attr => |ctx, attr| attr;
}
