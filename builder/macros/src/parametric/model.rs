//! The declaration of a type or attribute, as read from its tokens.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Data, DeriveInput, Expr, Field, LitStr, Result, Token, Type};

use crate::defaults::default_value;
use crate::errors::{fail, unknown};
use crate::names::check_qualified;
use crate::rust_types::unwrap_type;

/// The arguments of `#[dialect_type(...)]` or `#[dialect_attr(...)]`.
pub(super) struct Options {
    pub(super) name: LitStr,
    pub(super) format: Option<LitStr>,
    pub(super) verify: Option<Expr>,
    pub(super) has_custom_syntax: bool,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        check_qualified(&name)?;
        let mut options = Self { name, format: None, verify: None, has_custom_syntax: false };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let key: Ident = input.parse()?;
            match key.to_string().as_str() {
                "format" => options.format = Some(assigned_value(input)?),
                "verify" => options.verify = Some(assigned_value(input)?),
                "custom_syntax" => options.has_custom_syntax = true,
                other => {
                    let known = ["format", "verify", "custom_syntax"];
                    return fail(&key, unknown("option", other, &known));
                }
            }
            if options.has_custom_syntax && options.format.is_some() {
                return fail(key, "there is one syntax: remove `format` or `custom_syntax`");
            }
        }
        Ok(options)
    }
}

/// Reads `= value`.
fn assigned_value<T: Parse>(input: ParseStream<'_>) -> Result<T> {
    input.parse::<Token![=]>()?;
    input.parse()
}

/// A field of the struct.
pub(super) struct Parameter<'a> {
    pub(super) ident: &'a Ident,
    /// Its position among the fields.
    pub(super) index: usize,
    /// The type of the field or, if that is `Option<T>`, `T`.
    pub(super) ty: &'a Type,
    pub(super) is_optional: bool,
    /// The value that it has if the text leaves it out.
    pub(super) default: Option<Expr>,
}

impl<'a> Parameter<'a> {
    fn read(index: usize, field: &'a Field) -> Result<Self> {
        let Some(ident) = &field.ident else {
            return fail(field, "a parameter needs a name: use braces, not a tuple");
        };
        let inner = unwrap_type(&field.ty, "Option");
        let ty = inner.unwrap_or(&field.ty);
        let is_optional = inner.is_some();
        let mut default = None;
        for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("default"))
        {
            if is_optional {
                let message = "a parameter with a default is always there: drop the `Option`";
                return fail(attribute.path(), message);
            }
            if default.replace(default_value(attribute, ty)?).is_some() {
                return fail(attribute.path(), "`#[default]` is given twice: remove one");
            }
        }
        Ok(Self { ident, index, ty, is_optional, default })
    }

    /// Its name in formats and in text.
    pub(super) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

pub(super) fn parameters(input: &DeriveInput) -> Result<Vec<Parameter<'_>>> {
    match &input.data {
        Data::Struct(data) if input.generics.params.is_empty() => {
            let fields = data.fields.iter().enumerate();
            fields.map(|(index, field)| Parameter::read(index, field)).collect()
        }
        _ => fail(
            &input.ident,
            "a dialect's type or attribute is a struct without generics: make this one",
        ),
    }
}
