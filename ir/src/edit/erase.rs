//! Erasing ops, blocks and regions, with all that they hold.

use crate::collections::pool::List;
use crate::storage::{NO_EXTRAS, OpData};
use crate::{Block, Edit, HandleSet, Ir, Op, Region, Value};

/// What is about to be erased.
#[derive(Default)]
pub(super) struct Doomed {
    ops: HandleSet<Op>,
    /// The blocks that were asked for, then every block within those and within `ops`.
    blocks: HandleSet<Block>,
    /// The uses that are not in the doomed block of their value, and so may outlive it.
    distant_uses: Vec<(Value, Op)>,
}

impl Doomed {
    pub(super) fn has_block(&self, block: Block) -> bool {
        self.blocks.contains(block)
    }

    fn has_op(&self, ir: &Ir, op: Op) -> bool {
        op.parent_block(ir).is_some_and(|block| self.has_block(block)) || self.ops.contains(op)
    }

    #[inline]
    fn note_uses(&mut self, ir: &Ir, values: &[Value], home: Option<Block>) {
        for &value in values {
            let distant =
                value.users(ir).filter(|user| home.is_none() || user.parent_block(ir) != home);
            distant.for_each(|user| self.distant_uses.push((value, user)));
        }
    }

    #[inline]
    fn note_regions(&mut self, ir: &Ir, regions: &[Region]) {
        for region in regions {
            self.blocks.extend(region.blocks(ir));
        }
    }

    /// Finds all that the noted blocks hold, and panics if anything else uses it.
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
        for &(value, user) in &self.distant_uses {
            if !self.has_op(ir, user) {
                let what = value
                    .defining_op(ir)
                    .map_or("a block argument".into(), |op| format!("'{}'", op.name(ir)));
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
    /// Erases `op` and all that it holds. The handles of all that die.
    ///
    /// It costs what is erased, and does not recurse.
    ///
    /// # Panics
    ///
    /// If anything outside `op` uses one of its results, or a value or block within it.
    #[inline]
    #[track_caller]
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        let op = op.into();
        let data = &self.ops[op];
        let is_alone = match data.extras {
            NO_EXTRAS => data.only_result.is_none_or(|result| !result.is_used(self)),
            _ => op.regions(self).len() == 0 && !op.is_used(self),
        };
        let parent = data.parent;
        if is_alone {
            if let Some(block) = parent {
                self.join_ops(block, data.prev, data.next);
            }
            self.free_op(op, parent, |_, _| true);
        } else {
            self.erase_ops([op]);
        }
    }

    /// Erases a set of ops, which may use each other, even in a cycle, or hold each other.
    ///
    /// # Panics
    ///
    /// If anything outside the set uses it.
    #[track_caller]
    pub fn erase_ops(&mut self, ops: impl IntoIterator<Item = Op>) {
        self.erase(Doomed { ops: ops.into_iter().collect(), ..Doomed::default() });
    }

    /// Erases `block` and all that it holds.
    ///
    /// # Panics
    ///
    /// If anything outside it branches to it or uses one of its values.
    #[track_caller]
    pub fn erase_block(&mut self, block: Block) {
        self.erase_blocks([block]);
    }

    /// Erases a set of blocks, which may use and branch to each other.
    ///
    /// # Panics
    ///
    /// If anything outside the set uses it.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: impl IntoIterator<Item = Block>) {
        self.erase(Doomed { blocks: blocks.into_iter().collect(), ..Doomed::default() });
    }

    /// Erases the blocks of `region`, leaving it empty.
    ///
    /// # Panics
    ///
    /// If anything outside it uses them.
    #[track_caller]
    pub fn clear_region(&mut self, region: Region) {
        self.erase(Doomed { blocks: region.blocks(self).collect(), ..Doomed::default() });
    }

    /// Erases a detached region and its blocks.
    ///
    /// # Panics
    ///
    /// If it belongs to an op, or where [`clear_region`](Self::clear_region) does.
    #[track_caller]
    pub fn erase_region(&mut self, region: Region) {
        assert!(
            region.parent_op(self).is_none(),
            "this region belongs to an op: use `clear_region`"
        );
        self.clear_region(region);
        self.regions.remove(region);
    }

    /// Checks that only the results of `op` keep it from being erased.
    #[track_caller]
    pub(super) fn doom_interior_of(&self, op: Op) -> Doomed {
        let mut doomed = Doomed { ops: HandleSet::from_iter([op]), ..Doomed::default() };
        doomed.note_regions(self, self.regions_of(&self.ops[op]));
        doomed.complete(self);
        doomed
    }

    #[track_caller]
    fn erase(&mut self, mut doomed: Doomed) {
        let asked_blocks = doomed.blocks.len();
        for index in 0..doomed.ops.len() {
            let data = &self.ops[doomed.ops[index]];
            doomed.note_uses(self, self.results_of(data), None);
            doomed.note_regions(self, self.regions_of(data));
        }
        doomed.complete(self);

        // Unlink while every neighbour is still there.
        let mut parents: Vec<_> =
            doomed.blocks.iter().map(|block| block.parent_region(self)).collect();
        for (block, parent) in doomed.blocks.iter().zip(&mut parents).take(asked_blocks) {
            *parent = self.unlink_block(block);
        }
        for op in doomed.ops.iter() {
            let parent = self.unlink_op(op);
            self.free_op(op, parent, Self::contains);
        }
        for (block, parent) in doomed.blocks.iter().zip(parents) {
            let data = self.blocks.remove(block);
            self.free_values(data.arguments);
            self.loc_lists.release(data.argument_locs);
            let mut next = data.first;
            while let Some(op) = next {
                next = self.free_op(op, Some(block), Self::contains);
            }
            self.record.note(Edit::BlockErased { block, parent });
        }
    }

    /// Frees an op but not its blocks, and returns the op after it.
    ///
    /// A value or block that is already freed has lost its whole chain of uses, so those are
    /// simply dropped.
    #[inline(always)]
    fn free_op(
        &mut self,
        op: Op,
        parent: Option<Block>,
        is_live: impl Fn(&Self, Value) -> bool,
    ) -> Option<Op> {
        let OpData { name, operands, only_result, extras, next, .. } = self.ops[op];
        self.ops.remove(op);
        for position in operands.range() {
            let value = self.operands.at(position as u32).target;
            if is_live(self, value) {
                self.operands.unlink(position as u32, &mut self.values);
                self.record.note(Edit::UseRemoved(value));
            }
        }
        self.operands.links.release(operands);
        if let Some(result) = only_result {
            self.values.remove(result);
        }
        if extras != NO_EXTRAS {
            self.free_extras(extras);
        }
        self.record.note(Edit::OpErased { op, name, parent });
        next
    }

    fn free_extras(&mut self, start: u32) {
        let extras = self.extras.items[start as usize];
        self.extras.release(List { start, len: 1 });
        self.free_values(extras.results);
        for position in extras.successors.range() {
            if self.contains(self.successors.at(position as u32).target) {
                self.successors.unlink(position as u32, &mut self.blocks);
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
