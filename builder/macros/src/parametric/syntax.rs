//! `parse_body` and `print_body`, which run the format's table or call the user's functions.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{LitStr, Result};

use super::format;
use super::model::{Options, Parameter};
use crate::tokens::Private;

/// The generated code for the syntax of one struct.
pub(super) struct Syntax {
    /// The body of `parse_body`.
    pub(super) parse: TokenStream,
    /// The body of `print_body`.
    pub(super) print: TokenStream,
    /// What the two bodies need beside the impl.
    pub(super) items: TokenStream,
}

pub(super) fn expand(
    ident: &Ident,
    options: &Options,
    parameters: &[Parameter<'_>],
) -> Result<Syntax> {
    if options.has_custom_syntax {
        return Ok(call_user_functions(ident));
    }
    let default = LitStr::new(default_format(parameters), options.name.span());
    let table = format::compile(parameters, options.format.as_ref().unwrap_or(&default))?;
    Ok(run_table(ident, &table, parameters))
}

fn default_format(parameters: &[Parameter<'_>]) -> &'static str {
    if parameters.is_empty() {
        ""
    } else if parameters.iter().any(Parameter::may_be_absent) {
        "`<` struct(params) `>`"
    } else {
        "`<` params `>`"
    }
}

/// If the user's `parse` or `print` were missing, the call would go to that of `AttrValue`, and
/// recurse for ever. A second trait with those names makes such a call ambiguous, and so an error.
fn call_user_functions(ident: &Ident) -> Syntax {
    let guard = quote! {
        #[allow(dead_code)]
        trait NeedsOwnParseAndPrint { fn parse() {} fn print() {} }
        impl NeedsOwnParseAndPrint for #ident {}
    };
    Syntax {
        parse: quote!(#guard Self::parse(p)),
        print: quote!(#guard Self::print(self, p);),
        items: TokenStream::new(),
    }
}

fn run_table(ident: &Ident, table: &TokenStream, parameters: &[Parameter<'_>]) -> Syntax {
    let mut slots = Vec::new();
    let mut fields = Vec::new();
    let mut are_default = Vec::new();
    for parameter in parameters {
        let ident = parameter.ident;
        let name = &parameter.key;
        let slot = format_ident!("__slot{}", parameter.index);
        let ty = parameter.ty;
        // Comparing attributes needs no `PartialEq` of the field, and tells `-0.0` from `0.0`.
        let default = parameter.default.as_ref().map(
            |default| quote!(#Private::IntoProperty::<#ty>::into_property(#default, p.context())),
        );
        are_default.push(match &default {
            Some(default) => {
                quote!(#Private::AttrValue::to_attr(&self.#ident, p.context()) == #default)
            }
            None if parameter.list_item.is_some() => quote!(self.#ident.is_empty()),
            None => quote!(false),
        });
        fields.push(if let Some(default) = default {
            let value =
                quote!(#slot.or_else(|| #Private::AttrValue::from_attr(p.context(), #default)));
            quote!(#ident: #Private::required_field(p, #value, #name)?)
        } else if parameter.list_item.is_some() {
            quote!(#ident: #slot.unwrap_or_default())
        } else if parameter.is_optional {
            quote!(#ident: #slot)
        } else {
            quote!(#ident: #Private::required_field(p, #slot, #name)?)
        });
        slots.push(slot);
    }
    let types = parameters.iter().map(|parameter| parameter.ty);
    let idents = parameters.iter().map(|parameter| parameter.ident);
    Syntax {
        parse: quote! {
            #(let mut #slots = ::core::option::Option::<#types>::None;)*
            #Private::parse_fields(p, Self::__FORMAT, &mut [#(&mut #slots),*])?;
            ::core::result::Result::Ok(Self { #(#fields),* })
        },
        print: quote! {
            let are_default = [#(#are_default),*];
            #Private::print_fields(p, Self::__FORMAT, &[#(&self.#idents),*], &are_default);
        },
        items: quote! {
            impl #ident {
                const __FORMAT: &'static [#Private::ParametricElement] = #table;
            }
        },
    }
}
