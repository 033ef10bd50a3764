//! `#[derive(DialectType)]` and `#[derive(DialectAttr)]`.

mod syntax;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Expr, LitStr, Result, Token, Type};

use crate::support::{Private, check_qualified, fail, unknown, unwrap_type};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Type,
    Attr,
}

struct Parameter<'a> {
    name: &'a Ident,
    /// Without any `Option` round it.
    ty: &'a Type,
    is_optional: bool,
}

struct Options {
    name: LitStr,
    format: Option<LitStr>,
    verify: Option<Expr>,
    has_custom_syntax: bool,
}

fn options(input: ParseStream<'_>) -> Result<Options> {
    let mut options =
        Options { name: input.parse()?, format: None, verify: None, has_custom_syntax: false };
    check_qualified(&options.name)?;
    while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
        let key: Ident = input.parse()?;
        match key.to_string().as_str() {
            "format" => {
                options.format = Some(input.parse::<Token![=]>().and_then(|_| input.parse())?)
            }
            "verify" => {
                options.verify = Some(input.parse::<Token![=]>().and_then(|_| input.parse())?)
            }
            "custom_syntax" => options.has_custom_syntax = true,
            other => {
                return fail(&key, unknown("option", other, ["format", "verify", "custom_syntax"]));
            }
        }
        if options.has_custom_syntax && options.format.is_some() {
            return fail(key, "there is one syntax: remove `format` or `custom_syntax`");
        }
    }
    Ok(options)
}

fn parameters(input: &DeriveInput) -> Result<Vec<Parameter<'_>>> {
    let (Data::Struct(data), true) = (&input.data, input.generics.params.is_empty()) else {
        return fail(
            &input.ident,
            "a dialect's type or attribute is a struct without generics: make this one",
        );
    };
    let parameter = |field| {
        let field: &syn::Field = field;
        let Some(name) = &field.ident else {
            return fail(field, "a parameter needs a name: use braces, not a tuple");
        };
        let inner = unwrap_type(&field.ty, "Option");
        Ok(Parameter { name, ty: inner.unwrap_or(&field.ty), is_optional: inner.is_some() })
    };
    data.fields.iter().map(parameter).collect()
}

pub(crate) fn expand(input: &DeriveInput, kind: Kind) -> Result<TokenStream> {
    let ident = &input.ident;
    let helper = if kind == Kind::Type { "dialect_type" } else { "dialect_attr" };
    let Some(attribute) = input.attrs.iter().find(|it| it.path().is_ident(helper)) else {
        return fail(ident, format!("this needs a name: add `#[{helper}(\"dialect.name\")]`"));
    };
    let options = attribute.parse_args_with(options)?;
    let parameters = parameters(input)?;
    let (parse, print) = match options.has_custom_syntax {
        true => own_syntax(ident),
        false => syntax::compile(&parameters, options.format.as_ref(), options.name.span())?,
    };
    let check = options.verify.map(|verify| {
        quote! {
            fn check(&self, ctx: &#Private::Context) -> #Private::Result<()> {
                (#verify)(self, ctx)
            }
        }
    });
    // An optional parameter is stored as an array of none or one.
    let (stores, loads): (Vec<_>, Vec<_>) = (parameters.iter().enumerate())
        .map(|(index, &Parameter { name, ty, is_optional })| {
            let value = quote_spanned!(ty.span()=> <#ty as #Private::AttrValue>);
            match is_optional {
                false => (quote!(#value::to_attr(&self.#name, ctx)), quote!(#name: #value::from_attr(ctx, *parameters.get(#index)?)?)),
                true => (
                    quote!(ctx.array_attr(self.#name.as_ref().map(|it| #value::to_attr(it, ctx)).as_slice())),
                    quote!(#name: parameters.get(#index)?.as_array(ctx)?.first().and_then(|&it| #value::from_attr(ctx, it))),
                ),
            }
        })
        .unzip();
    let name = &options.name;
    let rest = if kind == Kind::Type {
        as_type(ident, name, parameters.is_empty())
    } else {
        as_attr(ident, name)
    };
    Ok(quote! {
        #[allow(unused_variables)]
        impl #Private::Parametric for #ident {
            const NAME: &'static str = #name;

            fn to_parameters(&self, ctx: &#Private::Context) -> ::std::vec::Vec<#Private::Attr> {
                ::std::vec![#(#stores),*]
            }

            fn from_parameters(ctx: &#Private::Context, parameters: &[#Private::Attr]) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self { #(#loads),* })
            }

            fn parse_body(p: &mut #Private::Parser<'_>) -> #Private::Result<Self> {
                #parse
            }

            fn print_body(&self, p: &mut #Private::Printer<'_>) {
                #print
            }

            #check
        }

        #rest
    })
}

/// Calls the user's `parse` and `print`. Were they missing, the calls could mean those of
/// `AttrValue` and never end, so a rival trait makes that a compile error.
fn own_syntax(ident: &Ident) -> (TokenStream, TokenStream) {
    let rival = quote! {
        #[allow(dead_code)]
        trait NeedsOwnParseAndPrint { fn parse() {} fn print() {} }
        impl NeedsOwnParseAndPrint for #ident {}
    };
    (quote!(#rival Self::parse(p)), quote!(#rival Self::print(self, p);))
}

fn as_type(ident: &Ident, name: &LitStr, is_fixed: bool) -> TokenStream {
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
                ty.downcast::<Self>(ctx).is_some()
            }
        }

        impl #Private::AttrValue for #ident {
            const DESCRIPTION: &'static str = #description;

            #[track_caller]
            fn to_attr(&self, ctx: &#Private::Context) -> #Private::Attr {
                ctx.type_attr(#Private::DialectType::to_type(self, ctx))
            }

            fn from_attr(ctx: &#Private::Context, attr: #Private::Attr) -> ::core::option::Option<Self> {
                attr.as_type(ctx)?.downcast(ctx)
            }
        }

        #fixed
    }
}

fn as_attr(ident: &Ident, name: &LitStr) -> TokenStream {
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

            fn from_attr(ctx: &#Private::Context, attr: #Private::Attr) -> ::core::option::Option<Self> {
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
