//! Where an op is relative to a block or to some of its ops, and which parents an op allows.

use regionir_ir::{Block, HandleSet, Ir, Op, Result, Traits, Value};

use crate::flow::allows_parent;

/// The op of `block` that is `op` or encloses it.
pub(super) fn ancestor_in(ir: &Ir, op: Op, block: Block) -> Option<Op> {
    std::iter::once(op).chain(op.ancestors(ir)).find(|outer| outer.parent_block(ir) == Some(block))
}

/// Whether `user` is one of `ops`, which are in `block`, or is within one.
pub(super) fn is_among(ir: &Ir, user: Op, block: Block, ops: &HandleSet<Op>) -> bool {
    ancestor_in(ir, user, block).is_some_and(|outer| ops.contains(outer))
}

/// Whether anything but `ops` uses `value`, which one of them defines.
pub(crate) fn escapes(ir: &Ir, value: Value, ops: &HandleSet<Op>) -> bool {
    let block = value.parent_block(ir);
    block.is_some_and(|block| value.users(ir).any(|user| !is_among(ir, user, block, ops)))
}

/// Checks that `op` may move directly into an op with the name `parent`.
pub(super) fn check_movable(ir: &Ir, op: Op, parent: &str) -> Result<()> {
    let ends_block = op.has(ir, Traits::TERMINATOR) || op.successors(ir).len() > 0;

    if ends_block || op.has(ir, Traits::SYMBOL) || !allows_parent(ir, op, parent) {
        return Err(op.error(ir, format!("may not move into a '{parent}'")));
    }
    Ok(())
}
