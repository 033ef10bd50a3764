//! Keeping stack allocations out of loops, where each iteration would take more stack.

use regionir::dialects::memref;
use regionir::prelude::*;
use regionir::transforms::analysis::NaturalLoops;

use super::lowering::Lowering;
use crate::AllocaOp;

impl Lowering<'_> {
    /// A new stack slot for one value of type `ty`, at the insertion point.
    pub(super) fn stack_slot(&mut self, ty: Type) -> Value {
        let one = self.integer(self.int_type(64), 1);
        self.b.create::<AllocaOp>(self.loc, (one, ty)).res(self)
    }

    /// A stack slot that all executions of the op in one call share.
    pub(super) fn shared_stack_slot(&mut self, ty: Type) -> Value {
        let function = self.op.parent_op(self).and_then(|op| op.interface::<dyn Function>(self));
        match function.and_then(|function| function.body(self).entry(self)) {
            Some(entry) => {
                let first = entry.first_op(self).expect("a block has a terminator");
                self.at(InsertionPoint::Before(first), |l| l.stack_slot(ty))
            }
            None => self.stack_slot(ty),
        }
    }
}

/// Moves `memref.alloca`s of static size to the start of the function `body`: those of the entry
/// block, which may be split, and those in loops whose iterations can share one allocation.
/// The `pinned` ops stay.
pub(super) fn hoist_allocas(ir: &mut Ir, body: Region, pinned: &HandleSet<Op>) {
    let is_static = |op: &Op| op.is::<memref::AllocaOp>(ir) && op.operands(ir).is_empty();
    let mut allocas: Vec<Op> =
        body.ops(ir).filter(|op| is_static(op) && !pinned.contains(*op)).collect();
    let Some(entry) = body.entry(ir) else { return };
    let mut loops = None;
    allocas.retain(|alloca| {
        let Some(block) = alloca.parent_block(ir).filter(|&block| block != entry) else {
            return true;
        };
        loops.get_or_insert_with(|| NaturalLoops::new(ir, body)).innermost(block).is_some()
            && !may_be_kept(ir, alloca.result_at(ir, 0))
    });
    for &alloca in allocas.iter().rev() {
        if entry.first_op(ir) != Some(alloca) {
            ir.move_op(alloca, InsertionPoint::Start(entry));
        }
    }
}

/// Whether the program can still reach `allocation` after its op has run again.
fn may_be_kept(ir: &Ir, allocation: Value) -> bool {
    let mut seen = HandleSet::new();
    let mut pending = vec![allocation];
    while let Some(view) = pending.pop() {
        for Use { op, index } in view.uses(ir) {
            // A nested region may run later, as that of a closure does.
            if op.parent_region(ir) != allocation.parent_region(ir) {
                return true;
            }
            match op.name(ir).strip_prefix("memref.") {
                Some("load" | "copy" | "dim" | "rank" | "prefetch") => {}
                Some("atomic_rmw" | "generic_atomic_rmw") => {}
                Some("store") if index != 0 => {}
                Some(
                    "cast" | "subview" | "view" | "transpose" | "reshape" | "reinterpret_cast"
                    | "expand_shape" | "collapse_shape" | "assume_alignment",
                ) => pending.extend(op.results(ir).filter(|&result| seen.insert(result))),
                _ => return true,
            }
        }
    }
    false
}
