//! The `DeclaredOp` impl, which holds the declaration as data.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::model::{Arity, Declaration, Field, Kind};
use super::types::{Rule, fixed_type};
use crate::support::{Private, at};

pub(super) fn expand(
    op: &Declaration,
    rules: &[Rule],
    format: Option<TokenStream>,
    summary: TokenStream,
) -> TokenStream {
    let name = &op.name;
    let options = &op.options;
    // As in MLIR, sizes that are left out are all zero.
    let segments = op.segment_properties().map(|(kind, name)| {
        let count = op.of_kind(kind).count();
        let zeros = quote!(#Private::Presence::Default(|ctx| ctx.i32_array_attr(&[0; #count])));
        quote!(#Private::PropertySchema::of::<::std::vec::Vec<i32>>(#name, #zeros))
    });
    let fields = |kind| op.of_kind(kind).map(|field| describe(op, field));
    let parents = options
        .parents
        .iter()
        .map(|it| quote_spanned!(it.span()=> <#it as #Private::DeclaredOp>::NAME));
    let lists: [(_, Vec<_>); 7] = [
        (quote!(operands), fields(Kind::Operand).collect()),
        (quote!(results), fields(Kind::Result).collect()),
        (quote!(properties), fields(Kind::Property).chain(segments).collect()),
        (quote!(regions), fields(Kind::Region).collect()),
        (quote!(successors), fields(Kind::Successor).collect()),
        (quote!(type_rules), rules.iter().map(|rule| rule.expand(op)).collect()),
        (quote!(parents), parents.collect()),
    ];
    let lists = lists.iter().filter(|(_, items)| !items.is_empty());
    let lists = lists.map(|(list, items)| quote!(__schema.#list = &const { [#(#items),*] };));
    let text = &options.name;
    let traits = options.traits();
    let default_dialect = options.default_dialect.iter();
    let hooks = hooks(op, format);
    let interfaces = (!options.interfaces.is_empty()).then(|| {
        let added = options.interfaces.iter().map(|it| {
            quote_spanned!(at(it.span())=> __interfaces.add::<dyn #it>(|op| ::std::boxed::Box::new(op));)
        });
        quote!(fn interfaces(__interfaces: &mut #Private::Interfaces<Self>) { #(#added)* })
    });
    quote! {
        #[automatically_derived]
        impl #Private::DeclaredOp for #name {
            const NAME: &'static str = #text;
            const SCHEMA: &'static #Private::OpSchema = &{
                let mut __schema = #Private::OpSchema::new(#text);
                __schema.summary = #summary;
                __schema.traits = #Private::Traits::NONE #(.union(::regionir::__private::Traits::#traits))*;
                #(__schema.default_dialect = ::core::option::Option::Some(#default_dialect);)*
                #(#lists)*
                #hooks
                __schema
            };
            #interfaces
        }
    }
}

fn describe(op: &Declaration, field: &Field) -> TokenStream {
    let name = field.text_name();
    let notes = &field.notes;
    let ty = &field.ty;
    let arity = match field.arity {
        Arity::One => quote!(#Private::Arity::One),
        Arity::Optional => quote!(#Private::Arity::Optional),
        Arity::Variadic => quote!(#Private::Arity::Variadic),
    };
    let mut settings = Vec::new();
    let new = match field.kind {
        Kind::Property => {
            let presence = match &notes.default {
                Some(value) => {
                    quote!(Default(|__ctx| #Private::IntoProperty::<#ty>::into_property(#value, __ctx)))
                }
                None if field.arity == Arity::One => quote!(Required),
                None => quote!(Optional),
            };
            return quote!(#Private::PropertySchema::of::<#ty>(#name, #Private::Presence::#presence));
        }
        Kind::Operand | Kind::Result => {
            let fixed = notes.equations.iter().find_map(fixed_type).map(|it| quote!(#it));
            let constraint = notes.constraint.as_ref().map(|it| quote!(#it)).or(fixed);
            settings.extend(constraint.map(|it| quote!(constraint = ::core::option::Option::Some(#Private::Constraint::of::<#it>()))));
            settings.extend(op.sizes_of(field).map(
                |Field { index, .. }| quote!(split_by = ::core::option::Option::Some(#index)),
            ));
            quote!(#Private::ValueSchema::new(#name, #arity))
        }
        Kind::Region => {
            settings.extend(
                notes.blocks.iter().map(|count| quote!(blocks = #Private::BlockCount::#count)),
            );
            let terminator = notes
                .ends_in
                .iter()
                .map(|it| quote_spanned!(it.span()=> <#it as #Private::DeclaredOp>::NAME));
            settings.extend(
                terminator.map(|name| quote!(terminator = ::core::option::Option::Some(#name))),
            );
            quote!(#Private::RegionSchema::new(#name, #arity))
        }
        Kind::Successor => quote!(#Private::SuccessorSchema::new(#name, #arity)),
    };
    if settings.is_empty() {
        new
    } else {
        quote!({ let mut __field = #new; #(__field.#settings;)* __field })
    }
}

fn hooks(op: &Declaration, format: Option<TokenStream>) -> TokenStream {
    let options = &op.options;
    let mut hooks = TokenStream::new();
    for (hook, check) in
        [(quote!(verify), &options.verify), (quote!(verify_regions), &options.verify_regions)]
    {
        let Some(check) = check else { continue };
        let call = quote_spanned!(at(check.span())=> (#check)(Self(__op), __ir));
        hooks.extend(
            quote!(__schema.hooks.#hook = ::core::option::Option::Some(|__op, __ir| #call);),
        );
    }
    let hinted =
        op.fields.iter().filter_map(|field| Some((field.index, field.notes.hint.as_ref()?)));
    let hints = hinted.map(|(group, hint)| quote!(__op.result_group(__ir, #group).take(1).for_each(|it| __name(it, #hint));));
    let own_names = options
        .value_names
        .iter()
        .map(|it| quote_spanned!(at(it.span())=> (#it)(Self(__op), __ir, __name);));
    let names: Vec<_> = hints.chain(own_names).collect();
    if !names.is_empty() {
        hooks.extend(quote!(__schema.hooks.value_names = ::core::option::Option::Some(|__op, __ir, __name| { #(#names)* });));
    }
    if let Some(format) = format {
        hooks.extend(quote!(__schema.hooks.syntax = #Private::Syntax::Format(&const { #format });));
    }
    if let Some(word) = options.word("custom_syntax") {
        let functions = quote_spanned!(at(word.span())=> parse: Self::parse, print: |op, p| Self::print(Self(op), p));
        hooks.extend(quote!(__schema.hooks.syntax = #Private::Syntax::Custom { #functions };));
    }
    hooks
}
