//! Assembly formats, as `#[op]` compiles them. The parser and the printer interpret them.
//!
//! A *field* is one of the operand, result, property, region or successor fields of the declaration.
#![allow(missing_docs)]

use crate::parse::Parsed;
use crate::{Op, OpParser, OpPrinter, Result, TypeRule};

#[derive(Debug)]
pub struct Format {
    pub elements: &'static [Element],
    /// Gives the types that the text leaves out, each rule after those that it needs.
    pub inference: &'static [TypeRule],
    /// A bit for each property that the elements show, which `attr-dict` therefore does not.
    pub shown_properties: u64,
}

/// One field by its position, or with `None` all those of its kind.
pub(crate) type Group = Option<usize>;

/// Values whose types are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    Operands(Group),
    Results(Group),
}

#[derive(Clone, Copy, Debug)]
pub enum Element {
    /// A token, and then how it is printed: the same, with any spaces around it.
    Literal(&'static str, &'static str),
    Space,
    Newline,
    Operands(Group),
    Types(Typed),
    FunctionalType(Typed, Typed),
    Property(usize),
    /// A unit property that is there if its group is, and has no text of its own.
    Flag(usize),
    /// A property in its full attribute form.
    QualifiedProperty(usize),
    Regions(Group),
    Successors(Group),
    AttrDict {
        keyword: bool,
    },
    /// The properties that are not shown otherwise, as `<{...}>`.
    PropDict,
    /// `then` is printed if `anchor` is there, and parsed if its first token is.
    Optional {
        anchor: &'static Element,
        then: &'static [Element],
        otherwise: &'static [Element],
    },
    /// Clauses in any order. Each starts with a literal, and is printed if anything in it is there.
    Clauses(&'static [&'static [Element]]),
    /// `custom<Name>(...)`, which calls functions of the dialect.
    Custom {
        parse: fn(&mut OpParser<'_>, &mut Parsed) -> Result<()>,
        print: fn(Op, &mut OpPrinter<'_>),
    },
}

impl Format {
    /// Whether it neither calls the dialect's own code nor starts a line.
    pub(crate) fn is_self_contained(&self) -> bool {
        self.elements.iter().all(Element::is_self_contained)
    }

    pub(crate) fn shows_property(&self, index: usize) -> bool {
        index < u64::BITS as usize && self.shown_properties & (1 << index) != 0
    }

    pub(crate) fn has_prop_dict(&self) -> bool {
        self.elements.iter().any(|element| matches!(element, Element::PropDict))
    }

    /// Whether it has the directive `operands`.
    pub(crate) fn has_list_of_all_operands(&self) -> bool {
        self.elements.iter().any(|element| matches!(element, Element::Operands(None)))
    }

    /// Whether it shows the types of `results`.
    pub(crate) fn has_list_of_all_results(&self) -> bool {
        const ALL_RESULTS: Typed = Typed::Results(None);
        self.elements.iter().any(|element| {
            matches!(element, Element::Types(ALL_RESULTS) | Element::FunctionalType(_, ALL_RESULTS))
        })
    }
}

impl Element {
    fn is_self_contained(&self) -> bool {
        match *self {
            // A new line depends on the indentation.
            Self::Custom { .. } | Self::Newline => false,
            Self::Optional { then, otherwise, .. } => {
                then.iter().chain(otherwise).all(Self::is_self_contained)
            }
            Self::Clauses(clauses) => {
                clauses.iter().copied().flatten().all(Self::is_self_contained)
            }
            _ => true,
        }
    }
}
