//! The statements by which an op's builder fills an `OperationState` from its arguments.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::model::{Arity, Declaration, Field, Kind};
use super::types::Rule;
use crate::tokens::Private;

/// The variable that holds the argument for `field`, or its inferred types.
pub(super) fn variable(field: &Field) -> Ident {
    format_ident!("__{}{}", field.kind.noun(), field.index)
}

/// The statements. They use `__ir`, `__state`, `__checks_inputs`, and the [`variable`] of each
/// argument.
pub(super) fn expand(op: &Declaration, arguments: &[&Field], inference: &[Rule]) -> TokenStream {
    let mut body = TokenStream::new();
    body.extend(arguments.iter().map(|field| convert_argument(op, field)));
    body.extend(add_results(op, inference));
    body.extend(op.fields.iter().filter(|field| field.kind != Kind::Result).map(add_to_state));
    if op.has_segments(Kind::Operand) {
        body.extend(set_segments(op, Kind::Operand));
    }
    body
}

/// Adds the results, and their segment sizes, to the state.
fn add_results(op: &Declaration, inference: &[Rule]) -> TokenStream {
    if inference.iter().any(|rule| rule.is_fallible) {
        return infer_with_checks(op, inference);
    }
    let mut direct = TokenStream::from_iter(inference.iter().map(|rule| infer_result(op, rule)));
    direct.extend(op.of_kind(Kind::Result).map(add_to_state));
    if op.has_segments(Kind::Result) {
        direct.extend(set_segments(op, Kind::Result));
    }
    if !inference.iter().any(|rule| rule.function.is_some() && !rule.sources.is_empty()) {
        return direct;
    }
    // `create` leaves the constraints to the verifier, but `try_create` must not let a function
    // panic on a type that breaks one.
    let checked = infer_with_checks(op, inference);
    quote!(if __checks_inputs { #checked } else { #direct })
}

/// Adds the results as the parser infers them, which checks the inputs of each function first.
fn infer_with_checks(op: &Declaration, inference: &[Rule]) -> TokenStream {
    let name = &op.name;
    let rules = inference.iter().map(|rule| rule.expand(op));
    let operands = op.of_kind(Kind::Operand).map(|field| {
        let variable = variable(field);
        if field.arity == Arity::One { quote!(&[#variable]) } else { quote!(&#variable[..]) }
    });
    quote! {
        #Private::infer_results(
            __ir,
            __state,
            <#name as #Private::DeclaredOp>::SCHEMA,
            &const { [#(#rules),*] },
            &[#(#operands),*],
        )?;
    }
}

/// Turns a list or an `Option` into a slice. Turns a property into an attribute, and sets it.
fn convert_argument(op: &Declaration, field: &Field) -> TokenStream {
    let name = &op.name;
    let variable = variable(field);
    if let Some(sizes) = op.sizes_of(field) {
        let key = sizes.key();
        return quote! {
            let (#variable, __sizes) = #Private::join(#variable);
            __state.set_property(__ir, #name::#key, __sizes);
        };
    }
    match (field.kind, field.arity) {
        (Kind::Property, _) => {
            let key = field.key();
            let attr = field.to_attr(&variable, quote!(__ir));
            quote! {
                let #variable = #attr;
                __state.set_property(__ir, #name::#key, #Private::Stored(#variable));
            }
        }
        (Kind::Region, _) | (_, Arity::One) => TokenStream::new(),
        (_, Arity::Optional) => quote!(let #variable = #variable.as_slice();),
        (_, Arity::Variadic) => quote!(let #variable = #variable.as_ref();),
    }
}

/// Defines the variable of the result that `rule` gives.
fn infer_result(op: &Declaration, rule: &Rule) -> TokenStream {
    let target = variable(&op.fields[rule.target]);
    if let Some(function) = &rule.function {
        let sources = rule.sources.iter().map(|&source| types_of(op, &op.fields[source]));
        return quote!(let #target = #function(__ir #(, #sources)*););
    }
    let source = &op.fields[rule.sources[0]];
    let types = types_of(op, source);
    if rule.is_pairwise(op) && source.kind == Kind::Result {
        // The other result still needs its list.
        quote!(let #target = &#types;)
    } else {
        quote!(let #target = #types;)
    }
}

/// The expression for the type of `field`, or for its list of types.
fn types_of(op: &Declaration, field: &Field) -> TokenStream {
    let variable = variable(field);
    match field.kind {
        Kind::Result => quote!(#variable),
        Kind::Operand if field.arity == Arity::One => quote!(#variable.ty(__ir)),
        Kind::Operand => quote!(#Private::types_of(__ir, &#variable)),
        _ => {
            let name = &op.name;
            let index = field.index;
            let attr = match &field.notes.default {
                Some(default) => field.to_attr(default, quote!(__ir)),
                None => quote!(#variable),
            };
            quote!(#Private::held_type::<#name>(__ir, __state.loc(), #index, #attr)?)
        }
    }
}

fn add_to_state(field: &Field) -> TokenStream {
    let variable = variable(field);
    let is_one = field.arity == Arity::One;
    let items = if is_one { quote!([#variable]) } else { quote!(#variable.iter().copied()) };
    match field.kind {
        Kind::Operand => quote!(__state.add_operands(#items);),
        Kind::Result => quote!(__state.add_results(#items);),
        Kind::Successor => quote!(__state.add_successors(#items);),
        Kind::Region if is_one => quote!(__state.add_empty_regions(1);),
        Kind::Region => quote!(__state.add_empty_regions(#variable);),
        Kind::Property => TokenStream::new(),
    }
}

/// Stores the size of each field of `kind`.
fn set_segments(op: &Declaration, kind: Kind) -> TokenStream {
    let sizes = op.of_kind(kind).map(|field| {
        let variable = variable(field);
        if field.arity == Arity::One { quote!(1) } else { quote!(#variable.len()) }
    });
    let method = format_ident!("set_{}_segments", kind.noun());
    quote!(__state.#method(__ir, &[#(#sizes),*]);)
}
