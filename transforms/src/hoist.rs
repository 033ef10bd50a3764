//! Loop-invariant code motion: moving ops out of the loops in which their operands do not change.
//!
//! ```
//! use regionir::dialects::{self, scf};
//! use regionir::prelude::*;
//! use regionir::transforms::hoist;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%from: i32, %to: i32, %by: i32) {
//!        scf.for %i = %from to %to step %by : i32 {
//!          %invariant = arith.muli %to, %to : i32
//!          %varying = arith.addi %invariant, %i : i32
//!        }
//!        return
//!      }",
//! )?;
//! assert!(hoist::invariant_ops(&mut ir, module));
//! let body = module.walk_of::<scf::ForOp>(&ir).next().unwrap().body(&ir);
//! let left: Vec<_> = body.ops(&ir).map(|op| op.name(&ir)).collect();
//! assert_eq!(left, ["arith.addi", "scf.yield"]);
//! # Ok::<(), Diagnostic>(())
//! ```

use std::collections::BinaryHeap;

use regionir_ir::interfaces::{Loop, Place, RegionFlow};
use regionir_ir::{Block, DominatorTree, HandleMap, InsertionPoint, Ir, Op, Region, Traits};
use smallvec::SmallVec;

use crate::fold::constant_operands;
use crate::pass_manager::{self, Pass};
use crate::purity::{Purity, must_stay_in_place};
use crate::visit::{DominanceWalk, Event};

/// Moves each op out of the [loops](Loop) directly around it, as far as the values that it uses
/// allow, if it has no effects and may be speculated. Returns whether any moved.
///
/// An op with regions that is not speculatable, such as an `scf.if` that might branch on poison, is
/// still hoisted from loops that always execute it. It must have no effects and be known to
/// terminate.
///
/// It works on the loops within `root`, and on `root` if that is one. An op moves once, however
/// many loops it leaves, so the cost is O(n log n) at worst, plus the nesting depth for each op
/// with regions that moves.
#[doc(alias = "moveLoopInvariantCode", alias = "licm")]
pub fn invariant_ops(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let mut policy = Policy { purity: Purity::with_speculation(), stops: HandleMap::new() };
    invariant_ops_with(ir, root, is_loop_region, |ir, op, loops| policy.reach(ir, op, loops))
}

/// Like [`invariant_ops`], but `may_move` decides which ops are safe to run just once, before their
/// loops. It is called only on invariant ops that are neither terminators nor symbols.
pub fn invariant_ops_if(
    ir: &mut Ir,
    root: impl Into<Op>,
    mut may_move: impl FnMut(&Ir, Op) -> bool,
) -> bool {
    let reach = |ir: &Ir, op, loops: &[Op]| if may_move(ir, op) { loops.len() } else { 0 };
    invariant_ops_with(ir, root, is_loop_region, reach)
}

/// Like [`invariant_ops_if`], but `is_loop` picks the regions that ops may leave, and `reach` says
/// how far each goes. `reach` gets an op and the loops in which it is invariant, the outermost
/// first, and returns how many of them it may leave.
pub fn invariant_ops_with(
    ir: &mut Ir,
    root: impl Into<Op>,
    mut is_loop: impl FnMut(&Ir, Region) -> bool,
    mut reach: impl FnMut(&Ir, Op, &[Op]) -> usize,
) -> bool {
    let root = root.into();
    let revision = ir.revision();
    let mut nest =
        Nest { levels: vec![Level::default()], owners: Vec::new(), depths: HandleMap::new() };
    let mut walk = DominanceWalk::within(ir, root);
    while let Some(event) = walk.next(ir) {
        match event {
            Event::EnterRegion(region) => nest.enter(ir, region, &mut is_loop),
            Event::Op(op) => nest.place(ir, op, &mut reach),
            Event::LeaveRegion => nest.leave(),
            Event::EnterBlock(_) | Event::LeaveBlock => {}
        }
    }
    ir.revision() != revision
}

/// The pass `loop-invariant-code-motion`.
#[doc(alias = "createLoopInvariantCodeMotionPass")]
pub fn pass() -> impl Pass + Clone {
    pass_manager::from_fn(
        "loop-invariant-code-motion",
        "Move invariant ops out of loops",
        |ir, op, _| {
            invariant_ops(ir, op);
            Ok(())
        },
    )
}

fn is_loop_region(ir: &Ir, region: Region) -> bool {
    let owner = region.parent_op(ir).and_then(|op| op.interface::<dyn Loop>(ir));
    owner.is_some_and(|op| op.loop_regions(ir).contains(&region))
}

/// Decides how far [`invariant_ops`] moves an op.
struct Policy {
    purity: Purity,
    /// The result of [`first_stop`] for each block that has been looked at.
    stops: HandleMap<Block, Stop>,
}

/// Where control may stop on its way from the start of a loop through one of its blocks.
#[derive(Clone, Copy)]
enum Stop {
    /// Control may never reach the block.
    BeforeBlock,
    /// Control reaches this op, which might not terminate or might stop the program. Such an op
    /// never moves.
    At(Op),
    /// Control runs through the whole block.
    Nowhere,
}

impl Policy {
    /// How many of the enclosing `loops` `op` may leave.
    fn reach(&mut self, ir: &Ir, op: Op, loops: &[Op]) -> usize {
        if self.purity.is_pure(ir, op) {
            return loops.len();
        }
        if op.regions(ir).len() == 0 || !self.purity.only_computes(ir, op) {
            return 0;
        }
        // An op with regions that is not speculatable leaves only the loops that always execute it.
        let inside_out = std::iter::once(op).chain(loops[1..].iter().rev().copied());
        inside_out.take_while(|&inner| self.runs_whenever_parent_does(ir, inner)).count()
    }

    fn runs_whenever_parent_does(&mut self, ir: &Ir, op: Op) -> bool {
        let Some(block) = op.parent_block(ir) else { return false };
        match *self.stops.get_or_insert_with(block, || first_stop(ir, block, &mut self.purity)) {
            Stop::BeforeBlock => false,
            Stop::At(stop) => stop == op || op.is_before(ir, stop),
            Stop::Nowhere => true,
        }
    }
}

/// The first place in `block` at which control may stop, once the op that holds it has started.
fn first_stop(ir: &Ir, block: Block, purity: &mut Purity) -> Stop {
    let (Some(region), Some(owner)) = (block.parent_region(ir), block.parent_op(ir)) else {
        return Stop::BeforeBlock;
    };
    let flow = owner.interface::<dyn RegionFlow>(ir);
    let first = flow.and_then(|flow| flow.next(ir, Place::Op, &constant_operands(ir, owner)));
    let is_entered = first == Some(Place::Region(region))
        && owner.own_effects(ir).is_some_and(|effects| effects.is_empty())
        && block.is_entry(ir)
        && !region.is_graph(ir);
    if !is_entered {
        return Stop::BeforeBlock;
    }
    block.ops(ir).find(|&op| !purity.is_unobservable(ir, op)).map_or(Stop::Nowhere, Stop::At)
}

/// A region that the walk is in. Its *depth* is its index in [`Nest::levels`], and depth 0 stands
/// for all that is outside the root.
#[derive(Default)]
struct Level {
    region: Option<Region>,
    /// The least depth to which an op can move from here: only loops lie between the two.
    min_depth: usize,
    /// The depths of the outer values that are used by the ops which stay here.
    used_depths: BinaryHeap<usize>,
    /// The depths of the values that are used in the regions of the op that the walk is at.
    inner_used_depths: BinaryHeap<usize>,
}

/// The regions that enclose the op that the walk is at, outermost first.
struct Nest {
    levels: Vec<Level>,
    /// `owners[depth]` is the op at `depth` that holds the next level.
    owners: Vec<Op>,
    /// The depth of each region in `levels`.
    depths: HandleMap<Region, usize>,
}

impl Nest {
    fn enter(&mut self, ir: &Ir, region: Region, is_loop: &mut impl FnMut(&Ir, Region) -> bool) {
        let owner = region.parent_op(ir).expect("the walk is within an op");
        let can_leave = is_loop(ir, region)
            && !owner.has(ir, Traits::ISOLATED)
            && owner.parent_block(ir).is_some();
        self.owners.push(owner);
        let depth = self.levels.len();
        let min_depth = if can_leave { self.levels[depth - 1].min_depth } else { depth };
        let mut used_depths = BinaryHeap::new();
        if region.blocks(ir).nth(1).is_some() {
            // The walk leaves unreachable blocks out, but what they use must still dominate them.
            let tree = DominatorTree::new(ir, region);
            let unreachable = region.blocks(ir).filter(|&block| !tree.is_reachable(block));
            let used = unreachable.flat_map(|block| block.walk(ir)).flat_map(|op| op.operands(ir));
            used_depths.extend(used.filter_map(|value| self.depths.get(value.parent_region(ir)?)));
        }
        self.depths.insert(region, depth);
        self.levels.push(Level {
            region: Some(region),
            min_depth,
            used_depths,
            ..Level::default()
        });
    }

    fn leave(&mut self) {
        if let Some(Level { region: Some(region), mut used_depths, .. }) = self.levels.pop() {
            self.depths.swap_remove(region);
            self.owners.pop();
            let depth = self.levels.len() - 1;
            self.levels[depth].inner_used_depths.append(&mut used_depths);
        }
    }

    /// Moves `op` as far out as its operands and `reach` allow, and notes there what it uses.
    fn place(&mut self, ir: &mut Ir, op: Op, reach: &mut impl FnMut(&Ir, Op, &[Op]) -> usize) {
        let depth = self.levels.len() - 1;
        let here = &mut self.levels[depth];
        let depth_of = |region| match region {
            _ if region == here.region => depth,
            Some(region) => self.depths.get(region).copied().unwrap_or(0),
            None => 0,
        };
        let own = op.operands(ir).map(|operand| depth_of(operand.parent_region(ir)));
        let own: SmallVec<[usize; 4]> = own.collect();
        let mut inner = std::mem::take(&mut here.inner_used_depths);
        // The op cannot leave the innermost region that defines a value that it uses.
        let limit =
            own.iter().copied().chain(inner.peek().copied()).fold(here.min_depth, usize::max);

        let loops = self.owners.get(limit..).unwrap_or(&[]);
        let can_move = !loops.is_empty() && !must_stay_in_place(ir, op);
        let left_count = if can_move { reach(ir, op, loops).min(loops.len()) } else { 0 };
        let target = depth - left_count;
        if let Some(&outermost_loop) = self.owners.get(target) {
            ir.move_op(op, InsertionPoint::Before(outermost_loop));
        }

        // Only values from outside the target region restrict the op that holds that region.
        while inner.peek() == Some(&target) {
            inner.pop();
        }
        let used_depths = &mut self.levels[target].used_depths;
        used_depths.append(&mut inner);
        for level in own {
            if level < target && used_depths.peek() != Some(&level) {
                used_depths.push(level);
            }
        }
    }
}
