//! `custom<Name>(...)` in an op's format: calls of the user's `parse_name` and `print_name`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::Result;

use super::format::{Aspect, Compiler};
use super::model::{Arity, Field, Kind};
use crate::format::{Item, Node};
use crate::support::{Private, custom_functions};

impl Compiler<'_> {
    pub(super) fn custom(&mut self, name: &str, arguments: &[Item]) -> Result<TokenStream> {
        let mut inputs = Vec::new();
        let mut outputs = Vec::new();
        let mut stores = Vec::new();
        let mut printed = Vec::new();
        for argument in arguments {
            if let Node::Code(code) = &argument.node {
                let code = self.source.expression(argument, code)?;
                inputs.push(code.clone());
                printed.push(code);
                continue;
            }
            let referred = argument.only_argument_of("ref");
            let item = referred.unwrap_or(argument);
            let (item, aspect) = item
                .only_argument_of("type")
                .map_or((item, Aspect::Itself), |it| (it, Aspect::Types));
            let position = self.position(item)?;
            let part = Part { field: &self.op.fields[position], aspect };
            if referred.is_none() {
                self.show(item, position, aspect)?;
                let output = format_ident!("__output{}", outputs.len());
                stores.push(part.store(quote!(#output)));
                outputs.push(output);
            } else if self.is_shown(position, aspect) {
                inputs.push(part.load());
            } else {
                return self.fail(
                    argument,
                    "`ref` needs what is parsed already: show the field earlier in the format",
                );
            }
            printed.push(part.read(&self.op.name));
        }
        let span = self.source.span();
        let (parse, print) = custom_functions(name, span);
        let parse = quote_spanned!(crate::support::at(span)=> #parse(__p #(, #inputs)*));
        let print = quote_spanned!(crate::support::at(span)=> #print(__p #(, #printed)*));
        Ok(quote! {
            #Private::Element::Custom {
                parse: |__p, __parsed| {
                    #[allow(unused_parens)]
                    let (#(#outputs),*) = #parse?;
                    #(#stores)*
                    ::core::result::Result::Ok(())
                },
                print: |__op, __p| {
                    let __ir = __p.ir();
                    #print;
                },
            }
        })
    }
}

/// An argument of a custom directive.
struct Part<'a> {
    field: &'a Field,
    aspect: Aspect,
}

impl Part<'_> {
    /// Its place in `Parsed`.
    fn place(&self) -> TokenStream {
        let index = self.field.index;
        match (self.field.kind, self.aspect) {
            (Kind::Operand, Aspect::Itself) => quote!(__parsed.operands[#index]),
            (Kind::Operand, Aspect::Types) => quote!(__parsed.operand_types[#index]),
            (Kind::Result, _) => quote!(__parsed.result_types[#index]),
            (Kind::Property, _) => quote!(__parsed.properties[#index]),
            (Kind::Region, _) => quote!(__parsed.regions[#index]),
            (Kind::Successor, _) => quote!(__parsed.successors[#index]),
        }
    }

    /// Keeps what the parse function returned for it.
    fn store(&self, value: TokenStream) -> TokenStream {
        let place = self.place();
        let ty = &self.field.ty;
        let to_attr = quote!(#Private::IntoProperty::<#ty>::into_property);
        match (self.field.kind, self.field.arity) {
            _ if self.field.is_flag => {
                quote!(#place = bool::then(#value, || __p.context().unit_attr());)
            }
            (Kind::Property, Arity::One) => {
                quote!(#place = ::core::option::Option::Some(#to_attr(#value, __p.context()));)
            }
            (Kind::Property, _) => {
                quote!(#place = ::core::option::Option::map(#value, |it| #to_attr(it, __p.context()));)
            }
            (_, Arity::One) => quote!(#place.push(#value);),
            _ => quote!(#place.extend(#value);),
        }
    }

    /// What the parse function is given for a `ref` to it.
    fn load(&self) -> TokenStream {
        let place = self.place();
        let ty = &self.field.ty;
        let value = |attr| quote!(#attr.and_then(|it| <#ty as #Private::AttrValue>::from_attr(__p.context(), it)));
        match (self.field.kind, self.field.arity) {
            _ if self.field.is_flag => quote!(#place.is_some()),
            (Kind::Property, Arity::One) => {
                let default = self.field.notes.default.iter();
                let attr = quote!(#place #(.or(::core::option::Option::Some(::regionir::__private::IntoProperty::<#ty>::into_property(#default, __p.context()))))*);
                let value = value(attr);
                quote!(#value.ok_or_else(|| __p.expected(<#ty as #Private::AttrValue>::DESCRIPTION))?)
            }
            (Kind::Property, _) => value(place),
            // A region may be in an optional group, and then has not been made.
            (Kind::Region, Arity::One) | (_, Arity::Optional) => quote!(#place.first().copied()),
            (_, Arity::One) => quote!(#place[0]),
            (_, Arity::Variadic) => quote!(&#place[..]),
        }
    }

    /// What the print function is given for it.
    fn read(&self, op: &syn::Ident) -> TokenStream {
        let accessor = &self.field.ident;
        let key = self.field.key();
        let value = quote!(#op(__op).#accessor(__ir));
        match (self.aspect, self.field.arity) {
            _ if self.field.notes.fallback.is_some() => quote!(#op::#key.get(__ir, #op(__op))),
            (Aspect::Itself, Arity::Variadic) => quote!(&::std::vec::Vec::from_iter(#value)),
            (Aspect::Itself, _) => value,
            (Aspect::Types, Arity::One) => quote!(#value.ty(__ir)),
            (Aspect::Types, Arity::Optional) => quote!(#value.map(|it| it.ty(__ir))),
            (Aspect::Types, Arity::Variadic) => {
                quote!(&::std::vec::Vec::from_iter(#value.types(__ir)))
            }
        }
    }
}
