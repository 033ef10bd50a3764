//! The syntax tree of a format.

use std::ops::Range;

/// One element of a format, as written.
pub(crate) struct Item {
    pub(crate) node: Node,
    /// Whether `^` follows it.
    pub(crate) is_anchor: bool,
    /// Where it stands in the format string.
    pub(super) range: Range<usize>,
}

pub(crate) enum Node {
    /// A keyword or punctuation, in backticks.
    Literal(String),
    Space,
    /// The empty literal, which keeps a space from being printed.
    NoSpace,
    Newline,
    /// `$name`.
    Variable(String),
    /// A word such as `attr-dict`, with any arguments.
    Directive(String, Vec<Item>),
    /// `custom<Name>(arguments)`.
    Custom(String, Vec<Item>),
    /// A Rust expression in quotes, which a custom directive is passed.
    Code(String),
    /// `(then):(otherwise)?`.
    Group {
        then: Vec<Item>,
        otherwise: Vec<Item>,
    },
    /// `oilist(first | second)`.
    Clauses(Vec<Vec<Item>>),
}

impl Item {
    pub(crate) fn is_whitespace(&self) -> bool {
        matches!(self.node, Node::Space | Node::NoSpace | Node::Newline)
    }

    pub(crate) fn is_directive(&self, directive: &str) -> bool {
        matches!(&self.node, Node::Directive(name, _) if name == directive)
    }

    /// The `x` of `directive(x)`.
    pub(crate) fn only_argument_of(&self, directive: &str) -> Option<&Item> {
        match &self.node {
            Node::Directive(name, arguments) if name == directive && arguments.len() == 1 => {
                arguments.first()
            }
            _ => None,
        }
    }
}

/// The first item that is not whitespace.
pub(crate) fn first_visible(items: &[Item]) -> Option<&Item> {
    items.iter().find(|item| !item.is_whitespace())
}

pub(super) const PUNCTUATION: &[&str] = &[
    ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "*", "-", "|", "/", "->",
    "...",
];
