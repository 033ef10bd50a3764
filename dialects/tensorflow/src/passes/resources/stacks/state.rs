//! The ops on stacks, and the variables that have replaced stacks so far.

use regionir::prelude::*;

pub(super) const STACK: &str = "tf.StackV2";
pub(super) const PUSH: &str = "tf.StackPushV2";
pub(super) const POP: &str = "tf.StackPopV2";
pub(super) const CLOSE: &str = "tf.StackCloseV2";

/// The buffer variables, which stand for the stacks.
#[derive(Default)]
pub(super) struct Stacks {
    /// The size variable of each buffer variable.
    pub(super) sizes: HandleMap<Value, Value>,
    /// The buffers that have not been closed, and so may be pushed and popped.
    open: HandleSet<Value>,
}

impl Stacks {
    pub(super) fn add(&mut self, buffer: Value, size: Value) {
        self.sizes.insert(buffer, size);
        self.open.insert(buffer);
    }

    pub(super) fn close(&mut self, buffer: Value) {
        self.open.swap_remove(buffer);
    }

    /// The size variable of `buffer`, if that is an open stack.
    pub(super) fn size(&self, buffer: Value) -> Option<Value> {
        self.open.contains(buffer).then(|| self.sizes[buffer])
    }
}
