//! Moving ops between regions that order them and graph regions, which do not.

use regionir_ir::{Block, Ir, Op, Region, Traits};

use super::placement::ancestor_in;

/// Whether `ops`, which run in order, lose nothing by moving into `region`.
///
/// A [graph region](Region::is_graph) orders ops only by their operands, so it takes at most one
/// op that is not pure, or else only ops without regions that have no effects and always end.
pub fn keeps_order(ir: &Ir, ops: impl IntoIterator<Item = Op>, region: Region) -> bool {
    if !region.is_graph(ir) {
        return true;
    }
    let impure: Vec<Op> = ops.into_iter().filter(|op| !op.has(ir, Traits::PURE)).collect();
    let only_computes =
        |op: &Op| op.regions(ir).len() == 0 && op.is_effect_free(ir) && op.always_terminates(ir);
    impure.len() <= 1 || impure.iter().all(only_computes)
}

/// An op of `block` that uses, at any depth, a result of itself or of a later op. Only a graph
/// region, or a block that is unreachable, may have one. It costs the uses times the nesting depth.
pub fn forward_use(ir: &Ir, block: Block) -> Option<Op> {
    block.ops(ir).find_map(|op| use_before_definition(ir, op))
}

/// An op of the block of `op`, and not after it, that uses one of its results at any depth.
pub(crate) fn use_before_definition(ir: &Ir, op: Op) -> Option<Op> {
    let block = op.parent_block(ir)?;
    let users = op.results(ir).flat_map(|result| result.users(ir));
    users
        .filter_map(|user| ancestor_in(ir, user, block))
        .find(|&user| user == op || user.is_before(ir, op))
}
