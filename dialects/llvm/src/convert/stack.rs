//! Keeping stack allocations out of loops, where each iteration would take more stack.

use regionir::SymbolTables;
use regionir::dialects::{func, memref};
use regionir::prelude::*;
use regionir::transforms::analysis::NaturalLoops;

use super::func::stated_linkage;
use super::lowering::Lowering;
use super::types::is_memref;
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

/// Moves `memref.alloca`s of static size to the start of their functions within `root`: those of an
/// entry block, which may be split, and those in loops whose iterations can share one allocation.
/// The `pinned` ops stay.
pub(super) fn hoist_allocas(ir: &mut Ir, root: Op, pinned: &HandleSet<Op>) {
    let functions = root.walk(ir).filter_map(|op| op.interface::<dyn Function>(ir));
    let bodies: Vec<Region> = functions.map(|function| function.body(ir)).collect();
    let mut kept = None;
    for body in bodies {
        let Some(entry) = body.entry(ir) else { continue };
        let is_static = |op: &Op| op.is::<memref::AllocaOp>(ir) && op.operands(ir).is_empty();
        let mut allocas: Vec<Op> =
            body.ops(ir).filter(|op| is_static(op) && !pinned.contains(*op)).collect();
        let mut loops = None;
        allocas.retain(|alloca| {
            let Some(block) = alloca.parent_block(ir).filter(|&block| block != entry) else {
                return true;
            };
            let loops = loops.get_or_insert_with(|| NaturalLoops::new(ir, body));
            let buffer = alloca.result_at(ir, 0);
            loops.innermost(block).is_some()
                && !kept.get_or_insert_with(|| kept_memrefs(ir, root)).contains(buffer)
        });
        for &alloca in allocas.iter().rev() {
            if entry.first_op(ir) != Some(alloca) {
                ir.move_op(alloca, InsertionPoint::Start(entry));
            }
        }
    }
}

/// The memrefs within `root` whose buffers the program may keep, for example in memory or in a block
/// argument, and so reach in a later iteration of a loop. It takes time linear in the ops.
fn kept_memrefs(ir: &Ir, root: Op) -> HandleSet<Value> {
    let mut tables = SymbolTables::new();
    // For each view or parameter, the memrefs whose buffers it may have.
    let mut sources: HandleMap<Value, Vec<Value>> = HandleMap::new();
    let mut pending = Vec::new();
    for op in root.walk(ir) {
        let operands = op.operands(ir).to_vec().into_iter().enumerate();
        for (index, operand) in operands.filter(|(_, operand)| is_memref(ir, operand.ty(ir))) {
            // A nested region may run later, as that of a closure does.
            let is_nested = op.parent_region(ir) != operand.parent_region(ir);
            match use_of_buffer(ir, &mut tables, op, index) {
                BufferUse::Access if !is_nested => {}
                BufferUse::Alias(alias) if !is_nested => {
                    sources.entry(alias).or_default().push(operand)
                }
                _ => pending.push(operand),
            }
        }
    }
    let mut kept = HandleSet::new();
    while let Some(memref) = pending.pop() {
        if kept.insert(memref) {
            pending.extend(sources.get(memref).into_iter().flatten());
        }
    }
    kept
}

/// What an op does with the buffer of a memref operand.
enum BufferUse {
    /// The op needs the buffer only while it runs.
    Access,
    /// This view or parameter gets the buffer.
    Alias(Value),
    /// The op may keep the buffer.
    Escape,
}

fn use_of_buffer(ir: &Ir, tables: &mut SymbolTables, op: Op, index: usize) -> BufferUse {
    if let Some(call) = op.cast::<func::CallOp>(ir) {
        let callee = tables.resolve(ir, op, call.callee(ir).to_attr(ir));
        // The linker may replace a function that states a linkage.
        let has_linkage = |callee: &Op| stated_linkage(ir, *callee).is_some();
        let callee = callee.filter(|callee| !has_linkage(callee));
        let entry = callee.and_then(|callee| callee.cast::<func::FuncOp>(ir)?.body(ir).entry(ir));
        return entry
            .map_or(BufferUse::Escape, |entry| BufferUse::Alias(entry.argument_at(ir, index)));
    }
    match op.name(ir).strip_prefix("memref.") {
        Some("load" | "copy" | "dim" | "rank" | "prefetch") => BufferUse::Access,
        Some("atomic_rmw" | "generic_atomic_rmw") => BufferUse::Access,
        Some("store") if index != 0 => BufferUse::Access,
        Some(
            "cast" | "subview" | "view" | "transpose" | "reshape" | "reinterpret_cast"
            | "expand_shape" | "collapse_shape" | "assume_alignment",
        ) => BufferUse::Alias(op.result_at(ir, 0)),
        _ => BufferUse::Escape,
    }
}
