//! The option `readers`: for each field, a function that reads it without converting the others.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::model::{Kind, Parameter};
use crate::rust_types::unwrap_type;
use crate::tokens::Private;

pub(super) fn expand(ident: &Ident, kind: Kind, parameters: &[Parameter<'_>]) -> TokenStream {
    let readers = parameters.iter().map(|parameter| reader(kind, parameter));
    quote! {
        #[allow(dead_code)]
        impl #ident { #(#readers)* }
    }
}

fn reader(kind: Kind, parameter: &Parameter<'_>) -> TokenStream {
    let Parameter { index, ty, is_optional, visibility, .. } = parameter;
    let name = parameter.name();
    let function = format_ident!("{name}_of");
    let (handle, handle_type) = match kind {
        Kind::Type => (quote!(ty), quote!(#Private::Type)),
        Kind::Attr => (quote!(attr), quote!(#Private::Attr)),
    };
    let absent = if *is_optional { ", or lacks the field" } else { "" };
    let doc = format!(
        "The `{name}` of `{handle}`. Returns `None` if `{handle}` is of another kind{absent}."
    );
    let (output, convert) = match unwrap_type(ty, "Vec") {
        Some(item) => (quote!(#Private::Items<'_, #item>), quote!(#Private::Items::new)),
        None => (quote!(#ty), quote!(#Private::AttrValue::from_attr)),
    };
    quote! {
        #[doc = #doc]
        #[inline]
        #visibility fn #function(
            ctx: &#Private::Context,
            #handle: #handle_type,
        ) -> ::core::option::Option<#output> {
            let parameters = #handle.parameters::<Self>(ctx)?;
            #convert(ctx, #Private::stored_field(ctx, parameters, #index, #is_optional)?)
        }
    }
}
