//! The `BuildArgs` impls.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::model::{Arity, Declaration, Field, Kind};
use super::types::{Rule, infer};
use crate::support::{Private, type_name, unwrap_type};

pub(super) fn expand(op: &Declaration, rules: &[Rule]) -> TokenStream {
    if op.options.has("no_builder") {
        return TokenStream::new();
    }
    let mut known: Vec<bool> = op.fields.iter().map(|field| field.kind != Kind::Result).collect();
    let mut inferred = infer(op, rules, &mut known);
    if known.contains(&false) {
        inferred.clear();
    }
    let given_results = op.of_kind(Kind::Result).filter(|_| inferred.is_empty());
    let arguments: Vec<&Field> =
        given_results.chain(op.fields.iter().filter(|it| is_argument(op, it))).collect();

    let name = &op.name;
    let body = fill(op, &arguments, &inferred);
    let names = arguments.iter().map(|field| local(field));
    let (generics, types): (Vec<_>, Vec<_>) =
        arguments.iter().map(|field| argument_type(field)).unzip();
    let generics = generics.iter().flatten();
    let mut impls = quote! {
        #[automatically_derived]
        impl<#(#generics),*> #Private::BuildArgs<#name> for (#(#types,)*) {
            #[inline]
            #[track_caller]
            fn fill(self, __ir: &#Private::Ir, __state: &mut #Private::OperationState) {
                let (#(#names,)*) = self;
                #body
            }
        }
    };
    // The orphan rule forbids a blanket impl, so a lone argument gets one for each usual type.
    if let [field] = arguments[..] {
        let item = handle(field);
        impls.extend(match field.kind {
            Kind::Property => {
                let types = property_stand_ins(field);
                quote!(#(::regionir::__private::lone_argument!(#name, [] #types);)*)
            }
            Kind::Region => quote!(#Private::lone_argument!(#name, [] usize);),
            _ if field.notes.split_by.is_some() => TokenStream::new(),
            _ if field.arity == Arity::Variadic => {
                quote!(#Private::lone_argument!(#name, list of #item);)
            }
            _ => quote!(#(::regionir::__private::lone_argument!(#name, [] #types);)*),
        });
    }
    impls
}

fn is_argument(op: &Declaration, field: &Field) -> bool {
    match field.kind {
        Kind::Operand | Kind::Successor => true,
        Kind::Result => false,
        Kind::Region => field.arity == Arity::Variadic,
        Kind::Property => {
            !field.may_be_absent()
                && !op.fields.iter().any(|it| it.notes.split_by.as_ref() == Some(&field.ident))
        }
    }
}

fn local(field: &Field) -> Ident {
    format_ident!("__{}{}", field.kind.noun(), field.index)
}

fn handle(field: &Field) -> TokenStream {
    match field.kind {
        Kind::Result => quote!(#Private::Type),
        Kind::Successor => quote!(#Private::Block),
        _ => quote!(#Private::Value),
    }
}

/// The type parameter that an argument needs, if any, and its type.
fn argument_type(field: &Field) -> (Option<TokenStream>, TokenStream) {
    let item = handle(field);
    let ty = &field.ty;
    let bound = match (field.kind, field.arity) {
        (Kind::Property, _) => quote!(#Private::IntoProperty<#ty>),
        (Kind::Region, _) => return (None, quote!(usize)),
        (_, Arity::One) => return (None, item),
        (_, Arity::Optional) => return (None, quote!(::core::option::Option<#item>)),
        _ if field.notes.split_by.is_some() => {
            quote!(::core::iter::IntoIterator<Item: ::core::convert::AsRef<[#item]>>)
        }
        _ => quote!(::core::convert::AsRef<[#item]>),
    };
    let parameter = format_ident!("{}{}", field.kind.noun().to_uppercase(), field.index);
    (Some(quote!(#parameter: #bound)), quote!(#parameter))
}

fn property_stand_ins(field: &Field) -> Vec<TokenStream> {
    let ty = &field.ty;
    let others = match type_name(ty).as_deref() {
        Some("TypedAttr" | "Dict") => vec![quote!(#Private::Attr)],
        Some("SymbolRef") => vec![quote!(#Private::Attr), quote!(&str)],
        Some("Ident" | "String") => vec![quote!(&str)],
        Some("SymbolName" | "FlatSymbolRef") => vec![quote!(&str), quote!(#Private::Ident)],
        _ => unwrap_type(ty, "Flags").map(|flag| quote!(#flag)).into_iter().collect(),
    };
    [quote!(#ty)].into_iter().chain(others).collect()
}

fn fill(op: &Declaration, arguments: &[&Field], inferred: &[Rule]) -> TokenStream {
    let name = &op.name;
    let mut body = TokenStream::new();
    // First each list becomes a slice, and each property an attribute.
    for field in arguments {
        let local = local(field);
        let ty = &field.ty;
        let key = field.key();
        body.extend(match (field.kind, field.arity, op.sizes_of(field).map(Field::key)) {
            (Kind::Property, ..) => quote! {
                let #local = #Private::IntoProperty::<#ty>::into_property(#local, __ir);
                __state.set_property(__ir, #name::#key, #Private::Stored(#local));
            },
            (Kind::Region, ..) | (_, Arity::One, _) => continue,
            (_, Arity::Optional, _) => quote!(let #local = #local.as_slice();),
            (.., None) => quote!(let #local = #local.as_ref();),
            (.., Some(sizes)) => quote! {
                let (#local, __sizes) = #Private::join(#local);
                __state.set_property(__ir, #name::#sizes, __sizes);
            },
        });
    }
    body.extend(inferred.iter().map(|rule| infer_result(op, rule)));
    for field in &op.fields {
        let local = local(field);
        let is_one = field.arity == Arity::One;
        let items = if is_one { quote!([#local]) } else { quote!(#local.iter().copied()) };
        body.extend(match field.kind {
            Kind::Operand => quote!(__state.add_operands(#items);),
            Kind::Result => quote!(__state.add_results(#items);),
            Kind::Successor => quote!(__state.add_successors(#items);),
            Kind::Region if is_one => quote!(__state.add_empty_regions(1);),
            Kind::Region => quote!(__state.add_empty_regions(#local);),
            Kind::Property => continue,
        });
    }
    for (kind, _) in op.segment_properties() {
        let sizes = op.of_kind(kind).map(|field| (field.arity, local(field)));
        let sizes = sizes.map(
            |(arity, local)| if arity == Arity::One { quote!(1) } else { quote!(#local.len()) },
        );
        let set = format_ident!("set_{}_segments", kind.noun());
        body.extend(quote!(__state.#set(__ir, &[#(#sizes),*]);));
    }
    body
}

fn infer_result(op: &Declaration, rule: &Rule) -> TokenStream {
    let name = &op.name;
    let mut sources = rule.sources.iter().map(|&source| {
        let field = &op.fields[source];
        let local = local(field);
        let index = field.index;
        let ty = &field.ty;
        match (field.kind, &field.notes.default) {
            (Kind::Result, _) => quote!(#local),
            (Kind::Operand, _) if field.arity == Arity::One => quote!(#local.ty(__ir)),
            (Kind::Operand, _) => quote!(#Private::types_of(__ir, &#local)),
            (_, Some(default)) => {
                quote!(#Private::held_type::<#name>(__ir, #index, #Private::IntoProperty::<#ty>::into_property(#default, __ir)))
            }
            (_, None) => quote!(#Private::held_type::<#name>(__ir, #index, #local)),
        }
    });
    let target = local(&op.fields[rule.target]);
    let types = match &rule.function {
        Some(function) => quote!(#function(__ir #(, #sources)*)),
        None if rule.is_pairwise(op) && op.fields[rule.sources[0]].kind == Kind::Result => {
            quote!(&#(#sources)*)
        }
        None => sources.next().unwrap_or_default(),
    };
    quote!(let #target = #types;)
}
