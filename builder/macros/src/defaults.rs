//! `#[default]`, on a property of an op or a parameter of a type or attribute.

use syn::spanned::Spanned;
use syn::{Attribute, Expr, Meta, Result, Type};

/// The value in `#[default(value)]`, or the default of `ty` for a bare `#[default]`.
pub(crate) fn default_value(attribute: &Attribute, ty: &Type) -> Result<Expr> {
    match &attribute.meta {
        Meta::Path(path) => Ok(
            syn::parse_quote_spanned!(path.span()=> <#ty as ::core::default::Default>::default()),
        ),
        _ => attribute.parse_args(),
    }
}
