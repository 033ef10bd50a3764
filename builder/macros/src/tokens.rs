//! Pieces of generated code that all the macros use.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

/// The path of the module through which generated code names everything: `#Private::Attr`.
#[derive(Clone, Copy)]
pub(crate) struct Private;

impl ToTokens for Private {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(quote!(::regionir::__private));
    }
}

/// A span that reports errors at `span`, but can still see the variables of the generated code.
/// `span` itself cannot if it comes from a `macro_rules!`.
pub(crate) fn reported_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The expression `Some(value)`.
pub(crate) fn some(value: impl ToTokens) -> TokenStream {
    quote!(::core::option::Option::Some(#value))
}

/// The expression `Some(value)` or `None`.
pub(crate) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => some(value),
        None => quote!(::core::option::Option::None),
    }
}
