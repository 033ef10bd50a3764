//! The ops that the greedy driver has yet to look at.

use std::collections::VecDeque;

use regionir_ir::{Block, HandleSet, Ir, Op};
use smallvec::SmallVec;

/// An op with more operands or results than this is costly to look at.
const WIDE: usize = 16;

/// Ops within a root, each at most once.
///
/// Cheap ops come back at once. Those with regions or many values wait until nothing else is left,
/// or a thousand edits in a loop would look at the loop a thousand times.
pub(super) struct Worklist {
    root: Op,
    /// A stack. It starts with all the ops, costly or not.
    soon: HandleSet<Op>,
    later: VecDeque<Op>,
    in_later: HandleSet<Op>,
    /// Blocks that are known to lie within the root.
    inside: HandleSet<Block>,
}

impl Worklist {
    pub(super) fn new(root: Op) -> Self {
        let (soon, later, in_later, inside) = Default::default();
        Self { root, soon, later, in_later, inside }
    }

    /// Starts afresh with `ops`, the last of which comes first.
    pub(super) fn reset(&mut self, ops: Vec<Op>) {
        *self = Self { soon: ops.into_iter().collect(), ..Self::new(self.root) };
    }

    /// Adds `op`, unless it is erased or already waiting.
    pub(super) fn push(&mut self, ir: &Ir, op: Op) {
        if op == self.root || !ir.contains(op) {
            return;
        }
        if op.regions(ir).len() == 0 && op.operands(ir).len().max(op.results(ir).len()) <= WIDE {
            self.soon.insert(op);
        } else if !self.soon.contains(op) && self.in_later.insert(op) {
            self.later.push_back(op);
        }
    }

    /// The next op that still exists, and is within the root.
    pub(super) fn pop(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            let op = self.soon.pop().or_else(|| {
                self.later.pop_front().inspect(|&op| _ = self.in_later.swap_remove(op))
            })?;
            if ir.contains(op) && self.is_inside(ir, op) {
                return Some(op);
            }
        }
    }

    /// Call it when a block, or an op that holds one, has moved.
    pub(super) fn forget_places(&mut self) {
        self.inside = HandleSet::new();
    }

    fn is_inside(&mut self, ir: &Ir, mut op: Op) -> bool {
        let mut path = SmallVec::<[Block; 8]>::new();
        while op != self.root {
            let Some(block) = op.parent_block(ir) else { return false };
            if self.inside.contains(block) {
                break;
            }
            let Some(parent) = block.parent_op(ir) else { return false };
            path.push(block);
            op = parent;
        }
        self.inside.extend(path);
        true
    }
}
