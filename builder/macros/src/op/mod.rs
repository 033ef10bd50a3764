//! `#[op]`: a declaration is read and checked, and then each module writes one part of the expansion.

mod accessors;
mod builder;
mod builder_body;
mod checks;
mod fields;
mod format;
mod model;
mod options;
mod schema;
mod types;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, ItemStruct, Result};

use crate::tokens::Private;

/// After a mistake it still declares what it can, so that the uses of the op add no more errors.
pub(crate) fn expand(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let item: ItemStruct = match syn::parse2(item) {
        Ok(item) => item,
        Err(error) => {
            let message = format!(
                "{error}; `#[op]` goes on a struct, such as `struct AddOp {{ lhs: Operand }}`"
            );
            return Error::new(error.span(), message).into_compile_error();
        }
    };
    let ItemStruct { attrs, vis, ident, .. } = &item;
    let parts = expand_parts(arguments, &item).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        quote! {
            #error
            impl #Private::DeclaredOp for #ident {
                const NAME: &'static str = "";
                const SCHEMA: &'static #Private::OpSchema = &#Private::OpSchema::new("");
            }
        }
    });
    // The field types are named once, so that their imports are used and editors can follow them.
    let types = item.fields.iter().map(|field| &field.ty);
    quote! {
        #Private::typed_op! { #(#attrs)* #vis struct #ident }
        const _: () = { #(let _: #types;)* };
        #parts
    }
}

fn expand_parts(arguments: TokenStream, item: &ItemStruct) -> Result<TokenStream> {
    let op = fields::read_declaration(syn::parse2(arguments)?, item)?;
    checks::check(&op)?;
    let rules = types::rules(&op)?;
    // A wrong format leaves the accessors and the builder in place.
    let format = op.options.format.as_ref().map(|format| {
        format::compile(&op, &rules, format).unwrap_or_else(Error::into_compile_error)
    });
    let schema = schema::expand(&op, &rules, format, &item.attrs);
    let accessors = accessors::expand(&op);
    let builder = builder::expand(&op, &rules);
    Ok(quote!(#schema #accessors #builder))
}
