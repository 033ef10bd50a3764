//! The properties of `index` ops.

use regionir::DialectAttr;
use regionir_ir::{Attr, AttrValue, Context, IntoProperty, Parser, Printer, Result};

use crate::arith::CmpIPredicate;

/// `#index<cmp_predicate slt>`. A builder takes the predicate itself too.
#[doc(alias = "IndexCmpPredicateAttr")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, DialectAttr)]
#[dialect_attr("index.cmp_predicate", custom_syntax)]
pub struct PredicateAttr {
    /// The relation that is tested.
    pub predicate: CmpIPredicate,
}

impl PredicateAttr {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        Ok(Self { predicate: CmpIPredicate::parse(p)? })
    }

    fn print(&self, p: &mut Printer<'_>) {
        self.predicate.print(p.text(" "));
    }
}

impl IntoProperty<PredicateAttr> for CmpIPredicate {
    fn into_property(self, ctx: &Context) -> Attr {
        PredicateAttr { predicate: self }.to_attr(ctx)
    }
}

/// An integer attribute of type `index`, which custom forms write without its type. A builder takes
/// an `i64` too.
#[doc(alias = "IndexAttr")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IndexValue(pub i64);

impl AttrValue for IndexValue {
    const DESCRIPTION: &'static str = "an integer of type index";

    fn to_attr(&self, ctx: &Context) -> Attr {
        ctx.int_attr(ctx.index_type(), self.0)
    }

    fn from_attr(ctx: &Context, attr: Attr) -> Option<Self> {
        attr.as_int(ctx).filter(|_| attr.ty(ctx) == Some(ctx.index_type()))?.to().map(Self)
    }

    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        if p.is_number_next() {
            return p.integer().map(Self);
        }
        // An alias may stand for the attribute.
        let start = p.mark();
        let value = Self::from_attr(p.context(), p.attr()?);
        value.ok_or_else(|| p.error_at(start, format_args!("expected {}", Self::DESCRIPTION)))
    }

    fn print(&self, p: &mut Printer<'_>) {
        p.integer(self.0);
    }
}

impl IntoProperty<IndexValue> for i64 {
    fn into_property(self, ctx: &Context) -> Attr {
        IndexValue(self).to_attr(ctx)
    }
}
