//! Reading regions.

use crate::{Block, Blocks, Ir, Op, Ops, Region, Traits, Values};

/// The exits of a block and of the blocks after it.
#[derive(Clone)]
pub(crate) struct Exits<'a> {
    pub(crate) ir: &'a Ir,
    pub(crate) block: Option<Block>,
}

impl Iterator for Exits<'_> {
    type Item = Op;

    fn next(&mut self) -> Option<Op> {
        let ir = self.ir;
        loop {
            let block = self.block?;
            self.block = block.next_block(ir);
            if let Some(op) = block.terminator(ir).filter(|op| op.successors(ir).len() == 0) {
                return Some(op);
            }
        }
    }
}

/// The ops of some blocks. `flat_map` would do the same, but is compiled anew at each use.
#[derive(Clone)]
struct OpsOfBlocks<'a> {
    /// What is left of the blocks that were begun at each end.
    front: Ops<'a>,
    back: Ops<'a>,
    /// The blocks between those two.
    blocks: Blocks<'a>,
}

impl Iterator for OpsOfBlocks<'_> {
    type Item = Op;

    fn next(&mut self) -> Option<Op> {
        loop {
            if let Some(op) = self.front.next() {
                return Some(op);
            }
            let Some(block) = self.blocks.next() else { return self.back.next() };
            self.front = block.ops(self.blocks.ir);
        }
    }
}

impl DoubleEndedIterator for OpsOfBlocks<'_> {
    fn next_back(&mut self) -> Option<Op> {
        loop {
            if let Some(op) = self.back.next_back() {
                return Some(op);
            }
            let Some(block) = self.blocks.next_back() else { return self.front.next_back() };
            self.back = block.ops(self.blocks.ir);
        }
    }
}

impl Region {
    /// The op that holds this region, unless it is detached.
    #[inline]
    #[track_caller]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        ir.regions[self].parent
    }

    /// The region that holds this region's op.
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        self.parent_op(ir)?.parent_region(ir)
    }

    /// This region's position among the regions of its op.
    #[doc(alias = "getRegionNumber")]
    #[inline]
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        ir.regions[self].index as usize
    }

    /// The blocks.
    #[doc(alias = "getBlocks")]
    #[inline]
    #[track_caller]
    pub fn blocks(self, ir: &Ir) -> Blocks<'_> {
        let data = &ir.regions[self];
        Blocks { ir, ends: data.first.zip(data.last) }
    }

    /// The first block.
    #[doc(alias = "front")]
    #[inline]
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        ir.regions[self].first
    }

    /// The block, if there is exactly one.
    #[doc(alias = "hasOneBlock")]
    #[inline]
    #[track_caller]
    pub fn only_block(self, ir: &Ir) -> Option<Block> {
        let data = &ir.regions[self];
        data.first.filter(|_| data.first == data.last)
    }

    /// Whether this region has no blocks.
    #[inline]
    #[track_caller]
    pub fn is_empty(self, ir: &Ir) -> bool {
        self.entry(ir).is_none()
    }

    /// The arguments of the first block.
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> Values<'_> {
        self.entry(ir).map_or(Values::from(&[][..]), |entry| entry.arguments(ir))
    }

    /// The ops of each block, without those nested in them.
    #[doc(alias = "getOps")]
    #[inline]
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Op> + Clone {
        let none = Ops { ir, ends: None };
        OpsOfBlocks { front: none.clone(), back: none, blocks: self.blocks(ir) }
    }

    /// The terminators through which control leaves the region: those without successors.
    #[inline]
    #[track_caller]
    pub fn exits(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        Exits { ir, block: self.entry(ir) }
    }

    /// Whether `other` is this region or is nested in it. O(nesting depth).
    #[doc(alias = "isAncestor")]
    #[track_caller]
    pub fn is_ancestor_of(self, ir: &Ir, other: Region) -> bool {
        let mut enclosing = std::iter::successors(Some(other), |region| region.parent_region(ir));
        enclosing.any(|region| region == self)
    }

    /// Whether this region's values may be used before they are defined: it has one block, and its
    /// op is declared to have graph regions or is not declared at all.
    #[doc(alias = "mayBeGraphRegion")]
    #[track_caller]
    pub fn is_graph(self, ir: &Ir) -> bool {
        self.only_block(ir).is_some()
            && self.parent_op(ir).is_some_and(|op| op.might_have(ir, Traits::GRAPH_REGIONS))
    }
}
