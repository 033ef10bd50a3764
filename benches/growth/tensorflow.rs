//! Inputs in TensorFlow's dialects. Every pass of TensorFlow's runs on each.

use regionir::transforms::pass::Passes;

use crate::{Shape, emit, list, repeated, shape};

fn passes(all: &Passes) -> Vec<&'static str> {
    let own = all.iter().map(|pass| pass.name()).filter(|name| name.starts_with("tf"));
    let pipelines = ["tf-functional-to-executor-conversion,tf-executor-break-up-islands"];
    own.chain(pipelines).chain(["canonicalize", "cse", "remove-dead-values"]).collect()
}

fn extraction(_: &Passes) -> Vec<&'static str> {
    vec!["tf-extract-outside-compilation", "tf-extract-head-tail-outside-compilation"]
}

pub(crate) const SHAPES: &[Shape] = &[
    shape!(tf_clusters, 500, passes),
    // Breaking up islands costs each op its depth, which starts to show beyond some hundred levels.
    shape!(tf_nested_clusters, 40, passes),
    shape!(tf_devices, 1000, passes),
    shape!(tf_while, 500, passes),
    shape!(tf_choices, 300, passes),
    shape!(tf_callers, 300, passes),
    shape!(tf_variables, 1000, passes),
    shape!(tf_cluster_variables, 500, passes),
    shape!(tf_wide_case, 500, passes),
    shape!(tf_shared_branches, 500, passes),
    shape!(tf_islands, 500, passes),
    shape!(tf_sharpened_operands, 300, passes),
    shape!(tf_lost_edges, 500, passes),
    shape!(tf_host_ops, 500, extraction),
    shape!(tf_host_results, 500, extraction),
    shape!(tf_dynamic_host_ops, 500, extraction),
    shape!(tf_mapped_host_ops, 500, extraction),
    shape!(tf_host_branches, 300, extraction),
    shape!(tf_host_nest, 90, extraction),
    shape!(tf_host_clusters, 300, extraction),
];

const T: &str = "tensor<i32>";

/// Clusters in a row, each capturing two values.
fn tf_clusters(out: &mut String, size: usize) {
    emit!(out, "func.func @main(%v0: {T}) -> {T} {{");
    for (k, next) in (0..size).zip(1..) {
        emit!(
            out,
            r#"  %v{next} = "tf_device.cluster"() ({{
    %s = "tf.AddV2"(%v{k}, %v0) : ({T}, {T}) -> {T}
    tf_device.return %s : {T}
  }}) : () -> {T}"#
        );
    }
    emit!(out, "  return %v{size} : {T}\n}}");
}

/// Clusters within each other, each capturing one constant.
fn tf_nested_clusters(out: &mut String, size: usize) {
    emit!(out, "func.func @main(%v0: {T}) -> {T} {{");
    emit!(out, r#"%k = "tf.Const"() {{value = dense<1> : {T}}} : () -> {T}"#);
    for (outer, k) in (0..size).zip(1..) {
        emit!(out, r#"%r{k} = "tf_device.cluster"() ({{"#);
        emit!(out, r#"%v{k} = "tf.AddV2"(%v{outer}, %k) : ({T}, {T}) -> {T}"#);
    }
    emit!(out, "tf_device.return %v{size} : {T}\n}}) : () -> {T}");
    (2..=size).rev().for_each(|k| emit!(out, "tf_device.return %r{k} : {T}\n}}) : () -> {T}"));
    emit!(out, "return %r1 : {T}\n}}");
}

/// One loop that carries many values, of which only the first is used.
fn tf_while(out: &mut String, size: usize) {
    let types = repeated(size, T);
    emit!(out, "func.func @main(%a: {T}) -> {T} {{");
    emit!(out, r#"  %r:{size} = "tf.WhileRegion"({}) ({{"#, repeated(size, "%a"));
    emit!(out, "  ^bb0({}):", list(size, |k| format!("%c{k}: {T}")));
    emit!(out, r#"    %more = "tf.Less"(%c0, %a) : ({T}, {T}) -> tensor<i1>"#);
    emit!(out, "    \"tf.Yield\"(%more) : (tensor<i1>) -> ()\n  }}, {{");
    emit!(out, "  ^bb0({}):", list(size, |k| format!("%x{k}: {T}")));
    (0..size).for_each(|k| emit!(out, r#"    %y{k} = "tf.Mul"(%x{k}, %a) : ({T}, {T}) -> {T}"#));
    emit!(out, r#"    "tf.Yield"({}) : ({types}) -> ()"#, list(size, |k| format!("%y{k}")));
    emit!(out, "  }}) {{is_stateless = true}} : ({types}) -> ({types})");
    emit!(out, "  return %r#0 : {T}\n}}");
}

/// Reads and writes, spread over 16 variables.
fn tf_variables(out: &mut String, size: usize) {
    let var = format!("tensor<!tf_type.resource<{T}>>");
    emit!(out, "func.func @main(%v0: {T}) -> {T} {{");
    for k in 0..16 {
        let attrs = format!(r#"{{container = "", shared_name = "v{k}"}}"#);
        emit!(out, r#"  %h{k} = "tf.VarHandleOp"() {attrs} : () -> {var}"#);
    }
    for (k, next) in (0..size / 2).zip(1..) {
        emit!(out, r#"  "tf.AssignVariableOp"(%h{}, %v{k}) : ({var}, {T}) -> ()"#, k % 16);
        emit!(out, r#"  %v{next} = "tf.ReadVariableOp"(%h{}) : ({var}) -> {T}"#, k * 7 % 16);
    }
    emit!(out, "  return %v{} : {T}\n}}", size / 2);
}

/// Long chains of ops on one device, and then on another.
fn tf_devices(out: &mut String, size: usize) {
    emit!(out, "func.func @main(%v0: {T}) -> {T} {{");
    for (k, next) in (0..size).zip(1..) {
        let device = format!(r#"{{device = "/device:GPU:{}"}}"#, 2 * k / size);
        emit!(out, r#"  %v{next} = "tf.AddV2"(%v{k}, %v0) {device} : ({T}, {T}) -> {T}"#);
    }
    emit!(out, "  return %v{size} : {T}\n}}");
}

/// Conditions with regions, in a row.
fn tf_choices(out: &mut String, size: usize) {
    emit!(out, "func.func @main(%c: tensor<i1>, %v0: {T}) -> {T} {{");
    for (k, next) in (0..size).zip(1..) {
        emit!(
            out,
            r#"  %v{next} = "tf.IfRegion"(%c) ({{
    %s = "tf.AddV2"(%v{k}, %v0) : ({T}, {T}) -> {T}
    "tf.Yield"(%s) : ({T}) -> ()
  }}, {{
    "tf.Yield"(%v{k}) : ({T}) -> ()
  }}) {{is_stateless = true}} : (tensor<i1>) -> {T}"#
        );
    }
    emit!(out, "  return %v{size} : {T}\n}}");
}

/// Functions that each have a loop, all with the same body and an unused value.
fn tf_callers(out: &mut String, size: usize) {
    emit!(
        out,
        r#"func.func private @cond(%x: {T}, %y: {T}) -> tensor<i1> {{
  %more = "tf.Less"(%x, %x) : ({T}, {T}) -> tensor<i1>
  return %more : tensor<i1>
}}
func.func private @body(%x: {T}, %y: {T}) -> ({T}, {T}) {{
  %z = "tf.Mul"(%x, %x) : ({T}, {T}) -> {T}
  return %z, %y : {T}, {T}
}}"#
    );
    for k in 0..size {
        emit!(
            out,
            r#"func.func @f{k}(%a: {T}) -> {T} {{
  %r:2 = "tf.While"(%a, %a) {{body = @body, cond = @cond, is_stateless = true}}
      : ({T}, {T}) -> ({T}, {T})
  return %r#0 : {T}
}}"#
        );
    }
}

/// One cluster that reads and writes many variables.
fn tf_cluster_variables(out: &mut String, size: usize) {
    let var = format!("tensor<!tf_type.resource<{T}>>");
    emit!(out, "func.func @main(%a: {T}) {{");
    for k in 0..size {
        let attrs = format!(r#"{{container = "", shared_name = "v{k}"}}"#);
        emit!(out, r#"  %h{k} = "tf.VarHandleOp"() {attrs} : () -> {var}"#);
    }
    emit!(out, r#"  "tf_device.cluster"() ({{"#);
    for k in 0..size {
        emit!(out, r#"    %v{k} = "tf.ReadVariableOp"(%h{}) : ({var}) -> {T}"#, k / 2);
        emit!(out, r#"    "tf.AssignVariableOp"(%h{k}, %v{k}) : ({var}, {T}) -> ()"#);
    }
    emit!(out, "    tf_device.return\n  }}) : () -> ()\n  return\n}}");
}

/// One `tf.Case` with many branches, each of which writes the same variable.
fn tf_wide_case(out: &mut String, size: usize) {
    case_of_functions(out, size, size);
}

/// Like [`tf_wide_case`], but the branches share a few functions.
fn tf_shared_branches(out: &mut String, size: usize) {
    case_of_functions(out, size, 3);
}

fn case_of_functions(out: &mut String, size: usize, function_count: usize) {
    let var = format!("tensor<!tf_type.resource<{T}>>");
    let branches = list(size, |k| format!("@branch{}", k % function_count));
    emit!(
        out,
        r#"func.func @main(%index: {T}, %h: {var}, %x: {T}) {{
  "tf.Case"(%index, %h, %x) {{branches = [{branches}], is_stateless = false}}
      : ({T}, {var}, {T}) -> ()
  return
}}"#
    );
    for k in 0..function_count {
        emit!(
            out,
            r#"func.func private @branch{k}(%h: {var}, %x: {T}) {{
  "tf.AssignVariableOp"(%h, %x) : ({var}, {T}) -> ()
  return
}}"#
        );
    }
}

/// A graph that is one chain of islands.
fn tf_islands(out: &mut String, size: usize) {
    emit!(out, "func.func @main(%v0: {T}) -> {T} {{\n  %r = tf_executor.graph {{");
    for (k, next) in (0..size).zip(1..) {
        let op = format!(r#""tf.AddV2"(%v{k}, %v0) : ({T}, {T}) -> {T}"#);
        emit!(out, "    %v{next}, %c{next} = tf_executor.island wraps {op}");
    }
    emit!(out, "    tf_executor.fetch %v{size} : {T}\n  }}\n  return %r : {T}\n}}");
}

/// Functions in which a launch hides the shape of an operand of a branch. All have one callee.
fn tf_sharpened_operands(out: &mut String, size: usize) {
    let any = "tensor<*xi32>";
    emit!(out, "func.func private @branch(%x: {any}) {{\n  return\n}}");
    for k in 0..size {
        emit!(
            out,
            r#"func.func @f{k}(%c: tensor<i1>, %x: {T}) {{
  %y = "tf_device.launch"() ({{ tf_device.return %x : {T} }}) {{device = "cpu"}} : () -> {any}
  "tf.If"(%c, %y) {{then_branch = @branch, else_branch = @branch, is_stateless = false}}
      : (tensor<i1>, {any}) -> ()
  return
}}"#
        );
    }
}

/// A graph of switches, whose islands use what guards them only in dead ops. The last uses it all.
fn tf_lost_edges(out: &mut String, size: usize) {
    emit!(out, "func.func @main(%v0: {T}, %p: tensor<i1>) -> {T} {{\n  %r = tf_executor.graph {{");
    for (k, next) in (0..size).zip(1..) {
        emit!(
            out,
            r#"    %f{k}, %t{k}, %s{k} = tf_executor.Switch %v{k}, %p : {T}
    %v{next}, %c{k} = tf_executor.island {{
      %dead = "tf.Neg"(%t{k}) : ({T}) -> {T}
      %made = "tf.Make"() : () -> {T}
      tf_executor.yield %made : {T}
    }}"#
        );
    }
    let all = list(size, |k| format!("%t{k}"));
    let types = repeated(size, T);
    emit!(
        out,
        r#"    %last = tf_executor.island {{
      %dead = "tf.AddN"({all}) : ({types}) -> {T}
      "tf.Write"() : () -> ()
    }}
    tf_executor.fetch %v{size}, %last : {T}, !tf_executor.control
  }}
  return %r : {T}
}}"#
    );
}

const HOST: &str = r#"_xla_outside_compilation = "0""#;

/// A replicated cluster with two cores, whose body `fill` writes after `%v0`.
fn replicated_cluster(out: &mut String, ty: &str, results: &str, fill: impl FnOnce(&mut String)) {
    emit!(out, "func.func @main(%c: tensor<i1>) {{\ntf_device.replicate {{n = 2 : i32}} {{");
    emit!(out, r#""tf_device.cluster"() ({{"#);
    emit!(out, r#"%v0 = "tf.Device"() {{_XlaSharding = "rows"}} : () -> {ty}"#);
    fill(out);
    emit!(out, "}}) {{num_cores_per_replica = 2}} : () -> ({results})\n}}\nreturn\n}}");
}

/// Host ops and device ops in turn, which all use the first value too.
fn alternating(out: &mut String, size: usize, marks: &str) {
    let ty = "tensor<2xi32>";
    replicated_cluster(out, ty, "", |out| {
        for (k, next) in (0..size).zip(1..) {
            let types = format!("({ty}, {ty}) -> {ty}");
            emit!(out, r#"%h{k} = "tf.Host"(%v{k}, %v0) {{{marks}}} : {types}"#);
            emit!(out, r#"%v{next} = "tf.Device"(%h{k}, %v0) {{_XlaSharding = "rows"}} : {types}"#);
        }
        emit!(out, "tf_device.return");
    });
}

fn tf_host_ops(out: &mut String, size: usize) {
    alternating(out, size, HOST);
}

fn tf_mapped_host_ops(out: &mut String, size: usize) {
    alternating(out, size, &format!("{HOST}, _xla_map_outside_compilation"));
}

/// Host ops whose results all go to one wide host op, one wide device op and the cluster's return.
fn tf_host_results(out: &mut String, size: usize) {
    let types = repeated(size, T);
    replicated_cluster(out, T, &types, |out| {
        for k in 0..size {
            emit!(out, r#"%h{k}:2 = "tf.Host"(%v0) {{{HOST}}} : ({T}) -> ({T}, {T})"#);
        }
        let firsts = list(size, |k| format!("%h{k}#0"));
        emit!(out, r#""tf.Host"({firsts}) {{{HOST}}} : ({types}) -> ({types})"#);
        emit!(out, r#""tf.Device"({firsts}) : ({types}) -> ()"#);
        emit!(out, "tf_device.return {} : {types}", list(size, |k| format!("%h{k}#1")));
    });
}

/// A chain of host ops with dynamic shapes, which form one group.
fn tf_dynamic_host_ops(out: &mut String, size: usize) {
    let ty = "tensor<?xi32>";
    replicated_cluster(out, ty, "", |out| {
        for (k, next) in (0..size).zip(1..) {
            emit!(out, r#"%v{next} = "tf.Host"(%v{k}, %v0) {{{HOST}}} : ({ty}, {ty}) -> {ty}"#);
        }
        emit!(out, r#""tf.Device"(%v{size}) : ({ty}) -> ()"#);
        emit!(out, "tf_device.return");
    });
}

/// Conditions in a row, each of which sends the first value to the host.
fn tf_host_branches(out: &mut String, size: usize) {
    replicated_cluster(out, T, "", |out| {
        for _ in 0..size {
            emit!(
                out,
                r#""tf.IfRegion"(%c) ({{
  "tf.Host"(%v0) {{{HOST}}} : ({T}) -> ()
  "tf.Yield"() : () -> ()
}}, {{
  "tf.Yield"() : () -> ()
}}) {{is_stateless = false}} : (tensor<i1>) -> ()"#
            );
        }
        emit!(out, "tf_device.return");
    });
}

/// Loops within each other. A host op in each uses its own loop's value and the outermost one's.
fn tf_host_nest(out: &mut String, size: usize) {
    replicated_cluster(out, T, "", |out| {
        for (outer, k) in (0..size).zip(1..) {
            emit!(
                out,
                r#""tf.WhileRegion"(%v{outer}) ({{
^bb0(%a{k}: {T}):
  "tf.Yield"(%c) : (tensor<i1>) -> ()
}}, {{
^bb0(%v{k}: {T}):
  %h{k} = "tf.Host"(%v{k}, %v1) {{{HOST}}} : ({T}, {T}) -> {T}"#
            );
        }
        for k in (1..=size).rev() {
            emit!(out, r#""tf.Yield"(%h{k}) : ({T}) -> ()"#);
            emit!(out, "}}) {{is_stateless = false}} : ({T}) -> {T}");
        }
        emit!(out, "tf_device.return");
    });
}

/// Clusters in a row that each have a host op, in a module that lists as many devices.
fn tf_host_clusters(out: &mut String, size: usize) {
    let names =
        |k| ["CPU", "TPU", "TPU_SYSTEM"].map(|kind| format!(r#""/task:{k}/device:{kind}:0""#));
    emit!(out, "module attributes {{tf.devices = [{}]}} {{", list(size, |k| names(k).join(", ")));
    emit!(out, "func.func @main(%v0: {T}) -> {T} {{");
    for (k, next) in (0..size).zip(1..) {
        emit!(
            out,
            r#"%v{next} = "tf_device.cluster"() ({{
  %h = "tf.Host"(%v{k}) {{{HOST}}} : ({T}) -> {T}
  %d = "tf.Device"(%h) : ({T}) -> {T}
  tf_device.return %d : {T}
}}) {{topology = "", device_assignment = []}} : () -> {T}"#
        );
    }
    emit!(out, "return %v{size} : {T}\n}}\n}}");
}
