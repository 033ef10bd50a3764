//! A walk that finishes each natural loop before it goes on, during which ops may be moved.

use regionir_ir::{Block, Ir, Op, Region};

use crate::analysis::NaturalLoops;

/// A loop of either kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum LoopId {
    /// An op that repeats its regions.
    Op(Op),
    /// The natural loop with this header.
    Natural(Block),
}

/// One step of a [`LoopWalk`].
#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// An op with regions, before all the ops within it.
    EnterOp(Op),
    EnterRegion(Region),
    /// The natural loop with this header.
    EnterLoop(Block),
    EnterBlock(Block),
    /// An op, after all the ops within it.
    Op(Op),
    LeaveBlock(Block),
    LeaveLoop,
    LeaveRegion,
}

/// Something that the walk has yet to do.
enum Step {
    Report(Event),
    /// Visit this op and those after it in its block.
    Ops(Op),
}

/// Goes through the reachable blocks within an op in the order of [`NaturalLoops::blocks`], so each
/// definition comes before its uses. The op that is reported may be moved to an earlier place.
pub(crate) struct LoopWalk {
    /// The steps to take, the next one last.
    stack: Vec<Step>,
    /// For each region that the walk is in, its loops if it has several blocks.
    regions: Vec<Option<Box<NaturalLoops>>>,
}

impl LoopWalk {
    /// A walk that starts with the [`Event::EnterOp`] of `root`, and has no [`Event::Op`] for it.
    pub(crate) fn within(root: Op) -> Self {
        Self { stack: vec![Step::Report(Event::EnterOp(root))], regions: Vec::new() }
    }

    /// The loops of the current region, if it has several blocks.
    pub(crate) fn loops(&self) -> Option<&NaturalLoops> {
        self.regions.last()?.as_deref()
    }

    pub(crate) fn next(&mut self, ir: &Ir) -> Option<Event> {
        let event = match self.stack.pop()? {
            Step::Report(event) => event,
            Step::Ops(op) => {
                self.stack.extend(op.next_op(ir).map(Step::Ops));
                if op.regions(ir).len() == 0 {
                    return Some(Event::Op(op));
                }
                self.stack.push(Step::Report(Event::Op(op)));
                Event::EnterOp(op)
            }
        };
        match event {
            Event::EnterOp(op) => {
                self.stack.extend(op.regions(ir).rev().map(Event::EnterRegion).map(Step::Report));
            }
            Event::EnterRegion(region) => self.push_blocks(ir, region),
            Event::EnterBlock(block) => {
                self.stack.push(Step::Report(Event::LeaveBlock(block)));
                self.stack.extend(block.first_op(ir).map(Step::Ops));
            }
            Event::LeaveRegion => drop(self.regions.pop()),
            _ => {}
        }
        Some(event)
    }

    fn push_blocks(&mut self, ir: &Ir, region: Region) {
        self.stack.push(Step::Report(Event::LeaveRegion));
        if region.blocks(ir).nth(1).is_none() {
            self.stack.extend(region.entry(ir).map(Event::EnterBlock).map(Step::Report));
            self.regions.push(None);
            return;
        }

        let loops = NaturalLoops::new(ir, region);
        for &block in loops.blocks().iter().rev() {
            let innermost = loops.innermost(block);
            let ending = std::iter::successors(innermost, |inner| inner.parent())
                .take_while(|enclosing| enclosing.blocks().last() == Some(&block));
            self.stack.extend(ending.map(|_| Step::Report(Event::LeaveLoop)));
            self.stack.push(Step::Report(Event::EnterBlock(block)));
            if innermost.is_some_and(|innermost| innermost.header() == block) {
                self.stack.push(Step::Report(Event::EnterLoop(block)));
            }
        }
        self.regions.push(Some(Box::new(loops)));
    }
}
