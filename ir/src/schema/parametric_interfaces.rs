//! Looking up the interfaces of dialects' types and attributes.

use super::parametric::Provider;
use crate::{Attr, AttrKind, Context, Parameters, Type, TypeKind};

fn find<I: ?Sized + 'static>(ctx: &Context, parameters: Parameters<'_>) -> Option<Box<I>> {
    let implementor = parameters.schema(ctx).rust_type;
    let latest_first = parameters.dialect(ctx).implementations.iter().rev();
    let mut own = latest_first.filter(|entry| entry.implementor == implementor);
    let provider = own.find_map(|entry| entry.provider.downcast_ref::<Provider<I>>())?;
    provider(ctx, parameters.values)
}

impl Type {
    /// This type as the interface `I`, if its dialect [says](crate::Dialect::implement) that it
    /// implements that.
    pub fn interface<I: ?Sized + 'static>(self, ctx: &Context) -> Option<Box<I>> {
        let TypeKind::Dialect(parameters) = self.kind(ctx) else { return None };
        find(ctx, parameters)
    }
}

impl Attr {
    /// This attribute as the interface `I`, if its dialect [says](crate::Dialect::implement) that
    /// it implements that.
    pub fn interface<I: ?Sized + 'static>(self, ctx: &Context) -> Option<Box<I>> {
        let AttrKind::Dialect(parameters) = self.kind(ctx) else { return None };
        find(ctx, parameters)
    }
}
