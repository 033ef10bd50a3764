//! The values that an operand can name.
//!
//! An operand is a position in a list of *slots*. Each region adds a slot for each value that it
//! defines directly, after the slots of the enclosing regions. The regions of an isolated op start
//! counting again.

use hashbrown::HashMap;
use regionir::{Block, Ir, Use, Value};

#[derive(Default)]
pub(super) struct ValueSlots {
    /// A slot is empty until its value is defined.
    slots: Vec<Option<Value>>,
    /// The slot that operands count from.
    pub(super) scope_start: usize,
    /// The uses of each empty slot, in the order of the file.
    forward_uses: HashMap<usize, Vec<Use>>,
    /// A detached block, whose argument stands in for each value that is not yet defined.
    placeholder_block: Option<Block>,
}

impl ValueSlots {
    /// The number of slots, those of enclosing isolated ops included.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Adds empty slots, or drops the last ones, so that there are `len`.
    pub(super) fn resize(&mut self, len: usize) {
        self.slots.resize(len, None);
    }

    #[inline]
    pub(super) fn get(&self, slot: usize) -> Option<Value> {
        self.slots[slot]
    }

    /// The value to use for an empty slot. [`note_forward_use`](Self::note_forward_use) must follow.
    #[cold]
    pub(super) fn placeholder(&mut self, ir: &mut Ir) -> Value {
        let create = || ir.create_block(ir.unknown_loc(), &[ir.index_type()]);
        let block = *self.placeholder_block.get_or_insert_with(create);
        block.argument_at(ir, 0)
    }

    pub(super) fn note_forward_use(&mut self, slot: usize, forward_use: Use) {
        self.forward_uses.entry(slot).or_default().push(forward_use);
    }

    /// Fills `slot`. Its forward uses get `value` in their order, so that the last use comes first.
    #[inline]
    pub(super) fn define(&mut self, ir: &mut Ir, slot: usize, value: Value) {
        self.slots[slot] = Some(value);
        if !self.forward_uses.is_empty() {
            for Use { op, index } in self.forward_uses.remove(&slot).unwrap_or_default() {
                ir.set_operand(op, index, value);
            }
        }
    }

    /// Erases the placeholder. Each op that used it must have been completed or erased.
    pub(super) fn finish(self, ir: &mut Ir) {
        if let Some(block) = self.placeholder_block {
            ir.erase_block(block);
        }
    }
}
