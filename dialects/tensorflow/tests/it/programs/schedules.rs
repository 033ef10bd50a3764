//! Control edges must be enough. The interpreter runs the nodes of a graph as they are written, so
//! these tests first put them in another order that the edges allow.

use std::collections::BinaryHeap;

use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir_tensorflow::tf_executor::{GraphOp, IslandOp};
use regionir_testkit::{Checker, Failure, FailureKind, Generator, Interpreter, Summary};

use super::islands::{BREAK_UP, UPDATE, effects, graph};
use super::{Suite, base, kernels, semantics, switches};

/// Programs whose entry point is a graph in which each node waits for the one before.
fn chains(ctx: &Context) -> Generator {
    effects(ctx).entry(|site| graph(site, |_, all| all.last().copied().into_iter().collect()))
}

/// Erases the nodes that the fetch does not wait for, and runs the others as far from their written
/// order as possible: of those that are ready, always the last.
fn reschedule(ir: &mut Ir, graph: GraphOp) {
    let body = graph.body(ir);
    let nodes: HandleSet<Op> = body.ops(ir).collect();
    let inputs = |node: Op| -> Vec<usize> {
        let sources =
            node.walk(ir).flat_map(|op| op.operands(ir)).filter_map(|value| value.defining_op(ir));
        sources.filter_map(|op| nodes.index_of(op)).collect()
    };
    let fetch = nodes.len() - 1;
    let mut waits = vec![0; nodes.len()];
    let mut waiters = vec![Vec::new(); nodes.len()];
    let mut ready = BinaryHeap::new();
    let mut dead = Vec::new();
    for node in (0..nodes.len()).rev() {
        if node != fetch && waiters[node].is_empty() {
            dead.push(nodes[node]);
            continue;
        }
        for input in inputs(nodes[node]) {
            waits[node] += 1;
            waiters[input].push(node);
        }
        if waits[node] == 0 {
            ready.push(node);
        }
    }
    ir.erase_ops(dead);
    let end = InsertionPoint::End(body.entry(ir).unwrap());
    while let Some(node) = ready.pop() {
        ir.move_op(nodes[node], end);
        for &waiter in &waiters[node] {
            waits[waiter] -= 1;
            if waits[waiter] == 0 {
                ready.push(waiter);
            }
        }
    }
}

/// TensorFlow can export neither an empty island nor a graph within an island.
fn check_islands(ir: &Ir, module: Op) -> Result<()> {
    for island in module.walk_of::<IslandOp>(ir) {
        if island.body(ir).ops(ir).count() == 1 || island.walk_of::<GraphOp>(ir).next().is_some() {
            return Err(island.error(ir, "is empty, or holds a graph"));
        }
    }
    Ok(())
}

/// Checks `passes`, followed by [`reschedule`]. The checker may pass one handle twice, so the
/// arguments of each public function are first marked as one resource.
fn check(
    passes: &'static str,
    generator: fn(&Context) -> Generator,
    interpreter: Interpreter,
) -> Result<Summary, Failure> {
    let reorder = pass::from_fn("reschedule", "Reorders graphs", |ir, module, _| {
        check_islands(ir, module)?;
        let graphs: Vec<GraphOp> = module.walk_of(ir).collect();
        for graph in graphs {
            reschedule(ir, graph);
        }
        Ok(())
    });
    let mark = pass::from_fn("mark", "Says that arguments may alias", |ir, function, _| {
        if function.visibility(ir) != Visibility::Public {
            return Ok(());
        }
        let id = ir.named_attr("tf._resource_arg_unique_id", ir.int_attr(ir.int_type(64), 0));
        let attrs = vec![ir.dict_attr(&[id]); function.region_at(ir, 0).arguments(ir).len()];
        ir.set_attr(function, "arg_attrs", ir.array_attr(&attrs));
        Ok(())
    });
    let known = pass::builtin().with(regionir_tensorflow::passes()).with(reorder).with(mark);
    let text = format!("builtin.module(func.func(mark),{passes},reschedule)");
    let checker = Checker::new(Suite::new(passes, generator).generator());
    let checker = checker.interpreter(interpreter).cases(30).calls(3).seed(1);
    checker.try_check(Pipeline::parse(&text, &known).unwrap())
}

#[track_caller]
fn check_holds(
    passes: &'static str,
    generator: fn(&Context) -> Generator,
    interpreter: Interpreter,
) {
    let summary =
        check(passes, generator, interpreter).unwrap_or_else(|failure| panic!("{failure}"));
    assert!(summary.compared_runs > summary.programs, "too little was compared: {summary:?}");
}

#[test]
fn any_order_of_broken_up_islands_behaves_alike() {
    check_holds(BREAK_UP, |ctx| base::with_handles(chains(ctx)), semantics::interpreter());
}

#[test]
fn any_order_of_updated_islands_behaves_alike() {
    check_holds(UPDATE, |ctx| base::with_handles(effects(ctx)), semantics::interpreter());
}

#[test]
fn hidden_effects_keep_their_order() {
    let generator =
        |ctx: &Context| super::effects::generator(ctx).weight("spin", 0).weight("aliased call", 4);
    check_holds(BREAK_UP, generator, kernels::interpreter());
    check_holds(UPDATE, generator, kernels::interpreter());
}

#[test]
fn endless_loops_keep_their_place_among_unknown_ops() {
    check_holds(BREAK_UP, super::effects::endless, kernels::interpreter());
    check_holds(UPDATE, super::effects::endless, kernels::interpreter());
}

#[test]
fn islands_without_control_edges_change_behaviour_in_another_order() {
    let split =
        "func.func(tf-functional-to-executor-conversion,tf-executor-split-into-island-per-op)";
    assert_eq!(
        check(split, effects, semantics::interpreter()).unwrap_err().kind(),
        FailureKind::Behaviour
    );
}

#[test]
fn general_passes_keep_the_edges_of_a_graph() {
    for passes in
        ["canonicalize", "cse", "sccp", "inline", "prune-dead-results", "remove-dead-values"]
    {
        check_holds(passes, switches::conditions, switches::interpreter());
    }
}

#[test]
fn tensorflows_passes_keep_the_edges_of_a_graph() {
    for passes in [
        "tf-remove-unused-arguments",
        "func.func(tf-remove-unused-while-results)",
        "tf-region-control-flow-to-functional",
        "func.func(tf-functional-to-executor-conversion),tf-executor-break-up-islands",
        "inline,func.func(tf-functional-to-executor-conversion),tf-executor-break-up-islands",
    ] {
        check_holds(passes, switches::conditions, switches::interpreter());
    }
}
