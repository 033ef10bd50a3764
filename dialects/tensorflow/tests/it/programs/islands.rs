//! Programs for the passes on graphs and islands.

use regionir::prelude::*;
use regionir_tensorflow::tf_executor::ControlType;
use regionir_testkit::{Feature, Generator, Site};

use super::Suite;
use super::base::{self, handle, outputs, scalar, set};

pub(super) const BREAK_UP: &str =
    "func.func(tf-functional-to-executor-conversion),tf-executor-break-up-islands";
pub(super) const UPDATE: &str = "func.func(tf-functional-to-executor-conversion,\
    tf-executor-split-into-island-per-op),tf-executor-update-control-dependencies";

suites! {
    to_executor: Suite::new("func.func(tf-functional-to-executor-conversion)", base::generator),
    from_executor: Suite::new("func.func(tf-executor-to-functional-conversion)", graphs),
    break_up: Suite::new(BREAK_UP, |ctx| with_state(graphs(ctx))),
    break_up_with_handles: Suite::new(BREAK_UP, |ctx| with_state(base::with_handles(graphs(ctx)))),
    split: Suite::new(
        "func.func(tf-functional-to-executor-conversion,tf-executor-split-into-island-per-op)",
        effects,
    ),
    update_controls: Suite::new(UPDATE, |ctx| with_state(effects(ctx)).hook("parallel", parallel)),
    update_controls_with_handles: Suite::new(UPDATE, |ctx| base::with_handles(effects(ctx))),
    outline_tpu_islands: Suite::new("tf-executor-tpu-v1-island-outlining", tpu_graphs),
    // Unless a function moves, the second pass restores the program exactly. Calls make one move.
    inline_tpu_islands: Suite::new(
        "tf-executor-tpu-v1-island-outlining,tf-executor-tpu-v1-island-inlining",
        |ctx| tpu_graphs(ctx).weight("tpu", 60).weight("func.call", 30),
    ).cases(160).changes(3),
}

/// Functions in which most ops have effects. TensorFlow takes a declaration to have none.
pub(super) fn effects(ctx: &Context) -> Generator {
    let shuffle = |site: &mut Site<'_>| {
        let value = site.value(scalar(site, site.f32_type()));
        site.add_op("tf.RandomShuffle", &[value], &[value.ty(site)]);
    };
    let weights = [("pure", 15), ("variable", 40), ("unknown", 3), ("shuffle", 3)];
    let devices = [("tf_device.launch", 2), ("tf_device.cluster", 1)];
    let generator = base::generator(ctx).without(Feature::Declarations).hook("shuffle", shuffle);
    base::with_weights(base::with_weights(generator, &weights), &devices)
}

/// Adds state whose ops TensorFlow lets pass each other where the interpreter would not.
fn with_state(generator: Generator) -> Generator {
    let state = |site: &mut Site<'_>| {
        let value = site.value(site.parse_type("tensor<*xi32>").unwrap());
        if site.chance(1, 2) {
            let ty = site.parse_type("tensor<*xf32>").unwrap();
            site.add_op("tf.RandomUniform", &[value], &[ty]);
        } else {
            let op = site.add_op("tf.XlaSendToHost", &[value], &[]);
            set(site, op, "key", |ctx| ctx.string_attr("k"));
        }
    };
    generator.hook("state", state).weight("state", 3)
}

/// Some reads and writes in parallel branches.
fn parallel(site: &mut Site<'_>) {
    let handle = handle(site);
    let held = regionir_tensorflow::tf_type::subtypes(site, handle.ty(site))[0];
    let value = site.value(held);
    for _ in 0..site.number(1..=4) {
        let op = if site.chance(1, 4) {
            site.add_op("tf.ReadVariableOp", &[handle], &[held])
        } else {
            site.add_op("tf.AssignVariableOp", &[handle, value], &[])
        };
        let ids = site.choose(&["p0:0", "p0:1", "p0:0,r1:0", "p0:0,r1:1", "p0:1,r1:1", "r2:0"]);
        set(site, op, "_parallel_execution_ids", |ctx| ctx.string_attr(ids));
    }
}

/// Programs whose entry point is a graph with some control edges.
fn graphs(ctx: &Context) -> Generator {
    effects(ctx).entry(|site| graph(site, some_of))
}

fn tpu_graphs(ctx: &Context) -> Generator {
    let work = |site: &mut Site<'_>| {
        let value = site.any_value();
        let op = site.add_op("tf.Accelerated", &[value], &[value.ty(site)]);
        set(site, op, "_xla_compile_device_type", |ctx| ctx.string_attr("TPU"));
        if site.chance(1, 4) {
            set(site, op, "_replication_info", |ctx| ctx.string_attr("cluster"));
        }
    };
    graphs(ctx).hook("tpu", work).weight("tpu", 25).weight("variable", 10)
}

fn some_of(site: &mut Site<'_>, controls: &[Value]) -> Vec<Value> {
    controls.iter().copied().filter(|_| site.chance(1, 3)).collect()
}

/// Adds an op that has one region, which `build` fills, and ends with `exit`.
pub(super) fn add_with_region(
    site: &mut Site<'_>,
    mut state: OperationState,
    exit: &str,
    build: impl FnOnce(&mut Site<'_>) -> Vec<Value>,
) -> Op {
    let op = site.builder().create_op(state.add_empty_regions(1));
    site.build_block(op.region_at(site, 0), &[], |site, _| {
        let values = build(site);
        site.add_op(exit, &values, &[]);
    });
    op
}

/// Adds a graph of islands, and gives its results. `awaited` picks among the earlier controls.
pub(super) fn graph(
    site: &mut Site<'_>,
    awaited: fn(&mut Site<'_>, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let state = site.state("tf_executor.graph");
    let mut fetched = Vec::new();
    let graph = add_with_region(site, state, "tf_executor.fetch", |site| {
        let mut controls = Vec::new();
        for _ in 0..site.number(1..=5) {
            let mut state = site.state("tf_executor.island");
            let types = site.any_types();
            state.add_operands(awaited(site, &controls)).add_results(types.iter().copied());
            state.add_results([ControlType.to_type(site)]);
            let island = add_with_region(site, state, "tf_executor.yield", |site| {
                let count = site.choose(&[0, 1, 5, 10, 20]);
                site.fill_with(count);
                outputs(site, &types)
            });
            controls.push(island.result_at(site, types.len()));
            site.hide(island.result_at(site, types.len()));
            let data = island.results(site).slice(..types.len()).to_vec();
            fetched.extend(data.into_iter().filter(|_| site.chance(1, 2)));
        }
        [fetched.clone(), awaited(site, &controls)].concat()
    });
    let types: Vec<Type> = fetched.iter().map(|value| value.ty(site)).collect();
    types.into_iter().map(|ty| site.add_result(graph, ty)).collect()
}
