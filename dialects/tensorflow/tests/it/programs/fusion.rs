//! Layers to fuse, and ops between quantization casts.

use regionir::prelude::*;
use regionir_testkit::{Datum, Generator, Halt, Interpreter, Site, Step};

use super::{Suite, base, semantics};

const ACTIVATIONS: [&str; 4] = ["tf.Relu", "tf.Relu6", "tf.Elu", "tf.Tanh"];

fn floats(ctx: &Context) -> Type {
    ctx.parse_type("tensor<*xf32>").unwrap()
}

/// A value that is not computed from constants alone, if there is one.
fn input(site: &mut Site<'_>) -> Value {
    let ty = floats(site);
    if let Some(old) = site.pick(|_, other| other == ty)
        && site.chance(5, 6)
    {
        return old;
    }
    site.argument(ty).unwrap_or_else(|| unknown(site, &[]))
}

fn unknown(site: &mut Site<'_>, operands: &[Value]) -> Value {
    let ty = floats(site);
    site.add_op("tf.Opaque", operands, &[ty]).result_at(site, 0)
}

/// Adds an op whose result is now and then left for others to use too.
fn link(site: &mut Site<'_>, name: &str, operands: &[Value], attrs: &[(&str, &str)]) -> Value {
    let ty = floats(site);
    let op = site.add_op(name, operands, &[ty]);
    for &(name, text) in attrs {
        base::set(site, op, name, |ctx| ctx.parse_attr(text).unwrap());
    }
    let result = op.result_at(site, 0);
    if site.chance(4, 5) {
        site.hide(result);
    }
    result
}

fn layer(site: &mut Site<'_>) {
    let sometimes = |site: &mut Site<'_>, name, texts: &[&'static str]| {
        site.chance(1, 3).then(|| (name, site.choose(texts)))
    };
    let formats = [r#""NHWC""#, r#""NCHW""#];
    let mut attrs = Vec::from_iter(sometimes(site, "device", &[r#""/gpu:0""#, r#""/cpu:0""#]));
    let name = site.choose(&["tf.MatMul", "tf.Conv2D"]);
    if name == "tf.MatMul" {
        attrs.extend(sometimes(site, "grad_a", &["true", "false"]));
        attrs.extend(sometimes(site, "transpose_b", &["true"]));
    } else {
        attrs.extend([("padding", r#""SAME""#), ("strides", "[1, 1, 1, 1]")]);
        attrs.extend(sometimes(site, "data_format", &formats));
    }
    let operands = [input(site), input(site)];
    let product = link(site, name, &operands, &attrs);
    let bias = if site.chance(1, 4) { unknown(site, &[]) } else { input(site) };
    let operands = if site.chance(1, 12) { [bias, product] } else { [product, bias] };
    let attrs = Vec::from_iter(sometimes(site, "data_format", &formats));
    let sum = link(site, "tf.BiasAdd", &operands, &attrs);
    let activation = site.choose(&ACTIVATIONS);
    let result = link(site, activation, &[sum], &[]);
    unknown(site, &[result]);
}

fn floats_only(ctx: &Context) -> Generator {
    let generator = base::generator(ctx).only(["identity"]).types([floats(ctx)]);
    generator.source(|site, ty| (ty == floats(site)).then(|| unknown(site, &[]))).ops(10..=30)
}

fn layers(ctx: &Context) -> Generator {
    let generator = floats_only(ctx).hook("layer", layer).weight("layer", 30);
    generator.weight("tf_device.cluster", 4).max_depth(1)
}

/// The layout of a contraction makes no difference to scalars.
fn contract(step: &mut Step<'_, '_>, name: &str) -> Datum {
    let is_transposed = step.op().attr(step.ir(), "transpose_b").is_some();
    step.apply(&format!("{name} {is_transposed}"), &step.operands()[..2], step.result_type(0))
}

fn fused(step: &mut Step<'_, '_>, name: &str) -> Result<Vec<Datum>, Halt> {
    let ir = step.ir();
    let mut data = vec![contract(step, name), step.operands()[2].clone()];
    for name in step.op().attr(ir, "fused_ops").and_then(|list| list.as_array(ir)).unwrap() {
        let name = format!("tf.{}", name.as_str(ir).unwrap());
        data = vec![step.apply(&name, &data, step.result_type(0))];
    }
    Ok(data)
}

/// The op as a function of its name and operands, whatever its types.
fn by_name(step: &mut Step<'_, '_>) -> Result<Vec<Datum>, Halt> {
    Ok(vec![step.apply(step.op().name(step.ir()), step.operands(), floats(step.ir()))])
}

fn layer_semantics() -> Interpreter {
    let mut interpreter = semantics::interpreter();
    for name in ACTIVATIONS.into_iter().chain(["tf.BiasAdd"]) {
        interpreter = interpreter.op(name, by_name);
    }
    interpreter
        .op("tf.MatMul", |step| Ok(vec![contract(step, "product")]))
        .op("tf.Conv2D", |step| Ok(vec![contract(step, "convolution")]))
        .op("tf._FusedMatMul", |step| fused(step, "product"))
        .op("tf._FusedConv2D", |step| fused(step, "convolution"))
}

const QUANTIZED_OPS: [&str; 3] = ["tf.Squeeze", "tf.SelectV2", "tf.Tanh"];

/// Adds an op, with a round trip through a quantized type after it.
fn quantized_op(site: &mut Site<'_>) {
    let name = site.choose(&QUANTIZED_OPS);
    let ty = floats(site);
    let mut operands = vec![input(site)];
    if name == "tf.SelectV2" {
        let flags = site.parse_type("tensor<*xi1>").unwrap();
        operands.insert(0, site.add_op("tf.Opaque", &[], &[flags]).result_at(site, 0));
        operands.push(input(site));
    }
    let result = link(site, name, &operands, &[]);
    let narrow = site.parse_type("tensor<*x!quant.uniform<i8:f32, 0.5>>").unwrap();
    let stored = site.add_op("quantization.qcast", &[result], &[narrow]).result_at(site, 0);
    site.hide(stored);
    site.add_op("quantization.dcast", &[stored], &[ty]);
}

fn quantized(ctx: &Context) -> Generator {
    floats_only(ctx).hook("quantized", quantized_op).weight("quantized", 60)
}

/// The casts lose nothing, so a value is the same in each of its forms.
fn quantized_semantics() -> Interpreter {
    let casts = ["quantization.qcast", "quantization.dcast", "quantization.scast"];
    let mut interpreter = semantics::interpreter();
    for name in QUANTIZED_OPS {
        interpreter = interpreter.op(name, by_name);
    }
    for name in casts {
        interpreter = interpreter.op(name, |step| Ok(step.operands().to_vec()));
    }
    interpreter
}

suites! {
    fused_kernels: Suite::new("func.func(tf-fused-kernel-matcher)", layers).interpreter(layer_semantics),
    quantize: Suite::new("func.func(quant-quantize)", quantized).interpreter(quantized_semantics),
}
