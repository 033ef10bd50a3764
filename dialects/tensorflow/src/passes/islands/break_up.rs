//! Breaking islands up, with the control edges that keep their meaning.

use regionir::prelude::*;
use regionir::transforms::nest;

use super::captures::await_captures;
use super::function_graph::required_graph;
use super::split::move_to_new_island;
use crate::analysis::SideEffects;
use crate::passes::functions::functions;
use crate::tf;
use crate::tf_executor::{GraphOp, IslandOp};

/// For each node of a graph, the controls that it must get, in reverse order.
type PendingControls = HandleMap<Op, Vec<Value>>;

/// `tf-executor-break-up-islands`: gives each op of each function of `module` an island. Control
/// edges keep effects in order, and whatever waited for an island waits for all its ops.
/// Returns whether anything changed.
///
/// # Errors
///
/// Fails if:
///
/// - the body of a function is not one graph;
/// - an island of several ops yields the result of a node that is not an island.
#[doc(alias = "tf-executor-break-up-islands")]
pub fn break_up_islands(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let revision = ir.revision();
    let effects = SideEffects::new(ir, module);
    for function in functions(ir, module) {
        let Some(graph) = required_graph(ir, function)? else { continue };
        await_captures(ir, graph, &effects);
        let mut pending = PendingControls::new();
        for island in graph.islands(ir).into_iter().rev() {
            island.fill_if_empty(ir);
            if island.wrapped(ir).is_none() {
                break_up(ir, graph, island, &effects, &mut pending)?;
            }
        }
        add_pending_controls(ir, pending);
        fetch_stateful_branches(ir, graph, &effects);
    }
    Ok(ir.revision() != revision)
}

/// Gives each node its pending controls, except those of nodes whose results it takes already.
fn add_pending_controls(ir: &mut Ir, pending: PendingControls) {
    for (node, controls) in pending {
        let mut awaited_nodes: HandleSet<Option<Op>> =
            node.operands(ir).map(|value| value.defining_op(ir)).collect();
        let mut added = Vec::new();
        for control in controls.into_iter().rev() {
            if awaited_nodes.insert(control.defining_op(ir)) {
                added.push(control);
            }
        }
        if !added.is_empty() {
            ir.add_operands(node, &added);
        }
    }
}

/// An op of an island, and its position in the order of the island's data and effects.
struct Member {
    op: Op,
    /// Whether it follows no other op of the island, and so must wait for what the island waits
    /// for.
    is_source: bool,
    /// Whether no other op of the island follows it, so the users of the island must wait for it.
    is_sink: bool,
}

/// Replaces `island` by an island for each of its ops.
fn break_up(
    ir: &mut Ir,
    graph: GraphOp,
    island: IslandOp,
    effects: &SideEffects,
    pending: &mut PendingControls,
) -> Result<()> {
    let end = island.terminator(ir);

    let block = end.parent_block(ir).expect("the yield ends the island");
    let order = effects.order(ir, block);
    let is_inside = |op: Op| op != end && op.parent_block(ir) == Some(block);
    let classify = |op: Op| {
        let has_input = op.operands(ir).filter_map(|value| value.defining_op(ir)).any(is_inside);
        let has_user = op.results(ir).flat_map(|value| value.users(ir)).any(is_inside);
        let ignores_data = is_stateful_branch(ir, op, effects);
        let is_source = order.predecessors(op).is_empty() && (ignores_data || !has_input);
        let is_sink =
            order.successors(op).iter().all(|&later| later == end) && (ignores_data || !has_user);
        Member { op, is_source, is_sink }
    };
    let members: Vec<Member> = island.body_ops(ir).into_iter().map(classify).collect();

    let awaited = awaited_controls(ir, graph, island)?;
    let start = join_controls(ir, island, awaited)?;
    let mut sinks = Vec::new();
    for Member { op, is_source, is_sink } in members {
        // Each predecessor is in its new island by now.
        let earlier =
            order.predecessors(op).iter().filter_map(|earlier| earlier.parent_of::<IslandOp>(ir));
        let mut controls: Vec<Value> = earlier.map(|island| island.control(ir)).collect();
        if is_source {
            controls.extend(start);
        }
        let control = move_to_new_island(ir, op, island, controls)?;
        if is_sink {
            sinks.push(control);
        }
    }
    let done = join_controls(ir, island, sinks)?.expect("the last op is a sink");

    ir.replace_all_uses(island.control(ir), done);
    let users = island.outputs(ir).flat_map(|value| value.users(ir));
    for node in users.filter_map(|user| user.ancestor_in(ir, graph.body(ir))) {
        pending.get_or_insert_with(node, Vec::new).push(done);
    }
    nest::dissolve(ir, island)
}

/// The controls of `island`, and those of the islands whose results it yields.
fn awaited_controls(ir: &Ir, graph: GraphOp, island: IslandOp) -> Result<Vec<Value>> {
    let mut controls = island.controls(ir).to_vec();
    let sources = island.terminator(ir).operands(ir).filter_map(|value| value.defining_op(ir));
    for source in sources.filter(|op| op.parent_op(ir) == Some(*graph)) {
        let Some(source) = source.cast::<IslandOp>(ir) else {
            return Err(
                source.error(ir, "is yielded by an island: fetching non-island as dependency")
            );
        };
        controls.push(source.control(ir));
    }
    Ok(controls)
}

/// One control that follows all of `controls`, or `None` if there are none. Several are joined by a
/// new `tf.NoOp` island before `next`.
fn join_controls(ir: &mut Ir, next: IslandOp, controls: Vec<Value>) -> Result<Option<Value>> {
    if controls.len() < 2 {
        return Ok(controls.first().copied());
    }
    let loc = next.loc(ir);
    let no_op = tf::create(&mut OpBuilder::new(ir), "tf.NoOp", loc, [], [], &[]);
    move_to_new_island(ir, no_op, next, controls).map(Some)
}

/// Whether `op` is an `If`, a `Case` or a `While` whose functions may have effects.
fn is_stateful_branch(ir: &Ir, op: Op, effects: &SideEffects) -> bool {
    (op.is::<tf::IfOp>(ir) || op.is::<tf::CaseOp>(ir) || op.is::<tf::WhileOp>(ir))
        && (!tf::says_stateless(ir, op) || effects.touches_state(op))
}

/// Makes the fetch wait for each stateful branch. The runtime inlines such an op, after which its
/// results no longer wait for its effects.
fn fetch_stateful_branches(ir: &mut Ir, graph: GraphOp, effects: &SideEffects) {
    let fetch = graph.terminator(ir);
    let fetched: HandleSet<Value> = fetch.operands(ir).collect();
    let mut added = Vec::new();
    for island in graph.islands(ir) {
        let is_branch = island.wrapped(ir).is_some_and(|op| is_stateful_branch(ir, op, effects));
        if is_branch && !fetched.contains(island.control(ir)) {
            added.push(island.control(ir));
        }
    }
    if !added.is_empty() {
        ir.add_operands(fetch, &added);
    }
}
