//! Removing the variables whose every use can be seen.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::Place;
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Region, Traits, Type, Value};

use super::action::Action;
use super::carry::{Carrier, Exits, sequential_regions};
use super::interfaces::Allocate;
use crate::visit::{DominanceWalk, Event};
use crate::{graph, refused_constants};

/// Replaces each variable that is [allocated](Allocate) within `root` by SSA values, and returns
/// whether there was any. An op gains a slot for each outer variable that is stored to within it;
/// [`dead_results`](crate::prune::dead_results) removes those that nothing reads.
///
/// A variable is left as it is if:
///
/// - it has a use that is not a load, a store or a free of it, or one at another type;
/// - it is used in an unreachable block, a graph region, or a region without region flow;
/// - a store is within an op that cannot take a slot, such as a parallel loop, or in a region that
///   forwards its own block arguments;
/// - a stored value would have to follow a branch from one block to another, other than from the
///   block that allocates the variable or from the entry block of a region nested in that block.
///
/// It takes time linear in the IR plus the new slots. For a variable that is left alone for one of
/// the last two reasons, it also visits the ancestors of its stores.
#[doc(alias = "mem2reg", alias = "tryToPromoteMemorySlots")]
pub fn variables(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let mut locals = find_locals(ir, root);
    let carried = plan_slots(ir, &mut locals);
    if !locals.is_empty() {
        graph::preserve_edges(ir, root, |ir| rewrite(ir, root, &locals, &carried));
        refused_constants::hide_within(ir, root);
    }
    !locals.is_empty()
}

/// A variable that may be lifted.
struct Local {
    /// The block that allocates it.
    block: Block,
    /// How many regions within the root enclose its allocation.
    depth: usize,
    ty: Type,
    stores: Vec<Op>,
    /// How many of its uses are understood.
    accesses: usize,
}

/// The variables that are only loaded, stored and freed, in regions that run in order.
fn find_locals(ir: &Ir, root: Op) -> HandleMap<Value, Local> {
    let mut locals = HandleMap::<Value, Local>::new();
    // For each open region, the least depth of a variable that it may use.
    let mut min_depths: Vec<usize> = Vec::new();
    let mut sequential = HandleMap::<Op, HandleSet<Region>>::new();
    let mut walk = DominanceWalk::within(ir, root);
    while let Some(event) = walk.next(ir) {
        match event {
            Event::EnterRegion(region) => {
                let op = region.parent_op(ir).expect("the walk is within the root");
                let is_graph = region.is_graph(ir) || graph::is_graph(ir, op);
                let is_sequential = !locals.is_empty()
                    && !is_graph
                    && sequential
                        .get_or_insert_with(op, || sequential_regions(ir, op))
                        .contains(region);
                let depth = min_depths.len() + 1;
                let min_depth = match min_depths.last() {
                    Some(&outer) if is_sequential => outer,
                    // Ops in a graph region have no order, so exclude even the region's own
                    // variables.
                    _ if is_graph => depth + 1,
                    _ => depth,
                };
                min_depths.push(min_depth);
            }
            Event::LeaveRegion => {
                min_depths.pop();
            }
            Event::Op(op) => {
                let depth = min_depths.len();
                if let Some((variable, ty)) = allocation(ir, op)
                    && !graph::is_node(ir, op)
                {
                    let block = op.parent_block(ir).expect("the walk is within the root");
                    locals
                        .insert(variable, Local { block, depth, ty, stores: vec![], accesses: 0 });
                } else if let Some((variable, action)) = Action::of(ir, op)
                    && let Some(local) = locals.get_mut(variable)
                    && min_depths[depth - 1] <= local.depth
                {
                    local.note(ir, op, action);
                }
            }
            _ => {}
        }
    }
    locals.retain(|variable, local| variable.uses(ir).count() == local.accesses);
    locals
}

/// The variable that `op` makes, with the type that it holds, if erasing `op` loses nothing else.
fn allocation(ir: &Ir, op: Op) -> Option<(Value, Type)> {
    let allocate = op.interface::<dyn Allocate>(ir)?;
    let variable = allocate.variable(ir);
    let is_alone = op.results(ir).eq([variable]) && op.regions(ir).len() == 0;
    (is_alone && !op.has(ir, Traits::TERMINATOR)).then(|| (variable, allocate.value_type(ir)))
}

impl Local {
    /// Counts the `action` of `op` as understood, unless it is at another type.
    fn note(&mut self, ir: &Ir, op: Op, action: Action) {
        match action {
            Action::Load(value) | Action::Store(value) if value.ty(ir) != self.ty => return,
            Action::Store(_) => self.stores.push(op),
            _ => {}
        }
        self.accesses += 1;
    }
}

/// The variables that each op must carry. Variables that some op cannot carry are removed from
/// `locals`.
fn plan_slots(ir: &mut Ir, locals: &mut HandleMap<Value, Local>) -> HandleMap<Op, Vec<Value>> {
    let mut exits = HandleMap::<Op, Exits>::new();
    let mut carried = HandleMap::<Op, Vec<Value>>::new();
    let mut refused = HandleSet::new();
    for (variable, local) in locals.iter() {
        let Some(carriers) = carriers(ir, local, &mut exits) else {
            refused.insert(variable);
            continue;
        };
        for op in carriers {
            carried.get_or_insert_with(op, Vec::new).push(variable);
        }
    }
    locals.retain(|variable, _| !refused.contains(variable));

    for (op, exits) in exits {
        if !carried.contains_key(op) {
            exits.abandon(ir);
        }
    }
    carried
}

/// The ops between the allocation of `local` and its stores, if they can all carry it.
fn carriers(ir: &mut Ir, local: &Local, exits: &mut HandleMap<Op, Exits>) -> Option<HandleSet<Op>> {
    let mut found = HandleSet::new();
    let outermost = local.block.parent_region(ir)?;
    for mut op in local.stores.iter().copied() {
        while op.parent_block(ir) != Some(local.block) {
            let block = op.parent_block(ir)?;
            let region = block.parent_region(ir)?;
            // The value would have to follow a branch between blocks.
            if region == outermost {
                return None;
            }
            op = region.parent_op(ir)?;
            if !exits.get_or_insert_with(op, || Exits::prepare(ir, op)).can_leave(ir, block) {
                return None;
            }
            if !found.insert(op) {
                break;
            }
        }
    }
    Some(found)
}

/// Replaces the accesses of `locals` by SSA values, and erases their allocations. `carried` has the
/// variables for which each op gains a slot.
fn rewrite(
    ir: &mut Ir,
    root: Op,
    locals: &HandleMap<Value, Local>,
    carried: &HandleMap<Op, Vec<Value>>,
) {
    const PLANNED: &str = "the op can take slots, and each keeps one type";
    // The current value of each variable. Leaving a region needs no undo: its op carries every
    // variable that the region changes, so those are set again for the next region and after the
    // op.
    let mut held = HandleMap::<Value, Value>::new();
    let mut carriers = HandleMap::<Op, Carrier>::new();
    let mut regions = Vec::new();
    let mut initializers = Vec::new();
    let mut walk = DominanceWalk::within(ir, root);
    while let Some(event) = walk.next(ir) {
        match event {
            Event::EnterRegion(region) => {
                let op = region.parent_op(ir).expect("the walk is within the root");
                regions.push((op, region));
                let Some(variables) = carried.get(op) else { continue };
                let carrier = carriers.get_or_insert_with(op, || {
                    let before = variables.iter().map(|&variable| held[variable]).collect();
                    let types: Vec<Type> =
                        variables.iter().map(|&variable| locals[variable].ty).collect();
                    Carrier::new(ir, op, before, &types).expect(PLANNED)
                });
                let values = carrier.held_at(Place::Region(region));
                held.extend(variables.iter().copied().zip(values.iter().copied()));
            }
            Event::LeaveRegion => {
                if let Some((op, region)) = regions.pop()
                    && let Some(carrier) = carriers.get(op)
                {
                    let values = carried[op].iter().map(|&variable| held[variable]);
                    carrier.leave(ir, region, values).expect(PLANNED);
                }
            }
            Event::Op(op) => {
                if let Some(carrier) = carriers.swap_remove(op) {
                    let values = carrier.held_at(Place::Op).iter().copied();
                    held.extend(carried[op].iter().copied().zip(values));
                } else if let Some(variable) = op.results(ir).next()
                    && locals.contains_key(variable)
                {
                    held.insert(variable, initialize(ir, op, &mut initializers));
                } else if let Some((variable, action)) = Action::of(ir, op)
                    && let Some(value) = held.get_mut(variable)
                {
                    action.apply(ir, op, value);
                }
            }
            _ => {}
        }
    }
    for variable in locals.keys() {
        ir.erase_op(variable.defining_op(ir).expect("an op allocates the variable"));
    }
    for op in initializers.into_iter().rev() {
        if op.is_dead(ir) {
            ir.erase_op(op);
        }
    }
}

/// The initial value of the variable that `op` allocates. The new ops that compute it are appended
/// to `made`.
fn initialize(ir: &mut Ir, op: Op, made: &mut Vec<Op>) -> Value {
    let allocate = op.interface::<dyn Allocate>(ir).expect("the op allocates a variable");
    let previous = op.prev_op(ir);
    let start = made.len();
    let value = allocate.initial_value(&mut OpBuilder::before(ir, op));
    assert!(
        value.ty(ir) == allocate.value_type(ir),
        "the `initial_value` of '{}' is not of its `value_type`",
        op.name(ir)
    );
    let earlier = std::iter::successors(op.prev_op(ir), |later| later.prev_op(ir));
    made.extend(earlier.take_while(|&new| Some(new) != previous));
    made[start..].reverse();
    value
}
