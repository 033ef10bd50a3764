//! The entries of the printer's cache of ops. `print/repeated_ops.rs` explains it.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Block, Value};

/// The text of an op, without the names of its results, operands and successors.
pub(crate) struct Template {
    /// The op's name, if the op is in custom form. It is not in `text`, because how it is written
    /// depends on the enclosing region.
    pub(crate) custom_name: Option<&'static str>,
    pub(crate) text: Box<[u8]>,
    pub(crate) holes: SmallVec<[Hole; 3]>,
}

/// The place of an operand or a successor in a template.
#[derive(Clone, Copy)]
pub(crate) struct Hole {
    pub(crate) offset: usize,
    /// The position among the op's operands, followed by its successors.
    pub(crate) position: usize,
}

/// The operand or successor that fills a hole.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reference {
    Operand(Value),
    Successor(Block),
}

/// Where in the printer's buffer an operand or a successor was written.
pub(crate) struct WrittenReference {
    pub(crate) reference: Reference,
    pub(crate) span: Range<usize>,
}
