//! The ops of a TensorFlow program that have no regions or branches.
//!
//! Every tensor is a scalar at run time, so TensorFlow's checks of shapes always pass.

use regionir::dialects::func::FuncOp;
use regionir::prelude::*;
use regionir_tensorflow::{tf, tf_type};
use regionir_testkit::{Feature, Generator, Site};

use super::flow;

const DATA: [&str; 5] =
    ["tensor<f32>", "tensor<i32>", "tensor<i1>", "tensor<*xf32>", "tensor<*xi32>"];

/// Programs with pure ops, variables, unknown ops, calls and all of `tf`'s control flow.
pub(super) fn generator(ctx: &Context) -> Generator {
    let mut generator = Generator::new(ctx)
        .types(data_types(ctx))
        .only(["func.call"])
        .without(Feature::Branches)
        .without(Feature::BackEdges)
        .without(Feature::Recursion)
        .source(source);
    let hooks: [(_, _, fn(&mut Site<'_>)); 5] = [
        ("pure", 40, pure),
        ("cast", 5, cast),
        ("identity", 5, identity),
        ("variable", 10, variable),
        ("unknown", 6, unknown),
    ];
    for (name, weight, hook) in hooks.into_iter().chain(flow::HOOKS) {
        generator = generator.hook(name, hook).weight(name, weight);
    }
    generator.weight("func.call", 3)
}

/// Gives each of these ops and hooks its weight.
pub(super) fn with_weights(mut generator: Generator, weights: &[(&str, u32)]) -> Generator {
    for &(name, weight) in weights {
        generator = generator.weight(name, weight);
    }
    generator
}

fn data_types(ctx: &Context) -> [Type; 5] {
    DATA.map(|text| ctx.parse_type(text).unwrap())
}

/// Lets handles of variables go through slots, calls and unknown ops as well.
pub(super) fn with_handles(generator: Generator) -> Generator {
    let ctx = generator.context().clone();
    let data = data_types(&ctx);
    generator.types(data.into_iter().chain(data[..2].iter().map(|&held| handle_type(&ctx, held))))
}

/// The type of the handle of a variable that holds a `held`.
pub(super) fn handle_type(ctx: &Context, held: Type) -> Type {
    ctx.tensor_type(&[], tf_type::ResourceType { subtypes: vec![held] }.to_type(ctx))
}

/// The scalar tensor with the elements of `ty`.
pub(super) fn scalar(ctx: &Context, ty: Type) -> Type {
    ctx.tensor_type(&[], tf_type::element(ctx, ty))
}

fn is_number(ir: &Ir, ty: Type) -> bool {
    let element = tf_type::element(ir, ty);
    AnyTensor::accepts(ir, ty) && (F32::accepts(ir, element) || I32::accepts(ir, element))
}

fn is_flag(ir: &Ir, ty: Type) -> bool {
    ty == scalar(ir, ir.bool_type())
}

/// `ty`, or now and then another type that is compatible with it.
pub(super) fn loosened(site: &mut Site<'_>, ty: Type) -> Type {
    let is_compatible = |&other: &Type| tf_type::are_compatible(site, other, ty);
    let all: Vec<Type> = data_types(site).into_iter().filter(is_compatible).collect();
    if all.len() > 1 && site.chance(1, 5) { site.choose(&all) } else { ty }
}

/// Sets an attribute that `make` builds.
pub(super) fn set(site: &mut Site<'_>, op: Op, name: &str, make: impl FnOnce(&Context) -> Attr) {
    let value = make(site);
    site.set_attr(op, name, value);
}

fn add_cast(site: &mut Site<'_>, value: Value, ty: Type) -> Value {
    let loc = site.unknown_loc();
    tf::cast(&mut site.builder(), loc, value, ty)
}

/// A value that is not a constant, as TensorFlow would evaluate a pure op on constants alone.
fn computed(site: &mut Site<'_>, accept: impl Fn(&Ir, Type) -> bool) -> Option<Value> {
    (0..4).find_map(|_| site.pick(&accept).filter(|value| value.constant(site).is_none()))
}

fn source(site: &mut Site<'_>, ty: Type) -> Option<Value> {
    if tf_type::is_resource(site, ty) {
        return new_handle(site, ty);
    }
    if !is_number(site, ty) && !is_flag(site, ty) {
        return None;
    }
    let known = scalar(site, ty);
    if ty != known {
        let value = computed(site, |_, other| other == known).or_else(|| source(site, known))?;
        return Some(add_cast(site, value, ty));
    }
    // There are few values, so that constants repeat and some are neutral.
    let number = site.number(0..=if is_flag(site, ty) { 1 } else { 3 }) as u8;
    let value = if F32::accepts(site, tf_type::element(site, ty)) {
        site.dense_float_attr(ty, [f64::from(number)])
    } else {
        site.dense_int_attr(ty, [number])
    };
    let loc = site.unknown_loc();
    Some(tf::constant(&mut site.builder(), loc, value.unwrap()))
}

/// A handle of one of two variables for each type.
fn new_handle(site: &mut Site<'_>, ty: Type) -> Option<Value> {
    let held = tf_type::element(site, *tf_type::subtypes(site, ty).first()?);
    let name = format!("{}_{}", site.choose(&["a", "b"]), held.display(site));
    let op = site.add_op("tf.VarHandleOp", &[], &[ty]);
    set(site, op, "shared_name", |ctx| ctx.string_attr(name));
    Some(op.result_at(site, 0))
}

/// The handle of a variable: one in scope, a new argument, or a new `tf.VarHandleOp`.
pub(super) fn handle(site: &mut Site<'_>) -> Value {
    let is_variable = |ir: &Ir, ty| {
        tf_type::is_resource(ir, ty)
            && matches!(tf_type::subtypes(ir, ty)[..], [held] if is_number(ir, held))
    };
    if let Some(known) = site.pick(is_variable)
        && site.chance(3, 4)
    {
        return known;
    }
    let held = site.choose(&data_types(site)[..2]);
    let ty = handle_type(site, held);
    if site.chance(1, 2)
        && let Some(argument) = site.argument(ty)
    {
        return argument;
    }
    site.fresh(ty)
}

fn pure(site: &mut Site<'_>) {
    let Some(input) = computed(site, |ir, ty| is_number(ir, ty) || is_flag(ir, ty)) else { return };
    let ty = input.ty(site);
    let names: &[_] = match ty {
        _ if is_flag(site, ty) => &["tf.LogicalAnd", "tf.LogicalOr", "tf.LogicalNot"],
        _ if ty == scalar(site, ty) => {
            &["tf.AddV2", "tf.Sub", "tf.Mul", "tf.Neg", "tf.Abs", "tf.Less"]
        }
        _ => &["tf.AddV2", "tf.Maximum", "tf.Square"],
    };
    let name = site.choose(names);
    let mut operands = vec![input];
    if !["tf.LogicalNot", "tf.Neg", "tf.Abs", "tf.Square"].contains(&name) {
        let other = site.value(ty);
        operands.insert(site.number(0..=1), other);
    }
    let result = if name == "tf.Less" { scalar(site, site.bool_type()) } else { ty };
    site.add_op(name, &operands, &[result]);
}

fn cast(site: &mut Site<'_>) {
    if let Some(value) = computed(site, is_number) {
        let ty = site.choose(&data_types(site));
        add_cast(site, value, ty);
    }
}

fn identity(site: &mut Site<'_>) {
    let values: Vec<Value> = (0..site.number(1..=2)).map(|_| site.any_value()).collect();
    let types: Vec<Type> = values.iter().map(|value| value.ty(site)).collect();
    if values.iter().any(|value| value.constant(site).is_none()) {
        site.add_op(
            if values.len() == 1 { "tf.Identity" } else { "tf.IdentityN" },
            &values,
            &types,
        );
    }
}

fn variable(site: &mut Site<'_>) {
    let handle = handle(site);
    let held = tf_type::subtypes(site, handle.ty(site))[0];
    if site.chance(1, 2) {
        site.add_op("tf.ReadVariableOp", &[handle], &[held]);
    } else {
        let value = site.value(held);
        let name = if site.chance(1, 5) { "tf.AssignAddVariableOp" } else { "tf.AssignVariableOp" };
        site.add_op(name, &[handle, value], &[]);
    }
}

fn unknown(site: &mut Site<'_>) {
    let operands: Vec<Value> = (0..site.number(0..=2)).map(|_| site.any_value()).collect();
    let results: Vec<Type> = (0..site.number(0..=2)).map(|_| site.any_type()).collect();
    let name = site.choose(&["tf.Opaque", "tf.Obscure"]);
    site.add_op(name, &operands, &results);
}

/// Values of `types` to end a block with. Most unused numbers and flags go into them.
pub(super) fn outputs(site: &mut Site<'_>, types: &[Type]) -> Vec<Value> {
    let mut outputs = site.outputs(types);
    let is_data = |ir: &Ir, ty| is_number(ir, ty) || is_flag(ir, ty);
    let positions: Vec<usize> =
        (0..types.len()).filter(|&index| is_data(site, types[index])).collect();
    for mut value in site.unused_values() {
        let is_left = is_data(site, value.ty(site)) && !outputs.contains(&value);
        if is_left && !positions.is_empty() && site.chance(1, 2) {
            let at = site.choose(&positions);
            if value.ty(site) != types[at] {
                value = add_cast(site, value, types[at]);
            }
            let name = if is_flag(site, types[at]) { "tf.LogicalOr" } else { "tf.Maximum" };
            outputs[at] = site.add_op(name, &[outputs[at], value], &[types[at]]).result_at(site, 0);
        }
    }
    outputs
}

/// A function with a body and this signature: mostly a new one, and sometimes one that is shared.
pub(super) fn function(site: &mut Site<'_>, inputs: &[Type], results: &[Type]) -> FuncOp {
    if site.chance(1, 3) {
        return site.callee(inputs, results);
    }
    site.build_function(inputs, |site, _| {
        site.fill();
        outputs(site, results)
    })
}
