//! Reading the fields of a declaration, and the attributes on them.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, ItemStruct, Result, Token, Type};

use super::model::{Arity, Declaration, Field, Kind, Notes};
use super::options::Options;
use crate::defaults::default_value;
use crate::errors::{fail, unknown};
use crate::rust_types::{type_name, unwrap_type};

const ATTRIBUTES: &[&str] = &[
    "ty", "infer", "split_by", "hint", "blocks", "ends_in", "default", "fallback", "rename",
    "native", "upgrade",
];

pub(super) fn read_declaration(options: Options, item: &ItemStruct) -> Result<Declaration> {
    if !item.generics.params.is_empty() {
        return fail(&item.generics, "an op cannot be generic: remove the parameters");
    }
    let mut fields = Vec::new();
    for field in &item.fields {
        fields.push(read_field(field, &fields)?);
    }
    Ok(Declaration { name: item.ident.clone(), visibility: item.vis.clone(), options, fields })
}

fn read_field(written: &syn::Field, earlier: &[Field]) -> Result<Field> {
    let Some(ident) = written.ident.clone() else {
        return fail(written, "an op's fields need names: write `struct Name { field: Operand }`");
    };
    let (ty, arity) = split_arity(&written.ty);
    check_type(&written.ty, ty, arity)?;
    let kind = kind_of(ty);
    let is_flag = type_name(ty).is_some_and(|name| name == "Unit");
    let mut field = Field {
        ident,
        docs: Vec::new(),
        kind,
        position: earlier.len(),
        index: earlier.iter().filter(|other| other.kind == kind).count(),
        arity: if is_flag { Arity::Optional } else { arity },
        ty: ty.clone(),
        is_flag,
        notes: Notes::default(),
    };
    for attribute in &written.attrs {
        read_attribute(&mut field, attribute)?;
    }
    Ok(field)
}

fn kind_of(ty: &Type) -> Kind {
    match type_name(ty).as_deref() {
        Some("Operand") => Kind::Operand,
        Some("OpResult") => Kind::Result,
        Some("Region") => Kind::Region,
        Some("Successor") => Kind::Successor,
        _ => Kind::Property,
    }
}

/// Takes off the `Option` or `Vec` that gives the arity. The `Vec` of a property is part of its type.
fn split_arity(ty: &Type) -> (&Type, Arity) {
    if let Some(inner) = unwrap_type(ty, "Option") {
        return (inner, Arity::Optional);
    }
    match unwrap_type(ty, "Vec") {
        Some(inner) if kind_of(inner) != Kind::Property => (inner, Arity::Variadic),
        _ => (ty, Arity::One),
    }
}

/// Refuses the types that look right but are not. `inner` is `written` without its arity.
fn check_type(written: &Type, inner: &Type, arity: Arity) -> Result<()> {
    let item = unwrap_type(inner, "Vec").unwrap_or(inner);
    let is_optional = arity == Arity::Optional;
    match type_name(item).as_deref() {
        Some("Value") => fail(inner, "say which way the value goes: write `Operand` or `OpResult`"),
        Some("Block") => {
            fail(inner, "a block that the op branches to is a `Successor`: write that")
        }
        Some("Region") if is_optional => fail(
            written,
            "a region is always there: write `Region`, and `#[blocks(..=1)]` to let it be empty",
        ),
        Some("Successor") if is_optional => {
            fail(written, "a successor cannot be optional: write `Vec<Successor>`")
        }
        _ => Ok(()),
    }
}

fn read_attribute(field: &mut Field, attribute: &Attribute) -> Result<()> {
    let word = attribute.path().to_token_stream().to_string();
    if matches!(word.as_str(), "doc" | "deprecated" | "allow") {
        field.docs.push(attribute.clone());
        return Ok(());
    }
    if let Some(problem) = placement_problem(field, &word) {
        return fail(attribute.path(), problem);
    }
    let notes = &mut field.notes;
    match word.as_str() {
        "ty" => attribute.parse_args_with(|input: ParseStream<'_>| read_types(field, input)),
        "infer" => set_once(&mut notes.infer, attribute.parse_args()?, attribute),
        "split_by" => set_once(&mut notes.split_by, attribute.parse_args()?, attribute),
        "hint" => set_once(&mut notes.hint, attribute.parse_args()?, attribute),
        "blocks" => set_once(&mut notes.blocks, block_count(attribute)?, attribute),
        "ends_in" => set_once(&mut notes.ends_in, attribute.parse_args()?, attribute),
        "default" => set_once(&mut notes.default, default_value(attribute, &field.ty)?, attribute),
        "fallback" => set_once(&mut notes.fallback, attribute.parse_args()?, attribute),
        "rename" => set_once(&mut notes.rename, attribute.parse_args()?, attribute),
        "upgrade" => set_once(&mut notes.upgrade, attribute.parse_args()?, attribute),
        "native" => attribute.meta.require_path_only().map(|_| notes.is_native = true),
        _ => fail(attribute.path(), unknown("field attribute", &word, ATTRIBUTES)),
    }
}

/// Why the attribute `word` does not belong on `field`, if it does not.
fn placement_problem(field: &Field, word: &str) -> Option<String> {
    let kind = field.kind;
    let only_for =
        |owner: &str| format!("`#[{word}]` is for {owner}: remove it from this {}", kind.noun());
    Some(match word {
        "ty" if matches!(kind, Kind::Region | Kind::Successor) => {
            only_for("an operand, a result or a property")
        }
        "infer" if !kind.is_value() => only_for("an operand or a result"),
        "split_by" if kind != Kind::Operand => only_for("a `Vec<Operand>`"),
        "hint" if kind != Kind::Result => only_for("a result"),
        "blocks" | "ends_in" if kind != Kind::Region => only_for("a region"),
        "default" | "rename" | "native" | "upgrade" if kind != Kind::Property => {
            only_for("a property")
        }
        "fallback" if kind != Kind::Property => only_for("an optional property"),
        "default" if field.arity != Arity::One => "a property with a default is always there: \
             drop the `Option`, or use `#[fallback(...)]`"
            .into(),
        "fallback" if field.arity == Arity::One || field.is_flag => {
            "a fallback is for a property that may be absent: \
             make it an `Option`, or use `#[default(...)]`"
                .into()
        }
        _ => return None,
    })
}

fn set_once<T>(note: &mut Option<T>, value: T, attribute: &Attribute) -> Result<()> {
    if note.is_some() {
        let word = attribute.path().to_token_stream();
        return fail(&word, format!("`#[{word}]` is given twice: remove one"));
    }
    *note = Some(value);
    Ok(())
}

/// Reads the arguments of `#[ty(...)]`.
fn read_types(field: &mut Field, input: ParseStream<'_>) -> Result<()> {
    loop {
        if input.parse::<Token![=]>().is_ok() {
            field.notes.equations.push(input.parse()?);
        } else if input.parse::<Token![~]>().is_ok() {
            input.parse::<Token![=]>()?;
            field.notes.loose_equations.push(input.parse()?);
        } else {
            set_constraint(field, input.parse()?)?;
        }
        if input.is_empty() {
            return Ok(());
        }
        input.parse::<Token![,]>()?;
    }
}

fn set_constraint(field: &mut Field, constraint: Type) -> Result<()> {
    let is_like_field =
        type_name(&constraint).is_some_and(|name| name.starts_with(char::is_lowercase));
    let problem = if is_like_field {
        "a constraint is a type such as `I32` or `AnyInteger`: \
         to copy a field's type, write `= field`"
    } else if field.kind == Kind::Property {
        "a property's Rust type is its constraint: write `#[ty(= ...)]`, or remove this"
    } else if field.notes.constraint.is_some() {
        "a field has one constraint: join them in a type that implements `TypeConstraint`"
    } else {
        field.notes.constraint = Some(constraint);
        return Ok(());
    };
    fail(constraint, problem)
}

/// The variant of `BlockCount` that `#[blocks(...)]` names.
fn block_count(attribute: &Attribute) -> Result<Ident> {
    let count = &attribute.meta.require_list()?.tokens;
    let variant = match count.to_string().replace(' ', "").as_str() {
        "1" => "One",
        "..=1" | "0..=1" => "AtMostOne",
        ".." => "Any",
        _ => {
            return fail(count, "write `1`, `..=1` or `..`, and check any other count in `verify`");
        }
    };
    Ok(Ident::new(variant, count.span()))
}
