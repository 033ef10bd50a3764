//! Reading the fields of a declaration, and checking that they fit together.

use proc_macro2::Ident;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Attribute, ItemStruct, Meta, Result, Token, Type};

use super::model::{Arity, Declaration, Field, Kind, Notes};
use super::options::Options;
use crate::support::{fail, type_name, unknown, unwrap_type};

/// The methods that a typed handle gets from `Op`, which an accessor of the same name would hide.
const OP_METHODS: &str = include_str!("op_methods.txt");

/// The attributes of fields, and the kinds of field that each is for.
const ATTRIBUTES: &[(&str, &[Kind], &str)] = &[
    ("ty", &[Kind::Operand, Kind::Result, Kind::Property], "an operand, a result or a property"),
    ("split_by", &[Kind::Operand], "a `Vec<Operand>`"),
    ("hint", &[Kind::Result], "a result"),
    ("blocks", &[Kind::Region], "a region"),
    ("ends_in", &[Kind::Region], "a region"),
    ("default", &[Kind::Property], "a property"),
    ("fallback", &[Kind::Property], "an optional property"),
    ("rename", &[Kind::Property], "a property"),
];

impl Declaration {
    pub(super) fn new(options: Options, item: &ItemStruct) -> Result<Self> {
        if !item.generics.params.is_empty() {
            return fail(&item.generics, "an op cannot be generic: remove the parameters");
        }
        let mut op = Self {
            name: item.ident.clone(),
            visibility: item.vis.clone(),
            options,
            fields: Vec::new(),
        };
        for field in &item.fields {
            let mut field = Field::read(field)?;
            field.index = op.of_kind(field.kind).count();
            op.fields.push(field);
        }
        for (position, field) in op.fields.iter().enumerate() {
            op.check_name(field, &op.fields[..position])?;
            op.check_arity(field)?;
        }
        op.check_traits()?;
        Ok(op)
    }

    fn check_name(&self, field: &Field, earlier: &[Field]) -> Result<()> {
        let name = field.name();
        let is_all_of_its_kind =
            field.arity == Arity::Variadic && self.of_kind(field.kind).count() == 1;
        let means_the_same =
            is_all_of_its_kind && name.strip_suffix('s') == Some(field.kind.noun());
        if !means_the_same && OP_METHODS.split_whitespace().any(|method| method == name) {
            let keep = format!(", and keep its name in text with `#[rename(\"{name}\")]`");
            let keep = if field.kind == Kind::Property { keep.as_str() } else { "" };
            let message = format!(
                "this accessor would hide `Op::{name}`, which means something else: rename the field{keep}"
            );
            return fail(&field.ident, message);
        }
        let both_properties =
            |other: &Field| other.kind == Kind::Property && field.kind == Kind::Property;
        let clashes = |other: &Field| {
            other.name() == name || both_properties(other) && other.text_name() == field.text_name()
        };
        if earlier.iter().any(clashes) {
            return fail(
                &field.ident,
                format!("two fields are called `{}`: rename one", field.text_name()),
            );
        }
        Ok(())
    }

    fn check_arity(&self, field: &Field) -> Result<()> {
        let noun = field.kind.noun();
        let name = field.name();
        let varying = self
            .of_kind(field.kind)
            .take(field.index)
            .find(|it| it.arity != Arity::One)
            .map(Field::name);
        match (field.kind, varying) {
            (Kind::Operand | Kind::Result, Some(first))
                if field.arity != Arity::One && !self.has_segments(field.kind) =>
            {
                let message = format!(
                    "nothing says where `{first}` ends and `{name}` starts: add `{noun}_segments` to `#[op(...)]`"
                );
                return fail(&field.ident, message);
            }
            (Kind::Region | Kind::Successor, Some(first)) => {
                return fail(
                    &field.ident,
                    format!("only the last {noun} may be a `Vec`: put `{name}` before `{first}`"),
                );
            }
            _ => {}
        }
        let Some(sizes) = &field.notes.split_by else { return Ok(()) };
        let is_sizes = |it: &Field| {
            unwrap_type(&it.ty, "Vec").and_then(type_name).is_some_and(|it| it == "i32")
        };
        if field.arity != Arity::Variadic {
            fail(sizes, "only a `Vec<Operand>` can be split: make the field one")
        } else if !self.sizes_of(field).is_some_and(is_sizes) {
            fail(sizes, format!("the sizes need a property: declare `{sizes}: Vec<i32>`"))
        } else {
            Ok(())
        }
    }

    fn check_traits(&self) -> Result<()> {
        let has_one_result = matches!(self.of_kind(Kind::Result).collect::<Vec<_>>()[..], [it] if it.arity == Arity::One);
        let needs = [
            (
                "constant",
                has_one_result && self.of_kind(Kind::Property).next().is_some(),
                "a constant gives its first property as its one result: declare both",
            ),
            (
                "implicit_terminator",
                self.fields.iter().any(|field| field.notes.ends_in.is_some()),
                "say which terminator is implied: put `#[ends_in(YieldOp)]` on a region",
            ),
        ];
        for (word, holds, message) in needs {
            if let Some(word) = self.options.word(word).filter(|_| !holds) {
                return fail(word, message);
            }
        }
        Ok(())
    }
}

fn marker(ty: &Type) -> Option<Kind> {
    match type_name(ty)?.as_str() {
        "Operand" => Some(Kind::Operand),
        "OpResult" => Some(Kind::Result),
        "Region" => Some(Kind::Region),
        "Successor" => Some(Kind::Successor),
        _ => None,
    }
}

impl Field {
    fn read(field: &syn::Field) -> Result<Self> {
        let Some(ident) = field.ident.clone() else {
            return fail(
                field,
                "an op's fields need names: write `struct Name { field: Operand }`",
            );
        };
        let (ty, arity) = match (unwrap_type(&field.ty, "Option"), unwrap_type(&field.ty, "Vec")) {
            (Some(inner), _) => (inner, Arity::Optional),
            (_, Some(inner)) if marker(inner).is_some() => (inner, Arity::Variadic),
            _ => (&field.ty, Arity::One),
        };
        let kind = marker(ty).unwrap_or(Kind::Property);
        match (type_name(unwrap_type(ty, "Vec").unwrap_or(ty)).as_deref(), arity) {
            (Some("Value"), _) => {
                return fail(ty, "say which way the value goes: write `Operand` or `OpResult`");
            }
            (Some("Block"), _) => {
                return fail(ty, "a block that the op branches to is a `Successor`: write that");
            }
            (Some("Region"), Arity::Optional) => {
                return fail(
                    &field.ty,
                    "a region is always there: write `Region`, and `#[blocks(..=1)]` to let it be empty",
                );
            }
            (Some("Successor"), Arity::Optional) => {
                return fail(&field.ty, "a successor cannot be optional: write `Vec<Successor>`");
            }
            _ => {}
        }
        let is_flag = type_name(ty).is_some_and(|name| name == "Unit");
        let arity = if is_flag { Arity::Optional } else { arity };
        let mut this = Self {
            ident,
            docs: Vec::new(),
            kind,
            index: 0,
            arity,
            ty: ty.clone(),
            is_flag,
            notes: Notes::default(),
        };
        field.attrs.iter().try_for_each(|attribute| this.read_attribute(attribute))?;
        Ok(this)
    }

    fn read_attribute(&mut self, attribute: &Attribute) -> Result<()> {
        let path = attribute.path();
        let word = path.to_token_stream().to_string();
        if matches!(word.as_str(), "doc" | "deprecated" | "allow") {
            self.docs.push(attribute.clone());
            return Ok(());
        }
        let Some(&(_, kinds, owner)) = ATTRIBUTES.iter().find(|it| it.0 == word) else {
            return fail(path, unknown("field attribute", &word, ATTRIBUTES.iter().map(|it| it.0)));
        };
        if !kinds.contains(&self.kind) {
            return fail(
                path,
                format!("`#[{word}]` is for {owner}: remove it from this {}", self.kind.noun()),
            );
        }
        let notes = &mut self.notes;
        let was_given = match word.as_str() {
            "ty" => {
                return attribute.parse_args_with(|input: ParseStream<'_>| self.read_types(input));
            }
            "split_by" => notes.split_by.replace(attribute.parse_args()?).is_some(),
            "hint" => notes.hint.replace(attribute.parse_args()?).is_some(),
            "ends_in" => notes.ends_in.replace(attribute.parse_args()?).is_some(),
            "rename" => notes.rename.replace(attribute.parse_args()?).is_some(),
            "blocks" => notes.blocks.replace(block_count(attribute)?).is_some(),
            "default" if self.arity != Arity::One => {
                return fail(
                    path,
                    "a property with a default is always there: drop the `Option`, or use `#[fallback(...)]`",
                );
            }
            "default" => {
                let ty = &self.ty;
                let value = match attribute.meta {
                    Meta::Path(_) => {
                        syn::parse_quote_spanned!(path.span()=> <#ty as ::core::default::Default>::default())
                    }
                    _ => attribute.parse_args()?,
                };
                notes.default.replace(value).is_some()
            }
            _ if self.arity == Arity::One || self.is_flag => {
                return fail(
                    path,
                    "a fallback is for a property that may be absent: make it an `Option`, or use `#[default(...)]`",
                );
            }
            _ => notes.fallback.replace(attribute.parse_args()?).is_some(),
        };
        if was_given {
            fail(path, format!("`#[{word}]` is given twice: remove one"))
        } else {
            Ok(())
        }
    }

    fn read_types(&mut self, input: ParseStream<'_>) -> Result<()> {
        loop {
            if input.parse::<Token![=]>().is_ok() {
                self.notes.equations.push(input.parse()?);
            } else if input.parse::<Token![~]>().is_ok() {
                input.parse::<Token![=]>()?;
                self.notes.loose_equations.push(input.parse()?);
            } else {
                let constraint: Type = input.parse()?;
                if type_name(&constraint).is_some_and(|name| name.starts_with(char::is_lowercase)) {
                    let message = "a constraint is a type such as `I32` or `AnyInteger`: to copy a field's type, write `= field`";
                    return fail(constraint, message);
                } else if self.kind == Kind::Property {
                    return fail(
                        constraint,
                        "a property's Rust type is its constraint: write `#[ty(= ...)]`, or remove this",
                    );
                } else if self.notes.constraint.is_some() {
                    return fail(
                        constraint,
                        "a field has one constraint: join them in a type that implements `TypeConstraint`",
                    );
                }
                self.notes.constraint = Some(constraint);
            }
            if input.is_empty() {
                return Ok(());
            }
            input.parse::<Token![,]>()?;
        }
    }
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
