//! A walk in the order of dominance, during which ops may be moved and erased.

use regionir_ir::{Block, DominatorTree, Ir, Op, Region};

/// One step of a [`DominanceWalk`].
#[derive(Clone, Copy)]
pub(crate) enum Event {
    EnterRegion(Region),
    /// The blocks that it dominates come before it is left.
    EnterBlock(Block),
    /// An op, once all within it is done.
    Op(Op),
    LeaveBlock,
    LeaveRegion,
}

enum Step {
    Report(Event),
    /// This op and those after it in its block.
    Ops(Op),
}

/// Goes through the reachable blocks within an op, each definition before its uses. The op that is
/// reported may be erased, or moved to where the walk has been.
pub(crate) struct DominanceWalk(Vec<Step>);

impl DominanceWalk {
    /// A walk that does not report `root` itself.
    pub(crate) fn within(ir: &Ir, root: Op) -> Self {
        Self(
            root.regions(ir).rev().map(|region| Step::Report(Event::EnterRegion(region))).collect(),
        )
    }

    #[inline]
    pub(crate) fn next(&mut self, ir: &Ir) -> Option<Event> {
        loop {
            match self.0.pop()? {
                Step::Ops(op) => {
                    self.0.extend(op.next_op(ir).map(Step::Ops));
                    if op.regions(ir).len() == 0 {
                        return Some(Event::Op(op));
                    }
                    self.0.push(Step::Report(Event::Op(op)));
                    self.0.extend(
                        op.regions(ir).rev().map(|region| Step::Report(Event::EnterRegion(region))),
                    );
                }
                Step::Report(event) => {
                    match event {
                        Event::EnterRegion(region) => self.plan_region(ir, region),
                        Event::EnterBlock(block) => {
                            self.0.extend(block.first_op(ir).map(Step::Ops))
                        }
                        _ => {}
                    }
                    return Some(event);
                }
            }
        }
    }

    fn plan_region(&mut self, ir: &Ir, region: Region) {
        self.0.push(Step::Report(Event::LeaveRegion));
        if let Some(block) = region.only_block(ir) {
            return self.0.extend([Event::LeaveBlock, Event::EnterBlock(block)].map(Step::Report));
        }
        let tree = DominatorTree::new(ir, region);
        let start = self.0.len();
        let mut open = Vec::new();
        for block in tree.pre_order() {
            while open.pop_if(|last| Some(*last) != tree.parent(block)).is_some() {
                self.0.push(Step::Report(Event::LeaveBlock));
            }
            open.push(block);
            self.0.push(Step::Report(Event::EnterBlock(block)));
        }
        self.0.extend(open.iter().map(|_| Step::Report(Event::LeaveBlock)));
        self.0[start..].reverse();
    }
}
