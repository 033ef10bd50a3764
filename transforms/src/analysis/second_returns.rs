//! The calls that can return a second time, as C's `setjmp` does.

use regionir_ir::interfaces::{Call, Function};
use regionir_ir::{HandleMap, Ir, Op, SymbolTables};

/// Whether `op` is a call that [may return twice](Call::may_return_twice).
pub(crate) fn may_return_twice(ir: &Ir, op: Op, tables: &mut SymbolTables) -> bool {
    op.interface::<dyn Call>(ir).is_some_and(|call| call.may_return_twice(ir, tables))
}

/// The calls that may return twice, grouped by their function.
#[derive(Default)]
pub(crate) struct SecondReturns(HandleMap<Op, Vec<Op>>);

impl SecondReturns {
    /// Records `op`, if it is such a call.
    pub(crate) fn add(&mut self, ir: &Ir, op: Op, tables: &mut SymbolTables) {
        if may_return_twice(ir, op, tables) {
            self.0.get_or_insert_with(frame_owner(ir, op), Vec::new).push(op);
        }
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = Op> {
        self.0.iter().flat_map(|(_, calls)| calls.iter().copied())
    }

    /// The calls that are in the same function as `op`.
    pub(crate) fn beside(&self, ir: &Ir, op: Op) -> &[Op] {
        if self.0.is_empty() {
            return &[];
        }
        self.0.get(frame_owner(ir, op)).map_or(&[], Vec::as_slice)
    }
}

/// The function that encloses `op`, or else the outermost op.
fn frame_owner(ir: &Ir, op: Op) -> Op {
    let function = op.ancestors(ir).find(|outer| outer.interface::<dyn Function>(ir).is_some());
    function.or_else(|| op.ancestors(ir).last()).unwrap_or(op)
}
