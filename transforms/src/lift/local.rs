//! Removing the variables whose every use can be seen.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::Place;
use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Region, Traits, Type, Value};

use super::carry::{Carrier, Exits, orderly_regions};
use super::{Action, Allocate};
use crate::visit::{DominanceWalk, Event};
use crate::{graph, refused_constants};

/// Replaces each variable that is [allocated](Allocate) within `root` by SSA values, and says
/// whether there was any. An op gains a slot for each outer variable that is stored to within it;
/// [`dead_results`](crate::prune::dead_results) removes those that nothing reads.
///
/// A variable is left as it is if:
///
/// - it has a use that is not a load, a store or a free of it, or one at another type;
/// - it is used in an unreachable block, a graph region, or a region without region flow;
/// - a store is within an op that cannot take a slot, such as a parallel loop, or in a region that
///   hands on its own arguments;
/// - a stored value would have to follow a branch from one block to another, other than from the
///   block that allocates the variable.
///
/// It costs the IR plus the new slots. A variable that is left alone for one of the last two
/// reasons costs the ops round its stores.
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
    home: Block,
    /// How many regions within the root are round its allocation.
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
    let mut floors: Vec<usize> = Vec::new();
    let mut orderly = HandleMap::<Op, HandleSet<Region>>::new();
    let mut walk = DominanceWalk::within(ir, root);
    while let Some(event) = walk.next(ir) {
        match event {
            Event::EnterRegion(region) => {
                let op = region.parent_op(ir).expect("it is within the root");
                let is_graph = region.is_graph(ir) || graph::is_graph(ir, op);
                let is_orderly = !locals.is_empty()
                    && !is_graph
                    && orderly.get_or_insert_with(op, || orderly_regions(ir, op)).contains(region);
                let own = floors.len() + if is_graph { 2 } else { 1 };
                floors.push(floors.last().copied().filter(|_| is_orderly).unwrap_or(own));
            }
            Event::LeaveRegion => drop(floors.pop()),
            Event::Op(op) => {
                let depth = floors.len();
                if let Some((variable, ty)) = allocation(ir, op).filter(|_| !graph::is_node(ir, op))
                {
                    let home = op.parent_block(ir).expect("it is within the root");
                    locals.insert(variable, Local { home, depth, ty, stores: vec![], accesses: 0 });
                } else if let Some((variable, action)) = Action::of(ir, op)
                    && let Some(local) = locals.get_mut(variable)
                    && floors[depth - 1] <= local.depth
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
    fn note(&mut self, ir: &Ir, op: Op, action: Action) {
        match action {
            Action::Load(value) | Action::Store(value) if value.ty(ir) != self.ty => return,
            Action::Store(_) => self.stores.push(op),
            _ => {}
        }
        self.accesses += 1;
    }
}

/// The variables that each op must carry. Those that some op cannot carry are dropped.
fn plan_slots(ir: &mut Ir, locals: &mut HandleMap<Value, Local>) -> HandleMap<Op, Vec<Value>> {
    let mut exits = HandleMap::<Op, Exits>::new();
    let mut carried = HandleMap::<Op, Vec<Value>>::new();
    locals.retain(|variable, local| {
        let Some(carriers) = carriers(ir, local, &mut exits) else { return false };
        carriers.iter().for_each(|op| carried.get_or_insert_with(op, Vec::new).push(variable));
        true
    });
    for (_, unused) in exits.into_iter().filter(|it| !carried.contains_key(it.0)) {
        unused.abandon(ir);
    }
    carried
}

/// The ops between the allocation of `local` and its stores, if they can all carry it.
fn carriers(ir: &mut Ir, local: &Local, exits: &mut HandleMap<Op, Exits>) -> Option<HandleSet<Op>> {
    let mut found = HandleSet::new();
    let home = local.home.parent_region(ir)?;
    for mut op in local.stores.iter().copied() {
        while op.parent_block(ir) != Some(local.home) {
            let region = op.parent_region(ir).filter(|&it| it != home)?;
            op = region.parent_op(ir)?;
            if !exits.get_or_insert_with(op, || Exits::prepare(ir, op)).is_open(region) {
                return None;
            }
            if !found.insert(op) {
                break;
            }
        }
    }
    Some(found)
}

fn rewrite(
    ir: &mut Ir,
    root: Op,
    locals: &HandleMap<Value, Local>,
    carried: &HandleMap<Op, Vec<Value>>,
) {
    const PLANNED: &str = "the op can take slots, and each keeps one type";
    // What each variable holds where the walk is. A region needs no undoing: all that it changes
    // is carried by its op, and so is set anew for the next region and after the op.
    let mut held = HandleMap::<Value, Value>::new();
    let mut carriers = HandleMap::<Op, Carrier>::new();
    let mut regions = Vec::new();
    let mut initializers = Vec::new();
    let mut walk = DominanceWalk::within(ir, root);
    while let Some(event) = walk.next(ir) {
        match event {
            Event::EnterRegion(region) => {
                let op = region.parent_op(ir).expect("it is within the root");
                regions.push((op, region));
                let Some(variables) = carried.get(op) else { continue };
                let carrier = carriers.get_or_insert_with(op, || {
                    let before = variables.iter().map(|&it| held[it]).collect();
                    let types: Vec<Type> = variables.iter().map(|&it| locals[it].ty).collect();
                    Carrier::new(ir, op, before, &types).expect(PLANNED)
                });
                let values = carrier.held_at(Place::Region(region));
                held.extend(variables.iter().copied().zip(values.iter().copied()));
            }
            Event::LeaveRegion => {
                if let Some((op, region)) = regions.pop()
                    && let Some(carrier) = carriers.get(op)
                {
                    let values = carried[op].iter().map(|&it| held[it]);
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
        ir.erase_op(variable.defining_op(ir).expect("an op allocates it"));
    }
    for op in initializers.into_iter().rev() {
        if op.is_dead(ir) {
            ir.erase_op(op);
        }
    }
}

/// The initial value of the variable that `op` allocates. The ops that make it join `made`.
fn initialize(ir: &mut Ir, op: Op, made: &mut Vec<Op>) -> Value {
    let allocate = op.interface::<dyn Allocate>(ir).expect("it allocates a variable");
    let previous = op.prev_op(ir);
    let start = made.len();
    let value = allocate.initial_value(&mut OpBuilder::before(ir, op));
    assert!(
        value.ty(ir) == allocate.value_type(ir),
        "the `initial_value` of '{}' is not of its `value_type`",
        op.name(ir)
    );
    let earlier = std::iter::successors(op.prev_op(ir), |it| it.prev_op(ir));
    made.extend(earlier.take_while(|&it| Some(it) != previous));
    made[start..].reverse();
    value
}
