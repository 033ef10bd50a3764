//! `#[derive(DialectType)]` and `#[derive(DialectAttr)]`.

mod ambiguity;
mod format;
mod impls;
mod model;
mod readers;
mod syntax;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{DeriveInput, Result};

pub(crate) use self::model::Kind;
use self::model::{Options, Parameter};
use self::syntax::Syntax;
use crate::errors::fail;
use crate::tokens::{Private, some};

pub(crate) fn expand(input: &DeriveInput, kind: Kind) -> Result<TokenStream> {
    let ident = &input.ident;
    let options = read_options(input, kind)?;
    let parameters = model::parameters(input, &options)?;

    let name = &options.name;
    let storage = storage_methods(&parameters);
    let Syntax { parse, print, items } = syntax::expand(ident, &options, &parameters)?;
    let check = options.verify.as_ref().map(|verify| {
        quote! {
            fn check(&self, ctx: &#Private::Context) -> #Private::Result<()> {
                (#verify)(self, ctx)
            }
        }
    });
    let alias = options.alias.as_ref().map(|alias| {
        let sigil = match kind {
            Kind::Type => '!',
            Kind::Attr => '#',
        };
        let alias = some(format!("{sigil}{alias}"));
        quote!(const ALIAS: ::core::option::Option<&'static str> = #alias;)
    });
    let readers = options.has_readers.then(|| readers::expand(ident, kind, &parameters));
    let default = options.derives_default.then(|| impls::default(ident, &parameters));
    let other_impls = match kind {
        Kind::Type => impls::for_type(ident, name, parameters.is_empty()),
        Kind::Attr => impls::for_attr(ident, name),
    };
    Ok(quote! {
        #[allow(unused_variables)]
        impl #Private::Parametric for #ident {
            const NAME: &'static str = #name;
            #alias
            #storage
            #check

            fn parse_body(p: &mut #Private::Parser<'_>) -> #Private::Result<Self> {
                #parse
            }

            fn print_body(&self, p: &mut #Private::Printer<'_>) {
                #print
            }
        }

        #items
        #readers
        #default
        #other_impls
    })
}

fn read_options(input: &DeriveInput, kind: Kind) -> Result<Options> {
    let name = match kind {
        Kind::Type => "dialect_type",
        Kind::Attr => "dialect_attr",
    };
    match input.attrs.iter().find(|attribute| attribute.path().is_ident(name)) {
        Some(attribute) => attribute.parse_args(),
        None => fail(&input.ident, format!("this needs a name: add `#[{name}(\"dialect.name\")]`")),
    }
}

/// `to_parameters` and `from_parameters`.
fn storage_methods(parameters: &[Parameter<'_>]) -> TokenStream {
    let mut stores = Vec::new();
    let mut loads = Vec::new();
    for &Parameter { ident, index, ty, is_optional, .. } in parameters {
        let stored = quote!(*parameters.get(#index)?);
        if is_optional {
            stores.push(quote!(#Private::store_optional::<#ty>(ctx, &self.#ident)));
            loads.push(quote!(#ident: #Private::load_optional::<#ty>(ctx, #stored)?));
        } else {
            let value = quote_spanned!(ty.span()=> <#ty as #Private::AttrValue>);
            stores.push(quote!(#value::to_attr(&self.#ident, ctx)));
            loads.push(quote!(#ident: #value::from_attr(ctx, #stored)?));
        }
    }
    quote! {
        fn to_parameters(&self, ctx: &#Private::Context) -> ::std::vec::Vec<#Private::Attr> {
            ::std::vec![#(#stores),*]
        }

        fn from_parameters(
            ctx: &#Private::Context,
            parameters: &[#Private::Attr],
        ) -> ::core::option::Option<Self> {
            ::core::option::Option::Some(Self { #(#loads),* })
        }
    }
}
