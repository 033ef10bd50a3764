//! The real IR beside its model, and the picking of random arguments for their edits.

use regionir_ir::*;

use super::naive::Naive;

/// The real IR and its model, with the random bytes that decide the current step.
pub(super) struct Pair {
    pub(super) ir: Ir,
    pub(super) naive: Naive,
    pub(super) choices: std::array::IntoIter<u8, 24>,
    /// The name of each step that has run, and whether it was allowed.
    pub(super) outcomes: HandleSet<(&'static str, bool)>,
}

impl Pair {
    /// A random number below `limit`.
    pub(super) fn below(&mut self, limit: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % limit
    }

    pub(super) fn pick<T: Copy>(&mut self, items: Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items[self.below(items.len())])
    }

    pub(super) fn op(&mut self) -> Option<Op> {
        self.pick(self.naive.ops.keys().collect())
    }

    pub(super) fn block(&mut self) -> Option<Block> {
        self.pick(self.naive.blocks.keys().collect())
    }

    pub(super) fn region(&mut self) -> Option<Region> {
        self.pick(self.naive.regions.keys().collect())
    }

    pub(super) fn value(&mut self) -> Option<Value> {
        self.pick(self.naive.types.keys().collect())
    }

    pub(super) fn several<T>(&mut self, most: usize, one: fn(&mut Self) -> Option<T>) -> Vec<T> {
        (0..self.below(most + 1)).filter_map(|_| one(self)).collect()
    }

    pub(super) fn ty(&mut self) -> Option<Type> {
        let width = self.below(3) as u32;
        Some(self.ir.int_type(width))
    }

    /// A place, with its block and the position there.
    pub(super) fn point(&mut self) -> Option<(InsertionPoint, Block, usize)> {
        let block = self.block()?;
        let ops = self.naive.blocks[block].ops.clone();
        let index = self.below(ops.len() + 1);
        let point = match self.below(2) {
            0 => {
                ops.get(index).map_or(InsertionPoint::End(block), |&op| InsertionPoint::Before(op))
            }
            _ => index
                .checked_sub(1)
                .map_or(InsertionPoint::Start(block), |before| InsertionPoint::After(ops[before])),
        };
        Some((point, block, index))
    }

    pub(super) fn position(&mut self) -> Option<(BlockPosition, Region, usize)> {
        let region = self.region()?;
        let blocks = self.naive.regions[region].clone();
        let index = self.below(blocks.len() + 1);
        let position = match self.below(2) {
            0 => blocks
                .get(index)
                .map_or(BlockPosition::End(region), |&block| BlockPosition::Before(block)),
            _ => index.checked_sub(1).map_or(BlockPosition::Start(region), |before| {
                BlockPosition::After(blocks[before])
            }),
        };
        Some((position, region, index))
    }
}
