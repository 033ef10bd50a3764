//! Branches, loops and calls with something to convert, prune or hoist.

use regionir::prelude::*;
use regionir_tensorflow::{tf, tf_type};
use regionir_testkit::{Datum, Generator, Interpreter, Site, Step};

use super::base::{self, loosened, scalar, set};
use super::{Suite, semantics};

fn functional(ctx: &Context) -> Generator {
    let generator = base::with_handles(base::generator(ctx)).hook("data set", data_set);
    generator.weight("tf.If", 10).weight("tf.Case", 6).weight("tf.While", 10).weight("data set", 2)
}

fn data_set(site: &mut Site<'_>) {
    let ty = site.parse_type("tensor<!tf_type.variant>").unwrap();
    let op = site.add_op("tf.GeneratorDataset", &[], &[ty]);
    site.hide(op.result_at(site, 0));
    for name in ["init_func", "next_func", "finalize_func"] {
        let function = base::function(site, &[], &[]);
        let reference = site.reference(function);
        site.set_attr(op, name, reference);
    }
    for (name, text) in [("output_types", "[i32]"), ("output_shapes", "[#tf_type.shape<>]")] {
        set(site, op, name, |ctx| ctx.parse_attr(text).unwrap());
    }
}

/// Nothing reads a data set, so its functions never run.
fn with_data_sets() -> Interpreter {
    let make = |step: &mut Step<'_, '_>| Ok(vec![step.apply("data set", &[], step.result_type(0))]);
    semantics::interpreter().op("tf.GeneratorDataset", make).op("tf.GeneratorDatasetRegion", make)
}

fn regions(ctx: &Context) -> Generator {
    let generator = base::with_handles(base::generator(ctx)).hook("names", name_branches);
    generator.weight("tf.IfRegion", 12).weight("tf.CaseRegion", 5).weight("tf.WhileRegion", 12)
}

/// Gives the latest `tf.IfRegion` of the block names for its branches, which may clash.
fn name_branches(site: &mut Site<'_>) {
    let Some(op) = site.block().ops(site).rfind(|op| op.is::<tf::IfRegionOp>(site)) else { return };
    for key in ["_then_func_name", "_else_func_name"] {
        let name =
            site.choose(&["", "main", "branch", "branch1", "tf.IfRegion", "tf.IfRegion_else"]);
        set(site, op, key, |ctx| ctx.string_attr(name));
    }
}

/// No op comes to have only constant operands, which TensorFlow would evaluate.
fn idle_loops(ctx: &Context) -> Generator {
    let generator = base::generator(ctx).source(unknown_value).hook("offset", offset);
    generator.hook("idle loop", idle_loop).weight("idle loop", 12)
}

fn unknown_value(site: &mut Site<'_>, ty: Type) -> Option<Value> {
    if tf_type::is_resource(site, ty) {
        let handle = site.add_op("tf.VarHandleOp", &[], &[ty]);
        let name = ty.display(site).to_string();
        set(site, handle, "shared_name", |ctx| ctx.string_attr(name));
        return Some(handle.result_at(site, 0));
    }
    site.argument(ty).or_else(|| Some(site.add_op("tf.Obscure", &[], &[ty]).result_at(site, 0)))
}

/// An op on a value and on a constant that nothing else uses.
fn offset(site: &mut Site<'_>) {
    let ty = scalar(site, site.int_type(32));
    let value = site.value(ty);
    let loc = site.unknown_loc();
    let number = site.number(2..=4) as u8;
    let number = site.dense_int_attr(ty, [number]).unwrap();
    let constant = tf::constant(&mut site.builder(), loc, number);
    site.hide(constant);
    let name = site.choose(&["tf.AddV2", "tf.Sub"]);
    site.add_op(name, &[constant, value], &[ty]);
}

/// A loop in which each slot has an update of its own, and which has many unused results.
fn idle_loop(site: &mut Site<'_>) {
    let types = site.any_types();
    let inits = site.values(&types);
    let mut state = site.state("tf.WhileRegion");
    state.add_operands(inits.iter().copied()).add_empty_regions(2);
    state.add_results(types.iter().map(|&ty| loosened(site, ty)).collect::<Vec<_>>());
    let op = site.builder().create_op(&state);
    set(site, op, "is_stateless", |ctx| ctx.bool_attr(false));
    let inner: Vec<Type> = types.iter().map(|&ty| loosened(site, ty)).collect();
    site.build_block(op.region_at(site, 0), &inner, |site, arguments| {
        site.fill_with(2);
        let mut values = vec![site.value(scalar(site, site.bool_type()))];
        values.extend(if site.chance(1, 6) { arguments } else { &[] });
        site.add_op("tf.Yield", &values, &[]);
    });
    site.build_block(op.region_at(site, 1), &inner, |site, arguments| {
        hide_some(site, arguments);
        site.fill();
        let next = |(&old, &init): (&Value, &Value)| {
            let ty = old.ty(site);
            let is_flag = tf_type::element(site, ty) == site.bool_type();
            let update = if is_flag { "tf.LogicalOr" } else { "tf.Maximum" };
            let (name, operands) = match site.number(0..=6) {
                0 => return init,
                1 => return site.value(ty),
                2 => ("tf.Identity", vec![old]),
                3 => ("tf.Opaque", vec![old]),
                _ => (update, vec![old, site.value(ty)]),
            };
            let result = site.add_op(name, &operands, &[ty]).result_at(site, 0);
            hide_some(site, &[result]);
            result
        };
        let values: Vec<Value> = arguments.iter().zip(&inits).map(next).collect();
        site.add_op("tf.Yield", &values, &[]);
    });
    hide_some(site, &op.results(site).to_vec());
}

fn hide_some(site: &mut Site<'_>, values: &[Value]) {
    for &value in values {
        if site.chance(1, 2) {
            site.hide(value);
        }
    }
}

fn lazy_callees(ctx: &Context) -> Generator {
    base::generator(ctx).hook("lazy callee", lazy_callee).weight("call", 8).weight("func.call", 8)
}

/// Calls of a function that ignores some of its arguments and returns some.
fn lazy_callee(site: &mut Site<'_>) {
    let inputs = site.any_types();
    let mut results = Vec::new();
    let callee = site.build_function(&inputs, |site, arguments| {
        hide_some(site, arguments);
        site.fill();
        let types = site.any_types();
        let mut values = base::outputs(site, &types);
        for _ in 0..site.number(0..=arguments.len()) {
            values.insert(site.number(0..=values.len()), site.choose(arguments));
        }
        results.extend(values.iter().map(|value| value.ty(site)));
        values
    });
    for _ in 0..site.number(1..=2) {
        let arguments = site.values(&inputs);
        let reference = site.reference(callee);
        let (name, key) =
            site.choose(&[("func.call", "callee"), ("tf_device.cluster_func", "func")]);
        let op = site.add_op(name, &arguments, &results);
        site.set_attr(op, key, reference);
    }
}

/// No function takes a handle, which would keep the pass from it.
fn invariant_loops(ctx: &Context) -> Generator {
    let generator = base::generator(ctx).weight("variable", 0).hook("own variable", own_variable);
    generator.weight("own variable", 24).weight("tf.WhileRegion", 20).weight("tfl.while", 2)
}

fn own_variable(site: &mut Site<'_>) {
    let known = site.pick(|ir, ty| tf_type::is_resource(ir, ty)).filter(|_| site.chance(4, 5));
    let handle = known.unwrap_or_else(|| {
        let element = site.choose(&[site.f32_type(), site.int_type(32)]);
        site.fresh(base::handle_type(site, scalar(site, element)))
    });
    let held = tf_type::subtypes(site, handle.ty(site))[0];
    if site.chance(1, 8) {
        let value = site.value(held);
        site.add_op("tf.AssignVariableOp", &[handle, value], &[]);
    } else {
        site.add_op("tf.ReadVariableOp", &[handle], &[held]);
    }
}

fn lite_loops(ctx: &Context) -> Generator {
    base::generator(ctx).weight("tfl.while", 16)
}

/// The region flow of a `tfl.while` lets its invariant operands skip it, which the interpreter
/// would take for an edge past the whole loop.
fn with_lite_loops() -> Interpreter {
    semantics::interpreter().op("tfl.while", |step| {
        let ir = step.ir();
        let op = step.op();
        let mut values = step.operands().to_vec();
        let [cond, body] = [0, 1].map(|index| op.region_at(ir, index));
        let count = cond.arguments(ir).len();
        let mut flags = Vec::new();
        while flags.len() < 3 {
            flags.push(Datum::List(step.run_region(cond, &values[..count])?.into()));
            if step.apply("goes on", &flags, ir.int_type(2)) == Datum::int(ir, ir.int_type(2), 0) {
                break;
            }
            let next = step.run_region(body, &values[..count])?;
            for (old, new) in values.iter_mut().zip(next).take(count) {
                *old = new;
            }
        }
        Ok(values)
    })
}

const FORWARDING: &str = "tf-functional-control-flow-to-regions{allow-passthrough-args=true}";
const THERE_AND_BACK: &str = "tf-functional-control-flow-to-regions{allow-passthrough-args=true},\
                              tf-region-control-flow-to-functional";

suites! {
    to_regions: Suite::new("tf-functional-control-flow-to-regions", functional).interpreter(with_data_sets),
    to_forwarding_regions: Suite::new(FORWARDING, functional).interpreter(with_data_sets),
    to_functional: Suite::new("tf-region-control-flow-to-functional", regions),
    to_regions_and_back: Suite::new(THERE_AND_BACK, functional).interpreter(with_data_sets),
    unused_while_results: Suite::new("func.func(tf-remove-unused-while-results)", idle_loops),
    unused_arguments: Suite::new("tf-remove-unused-arguments", lazy_callees),
    loop_invariants: Suite::new("func.func(tf-hoist-loop-invariant)", invariant_loops),
    while_loop_outline: Suite::new("tfl-while-loop-outline", lite_loops).interpreter(with_lite_loops).not_in_tensorflow(),
}
