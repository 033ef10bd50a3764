//! The `DeclaredOp` impl, which holds the declaration as data.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, LitStr, Path};

use super::model::{Arity, Declaration, Field, Kind};
use super::options::Options;
use super::types::{Rule, fixed_type};
use crate::tokens::{Private, reported_at, some};

/// `format` is the compiled format, if there is one, and `attributes` are those on the struct.
pub(super) fn expand(
    op: &Declaration,
    rules: &[Rule],
    format: Option<TokenStream>,
    attributes: &[Attribute],
) -> TokenStream {
    let name = &op.name;
    let text_name = &op.options.name;
    let summary = summary(attributes);
    let traits = traits(&op.options);
    let default_dialect = op.options.default_dialect.iter().map(some);
    let lists = lists(op, rules);
    let hooks = hooks(op, format);
    let interfaces = interfaces_method(&op.options.interfaces);
    quote! {
        #[automatically_derived]
        impl #Private::DeclaredOp for #name {
            const NAME: &'static str = #text_name;
            const SCHEMA: &'static #Private::OpSchema = &{
                let mut __schema = #Private::OpSchema::new(#text_name);
                __schema.summary = #summary;
                __schema.traits = #traits;
                #(__schema.default_dialect = #default_dialect;)*
                #lists
                #hooks
                __schema
            };
            #interfaces
        }
    }
}

/// The first paragraph of the doc comment. It is an expression, as a macro may have written the lines.
fn summary(attributes: &[Attribute]) -> TokenStream {
    let mut lines = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("doc")) {
        let Ok(doc) = attribute.meta.require_name_value() else { continue };
        let expression = doc.value.to_token_stream();
        match syn::parse2::<LitStr>(expression.clone()) {
            Ok(line) if line.value().trim().is_empty() => break,
            Ok(line) => lines.push(line.value().trim().to_token_stream()),
            Err(_) => lines.push(expression),
        }
    }
    let first = lines.first();
    let rest = lines.iter().skip(1);
    quote!(::core::concat!(#first #(, " ", #rest)*))
}

fn traits(options: &Options) -> TokenStream {
    let mut traits = quote!(#Private::Traits::NONE);
    for word in &options.traits {
        traits.extend(quote!(.union(#Private::TraitOption::#word)));
    }
    traits
}

/// The statements that set the lists of the schema.
fn lists(op: &Declaration, rules: &[Rule]) -> TokenStream {
    let values = |kind| op.of_kind(kind).map(|field| value_schema(op, field));
    let segments = op.segment_properties().map(|(kind, name)| segments_schema(op, kind, name));
    let properties = op.of_kind(Kind::Property).map(property_schema).chain(segments);
    TokenStream::from_iter([
        set_list(quote!(operands), values(Kind::Operand)),
        set_list(quote!(results), values(Kind::Result)),
        set_list(quote!(properties), properties),
        set_list(quote!(regions), op.of_kind(Kind::Region).map(region_schema)),
        set_list(quote!(successors), op.of_kind(Kind::Successor).map(successor_schema)),
        set_list(quote!(type_rules), rules.iter().map(|rule| rule.expand(op))),
        set_list(quote!(parents), op.options.parents.iter().map(op_name)),
    ])
}

fn set_list(list: TokenStream, items: impl Iterator<Item = TokenStream>) -> TokenStream {
    let items: Vec<_> = items.collect();
    if items.is_empty() {
        return TokenStream::new();
    }
    quote!(__schema.#list = &const { [#(#items),*] };)
}

/// The name of the op whose struct is `path`.
fn op_name(path: &Path) -> TokenStream {
    quote_spanned!(path.span()=> <#path as #Private::DeclaredOp>::NAME)
}

fn property_schema(field: &Field) -> TokenStream {
    let name = field.text_name();
    let ty = &field.ty;
    let presence = match &field.notes.default {
        Some(default) => {
            let attr = field.to_attr(default, quote!(__ctx));
            quote!(Default(|__ctx| #attr))
        }
        None if field.arity == Arity::One => quote!(Required),
        None => quote!(Optional),
    };
    let native = field.notes.is_native.then(|| quote!(.native()));
    let upgrade = field.notes.upgrade.as_ref().map(|upgrade| quote!(.with_upgrade(#upgrade)));
    quote!(#Private::PropertySchema::of::<#ty>(#name, #Private::Presence::#presence) #native #upgrade)
}

/// The property `name`, which holds the sizes of the fields of `kind`.
fn segments_schema(op: &Declaration, kind: Kind, name: &str) -> TokenStream {
    // As in MLIR, sizes that are left out are all zero.
    let count = op.of_kind(kind).count();
    let zeros = quote!(#Private::Presence::Default(|ctx| ctx.i32_array_attr(&[0; #count])));
    quote!(#Private::PropertySchema::of::<::std::vec::Vec<i32>>(#name, #zeros))
}

fn value_schema(op: &Declaration, field: &Field) -> TokenStream {
    let mut settings = Vec::new();
    let constraint = match &field.notes.constraint {
        Some(constraint) => Some(constraint.to_token_stream()),
        None => field.notes.equations.iter().find_map(fixed_type).map(Expr::to_token_stream),
    };
    if let Some(constraint) = constraint {
        let constraint = some(quote!(#Private::Constraint::of::<#constraint>()));
        settings.push(quote!(constraint = #constraint));
    }
    if let Some(sizes) = op.sizes_of(field) {
        let index = some(sizes.index);
        settings.push(quote!(split_by = #index));
    }
    field_schema(quote!(ValueSchema), field, &settings)
}

fn region_schema(field: &Field) -> TokenStream {
    let mut settings = Vec::new();
    if let Some(count) = &field.notes.blocks {
        settings.push(quote!(blocks = #Private::BlockCount::#count));
    }
    if let Some(terminator) = &field.notes.ends_in {
        let name = some(op_name(terminator));
        settings.push(quote!(terminator = #name));
    }
    field_schema(quote!(RegionSchema), field, &settings)
}

fn successor_schema(field: &Field) -> TokenStream {
    field_schema(quote!(SuccessorSchema), field, &[])
}

/// A new `schema_type` for `field`. Each of the `settings` assigns to one of its members.
fn field_schema(schema_type: TokenStream, field: &Field, settings: &[TokenStream]) -> TokenStream {
    let name = field.text_name();
    let arity = match field.arity {
        Arity::One => quote!(One),
        Arity::Optional => quote!(Optional),
        Arity::Variadic => quote!(Variadic),
    };
    let new = quote!(#Private::#schema_type::new(#name, #Private::Arity::#arity));
    if settings.is_empty() {
        return new;
    }
    quote!({ let mut __field = #new; #(__field.#settings;)* __field })
}

/// The statements that set the hooks of the schema.
fn hooks(op: &Declaration, format: Option<TokenStream>) -> TokenStream {
    let options = &op.options;
    let mut settings = Vec::new();
    if let Some(hook) = options.verify.as_ref().map(verify_hook) {
        settings.push(quote!(verify = #hook));
    }
    if let Some(hook) = options.verify_regions.as_ref().map(verify_hook) {
        settings.push(quote!(verify_regions = #hook));
    }
    if let Some(hook) = value_names_hook(op) {
        settings.push(quote!(value_names = #hook));
    }
    if let Some(format) = format {
        settings.push(quote!(syntax = #Private::Syntax::Format(&const { #format })));
    }
    if let Some(word) = options.word("custom_syntax") {
        let syntax = custom_syntax(word.span());
        settings.push(quote!(syntax = #syntax));
    }
    quote!(#(__schema.hooks.#settings;)*)
}

fn verify_hook(function: &Expr) -> TokenStream {
    let call = quote_spanned!(reported_at(function.span())=> (#function)(Self(__op), __ir));
    some(quote!(|__op, __ir| #call))
}

/// The hook that applies each `#[hint]` and then calls the user's `value_names`, if there are any.
fn value_names_hook(op: &Declaration) -> Option<TokenStream> {
    let mut body = TokenStream::new();
    for Field { index, notes, .. } in op.of_kind(Kind::Result) {
        if let Some(hint) = &notes.hint {
            body.extend(quote! {
                __op.result_group(__ir, #index).take(1).for_each(|result| __name(result, #hint));
            });
        }
    }
    if let Some(function) = &op.options.value_names {
        let span = reported_at(function.span());
        body.extend(quote_spanned!(span=> (#function)(Self(__op), __ir, __name);));
    }
    if body.is_empty() { None } else { Some(some(quote!(|__op, __ir, __name| { #body }))) }
}

/// The `Syntax` that calls the user's `parse` and `print`. If they are missing, the error is at `span`.
fn custom_syntax(span: Span) -> TokenStream {
    let functions = quote_spanned! {reported_at(span)=>
        parse: Self::parse,
        print: |op, p| Self::print(Self(op), p)
    };
    quote!(#Private::Syntax::Custom { #functions })
}

fn interfaces_method(interfaces: &[Path]) -> TokenStream {
    if interfaces.is_empty() {
        return TokenStream::new();
    }
    let statements = interfaces.iter().map(|interface| {
        quote_spanned! {reported_at(interface.span())=>
            __interfaces.add::<dyn #interface>(|op| ::std::boxed::Box::new(op));
        }
    });
    quote!(fn interfaces(__interfaces: &mut #Private::Interfaces<Self>) { #(#statements)* })
}
