//! The declaration of a type or attribute, as read from its tokens.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Data, DeriveInput, Expr, Field, LitStr, Result, Token, Type, Visibility};

use crate::defaults::default_value;
use crate::errors::{fail, unknown};
use crate::names::{camel_case, check_qualified};
use crate::rust_types::unwrap_type;

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Type,
    Attr,
}

/// The arguments of `#[dialect_type(...)]` or `#[dialect_attr(...)]`.
pub(super) struct Options {
    pub(super) name: LitStr,
    pub(super) format: Option<LitStr>,
    pub(super) verify: Option<Expr>,
    pub(super) has_custom_syntax: bool,
    /// The name of its aliases, without sigil or number.
    pub(super) alias: Option<String>,
    /// Whether the text has the names of fields in camel case.
    pub(super) is_camel_case: bool,
    /// Whether each field gets a function that reads it alone.
    pub(super) has_readers: bool,
    /// Whether to implement `Default`. Rust's own derive refuses a field with `#[default]`.
    pub(super) derives_default: bool,
}

impl Parse for Options {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = input.parse()?;
        check_qualified(&name)?;
        let mut options = Self {
            name,
            format: None,
            verify: None,
            has_custom_syntax: false,
            alias: None,
            is_camel_case: false,
            has_readers: false,
            derives_default: false,
        };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let key: Ident = input.parse()?;
            match key.to_string().as_str() {
                "format" => options.format = Some(assigned_value(input)?),
                "verify" => options.verify = Some(assigned_value(input)?),
                "custom_syntax" => options.has_custom_syntax = true,
                "alias" => options.alias = Some(alias_name(input, &key, &options.name)?),
                "camel_case" => options.is_camel_case = true,
                "readers" => options.has_readers = true,
                "derive_default" => options.derives_default = true,
                other => {
                    let known = [
                        "format",
                        "verify",
                        "custom_syntax",
                        "alias",
                        "camel_case",
                        "readers",
                        "derive_default",
                    ];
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

/// Reads any `= "name"` after `key`. Without one, the alias is `name` without its dialect.
fn alias_name(input: ParseStream<'_>, key: &Ident, name: &LitStr) -> Result<String> {
    let alias = if input.peek(Token![=]) {
        assigned_value::<LitStr>(input)?.value()
    } else {
        name.value().split_once('.').map_or_else(String::new, |(_, mnemonic)| mnemonic.into())
    };
    let is_word = alias.starts_with(|first: char| first.is_ascii_alphabetic())
        && alias.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_word {
        return fail(
            key,
            "an alias is a letter, then letters, digits and `_`: write `alias = \"name\"`",
        );
    }
    Ok(alias)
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
    /// Its name in the text of a `struct`.
    pub(super) key: String,
    /// The type of its items, if it is a `#[list]`.
    pub(super) list_item: Option<&'a Type>,
    pub(super) visibility: &'a Visibility,
}

impl<'a> Parameter<'a> {
    fn read(index: usize, field: &'a Field, options: &Options) -> Result<Self> {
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

        let name = ident.unraw().to_string();
        let mut key = if options.is_camel_case { camel_case(&name) } else { name };
        let mut list_item = None;
        for attribute in &field.attrs {
            if attribute.path().is_ident("rename") {
                key = attribute.parse_args::<LitStr>()?.value();
            } else if attribute.path().is_ident("list") {
                list_item = unwrap_type(&field.ty, "Vec");
                if list_item.is_none() || default.is_some() {
                    return fail(attribute.path(), "a `#[list]` is a `Vec` without a `#[default]`");
                }
            }
        }
        Ok(Self { ident, index, ty, is_optional, default, key, list_item, visibility: &field.vis })
    }

    /// Whether the text of a `struct` may leave it out.
    pub(super) fn may_be_absent(&self) -> bool {
        self.is_optional || self.default.is_some() || self.list_item.is_some()
    }

    /// Its name in formats.
    pub(super) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }
}

pub(super) fn parameters<'a>(
    input: &'a DeriveInput,
    options: &Options,
) -> Result<Vec<Parameter<'a>>> {
    match &input.data {
        Data::Struct(data) if input.generics.params.is_empty() => {
            let fields = data.fields.iter().enumerate();
            fields.map(|(index, field)| Parameter::read(index, field, options)).collect()
        }
        _ => fail(
            &input.ident,
            "a dialect's type or attribute is a struct without generics: make this one",
        ),
    }
}
