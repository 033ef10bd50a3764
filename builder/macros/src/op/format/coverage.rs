//! Which fields a format shows. Its text must hold the whole op, and nothing twice.

use syn::Result;

use crate::errors::fail;
use crate::format::{Item, Source};
use crate::op::model::{Arity, Declaration, Field, Kind};
use crate::op::types::{Rule, infer};

/// What an element shows of a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Aspect {
    Itself,
    Types,
}

/// A field, or its types.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) field: &'a Field,
    pub(super) aspect: Aspect,
}

pub(super) struct Coverage<'a> {
    op: &'a Declaration,
    source: &'a Source,
    shown: Vec<Part<'a>>,
    /// How many optional groups and clauses enclose the current item.
    pub(super) optional_depth: usize,
}

impl<'a> Coverage<'a> {
    pub(super) fn new(op: &'a Declaration, source: &'a Source) -> Self {
        Self { op, source, shown: Vec::new(), optional_depth: 0 }
    }

    pub(super) fn is_shown(&self, field: &Field, aspect: Aspect) -> bool {
        self.shown.iter().any(|part| part.field.position == field.position && part.aspect == aspect)
    }

    /// Records that `item` shows `part`, after checking that it may.
    pub(super) fn show(&mut self, item: &Item, part: Part<'a>) -> Result<()> {
        let Part { field, aspect } = part;
        let name = field.name();
        let what = match aspect {
            Aspect::Itself => format!("`{name}`"),
            Aspect::Types => format!("the type of `{name}`"),
        };
        let problem = if field.kind == Kind::Result && aspect == Aspect::Itself {
            format!("a result is named before the op: show its type with `type(${name})`")
        } else if !field.kind.is_value() && aspect == Aspect::Types {
            format!("`{name}` is a {}: name an operand or a result", field.kind.noun())
        } else if self.is_shown(field, aspect) {
            format!("the format shows {what} twice: remove one")
        } else if self.optional_depth > 0 && !field.may_be_omitted() {
            format!("{what} is always there: move it out of the optional part")
        } else {
            self.shown.push(part);
            return Ok(());
        };
        self.source.fail(item, problem)
    }

    /// Checks that every operand, region and successor is shown.
    pub(super) fn check_complete(&self) -> Result<()> {
        for field in &self.op.fields {
            let is_needed = !matches!(field.kind, Kind::Result | Kind::Property);
            if is_needed && !self.is_shown(field, Aspect::Itself) {
                let noun = field.kind.noun();
                let name = field.name();
                let message = format!("the format leaves out this {noun}: add `${name}` to it");
                return fail(&field.ident, message);
            }
        }
        Ok(())
    }

    /// The rules that give the types that are not shown. It is an error if some type has none.
    pub(super) fn infer_omitted_types(&self, rules: &[Rule]) -> Result<Vec<Rule>> {
        let is_given =
            |field: &Field| !field.kind.is_value() || self.is_shown(field, Aspect::Types);
        let mut known: Vec<bool> = self.op.fields.iter().map(is_given).collect();
        let inference = infer(self.op, rules, &mut known);
        match self.op.fields.iter().find(|field| !known[field.position]) {
            Some(field) => fail(&field.ident, unknown_type_message(field)),
            None => Ok(inference),
        }
    }

    /// A bit for each property that is shown.
    pub(super) fn shown_properties(&self) -> Result<u64> {
        let mut bits = 0;
        for Part { field, .. } in &self.shown {
            if field.kind != Kind::Property {
                continue;
            }
            if field.index >= u64::BITS as usize {
                let message = "a format can show only the first 64 properties: use `custom_syntax`";
                return fail(&self.op.name, message);
            }
            bits |= 1 << field.index;
        }
        Ok(bits)
    }
}

fn unknown_type_message(field: &Field) -> String {
    let noun = field.kind.noun();
    let name = field.name();
    let is_count_unknown = field.kind == Kind::Result && field.arity != Arity::One;
    let alternative = if is_count_unknown {
        "give its types with `#[ty(= list)]` or `#[infer(...)]`"
    } else {
        "say what it is with `#[ty(= ...)]`"
    };
    format!(
        "the parser cannot know the type of this {noun}: \
         add `type(${name})` to the format, or {alternative}"
    )
}
