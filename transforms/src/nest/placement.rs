//! Where an op stands relative to a block or to some ops of it, and where an op may stand.

use regionir_ir::{Block, HandleSet, Ir, Op, Result, Traits, Value};

/// The op of `block` that is `op` or encloses it.
pub(super) fn ancestor_in(ir: &Ir, op: Op, block: Block) -> Option<Op> {
    std::iter::once(op).chain(op.ancestors(ir)).find(|outer| outer.parent_block(ir) == Some(block))
}

/// Whether `user` is one of `ops`, which stand in `block`, or is within one.
pub(super) fn is_among(ir: &Ir, user: Op, block: Block, ops: &HandleSet<Op>) -> bool {
    ancestor_in(ir, user, block).is_some_and(|outer| ops.contains(outer))
}

/// Whether anything but `ops` uses `value`, which one of them defines.
pub(crate) fn escapes(ir: &Ir, value: Value, ops: &HandleSet<Op>) -> bool {
    let block = value.parent_block(ir);
    block.is_some_and(|block| value.users(ir).any(|user| !is_among(ir, user, block, ops)))
}

/// Checks that `op` may stand directly in an op with the name `parent`.
pub(super) fn check_movable(ir: &Ir, op: Op, parent: &str) -> Result<()> {
    let parents = op.schema(ir).map_or(&[][..], |schema| schema.parents);
    let ends_block = op.has(ir, Traits::TERMINATOR) || op.successors(ir).len() > 0;
    let accepts_parent = parents.is_empty() || parents.contains(&parent);
    if ends_block || op.has(ir, Traits::SYMBOL) || !accepts_parent {
        return Err(op.error(ir, format!("may not move into a '{parent}'")));
    }
    Ok(())
}
