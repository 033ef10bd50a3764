//! Creating, moving, splitting and merging blocks and regions.

use crate::storage::{BlockData, RegionData};
use crate::{Block, Definition, Edit, InsertionPoint, Ir, Loc, Region, Type, Value};

/// A position between the blocks of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPosition {
    /// Just before a block.
    Before(Block),
    /// Just after a block.
    After(Block),
    /// Before all the blocks of a region.
    Start(Region),
    /// After all the blocks of a region.
    End(Region),
}

impl BlockPosition {
    /// The region, and the block that follows this position, or `None` at the region's end.
    #[track_caller]
    pub(crate) fn resolve(self, ir: &Ir) -> (Region, Option<Block>) {
        let (anchor, next) = match self {
            Self::Start(region) => return (region, region.entry(ir)),
            Self::End(region) => {
                ir.regions.check(region);
                return (region, None);
            }
            Self::Before(block) => (block, Some(block)),
            Self::After(block) => (block, block.next_block(ir)),
        };
        (anchor.parent_region(ir).expect("the position is beside a detached block"), next)
    }
}

impl Ir {
    /// Creates a detached, empty region, for an [`OperationState`](crate::OperationState).
    pub fn create_region(&mut self) -> Region {
        self.regions.insert(RegionData::default())
    }

    /// Creates a detached, empty block with arguments of these types, all at `loc`.
    pub fn create_block(&mut self, loc: Loc, argument_types: &[Type]) -> Block {
        self.check_own(loc, argument_types);
        let block = self.blocks.insert(BlockData::new());
        self.splice_arguments(block, 0, loc, argument_types);
        self.record.note(Edit::BlockCreated(block));
        block
    }

    /// Moves `block`, with its ops, to the position `to`. The block may be detached or in any
    /// region.
    ///
    /// O(1), plus the nesting depth if `block` has ops.
    ///
    /// # Panics
    ///
    /// If `to` is inside `block`.
    #[track_caller]
    pub fn move_block(&mut self, block: Block, to: BlockPosition) {
        let (region, next) = to.resolve(self);
        let outer = region.parent_op(self).and_then(|op| op.parent_block(self));
        let is_inside = block.first_op(self).is_some()
            && outer.is_some_and(|outer| self.block_encloses(block, outer));
        assert!(!is_inside, "a block cannot be moved into itself");
        if next != Some(block) {
            self.relink_block(block, region, next);
        }
    }

    /// Whether `inner` is `outer` or is nested in it.
    fn block_encloses(&self, outer: Block, inner: Block) -> bool {
        std::iter::successors(Some(inner), |block| block.parent_op(self)?.parent_block(self))
            .any(|block| block == outer)
    }

    /// Takes `block` out of its region. It keeps its ops, and its predecessors still branch to it.
    #[track_caller]
    pub fn detach_block(&mut self, block: Block) {
        if block.parent_region(self).is_some() {
            let from = self.unlink_block(block);
            self.record.note(Edit::BlockMoved { block, from });
        }
    }

    /// Moves `block` into `region`, before `next`, or at the end if `next` is `None`. Checks
    /// nothing.
    pub(crate) fn relink_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        let from = self.unlink_block(block);
        let prev = match next {
            Some(next) => self.blocks[next].prev.replace(block),
            None => self.regions[region].last.replace(block),
        };
        match prev {
            Some(prev) => self.blocks[prev].next = Some(block),
            None => self.regions[region].first = Some(block),
        }
        let data = &mut self.blocks[block];
        data.parent = Some(region);
        data.prev = prev;
        data.next = next;
        self.record.note(Edit::BlockMoved { block, from });
    }

    /// Takes `block` out of its region, and returns the region.
    pub(crate) fn unlink_block(&mut self, block: Block) -> Option<Region> {
        self.index_widths.invalidate();
        let data = &mut self.blocks[block];
        let region = data.parent.take()?;
        let prev = data.prev.take();
        let next = data.next.take();
        match prev {
            Some(prev) => self.blocks[prev].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.regions[region].last = prev,
        }
        Some(region)
    }

    /// Moves the ops from `at` to the end of their block into a new block, and returns it. The new
    /// block has no arguments and follows the old block. No branch is added.
    ///
    /// O(moved ops).
    #[track_caller]
    pub fn split_block(&mut self, at: InsertionPoint) -> Block {
        let (block, mut next) = at.resolve(self);
        let tail = self.create_block(Loc::UNKNOWN, &[]);
        if let Some(region) = block.parent_region(self) {
            self.relink_block(tail, region, block.next_block(self));
        }
        while let Some(op) = next {
            next = op.next_op(self);
            self.relink_op(op, tail, None);
        }
        tail
    }

    /// Moves the ops of `source` to `at`, replaces the block's arguments with `arguments`, and
    /// erases the block.
    ///
    /// O(moved ops + uses of the arguments), plus the nesting depth if a moved op has regions.
    ///
    /// # Panics
    ///
    /// - If `at` is inside `source`.
    /// - If any op branches to `source`.
    /// - If `arguments` has the wrong length, or contains an argument of `source`.
    #[doc(alias = "inlineBlockBefore")]
    #[track_caller]
    pub fn inline_block(&mut self, source: Block, at: InsertionPoint, arguments: &[Value]) {
        let (block, next) = at.resolve(self);
        let has_regions = source.ops(self).any(|op| op.regions(self).len() > 0);
        let is_inside = block == source || (has_regions && self.block_encloses(source, block));
        assert!(!is_inside, "a block cannot be moved into itself");
        assert!(!source.is_used(self), "the block to be merged still has predecessors");
        let wanted = source.arguments(self).len();
        let given = arguments.len();
        assert!(wanted == given, "the block has {wanted} arguments, but {given} values were given");
        for argument in arguments {
            let is_own = argument.definition(self) == Definition::Argument(source);
            assert!(!is_own, "an argument of the merged block cannot replace one");
        }

        for (index, &argument) in arguments.iter().enumerate() {
            self.replace_all_uses(source.argument_at(self, index), argument);
        }
        while let Some(op) = source.first_op(self) {
            self.relink_op(op, block, next);
        }
        self.erase_block(source);
    }

    /// [Inlines](Self::inline_block) `source` at the end of `destination`.
    #[track_caller]
    pub fn merge_blocks(&mut self, destination: Block, source: Block, arguments: &[Value]) {
        self.inline_block(source, InsertionPoint::End(destination), arguments);
    }

    /// Moves the blocks of `source` to `at`, leaving `source` empty. O(blocks + nesting depth).
    ///
    /// # Panics
    ///
    /// If `at` is inside `source`.
    #[doc(alias = "inlineRegionBefore")]
    #[track_caller]
    pub fn inline_region(&mut self, source: Region, at: BlockPosition) {
        let (region, next) = at.resolve(self);
        self.check_not_into_itself(source, region);
        while let Some(block) = source.entry(self) {
            self.relink_block(block, region, next);
        }
    }

    #[track_caller]
    fn check_not_into_itself(&self, source: Region, destination: Region) {
        self.regions.check(source);
        assert!(!source.is_ancestor_of(self, destination), "a region cannot be moved into itself");
    }

    /// Replaces the blocks of `destination` with the blocks of `source`. The old blocks are erased,
    /// `source` is left empty, and all handles into the moved blocks stay valid.
    ///
    /// If `destination` is empty, this is O(blocks + nesting depth), however many ops there are.
    ///
    /// # Panics
    ///
    /// - If the regions are the same, or one is nested in the other.
    /// - If an op outside `destination` uses a value or block inside it.
    #[doc(alias = "takeBody")]
    #[track_caller]
    pub fn take_body(&mut self, destination: Region, source: Region) {
        self.check_not_into_itself(source, destination);
        if !destination.is_empty(self) {
            let is_inside = destination.is_ancestor_of(self, source);
            assert!(!is_inside, "the body to be taken is nested in the one that it would replace");
            self.clear_region(destination);
        }
        while let Some(block) = source.entry(self) {
            self.relink_block(block, destination, None);
        }
    }
}
