//! `#[derive(Keyword)]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Fields, LitInt, LitStr, Result};

use crate::support::{Private, alternatives, fail, snake_case};

pub(crate) fn expand(input: &DeriveInput) -> Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        return fail(
            name,
            "`Keyword` is for enums: make this one, with a variant for each keyword",
        );
    };
    let mut options = TokenStream::new();
    for attribute in input.attrs.iter().filter(|it| it.path().is_ident("keyword")) {
        attribute.parse_nested_meta(|meta| {
            options.extend(if meta.path.is_ident("width") {
                let width: LitInt = meta.value()?.parse()?;
                quote!(const WIDTH: u32 = #width;)
            } else if meta.path.is_ident("separator") {
                let separator: LitStr = meta.value()?.parse()?;
                quote!(const SEPARATOR: &'static str = #separator;)
            } else if meta.path.is_ident("all") {
                let all: LitStr = meta.value()?.parse()?;
                quote!(const ALL: ::core::option::Option<&'static str> = ::core::option::Option::Some(#all);)
            } else {
                return Err(meta.error("there is no such option: use `width`, `separator` or `all`"));
            });
            Ok(())
        })?;
    }
    let mut keywords = Vec::new();
    for variant in &data.variants {
        if !matches!(variant.fields, Fields::Unit) {
            return fail(&variant.fields, "a keyword holds no data: remove these fields");
        }
        let given = variant.attrs.iter().find(|it| it.path().is_ident("keyword"));
        let given = given.map(|it| it.parse_args::<LitStr>()).transpose()?;
        let keyword = given.map_or_else(|| snake_case(&variant.ident.to_string()), |it| it.value());
        if keywords.contains(&keyword) {
            return fail(
                &variant.ident,
                format!(
                    "`{keyword}` is taken: give this variant another with `#[keyword(\"...\")]`"
                ),
            );
        }
        keywords.push(keyword);
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let expected = alternatives(&keywords, '\'');
    let positions = 0..variants.len();
    Ok(quote! {
        impl #Private::Keyword for #name {
            const VARIANTS: &'static [(Self, &'static str, i64)] = &[#((Self::#variants, #keywords, Self::#variants as i64)),*];
            const EXPECTED: &'static str = #expected;
            #options

            #[inline]
            fn position(self) -> usize {
                match self { #(Self::#variants => #positions,)* }
            }
        }
    })
}
