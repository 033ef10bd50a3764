//! Ops with devices, launches to dissolve, and clusters with host ops.

use regionir::prelude::*;
use regionir::transforms::nest::{self, Wrapper};
use regionir_tensorflow::tf_device::{ClusterOp, LaunchOp, ReturnOp};
use regionir_tensorflow::tf_executor::{ControlType, FetchOp, GraphOp, IslandOp, YieldOp};
use regionir_testkit::{Generator, Site};

use super::{Suite, base, hardware};

/// Programs that are mostly straight lines of pure ops and variables.
fn straight(ctx: &Context) -> Generator {
    let generator = base::generator(ctx).only(["cast", "identity"]).max_depth(2);
    let weights = [("pure", 60), ("variable", 12), ("unknown", 4), ("tf.IfRegion", 3)];
    base::with_weights(generator, &weights)
}

/// Fills the block with about `count` ops, and gives the values to end it with.
fn fill(site: &mut Site<'_>, count: usize) -> Vec<Value> {
    site.fill_with(count);
    let types = site.any_types();
    base::outputs(site, &types)
}

fn main_body(site: &mut Site<'_>) -> Vec<Value> {
    for _ in 0..2 {
        let ty = site.any_type();
        site.argument(ty);
    }
    let values = fill(site, 24);
    // The checker may pass one variable twice, which TensorFlow rules out unless it is told.
    let function = *site.function();
    let count = site.block().arguments(site).len();
    base::set(site, function, "arg_attrs", |ctx| {
        ctx.array_attr(&vec![ctx.parse_attr("{tf._resource_arg_unique_id = 0}").unwrap(); count])
    });
    values
}

/// Moves the ops of the block into one island of a graph, which gives `values`.
fn into_graph(site: &mut Site<'_>, values: &[Value]) -> Vec<Value> {
    let block = site.block();
    let loc = site.unknown_loc();
    let mut island = Wrapper::of::<IslandOp, YieldOp>(site, loc);
    island.op.add_results([ControlType.to_type(site)]);
    let graph = Wrapper::of::<GraphOp, FetchOp>(site, loc);
    let end = site.add_op("tf.End", values, &[]);
    let control = nest::wrap_block(site, block, &island).unwrap().result_at(site, values.len());
    let graph = nest::wrap_block(site, block, &graph).unwrap();
    let fetch = graph.region_at(site, 0).exits(site).next().unwrap();
    site.add_operands(fetch, &[control]);
    site.erase_op(end);
    graph.results(site).to_vec()
}

/// The script tells from `_position` whether an op has passed another.
fn placed(ctx: &Context) -> Generator {
    straight(ctx).entry(|site| {
        let values = main_body(site);
        let devices = &["", "cpu", "tpu", "gpu", "npu"][..site.number(2..=5)];
        for (position, op) in site.block().ops(site).enumerate().collect::<Vec<_>>() {
            base::set(site, op, "_position", |ctx| ctx.string_attr(position.to_string()));
            // A device is a part of a variable's name.
            if op.name(site) != "tf.VarHandleOp" {
                let device = site.choose(devices);
                base::set(site, op, "device", |ctx| ctx.string_attr(device));
            }
        }
        if site.chance(1, 3) { into_graph(site, &values) } else { values }
    })
}

/// Adds an `O` around random ops, and lets `mark` change each of those.
fn scope<O: DeclaredOp>(site: &mut Site<'_>, mark: impl Fn(&mut Site<'_>, Op)) -> Op {
    let region = site.create_region();
    let types: Vec<Type> = site.build_block(region, &[], |site, _| {
        let count = site.number(0..=8);
        let values = fill(site, count);
        for op in site.block().ops(site).collect::<Vec<_>>() {
            mark(site, op);
        }
        site.add::<ReturnOp>(&values[..]).operand_types(site).collect()
    });
    let mut state = site.state(O::SCHEMA.name);
    site.builder().create_op(state.add_results(types).add_region(region))
}

fn launch(site: &mut Site<'_>) {
    let usually = |site: &mut Site<'_>| if site.chance(1, 40) { "gpu" } else { "tpu" };
    let op = scope::<LaunchOp>(site, |site, op| {
        if site.chance(1, 4) && !op.is::<LaunchOp>(site) {
            let device = if site.chance(1, 2) { usually(site) } else { "" };
            base::set(site, op, "device", |ctx| ctx.string_attr(device));
        }
    });
    let device = usually(site);
    base::set(site, op, "device", |ctx| ctx.string_attr(device));
    if site.chance(1, 3) {
        let ids = format!("p0:{}", site.number(0..=3));
        base::set(site, op, "_parallel_execution_ids", |ctx| ctx.string_attr(ids));
    }
}

fn launched(ctx: &Context) -> Generator {
    straight(ctx).hook("launch", launch).weight("launch", 25).max_depth(3)
}

fn launched_in_islands(ctx: &Context) -> Generator {
    launched(ctx).entry(|site| {
        let values = main_body(site);
        into_graph(site, &values)
    })
}

/// Clusters with host ops. A TPU cannot run a cluster within another, but the IR `may_nest` them.
fn hosted(ctx: &Context, may_nest: bool) -> Generator {
    let cluster = move |site: &mut Site<'_>| {
        let cluster = scope::<ClusterOp>(site, |site, op| {
            if site.chance(1, 2) {
                base::set(site, op, "_xla_outside_compilation", |ctx| ctx.string_attr("0"));
            }
        });
        hardware::assign(site, cluster);
        if !may_nest {
            hardware::sometimes_damage(site, cluster);
            for inner in cluster.walk_of::<ClusterOp>(site).skip(1).collect::<Vec<_>>() {
                nest::dissolve(site, inner).unwrap();
            }
        }
    };
    let generator = straight(ctx).hook("cluster", cluster).weight("cluster", 25);
    generator.weight("variable", 40).weight("unknown", 10).max_depth(3).entry(|site| {
        let values = main_body(site);
        // The script tells ops apart by `_position`.
        let ops = site.function().walk(site).skip(1).filter(|op| !op.has(site, Traits::TERMINATOR));
        for (position, op) in ops.enumerate().collect::<Vec<_>>() {
            base::set(site, op, "_position", |ctx| ctx.string_attr(position.to_string()));
        }
        values
    })
}

suites! {
    cluster_formation: Suite::new("tf-device-cluster-formation", placed).cases(80),
    launch_to_device: Suite::new("func.func(tf-launch-to-device-attribute)", launched).may_refuse(),
    launch_to_islands: Suite::new(
        "func.func(tf-launch-to-device-attribute{legacy-graph-export=false})",
        launched_in_islands,
    ).may_refuse(),
    head_and_tail: Suite::new("tf-extract-head-tail-outside-compilation", |ctx| hosted(ctx, false))
        .may_refuse()
        .cases(60),
    nested_head_and_tail: Suite::new("tf-extract-head-tail-outside-compilation", |ctx| hosted(ctx, true))
        .not_in_tensorflow(),
}
