//! The traits that make a `Parametric` struct a type or an attribute.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::LitStr;

use super::model::Parameter;
use crate::tokens::Private;

/// A type is also a constraint and a property. If `is_fixed`, it has no fields and is a `FixedType`.
pub(super) fn for_type(ident: &Ident, name: &LitStr, is_fixed: bool) -> TokenStream {
    let description = format!("a !{}", name.value());
    let fixed = is_fixed.then(|| {
        quote! {
            impl #Private::FixedType for #ident {
                fn get(ctx: &#Private::Context) -> #Private::Type {
                    #Private::DialectType::to_type(&Self {}, ctx)
                }
            }
        }
    });
    quote! {
        impl #Private::DialectType for #ident {}

        impl #Private::TypeConstraint for #ident {
            const DESCRIPTION: &'static str = #description;

            fn accepts(ctx: &#Private::Context, ty: #Private::Type) -> bool {
                ty.is::<Self>(ctx)
            }
        }

        impl #Private::AttrValue for #ident {
            const DESCRIPTION: &'static str = #description;

            #[track_caller]
            fn to_attr(&self, ctx: &#Private::Context) -> #Private::Attr {
                ctx.type_attr(#Private::DialectType::to_type(self, ctx))
            }

            fn from_attr(
                ctx: &#Private::Context,
                attr: #Private::Attr,
            ) -> ::core::option::Option<Self> {
                attr.as_type(ctx)?.downcast(ctx)
            }
        }

        #fixed
    }
}

/// An attribute is also a property, whose name a custom form leaves out.
pub(super) fn for_attr(ident: &Ident, name: &LitStr) -> TokenStream {
    let description = format!("a #{}", name.value());
    quote! {
        impl #Private::DialectAttr for #ident {}

        impl #Private::AttrValue for #ident {
            const DESCRIPTION: &'static str = #description;

            #[track_caller]
            fn to_attr(&self, ctx: &#Private::Context) -> #Private::Attr {
                match #Private::DialectAttr::try_to_attr(self, ctx) {
                    ::core::result::Result::Ok(attr) => attr,
                    ::core::result::Result::Err(error) => ::core::panic!("{}", error.message()),
                }
            }

            fn from_attr(
                ctx: &#Private::Context,
                attr: #Private::Attr,
            ) -> ::core::option::Option<Self> {
                attr.downcast(ctx)
            }

            fn is_next(p: &#Private::Parser<'_>) -> bool {
                p.is_next("#") || p.is_next("<")
            }

            fn parse(p: &mut #Private::Parser<'_>) -> #Private::Result<Self> {
                #Private::parse_stripped(p)
            }

            fn print(&self, p: &mut #Private::Printer<'_>) {
                #Private::print_stripped(self, p);
            }
        }
    }
}

/// `Default`, with the value that each `#[default]` gives.
pub(super) fn default(ident: &Ident, parameters: &[Parameter<'_>]) -> TokenStream {
    let fields = parameters.iter().map(|Parameter { ident, default, .. }| match default {
        Some(value) => quote!(#ident: #value),
        None => quote!(#ident: ::core::default::Default::default()),
    });
    quote! {
        impl ::core::default::Default for #ident {
            fn default() -> Self {
                Self { #(#fields),* }
            }
        }
    }
}
