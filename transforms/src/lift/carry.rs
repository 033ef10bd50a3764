//! Carrying the values of variables through the regions of one op, in new [slots](crate::slots).

use regionir_ir::interfaces::{Carries, Edge, Place, RegionFlow};
use regionir_ir::{
    Block, BlockPosition, HandleMap, HandleSet, InsertionPoint, Ir, Op, OperationState, Region,
    Result, Traits, Type, Use, Value,
};

use crate::flow::{edges_without_slots, enters_or_leaves_function, takes_slots};
use crate::slots;

fn edges(ir: &Ir, op: Op) -> Vec<Edge> {
    op.interface::<dyn RegionFlow>(ir).map_or(Vec::new(), |flow| flow.edges(ir))
}

/// The regions of `op` whose ops run in order, and only while `op` runs. Any other region may run
/// much later, like the body of a closure.
pub(super) fn sequential_regions(ir: &Ir, op: Op) -> HandleSet<Region> {
    let mut regions = HandleSet::new();
    for edge in edges(ir, op) {
        if let Place::Region(region) = edge.to
            && !region.is_graph(ir)
        {
            regions.insert(region);
        }
    }
    regions
}

/// The places to which each region of `op` passes values.
pub(super) fn successors(ir: &Ir, op: Op) -> HandleMap<Region, Vec<Place>> {
    let mut successors = HandleMap::new();
    for edge in edges(ir, op).into_iter().filter(takes_slots) {
        if let Place::Region(region) = edge.from {
            successors.get_or_insert_with(region, Vec::new).push(edge.to);
        }
    }
    successors
}

/// Which regions of an op a stored value can leave.
pub(super) struct Exits {
    /// The regions from whose end a new slot reaches every place that may come next.
    carrying: HandleSet<Region>,
    /// The blocks that were put into empty regions, so that each path has an exit to pass values.
    fillers: Vec<Block>,
}

impl Exits {
    /// Examines `op`, whose empty regions may get blocks that do nothing.
    /// [`abandon`](Self::abandon) removes those again.
    pub(super) fn prepare(ir: &mut Ir, op: Op) -> Self {
        let skips =
            |edge: &Edge| edge.from == Place::Op && edge.to == Place::Op && !takes_slots(edge);
        let edges = edges(ir, op);
        // With restricted edges, the terminator of another region might lead somewhere else.
        let needs_fillers = edges.iter().any(skips) && !edges.iter().any(Edge::is_restricted);
        let fillers = if needs_fillers { fill_empty_regions(ir, op) } else { Vec::new() };
        Self { carrying: carrying_regions(ir, op), fillers }
    }

    /// Whether a value that is stored in `block` can be carried out of its region. Only a value
    /// from the entry block is sure to reach every exit.
    pub(super) fn can_leave(&self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir)
            && block.parent_region(ir).is_some_and(|region| self.carrying.contains(region))
    }

    pub(super) fn abandon(self, ir: &mut Ir) {
        for block in self.fillers {
            ir.erase_block(block);
        }
    }
}

/// Gives each empty region of `op` a block with just the terminator that its other regions have.
fn fill_empty_regions(ir: &mut Ir, op: Op) -> Vec<Block> {
    let Some(exit) = op.regions(ir).flat_map(|region| region.exits(ir)).next() else {
        return Vec::new();
    };
    let is_effect_free_terminator = exit.has(ir, Traits::TERMINATOR | Traits::NO_EFFECTS);
    if !is_effect_free_terminator || !exit.operands(ir).is_empty() || exit.regions(ir).len() > 0 {
        return Vec::new();
    }
    let empty: Vec<Region> = op.regions(ir).filter(|region| region.is_empty(ir)).collect();
    let state = OperationState::new(exit.op_name(ir), op.loc(ir));
    let mut fillers = Vec::new();
    for region in empty {
        let block = ir.create_block(op.loc(ir), &[]);
        let exit = ir.create_op(&state);
        ir.move_block(block, BlockPosition::End(region));
        ir.move_op(exit, InsertionPoint::End(block));
        fillers.push(block);
    }
    fillers
}

/// The regions of `op` from whose end a new slot reaches every place that may come next.
fn carrying_regions(ir: &Ir, op: Op) -> HandleSet<Region> {
    let edges = edges(ir, op);
    if edges.iter().any(enters_or_leaves_function) {
        return HandleSet::new();
    }
    let slot_edges = || edges.iter().filter(|edge| takes_slots(edge));
    let fed: HandleSet<Place> = slot_edges().map(|edge| edge.to).collect();
    // A region that can only come first needs no argument: it captures the value.
    let can_capture = |edge: &&Edge| edge.from == Place::Op && !fed.contains(edge.to);
    if !edges_without_slots(ir, op, &edges).iter().all(can_capture) || !slots::can_add_slots(ir, op)
    {
        return HandleSet::new();
    }
    // Exclude regions that forward their own block arguments: a stored value could not leave them.
    let forwarding = slot_edges().filter(|edge| edge.carries == Carries::Arguments);
    let forwarding: HandleSet<Place> = forwarding.map(|edge| edge.from).collect();
    let mut regions = sequential_regions(ir, op);
    regions.retain(|region| !forwarding.contains(Place::Region(region)));
    regions
}

/// New slots of an op, one for each of some variables.
pub(super) struct Carrier {
    op: Op,
    /// The values of the variables before the op.
    before: Vec<Value>,
    /// The new arguments of each region, and the new results.
    added: HandleMap<Place, Vec<Value>>,
    /// For each exit that passes the slots on, the index of the first among its operands.
    sources: HandleMap<Op, usize>,
}

impl Carrier {
    /// Adds the slots to `op`. The variables hold `before` ahead of it, and values of the types
    /// `after` once it is done.
    pub(super) fn new(ir: &mut Ir, op: Op, before: Vec<Value>, after: &[Type]) -> Result<Self> {
        let types: Vec<Type> = before.iter().map(|value| value.ty(ir)).collect();
        let type_at =
            |place, slot: usize| if place == Place::Op { after[slot] } else { types[slot] };
        let added = slots::add_slots_with(ir, op, &before, type_at)?;
        let mut sources = HandleMap::new();
        for edge in edges(ir, op).into_iter().filter(takes_slots) {
            if edge.from != Place::Op
                && edge.carries == Carries::Operands
                && let Some(target) = added.get(edge.to).and_then(|targets| targets.first())
            {
                let first = target.index(ir) - edge.targets.start + edge.sources.start;
                sources.extend(edge.source_values(ir, op).map(|(exit, _)| (exit, first)));
            }
        }
        Ok(Self { op, before, added, sources })
    }

    /// The values of the variables at the start of a region, or after the op.
    pub(super) fn held_at(&self, place: Place) -> &[Value] {
        self.added.get(place).unwrap_or(&self.before)
    }

    /// Makes the exits of `region`, at which the variables hold `held`, pass on those that have
    /// changed.
    pub(super) fn leave(
        &self,
        ir: &mut Ir,
        region: Region,
        held: impl IntoIterator<Item = Value>,
    ) -> Result<()> {
        let with_first_slot = |exit| Some((exit, *self.sources.get(exit)?));
        let exits: Vec<(Op, usize)> = region.exits(ir).filter_map(with_first_slot).collect();
        let entered = self.held_at(Place::Region(region));
        for (slot, value) in held.into_iter().enumerate() {
            if value == entered[slot] {
                continue;
            }
            for &(exit, first) in &exits {
                let operand = Use { op: exit, index: first + slot };
                if value.ty(ir) == operand.value(ir).ty(ir) {
                    ir.set_operand(exit, operand.index, value);
                } else {
                    slots::set_source(ir, self.op, operand, value)?;
                }
            }
        }
        Ok(())
    }
}
