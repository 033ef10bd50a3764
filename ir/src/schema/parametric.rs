//! The types and attributes that dialects declare.
//!
//! Both are *parametric*: each consists of a name and a list of *parameters*, which are the fields
//! of its Rust struct, stored as attributes.

use std::any::{Any, TypeId};
use std::sync::Arc;

use crate::context::registry::{dialect_prefix, not_registered};
use crate::context::{Herd, handle, keep, uniqued_handle};
use crate::{
    Attr, AttrKind, Context, Diagnostic, Dialect, Parser, Printer, Result, Type, TypeKind,
};

/// A Rust struct that is uniqued as a list of attributes, one for each field.
/// `#[derive(DialectType)]` and `#[derive(DialectAttr)]` implement this trait.
pub trait Parametric: Sized + 'static {
    /// The name, including the dialect prefix, such as `toy.ptr`.
    const NAME: &'static str;

    /// The name of the aliases that it is printed through, with the sigil, such as `#scope`.
    #[doc(alias = "getAlias", alias = "genMnemonicAlias")]
    const ALIAS: Option<&'static str> = None;

    /// Converts each field to an attribute.
    fn to_parameters(&self, ctx: &Context) -> Vec<Attr>;

    /// The inverse of [`to_parameters`](Self::to_parameters). Returns `None` if `parameters` do not
    /// match the fields.
    fn from_parameters(ctx: &Context, parameters: &[Attr]) -> Option<Self>;

    /// Parses the *body*: the text that follows the name.
    fn parse_body(p: &mut Parser<'_>) -> Result<Self>;

    /// Prints the body.
    fn print_body(&self, p: &mut Printer<'_>);

    /// Returns an error if the fields are invalid.
    fn check(&self, _: &Context) -> Result<()> {
        Ok(())
    }
}

/// A type of a dialect, as a Rust struct. [`Type::downcast`] converts a [`Type`] to the struct.
///
/// ```
/// use regionir::prelude::*;
///
/// #[derive(Debug, PartialEq, DialectType)]
/// #[dialect_type("toy.ptr", format = "`<` $pointee `>`")]
/// pub struct PtrType { pointee: Type }
///
/// let ctx = Context::new(Dialect::new("toy").ty::<PtrType>());
/// let ty = PtrType { pointee: ctx.f32_type() }.to_type(&ctx);
/// assert_eq!(ty, ctx.parse_type("!toy.ptr<f32>")?);
/// assert_eq!(ty.downcast(&ctx), Some(PtrType { pointee: ctx.f32_type() }));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "TypeDef")]
pub trait DialectType: Parametric {
    /// Returns the uniqued type.
    ///
    /// # Errors
    ///
    /// If the fields are invalid.
    ///
    /// # Panics
    ///
    /// If no dialect of `ctx` declares this type.
    #[track_caller]
    fn try_to_type(&self, ctx: &Context) -> Result<Type> {
        intern(self, ctx, |parameters| ctx.intern_type(TypeKind::Dialect(parameters)))
    }

    /// Like [`try_to_type`](Self::try_to_type), but panics if the fields are invalid.
    #[track_caller]
    fn to_type(&self, ctx: &Context) -> Type {
        Diagnostic::or_panic(self.try_to_type(ctx))
    }
}

/// An attribute of a dialect, as a Rust struct. [`AttrValue::to_attr`](crate::AttrValue::to_attr)
/// converts the struct to an [`Attr`], and [`Attr::downcast`] converts back.
///
/// ```
/// use regionir::prelude::*;
///
/// #[derive(Debug, PartialEq, DialectAttr)]
/// #[dialect_attr("toy.range")]
/// pub struct RangeAttr { low: i64, high: i64 }
///
/// let ctx = Context::new(Dialect::new("toy").attr::<RangeAttr>());
/// let attr = ctx.parse_attr("#toy.range<0, 9>")?;
/// assert_eq!(attr.downcast(&ctx), Some(RangeAttr { low: 0, high: 9 }));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "AttrDef")]
pub trait DialectAttr: Parametric {
    /// Returns the uniqued attribute.
    ///
    /// # Errors
    ///
    /// If the fields are invalid.
    ///
    /// # Panics
    ///
    /// If no dialect of `ctx` declares this attribute.
    #[track_caller]
    fn try_to_attr(&self, ctx: &Context) -> Result<Attr> {
        intern(self, ctx, |parameters| ctx.intern_attr(AttrKind::Dialect(parameters)))
    }
}

/// Checks the fields of `value`, and gives them to `make`, which interns a type or an attribute.
#[track_caller]
fn intern<P: Parametric, H>(
    value: &P,
    ctx: &Context,
    make: impl FnOnce(Parameters<'_>) -> H,
) -> Result<H> {
    let Some(&position) = ctx.registry().parametric_by_rust_type.get(&TypeId::of::<P>()) else {
        not_registered(P::NAME)
    };
    value.check(ctx)?;
    Ok(make(Parameters {
        schema: ParametricId::at(ctx, position),
        values: &value.to_parameters(ctx),
    }))
}

uniqued_handle! {
    /// The declaration of a dialect's type or attribute.
    pub(crate) struct ParametricId, common = 0
}

/// The stored form of a dialect's type or attribute: its declaration and its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameters<'a> {
    pub(crate) schema: ParametricId,
    pub(crate) values: &'a [Attr],
}

impl<'a> Parameters<'a> {
    /// The name, including the dialect prefix.
    pub fn name(self, ctx: &Context) -> &'static str {
        self.schema(ctx).name
    }

    /// The dialect that declares the type or attribute.
    pub fn dialect(self, ctx: &Context) -> &Dialect {
        let prefix = dialect_prefix(self.name(ctx).as_bytes());
        ctx.dialect(prefix).expect("a declaration has the prefix of its dialect")
    }

    /// Whether it is [printed through aliases](Parametric::ALIAS).
    pub fn has_alias(self, ctx: &Context) -> bool {
        self.schema(ctx).alias.is_some()
    }

    /// The fields, as attributes.
    pub fn values(self) -> &'a [Attr] {
        self.values
    }

    pub(crate) fn schema(self, ctx: &Context) -> &ParametricSchema {
        let position = self.schema.position(ctx) as usize;
        ctx.registry().parametrics.get(position).unwrap_or_else(|| handle::foreign())
    }

    /// A copy whose fields live in `herd`.
    pub(crate) fn keep(self, herd: &Herd) -> Parameters<'_> {
        Parameters { schema: self.schema, values: keep(herd, self.values) }
    }

    /// The fields, if they are those of a `P`.
    fn values_of<P: Parametric>(self, ctx: &Context) -> Option<&'a [Attr]> {
        (self.schema(ctx).rust_type == TypeId::of::<P>()).then_some(self.values)
    }
}

impl Type {
    /// Converts this type to the struct `T`. Returns `None` for any other kind of type.
    #[doc(alias = "dyn_cast")]
    pub fn downcast<T: DialectType>(self, ctx: &Context) -> Option<T> {
        T::from_parameters(ctx, self.parameters::<T>(ctx)?)
    }

    /// Whether this type is a `T`. It converts no field.
    #[doc(alias = "isa")]
    #[inline]
    pub fn is<T: DialectType>(self, ctx: &Context) -> bool {
        self.parameters::<T>(ctx).is_some()
    }

    /// The fields as they are stored, if this type is a `T`.
    pub fn parameters<T: DialectType>(self, ctx: &Context) -> Option<&[Attr]> {
        let TypeKind::Dialect(parameters) = self.kind(ctx) else { return None };
        parameters.values_of::<T>(ctx)
    }
}

impl Attr {
    /// Converts this attribute to the struct `A`. Returns `None` for any other kind of attribute.
    #[doc(alias = "dyn_cast")]
    pub fn downcast<A: DialectAttr>(self, ctx: &Context) -> Option<A> {
        A::from_parameters(ctx, self.parameters::<A>(ctx)?)
    }

    /// Whether this attribute is an `A`. It converts no field.
    #[doc(alias = "isa")]
    #[inline]
    pub fn is<A: DialectAttr>(self, ctx: &Context) -> bool {
        self.parameters::<A>(ctx).is_some()
    }

    /// The fields as they are stored, if this attribute is an `A`.
    pub fn parameters<A: DialectAttr>(self, ctx: &Context) -> Option<&[Attr]> {
        let AttrKind::Dialect(parameters) = self.kind(ctx) else { return None };
        parameters.values_of::<A>(ctx)
    }
}

/// The declaration of a type or attribute, without its Rust type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParametricSchema {
    pub(crate) name: &'static str,
    /// The two parts of the name.
    pub(crate) dialect: &'static str,
    pub(crate) mnemonic: &'static str,
    pub(crate) alias: Option<&'static str>,
    pub(crate) is_type: bool,
    pub(crate) rust_type: TypeId,
    /// Tells apart declarations that share a name: returns whether the body that comes next belongs
    /// to this declaration.
    pub(crate) overload: Option<fn(&mut Parser<'_>) -> bool>,
    pub(crate) parse: fn(&mut Parser<'_>) -> Result<Vec<Attr>>,
    pub(crate) print: fn(&[Attr], &mut Printer<'_>),
}

impl ParametricSchema {
    pub(crate) fn of<P: Parametric>(is_type: bool) -> Self {
        let (dialect, mnemonic) = P::NAME.split_once('.').expect("a name has its dialect");
        Self {
            name: P::NAME,
            dialect,
            mnemonic,
            alias: P::ALIAS,
            is_type,
            rust_type: TypeId::of::<P>(),
            overload: None,
            parse: |p| Ok(parse_checked::<P>(p)?.to_parameters(p.context())),
            print: |parameters, p| {
                if let Some(value) = P::from_parameters(p.context(), parameters) {
                    value.print_body(p);
                }
            },
        }
    }
}

/// Gives the parameters of a type or attribute as the interface `I`.
pub(super) type Provider<I> = Box<dyn Fn(&Context, &[Attr]) -> Option<Box<I>> + Send + Sync>;

/// That one type or attribute implements one interface.
#[derive(Clone)]
pub(crate) struct Implementation {
    /// The Rust struct of the type or attribute.
    pub(super) implementor: TypeId,
    /// A [`Provider`] of the interface.
    pub(super) provider: Arc<dyn Any + Send + Sync>,
}

impl Implementation {
    pub(super) fn new<P: Parametric, I: ?Sized + 'static>(wrap: fn(P) -> Box<I>) -> Self {
        let provider: Provider<I> =
            Box::new(move |ctx, parameters| P::from_parameters(ctx, parameters).map(wrap));
        Self { implementor: TypeId::of::<P>(), provider: Arc::new(provider) }
    }
}

/// Parses the body, and checks the fields.
fn parse_checked<P: Parametric>(p: &mut Parser<'_>) -> Result<P> {
    let start = p.mark();
    let value = P::parse_body(p)?;
    value.check(p.context()).map_err(|error| p.error_at(start, error.message()))?;
    Ok(value)
}

/// Reads a dialect attribute in an op's custom form, where the name may be left out.
pub fn parse_stripped<A: DialectAttr>(p: &mut Parser<'_>) -> Result<A> {
    if !p.is_next("#") {
        return p.nested(parse_checked);
    }
    let attr = parse_full::<A>(p)?;
    Ok(attr.downcast(p.context()).expect("the parameters of an attribute match its fields"))
}

/// Reads an `A` with its name, or an alias of one.
pub(super) fn parse_full<A: DialectAttr>(p: &mut Parser<'_>) -> Result<Attr> {
    let start = p.mark();
    let is_alias = p.is_alias_next();
    let attr = p.attr()?;
    let dialect = p.context().dialect(dialect_prefix(A::NAME.as_bytes()));
    // MLIR would take what follows the colon for the type of the attribute.
    if !is_alias && p.is_next(":") && dialect.is_some_and(|dialect| dialect.has_strict_text) {
        return Err(p.error_at(start, format_args!("leave out '#{}' here", A::NAME)));
    }
    if !attr.is::<A>(p.context()) {
        return Err(p.error_at(start, format_args!("expected a #{}", A::NAME)));
    }
    Ok(attr)
}

/// Writes a dialect attribute in an op's custom form: its alias if it has one, or else its body
/// alone, unless that is empty.
pub fn print_stripped<A: DialectAttr>(value: &A, p: &mut Printer<'_>) {
    if p.may_use_aliases()
        && let Ok(attr) = value.try_to_attr(p.context())
    {
        p.stripped_attr(attr);
    } else if !p.writes_anything(|p| value.print_body(p)) {
        p.text("#").text(A::NAME);
    }
}
