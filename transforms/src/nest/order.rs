//! Checks for moving ops between ordered (SSACFG) regions and graph regions.

use regionir_ir::{Block, Ir, Op, Region, Traits};

use super::placement::ancestor_in;

/// Whether moving `ops`, which run in order, into `region` preserves every ordering that matters.
///
/// A [graph region](Region::is_graph) orders ops only by their operands. Moving into one is safe if
/// at most one op is not `pure`, or if every op that is not `pure` has no regions, has no effects
/// and is known to terminate.
pub fn keeps_order(ir: &Ir, ops: impl IntoIterator<Item = Op>, region: Region) -> bool {
    if !region.is_graph(ir) {
        return true;
    }
    let impure: Vec<Op> = ops.into_iter().filter(|op| !op.has(ir, Traits::PURE)).collect();
    let only_computes =
        |op: &Op| op.regions(ir).len() == 0 && op.is_effect_free(ir) && op.always_terminates(ir);
    impure.len() <= 1 || impure.iter().all(only_computes)
}

/// Finds an op of `block` that uses a value before its definition, directly or in its regions. That
/// is valid only in a graph region or an unreachable block. It takes O(uses × nesting depth).
pub fn forward_use(ir: &Ir, block: Block) -> Option<Op> {
    block.ops(ir).find_map(|op| forward_user_of(ir, op))
}

/// Finds a user of a result of `op` that is at or before `op`. For a nested user, returns its
/// ancestor in the block of `op`.
pub(crate) fn forward_user_of(ir: &Ir, op: Op) -> Option<Op> {
    let block = op.parent_block(ir)?;
    let users = op.results(ir).flat_map(|result| result.users(ir));
    users
        .filter_map(|user| ancestor_in(ir, user, block))
        .find(|&user| user == op || user.is_before(ir, op))
}
