//! Erasing ops, blocks and regions, with everything nested in them.

use crate::collections::pool::List;
use crate::storage::{NO_EXTRAS, OpData};
use crate::{Block, Edit, HandleSet, Ir, Op, Region, Value};

/// The ops and blocks that are about to be erased.
#[derive(Default)]
pub(super) struct Erasure {
    ops: HandleSet<Op>,
    /// The blocks that the caller passed, then every block nested in those blocks or in `ops`.
    blocks: HandleSet<Block>,
    /// Each use outside the block that defines its value. Only these uses need checking: the others
    /// are erased with the block.
    cross_block_uses: Vec<(Value, Op)>,
}

impl Erasure {
    pub(super) fn has_block(&self, block: Block) -> bool {
        self.blocks.contains(block)
    }

    /// Whether `op` is to be erased.
    fn has_op(&self, ir: &Ir, op: Op) -> bool {
        op.parent_block(ir).is_some_and(|block| self.has_block(block)) || self.ops.contains(op)
    }

    /// Notes the uses of `values` that need checking. If the block that defines `values` is erased
    /// too, it is `erased_block`, and the uses in it are skipped.
    #[inline]
    fn note_uses(&mut self, ir: &Ir, values: &[Value], erased_block: Option<Block>) {
        for &value in values {
            for user in value.users(ir) {
                if erased_block.is_none() || user.parent_block(ir) != erased_block {
                    self.cross_block_uses.push((value, user));
                }
            }
        }
    }

    /// Notes that the blocks of `regions` are to be erased.
    #[inline]
    fn note_regions(&mut self, ir: &Ir, regions: &[Region]) {
        for region in regions {
            self.blocks.extend(region.blocks(ir));
        }
    }

    /// Adds all nested blocks. Panics if a remaining op uses a value or block that is to be erased.
    #[track_caller]
    fn complete(&mut self, ir: &Ir) {
        let mut done = 0;
        while let Some(block) = self.blocks.get(done) {
            self.note_uses(ir, &ir.value_lists[ir.blocks[block].arguments], Some(block));
            for op in block.ops(ir) {
                let data = &ir.ops[op];
                self.note_uses(ir, ir.results_of(data), Some(block));
                self.note_regions(ir, ir.regions_of(data));
            }
            done += 1;
        }

        for &(value, user) in &self.cross_block_uses {
            if !self.has_op(ir, user) {
                let what = match value.defining_op(ir) {
                    Some(op) => format!("'{}'", op.name(ir)),
                    None => "a block argument".to_owned(),
                };
                panic!("cannot erase {what}: it still has uses, such as by '{}'", user.name(ir));
            }
        }
        for (user, _) in self.blocks.iter().flat_map(|block| block.uses(ir)) {
            let name = user.name(ir);
            assert!(
                self.has_op(ir, user),
                "cannot erase a block: it still has uses, such as by '{name}'"
            );
        }
    }
}

impl Ir {
    /// Erases `op` and everything nested in it. All their handles become stale.
    ///
    /// Linear in the size of `op`, and not recursive.
    ///
    /// # Panics
    ///
    /// If an op outside `op` uses a result of `op`, or a value or block inside `op`.
    #[track_caller]
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        self.erase_untyped(op.into());
    }

    /// The part of `erase_op` that is not generic.
    #[track_caller]
    fn erase_untyped(&mut self, op: Op) {
        let data = &self.ops[op];
        // The common case, an unused op without regions, needs no search.
        let is_simple = match data.extras {
            NO_EXTRAS => data.only_result.is_none_or(|result| !result.is_used(self)),
            _ => op.regions(self).len() == 0 && !op.is_used(self),
        };
        if !is_simple {
            self.erase_ops([op]);
        } else if self.transaction_depth == 0 {
            self.erase_simple_op::<false>(op);
        } else {
            self.erase_simple_op::<true>(op);
        }
    }

    /// Erases an op that has no regions and no uses.
    #[inline]
    fn erase_simple_op<const CHECKED: bool>(&mut self, op: Op) {
        let OpData { parent, prev, next, .. } = self.ops[op];
        if let Some(block) = parent {
            self.join_ops::<CHECKED>(block, prev, next);
        }
        // Only this op is freed, so all its operands are live.
        self.free_op::<CHECKED>(op, parent, |_, _| true);
    }

    /// Erases a set of ops, which may use each other, even in a cycle, or be nested in each other.
    ///
    /// # Panics
    ///
    /// If a remaining op uses one of the erased values or blocks.
    #[track_caller]
    pub fn erase_ops(&mut self, ops: impl IntoIterator<Item = Op>) {
        self.erase(Erasure { ops: ops.into_iter().collect(), ..Erasure::default() });
    }

    /// Erases `block` and everything nested in it.
    ///
    /// # Panics
    ///
    /// If an op outside `block` branches to it or uses one of its values.
    #[track_caller]
    pub fn erase_block(&mut self, block: Block) {
        self.erase_blocks([block]);
    }

    /// Erases a set of blocks, which may use and branch to each other.
    ///
    /// # Panics
    ///
    /// If a remaining op uses one of the erased values or blocks.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.erase(Erasure { blocks: blocks.into_iter().collect(), ..Erasure::default() });
    }

    /// Erases the blocks of `region`, leaving it empty.
    ///
    /// # Panics
    ///
    /// If an op outside `region` uses a value or block inside it.
    #[track_caller]
    pub fn clear_region(&mut self, region: Region) {
        self.erase(Erasure { blocks: region.blocks(self).collect(), ..Erasure::default() });
    }

    /// Erases a detached region and its blocks.
    ///
    /// # Panics
    ///
    /// If `region` belongs to an op, or if an op outside `region` uses a value or block inside it.
    #[track_caller]
    pub fn erase_region(&mut self, region: Region) {
        assert!(
            region.parent_op(self).is_none(),
            "this region belongs to an op: use `clear_region`"
        );
        self.clear_region(region);
        self.regions.remove(region);
    }

    /// Collects the blocks nested in `op`. Panics if an op outside `op` uses one of those blocks or
    /// their values.
    #[track_caller]
    pub(super) fn plan_erasing_interior(&self, op: Op) -> Erasure {
        let mut erasure = Erasure { ops: HandleSet::from_iter([op]), ..Erasure::default() };
        erasure.note_regions(self, self.regions_of(&self.ops[op]));
        erasure.complete(self);
        erasure
    }

    /// Completes and checks `erasure`, and then frees its ops and blocks.
    #[track_caller]
    fn erase(&mut self, mut erasure: Erasure) {
        let named_blocks = erasure.blocks.len();
        for index in 0..erasure.ops.len() {
            let data = &self.ops[erasure.ops[index]];
            erasure.note_uses(self, self.results_of(data), None);
            erasure.note_regions(self, self.regions_of(data));
        }
        erasure.complete(self);

        // Unlink the caller's blocks before freeing anything, as unlinking updates their
        // neighbours.
        let mut parents: Vec<_> =
            erasure.blocks.iter().map(|block| block.parent_region(self)).collect();
        for (block, parent) in erasure.blocks.iter().zip(&mut parents).take(named_blocks) {
            *parent = self.unlink_block(block);
        }
        for op in erasure.ops.iter() {
            let parent = self.unlink_op(op);
            self.free_op::<true>(op, parent, Self::contains);
        }
        for (block, parent) in erasure.blocks.iter().zip(parents) {
            let data = self.blocks.remove(block);
            self.free_values(data.arguments);
            self.loc_lists.release(data.argument_locs);
            let mut next = data.first;
            while let Some(op) = next {
                next = self.free_op::<true>(op, Some(block), Self::contains);
            }
            self.record.note(Edit::BlockErased { block, parent });
        }
    }

    /// Frees an op but not its blocks, and returns the op after it.
    ///
    /// `is_live` says whether an operand still exists. A value or block that is already freed has
    /// lost its whole chain of uses, so a use of it needs no unlinking.
    #[inline(always)]
    fn free_op<const CHECKED: bool>(
        &mut self,
        op: Op,
        parent: Option<Block>,
        is_live: impl Fn(&Self, Value) -> bool,
    ) -> Option<Op> {
        let OpData { name, operands, only_result, extras, next, .. } = self.ops[op];
        self.ops.take::<CHECKED>(op);
        for position in operands.range() {
            let value = self.operands.at(position as u32).target;
            if is_live(self, value) {
                self.operands.unlink::<CHECKED, _>(position as u32, &mut self.values);
                self.record.note(Edit::UseRemoved(value));
            }
        }
        self.operands.links.free_list::<CHECKED>(operands);
        if let Some(result) = only_result {
            self.values.take::<CHECKED>(result);
        }
        if extras != NO_EXTRAS {
            self.free_extras(extras);
        }
        self.record.note(Edit::OpErased { op, name, parent });
        next
    }

    /// Frees the extras at `start`, with the results, successors and regions that they list.
    fn free_extras(&mut self, start: u32) {
        let extras = self.extras.items()[start as usize];
        self.extras.release(List { start, len: 1 });
        self.free_values(extras.results);
        for position in extras.successors.range() {
            if self.contains(self.successors.at(position as u32).target) {
                self.successors.unlink::<true, _>(position as u32, &mut self.blocks);
            }
        }
        self.successors.links.release(extras.successors);
        for &region in &self.region_lists[extras.regions] {
            self.regions.remove(region);
        }
        self.region_lists.release(extras.regions);
    }

    fn free_values(&mut self, list: List) {
        for &value in &self.value_lists[list] {
            self.values.remove(value);
        }
        self.value_lists.release(list);
    }
}
