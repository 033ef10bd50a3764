//! Breaking islands up, with the control edges that keep their meaning.

use regionir::prelude::*;
use regionir::transforms::nest;

use super::captures::await_captures;
use super::split::{body_ops, make_single, move_to_new_island};
use super::{functions, islands, required_graph, terminator};
use crate::analysis::SideEffects;
use crate::tf;
use crate::tf_executor::{GraphOp, IslandOp};

/// For each node of a graph, the controls that it is to get, last first.
type Queued = HandleMap<Op, Vec<Value>>;

/// `tf-executor-break-up-islands`: gives each op of each function of `module` an island. Control
/// edges keep effects in order, and whatever waited for an island waits for all its ops.
///
/// # Errors
///
/// Unless each function with a body is a graph, or if an island of several ops yields the result
/// of a node that is no island.
#[doc(alias = "tf-executor-break-up-islands")]
pub fn break_up_islands(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    let effects = SideEffects::new(ir, module);
    for function in functions(ir, module) {
        let Some(graph) = required_graph(ir, function)? else { continue };
        await_captures(ir, graph, &effects);
        let mut queued = Queued::new();
        for island in islands(ir, graph).into_iter().rev() {
            if !make_single(ir, island) {
                break_up(ir, graph, island, &effects, &mut queued)?;
            }
        }
        for (node, mut controls) in queued {
            let mut sources: HandleSet<Option<Op>> =
                node.operands(ir).map(|value| value.defining_op(ir)).collect();
            controls.reverse();
            controls.retain(|control| sources.insert(control.defining_op(ir)));
            ir.add_operands(node, &controls);
        }
        fetch_stateful_branches(ir, graph, &effects);
    }
    Ok(())
}

fn break_up(
    ir: &mut Ir,
    graph: GraphOp,
    island: IslandOp,
    effects: &SideEffects,
    queued: &mut Queued,
) -> Result<()> {
    let end = terminator(ir, island);
    let ops = body_ops(ir, island);
    let block = end.parent_block(ir).expect("it ends the island");
    let order = effects.order(ir, block);
    let is_inside = |op: Op| op != end && op.parent_block(ir) == Some(block);
    let classify = |&op: &Op| {
        let is_fed = op.operands(ir).filter_map(|value| value.defining_op(ir)).any(is_inside);
        let feeds = op.results(ir).flat_map(|value| value.users(ir)).any(is_inside);
        let ignores_data = is_stateful_branch(ir, op, effects);
        let is_source = order.predecessors(op).is_empty() && (ignores_data || !is_fed);
        let is_sink = order.successors(op).iter().all(|&it| it == end) && (ignores_data || !feeds);
        (op, is_source, is_sink)
    };
    let classified: Vec<(Op, bool, bool)> = ops.iter().map(classify).collect();

    let start = awaited(ir, graph, island)?;
    let start = joined(ir, island, start)?;
    let mut sinks = Vec::new();
    let mut controls = Vec::new();
    for (op, is_source, is_sink) in classified {
        // Each predecessor is in its new island by now.
        let earlier = order.predecessors(op).iter().filter_map(|it| it.parent_op(ir));
        controls.extend(earlier.map(|island| super::control_of(ir, island)));
        controls.extend(start.filter(|_| is_source));
        let control = move_to_new_island(ir, op, island, controls.drain(..))?;
        sinks.extend(is_sink.then_some(control));
    }
    let done = joined(ir, island, sinks)?.expect("the last op is a sink");

    ir.replace_all_uses(island.control(ir), done);
    let users = island.outputs(ir).flat_map(|value| value.users(ir));
    for node in users.filter_map(|user| user.ancestor_in(ir, graph.body(ir))) {
        queued.get_or_insert_with(node, Vec::new).push(done);
    }
    nest::dissolve(ir, island)
}

/// The controls of `island`, and those of the islands whose results it yields.
fn awaited(ir: &Ir, graph: GraphOp, island: IslandOp) -> Result<Vec<Value>> {
    let mut controls = island.controls(ir).to_vec();
    let sources = terminator(ir, island).operands(ir).filter_map(|value| value.defining_op(ir));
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

/// One control that follows all of `controls`, from a new island before `next` if need be.
fn joined(ir: &mut Ir, next: IslandOp, controls: Vec<Value>) -> Result<Option<Value>> {
    if controls.len() < 2 {
        return Ok(controls.first().copied());
    }
    let loc = next.loc(ir);
    let no_op = tf::create(&mut OpBuilder::new(ir), "tf.NoOp", loc, [], [], &[]);
    move_to_new_island(ir, no_op, next, controls).map(Some)
}

fn is_stateful_branch(ir: &Ir, op: Op, effects: &SideEffects) -> bool {
    (op.is::<tf::IfOp>(ir) || op.is::<tf::CaseOp>(ir) || op.is::<tf::WhileOp>(ir))
        && (!tf::says_stateless(ir, op) || effects.touches_state(op))
}

/// The runtime inlines a branch, after which its data no longer waits for its effects.
fn fetch_stateful_branches(ir: &mut Ir, graph: GraphOp, effects: &SideEffects) {
    let fetch = terminator(ir, graph);
    let mut fetched: HandleSet<Value> = fetch.operands(ir).collect();
    let is_branch =
        |it: &IslandOp| it.wrapped(ir).is_some_and(|op| is_stateful_branch(ir, op, effects));
    let controls = islands(ir, graph).into_iter().filter(is_branch).map(|it| it.control(ir));
    let controls: Vec<Value> = controls.filter(|&control| fetched.insert(control)).collect();
    ir.add_operands(fetch, &controls);
}
