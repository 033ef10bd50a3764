//! A walk in the order of dominance, during which ops may be moved and erased.

use regionir_ir::{Block, DominatorTree, Ir, Op, Region};

/// One step of a [`DominanceWalk`].
#[derive(Clone, Copy)]
pub(crate) enum Event {
    EnterRegion(Region),
    /// The walk visits the blocks that this block dominates before it leaves this block.
    EnterBlock(Block),
    /// An op, after all the ops within it.
    Op(Op),
    LeaveBlock,
    LeaveRegion,
}

/// Something that the walk has yet to do.
enum Step {
    Report(Event),
    /// Visit this op and those after it in its block.
    Ops(Op),
}

/// Goes through the reachable blocks within an op, each definition before its uses. The op that is
/// reported may be erased, or moved to where the walk has been.
pub(crate) struct DominanceWalk {
    /// The steps to take, the next one last.
    stack: Vec<Step>,
}

impl DominanceWalk {
    /// A walk that does not report `root` itself.
    pub(crate) fn within(ir: &Ir, root: Op) -> Self {
        let mut walk = Self { stack: Vec::new() };
        walk.push_regions(ir, root);
        walk
    }

    pub(crate) fn next(&mut self, ir: &Ir) -> Option<Event> {
        loop {
            match self.stack.pop()? {
                Step::Ops(op) => {
                    self.stack.extend(op.next_op(ir).map(Step::Ops));
                    if op.regions(ir).len() == 0 {
                        return Some(Event::Op(op));
                    }
                    self.push_event(Event::Op(op));
                    self.push_regions(ir, op);
                }
                Step::Report(event) => {
                    match event {
                        Event::EnterRegion(region) => self.push_blocks(ir, region),
                        Event::EnterBlock(block) => {
                            self.stack.extend(block.first_op(ir).map(Step::Ops))
                        }
                        _ => {}
                    }
                    return Some(event);
                }
            }
        }
    }

    fn push_event(&mut self, event: Event) {
        self.stack.push(Step::Report(event));
    }

    fn push_regions(&mut self, ir: &Ir, op: Op) {
        for region in op.regions(ir).rev() {
            self.push_event(Event::EnterRegion(region));
        }
    }

    /// Plans to enter and leave the blocks of `region` along its dominator tree, and then to leave
    /// the region.
    fn push_blocks(&mut self, ir: &Ir, region: Region) {
        self.push_event(Event::LeaveRegion);
        if let Some(block) = region.only_block(ir) {
            self.push_event(Event::LeaveBlock);
            self.push_event(Event::EnterBlock(block));
            return;
        }

        // The events are pushed in the order in which they happen, and then reversed.
        let tree = DominatorTree::new(ir, region);
        let start = self.stack.len();
        let mut open = Vec::new();
        for block in tree.pre_order() {
            while open.last().is_some_and(|&last| Some(last) != tree.parent(block)) {
                open.pop();
                self.push_event(Event::LeaveBlock);
            }
            open.push(block);
            self.push_event(Event::EnterBlock(block));
        }
        for _ in open {
            self.push_event(Event::LeaveBlock);
        }
        self.stack[start..].reverse();
    }
}
