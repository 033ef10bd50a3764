//! Variables to lift, and handles to localize.
//!
//! The `hazards` have aliases, other ops on variables and shared functions. TensorFlow gets many of
//! those wrong, so only the interpreter judges them.

use regionir::prelude::*;
use regionir_testkit::{Datum, Generator, Interpreter, Site};

use super::Suite;
use super::base::{self, loosened, outputs, scalar, set};
use super::handles::{Handles, held_type};
use super::semantics::{self, shaped};

const PLAIN: Handles = Handles { create: distinct, touch: read_or_assign, may_alias: false };
const HAZARDS: Handles = Handles { create: one_of_a_few, touch: any_use, may_alias: true };

fn handle(site: &mut Site<'_>, number: usize) -> Value {
    let held =
        scalar(site, if number.is_multiple_of(2) { site.f32_type() } else { site.int_type(32) });
    let ty = base::handle_type(site, held);
    if site.chance(1, 8) {
        let local = site.add_op("tf.MlirLocalVarOp", &[], &[ty]);
        let value = site.value(held);
        site.add_op("tf.AssignVariableOp", &[local.result_at(site, 0), value], &[]);
        return local.result_at(site, 0);
    }
    let op = site.add_op("tf.VarHandleOp", &[], &[ty]);
    set(site, op, "shared_name", |ctx| ctx.string_attr(format!("v{number}")));
    op.result_at(site, 0)
}

fn distinct(site: &mut Site<'_>) -> Value {
    let module = site.function().parent_op(site).unwrap();
    handle(site, module.walk(site).filter(|op| op.name(site) == "tf.VarHandleOp").count())
}

fn one_of_a_few(site: &mut Site<'_>) -> Value {
    let number = site.number(0..=5);
    handle(site, number)
}

fn read_or_assign(site: &mut Site<'_>, handle: Value) {
    let held = held_type(site, handle).unwrap();
    let ty = loosened(site, held);
    let op = if site.chance(1, 2) {
        site.add_op("tf.ReadVariableOp", &[handle], &[ty])
    } else {
        let value = site.value(ty);
        site.add_op("tf.AssignVariableOp", &[handle, value], &[])
    };
    if site.chance(1, 5) {
        let name = site.choose(&["device", "_first", "_second"]);
        set(site, op, name, |ctx| ctx.string_attr("x"));
    }
}

fn any_use(site: &mut Site<'_>, handle: Value) {
    let held = held_type(site, handle).unwrap();
    match site.number(0..=19) {
        0 => {
            let value = site.value(held);
            site.add_op("tf.AssignAddVariableOp", &[handle, value], &[]);
        }
        1 => {
            site.add_op("tf.Opaque", &[handle], &[held]);
        }
        2 => {
            let index = site.value(scalar(site, site.int_type(32)));
            site.add_op("tf.ResourceGather", &[handle, index], &[held]);
        }
        _ => read_or_assign(site, handle),
    }
}

/// A branch that yields a handle: one that both regions capture, or either of two.
fn yield_handles(site: &mut Site<'_>, handles: Handles, may_differ: bool) {
    let first = handles.any(site);
    let other = handles.any(site);
    let second = if may_differ && other.ty(site) == first.ty(site) { other } else { first };
    let flag = site.value(scalar(site, site.bool_type()));
    let mut state = site.state("tf.IfRegion");
    state.add_operands([flag]).add_results([first.ty(site)]).add_empty_regions(2);
    let op = site.builder().create_op(&state);
    for (index, handle) in [first, second].into_iter().enumerate() {
        site.build_block(op.region_at(site, index), &[], |site, _| {
            site.fill();
            site.add_op("tf.Yield", &[handle], &[]);
        });
    }
    set(site, op, "is_stateless", |ctx| ctx.bool_attr(false));
    handles.use_results(site, op);
}

fn in_main(ctx: &Context, handles: Handles) -> Generator {
    let generator =
        handles.generator(ctx).hook("yield", move |site| yield_handles(site, handles, false));
    generator.weight("yield", 2).weight("tf_device.launch", if handles.may_alias { 2 } else { 0 })
}

fn in_cluster(ctx: &Context, handles: Handles) -> Generator {
    let is_initialized = move |site: &mut Site<'_>| {
        let handle = handles.any(site);
        let ty = scalar(site, site.bool_type());
        site.add_op("tf.VarIsInitializedOp", &[handle], &[ty]);
    };
    // TensorFlow takes every variable to be initialized, so tests are among the hazards.
    let generator = in_main(ctx, handles).hook("ready", is_initialized);
    let generator = generator.weight("ready", if handles.may_alias { 2 } else { 0 });
    generator.weight("tf_device.cluster", if handles.may_alias { 2 } else { 0 }).entry(
        move |site| {
            for _ in 0..site.number(1..=4) {
                (handles.create)(site);
            }
            let types = site.any_types();
            let mut state = site.state("tf_device.cluster");
            let op =
                site.builder().create_op(state.add_results(types.clone()).add_empty_regions(1));
            site.build_block(op.region_at(site, 0), &[], |site, _| {
                site.fill_with(12);
                let values = outputs(site, &types);
                site.add_op("tf_device.return", &values, &[]);
            });
            op.results(site).to_vec()
        },
    )
}

/// Keeps handles out of the results of `@main`.
fn whole_main(generator: Generator) -> Generator {
    generator.entry(|site| {
        site.fill_with(15);
        let types = site.any_types();
        outputs(site, &types)
    })
}

fn with_branching_handles(ctx: &Context, handles: Handles) -> Generator {
    let generator = handles.generator(ctx).weight("partitioned_call", 15).weight("while", 10);
    whole_main(generator.hook("yield", move |site| yield_handles(site, handles, true)))
}

fn named(site: &mut Site<'_>) -> Value {
    let ty = base::handle_type(site, scalar(site, site.f32_type()));
    site.fresh(ty)
}

fn named_or_unknown(site: &mut Site<'_>) -> Value {
    let handle = named(site);
    if site.chance(3, 4) {
        return handle;
    }
    site.add_op("tf.Opaque", &[], &[handle.ty(site)]).result_at(site, 0)
}

pub(super) fn interpreter() -> Interpreter {
    semantics::interpreter()
        .op("tf.MlirLocalVarOp", shaped(0, 1, |step| Ok(vec![step.allocate()])))
        .op(
            "tf.VarIsInitializedOp",
            shaped(1, 1, |step| {
                Ok(vec![Datum::Constant(
                    step.ir().dense_int_attr(step.result_type(0), [1]).unwrap(),
                )])
            }),
        )
}

fn suite(passes: &'static str, generator: fn(&Context) -> Generator) -> Suite {
    Suite::new(passes, generator).interpreter(interpreter)
}

const CLUSTERS: &str = "tf-resource-op-lifting";
const MAIN: &str = "tf-resource-op-lifting-for-main-function";
const LOCALIZE: &str = "tf-localize-var-handles";

suites! {
    lifting: suite(CLUSTERS, |ctx| in_cluster(ctx, PLAIN)),
    lifting_hazards: suite(CLUSTERS, |ctx| in_cluster(ctx, HAZARDS)).not_in_tensorflow(),
    main_lifting: suite(MAIN, |ctx| whole_main(in_main(ctx, PLAIN))),
    main_lifting_hazards:
        suite(MAIN, |ctx| whole_main(in_main(ctx, HAZARDS))).not_in_tensorflow(),
    localizing: suite(LOCALIZE, |ctx| with_branching_handles(ctx, Handles { create: named, ..PLAIN })),
    localizing_hazards:
        suite(LOCALIZE, |ctx| with_branching_handles(ctx, Handles { create: named_or_unknown, ..HAZARDS }))
            .not_in_tensorflow().changes(30),
}
