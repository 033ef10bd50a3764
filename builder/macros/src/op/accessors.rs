//! A method for each field, and a key for each property.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::model::{Arity, Declaration, Field, Kind};
use crate::support::Private;

pub(super) fn expand(op: &Declaration) -> TokenStream {
    let name = &op.name;
    let items = op.fields.iter().map(|field| items(op, field));
    quote! {
        #[allow(dead_code, unreachable_pub, clippy::wrong_self_convention, clippy::should_implement_trait)]
        impl #name { #(#items)* }
    }
}

fn items(op: &Declaration, field: &Field) -> TokenStream {
    let Field { ident, docs, index, ty, .. } = field;
    let visibility = &op.visibility;
    let name = field.text_name();
    let has_doc = docs.iter().any(|it| it.path().is_ident("doc"));
    let plural = if field.arity == Arity::Variadic { "s" } else { "" };
    let plain_doc =
        (!has_doc).then(|| format!("The {}{plural} `{name}`.", field.kind.noun())).into_iter();
    let (output, body) =
        if field.kind == Kind::Property { property(field) } else { part(op, field) };
    let mut items = quote! {
        #(#[doc = #plain_doc])* #(#docs)*
        #[inline]
        #[track_caller]
        #visibility fn #ident(self, ir: &#Private::Ir) -> #output { #body }
    };
    if field.kind == Kind::Property {
        let (key, doc) = (field.key(), format!("The key of the property `{name}`."));
        items.extend(quote! {
            #[doc = #doc]
            #visibility const #key: #Private::Property<Self, #ty> = #Private::Property::at(#index);
        });
    }
    if let Some(Field { index: sizes, .. }) = op.sizes_of(field) {
        let parts = format_ident!("{}_parts", field.name(), span = ident.span());
        let doc = format!("The operands `{name}`, divided as their sizes say.");
        items.extend(quote! {
            #[doc = #doc]
            #[track_caller]
            #visibility fn #parts(self, ir: &#Private::Ir) -> impl ::core::iter::ExactSizeIterator<Item = #Private::Values<'_>> {
                #Private::split(ir, self.#ident(ir), self.0.property_at(ir, #sizes))
            }
        });
    }
    items
}

fn property(field: &Field) -> (TokenStream, TokenStream) {
    let ty = &field.ty;
    let key = field.key();
    match &field.notes.fallback {
        _ if field.is_flag => (quote!(bool), quote!(Self::#key.get(ir, self).is_some())),
        Some(fallback) => (
            quote!(#ty),
            quote!(match Self::#key.get(ir, self) {
                ::core::option::Option::Some(value) => value,
                ::core::option::Option::None => #fallback,
            }),
        ),
        None if field.arity == Arity::One => (quote!(#ty), quote!(Self::#key.expect(ir, self))),
        None => (quote!(::core::option::Option<#ty>), quote!(Self::#key.get(ir, self))),
    }
}

/// Reads an operand, result, region or successor, without the schema if its position is fixed.
fn part(op: &Declaration, field: &Field) -> (TokenStream, TokenStream) {
    let index = field.index;
    let noun = field.kind.noun();
    let name = field.name();
    let [one, all, group] = ["_at", "s", "_group"].map(|suffix| format_ident!("{noun}{suffix}"));
    let item = match field.kind {
        Kind::Region => quote!(#Private::Region),
        Kind::Successor => quote!(#Private::Block),
        _ => quote!(#Private::Value),
    };
    let starts_at_index = op.of_kind(field.kind).take(index).all(|it| it.arity == Arity::One);
    let is_rest = starts_at_index && index + 1 == op.of_kind(field.kind).count();
    let values = match index {
        0 if is_rest => quote!(self.0.#all(ir)),
        _ if is_rest => quote!(self.0.#all(ir).slice(#index..)),
        _ => quote!(self.0.#group(ir, #index)),
    };
    match field.arity {
        Arity::One if starts_at_index => (item, quote!(self.0.#one(ir, #index))),
        Arity::One => (item, quote!(#Private::only::<Self>(#values, #name))),
        Arity::Optional => (quote!(::core::option::Option<#item>), quote!(#values.get(0))),
        Arity::Variadic if field.kind.is_value() => (quote!(#Private::Values<'_>), values),
        Arity::Variadic => (
            quote!(impl ::core::iter::ExactSizeIterator<Item = #item> + ::core::iter::DoubleEndedIterator + ::core::clone::Clone + use<'_>),
            quote!(self.0.#all(ir).skip(#index)),
        ),
    }
}
