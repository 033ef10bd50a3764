//! The mechanism of hoisting: finding the loops in which an op is invariant, and moving it out.

use std::collections::BinaryHeap;

use regionir_ir::{Block, HandleMap, InsertionPoint, Ir, Op, Region, Traits, Value};
use smallvec::SmallVec;

use super::preheader::Preheader;
use crate::analysis::NaturalLoops;
use crate::loop_walk::{Event, LoopId, LoopWalk};
use crate::purity::must_stay_in_place;

/// Which loops ops may leave.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoopKinds {
    Regions,
    RegionsAndNatural,
}

/// The loops in which an op is invariant. Each list has the outermost loop first.
pub(super) struct InvariantLoops<'a> {
    pub(super) all: &'a [LoopId],
    /// The inner loops that can be left for a place from which control always enters them.
    pub(super) with_preheaders: &'a [LoopId],
    /// The loops of `all` as ops. It is only meaningful with [`LoopKinds::Regions`].
    pub(super) ops: &'a [Op],
}

/// Moves each op within `root` out of as many of its invariant loops as `reach` says. Returns
/// whether any op moved.
pub(super) fn hoist(
    ir: &mut Ir,
    root: Op,
    kinds: LoopKinds,
    mut is_loop: impl FnMut(&Ir, Region) -> bool,
    mut reach: impl FnMut(&Ir, Op, InvariantLoops<'_>) -> usize,
) -> bool {
    let revision = ir.revision();
    let mut nest = Nest { levels: vec![Level::default()], ..Nest::default() };
    let mut walk = LoopWalk::within(root);
    let has_natural_loops = kinds == LoopKinds::RegionsAndNatural;
    while let Some(event) = walk.next(ir) {
        match event {
            Event::Op(op) => nest.place(ir, op, &mut reach),
            Event::EnterRegion(region) => nest.enter_region(ir, region, walk.loops(), &mut is_loop),
            Event::LeaveRegion => nest.leave_region(),
            Event::EnterBlock(block) => {
                nest.block_times.insert(block, nest.time);
            }
            Event::EnterLoop(header) if has_natural_loops => {
                nest.enter_loop(ir, header, walk.loops().expect("a loop has several blocks"));
            }
            Event::LeaveLoop if has_natural_loops => nest.leave_loop(),
            _ => {}
        }
    }
    ir.revision() != revision
}

/// A region or a natural loop that the walk is in. Its *depth* is its index in [`Nest::levels`], and
/// depth 0 stands for all that is outside the root.
#[derive(Default)]
struct Level {
    /// The [`Nest::time`] just after the walk entered it.
    start_time: usize,
    /// Where ops go that leave it, if it is a natural loop.
    preheader: Option<Preheader>,
    /// The least depth to which an op can move from here: only loops lie between the two.
    min_depth: usize,
    /// The least depth to which an op can move from here without passing a
    /// [`Preheader::Dominator`].
    min_preheader_depth: usize,
    /// The depths of the outer values that are used by the ops which stay here.
    used_depths: BinaryHeap<usize>,
    /// The depths of the values that are used in the regions of the op that the walk is at.
    inner_used_depths: BinaryHeap<usize>,
}

/// The regions and natural loops that enclose the op that the walk is at, outermost first.
#[derive(Default)]
struct Nest {
    levels: Vec<Level>,
    /// `ids[depth]` identifies the level at `depth + 1`, by its op or as a natural loop.
    ids: Vec<LoopId>,
    /// `owners[depth]` is the op whose region has the blocks of the level at `depth + 1`.
    owners: Vec<Op>,
    /// How many levels the walk has entered.
    time: usize,
    /// The time at which the walk entered each block.
    block_times: HandleMap<Block, usize>,
}

impl Nest {
    /// The depth of the innermost level that contains the definition of `value`.
    fn depth_of(&self, ir: &Ir, value: Value) -> usize {
        let time = value.parent_block(ir).and_then(|block| self.block_times.get(block));
        time.map_or(0, |&time| self.levels.partition_point(|level| level.start_time <= time) - 1)
    }

    fn push(&mut self, id: LoopId, owner: Op, can_leave: bool, preheader: Option<Preheader>) {
        let depth = self.levels.len();
        let outer = &self.levels[depth - 1];
        let has_preheader = !matches!(preheader, Some(Preheader::Dominator(_)));
        self.time += 1;
        self.levels.push(Level {
            start_time: self.time,
            min_depth: if can_leave { outer.min_depth } else { depth },
            min_preheader_depth: if has_preheader { outer.min_preheader_depth } else { depth },
            preheader,
            ..Level::default()
        });
        self.ids.push(id);
        self.owners.push(owner);
    }

    /// Leaves a level, and returns the depths of the outer values that it uses.
    fn pop(&mut self) -> BinaryHeap<usize> {
        self.ids.pop();
        self.owners.pop();
        self.levels.pop().expect("the walk is in a level").used_depths
    }

    fn enter_region(
        &mut self,
        ir: &Ir,
        region: Region,
        loops: Option<&NaturalLoops>,
        is_loop: &mut impl FnMut(&Ir, Region) -> bool,
    ) {
        let owner = region.parent_op(ir).expect("the walk is within an op");
        let can_leave = is_loop(ir, region)
            && !owner.has(ir, Traits::ISOLATED)
            && owner.parent_block(ir).is_some();
        let depth = self.levels.len();
        self.push(LoopId::Op(owner), owner, can_leave, None);
        if let Some(loops) = loops {
            // The walk leaves unreachable blocks out, but what they use must still dominate them.
            let unreachable = region.blocks(ir).filter(|&block| loops.position(block).is_none());
            let used = unreachable.flat_map(|block| block.walk(ir)).flat_map(|op| op.operands(ir));
            self.levels[depth].used_depths = used.map(|value| self.depth_of(ir, value)).collect();
        }
    }

    fn leave_region(&mut self) {
        let mut used_depths = self.pop();
        let depth = self.levels.len() - 1;
        self.levels[depth].inner_used_depths.append(&mut used_depths);
    }

    fn enter_loop(&mut self, ir: &Ir, header: Block, loops: &NaturalLoops) {
        let owner = header.parent_op(ir).expect("the walk is within an op");
        let preheader = loops.innermost(header).and_then(|found| Preheader::of(ir, loops, found));
        self.push(LoopId::Natural(header), owner, preheader.is_some(), preheader);
    }

    fn leave_loop(&mut self) {
        let used_depths = self.pop();
        self.note_uses(self.levels.len() - 1, used_depths);
    }

    /// Notes that ops at `depth` use values at `used_depths`, none of which is greater.
    fn note_uses(&mut self, depth: usize, mut used_depths: BinaryHeap<usize>) {
        // Only values from outside a level restrict the op that holds that level.
        while used_depths.peek() == Some(&depth) {
            used_depths.pop();
        }
        self.levels[depth].used_depths.append(&mut used_depths);
    }

    /// Moves `op` as far out as its operands and `reach` allow, and notes there what it uses.
    fn place(
        &mut self,
        ir: &mut Ir,
        op: Op,
        reach: &mut impl FnMut(&Ir, Op, InvariantLoops<'_>) -> usize,
    ) {
        let depth = self.levels.len() - 1;
        let block = op.parent_block(ir);
        let depth_of = |operand: Value| {
            if operand.parent_block(ir) == block { depth } else { self.depth_of(ir, operand) }
        };
        let own: SmallVec<[usize; 4]> = op.operands(ir).map(depth_of).collect();
        let here = &mut self.levels[depth];
        let inner = std::mem::take(&mut here.inner_used_depths);
        // The op cannot leave the innermost level that defines a value that it uses.
        let limit =
            own.iter().copied().chain(inner.peek().copied()).fold(here.min_depth, usize::max);

        let mut target = depth;
        if limit < depth && !must_stay_in_place(ir, op) {
            let loops = InvariantLoops {
                all: &self.ids[limit..],
                with_preheaders: &self.ids[limit.max(here.min_preheader_depth)..],
                ops: &self.owners[limit..],
            };
            target -= reach(ir, op, loops).min(depth - limit);
        }
        if target < depth {
            self.move_to(ir, op, target);
        }

        self.note_uses(target, inner);
        let used_depths = &mut self.levels[target].used_depths;
        for level in own {
            if level < target && used_depths.peek() != Some(&level) {
                used_depths.push(level);
            }
        }
    }

    /// Moves `op` to just before the loop at `depth`.
    fn move_to(&mut self, ir: &mut Ir, op: Op, depth: usize) {
        let left = &mut self.levels[depth + 1];
        let next = left.preheader.as_mut().map_or(self.owners[depth], |found| found.terminator(ir));
        ir.move_op(op, InsertionPoint::Before(next));
        if let Some(block) = next.parent_block(ir)
            && left.preheader.is_some()
        {
            // A new preheader counts as entered just before its loop.
            self.block_times.get_or_insert_with(block, || left.start_time - 1);
        }
    }
}
