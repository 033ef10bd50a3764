//! How far an invariant op may safely move.

use regionir_ir::interfaces::{Place, RegionFlow};
use regionir_ir::{Block, HandleMap, Ir, Op};

use super::nest::InvariantLoops;
use crate::fold::constant_operands;
use crate::loop_walk::LoopId;
use crate::memory::{Dependences, is_plain_load};
use crate::purity::Purity;

/// Decides how far [`invariant_ops`](super::invariant_ops) moves an op.
pub(super) struct Policy {
    root: Op,
    purity: Purity,
    /// Where control may stop in each block that has been looked at.
    stops: HandleMap<Block, Stop>,
    /// It is made for the first invariant load, so other programs do not pay for it.
    memory: Option<Dependences>,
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
    pub(super) fn new(root: Op) -> Self {
        Self { root, purity: Purity::with_speculation(), stops: HandleMap::new(), memory: None }
    }

    /// How many of the enclosing `loops` `op` may leave.
    pub(super) fn reach(&mut self, ir: &Ir, op: Op, loops: InvariantLoops<'_>) -> usize {
        if self.purity.is_pure(ir, op) {
            return loops.all.len();
        }
        if is_plain_load(ir, op) {
            let memory = self.memory.get_or_insert_with(|| Dependences::new(ir, self.root));
            return memory.reach_of_load(ir, op, loops.with_preheaders);
        }
        if op.regions(ir).len() == 0 || !self.purity.only_computes(ir, op) {
            return 0;
        }

        // An op with regions that is not speculatable leaves only the loops that always execute it.
        let mut inner = op;
        let mut left_count = 0;
        for &id in loops.with_preheaders.iter().rev() {
            if !self.runs_whenever_entered(ir, inner, id) {
                break;
            }
            left_count += 1;
            inner = match id {
                LoopId::Op(owner) => owner,
                // The way to the preheader is not known.
                LoopId::Natural(_) => break,
            };
        }
        left_count
    }

    /// Whether `op` runs whenever control enters the loop directly around it.
    fn runs_whenever_entered(&mut self, ir: &Ir, op: Op, id: LoopId) -> bool {
        let Some(block) = op.parent_block(ir) else { return false };
        let stop = self.stops.get_or_insert_with(block, || {
            let is_entered = match id {
                LoopId::Op(owner) => always_starts_with(ir, owner, block),
                LoopId::Natural(header) => header == block,
            };
            if is_entered { first_stop(ir, block, &mut self.purity) } else { Stop::BeforeBlock }
        });
        match *stop {
            Stop::BeforeBlock => false,
            Stop::At(stop) => stop == op || op.is_before(ir, stop),
            Stop::Nowhere => true,
        }
    }
}

/// Whether the first thing that `owner` does is to run `block`.
fn always_starts_with(ir: &Ir, owner: Op, block: Block) -> bool {
    let Some(region) = block.parent_region(ir) else { return false };
    let flow = owner.interface::<dyn RegionFlow>(ir);
    let first = flow.and_then(|flow| flow.next(ir, Place::Op, &constant_operands(ir, owner)));
    first == Some(Place::Region(region))
        && owner.own_effects(ir).is_some_and(|effects| effects.is_empty())
        && block.is_entry(ir)
        && !region.is_graph(ir)
}

/// The first op of `block` at which control may stop.
fn first_stop(ir: &Ir, block: Block, purity: &mut Purity) -> Stop {
    let may_stop = |&op: &Op| !purity.is_unobservable(ir, op) && !is_plain_load(ir, op);
    block.ops(ir).find(may_stop).map_or(Stop::Nowhere, Stop::At)
}
