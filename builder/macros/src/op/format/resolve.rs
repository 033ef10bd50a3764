//! Finds the fields that an item of a format names, and the `Element` that shows them.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Result;

use super::coverage::{Aspect, Part};
use crate::errors::unknown;
use crate::format::{Item, Node, Source};
use crate::op::model::{Declaration, Field, Kind};
use crate::tokens::{Private, optional};

pub(super) const DIRECTIVES: &[&str] = &[
    "attr-dict",
    "attr-dict-with-keyword",
    "prop-dict",
    "operands",
    "results",
    "regions",
    "successors",
    "type",
    "functional-type",
    "qualified",
    "oilist",
    "custom",
];

/// Generated code, and the parts of the op that it shows.
pub(super) struct Resolved<'a> {
    pub(super) code: TokenStream,
    pub(super) parts: Vec<Part<'a>>,
}

/// The fields in `$name`, or in a directive such as `operands`.
struct Selection<'a> {
    kind: Kind,
    /// The index of the one field, or `None` for all of the kind.
    index: Option<usize>,
    fields: Vec<&'a Field>,
}

impl<'a> Selection<'a> {
    fn shown_by(self, code: TokenStream, aspect: Aspect) -> Resolved<'a> {
        let parts = self.fields.into_iter().map(|field| Part { field, aspect }).collect();
        Resolved { code, parts }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resolver<'a> {
    pub(super) op: &'a Declaration,
    pub(super) source: &'a Source,
}

impl<'a> Resolver<'a> {
    /// The field in `$name`.
    pub(super) fn field(self, item: &Item) -> Result<&'a Field> {
        let Node::Variable(name) = &item.node else {
            return self.source.fail(item, "expected a field: write `$name`");
        };
        self.op.field(name).or_else(|message| self.source.fail(item, message))
    }

    /// The field in `$name` or `qualified($name)`, if `item` is one of those.
    pub(super) fn try_field(self, item: &Item) -> Option<&'a Field> {
        match item.only_argument_of("qualified") {
            Some(inner) => self.try_field(inner),
            None => self.field(item).ok(),
        }
    }

    /// The `Element` for an item that shows fields or their types.
    pub(super) fn element(self, item: &Item) -> Result<Resolved<'a>> {
        let Node::Directive(name, arguments) = &item.node else { return self.fields(item) };
        match (name.as_str(), &arguments[..]) {
            ("operands" | "regions" | "successors", _) => self.fields(item),
            ("type", [values]) => {
                let Resolved { code, parts } = self.typed(values)?;
                Ok(Resolved { code: quote!(#Private::Element::Types(#code)), parts })
            }
            ("functional-type", [inputs, results]) => self.functional_type(inputs, results),
            ("qualified", [inner]) => self.qualified(inner),
            _ => self.source.fail(item, self.misuse_message(name)),
        }
    }

    /// The `Element` that is present exactly when `anchor` is.
    pub(super) fn presence(self, anchor: &Item) -> Result<TokenStream> {
        let element = match &anchor.node {
            Node::Custom(_, arguments) => {
                arguments.iter().find_map(|argument| self.presence(argument).ok())
            }
            Node::Variable(_) | Node::Directive(..) => {
                let Resolved { code, parts } = self.element(anchor)?;
                parts.iter().all(|part| part.field.may_be_omitted()).then_some(code)
            }
            _ => None,
        };
        let message = "an anchor must be able to be absent: \
                       mark an `Option`, a `Vec`, a region, a flag or a property with a default";
        match element {
            Some(element) => Ok(element),
            None => self.source.fail(anchor, message),
        }
    }

    fn fields(self, item: &Item) -> Result<Resolved<'a>> {
        let selection = self.select(item)?;
        let index = selection.index;
        let group = optional(index);
        let variant = match selection.kind {
            Kind::Operand | Kind::Result => quote!(Operands(#group)),
            Kind::Region => quote!(Regions(#group)),
            Kind::Successor => quote!(Successors(#group)),
            Kind::Property => quote!(Property(#index)),
        };
        Ok(selection.shown_by(quote!(#Private::Element::#variant), Aspect::Itself))
    }

    fn functional_type(self, inputs: &Item, results: &Item) -> Result<Resolved<'a>> {
        let Resolved { code: inputs, parts: input_parts } = self.typed(inputs)?;
        let Resolved { code: results, parts: result_parts } = self.typed(results)?;
        Ok(Resolved {
            code: quote!(#Private::Element::FunctionalType(#inputs, #results)),
            parts: [input_parts, result_parts].concat(),
        })
    }

    fn qualified(self, inner: &Item) -> Result<Resolved<'a>> {
        match self.try_field(inner) {
            Some(Field { kind: Kind::Property, index, .. }) => {
                let code = quote!(#Private::Element::QualifiedProperty(#index));
                Ok(self.select(inner)?.shown_by(code, Aspect::Itself))
            }
            // Types are always written in full.
            _ => self.element(inner),
        }
    }

    /// The `Typed` for an argument of `type` or `functional-type`.
    fn typed(self, item: &Item) -> Result<Resolved<'a>> {
        let selection = self.select(item)?;
        let group = optional(selection.index);
        let code = match selection.kind {
            Kind::Operand => quote!(#Private::Typed::Operands(#group)),
            Kind::Result => quote!(#Private::Typed::Results(#group)),
            other => {
                let message = format!("this is a {}: name an operand or a result", other.noun());
                return self.source.fail(item, message);
            }
        };
        Ok(selection.shown_by(code, Aspect::Types))
    }

    fn select(self, item: &Item) -> Result<Selection<'a>> {
        for kind in [Kind::Operand, Kind::Result, Kind::Region, Kind::Successor] {
            if item.is_directive(&kind.plural()) {
                return Ok(Selection {
                    kind,
                    index: None,
                    fields: self.op.of_kind(kind).collect(),
                });
            }
        }
        let field = self.field(item)?;
        Ok(Selection { kind: field.kind, index: Some(field.index), fields: vec![field] })
    }

    /// Why the directive `name` cannot stand as it does.
    fn misuse_message(self, name: &str) -> String {
        match name {
            "type" | "qualified" => format!("`{name}` takes one argument: write `{name}($field)`"),
            "functional-type" => {
                "this takes two arguments: write `functional-type($inputs, $results)`".into()
            }
            "results" => {
                "results are named before the op: show their types with `type(results)`".into()
            }
            "ref" => {
                "`ref` passes an earlier field to a directive: use it inside `custom<...>(...)`"
                    .into()
            }
            _ if self.op.field(name).is_ok() => format!("a field needs a `$`: write `${name}`"),
            _ => unknown("directive", name, DIRECTIVES) + "; a keyword goes in backticks",
        }
    }
}
