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

/// The edges of `op` along which a new slot goes.
pub(super) fn slot_edges(ir: &Ir, op: Op) -> Vec<Edge> {
    edges(ir, op).into_iter().filter(takes_slots).collect()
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

    /// Whether a value that is stored in `region` can be carried out of it.
    pub(super) fn can_leave(&self, region: Region) -> bool {
        self.carrying.contains(region)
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

/// Places of an op that can only gain a value together, because they receive the same values. An
/// `scf.for` has one group. An `scf.while` has two: its first region, and its second region with its
/// results. A type rule that pairs the results with the operands would join those two.
#[derive(Default)]
pub(super) struct Group {
    pub(super) places: HandleSet<Place>,
    /// The ops whose operands go to those places: the op itself, or exits of its regions.
    pub(super) senders: HandleSet<Op>,
}

/// The groups of one op.
pub(super) struct Groups {
    pub(super) list: Vec<Group>,
    /// The index in `list` of the group of each place.
    pub(super) index: HandleMap<Place, usize>,
}

/// An end of an edge.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum End {
    /// The arguments of a region, or the results of the op.
    Values(Place),
    /// The operands of the op, or of an exit.
    Operands(Op),
}

impl Groups {
    /// Finds the connected components of the edges of `op`.
    pub(super) fn of(ir: &Ir, op: Op) -> Self {
        let edges = slot_edges(ir, op);
        let mut neighbors = HandleMap::<End, Vec<End>>::new();
        for edge in &edges {
            let mut connect = |source: End| {
                neighbors.entry(source).or_default().push(End::Values(edge.to));
                neighbors.entry(End::Values(edge.to)).or_default().push(source);
            };
            if forwards_arguments(edge) {
                connect(End::Values(edge.from));
            } else {
                edge.source_values(ir, op).for_each(|(sender, _)| connect(End::Operands(sender)));
            }
        }

        let [operands, results] = [End::Operands(op), End::Values(Place::Op)];
        let has_both = neighbors.contains_key(operands) && neighbors.contains_key(results);
        if has_both && slots::paired_fields(ir, op).next().is_some() {
            neighbors[operands].push(results);
            neighbors[results].push(operands);
        }

        let mut groups = Self { list: Vec::new(), index: HandleMap::new() };
        for edge in &edges {
            if groups.index.contains_key(edge.to) {
                continue;
            }
            let mut group = Group::default();
            let mut pending = vec![End::Values(edge.to)];
            while let Some(end) = pending.pop() {
                match end {
                    End::Values(place) => group.places.insert(place),
                    End::Operands(sender) => group.senders.insert(sender),
                };
                pending.extend(neighbors.swap_remove(end).unwrap_or_default());
            }
            groups.index.extend(group.places.iter().map(|place| (place, groups.list.len())));
            groups.list.push(group);
        }
        groups
    }
}

/// Whether `edge` carries the arguments that its source region was entered with.
pub(super) fn forwards_arguments(edge: &Edge) -> bool {
    edge.carries == Carries::Arguments && edge.from != Place::Op
}

/// New slots of an op, one for each of some variables.
pub(super) struct Carrier {
    /// The new arguments of each region, and the new results.
    added: HandleMap<Place, Vec<Value>>,
    /// For each op that passes the slots on, the index of the first among its operands.
    sources: HandleMap<Op, usize>,
}

impl Carrier {
    /// Adds the slots to the places of `op` that `grows` accepts. The variables hold `before` ahead
    /// of `op`, and values of the types `after` once it is done.
    pub(super) fn new(
        ir: &mut Ir,
        op: Op,
        grows: &dyn Fn(Place) -> bool,
        before: &[Value],
        after: &[Type],
    ) -> Result<Self> {
        let types: Vec<Type> = before.iter().map(|value| value.ty(ir)).collect();
        let type_at =
            |place, slot: usize| if place == Place::Op { after[slot] } else { types[slot] };
        let added = slots::add_slots_at(ir, op, grows, before, type_at)?;
        let mut sources = HandleMap::new();
        for edge in slot_edges(ir, op) {
            if !forwards_arguments(&edge)
                && let Some(target) = added.get(edge.to).and_then(|targets| targets.first())
            {
                let first = target.index(ir) - edge.targets.start + edge.sources.start;
                sources.extend(edge.source_values(ir, op).map(|(sender, _)| (sender, first)));
            }
        }
        Ok(Self { added, sources })
    }

    /// The new argument or result of `slot` at `place`, if the place has gained any.
    pub(super) fn value_at(&self, place: Place, slot: usize) -> Option<Value> {
        Some(self.added.get(place)?[slot])
    }

    /// The operand by which `sender` passes `slot` on, if it does.
    pub(super) fn operand_of(&self, sender: Op, slot: usize) -> Option<Use> {
        Some(Use { op: sender, index: self.sources.get(sender)? + slot })
    }
}
