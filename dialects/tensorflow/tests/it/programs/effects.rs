//! Programs whose ops do more than they seem to: they read references and files, fail on some
//! values, never end, or hide effects behind a claim to be stateless.

use regionir::prelude::*;
use regionir_tensorflow::{tf, tf_type};
use regionir_testkit::{Feature, Generator, Site};

use super::base::{self, outputs, scalar, set};
use super::flow::Hook;
use super::{Suite, kernels};

/// Each hook with its name and weight.
const HOOKS: [(&str, u32, Hook); 13] = [
    ("arithmetic", 20, arithmetic),
    ("identity pair", 4, almost_identity),
    ("fallible", 2, fallible),
    ("reference", 12, reference),
    ("file", 4, file),
    ("placeholder", 3, placeholder),
    ("custom call", 3, custom_call),
    ("stateless call", 5, call_claimed_stateless),
    ("stateless branch", 3, branch_claimed_stateless),
    ("counted loop", 8, counted_loop),
    ("spin", 1, spin),
    ("spinning call", 0, spinning_call),
    ("aliased call", 0, aliased_call),
];

pub(super) fn generator(ctx: &Context) -> Generator {
    let types =
        [ctx.f32_type(), ctx.int_type(32), ctx.bool_type()].map(|element| scalar(ctx, element));
    let mut generator =
        base::generator(ctx).types(types).only(["variable"]).without(Feature::Declarations);
    for (name, weight, hook) in HOOKS {
        generator = generator.hook(name, hook).weight(name, weight);
    }
    generator.weight("variable", 5).weight("tf.IfRegion", 3)
}

/// Programs that never end, or end after a few events, and hold no other state.
pub(super) fn endless(ctx: &Context) -> Generator {
    generator(ctx).only(["custom call", "spin", "spinning call"]).ops(10..=30)
}

fn number_type(site: &mut Site<'_>) -> Type {
    let element = site.choose(&[site.f32_type(), site.int_type(32)]);
    scalar(site, element)
}

/// The constant `text`, which only its one user gets.
fn literal(site: &mut Site<'_>, text: &str) -> Value {
    let value = site.parse_attr(text).unwrap();
    let loc = site.unknown_loc();
    let constant = tf::constant(&mut site.builder(), loc, value);
    site.hide(constant);
    constant
}

fn integer(site: &mut Site<'_>, number: i32) -> Value {
    literal(site, &format!("dense<{number}> : tensor<i32>"))
}

/// Adds an op, and gives its one result.
fn compute(site: &mut Site<'_>, name: &str, operands: &[Value], ty: Type) -> Value {
    site.add_op(name, operands, &[ty]).result_at(site, 0)
}

fn arithmetic(site: &mut Site<'_>) {
    let ty = number_type(site);
    let name = site.choose(&["tf.AddV2", "tf.Sub", "tf.Mul", "tf.AddN"]);
    let operands = site.values(&vec![ty; if name == "tf.AddN" { 3 } else { 2 }]);
    compute(site, name, &operands, ty);
}

/// A sum of a constant and two floats, whose rounding depends on their order.
fn long_sum(site: &mut Site<'_>) {
    let ty = scalar(site, site.f32_type());
    let mut terms = site.values(&[ty, ty]);
    terms.insert(0, literal(site, "dense<0.1> : tensor<f32>"));
    let sum = compute(site, "tf.AddN", &terms, ty);
    observe(site, sum);
}

/// Ops on a float that give it back, or nearly.
fn almost_identity(site: &mut Site<'_>) {
    let ty = scalar(site, site.f32_type());
    let input = site.argument(ty).unwrap_or_else(|| site.value(ty));
    let name = site.choose(&["tf.Reciprocal", "tf.Neg", "tf.AddV2", "tf.Sub", "tf.AddN"]);
    let output = if matches!(name, "tf.Reciprocal" | "tf.Neg") {
        let once = compute(site, name, &[input], ty);
        compute(site, name, &[once], ty)
    } else {
        let zero = site.choose(&["dense<0.0> : tensor<f32>", "dense<-0.0> : tensor<f32>"]);
        let zero = literal(site, zero);
        compute(site, name, &[input, zero], ty)
    };
    observe(site, output);
}

/// A division or a gather, whose operand may be a constant and may be out of range.
fn fallible(site: &mut Site<'_>) {
    let ty = scalar(site, site.int_type(32));
    let mut risky = site.value(ty);
    if site.chance(1, 3) {
        let number = site.choose(&[-1, 0, 2, 3]);
        risky = integer(site, number);
    }
    if site.chance(1, 2) {
        let dividend = site.value(ty);
        compute(site, "tf.FloorMod", &[dividend, risky], ty);
    } else {
        gather(site, risky);
    }
}

fn gather(site: &mut Site<'_>, index: Value) -> Value {
    let table = literal(site, "dense<[5, 6, 7]> : tensor<3xi32>");
    let axis = integer(site, 0);
    compute(site, "tf.GatherV2", &[table, index, axis], index.ty(site))
}

/// An invariant op that fails just when its loop runs no `iterations`.
fn guarded(site: &mut Site<'_>, iterations: Value) {
    let ty = iterations.ty(site);
    let one = integer(site, 1);
    if site.chance(1, 2) {
        compute(site, "tf.FloorMod", &[one, iterations], ty);
    } else {
        let last = compute(site, "tf.Sub", &[iterations, one], ty);
        gather(site, last);
    }
}

/// The program's reference variable.
fn variable(site: &mut Site<'_>) -> Value {
    site.pick(|ir, ty| tf_type::is_ref(ir, ty)).unwrap_or_else(|| {
        let reference = site.parse_type("tensor<!tf_type.int32ref>").unwrap();
        let op = site.add_op("tf.VariableV2", &[], &[reference]);
        for (key, text) in [("shared_name", r#""v""#), ("shape", "#tf_type.shape<>")] {
            set(site, op, key, |ctx| ctx.parse_attr(text).unwrap());
        }
        op.result_at(site, 0)
    })
}

/// Reads or assigns the reference variable, some times over.
fn reference(site: &mut Site<'_>) {
    let ty = scalar(site, site.int_type(32));
    let variable = variable(site);
    for _ in 0..site.number(1..=4) {
        let other = site.value(ty);
        match site.number(0..=3) {
            0 => compute(site, "tf.AddV2", &[variable, other], ty),
            1 => compute(site, "tf.Assign", &[variable, other], variable.ty(site)),
            _ => compute(site, "tf.Identity", &[variable], ty),
        };
    }
}

/// Reads the reference variable and assigns it. Then one branch uses what was read.
fn read_for_a_branch(site: &mut Site<'_>) {
    let ty = scalar(site, site.int_type(32));
    let variable = variable(site);
    let other = site.value(ty);
    let flag = site.value(scalar(site, site.bool_type()));
    let read = compute(site, "tf.Identity", &[variable], ty);
    let product = compute(site, "tf.Mul", &[read, other], ty);
    site.hide(read);
    site.hide(product);
    compute(site, "tf.Assign", &[variable, other], variable.ty(site));

    let mut state = site.state("tf.IfRegion");
    state.add_operands([flag]).add_results([ty]).add_empty_regions(2);
    let op = site.builder().create_op(&state);
    set(site, op, "is_stateless", |ctx| ctx.bool_attr(true));
    for (index, value) in [product, other].into_iter().enumerate() {
        let region = op.region_at(site, index);
        site.build_block(region, &[], |site, _| site.add_op("tf.Yield", &[value], &[]));
    }
}

/// Reads a file, perhaps writes it, and reads it again.
fn file(site: &mut Site<'_>) {
    let name = literal(site, r#"dense<"notes"> : tensor<!tf_type.string>"#);
    let text = name.ty(site);
    let before = compute(site, "tf.ReadFile", &[name], text);
    if site.chance(2, 3) {
        site.add_op("tf.WriteFile", &[name, name], &[]);
    }
    let after = compute(site, "tf.ReadFile", &[name], text);
    for contents in [before, after] {
        observe(site, contents);
        site.hide(contents);
    }
}

/// Placeholders that differ only in the names by which they are fed.
fn placeholder(site: &mut Site<'_>) {
    let ty = number_type(site);
    for _ in 0..2 {
        let op = site.add_op("tf.Placeholder", &[], &[ty]);
        let name = format!("feed{}", site.number(0..=99));
        let loc = site.name_loc(name, site.unknown_loc());
        site.set_loc(op, loc);
    }
}

fn custom_call(site: &mut Site<'_>) {
    let ty = number_type(site);
    let value = site.value(ty);
    observe(site, value);
}

/// Hands `value` to a custom call that has a side effect.
fn observe(site: &mut Site<'_>, value: Value) {
    let op = site.add_op("tf.XlaCustomCallV2", &[value], &[]);
    let attrs = [
        ("call_target_name", r#""log""#),
        ("backend_config", r#""""#),
        ("has_side_effect", "true"),
        ("result_shapes", "[]"),
    ];
    for (key, text) in attrs {
        set(site, op, key, |ctx| ctx.parse_attr(text).unwrap());
    }
}

fn call_claimed_stateless(site: &mut Site<'_>) {
    let inputs = site.any_types();
    let arguments = site.values(&inputs);
    let results = site.any_types();
    stateless_call(site, &arguments, &results);
}

/// A call that is meant for functions without effects, whatever its callee does.
fn stateless_call(site: &mut Site<'_>, arguments: &[Value], results: &[Type]) -> Op {
    let inputs: Vec<Type> = arguments.iter().map(|value| value.ty(site)).collect();
    let callee = small_function(site, &inputs, results);
    let name = site.choose(&["tf.PartitionedCall", "tf.LegacyCall"]);
    let op = site.add_op(name, arguments, results);
    site.set_attr(op, "f", callee);
    op
}

/// The reference to a new function of a few ops.
fn small_function(site: &mut Site<'_>, inputs: &[Type], results: &[Type]) -> Attr {
    let function = site.build_function(inputs, |site, _| {
        let count = site.number(0..=2);
        site.fill_with(count);
        outputs(site, results)
    });
    site.reference(function)
}

fn branch_claimed_stateless(site: &mut Site<'_>) {
    let ty = number_type(site);
    let input = site.value(ty);
    stateless_branch(site, input);
}

/// A `tf.If` that says that it is stateless, whatever its branches do.
fn stateless_branch(site: &mut Site<'_>, input: Value) -> Op {
    let types = [input.ty(site)];
    let flag = site.value(scalar(site, site.bool_type()));
    let branches = ["then_branch", "else_branch"];
    let branches = branches.map(|key| (key, small_function(site, &types, &types)));
    let op = site.add_op("tf.If", &[flag, input], &types);
    for (key, function) in branches {
        site.set_attr(op, key, function);
    }
    set(site, op, "is_stateless", |ctx| ctx.bool_attr(true));
    op
}

/// A loop that says that it is stateless, with two empty regions.
fn new_loop(site: &mut Site<'_>, name: &str, inits: &[Value]) -> Op {
    let mut state = site.state(name);
    state.add_operands(inits.iter().copied()).add_empty_regions(2);
    state.add_results(inits.iter().map(|value| value.ty(site)).collect::<Vec<_>>());
    let op = site.builder().create_op(&state);
    set(site, op, "is_stateless", |ctx| ctx.bool_attr(true));
    op
}

/// A loop of up to two iterations. It carries a counter, a result, and a value that nothing needs.
fn counted_loop(site: &mut Site<'_>) {
    let ty = scalar(site, site.int_type(32));
    let seed = site.value(ty);
    let three = integer(site, 3);
    let limit = compute(site, "tf.FloorMod", &[seed, three], ty);
    let zero = integer(site, 0);
    let op = new_loop(site, "tf.WhileRegion", &[zero, seed, seed]);
    site.build_block(op.region_at(site, 0), &[ty; 3], |site, arguments| {
        let flag = scalar(site, site.bool_type());
        let flag = compute(site, "tf.Less", &[arguments[0], limit], flag);
        site.add_op("tf.Yield", &[flag], &[]);
    });
    site.build_block(op.region_at(site, 1), &[ty; 3], |site, arguments| {
        site.hide(arguments[2]);
        guarded(site, limit);
        site.fill();
        let result = outputs(site, &[ty])[0];
        let update = if site.chance(1, 2) {
            stateless_call(site, &arguments[2..], &[ty])
        } else {
            stateless_branch(site, arguments[2])
        };
        let one = integer(site, 1);
        let counter = compute(site, "tf.AddV2", &[arguments[0], one], ty);
        site.add_op("tf.Yield", &[counter, result, update.result_at(site, 0)], &[]);
    });
    site.hide(op.result_at(site, 2));
}

/// A loop that does nothing, and either never starts or never ends.
fn spin(site: &mut Site<'_>) {
    let (name, exit) = site.choose(&[("tf.WhileRegion", "tf.Yield"), ("tfl.while", "tfl.yield")]);
    let op = new_loop(site, name, &[]);
    site.build_block(op.region_at(site, 0), &[], |site, _| {
        let flag = site.choose(&["dense<true> : tensor<i1>", "dense<false> : tensor<i1>"]);
        let flag = literal(site, flag);
        site.add_op(exit, &[flag], &[]);
    });
    site.build_block(op.region_at(site, 1), &[], |site, _| site.add_op(exit, &[], &[]));
}

/// A call whose callee does nothing but spin.
fn spinning_call(site: &mut Site<'_>) {
    let callee = site.build_function(&[], |site, _| {
        spin(site);
        Vec::new()
    });
    let callee = site.reference(callee);
    let op = site.add_op("tf.PartitionedCall", &[], &[]);
    site.set_attr(op, "f", callee);
}

/// A call that passes one variable twice. Its callee assigns one argument, and reads the other.
fn aliased_call(site: &mut Site<'_>) {
    let handle = base::handle(site);
    let held = tf_type::subtypes(site, handle.ty(site))[0];
    let callee = site.build_function(&[handle.ty(site); 2], |site, arguments| {
        let value = site.value(held);
        site.add_op("tf.AssignVariableOp", &[arguments[0], value], &[]);
        vec![compute(site, "tf.ReadVariableOp", &[arguments[1]], held)]
    });
    let callee = site.reference(callee);
    let op = site.add_op("tf.PartitionedCall", &[handle, handle], &[held]);
    site.set_attr(op, "f", callee);
}

fn calls(ctx: &Context) -> Generator {
    generator(ctx).only(["stateless call", "custom call", "arithmetic"])
}

fn folds(ctx: &Context) -> Generator {
    generator(ctx).only(["identity pair", "arithmetic"]).hook("long sum", long_sum)
}

fn references(ctx: &Context) -> Generator {
    let others = ["counted loop", "custom call"];
    generator(ctx).only(others).weight("reference", 40).hook("branch", read_for_a_branch)
}

fn loops(ctx: &Context) -> Generator {
    generator(ctx).weight("counted loop", 25).weight("variable", 0).weight("spin", 0)
}

fn suite(passes: &'static str, generator: fn(&Context) -> Generator) -> Suite {
    Suite::new(passes, generator).interpreter(kernels::interpreter).not_in_tensorflow()
}

suites! {
    effects_canonicalize: suite("canonicalize", generator),
    calls_cse: suite("cse", calls),
    exact_folds: suite("canonicalize", folds),
    references_cse: suite("cse", references),
    references_code_motion: suite("loop-invariant-code-motion", references),
    references_sink: suite("control-flow-sink", references),
    effects_cse: suite("cse", generator),
    effects_inline: suite("inline", generator),
    effects_dead_values: suite("remove-dead-values", generator),
    effects_code_motion: suite("loop-invariant-code-motion", loops),
    effects_hoisting: suite("func.func(tf-hoist-loop-invariant)", loops),
    effects_while_results: suite("func.func(tf-remove-unused-while-results)", loops),
    endless_reduce_while: suite("func.func(tfl-reduce-while)", endless).changes(10),
    endless_canonicalize: suite("canonicalize", endless),
}
