//! Splitting a cluster between its device and its hosts, and finding those hosts.

use expect_test::expect;
use regionir::prelude::*;

use crate::support::{check, parse, pipeline, run};

const SPLIT: &str = "tf-extract-outside-compilation";
const HEAD_AND_TAIL: &str = "tf-extract-head-tail-outside-compilation";

/// Two tasks with a TPU each, in a mesh of 2x1x1x2: task 0 at (1, 0, 0, 0), and task 1 at 0.
const TOPOLOGY: &str = r"\0A\04\02\01\01\02\10\02\18\01\22\08\01\00\00\00\00\00\00\00";

/// A module with two tasks, and a cluster with `attrs` and `body`, where `HOST` is the mark.
fn cluster_with(attrs: &str, body: &str) -> String {
    let names =
        |task| ["CPU", "TPU", "TPU_SYSTEM"].map(|kind| format!("/task:{task}/device:{kind}:0"));
    let devices = [names(1), names(0)].concat();
    let text = format!(
        r#"!D = tensor<?xi32>
        !S = tensor<!tf_type.string>
        !V = tensor<!tf_type.resource<!T>>
        module attributes {{tf.devices = {devices:?}}} {{
          func.func @f(%x: !T, %v: !V, %w: !V) {{
            "tf_device.cluster"() ({{
              {body}
              tf_device.return
            }}) {{{attrs}}} : () -> ()
            return
          }}
        }}"#
    );
    text.replace("HOST", r#"_xla_outside_compilation = "0""#)
}

fn cluster(body: &str) -> String {
    cluster_with(r#"topology = "", device_assignment = []"#, body)
}

fn placement(topology: &str, assignment: &[i64]) -> String {
    let cores = assignment.len().div_ceil(4);
    format!(
        r#"topology = "{topology}", device_assignment = {assignment:?}, num_cores_per_replica = {cores}"#
    )
}

/// The `tf` ops in each region of the `parallel_execute`, after the device of its launch.
fn sides(passes: &str, input: &str) -> String {
    let (ir, module) = parse(&run(passes, input).unwrap()).unwrap();
    let word = |op: Op| match op.name(&ir) {
        "tf_device.launch" => Some(format!("[{}]", op.attr(&ir, "device")?.as_str(&ir)?)),
        "tf_device.cluster" => Some("[cluster]".to_owned()),
        "tf.Yield" | "tf._XlaCompileMlirPlaceholderProgramKey" => None,
        "tf._XlaRecvAtHost" => Some("receive".to_owned()),
        "tf._XlaSendFromHost" => Some("send".to_owned()),
        "tf._XlaHostComputeMlir" => Some("exchange".to_owned()),
        name => name.strip_prefix("tf.").map(str::to_owned),
    };
    module.walk(&ir).filter_map(word).collect::<Vec<_>>().join(" ")
}

/// The first `host_mlir_module` that splitting `input` gives.
fn shape_module(input: &str) -> String {
    let (mut ir, module) = parse(input).unwrap();
    pipeline(SPLIT).run(&mut ir, module).unwrap();
    let text = module.walk(&ir).find_map(|op| op.attr(&ir, "host_mlir_module")).unwrap();
    text.as_str(&ir).unwrap().to_owned()
}

/// The message with which `passes` refuse `input`, at `line` and before any change.
#[track_caller]
fn refusal(passes: &str, input: &str, line: u32) -> String {
    let (mut ir, module) = parse(input).unwrap();
    let revision = ir.revision();
    let error = pipeline(passes).run(&mut ir, module).unwrap_err();
    assert_eq!(ir.revision(), revision, "{error}");
    assert_eq!(error.position().map(|(_, line, _)| line), Some(line), "{error}");
    error.message().to_owned()
}

#[test]
fn a_loop_gets_a_copy_on_the_host() {
    let body = r#"%r = "tf.WhileRegion"(%x) ({
      ^bb0(%a: !T):
        %more = "tf.More"(%a) : (!T) -> tensor<i1>
        "tf.Yield"(%more) : (tensor<i1>) -> ()
      }, {
      ^bb0(%a: !T):
        %next = "tf.Host"(%a, %x) {HOST} : (!T, !T) -> !T
        "tf.Yield"(%next) : (!T) -> ()
      }) {is_stateless = true} : (!T) -> !T"#;
    check(
        SPLIT,
        &cluster(body),
        expect![[r#"
        module attributes {tf.devices = ["/task:1/device:CPU:0", "/task:1/device:TPU:0", "/task:1/device:TPU_SYSTEM:0", "/task:0/device:CPU:0", "/task:0/device:TPU:0", "/task:0/device:TPU_SYSTEM:0"]} {
          func.func @f(%arg0: !T, %arg1: tensor<!tf_type.resource<!T>>, %arg2: tensor<!tf_type.resource<!T>>) {
            "tf_device.parallel_execute"() ({
              "tf_device.launch"() <{device = "/task:0/device:CPU:0"}> ({
                %0 = "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
                "tf.WhileRegion"() <{is_stateless = false, parallel_iterations = 10 : i64}> ({
                  %1 = "tf._XlaRecvAtHost"(%0) <{device_ordinal = 0 : i64, key = "while_condition_channel_0"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> tensor<i1>
                  "tf.Yield"(%1) : (tensor<i1>) -> ()
                }, {
                  %1 = "tf._XlaRecvAtHost"(%0) <{device_ordinal = 0 : i64, key = "host_compute_channel_1_args"}> {_xla_has_host_transfer = true} : (tensor<3x!tf_type.string>) -> !T
                  %2 = "tf.Host"(%1, %arg0) : (!T, !T) -> !T
                  "tf._XlaSendFromHost"(%2, %0) <{device_ordinal = 0 : i64, key = "host_compute_channel_1_retvals"}> {_xla_has_host_transfer = true} : (!T, tensor<3x!tf_type.string>) -> ()
                  "tf.Yield"() : () -> ()
                }) : () -> ()
                tf_device.return
              }) : () -> ()
              tf_device.return
            }, {
              "tf_device.cluster"() ({
                %0 = "tf.WhileRegion"(%arg0) <{is_stateless = false}> ({
                ^bb0(%arg3: !T):
                  %1 = "tf.More"(%arg3) : (!T) -> tensor<i1>
                  "tf.XlaSendToHost"(%1) <{key = "while_condition_channel_0"}> : (tensor<i1>) -> ()
                  "tf.Yield"(%1) : (tensor<i1>) -> ()
                }, {
                ^bb0(%arg3: !T):
                  %1 = "tf._XlaHostComputeMlir"(%arg3) <{host_mlir_module = "", recv_key = "host_compute_channel_1_retvals", send_key = "host_compute_channel_1_args"}> : (!T) -> !T
                  "tf.Yield"(%1) : (!T) -> ()
                }) : (!T) -> !T
                tf_device.return
              }) {device_assignment = [], topology = ""} : () -> ()
              tf_device.return
            }) : () -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn the_assignment_picks_the_hosts() {
    let body = r#""tf.Host"() {HOST} : () -> ()"#;
    let on =
        |passes, assignment| sides(passes, &cluster_with(&placement(TOPOLOGY, assignment), body));
    for passes in [SPLIT, HEAD_AND_TAIL] {
        assert_eq!(on(passes, &[0, 0, 0, 0]), "[/task:1/device:CPU:0] Host [cluster]");
        assert_eq!(on(passes, &[1, 0, 0, 0]), "[/task:0/device:CPU:0] Host [cluster]");
    }
    assert_eq!(
        on(SPLIT, &[0, 0, 0, 0, 1, 0, 0, 0]),
        "[/task:1/device:CPU:0] Host [/task:0/device:CPU:0] [cluster]"
    );
}

#[test]
fn a_bad_topology_or_assignment_changes_nothing() {
    let origin = &[0, 0, 0, 0][..];
    let cases = [
        (&TOPOLOGY[..TOPOLOGY.len() - 3], origin, "'topology' is damaged"),
        (r"\00\00", origin, "'topology' is damaged"),
        (r"\22\FF\FF\FF\FF\0F", origin, "'topology' is damaged"),
        (r"\0A\04\02\01\00\02", origin, "four positive sizes"),
        (&format!(r"{TOPOLOGY}\10\03"), origin, "has 3 tasks, but 'tf.devices' has 2"),
        (&format!(r"{TOPOLOGY}\18\02"), origin, "has 2 TPUs for each task"),
        (&format!(r"{TOPOLOGY}\20\00"), origin, "needs 8 coordinates, but has 9"),
        (&TOPOLOGY.replace(r"\08\01", r"\08\00"), origin, "'topology' has [0, 0, 0, 0] twice"),
        (&TOPOLOGY.replace(r"\08\01", r"\08\02"), origin, "[2, 0, 0, 0], outside the mesh"),
        (TOPOLOGY, &[0, 1, 0, 0], "[0, 1, 0, 0], outside the mesh [2, 1, 1, 2]"),
        (TOPOLOGY, &[-1, 0, 0, 0], "outside the mesh"),
        (TOPOLOGY, &[1 << 32, 0, 0, 0], "outside the mesh"),
        (TOPOLOGY, &[0, 0, 0, 1], "where there is no TPU"),
        (TOPOLOGY, &[0, 0, 0], "needs 4 coordinates, but has 3"),
        (TOPOLOGY, &[0; 8], "'device_assignment' has [0, 0, 0, 0] twice"),
        (TOPOLOGY, &[], "'num_cores_per_replica' from 1 to"),
        ("", origin, "an empty 'topology' needs"),
    ];
    for (topology, assignment, problem) in cases {
        let bad =
            cluster_with(&placement(topology, assignment), r#""tf.Host"() {HOST} : () -> ()"#);
        // A cluster that could be split stands first.
        let good = r#""tf_device.cluster"() ({ "tf.Host"() {_xla_outside_compilation = "0"} : () -> ()
            tf_device.return }) {topology = "", device_assignment = []} : () -> ()"#;
        let input = bad.replace("%w: !V) {", &format!("%w: !V) {{ {good}"));
        for passes in [SPLIT, HEAD_AND_TAIL] {
            let message = refusal(passes, &input, 7);
            assert!(message.contains(problem), "{message}");
        }
    }
}

#[test]
fn the_host_follows_a_case() {
    let body = r#"%i = "tf.Pick"() : () -> !T
      "tf.CaseRegion"(%i) ({ "tf.Yield"() : () -> () }, {
        "tf.Host"() {HOST} : () -> ()
        "tf.Yield"() : () -> ()
      }) {is_stateless = true} : (!T) -> ()"#;
    assert_eq!(
        sides(SPLIT, &cluster(body)),
        "[/task:0/device:CPU:0] receive CaseRegion Host [cluster] Pick exchange CaseRegion"
    );
}

#[test]
fn a_group_leaves_before_the_device_needs_its_result() {
    let body = r#"%d, %s = "tf.First"() {HOST} : () -> (!D, !T)
      "tf.Device"(%s) : (!T) -> ()
      "tf.Second"(%d) {HOST} : (!D) -> ()"#;
    assert_eq!(
        sides(SPLIT, &cluster(body)),
        "[/task:0/device:CPU:0] First send receive Second [cluster] exchange Device exchange"
    );
}

#[test]
fn a_group_that_waits_at_the_end_of_its_block_still_leaves() {
    let body = r#"%d = "tf.First"() {HOST} : () -> !D
      "tf.Scope"() ({ "tf.Second"(%d) : (!D) -> () }) {HOST} : () -> ()"#;
    assert_eq!(
        sides(SPLIT, &cluster(body)),
        "[/task:0/device:CPU:0] First Scope Second send [cluster] exchange"
    );
}

#[test]
fn the_function_that_infers_shapes_has_placeholders_for_what_does_not_cross() {
    let body = r#"%s = "tf.Name"() {HOST} : () -> !S
      %d = "tf.Host"(%s, %x) {HOST} : (!S, !T) -> !D
      "tf.Device"(%d) : (!D) -> ()"#;
    expect![[r#"
        module {
          func.func @host_func(%arg0: !T) -> tensor<?xi32> {
            %0 = "tf.Placeholder"() : () -> tensor<!tf_type.string>
            %1 = "tf.Host"(%0, %arg0) {_xla_outside_compilation = "0"} : (tensor<!tf_type.string>, !T) -> tensor<?xi32>
            return %1 : tensor<?xi32>
          }
        }
    "#]].assert_eq(&run("", &shape_module(&cluster(body))).unwrap());
}

#[test]
fn what_cannot_be_split_is_refused() {
    let refused = |body: &str| refusal(SPLIT, &cluster(body), 8);
    let host = r#""tf.Host"() {HOST} : () -> ()"#;
    let scalar = "%n = arith.constant 1 : i32\n\"tf.Host\"(%n) {HOST} : (i32) -> ()";
    assert!(refused(scalar).contains("uses a 'i32', which cannot pass"));
    expect!["'tf.Host' op cannot move to the host from a 'tf.Scope'"]
        .assert_eq(&refused(&format!("\"tf.Scope\"() ({{\n{host} }}) : () -> ()")));
    expect!["'tf.Host' op is marked for outside compilation, and has an ancestor marked too"]
        .assert_eq(&refused(&format!("\"tf.Scope\"() ({{\n{host} }}) {{HOST}} : () -> ()")));
    expect![
        "'tf.Host' op uses a 'tensor<!tf_type.string>', which cannot pass between device and host"
    ]
    .assert_eq(&refused(
        r#"%s = "tf.Device"() : () -> !S
           "tf.Host"(%s) {HOST} : (!S) -> ()"#,
    ));
    expect![
        "'tf.Device' op uses a 'tensor<!tf_type.string>', which cannot pass between device and host"
    ]
    .assert_eq(&refused(
        r#"%s = "tf.Host"() {HOST} : () -> !S
           "tf.Device"(%s) : (!S) -> ()"#,
    ));
}

#[test]
fn the_two_sides_may_not_race_on_a_variable() {
    let write = r#""tf.AssignVariableOp"(%v, %x) SIDE : (!V, !T) -> ()"#;
    let read = r#""tf.ReadVariableOp"(%v) SIDE : (!V) -> !T"#;
    let both = |device: &str, host: &str| {
        cluster(&format!("{}\n{}", device.replace("SIDE", ""), host.replace("SIDE", "{HOST}")))
    };
    for input in [both(write, read), both(read, write), both(write, write)] {
        assert!(refusal(SPLIT, &input, 8).contains("no value orders the two"));
    }
    for input in [both(read, read), both(write, &write.replace("%v", "%w"))] {
        assert!(sides(SPLIT, &input).contains("VariableOp [cluster]"));
    }
}

#[test]
fn a_race_through_an_unknown_handle_is_refused() {
    let write = r#""tf.AssignVariableOp"(%u, %x) SIDE : (!V, !T) -> ()"#;
    let read = r#""tf.ReadVariableOp"(%u) SIDE : (!V) -> !T"#;
    let both = |device: &str, host: &str| {
        let ops = format!("{}\n{}", device.replace("SIDE", ""), host.replace("SIDE", "{HOST}"));
        let start = r#""tf_device.cluster"()"#;
        cluster(&ops).replace(start, &format!(r#"%u = "tf.Find"() : () -> !V {start}"#))
    };
    let known_read = read.replace("%u", "%v");
    for input in [both(write, read), both(write, &known_read), both(&known_read, write)] {
        assert!(refusal(SPLIT, &input, 8).contains("no value orders the two"));
    }
    assert!(sides(SPLIT, &both(read, read)).contains("VariableOp [cluster]"));
}

#[test]
fn a_value_that_crosses_orders_accesses_to_a_variable() {
    for (first, second) in [("", "{HOST}"), ("{HOST}", "")] {
        let body = |stored: &str| {
            cluster(&format!(
                r#"%a = "tf.ReadVariableOp"(%v) {first} : (!V) -> !T
                "tf.AssignVariableOp"(%v, {stored}) {second} : (!V, !T) -> ()"#
            ))
        };
        assert!(sides(SPLIT, &body("%a")).contains("exchange"));
        assert!(refusal(SPLIT, &body("%x"), 8).contains("no value orders the two"));
    }
}

/// `input` with `functions` at the start of its module.
fn with_functions(input: &str, functions: &str) -> String {
    input.replacen("func.func", &format!("{} func.func", functions.replace('\n', " ")), 1)
}

#[test]
fn a_race_through_a_callee_is_refused() {
    let callee = r#"func.func @set(%x: !T) {
      %h = "tf.VarHandleOp"() {shared_name = "a"} : () -> !V
      "tf.AssignVariableOp"(%h, %x) : (!V, !T) -> ()
      return
    }"#;
    let body = r#"func.call @set(%x) : (!T) -> ()
      %h = "tf.VarHandleOp"() {HOST, shared_name = "a"} : () -> !V
      "tf.ReadVariableOp"(%h) {HOST} : (!V) -> !T"#;
    let message = refusal(SPLIT, &with_functions(&cluster(body), callee), 9);
    assert!(message.contains("no value orders the two"), "{message}");
}

#[test]
fn the_module_that_infers_shapes_holds_the_functions_that_it_calls() {
    let functions = r#"func.func @inner() -> !D { %d = "tf.Make"() : () -> !D  return %d : !D }
      func.func @unrelated() { return }
      func.func @outer() -> !D { %d = call @inner() : () -> !D  return %d : !D }"#;
    let body = r#"%d = func.call @outer() {HOST} : () -> !D
      "tf.Device"(%d) : (!D) -> ()"#;
    let text = shape_module(&with_functions(&cluster(body), functions));
    let (ir, module) = parse(&text).unwrap();
    let names: Vec<_> =
        module.body(&ir).ops(&ir).filter_map(|op| op.attr(&ir, "sym_name")?.as_str(&ir)).collect();
    assert_eq!(names, ["host_func", "outer", "inner"]);
}

#[test]
fn a_variant_is_dynamic_unless_all_that_it_holds_has_a_shape() {
    let needs_shapes = |held: &str| {
        let ty = format!("tensor<!tf_type.variant{held}>");
        let body =
            format!(r#"%l = "tf.Host"() {{HOST}} : () -> {ty}  "tf.Device"(%l) : ({ty}) -> ()"#);
        !shape_module(&cluster(&body)).is_empty()
    };
    let cases =
        ["<!T>", "", "<!T, !D>", "<tensor<!tf_type.variant>>", "<tensor<!tf_type.variant<!T>>>"];
    assert_eq!(cases.map(needs_shapes), [false, true, true, true, false]);
}

#[test]
fn a_cluster_takes_its_hosts_from_its_nearest_module() {
    let inner = cluster(r#""tf.Host"() {HOST} : () -> ()"#);
    let outer = r#"module attributes {tf.devices = ["/job:outer/cpu:0"]} { module"#;
    let input = inner.replacen("module", outer, 1) + "}";
    for passes in [SPLIT, HEAD_AND_TAIL] {
        assert_eq!(sides(passes, &input), "[/task:0/device:CPU:0] Host [cluster]");
    }
}

#[test]
fn mapped_ops_run_on_every_host_or_change_nothing() {
    let mapped = |ty: &str, sharding: &str| {
        let body = format!(
            r#""tf.First"() {{HOST, _xla_map_outside_compilation}} : () -> ()
            %a = "tf.Make"() {{{sharding}}} : () -> {ty}
            %b:2 = "tf.Host"(%a) {{HOST, _xla_map_outside_compilation}} : ({ty}) -> ({ty}, {ty})
            "tf.Take"(%b#0, %b#1) : ({ty}, {ty}) -> ()"#
        );
        cluster_with(&placement(TOPOLOGY, &[0, 0, 0, 0, 1, 0, 0, 0]), &body)
    };
    let rows = r#"_XlaSharding = "rows""#;
    expect!["[/task:1/device:CPU:0] First receive Host send [/task:0/device:CPU:0] First receive Host send [cluster] Make XlaSpmdFullToShardShape exchange XlaSpmdShardToFullShape XlaSpmdShardToFullShape Take"].assert_eq(&sides(SPLIT, &mapped("tensor<4xf32>", rows)));
    for (ty, sharding, problem) in [
        ("tensor<*xf32>", rows, "must be ranked"),
        ("tensor<f32>", rows, "rank at least one"),
        ("tensor<?xf32>", rows, "known first dimension"),
        ("tensor<3xf32>", rows, "divisible by its 2 hosts"),
        ("tensor<4xf32>", "", "explicit sharding"),
    ] {
        let message = refusal(SPLIT, &mapped(ty, sharding), 9);
        assert!(message.contains(problem), "{message}");
    }
}
