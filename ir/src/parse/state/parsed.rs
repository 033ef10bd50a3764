//! The buffers into which an op is read by its format.

use super::operands::OperandName;
use crate::{Attr, Block, Region, Type};

/// The parts of an op that have been read so far. Each public list has an entry for each field of
/// its kind, and may have more. The code that `#[op]` writes for a custom directive fills them too.
#[derive(Debug, Default)]
#[allow(missing_docs)]
pub struct Parsed {
    pub operands: Vec<Vec<OperandName>>,
    pub operand_types: Vec<Vec<Type>>,
    pub result_types: Vec<Vec<Type>>,
    pub properties: Vec<Option<Attr>>,
    pub regions: Vec<Vec<Region>>,
    pub successors: Vec<Vec<Block>>,
    /// The list of the directive `operands`, before it is divided among the fields.
    pub(crate) all_operands: Option<Vec<OperandName>>,
    /// The undivided list of `type(operands)`.
    pub(crate) all_operand_types: Option<Vec<Type>>,
    /// The undivided list of `type(results)`.
    pub(crate) all_result_types: Option<Vec<Type>>,
}

impl Parsed {
    /// Gives each list at least `count` entries. The previous op has left all entries empty.
    #[inline]
    pub(crate) fn make_room(&mut self, count: usize) {
        if count > self.properties.len() {
            self.grow(count);
        }
    }

    fn grow(&mut self, count: usize) {
        self.operands.resize_with(count, Vec::new);
        self.operand_types.resize_with(count, Vec::new);
        self.result_types.resize_with(count, Vec::new);
        self.properties.resize(count, None);
        self.regions.resize_with(count, Vec::new);
        self.successors.resize_with(count, Vec::new);
    }
}
