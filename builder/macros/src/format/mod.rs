//! The language of assembly formats, which ops, types and attributes share: its grammar, its rules
//! for spaces, and errors that point into a format.
//!
//! `op::format` and `parametric::format` give the directives their meaning. Each compiles the items
//! to a table, which the parser and the printer of `regionir-ir` interpret.

mod item;
mod reader;
mod source;
mod spacing;

pub(crate) use self::item::{Item, Node, first_visible};
pub(crate) use self::reader::read;
pub(crate) use self::source::Source;
pub(crate) use self::spacing::Spacing;
