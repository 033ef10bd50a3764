//! A declaration of an op, as read from its tokens.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, LitStr, Path, Type, Visibility};

use super::options::Options;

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
    pub(super) split_by: Option<Ident>,
    pub(super) hint: Option<LitStr>,
    pub(super) blocks: Option<Ident>,
    pub(super) ends_in: Option<Path>,
    pub(super) default: Option<Expr>,
    pub(super) fallback: Option<Expr>,
    pub(super) rename: Option<LitStr>,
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

    /// Whether a custom form can do without it.
    pub(super) fn may_be_absent(&self) -> bool {
        self.arity != Arity::One || self.notes.default.is_some()
    }
}

impl Declaration {
    pub(super) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(move |field| field.kind == kind)
    }

    /// The position in `fields` of the one called `name`, or a message.
    pub(super) fn position(&self, name: &str) -> Result<usize, String> {
        let unknown =
            || crate::support::unknown("field", name, self.fields.iter().map(Field::name));
        self.fields.iter().position(|field| field.name() == name).ok_or_else(unknown)
    }

    /// The property that divides the operands of `field`.
    pub(super) fn sizes_of(&self, field: &Field) -> Option<&Field> {
        self.of_kind(Kind::Property).find(|it| Some(&it.ident) == field.notes.split_by.as_ref())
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
