//! `#[derive(Keyword)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Data, DataEnum, DeriveInput, Fields, LitInt, LitStr, Result};

use crate::errors::{alternatives, fail};
use crate::names::snake_case;
use crate::tokens::{Private, some};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        return fail(
            name,
            "`Keyword` is for enums: make this one, with a variant for each keyword",
        );
    };
    let mut constants = TokenStream::new();
    for attribute in keyword_attributes(&input.attrs) {
        attribute.parse_nested_meta(|option| {
            constants.extend(constant_for(&option)?);
            Ok(())
        })?;
    }
    let keywords = keywords(data)?;
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let expected = alternatives(&keywords, '\'');
    let positions = 0..variants.len();
    Ok(quote! {
        impl #Private::Keyword for #name {
            const VARIANTS: &'static [(Self, &'static str, i64)] =
                &[#((Self::#variants, #keywords, Self::#variants as i64)),*];
            const EXPECTED: &'static str = #expected;
            #constants

            #[inline]
            fn position(self) -> usize {
                match self { #(Self::#variants => #positions,)* }
            }
        }
    })
}

fn keyword_attributes(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("keyword"))
}

/// The constant of the trait that an option on the enum sets.
fn constant_for(option: &ParseNestedMeta<'_>) -> Result<TokenStream> {
    if option.path.is_ident("width") {
        let width: LitInt = option.value()?.parse()?;
        Ok(quote!(const WIDTH: u32 = #width;))
    } else if option.path.is_ident("separator") {
        let separator: LitStr = option.value()?.parse()?;
        Ok(quote!(const SEPARATOR: &'static str = #separator;))
    } else if option.path.is_ident("all") {
        let all = some(option.value()?.parse::<LitStr>()?);
        Ok(quote!(const ALL: ::core::option::Option<&'static str> = #all;))
    } else {
        Err(option.error("there is no such option: use `width`, `separator` or `all`"))
    }
}

/// The keyword of each variant.
fn keywords(data: &DataEnum) -> Result<Vec<String>> {
    let mut keywords = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return fail(&variant.fields, "a keyword holds no data: remove these fields");
        }
        let keyword = match keyword_attributes(&variant.attrs).next() {
            Some(attribute) => attribute.parse_args::<LitStr>()?.value(),
            None => snake_case(&variant.ident.to_string()),
        };
        if keywords.contains(&keyword) {
            let message = format!(
                "`{keyword}` is taken: give this variant another with `#[keyword(\"...\")]`"
            );
            return fail(&variant.ident, message);
        }
        keywords.push(keyword);
    }
    Ok(keywords)
}
