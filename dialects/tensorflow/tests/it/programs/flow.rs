//! Branches, loops, calls and devices. An op says that it is stateless only if it is.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir_tensorflow::tf;
use regionir_testkit::Site;

use super::base::{function, loosened, outputs, scalar, set};

pub(super) type Hook = fn(&mut Site<'_>);

/// Each hook with its name and weight.
pub(super) const HOOKS: [(&str, u32, Hook); 10] = [
    ("tf.If", 2, |site| functional_branch(site, "tf.If")),
    ("tf.Case", 1, |site| functional_branch(site, "tf.Case")),
    ("tf.While", 2, functional_loop),
    ("tf.IfRegion", 3, |site| region_branch(site, "tf.IfRegion")),
    ("tf.CaseRegion", 1, |site| region_branch(site, "tf.CaseRegion")),
    ("tf.WhileRegion", 4, |site| region_loop(site, "tf.WhileRegion", "tf.Yield")),
    ("call", 3, call),
    ("tfl.while", 0, |site| region_loop(site, "tfl.while", "tfl.yield")),
    ("tf_device.cluster", 0, |site| device(site, "tf_device.cluster")),
    ("tf_device.launch", 0, |site| device(site, "tf_device.launch")),
];

fn has_no_effects(ir: &Ir, owner: Op) -> bool {
    owner.walk(ir).skip(1).all(|op| tf::is_effect_free(ir, op))
}

/// Says whether `op`, which runs the ops within `bodies`, is stateless. TensorFlow often does not
/// know that it is.
fn set_state(site: &mut Site<'_>, op: Op, bodies: impl IntoIterator<Item = Op>) {
    let is_stateless =
        bodies.into_iter().all(|body| has_no_effects(site, body)) && site.chance(3, 4);
    set(site, op, "is_stateless", |ctx| ctx.bool_attr(is_stateless));
    if site.chance(1, 6) {
        set(site, op, "_note", Context::unit_attr);
    }
}

fn refer(site: &mut Site<'_>, op: Op, name: &str, function: FuncOp) {
    let reference = site.reference(function);
    site.set_attr(op, name, reference);
}

fn all_loosened(site: &mut Site<'_>, types: &[Type]) -> Vec<Type> {
    types.iter().map(|&ty| loosened(site, ty)).collect()
}

/// The value that picks a branch of the op `name`, and how many branches there are.
fn selector(site: &mut Site<'_>, name: &str) -> (Value, usize) {
    let (width, count) = if name.starts_with("tf.If") { (1, 2) } else { (32, site.number(1..=3)) };
    let ty = scalar(site, site.int_type(width));
    (site.value(ty), count)
}

fn functional_branch(site: &mut Site<'_>, name: &str) {
    let inputs = site.any_types();
    let results = site.any_types();
    let (mut selector, count) = selector(site, name);
    if name == "tf.If" && site.chance(1, 4) {
        selector = site.value(scalar(site, site.f32_type()));
    }
    let operands = [vec![selector], site.values(&inputs)].concat();
    let branch = |_| {
        let inputs = all_loosened(site, &inputs);
        let results = all_loosened(site, &results);
        function(site, &inputs, &results)
    };
    let branches: Vec<FuncOp> = (0..count).map(branch).collect();
    let op = site.add_op(name, &operands, &results);
    if name == "tf.If" {
        refer(site, op, "then_branch", branches[0]);
        refer(site, op, "else_branch", branches[1]);
    } else {
        let names: Vec<Attr> = branches.iter().map(|&branch| site.reference(branch)).collect();
        set(site, op, "branches", |ctx| ctx.array_attr(&names));
    }
    set_state(site, op, branches.into_iter().map(Op::from));
}

/// What the body of a loop hands to the next iteration. Some slots keep their value.
fn next_values(site: &mut Site<'_>, arguments: &[Value]) -> Vec<Value> {
    site.fill();
    let types: Vec<Type> = arguments.iter().map(|argument| argument.ty(site)).collect();
    let keeps: Vec<bool> = types.iter().map(|_| site.chance(1, 4)).collect();
    let changed: Vec<Type> =
        types.iter().zip(&keeps).filter(|&(_, &keeps)| !keeps).map(|(&ty, _)| ty).collect();
    let mut changed = outputs(site, &changed).into_iter();
    arguments
        .iter()
        .zip(keeps)
        .filter_map(|(&old, keeps)| if keeps { Some(old) } else { changed.next() })
        .collect()
}

/// The flag of a loop's condition, which looks at few of the slots.
fn flag(site: &mut Site<'_>) -> Value {
    let count = site.number(0..=3);
    site.fill_with(count);
    site.value(scalar(site, site.bool_type()))
}

fn functional_loop(site: &mut Site<'_>) {
    let types = site.any_types();
    let inits = site.values(&types);
    let inner = all_loosened(site, &types);
    let cond = site.build_function(&inner, |site, _| vec![flag(site)]);
    let body = if site.chance(1, 5) {
        site.callee(&inner, &inner)
    } else {
        site.build_function(&inner, next_values)
    };
    let op = site.add_op("tf.While", &inits, &types);
    refer(site, op, "cond", cond);
    refer(site, op, "body", body);
    set_state(site, op, [*cond, *body]);
}

fn with_regions(
    site: &mut Site<'_>,
    name: &str,
    operands: &[Value],
    results: &[Type],
    count: usize,
) -> Op {
    let mut state = site.state(name);
    state.add_operands(operands.iter().copied()).add_results(results.iter().copied());
    site.builder().create_op(state.add_empty_regions(count))
}

fn fill_region(site: &mut Site<'_>, region: Region, exit: &str, types: &[Type]) {
    site.build_block(region, &[], |site, _| {
        site.fill();
        let values = outputs(site, types);
        site.add_op(exit, &values, &[]);
    });
}

fn region_branch(site: &mut Site<'_>, name: &str) {
    let results = site.any_types();
    let (selector, count) = selector(site, name);
    let op = with_regions(site, name, &[selector], &results, count);
    for index in 0..count {
        let types = all_loosened(site, &results);
        fill_region(site, op.region_at(site, index), "tf.Yield", &types);
    }
    set_state(site, op, [op]);
}

fn region_loop(site: &mut Site<'_>, name: &str, exit: &str) {
    let types = site.any_types();
    let is_lite = name == "tfl.while";
    let inits = site.values(&types);
    let inner = if is_lite { types.clone() } else { all_loosened(site, &types) };
    let op = with_regions(site, name, &inits, &types, 2);
    site.build_block(op.region_at(site, 0), &inner, |site, arguments| {
        let forwarded = if !is_lite && site.chance(1, 5) { arguments } else { &[] };
        let values = [&[flag(site)], forwarded].concat();
        site.add_op(exit, &values, &[]);
    });
    site.build_block(op.region_at(site, 1), &inner, |site, arguments| {
        let values = next_values(site, arguments);
        site.add_op(exit, &values, &[]);
    });
    set_state(site, op, [op]);
}

fn call(site: &mut Site<'_>) {
    let inputs = site.any_types();
    let results = site.any_types();
    let arguments = site.values(&inputs);
    let callee = function(site, &inputs, &results);
    let name = if has_no_effects(site, *callee) {
        site.choose(&["tf.PartitionedCall", "tf.LegacyCall"])
    } else {
        "tf.StatefulPartitionedCall"
    };
    let op = site.add_op(name, &arguments, &results);
    refer(site, op, "f", callee);
    if name != "tf.LegacyCall" {
        for key in ["config", "config_proto", "executor_type"] {
            set(site, op, key, |ctx| ctx.string_attr(""));
        }
    }
}

fn device(site: &mut Site<'_>, name: &str) {
    let results = site.any_types();
    let op = with_regions(site, name, &[], &results, 1);
    fill_region(site, op.region_at(site, 0), "tf_device.return", &results);
    let device = site.choose(&["cpu", "gpu"]);
    if name == "tf_device.launch" || site.chance(1, 2) {
        set(site, op, "device", |ctx| ctx.string_attr(device));
    }
}
