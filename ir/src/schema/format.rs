//! Assembly formats, as `#[op]` compiles them. The parser and the printer interpret them.
#![allow(missing_docs)]

use crate::parse::format::Parsed;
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
#[derive(Clone, Copy, Debug)]
pub enum Typed {
    Operands(Group),
    Results(Group),
}

#[derive(Clone, Copy, Debug)]
pub enum Element {
    /// A token, and how it is printed: the same, with any spaces round it.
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
    Custom {
        parse: fn(&mut OpParser<'_>, &mut Parsed) -> Result<()>,
        print: fn(Op, &mut OpPrinter<'_>),
    },
}

impl Format {
    /// Whether an op's text depends on nothing but its name, attributes and types, and the names of
    /// its operands.
    pub(crate) fn is_fixed(&self) -> bool {
        fn are_fixed(elements: &[Element]) -> bool {
            elements.iter().all(|element| match *element {
                Element::Custom { .. } | Element::Newline => false,
                Element::Optional { then, otherwise, .. } => {
                    are_fixed(then) && are_fixed(otherwise)
                }
                Element::Clauses(clauses) => clauses.iter().all(|clause| are_fixed(clause)),
                _ => true,
            })
        }
        are_fixed(self.elements)
    }
}
