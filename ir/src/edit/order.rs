//! The order of the ops in a block: their links, and the labels that compare in O(1).
//!
//! A new op takes a label between those of its neighbours. If no label is free there, the ops in a
//! range of labels around the new op are relabelled evenly. That range is the smallest aligned one
//! that is sparse enough. Larger ranges must be sparser, which makes an insert amortized O(log n)
//! wherever it happens (Bender et al., "Two simplified algorithms for maintaining order in a
//! list").

use crate::{Block, Ir, Op};

const LABEL_BITS: u32 = u32::BITS;
/// The label of the only op of a block. Most ops are appended, so more room is left above it.
const FIRST_LABEL: u64 = 1 << 30;
/// The gap that a run of inserts leaves between its ops.
const STRIDE: u64 = 256;
/// How many times more ops a range may hold than a range of half its size.
const GROWTH: f64 = 1.7;

impl Ir {
    /// Puts the detached `op` into `block`, before `next`, or at the end if `next` is `None`.
    #[inline]
    pub(crate) fn link_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        self.note_new_parent(op);
        // `below` and `above` are the labels between which the new one must fall.
        let (prev, above) = match next {
            Some(next) => {
                let next = &mut self.ops[next];
                (next.prev.replace(op), u64::from(next.order))
            }
            None => (self.blocks[block].last.replace(op), 1 << LABEL_BITS),
        };
        let below = match prev {
            Some(prev) => {
                let prev = &mut self.ops[prev];
                prev.next = Some(op);
                u64::from(prev.order)
            }
            None => {
                self.blocks[block].first = Some(op);
                0
            }
        };

        let step = STRIDE.min((above - below) / 2);
        let label = match (prev, next) {
            (None, None) => FIRST_LABEL,
            (None, Some(_)) => above - step,
            (Some(_), _) => below + step,
        };
        let data = &mut self.ops[op];
        data.parent = Some(block);
        data.prev = prev;
        data.next = next;
        data.order = label as u32;
        if step == 0 {
            self.spread_labels(op);
        }
    }

    /// Takes `op` out of its block, and returns the block.
    #[inline]
    pub(crate) fn unlink_op(&mut self, op: Op) -> Option<Block> {
        self.note_new_parent(op);
        let data = &mut self.ops[op];
        let block = data.parent.take()?;
        let prev = data.prev.take();
        let next = data.next.take();
        self.join_ops::<true>(block, prev, next);
        Some(block)
    }

    /// Makes `prev` and `next` neighbours in `block`, where `None` stands for the block's start or
    /// end.
    #[inline(always)]
    pub(crate) fn join_ops<const CHECKED: bool>(
        &mut self,
        block: Block,
        prev: Option<Op>,
        next: Option<Op>,
    ) {
        match prev {
            Some(prev) => self.ops.write::<CHECKED>(prev).next = next,
            None => self.blocks.write::<CHECKED>(block).first = next,
        }
        match next {
            Some(next) => self.ops.write::<CHECKED>(next).prev = prev,
            None => self.blocks.write::<CHECKED>(block).last = prev,
        }
    }

    /// Makes room around `op`, which shares its label with a neighbour.
    #[cold]
    fn spread_labels(&mut self, op: Op) {
        let label = u64::from(self.ops[op].order);
        // The `count` ops from `first` to `last` have their labels in the range of 2^level labels.
        let mut first = op;
        let mut last = op;
        let mut count = 1;
        let mut max_count = 1.0;
        for level in 1..=LABEL_BITS {
            let is_in_range = |op: &Op| u64::from(self.ops[*op].order) >> level == label >> level;
            while let Some(prev) = self.ops[first].prev.filter(is_in_range) {
                first = prev;
                count += 1;
            }
            while let Some(next) = self.ops[last].next.filter(is_in_range) {
                last = next;
                count += 1;
            }

            max_count *= GROWTH;
            if count as f64 <= max_count || level == LABEL_BITS {
                let range_start = (label >> level) << level;
                let gap = (1 << level) / count;
                self.relabel(first, count, range_start + gap / 2, gap);
                return;
            }
        }
    }

    /// Labels the `count` ops from `first` on, starting at `first_label` in steps of `gap`.
    fn relabel(&mut self, first: Op, count: u64, first_label: u64, gap: u64) {
        let mut op = first;
        for index in 0..count {
            let data = &mut self.ops[op];
            data.order = (first_label + index * gap) as u32;
            op = data.next.unwrap_or(op);
        }
    }
}
