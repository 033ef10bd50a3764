//! Removing the variables whose every use can be seen.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::Place;
use regionir_ir::{HandleMap, HandleSet, InsertionPoint, Ir, Op, SymbolTables, Type, Value};

use super::action::{Action, announce_erasure, cast_source, marked_variable};
use super::bulk;
use super::flow_graph::{FlowGraph, Position, Start};
use super::interfaces::{Allocate, BulkAccess, Load, Marker, Store};
use super::reaching::Reaching;
use super::ssa::Ssa;
use super::uses::{Access, Local, Origins, allocated_type, stored_value};
use crate::analysis::SecondReturns;
use crate::{graph, refused_constants};

/// Replaces each variable that is [allocated](Allocate) within `root` by SSA values, and returns
/// whether there was any.
///
/// Where different values of a variable meet and are read afterwards, a block gains an argument, or
/// an op with regions gains a [slot](crate::slots). A variable whose address is only stored in
/// promoted variables is promoted too. A load in an unreachable block gets the initial value.
///
/// A variable is left as it is, with all its uses, if:
///
/// - it has a use other than a promotable [`Load`] or [`Store`], a [`Free`](super::Free), a
///   [`Marker`], an [`AddressCast`](super::AddressCast) or a [`BulkAccess`] that can be expanded;
/// - a load or a store has another type, and cannot convert;
/// - it is used in a graph region, or in a region without region flow;
/// - a store is within an op that cannot take a slot, such as a parallel loop, or in a region that
///   forwards its own block arguments;
/// - it needs a block argument that some terminator cannot pass;
/// - it is live after a call that [may return twice](regionir_ir::interfaces::Call::may_return_twice),
///   and a store can follow that call;
/// - it is allocated in an unreachable block by an op that has operands.
///
/// It analyzes the control flow once, in time almost linear in the IR. After that, the time for a
/// variable depends on its accesses and on the joins that its stores reach, not on the size of the
/// function.
#[doc(alias = "mem2reg", alias = "tryToPromoteMemorySlots")]
pub fn variables(ir: &mut Ir, root: impl Into<Op>) -> bool {
    variables_with(ir, root.into(), &mut SymbolTables::new())
}

/// [`variables`], which looks up callees in `tables`.
pub(super) fn variables_with(ir: &mut Ir, root: Op, tables: &mut SymbolTables) -> bool {
    let mut allocations = Vec::new();
    let mut bulk_accesses = Vec::new();
    let mut second_returns = SecondReturns::default();
    for op in root.walk(ir).filter(|&op| op != root) {
        if allocated_type(ir, op).is_some() {
            allocations.push(op);
        } else if op.interface::<dyn BulkAccess>(ir).is_some() {
            bulk_accesses.push(op);
        } else {
            second_returns.add(ir, op, tables);
        }
    }
    if allocations.is_empty() {
        return false;
    }
    let changed = graph::preserve_edges(ir, root, |ir| {
        let has_expanded =
            !bulk_accesses.is_empty() && bulk::expand_accesses(ir, &bulk_accesses, &allocations);
        promote_all(ir, root, allocations, &second_returns) || has_expanded
    });
    if changed {
        refused_constants::hide_within(ir, root);
    }
    changed
}

/// The graph of the given `accesses`, and of every op that may turn out to use a variable.
fn flow_graph(ir: &mut Ir, root: Op, mut accesses: HandleSet<Op>) -> FlowGraph {
    let mut stores = Vec::new();
    for op in root.walk(ir).filter(|&op| op != root && !op.operands(ir).is_empty()) {
        let action = Action::of(ir, op);
        if action.is_some() || marked_variable(ir, op).is_some() || cast_source(ir, op).is_some() {
            accesses.insert(op);
        }
        if let Some((_, Action::Store(_))) = action {
            stores.push(op);
        }
    }
    FlowGraph::new(ir, root, &accesses, &stores)
}

/// Promotes in rounds. A *holder* is a variable that holds the address of another, its *pointee*.
/// Holders go first, since that may make their pointees promotable. All the rest then share a round,
/// which sees every copy between them.
fn promote_all(
    ir: &mut Ir,
    root: Op,
    mut candidates: Vec<Op>,
    second_returns: &SecondReturns,
) -> bool {
    let accesses = candidates.iter().copied().chain(second_returns.calls()).collect();
    let mut graph = flow_graph(ir, root, accesses);
    let mut carriers = HandleSet::new();
    let mut postponed = HandleSet::new();
    let mut changed = false;
    while !candidates.is_empty() || !postponed.is_empty() {
        if candidates.is_empty() {
            candidates = std::mem::take(&mut postponed).to_vec();
        }
        let mut pointees = HandleSet::new();
        let mut origins = Origins::default();
        let mut holders = Vec::new();
        let mut others = Vec::new();
        for allocation in candidates.into_iter().filter(|&allocation| ir.contains(allocation)) {
            let Some(local) = Local::of(ir, &graph, allocation) else { continue };
            if changes_between_returns(&graph, &local, second_returns.beside(ir, allocation)) {
                continue;
            }
            let held = local.pointees(ir, &graph, &mut origins);
            if held.is_empty() {
                others.push(local);
            } else {
                holders.push(local);
            }
            pointees.extend(held);
        }
        add_copies(ir, &mut holders, &mut others);
        let is_last = holders.is_empty() && postponed.is_empty();
        if !is_last {
            postponed.extend(others.drain(..).map(|local| local.allocation));
        }
        holders.append(&mut others);
        let is_promoted = promote(ir, &mut graph, holders, &mut carriers);
        candidates = if is_promoted { pointees.to_vec() } else { Vec::new() };
        changed |= is_promoted;
    }
    graph.finish(ir, &carriers);
    changed
}

/// Moves to `holders` each of the `others` that gets a copy of what a holder holds. Otherwise a chain
/// of copies of one address would take a round for each copy.
fn add_copies(ir: &Ir, holders: &mut Vec<Local>, others: &mut Vec<Local>) {
    if holders.is_empty() {
        return;
    }
    // The index in `others` of the variable that each store or allocation writes.
    let mut written = HandleMap::new();
    for (index, local) in others.iter().enumerate() {
        written.extend(local.stores.iter().map(|store| (store.op, index)));
        written.insert(local.allocation, index);
    }

    let loaded_value = |load: &Access| load.op.result_at(ir, 0);
    let mut values: Vec<Value> =
        holders.iter().flat_map(|holder| &holder.loads).map(loaded_value).collect();
    let mut copies = HandleSet::new();
    while let Some(value) = values.pop() {
        for user in value.users(ir) {
            if cast_source(ir, user) == Some(value) {
                values.push(user.result_at(ir, 0));
            } else if let Some(&index) = written.get(user)
                && copies.insert(others[index].allocation)
            {
                values.extend(others[index].loads.iter().map(loaded_value));
            }
        }
    }
    holders.extend(others.extract_if(.., |local| copies.contains(local.allocation)));
}

/// Promotes those `locals` whose phis can be built, and returns whether there was any. The ops that
/// gain slots are added to `carriers`.
fn promote(
    ir: &mut Ir,
    graph: &mut FlowGraph,
    locals: Vec<Local>,
    carriers: &mut HandleSet<Op>,
) -> bool {
    let mut promoted = Vec::new();
    let mut solutions = Vec::new();
    for local in locals {
        let reaching = find_reaching(graph, &local);
        let address = local.allocation.result_at(ir, 0);
        if reaching.can_be_built(ir, graph, address) {
            promoted.push(local);
            solutions.push(reaching);
        }
    }
    let Some(first) = promoted.first() else { return false };

    let ssa = Ssa::new(ir, first.allocation.loc(ir));
    let mut rewrite = Rewrite { ssa, tentative: HandleSet::new() };
    // Loads come first, since converting one changes the operand of a store that uses it.
    let mut reads: Vec<Vec<Value>> =
        promoted.iter().map(|local| rewrite.loaded_values(ir, local)).collect();
    for ((local, reaching), read) in promoted.iter().zip(solutions).zip(&mut reads) {
        let written = rewrite.written_values(ir, local, read);
        rewrite.ssa.add_variable(local.ty, local.allocation.loc(ir), reaching, &written, read);
    }

    let Rewrite { ssa, tentative } = rewrite;
    let replaced: HandleSet<Op> = promoted.iter().flat_map(Local::ops).collect();
    let stays = |user: Op| !replaced.contains(user) && !tentative.contains(user);
    let computed = tentative.iter().flat_map(|op| op.results(ir));
    let values = reads.into_iter().flatten().chain(computed);
    let wanted = values.filter(|value| value.users(ir).any(stays)).collect();
    let built = ssa.build(ir, graph, wanted, &tentative);
    let built = built.expect("the branches and ops can grow, and each variable keeps one type");

    for (variable, start, value) in built.phis {
        if let Start::Place(op, _) = start {
            carriers.insert(op);
        }
        observe(ir, &promoted[variable], insertion_point(ir, start), value);
    }
    for &op in promoted.iter().flat_map(|local| &local.others) {
        announce_erasure(ir, op);
    }
    ir.erase_ops(replaced.iter().chain(tentative.iter().filter(|&op| !built.kept.contains(op))));
    ssa.finish(ir);
    true
}

/// The writes are the allocation and the stores. The reads are the loads, and then the stores that
/// convert, which may keep a part of the previous value.
fn find_reaching(graph: &FlowGraph, local: &Local) -> Reaching {
    let stores = local.stores.iter().map(|store| store.position);
    let writes: Vec<Position> = [local.position].into_iter().chain(stores).collect();
    Reaching::find(graph, &writes, &read_positions(local))
}

/// Whether a load after the second return of one of the `calls` might see a store that ran after the
/// first return. No edge of the graph could carry that value.
fn changes_between_returns(graph: &FlowGraph, local: &Local, calls: &[Op]) -> bool {
    let allocated = local.position;
    // Any other call is followed by the allocation before the variable is used.
    let is_dominated = |call: &Position| {
        if call.node == allocated.node {
            allocated < *call
        } else {
            graph.dominance.is_reachable(allocated.node)
                && graph.dominance.is_reachable(call.node)
                && graph.dominance.strictly_dominates(allocated.node, call.node)
        }
    };
    let calls: Vec<Position> =
        calls.iter().filter_map(|&call| graph.position(call)).filter(is_dominated).collect();
    if calls.is_empty() {
        return false;
    }

    // Treat the calls as writes, and ask whether one of them reaches a read.
    let reach = |reads: &[Position], other_writes: &[Position]| {
        let writes = [&[allocated], &calls[..], other_writes].concat();
        let reaching = Reaching::find(graph, &writes, reads);
        let merged =
            reaching.phis.iter().flat_map(|phi| &phi.operands).filter_map(|&(_, seen)| seen);
        reaching.reads.iter().copied().chain(merged).any(|seen| (1..=calls.len()).contains(&seen))
    };
    let stores: Vec<Position> = local.stores.iter().map(|store| store.position).collect();
    reach(&stores, &[]) && reach(&read_positions(local), &stores)
}

fn read_positions(local: &Local) -> Vec<Position> {
    let readers = local.loads.iter().chain(local.stores.iter().filter(|store| store.converts));
    readers.map(|access| access.position).collect()
}

/// Gets the values of the reads and the writes that [`find_reaching`] lists.
struct Rewrite {
    ssa: Ssa,
    /// The new ops that compute initial and converted values. Unneeded ones are erased again.
    tentative: HandleSet<Op>,
}

impl Rewrite {
    /// For each load, a value that stands for what the variable holds there.
    fn loaded_values(&mut self, ir: &mut Ir, local: &Local) -> Vec<Value> {
        let mut values = Vec::new();
        for access in &local.loads {
            let result = access.op.result_at(ir, 0);
            if !access.converts {
                values.push(result);
                continue;
            }
            let load = access.op.interface::<dyn Load>(ir).expect("the op is a load");
            let held = self.ssa.placeholder(ir, local.ty);
            let ty = result.ty(ir);
            let converted = self.compute(ir, access.op, "convert", ty, |b| load.convert(b, held));
            ir.replace_all_uses(result, converted);
            values.push(held);
        }
        values
    }

    /// The initial value, and what the variable holds after each store. For each store that
    /// converts, a value that stands for the previous one is appended to `read`.
    fn written_values(&mut self, ir: &mut Ir, local: &Local, read: &mut Vec<Value>) -> Vec<Value> {
        let Local { allocation, ty, .. } = *local;
        let allocate = allocation.interface::<dyn Allocate>(ir).expect("the op is an allocation");
        let initial =
            self.compute(ir, allocation, "initial_value", ty, |b| allocate.initial_value(b));
        let mut values = vec![initial];
        for access in &local.stores {
            let value = if access.converts {
                let store = access.op.interface::<dyn Store>(ir).expect("the op is a store");
                let previous = self.ssa.placeholder(ir, ty);
                read.push(previous);
                self.compute(ir, access.op, "convert", ty, |b| store.convert(b, previous))
            } else {
                stored_value(ir, access.op)
            };
            observe(ir, local, InsertionPoint::Before(access.op), value);
            values.push(value);
        }
        values
    }

    /// Calls `build`, the interface method `method` of `op`, which must give a value of type `ty`.
    fn compute(
        &mut self,
        ir: &mut Ir,
        op: Op,
        method: &str,
        ty: Type,
        build: impl FnOnce(&mut OpBuilder<'_>) -> Value,
    ) -> Value {
        let previous = op.prev_op(ir);
        let value = build(&mut OpBuilder::before(ir, op));
        assert!(
            value.ty(ir) == ty,
            "the `{method}` of '{}' is not of type '{}'",
            op.name(ir),
            ty.display(ir)
        );
        let earlier = std::iter::successors(op.prev_op(ir), |later| later.prev_op(ir));
        let made = earlier.take_while(|&new| Some(new) != previous);
        self.tentative
            .extend(made.filter(|new| new.regions(ir).len() == 0 && new.is_removable(ir)));
        value
    }
}

/// Tells the observers of `local` that it holds `value` from `point` on.
fn observe(ir: &mut Ir, local: &Local, point: InsertionPoint, value: Value) {
    for observer in &local.observers {
        let marker = observer.interface::<dyn Marker>(ir).expect("the op is a marker");
        marker.observe(&mut OpBuilder::at(ir, point), value);
    }
}

/// The first point at which a phi at `start` can be used.
fn insertion_point(ir: &Ir, start: Start) -> InsertionPoint {
    match start {
        Start::Block(block) => InsertionPoint::Start(block),
        Start::Place(_, Place::Region(region)) => {
            InsertionPoint::Start(region.entry(ir).expect("the region has gained an argument"))
        }
        Start::Place(op, _) => InsertionPoint::After(op),
    }
}
