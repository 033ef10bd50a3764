//! Values as the text names them, before they are looked up or made.

use std::fmt;

use super::parser::Mark;
use crate::{Loc, Type};

/// A `%name` or `%name#1` whose type is not yet known.
/// [`OpParser::resolve`](crate::OpParser::resolve) gives its value.
#[doc(alias = "UnresolvedOperand")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandName {
    /// The offset of the `%`.
    pub(crate) start: usize,
    /// The length of `%name`.
    pub(crate) len: u32,
    /// The number after `#`, or 0.
    pub(crate) index: u32,
}

impl OperandName {
    /// Its position in the text, for an error.
    pub fn mark(self) -> Mark {
        Mark::at(self.start)
    }

    /// The name in quotes, for a message. `text` is the whole text that is being read.
    pub(crate) fn quoted(self, text: &[u8]) -> impl fmt::Display {
        let name = text[self.start..][..self.len as usize].escape_ascii();
        match self.index {
            0 => format!("'{name}'"),
            index => format!("'{name}#{index}'"),
        }
    }
}

/// An argument for the entry block of a region that is yet to be read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// Its name.
    pub name: OperandName,
    /// Its type. Set it if [`OpParser::argument`](crate::OpParser::argument) read none.
    pub ty: Type,
    pub(crate) loc: TrailingLoc,
}

impl Argument {
    /// The same argument with another type.
    #[must_use]
    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

/// The `loc(...)` after an op or an argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TrailingLoc {
    Absent,
    Given(Loc),
    /// An alias that is not defined yet. The mark is the place after `loc`.
    Deferred(Mark),
}
