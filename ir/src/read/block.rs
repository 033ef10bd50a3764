//! Reading blocks.

use crate::collections::bounds::item_at;
use crate::storage::uses::NO_USE;
use crate::{Block, Ir, Op, Ops, Region, Successors, Traits, Value, Values};

impl Block {
    /// The region that holds this block, unless it is detached.
    #[doc(alias = "getParent")]
    #[inline]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        ir.blocks[self].parent
    }

    /// The op that holds this block's region.
    #[track_caller]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent_op(ir)
    }

    /// Whether this block is the first block of a region.
    #[doc(alias = "isEntryBlock")]
    #[track_caller]
    pub fn is_entry(self, ir: &Ir) -> bool {
        let data = &ir.blocks[self];
        data.parent.is_some() && data.prev.is_none()
    }

    /// The block after this block in its region.
    #[inline]
    #[track_caller]
    pub fn next_block(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self].next
    }

    /// The block before this block in its region.
    #[inline]
    #[track_caller]
    pub fn prev_block(self, ir: &Ir) -> Option<Block> {
        ir.blocks[self].prev
    }

    /// The arguments.
    #[doc(alias = "getArguments")]
    #[inline]
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> Values<'_> {
        ir.value_lists[ir.blocks[self].arguments].into()
    }

    /// The argument at `index`. It panics if there is none.
    #[doc(alias = "getArgument")]
    #[inline]
    #[track_caller]
    pub fn argument_at(self, ir: &Ir, index: usize) -> Value {
        item_at(&ir.value_lists[ir.blocks[self].arguments], index, "argument")
    }

    /// The ops, without those nested in them.
    #[doc(alias = "getOperations")]
    #[inline]
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> Ops<'_> {
        let data = &ir.blocks[self];
        Ops { ir, ends: data.first.zip(data.last) }
    }

    /// The first op.
    #[doc(alias = "front")]
    #[inline]
    #[track_caller]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        ir.blocks[self].first
    }

    /// The last op.
    #[doc(alias = "back")]
    #[inline]
    #[track_caller]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        ir.blocks[self].last
    }

    /// The last op, if it is a terminator or is undeclared, and so might be a terminator.
    ///
    /// An undeclared op without successors does not count in the only block of an op that is
    /// declared to need [no terminator](Traits::NO_TERMINATOR), such as a module.
    #[doc(alias = "getTerminator")]
    #[track_caller]
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        let last = self.last_op(ir)?;
        let is_terminator = last.has(ir, Traits::TERMINATOR)
            || last.might_have(ir, Traits::TERMINATOR)
                && (last.successors(ir).len() > 0 || !self.needs_no_terminator(ir));
        is_terminator.then_some(last)
    }

    /// Whether this is the only block of an op that is declared to need no terminator.
    fn needs_no_terminator(self, ir: &Ir) -> bool {
        self.parent_region(ir).is_some_and(|region| region.only_block(ir).is_some())
            && self.parent_op(ir).is_some_and(|op| op.has(ir, Traits::NO_TERMINATOR))
    }

    /// The successors of this block's last op.
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> Successors<'_> {
        self.last_op(ir).map_or(Successors([].iter()), |op| op.successors(ir))
    }

    /// Each edge into this block, newest first: the op that branches, and which of its successors
    /// this is.
    #[inline]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = (Op, usize)> + Clone {
        ir.successors.chain(ir.blocks[self].first_use).map(|(position, link)| {
            let successors = ir.extras_of(&ir.ops[link.owner]).successors;
            (link.owner, (position - successors.start) as usize)
        })
    }

    /// Whether any op names this block as a successor.
    #[inline]
    #[track_caller]
    pub fn is_used(self, ir: &Ir) -> bool {
        ir.blocks[self].first_use != NO_USE
    }

    /// The block that each edge into this block comes from. A block with two edges to this block
    /// appears twice.
    #[doc(alias = "getPredecessors")]
    #[inline]
    #[track_caller]
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        self.uses(ir).filter_map(|(op, _)| op.parent_block(ir))
    }
}
