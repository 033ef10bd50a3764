//! The ops that the greedy driver has yet to look at.

use std::collections::VecDeque;

use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op};
use smallvec::SmallVec;

/// An op with more operands or results than this is costly to look at.
const WIDE: usize = 16;
/// An op with more than this comes back only so many times in a round. Each look costs its width, and
/// may bring on just one more rewrite.
const VERY_WIDE: usize = 64;
const MAX_RETURNS: usize = 32;

/// Ops within a root, each at most once.
///
/// Cheap ops come back at once. Those with regions or many values wait until nothing else is left,
/// or a thousand edits in a loop would look at the loop a thousand times.
pub(super) struct Worklist {
    root: Op,
    /// All the ops, until the first edit. A round that changes nothing so hashes nothing.
    untouched: Vec<Op>,
    /// A stack. It takes those over, costly or not.
    soon: HandleSet<Op>,
    /// Whether costly ops come back in this round at all.
    pub(super) revisits_costly: bool,
    later: VecDeque<Op>,
    in_later: HandleSet<Op>,
    returns: HandleMap<Op, usize>,
    /// A stack of those that were [put off](Self::put_off), and a set of all that ever were.
    postponed: HandleSet<Op>,
    once_postponed: HandleSet<Op>,
    is_postponed_sorted: bool,
    /// Blocks that are known to lie within the root.
    inside: HandleSet<Block>,
    /// The last of those that was asked for.
    recent: Option<Block>,
}

impl Worklist {
    pub(super) fn new(root: Op) -> Self {
        let (untouched, soon, later, in_later, returns) = Default::default();
        let (postponed, once_postponed, inside, recent) = Default::default();
        Self {
            root,
            untouched,
            soon,
            revisits_costly: true,
            later,
            in_later,
            returns,
            postponed,
            once_postponed,
            is_postponed_sorted: false,
            inside,
            recent,
        }
    }

    /// Starts afresh with `ops`, the last of which comes first.
    pub(super) fn reset(&mut self, ops: Vec<Op>) {
        self.soon.clear();
        self.untouched = ops;
        self.later.clear();
        self.in_later.clear();
        self.returns.clear();
        self.postponed.clear();
        self.once_postponed.clear();
        self.is_postponed_sorted = false;
        self.forget_places();
    }

    /// Call it after an edit, before any push or pop.
    pub(super) fn note_edit(&mut self) {
        if !self.untouched.is_empty() {
            self.soon.extend(self.untouched.drain(..));
        }
    }

    /// Adds `op`, unless it is erased or already waiting.
    pub(super) fn push(&mut self, ir: &Ir, op: Op) {
        if op == self.root || !ir.contains(op) {
            return;
        }
        let width = op.operands(ir).len().max(op.results(ir).len());
        if op.regions(ir).len() == 0 && width <= WIDE {
            self.soon.insert(op);
        } else if self.revisits_costly
            && !self.soon.contains(op)
            && !self.in_later.contains(op)
            && (width <= VERY_WIDE || self.may_return(op))
        {
            self.in_later.insert(op);
            self.later.push_back(op);
        }
    }

    fn may_return(&mut self, op: Op) -> bool {
        let count = self.returns.get_or_insert_with(op, || 0);
        *count += 1;
        *count <= MAX_RETURNS
    }

    /// Has `op` wait for all the rest. Those that wait then go from the top down. It says whether
    /// `op` does wait: once its turn has come, it never does again.
    pub(super) fn put_off(&mut self, op: Op) -> bool {
        if self.once_postponed.insert(op) {
            self.postponed.insert(op);
        }
        self.postponed.contains(op)
    }

    fn pop_postponed(&mut self, ir: &Ir) -> Option<Op> {
        if self.postponed.len() > 1 && !std::mem::replace(&mut self.is_postponed_sorted, true) {
            let ops = self.root.walk(ir).filter(|&op| self.postponed.contains(op));
            self.postponed = Vec::from_iter(ops).into_iter().rev().collect();
        }
        self.postponed.pop()
    }

    /// The next op that still exists, and is within the root.
    #[inline]
    pub(super) fn pop(&mut self, ir: &Ir) -> Option<Op> {
        self.untouched.pop().or_else(|| self.pop_after_edits(ir))
    }

    fn pop_after_edits(&mut self, ir: &Ir) -> Option<Op> {
        loop {
            let later = || self.later.pop_front().inspect(|&op| _ = self.in_later.swap_remove(op));
            let op = self.soon.pop().or_else(later).or_else(|| self.pop_postponed(ir))?;
            if ir.contains(op) && self.is_inside(ir, op) {
                return Some(op);
            }
        }
    }

    /// Call it when a block, or an op that holds one, has moved.
    pub(super) fn forget_places(&mut self) {
        self.inside.clear();
        self.recent = None;
    }

    fn is_inside(&mut self, ir: &Ir, mut op: Op) -> bool {
        let home = op.parent_block(ir);
        if home.is_some() && home == self.recent {
            return true;
        }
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
        self.recent = home;
        true
    }
}
