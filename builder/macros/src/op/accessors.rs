//! A method for each field, and a key for each property.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::model::{Arity, Declaration, Field, Kind};
use crate::tokens::Private;

/// The return type and the body of an accessor.
struct Getter {
    output: TokenStream,
    body: TokenStream,
}

pub(super) fn expand(op: &Declaration) -> TokenStream {
    let mut items = TokenStream::new();
    for field in &op.fields {
        items.extend(accessor(op, field));
        if field.kind == Kind::Property {
            items.extend(property_key(op, field));
        }
        if let Some(sizes) = op.sizes_of(field) {
            items.extend(parts_accessor(op, field, sizes));
        }
    }
    let name = &op.name;
    quote! {
        #[allow(dead_code, unreachable_pub)]
        #[allow(clippy::wrong_self_convention, clippy::should_implement_trait)]
        impl #name { #items }
    }
}

fn accessor(op: &Declaration, field: &Field) -> TokenStream {
    let Field { ident, docs, .. } = field;
    let visibility = &op.visibility;
    let has_doc = docs.iter().any(|attribute| attribute.path().is_ident("doc"));
    let default_doc = if has_doc { None } else { Some(default_doc(field)) };
    let Getter { output, body } = match field.kind {
        Kind::Property => property_getter(field),
        _ => handle_getter(op, field),
    };
    quote! {
        #default_doc
        #(#docs)*
        #[inline]
        #[track_caller]
        #visibility fn #ident(self, ir: &#Private::Ir) -> #output { #body }
    }
}

fn default_doc(field: &Field) -> TokenStream {
    let noun =
        if field.arity == Arity::Variadic { &field.kind.plural() } else { field.kind.noun() };
    let doc = format!("The {noun} `{}`.", field.text_name());
    quote!(#[doc = #doc])
}

fn property_key(op: &Declaration, field: &Field) -> TokenStream {
    let Field { index, ty, .. } = field;
    let visibility = &op.visibility;
    let key = field.key();
    let doc = format!("The key of the property `{}`.", field.text_name());
    quote! {
        #[doc = #doc]
        #visibility const #key: #Private::Property<Self, #ty> = #Private::Property::at(#index);
    }
}

/// `FIELD_parts`, for operands that the property `sizes` divides.
fn parts_accessor(op: &Declaration, field: &Field, sizes: &Field) -> TokenStream {
    let visibility = &op.visibility;
    let ident = &field.ident;
    let sizes = sizes.index;
    let method = format_ident!("{}_parts", field.name(), span = ident.span());
    let doc = format!("The operands `{}`, divided as their sizes say.", field.text_name());
    quote! {
        #[doc = #doc]
        #[track_caller]
        #visibility fn #method(
            self,
            ir: &#Private::Ir
        ) -> impl ::core::iter::ExactSizeIterator<Item = #Private::Values<'_>> {
            #Private::split(ir, self.#ident(ir), self.0.property_at(ir, #sizes))
        }
    }
}

fn property_getter(field: &Field) -> Getter {
    let ty = &field.ty;
    let key = field.key();
    let get = quote!(Self::#key.get(ir, self));
    if field.is_flag {
        Getter { output: quote!(bool), body: quote!(#get.is_some()) }
    } else if let Some(fallback) = &field.notes.fallback {
        let body = quote! {
            match #get {
                ::core::option::Option::Some(value) => value,
                ::core::option::Option::None => #fallback,
            }
        };
        Getter { output: quote!(#ty), body }
    } else if field.arity == Arity::One {
        Getter { output: quote!(#ty), body: quote!(Self::#key.expect(ir, self)) }
    } else {
        Getter { output: quote!(::core::option::Option<#ty>), body: get }
    }
}

/// Reads an operand, result, region or successor, without the schema if its position is fixed.
fn handle_getter(op: &Declaration, field: &Field) -> Getter {
    let index = field.index;
    let name = field.name();
    let noun = field.kind.noun();
    let get_one = format_ident!("{noun}_at");
    let get_all = format_ident!("{noun}s");
    let get_group = format_ident!("{noun}_group");
    let item = match field.kind {
        Kind::Region => quote!(#Private::Region),
        Kind::Successor => quote!(#Private::Block),
        _ => quote!(#Private::Value),
    };

    let starts_at_index = op.of_kind(field.kind).take(index).all(|other| other.arity == Arity::One);
    let is_last = index + 1 == op.of_kind(field.kind).count();
    let values = if !(starts_at_index && is_last) {
        quote!(self.0.#get_group(ir, #index))
    } else if index == 0 {
        quote!(self.0.#get_all(ir))
    } else {
        quote!(self.0.#get_all(ir).slice(#index..))
    };
    match field.arity {
        Arity::One if starts_at_index => {
            Getter { output: item, body: quote!(self.0.#get_one(ir, #index)) }
        }
        Arity::One => Getter { output: item, body: quote!(#Private::only::<Self>(#values, #name)) },
        Arity::Optional => {
            Getter { output: quote!(::core::option::Option<#item>), body: quote!(#values.get(0)) }
        }
        Arity::Variadic if field.kind.is_value() => {
            Getter { output: quote!(#Private::Values<'_>), body: values }
        }
        Arity::Variadic => Getter {
            output: quote! {
                impl ::core::iter::ExactSizeIterator<Item = #item>
                    + ::core::iter::DoubleEndedIterator + ::core::clone::Clone + use<'_>
            },
            body: quote!(self.0.#get_all(ir).skip(#index)),
        },
    }
}
