//! The ops that the greedy driver has yet to visit in a round.

use regionir_ir::{Block, HandleSet, Ir, Op};
use smallvec::SmallVec;

/// A stack of ops that holds each op once. It skips ops that are erased or outside the root.
pub(super) struct Worklist {
    root: Op,
    stack: HandleSet<Op>,
    /// Blocks that are known to be within the root, so that `pop` does not walk their ancestors
    /// again.
    blocks_inside: HandleSet<Block>,
}

impl Worklist {
    /// A worklist of `ops`, of which the last is popped first.
    pub(super) fn new(root: Op, ops: Vec<Op>) -> Self {
        Self { root, stack: ops.into_iter().collect(), blocks_inside: HandleSet::new() }
    }

    /// Puts `op` on top, unless it is already waiting.
    pub(super) fn push(&mut self, op: Op) {
        self.stack.insert(op);
    }

    /// The next op that still exists and is within the root.
    pub(super) fn pop(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            let op = self.stack.pop()?;
            if op != self.root && ir.contains(op) && self.is_inside(ir, op) {
                return Some(op);
            }
        }
    }

    /// Forgets which blocks are within the root. Call it when a block or an op with regions moves.
    pub(super) fn forget_nesting(&mut self) {
        self.blocks_inside = HandleSet::new();
    }

    fn is_inside(&mut self, ir: &Ir, mut op: Op) -> bool {
        let mut path = SmallVec::<[Block; 8]>::new();
        while op != self.root {
            let Some(block) = op.parent_block(ir) else { return false };
            if self.blocks_inside.contains(block) {
                break;
            }
            let Some(parent) = block.parent_op(ir) else { return false };
            path.push(block);
            op = parent;
        }
        self.blocks_inside.extend(path);
        true
    }
}
