//! The macros that declare ops, types and attributes for regionir.
//!
//! Depend on the `regionir` crate, which re-exports them. Its `docs/dialects.md` is their manual.
#![forbid(unsafe_code)]

mod defaults;
mod errors;
mod format;
mod keyword;
mod names;
mod op;
mod parametric;
mod rust_types;
mod tokens;

use proc_macro::TokenStream;
use syn::DeriveInput;

use crate::parametric::Kind;

/// Declares an op: its typed handle, accessors, builder, verifier, syntax and schema.
///
/// The arguments are its name, then its traits and options. Each field of the struct is an
/// `Operand`, `OpResult`, `Region` or `Successor`, a `Vec` or `Option` of one, or else a property.
///
// The `regionir` crate tests the example: depending on it here would build it again for the host.
#[cfg_attr(not(doctest), doc = include_str!("op/example.md"))]
#[doc(alias = "ODS", alias = "TableGen", alias = "assemblyFormat")]
#[proc_macro_attribute]
pub fn op(arguments: TokenStream, item: TokenStream) -> TokenStream {
    op::expand(arguments.into(), item.into()).into()
}

/// Makes an enum a property that is stored as an integer and written as a keyword.
///
/// A variant's keyword is its name in snake case, unless `#[keyword("other")]` gives one. On the
/// enum, `#[keyword(width = 32, separator = ",", all = "fast")]` sets the constants of the trait.
#[proc_macro_derive(Keyword, attributes(keyword))]
pub fn derive_keyword(item: TokenStream) -> TokenStream {
    derive(item, keyword::expand)
}

/// Makes a struct a type of a dialect: `#[dialect_type("toy.ptr", format = "...", verify = f)]`.
#[proc_macro_derive(DialectType, attributes(dialect_type, default, list, rename))]
pub fn derive_dialect_type(item: TokenStream) -> TokenStream {
    derive(item, |input| parametric::expand(input, Kind::Type))
}

/// Makes a struct an attribute of a dialect: `#[dialect_attr("toy.tag", format = "...", verify = f)]`.
#[proc_macro_derive(DialectAttr, attributes(dialect_attr, default, list, rename))]
pub fn derive_dialect_attr(item: TokenStream) -> TokenStream {
    derive(item, |input| parametric::expand(input, Kind::Attr))
}

fn derive(
    item: TokenStream,
    expand: fn(&DeriveInput) -> syn::Result<proc_macro2::TokenStream>,
) -> TokenStream {
    syn::parse(item)
        .and_then(|input| expand(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
