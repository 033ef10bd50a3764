//! The arguments from which an op is built.
//!
//! Each op gets a private trait `NameArguments<Args>`, which it implements for its tuple and which
//! `DeclaredBuilder` connects to `BuildArgs`. A wrong tuple then fails on that trait, whose error
//! shows the right one.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::builder_body::{self, variable};
use super::model::{Arity, Declaration, Field, Kind};
use super::types::{Rule, infer};
use crate::rust_types::{type_name, unwrap_type};
use crate::tokens::Private;

pub(super) fn expand(op: &Declaration, rules: &[Rule]) -> TokenStream {
    let name = &op.name;
    let trait_name = format_ident!("{name}Arguments");
    if op.options.has("no_builder") {
        let advice = format!("pass a type that implements `BuildArgs<{name}>`");
        let items = arguments_trait(op, &trait_name, &advice);
        return quote!(const _: () = { #items };);
    }

    let inference = result_inference(op, rules);
    let mut arguments = Vec::new();
    if inference.is_empty() {
        arguments.extend(op.of_kind(Kind::Result));
    }
    arguments.extend(op.fields.iter().filter(|field| is_argument(op, field)));

    let tuple = describe_tuple(&arguments);
    let mut items = arguments_trait(op, &trait_name, &format!("expected `{tuple}`"));
    let body = builder_body::expand(op, &arguments, &inference);
    items.extend(tuple_impl(name, &trait_name, &arguments, &body));
    if let [only] = arguments[..] {
        items.extend(lone_argument_impls(name, &trait_name, only));
    }
    let doc = format!("The builder takes `{tuple}`.");
    quote! {
        #[doc = #doc]
        impl #name {}

        const _: () = { #items };
    }
}

/// The rules that give all the result types, or none if the builder must be given them.
fn result_inference(op: &Declaration, rules: &[Rule]) -> Vec<Rule> {
    let mut known: Vec<bool> = op.fields.iter().map(|field| field.kind != Kind::Result).collect();
    let inference = infer(op, rules, &mut known);
    if known.contains(&false) { Vec::new() } else { inference }
}

/// Whether the builder takes `field` after the result types.
fn is_argument(op: &Declaration, field: &Field) -> bool {
    match field.kind {
        Kind::Operand | Kind::Successor => true,
        Kind::Result => false,
        Kind::Region => field.arity == Arity::Variadic,
        Kind::Property => {
            let splits = |other: &Field| other.notes.split_by.as_ref() == Some(&field.ident);
            !field.may_be_omitted() && !op.fields.iter().any(splits)
        }
    }
}

/// The trait, whose error gives `advice`, and its connection to `BuildArgs`.
fn arguments_trait(op: &Declaration, trait_name: &Ident, advice: &str) -> TokenStream {
    let name = &op.name;
    let message = format!("`{name}` cannot be built from `{{Args}}`");
    // In the attribute, a brace starts a placeholder.
    let label = advice.replace('{', "{{").replace('}', "}}");
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = #label)]
        trait #trait_name<Args> {
            #[track_caller]
            fn fill(
                args: Args,
                ir: &#Private::Ir,
                state: &mut #Private::OperationState,
                checks_inputs: bool,
            ) -> #Private::Result<()>;
        }

        impl<__Args> #Private::DeclaredBuilder<__Args> for #name where Self: #trait_name<__Args> {
            #[track_caller]
            fn fill_from(args: __Args, ir: &#Private::Ir, state: &mut #Private::OperationState) {
                #Private::expect_built(<Self as #trait_name<__Args>>::fill(args, ir, state, false));
            }

            #[track_caller]
            fn try_fill_from(
                args: __Args,
                ir: &#Private::Ir,
                state: &mut #Private::OperationState,
            ) -> #Private::Result<()> {
                <Self as #trait_name<__Args>>::fill(args, ir, state, true)
            }
        }
    }
}

/// The arguments as the user reads them, such as `(callee: SymbolRef, inputs: &[Value])`.
fn describe_tuple(arguments: &[&Field]) -> String {
    let describe = |field: &&Field| format!("{}: {}", field.name(), describe_type(field));
    let described: Vec<_> = arguments.iter().map(describe).collect();
    format!("({})", described.join(", "))
}

fn describe_type(field: &Field) -> String {
    let item = handle_name(field);
    match (field.kind, field.arity) {
        (Kind::Property, _) => field.ty.to_token_stream().to_string().replace(' ', ""),
        (Kind::Region, _) => "usize".into(),
        (_, Arity::One) => item.to_string(),
        (_, Arity::Optional) => format!("Option<{item}>"),
        (_, Arity::Variadic) if field.notes.split_by.is_some() => format!("&[&[{item}]]"),
        (_, Arity::Variadic) => format!("&[{item}]"),
    }
}

/// The type that the builder takes for one result, successor or operand.
fn handle_name(field: &Field) -> Ident {
    match field.kind {
        Kind::Result => format_ident!("Type"),
        Kind::Successor => format_ident!("Block"),
        _ => format_ident!("Value"),
    }
}

fn tuple_impl(
    op_name: &Ident,
    trait_name: &Ident,
    arguments: &[&Field],
    body: &TokenStream,
) -> TokenStream {
    let mut generics = Vec::new();
    let mut types = Vec::new();
    for field in arguments {
        match argument_type(field) {
            ArgumentType::Exactly(ty) => types.push(ty),
            ArgumentType::AnyWith(bound) => {
                let parameter = format_ident!("__Argument{}", field.position);
                generics.push(quote!(#parameter: #bound));
                types.push(quote!(#parameter));
            }
        }
    }
    let tuple = quote!((#(#types,)*));
    let variables = arguments.iter().map(|field| variable(field));
    quote! {
        impl<#(#generics),*> #trait_name<#tuple> for #op_name {
            fn fill(
                __args: #tuple,
                __ir: &#Private::Ir,
                __state: &mut #Private::OperationState,
                __checks_inputs: bool,
            ) -> #Private::Result<()> {
                let (#(#variables,)*) = __args;
                #body
                ::core::result::Result::Ok(())
            }
        }
    }
}

enum ArgumentType {
    Exactly(TokenStream),
    /// Any type that has this trait.
    AnyWith(TokenStream),
}

fn argument_type(field: &Field) -> ArgumentType {
    use ArgumentType::{AnyWith, Exactly};

    let ty = &field.ty;
    let item = handle_name(field);
    let list = quote!(::core::convert::AsRef<[#Private::#item]>);
    match (field.kind, field.arity) {
        (Kind::Property, _) => AnyWith(quote!(#Private::IntoProperty<#ty>)),
        (Kind::Region, _) => Exactly(quote!(usize)),
        (_, Arity::One) => Exactly(quote!(#Private::#item)),
        (_, Arity::Optional) => Exactly(quote!(::core::option::Option<#Private::#item>)),
        (_, Arity::Variadic) if field.notes.split_by.is_some() => {
            AnyWith(quote!(::core::iter::IntoIterator<Item: #list>))
        }
        (_, Arity::Variadic) => AnyWith(list),
    }
}

/// Lets `field` be passed without a tuple. A blanket impl would overlap with that of the tuple, so
/// each usual type gets its own.
fn lone_argument_impls(op_name: &Ident, trait_name: &Ident, field: &Field) -> TokenStream {
    let target = quote!(#trait_name for #op_name);
    let types = match argument_type(field) {
        ArgumentType::Exactly(ty) => vec![ty],
        _ if field.kind == Kind::Property => usual_property_types(field),
        _ if field.notes.split_by.is_some() => Vec::new(),
        _ => {
            let item = handle_name(field);
            return quote!(#Private::lone_argument!(#target, list of #Private::#item););
        }
    };
    types.iter().map(|ty| quote!(#Private::lone_argument!(#target, [] #ty);)).collect()
}

/// The type of a property, and the usual types that convert to it.
fn usual_property_types(field: &Field) -> Vec<TokenStream> {
    let ty = &field.ty;
    let mut types = vec![quote!(#ty)];
    match type_name(ty).as_deref() {
        Some("TypedAttr" | "Dict") => types.push(quote!(#Private::Attr)),
        Some("SymbolRef") => types.extend([quote!(#Private::Attr), quote!(&str)]),
        Some("Ident" | "String") => types.push(quote!(&str)),
        Some("SymbolName" | "FlatSymbolRef") => {
            types.extend([quote!(&str), quote!(#Private::Ident)])
        }
        _ => types.extend(unwrap_type(ty, "Flags").map(ToTokens::to_token_stream)),
    }
    types
}
