//! The blocks that control can reach again after it has left them.

use regionir_ir::{Block, HandleSet, Ir, Region};

use super::components::strongly_connected;

/// The blocks of `region` that lie on a cycle, whether or not it is a natural loop.
pub(crate) fn blocks_on_cycles(ir: &Ir, region: Region) -> HandleSet<Block> {
    if region.only_block(ir).is_some() {
        return HandleSet::new();
    }
    let blocks: HandleSet<Block> = region.blocks(ir).collect();
    let successors: Vec<Vec<usize>> = blocks
        .iter()
        .map(|block| block.successors(ir).filter_map(|next| blocks.index_of(next)).collect())
        .collect();
    strongly_connected(blocks.len(), |block, index| successors[block].get(index).copied())
        .into_iter()
        .filter(|members| members.len() > 1 || successors[members[0]].contains(&members[0]))
        .flatten()
        .map(|index| blocks[index])
        .collect()
}
