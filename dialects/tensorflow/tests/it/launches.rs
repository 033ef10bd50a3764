//! Forming launches, dissolving them, and moving host ops out of clusters.

use std::fmt::Write;
use std::time::Instant;

use expect_test::expect;
use regionir_tensorflow::passes;
use regionir_tensorflow::tf_device::LaunchOp;

use crate::support::{check, check_error, parse, run};

const FORM: &str = "tf-device-cluster-formation";
const DISSOLVE: &str = "func.func(tf-launch-to-device-attribute)";
const EXTRACT: &str = "tf-extract-head-tail-outside-compilation";

/// The `tf` ops of `text` in order, with brackets for launches and braces for clusters.
fn outline(text: &str) -> String {
    let mut words = Vec::new();
    let mut closers = Vec::new();
    for line in text.lines() {
        if let Some((_, rest)) = line.split_once("\"tf_device.launch\"() <{device = \"") {
            words.push(format!("{}[", rest.split('"').next().unwrap()));
            closers.push("]");
        } else if line.contains("\"tf_device.cluster\"") {
            words.push("{".into());
            closers.push("}");
        } else if line.contains("tf_device.return") {
            words.extend(closers.pop().map(String::from));
        } else if let Some((_, rest)) = line.split_once("\"tf.") {
            words.push(rest.split('"').next().unwrap().into());
        }
    }
    words.join(" ")
}

/// A function of `ops`, each written as `Name@device operands`. An op defines `%Name`.
fn function(ops: &[&str]) -> String {
    let mut text = "func.func @f(%x: !T) {\n".to_owned();
    for op in ops {
        let mut words = op.split(' ');
        let head = words.next().unwrap();
        let (name, device) = head.split_once('@').unwrap_or((head, ""));
        let operands: Vec<_> = words.map(|word| format!("%{word}")).collect();
        let types = vec!["!T"; operands.len()].join(", ");
        let operands = operands.join(", ");
        let attrs = format!(r#"{{device = "{device}"}}"#);
        writeln!(text, r#"%{name} = "tf.{name}"({operands}) {attrs} : ({types}) -> !T"#).unwrap();
    }
    text + "return\n}"
}

fn formed(ops: &[&str]) -> String {
    outline(&run(FORM, &function(ops)).unwrap())
}

#[test]
fn a_launch_stands_at_its_last_op_and_users_follow_it() {
    check(
        FORM,
        &function(&["Abs@a x", "Neg Abs", "Sign x", "Add@a Abs Sign", "Sub Add Neg"]),
        expect![[r#"
            module {
              func.func @f(%arg0: !T) {
                %0 = "tf.Sign"(%arg0) {device = ""} : (!T) -> !T
                %1:2 = "tf_device.launch"() <{device = "a"}> ({
                  %4 = "tf.Abs"(%arg0) : (!T) -> !T
                  %5 = "tf.Add"(%4, %0) : (!T, !T) -> !T
                  tf_device.return %4, %5 : !T, !T
                }) : () -> (!T, !T)
                %2 = "tf.Neg"(%1#0) {device = ""} : (!T) -> !T
                %3 = "tf.Sub"(%1#1, %2) {device = ""} : (!T, !T) -> !T
                return
              }
            }
        "#]],
    );
}

#[test]
fn a_group_closes_at_an_op_that_needs_it_from_outside() {
    assert_eq!(formed(&["Abs@a x", "Neg Abs", "Sign@a Neg"]), "a[ Abs ] Neg a[ Sign ]");
    assert_eq!(formed(&["One@a", "Two", "Three@a"]), "a[ One ] Two a[ Three ]");
    let crossed = ["Abs@a x", "Neg@b x", "Sign@b Abs", "Square@a Neg"];
    assert_eq!(formed(&crossed), "a[ Abs ] b[ Neg Sign ] a[ Square ]");
}

#[test]
fn a_closed_group_taints_the_open_one_of_its_device() {
    let ops = ["Abs@a x", "One@b Abs", "Two", "Three@b", "Neg@a Three"];
    assert_eq!(formed(&ops), "a[ Abs ] b[ One ] Two b[ Three ] a[ Neg ]");
}

#[test]
fn no_cycle_forms_through_three_groups_or_a_capture() {
    let ring = ["Abs@a x", "Neg@b x", "Sign@c x", "Square@b Abs", "Invert@c Neg", "Round@a Sign"];
    assert_eq!(formed(&ring), "a[ Abs ] b[ Neg Square ] c[ Sign Invert ] a[ Round ]");
    let capture = r#"func.func @f(%x: !T, %c: tensor<i1>) {
      %a = "tf.Abs"(%x) {device = "a"} : (!T) -> !T
      %n = "tf.Neg"(%a) : (!T) -> !T
      %r = "tf.IfRegion"(%c) ({ "tf.Yield"(%n) : (!T) -> () }, { "tf.Yield"(%x) : (!T) -> () })
        {device = "a", is_stateless = true} : (tensor<i1>) -> !T
      return
    }"#;
    assert_eq!(outline(&run(FORM, capture).unwrap()), "a[ Abs ] Neg a[ IfRegion Yield Yield ]");
}

#[test]
fn a_write_does_not_sink_past_a_read() {
    let input = r#"func.func @f(%v: tensor<!tf_type.resource<!T>>, %x: !T) -> !T {
      "tf.AssignVariableOp"(%v, %x) {device = "a"} : (tensor<!tf_type.resource<!T>>, !T) -> ()
      %r = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<!T>>) -> !T
      %n = "tf.Neg"(%x) {device = "a"} : (!T) -> !T
      return %r : !T
    }"#;
    assert_eq!(outline(&run(FORM, input).unwrap()), "a[ AssignVariableOp Neg ] ReadVariableOp");
    assert_eq!(formed(&["One@a", "Two", "Neg@a Two"]), "a[ One ] Two a[ Neg ]");
}

#[test]
fn forming_and_dissolving_take_linear_time() {
    const COUNT: usize = 5_000;
    type Shape = fn(usize) -> (String, usize);
    // For each op, its device and how far back its operand is.
    let shapes: [(Shape, usize); 5] = [
        (|_| ("a".into(), 1), 1),
        (|at| (format!("d{}", at % 2), 1), COUNT),
        (|at| (format!("d{at}"), 1), COUNT),
        (|at| (format!("d{}", at % (COUNT / 2)), 1), COUNT),
        (|at| (["a", ""][at % 2].into(), 2), 1),
    ];
    for (shape, launches) in shapes {
        let mut text = "func.func @f(%v0: !T, %v1: !T) {\n".to_owned();
        for at in 2..COUNT + 2 {
            let (device, back) = shape(at);
            let op = format!(r#""tf.Neg"(%v{}) {{device = "{device}"}}"#, at - back);
            writeln!(text, "%v{at} = {op} : (!T) -> !T").unwrap();
        }
        let start = Instant::now();
        let (mut ir, module) = parse(&(text + "return }")).unwrap();
        let reading = start.elapsed();
        let start = Instant::now();
        passes::form_clusters(&mut ir, module).unwrap();
        assert_eq!(module.walk_of::<LaunchOp>(&ir).count(), launches);
        passes::dissolve_launches(&mut ir, module).unwrap();
        assert!(start.elapsed() < reading * 40, "{:?} against {reading:?}", start.elapsed());
    }
}

fn launch(attrs: &str, body: &str) -> String {
    format!(r#""tf_device.launch"() ({{ {body} tf_device.return }}) {{{attrs}}} : () -> ()"#)
}

fn in_function(body: &str) -> String {
    format!("func.func @f(%c: tensor<i1>) {{ {body} return }}")
}

#[test]
fn tf_ops_at_any_depth_take_the_device_and_the_outermost_ids() {
    let body = r#"%k = arith.constant 0 : i32
      "tf.IfRegion"(%c) ({ "tf.Yield"() : () -> () }, { "tf.Yield"() {kept} : () -> () })
        {device = "", is_stateless = true} : (tensor<i1>) -> ()"#;
    let inner = launch(r#"device = "", _parallel_execution_ids = "p1:1""#, body);
    let outer = launch(r#"device = "a", _parallel_execution_ids = "p0:0", lost"#, &inner);
    check(
        DISSOLVE,
        &in_function(&outer),
        expect![[r#"
        module {
          func.func @f(%arg0: tensor<i1>) {
            %c0_i32 = arith.constant 0 : i32
            "tf.IfRegion"(%arg0) <{is_stateless = true}> ({
              "tf.Yield"() {_parallel_execution_ids = "p0:0", device = "a"} : () -> ()
            }, {
              "tf.Yield"() {_parallel_execution_ids = "p0:0", device = "a", kept} : () -> ()
            }) {_parallel_execution_ids = "p0:0", device = "a"} : (tensor<i1>) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn other_devices_are_refused() {
    let on = |device: &str, body: &str| launch(&format!("device = {device:?}"), body);
    let op = |attrs| format!(r#""tf.Op"() {{{attrs}}} : () -> ()"#);
    check_error(
        DISSOLVE,
        &in_function(&on("a", &op(r#"device = "b""#))),
        expect![
            "'tf_device.launch' op inner op has conflicting 'device' attribute, got 'b' but expected 'a'"
        ],
    );
    check_error(
        DISSOLVE,
        &in_function(&on("a", &on("b", &op("")))),
        expect![
            "'tf_device.launch' op inner op has conflicting 'device' attribute, got 'b' but expected 'a'"
        ],
    );
    check_error(
        DISSOLVE,
        &in_function(&on("a", &op("device = 1"))),
        expect!["'tf_device.launch' op inner op has bad 'device' attribute"],
    );
    assert!(run(DISSOLVE, &in_function(&on("a", &on("b", "")))).is_ok());
}

#[test]
fn a_result_of_another_type_is_cast_where_that_matters() {
    let input = r#"func.func @f(%x: !T) -> tensor<*xi32> {
      %r = "tf_device.launch"() ({ tf_device.return %x : !T }) {device = "a"} : () -> tensor<*xi32>
      "tf.Use"(%r) : (tensor<*xi32>) -> ()
      return %r : tensor<*xi32>
    }"#;
    check(
        DISSOLVE,
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T) -> tensor<*xi32> {
            %0 = "tf.Cast"(%arg0) <{Truncate = false}> : (!T) -> tensor<*xi32>
            "tf.Use"(%arg0) : (!T) -> ()
            return %0 : tensor<*xi32>
          }
        }
    "#]],
    );
    check_error(
        DISSOLVE,
        &input.replace("return %x : !T", "return"),
        expect!["'tf_device.launch' op has 1 results, but returns 0 values"],
    );
}

#[test]
fn islands_are_split_on_request() {
    let body = launch(r#"device = "a""#, r#""tf.One"() : () -> () "tf.Two"() : () -> ()"#);
    let graph = |more| {
        in_function(&format!(
            "tf_executor.graph {{ %done = tf_executor.island {{ {body} tf_executor.yield }}
               {more} tf_executor.fetch %done : !tf_executor.control }}"
        ))
    };
    let passes = "func.func(tf-launch-to-device-attribute{legacy-graph-export=false})";
    check(
        passes,
        &graph(""),
        expect![[r#"
        module {
          func.func @f(%arg0: tensor<i1>) {
            tf_executor.graph {
              %control = tf_executor.island wraps "tf.One"() {device = "a"} : () -> ()
              %control_0 = tf_executor.island wraps "tf.Two"() {device = "a"} : () -> ()
              tf_executor.fetch
            }
            return
          }
        }
    "#]],
    );
    check_error(
        passes,
        &graph("%t = tf_executor.ControlTrigger %done"),
        expect!["'tf_executor.island' op cannot be split while its control result is used"],
    );
}

/// A module with `devices` and one cluster. In `body`, `HOST` marks an op.
fn cluster(devices: &str, attrs: &str, body: &str) -> String {
    let body = body.replace("HOST", r#"{_xla_outside_compilation = "0"}"#);
    format!(
        r#"!V = tensor<!tf_type.resource<!T>>
        module attributes {{tf.devices = {devices}}} {{
          func.func @f(%x: !T, %v: !V, %w: !V) {{
            "tf_device.cluster"() ({{ {body} tf_device.return }}) {{{attrs}}} : () -> ()
            return
        }} }}"#
    )
}

const CPU: &str = r#"["/device:CPU:0"]"#;

fn extracted(body: &str) -> String {
    outline(&run(EXTRACT, &cluster(CPU, "", body)).unwrap()).replace("/device:CPU:0", "")
}

#[test]
fn the_results_of_a_cluster_follow_its_head_and_tail() {
    let input = r#"module attributes {tf.devices = ["/device:CPU:0"]} {
      func.func @f(%x: !T) -> (!T, !T, !T, !T, !T) {
        %r:6 = "tf_device.cluster"() ({
          %head = "tf.Abs"(%x) {_xla_outside_compilation = "0"} : (!T) -> !T
          %a = "tf.Neg"(%head) : (!T) -> !T
          %b = "tf.Sign"(%a) : (!T) -> !T
          %c = "tf.Square"(%a) : (!T) -> !T
          %first = "tf.Invert"(%b) {_xla_outside_compilation = "0"} : (!T) -> !T
          %last = "tf.Add"(%first, %c) {_xla_outside_compilation = "0"} : (!T, !T) -> !T
          tf_device.return %last, %a, %head, %a, %x, %first : !T, !T, !T, !T, !T, !T
        }) : () -> (!T, !T, !T, !T, !T, !T)
        return %r#0, %r#1, %r#2, %r#3, %r#4 : !T, !T, !T, !T, !T
      }
    }"#;
    check(
        EXTRACT,
        input,
        expect![[r#"
        module attributes {tf.devices = ["/device:CPU:0"]} {
          func.func @f(%arg0: !T) -> (!T, !T, !T, !T, !T) {
            %0 = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
              %3 = "tf.Abs"(%arg0) : (!T) -> !T
              tf_device.return %3 : !T
            }) : () -> !T
            %1:3 = "tf_device.cluster"() ({
              %3 = "tf.Neg"(%0) : (!T) -> !T
              %4 = "tf.Sign"(%3) : (!T) -> !T
              %5 = "tf.Square"(%3) : (!T) -> !T
              tf_device.return %3, %5, %4 : !T, !T, !T
            }) : () -> (!T, !T, !T)
            %2:2 = "tf_device.launch"() <{device = "/device:CPU:0"}> ({
              %3 = "tf.Invert"(%1#2) : (!T) -> !T
              %4 = "tf.Add"(%3, %1#1) : (!T, !T) -> !T
              tf_device.return %3, %4 : !T, !T
            }) : () -> (!T, !T)
            return %2#1, %1#0, %0, %1#0, %arg0 : !T, !T, !T, !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn effects_keep_host_ops_inside_unless_they_are_embeddings() {
    let op = |name: &str, mark: &str| format!(r#""tf.{name}"() {mark} : () -> () "#);
    let between = |middle: String| extracted(&(op("One", "") + &middle + &op("Two", "")));
    assert_eq!(between(op("Host", "HOST")), "{ One Host Two }");
    let send = "SendTPUEmbeddingGradients";
    assert_eq!(between(op(send, "HOST")), format!("[ {send} ] {{ One Two }}"));
    let mapped = r#"{_xla_outside_compilation = "0", _xla_map_outside_compilation = false}"#;
    assert_eq!(extracted(&op("Host", mapped)), "{ Host }");
}

#[test]
fn a_host_op_passes_none_of_several_predecessors() {
    let body = r#""tf.AssignVariableOp"(%v, %x) : (!V, !T) -> ()
      %r = "tf.ReadVariableOp"(%w) HOST : (!V) -> !T
      "tf.Host"() HOST : () -> ()
      "tf.Last"() : () -> ()"#;
    assert_eq!(extracted(body), "[ ReadVariableOp ] { AssignVariableOp Host Last }");
}

#[test]
fn the_host_comes_from_the_listed_devices() {
    let host = |devices: &[&str], attrs| {
        let input = cluster(&format!("{devices:?}"), attrs, r#""tf.Host"() HOST : () -> ()"#);
        match run(EXTRACT, &input) {
            Ok(text) => outline(&text).split('[').next().unwrap().to_owned(),
            Err(error) => error.message().to_owned(),
        }
    };
    assert_eq!(host(&["/job:a/cpu:1", "/job:b/cpu:0", "/job:c/cpu:0"], ""), "/job:b/device:CPU:0");
    let chiefs = ["/job:a/cpu:0", "/job:chief/task:0/cpu:0", "/job:chief/task:1/cpu:0"];
    assert_eq!(host(&chiefs, ""), "/job:chief/task:1/device:CPU:0");
    assert!(host(&[], "").contains("lists no CPU:0"));
    assert!(host(&["cpu"], "").contains("bad 'tf.devices' attribute"));

    let plain = r#"topology = "", device_assignment = []"#;
    let tpu = [
        "/task:2/device:TPU_SYSTEM:0",
        "/task:2/device:TPU:0",
        "/task:2/device:CPU:0",
        "/task:1/device:TPU_SYSTEM:0",
        "/task:1/device:TPU:0",
        "/task:1/device:CPU:0",
    ];
    assert_eq!(host(&tpu, plain), "/task:1/device:CPU:0");
    assert!(host(&tpu[..5], plain).contains("error in fetching TPU"));
    assert!(host(&tpu, "").ends_with("requires attribute 'topology'"));
    let keyed = cluster(r#"{"/device:CPU:0"}"#, "", r#""tf.Host"() HOST : () -> ()"#);
    assert_eq!(outline(&run(EXTRACT, &keyed).unwrap()), "/device:CPU:0[ Host ] { }");
}
