//! Control flow as intervals of *time*: the positions of ops in the order of a [`LoopWalk`].
//!
//! In that order every loop is an interval, and an op comes after all that dominate it. So the ops
//! that can run between two others lie in a few intervals, which an index can search.

use std::ops::Range;

use regionir_ir::interfaces::{Place, RegionFlow};
use regionir_ir::{Block, HandleMap, Ir, Op, Region};

use super::access_index::Times;
use super::regions::Transparent;
use crate::analysis::NaturalLoops;
use crate::fold::constant_operands;
use crate::loop_walk::{Event, LoopId, LoopWalk};

/// How many [`Gap`]s one query leaves out. The accesses in earlier gaps count as if they ran.
const MAX_GAPS: usize = 16;

/// A time, with the control flow that leads to it.
#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) time: usize,
    /// The start of the innermost region that might run at any time, such as a function's body.
    pub(super) scope_start: usize,
    /// From each time between this one and the point, every branch leads on to the point.
    pub(super) inevitable_from: usize,
    /// The innermost [`Cycle`] around the point.
    cycle: Option<usize>,
    /// The last [`Gap`] before the point.
    gap: Option<usize>,
}

/// A loop of either kind.
struct Cycle {
    interval: Range<usize>,
    parent: Option<usize>,
    depth: usize,
    /// An enclosing cycle, or this one if it is outermost. The distances are those of a skew-binary
    /// list, so a search among the enclosing cycles takes O(log depth).
    jump: usize,
}

/// Ops that control bypasses on its way to a point, such as the other arm of a conditional.
struct Gap {
    interval: Range<usize>,
    previous: Option<usize>,
}

#[derive(Default)]
pub(super) struct Timeline {
    cycles: Vec<Cycle>,
    gaps: Vec<Gap>,
    /// The interval of each natural loop, and of each op with regions.
    intervals: HandleMap<LoopId, Range<usize>>,
    /// The starts of the blocks that an irreducible cycle branches back to.
    irreducible: Times,
}

impl Timeline {
    /// Lays out the ops within `root`, and shows `visit` each of them and `root`, in the order of
    /// their times. An op comes after the ops within it.
    pub(super) fn new(ir: &Ir, root: Op, mut visit: impl FnMut(Op, Point)) -> Self {
        let mut builder = TimelineBuilder::default();
        let mut walk = LoopWalk::within(root);
        while let Some(event) = walk.next(ir) {
            builder.here.time += 1;
            match (event, walk.loops()) {
                (Event::EnterOp(op), _) => builder.enter_op(ir, op),
                (Event::EnterRegion(region), _) => builder.enter_region(ir, region),
                (Event::EnterLoop(header), _) => builder.enter_loop(header),
                (Event::EnterBlock(block), Some(loops)) => builder.enter_block(ir, loops, block),
                (Event::Op(op), _) => {
                    if op.regions(ir).len() > 0 {
                        builder.leave_op(op);
                    }
                    visit(op, builder.here);
                }
                (Event::LeaveBlock(block), Some(loops)) => builder.leave_block(ir, loops, block),
                (Event::LeaveLoop, _) => builder.leave_loop(),
                _ => {}
            }
        }
        builder.here.time += 1;
        builder.leave_op(root);
        visit(root, builder.here);
        builder.timeline
    }

    pub(super) fn interval(&self, id: LoopId) -> Option<&Range<usize>> {
        self.intervals.get(id)
    }

    /// The outermost cycle around `point` that `accept` takes. If it takes a cycle, it must take
    /// those within.
    pub(super) fn outermost_cycle(
        &self,
        point: Point,
        accept: impl Fn(&Range<usize>) -> bool,
    ) -> Option<&Range<usize>> {
        let is_accepted = |&index: &usize| accept(&self.cycles[index].interval);
        let mut cycle = &self.cycles[point.cycle.filter(is_accepted)?];
        while let Some(parent) = cycle.parent.filter(is_accepted) {
            cycle = &self.cycles[if is_accepted(&cycle.jump) { cycle.jump } else { parent }];
        }
        Some(&cycle.interval)
    }

    /// Whether an irreducible cycle branches back into `interval`.
    pub(super) fn is_irreducible(&self, interval: &Range<usize>) -> bool {
        self.irreducible.any(interval)
    }

    /// Whether something might happen after the last execution of the op at `start` and before
    /// `end`, which that op must dominate. `happens_in` says whether it does in an interval.
    pub(super) fn might_happen_between(
        &self,
        start: usize,
        end: Point,
        happens_in: impl Fn(&Range<usize>) -> bool,
    ) -> bool {
        if start < end.scope_start {
            return true;
        }
        // Through an irreducible cycle, control might come from any later time.
        let is_disturbed = |interval: &_| self.is_irreducible(interval) || happens_in(interval);
        if self.outermost_cycle(end, |cycle| cycle.start > start).is_some_and(is_disturbed) {
            return true;
        }

        let mut rest = start + 1..end.time;
        let gap_at = |index: Option<usize>| index.map(|index| &self.gaps[index]);
        let gaps = std::iter::successors(gap_at(end.gap), |gap| gap_at(gap.previous));
        for gap in gaps.take_while(|gap| gap.interval.start > start).take(MAX_GAPS) {
            if !is_disturbed(&rest) {
                return false;
            }
            if is_disturbed(&(gap.interval.end..rest.end)) {
                return true;
            }
            rest.end = gap.interval.start;
        }
        is_disturbed(&rest)
    }
}

/// An op whose regions are being laid out.
struct OpenOp {
    start: Point,
    flow: Option<Transparent>,
    /// The region that control is certain to enter first.
    first_region: Option<Region>,
    /// The cycle around the ops of its regions.
    cycle: Option<usize>,
    /// The start of the current region.
    region_start: Point,
    /// The blocks of the current region from which control might bypass the current block.
    diversions: Vec<Diversion>,
}

/// A block that might branch past later blocks.
struct Diversion {
    end_time: usize,
    /// The position of its last successor. It is the maximum if the block branches back or exits.
    reach: usize,
}

#[derive(Default)]
struct TimelineBuilder {
    timeline: Timeline,
    here: Point,
    ops: Vec<OpenOp>,
    headers: Vec<Block>,
    /// The end of each block of a region with several blocks.
    block_ends: HandleMap<Block, Point>,
}

impl TimelineBuilder {
    fn add_cycle(&mut self) -> usize {
        let cycles = &mut self.timeline.cycles;
        let index = cycles.len();
        let parent = self.here.cycle;
        let depth = parent.map_or(0, |parent| cycles[parent].depth + 1);
        let jump = parent.map_or(index, |parent| {
            let near = &cycles[cycles[parent].jump];
            let is_balanced =
                cycles[parent].depth - near.depth == near.depth - cycles[near.jump].depth;
            if is_balanced { near.jump } else { parent }
        });
        cycles.push(Cycle { interval: self.here.time..usize::MAX, parent, depth, jump });
        index
    }

    /// Notes that control comes here straight from the time `from`.
    fn add_gap(&mut self, from: usize) {
        let gaps = &mut self.timeline.gaps;
        gaps.push(Gap { interval: from..self.here.time, previous: self.here.gap });
        self.here.gap = Some(gaps.len() - 1);
    }

    fn enter_op(&mut self, ir: &Ir, op: Op) {
        let flow = Transparent::of(ir, op);
        let repeats = flow.as_ref().is_some_and(|flow| flow.repeats);
        let cycle = if repeats { Some(self.add_cycle()) } else { self.here.cycle };
        let interface = op.interface::<dyn RegionFlow>(ir).filter(|_| flow.is_some());
        let next = interface.and_then(|flow| flow.next(ir, Place::Op, &constant_operands(ir, op)));
        let first_region = match next {
            // In a cycle, the regions that are laid out earlier could run later.
            Some(Place::Region(region)) if !repeats || region.index(ir) == 0 => Some(region),
            _ => None,
        };
        self.ops.push(OpenOp {
            start: self.here,
            flow,
            first_region,
            cycle,
            region_start: self.here,
            diversions: Vec::new(),
        });
    }

    fn enter_region(&mut self, ir: &Ir, region: Region) {
        let Some(mut op) = self.ops.pop() else { return };
        let time = self.here.time;
        self.here = Point { time, cycle: op.cycle, ..op.start };
        match &op.flow {
            None => self.here.scope_start = time,
            Some(flow) if !flow.repeats && region.index(ir) > 0 => self.add_gap(op.start.time),
            Some(_) => {}
        }
        if op.first_region != Some(region) {
            self.here.inevitable_from = time;
        }
        op.region_start = self.here;
        op.diversions.clear();
        self.ops.push(op);
    }

    fn leave_op(&mut self, op: Op) {
        let Some(open) = self.ops.pop() else { return };
        // The op's own effects are at its time, which is the last of its interval.
        let interval = open.start.time..self.here.time + 1;
        if let Some(cycle) = open.cycle.filter(|_| open.cycle != open.start.cycle) {
            self.timeline.cycles[cycle].interval = interval.clone();
        }
        self.timeline.intervals.insert(LoopId::Op(op), interval);
        self.here = Point { time: self.here.time, ..open.start };
    }

    fn enter_loop(&mut self, header: Block) {
        self.here.cycle = Some(self.add_cycle());
        self.headers.push(header);
    }

    fn leave_loop(&mut self) {
        let (Some(header), Some(index)) = (self.headers.pop(), self.here.cycle) else { return };
        let cycle = &mut self.timeline.cycles[index];
        cycle.interval.end = self.here.time;
        self.here.cycle = cycle.parent;
        self.timeline.intervals.insert(LoopId::Natural(header), cycle.interval.clone());
    }

    fn enter_block(&mut self, ir: &Ir, loops: &NaturalLoops, block: Block) {
        let Some(op) = self.ops.last_mut() else { return };
        let position = loops.position(block);
        while op.diversions.last().is_some_and(|last| Some(last.reach) <= position) {
            op.diversions.pop();
        }
        self.here.inevitable_from =
            op.diversions.last().map_or(op.region_start.inevitable_from, |last| last.end_time);

        let dominators = loops.dominators();
        let Some(dominator) = dominators.parent(block) else { return };
        let mut entering =
            block.predecessors(ir).filter(|&from| !dominators.dominates(block, from));
        if entering.clone().any(|from| loops.position(from) >= position) {
            self.timeline.irreducible.push(self.here.time);
        }

        let dominator_end = self.block_ends[dominator];
        match loops.innermost(dominator).filter(|left| !left.contains(block)) {
            None => {
                self.here.gap = dominator_end.gap;
                let follows_dominator =
                    loops.position(dominator).map(|index| index + 1) == position;
                let is_header = self.headers.last() == Some(&block);
                if !follows_dominator && !is_header && entering.all(|from| from == dominator) {
                    self.add_gap(dominator_end.time);
                }
            }
            // Any block of a loop that control has left may have run, so the gaps in it are void.
            Some(left) if left.parent().is_none_or(|outer| outer.contains(block)) => {
                self.here.gap = self.block_ends[left.header()].gap;
            }
            Some(_) => self.here.gap = op.region_start.gap,
        }
    }

    fn leave_block(&mut self, ir: &Ir, loops: &NaturalLoops, block: Block) {
        let Some(op) = self.ops.last_mut() else { return };
        self.block_ends.insert(block, self.here);
        let position = loops.position(block);
        let reaches = block.successors(ir).map(|successor| {
            loops.position(successor).filter(|&next| Some(next) > position).unwrap_or(usize::MAX)
        });
        let reach = reaches.max().unwrap_or(usize::MAX);
        op.diversions.push(Diversion { end_time: self.here.time, reach });
    }
}
