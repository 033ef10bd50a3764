//! A handle to a dialect's attribute of a known kind.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::parametric::parse_full;
use crate::{
    Attr, AttrValue, Context, Diagnostic, DialectAttr, IntoProperty, Parser, Printer, Result,
};

/// An [`Attr`] that is known to be an `A`.
///
/// As a field or a property it has the same text and the same stored form as an `A`, but reading it
/// converts nothing. Use it for the edges of a graph of attributes: a field of type `A` would copy
/// all that the attribute leads to.
///
/// ```
/// use regionir::prelude::*;
///
/// #[derive(DialectAttr)]
/// #[dialect_attr("toy.scope", alias)]
/// pub struct ScopeAttr { line: u32, parent: Option<AttrOf<ScopeAttr>> }
///
/// let ctx = Context::new(Dialect::new("toy").attr::<ScopeAttr>());
/// let outer = AttrOf::new(&ctx, &ScopeAttr { line: 1, parent: None });
/// let inner = AttrOf::new(&ctx, &ScopeAttr { line: 2, parent: Some(outer) });
/// assert_eq!(inner.attr(), ctx.parse_attr("#toy.scope<line = 2, parent = <line = 1>>")?);
/// assert_eq!(inner.get(&ctx).parent, Some(outer));
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct AttrOf<A>(Attr, PhantomData<fn() -> A>);

impl<A: DialectAttr> AttrOf<A> {
    /// The handle of `value`.
    ///
    /// # Panics
    ///
    /// If the fields of `value` are invalid, or no dialect of `ctx` declares `A`.
    #[track_caller]
    pub fn new(ctx: &Context, value: &A) -> Self {
        Self(Diagnostic::or_panic(value.try_to_attr(ctx)), PhantomData)
    }

    /// The attribute.
    #[inline]
    pub fn attr(self) -> Attr {
        self.0
    }

    /// Converts the attribute to its struct.
    #[track_caller]
    pub fn get(self, ctx: &Context) -> A {
        self.0.downcast(ctx).expect("the parameters of an attribute match its fields")
    }
}

impl<A: DialectAttr + AttrValue> AttrValue for AttrOf<A> {
    const DESCRIPTION: &'static str = A::DESCRIPTION;

    fn to_attr(&self, _: &Context) -> Attr {
        self.0
    }

    #[inline]
    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        attr.is::<A>(ctx).then_some(Self(attr, PhantomData))
    }

    fn is_next(p: &Parser<'_>) -> bool {
        A::is_next(p)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        if p.is_next("#") {
            return Ok(Self(parse_full::<A>(p)?, PhantomData));
        }
        let value = A::parse(p)?;
        Ok(Self::new(p.context(), &value))
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.stripped_attr(self.0);
    }
}

impl<A: DialectAttr + AttrValue> IntoProperty<AttrOf<A>> for &A {
    fn into_property(self, ctx: &Context) -> Attr {
        self.to_attr(ctx)
    }
}

impl<A> From<AttrOf<A>> for Attr {
    fn from(handle: AttrOf<A>) -> Self {
        handle.0
    }
}

// Deriving these would require them of `A` too.
impl<A> Clone for AttrOf<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for AttrOf<A> {}

impl<A> PartialEq for AttrOf<A> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<A> Eq for AttrOf<A> {}

impl<A> Hash for AttrOf<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<A> fmt::Debug for AttrOf<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
