//! `custom<Name>(...)` in an op's format: calls of the user's `parse_name` and `print_name`.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Result;

use super::coverage::{Aspect, Coverage, Part};
use super::resolve::Resolver;
use crate::format::{Item, Node};
use crate::names::custom_functions;
use crate::op::model::{Arity, Field, Kind};
use crate::tokens::{Private, reported_at, some};

/// The pieces of the two calls.
#[derive(Default)]
struct Calls {
    parse_arguments: Vec<TokenStream>,
    /// A variable for each value that the parse function returns.
    outputs: Vec<Ident>,
    /// The statements that store those values.
    stores: Vec<TokenStream>,
    print_arguments: Vec<TokenStream>,
}

/// The `Element::Custom` for `custom<name>(arguments)`.
pub(super) fn compile<'a>(
    resolver: Resolver<'a>,
    coverage: &mut Coverage<'a>,
    name: &str,
    arguments: &[Item],
) -> Result<TokenStream> {
    let mut calls = Calls::default();
    for argument in arguments {
        calls.add_argument(resolver, coverage, argument)?;
    }
    let Calls { parse_arguments, outputs, stores, print_arguments } = calls;
    let (parse, print) = custom_functions(name, resolver.source.span);
    let span = reported_at(resolver.source.span);
    let parse = quote_spanned!(span=> #parse(__p #(, #parse_arguments)*));
    let print = quote_spanned!(span=> #print(__p #(, #print_arguments)*));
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

impl Calls {
    fn add_argument<'a>(
        &mut self,
        resolver: Resolver<'a>,
        coverage: &mut Coverage<'a>,
        argument: &Item,
    ) -> Result<()> {
        if let Node::Code(code) = &argument.node {
            let expression = resolver.source.expression(argument, code)?;
            self.parse_arguments.push(expression.clone());
            self.print_arguments.push(expression);
            return Ok(());
        }
        let referred = argument.only_argument_of("ref");
        let item = referred.unwrap_or(argument);
        let typed = item.only_argument_of("type");
        let variable = typed.unwrap_or(item);
        let aspect = if typed.is_some() { Aspect::Types } else { Aspect::Itself };
        let part = Part { field: resolver.field(variable)?, aspect };

        if referred.is_none() {
            coverage.show(variable, part)?;
            let output = format_ident!("__output{}", self.outputs.len());
            self.stores.push(store(part, &output));
            self.outputs.push(output);
        } else if coverage.is_shown(part.field, aspect) {
            self.parse_arguments.push(parse_argument(part));
        } else {
            let message =
                "`ref` needs what is parsed already: show the field earlier in the format";
            return resolver.source.fail(argument, message);
        }
        self.print_arguments.push(print_argument(part, &resolver.op.name));
        Ok(())
    }
}

/// Where `Parsed` keeps `part`.
fn place(part: Part<'_>) -> TokenStream {
    let index = part.field.index;
    match (part.field.kind, part.aspect) {
        (Kind::Operand, Aspect::Itself) => quote!(__parsed.operands[#index]),
        (Kind::Operand, Aspect::Types) => quote!(__parsed.operand_types[#index]),
        (Kind::Result, _) => quote!(__parsed.result_types[#index]),
        (Kind::Property, _) => quote!(__parsed.properties[#index]),
        (Kind::Region, _) => quote!(__parsed.regions[#index]),
        (Kind::Successor, _) => quote!(__parsed.successors[#index]),
    }
}

/// The statement that stores `value`, which the parse function returned for `part`.
fn store(part: Part<'_>, value: &Ident) -> TokenStream {
    let field = part.field;
    let place = place(part);
    if field.is_flag {
        return quote!(#place = bool::then(#value, || __p.context().unit_attr()););
    }
    match (field.kind, field.arity) {
        (Kind::Property, Arity::One) => {
            let attr = some(to_attr(field, quote!(#value)));
            quote!(#place = #attr;)
        }
        (Kind::Property, _) => {
            let attr = to_attr(field, quote!(value));
            quote!(#place = ::core::option::Option::map(#value, |value| #attr);)
        }
        (_, Arity::One) => quote!(#place.push(#value);),
        _ => quote!(#place.extend(#value);),
    }
}

fn to_attr(property: &Field, value: TokenStream) -> TokenStream {
    property.to_attr(value, quote!(__p.context()))
}

/// What the parse function is given for `ref(part)`.
fn parse_argument(part: Part<'_>) -> TokenStream {
    let place = place(part);
    match (part.field.kind, part.field.arity) {
        (Kind::Property, _) => parsed_property(part.field, place),
        // A region may be in an optional group, and then has not been made.
        (Kind::Region, Arity::One) | (_, Arity::Optional) => quote!(#place.first().copied()),
        (_, Arity::One) => quote!(#place[0]),
        (_, Arity::Variadic) => quote!(&#place[..]),
    }
}

/// The Rust value of a property, from `attr`, an expression of type `Option<Attr>`.
fn parsed_property(field: &Field, mut attr: TokenStream) -> TokenStream {
    if field.is_flag {
        return quote!(#attr.is_some());
    }
    if let Some(default) = &field.notes.default {
        let default = some(to_attr(field, quote!(#default)));
        attr = quote!(#attr.or(#default));
    }
    let ty = &field.ty;
    let attr_value = quote!(<#ty as #Private::AttrValue>);
    let value = quote!(#attr.and_then(|attr| #attr_value::from_attr(__p.context(), attr)));
    if field.arity == Arity::One {
        quote!(#value.ok_or_else(|| __p.expected(#attr_value::DESCRIPTION))?)
    } else {
        value
    }
}

/// What the print function is given for `part`.
fn print_argument(part: Part<'_>, op: &Ident) -> TokenStream {
    let field = part.field;
    // The accessor would hide whether the property is absent.
    if field.notes.fallback.is_some() {
        let key = field.key();
        return quote!(#op::#key.get(__ir, #op(__op)));
    }
    let accessor = &field.ident;
    let value = quote!(#op(__op).#accessor(__ir));
    match (part.aspect, field.arity) {
        (Aspect::Itself, Arity::Variadic) => quote!(&::std::vec::Vec::from_iter(#value)),
        (Aspect::Itself, _) => value,
        (Aspect::Types, Arity::One) => quote!(#value.ty(__ir)),
        (Aspect::Types, Arity::Optional) => quote!(#value.map(|value| value.ty(__ir))),
        (Aspect::Types, Arity::Variadic) => quote!(&::std::vec::Vec::from_iter(#value.types(__ir))),
    }
}
