//! A declaration of an op, as read from its tokens.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Expr, LitStr, Path, Type, Visibility};

use super::options::Options;
use crate::errors::unknown;
use crate::tokens::Private;

pub(super) struct Declaration {
    pub(super) name: Ident,
    pub(super) visibility: Visibility,
    pub(super) options: Options,
    pub(super) fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Operand,
    Result,
    Property,
    Region,
    Successor,
}

impl Kind {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Operand => "operand",
            Self::Result => "result",
            Self::Property => "property",
            Self::Region => "region",
            Self::Successor => "successor",
        }
    }

    pub(super) fn plural(self) -> String {
        match self {
            Self::Property => "properties".into(),
            _ => format!("{}s", self.noun()),
        }
    }

    pub(super) fn is_value(self) -> bool {
        matches!(self, Self::Operand | Self::Result)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    One,
    Optional,
    Variadic,
}

pub(super) struct Field {
    pub(super) ident: Ident,
    pub(super) docs: Vec<Attribute>,
    pub(super) kind: Kind,
    /// Its position among all the fields.
    pub(super) position: usize,
    /// Its position among the fields of its kind.
    pub(super) index: usize,
    pub(super) arity: Arity,
    /// The type, without the `Option` or `Vec` that gives the arity.
    pub(super) ty: Type,
    /// Whether it is a `Unit` property.
    pub(super) is_flag: bool,
    pub(super) notes: Notes,
}

/// What the attributes on a field say.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) constraint: Option<Type>,
    /// What follows the `=` of each `#[ty(= ...)]`.
    pub(super) equations: Vec<Expr>,
    /// What follows the `~=` of each `#[ty(~= ...)]`.
    pub(super) loose_equations: Vec<Expr>,
    /// The call in `#[infer(...)]`.
    pub(super) infer: Option<Expr>,
    pub(super) split_by: Option<Ident>,
    pub(super) hint: Option<LitStr>,
    pub(super) blocks: Option<Ident>,
    pub(super) ends_in: Option<Path>,
    pub(super) default: Option<Expr>,
    pub(super) fallback: Option<Expr>,
    pub(super) rename: Option<LitStr>,
    pub(super) is_native: bool,
    pub(super) upgrade: Option<Expr>,
}

impl Field {
    pub(super) fn name(&self) -> String {
        self.ident.unraw().to_string()
    }

    /// Its name in the text of the IR.
    pub(super) fn text_name(&self) -> String {
        self.notes.rename.as_ref().map_or_else(|| self.name(), LitStr::value)
    }

    /// The constant that is the key of a property.
    pub(super) fn key(&self) -> Ident {
        Ident::new(&self.name().to_uppercase(), self.ident.span())
    }

    /// Whether a custom form can leave it out. A region that is left out is empty.
    pub(super) fn may_be_omitted(&self) -> bool {
        self.arity != Arity::One || self.notes.default.is_some() || self.kind == Kind::Region
    }

    pub(super) fn is_optional_property(&self) -> bool {
        self.kind == Kind::Property && self.arity == Arity::Optional
    }

    /// The expression that converts `value` to the attribute of this property.
    pub(super) fn to_attr(&self, value: impl ToTokens, context: impl ToTokens) -> TokenStream {
        let ty = &self.ty;
        quote!(#Private::IntoProperty::<#ty>::into_property(#value, #context))
    }
}

impl Declaration {
    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    /// The field called `name`, or an error message.
    pub(super) fn field(&self, name: &str) -> Result<&Field, String> {
        let names: Vec<_> = self.fields.iter().map(Field::name).collect();
        match names.iter().position(|known| known == name) {
            Some(position) => Ok(&self.fields[position]),
            None => Err(unknown("field", name, &names)),
        }
    }

    /// The property that divides the operands of `field`.
    pub(super) fn sizes_of(&self, field: &Field) -> Option<&Field> {
        let name = field.notes.split_by.as_ref()?;
        self.of_kind(Kind::Property).find(|property| property.ident == *name)
    }

    pub(super) fn has_segments(&self, kind: Kind) -> bool {
        match kind {
            Kind::Operand => self.options.has("operand_segments"),
            Kind::Result => self.options.has("result_segments"),
            _ => false,
        }
    }

    /// The properties that hold the sizes of groups, which follow the declared ones.
    pub(super) fn segment_properties(&self) -> impl Iterator<Item = (Kind, &'static str)> {
        let all = [(Kind::Operand, "operandSegmentSizes"), (Kind::Result, "resultSegmentSizes")];
        all.into_iter().filter(|&(kind, _)| self.has_segments(kind))
    }
}
