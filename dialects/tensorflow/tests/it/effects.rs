//! What passes may do with calls, references, files, placeholders and loops.

use crate::support::{parse, run};

/// Functions for `body` to call, and a function that runs it.
fn program(body: &str) -> String {
    let text = format!(
        r#"func.func private @pure(%x: !T) -> !T {{ %y = "tf.Neg"(%x) : (!T) -> !T  return %y : !T }}
        func.func private @divides(%x: !T) -> !T {{
          %y = "tf.Div"(%x, %x) : (!T, !T) -> !T
          return %y : !T
        }}
        func.func private @nested(%x: !T) -> !T {{ %y = call @pure(%x) : (!T) -> !T  return %y : !T }}
        func.func private @prints(%x: !T) -> !T {{ "tf.PrintV2"(%x) : (!T) -> ()  return %x : !T }}
        func.func private @recurses(%x: !T) -> !T {{
          %y = call @recurses(%x) : (!T) -> !T
          return %y : !T
        }}
        func.func private @spins(%x: !T) -> !T {{ cf.br ^again  ^again: cf.br ^again }}
        func.func private @external(!T) -> !T
        func.func private @kept(%x: !T) -> !T attributes {{tf._noinline = true}} {{ return %x : !T }}
        func.func @main(%x: !T, %p: tensor<i1>, %v: !V) {{ {body} return }}"#
    );
    text.replace("!V", "tensor<!tf_type.int32ref>")
}

/// How often `name` occurs in `@main` after `passes`.
fn count(passes: &str, body: &str, name: &str) -> usize {
    let output = run(passes, &program(body)).unwrap();
    output.split_once("@main").unwrap().1.matches(name).count()
}

/// How many of two equal ops `cse` leaves, if `between` stands between them.
fn twins(op: &str, between: &str) -> usize {
    let body = format!(r#"%a = {op}  {between}  %b = {op}  "tf.Use"(%a, %b) : (!T, !T) -> ()"#);
    count("cse", &body, op.split_once('(').unwrap().0)
}

#[test]
fn an_op_has_the_effects_of_the_functions_that_it_names() {
    for name in ["PartitionedCall", "LegacyCall", "SymbolicGradient", "MapDefun"] {
        let call = |callee| format!(r#""tf.{name}"(%x) {{f = @{callee}}} : (!T) -> !T"#);
        for callee in ["pure", "nested", "divides"] {
            assert_eq!(twins(&call(callee), ""), 1, "{name} of {callee}");
        }
        for callee in ["prints", "recurses", "spins", "external"] {
            assert_eq!(twins(&call(callee), ""), 2, "{name} of {callee}");
            assert_eq!(count("canonicalize", &call(callee), name), 1, "{name} of {callee}");
        }
    }
}

#[test]
fn an_unused_call_of_a_pure_function_goes() {
    let call = r#""tf.PartitionedCall"(%x) {f = @divides} : (!T) -> !T"#;
    assert_eq!(count("canonicalize", call, "PartitionedCall"), 0);
}

#[test]
fn a_callee_may_forbid_inlining() {
    let call = |callee| {
        format!(
            r#"%y = "tf.PartitionedCall"(%x) {{f = @{callee}}} : (!T) -> !T
               "tf.Use"(%y) : (!T) -> ()"#
        )
    };
    assert_eq!(count("inline", &call("kept"), "PartitionedCall"), 1);
    assert_eq!(count("inline", &call("pure"), "PartitionedCall"), 0);
    assert_eq!(count("inline", "%y = func.call @kept(%x) : (!T) -> !T", "@kept"), 1);
}

#[test]
fn reads_of_references_and_files_merge_only_with_no_write_between() {
    let assign = r#""tf.AssignAdd"(%v, %x) : (!V, !T) -> !V"#;
    let write = r#""tf.WriteFile"(%x, %x) : (!T, !T) -> ()"#;
    for (read, write) in [
        (r#""tf.Identity"(%v) : (!V) -> !T"#, assign),
        (r#""tf.LegacyCall"(%v) {f = @pure} : (!V) -> !T"#, assign),
        (r#""tfl.abs"(%v) : (!V) -> !T"#, assign),
        (r#""tf.ReadFile"(%x) : (!T) -> !T"#, write),
        (r#""tf.MatchingFiles"(%x) : (!T) -> !T"#, write),
    ] {
        assert_eq!((twins(read, ""), twins(read, write)), (1, 2), "{read}");
    }
}

#[test]
fn ops_with_hidden_state_never_merge() {
    for op in [
        r#""tf.Placeholder"() : () -> !T"#,
        r#""tf.PlaceholderWithDefault"(%x) : (!T) -> !T"#,
        r#""tf.TensorArraySizeV2"(%x, %x) : (!T, !T) -> !T"#,
        r#""tf.XlaCustomCallV2"(%x) {has_side_effect = true} : (!T) -> !T"#,
        r#""tf.XlaCallModule"(%x) {module = "stablehlo.custom_call @log"} : (!T) -> !T"#,
    ] {
        assert_eq!(twins(op, ""), 2, "{op}");
    }
    for op in [
        r#""tf.XlaCustomCallV2"(%x) {has_side_effect = false} : (!T) -> !T"#,
        r#""tf.XlaCallModule"(%x) {module = "stablehlo.add"} : (!T) -> !T"#,
    ] {
        assert_eq!(twins(op, ""), 1, "{op}");
    }
}

#[test]
fn an_idle_update_goes_only_if_it_really_is_stateless() {
    for (callee, left) in [("pure", 0), ("prints", 1), ("recurses", 1)] {
        let body = format!(
            r#"%r = "tf.WhileRegion"(%x) ({{ ^cond(%a: !T): "tf.Yield"(%p) : (tensor<i1>) -> () }}, {{
            ^body(%a: !T):
              %b = "tf.If"(%p, %a) {{then_branch = @pure, else_branch = @{callee}, is_stateless = true}}
                : (tensor<i1>, !T) -> !T
              "tf.Yield"(%b) : (!T) -> ()
            }}) {{is_stateless = true}} : (!T) -> !T"#
        );
        assert_eq!(count("func.func(tf-remove-unused-while-results)", &body, "tf.If"), left);
    }
}

#[test]
fn a_lite_loop_is_erased_only_if_it_never_starts() {
    for (flag, left) in [(false, 0), (true, 1)] {
        let body = format!(
            r#""tfl.while"() ({{
              %c = arith.constant dense<{flag}> : tensor<i1>
              "tfl.yield"(%c) : (tensor<i1>) -> ()
            }}, {{ "tfl.yield"() : () -> () }}) : () -> ()"#
        );
        assert_eq!(count("func.func(tfl-reduce-while)", &body, "tfl.while"), left);
    }
}

#[test]
fn a_read_of_a_reference_stays_where_it_is() {
    let read = r#"%y = "tf.Identity"(%v) : (!V) -> !T  "tf.Use"(%y) : (!T) -> ()"#;
    for pass in ["tf-stack-ops-decomposition", "tf-resource-op-lifting-for-main-function"] {
        assert_eq!(count(pass, read, "tf.Identity"), 1, "{pass}");
    }
    let product = r#"%w = "tf.Make"() : () -> tensor<2x2x!tf_type.f32ref>
        %m = "tf.MatMul"(%w, %w) : (tensor<2x2x!tf_type.f32ref>, tensor<2x2x!tf_type.f32ref>) -> tensor<2x2xf32>
        %b = "tf.Change"(%w) : (tensor<2x2x!tf_type.f32ref>) -> tensor<2xf32>
        %y = "tf.BiasAdd"(%m, %b) : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
        "tf.Use"(%y) : (tensor<2x2xf32>) -> ()"#;
    assert_eq!(count("func.func(tf-fused-kernel-matcher)", product, "_FusedMatMul"), 0);
}

#[test]
fn only_an_unknown_op_may_stand_in_for_a_terminator() {
    let ending_in =
        |name| parse(&format!(r#"func.func @f(%x: !T) {{ "{name}"(%x) : (!T) -> !T }}"#));
    for name in ["tf.Neg", "tfl.neg", "quantization.qcast"] {
        let error = ending_in(name).unwrap_err();
        assert_eq!(error.message(), format!("'{name}' op ends a block, but is not a terminator"));
    }
    assert!(ending_in("tf.MadeUp").is_ok());
    assert!(parse(r#""tf.NoOp"() : () -> ()"#).is_ok());
}

#[test]
fn a_launch_is_not_put_into_another() {
    let body = r#""tf.Use"(%x) {device = "/device:CPU:0"} : (!T) -> ()"#;
    let twice = "tf-device-cluster-formation,tf-device-cluster-formation";
    assert_eq!(count(twice, body, "tf_device.launch"), 1);
}

#[test]
fn a_replicate_keeps_its_types_when_a_launch_dissolves() {
    let body = r#"%r:2 = tf_device.replicate {n = 2 : i32} {
          %l = "tf_device.launch"() ({ tf_device.return %p : tensor<i1> }) {device = "d"} : () -> !T
          tf_device.return %l : !T
        }"#;
    assert_eq!(count("func.func(tf-launch-to-device-attribute)", body, "tf.Cast"), 1);
}

#[test]
fn a_sharper_type_gets_a_cast_where_it_would_not_fit() {
    let sources = [
        ("tf-stack-ops-decomposition", r#""tf.Identity"(%x) : (!T) -> !U"#),
        ("tf-remove-unused-arguments", r#""tf.LegacyCall"(%x) {f = @same} : (!T) -> !U"#),
        (
            "func.func(tf-launch-to-device-attribute)",
            r#""tf_device.launch"() ({ tf_device.return %x : !T }) {device = "d"} : () -> !U"#,
        ),
    ];
    let users = [
        r#""tf.If"(%p, %u) {then_branch = @f, else_branch = @f, is_stateless = true} : (tensor<i1>, !U) -> ()"#,
        r#""tf.CaseRegion"(%x) ({ "tf.Yield"(%u) : (!U) -> () }) {is_stateless = true} : (!T) -> tensor<3xi32>"#,
    ];
    for (pass, source) in sources {
        for user in users {
            let text = format!(
                "func.func private @same(%u: !U) -> !U {{ return %u : !U }}
                 func.func @f(%y: tensor<3xi32>) {{ return }}
                 func.func @main(%x: !T, %p: tensor<i1>) {{ %u = {source}  {user}  return }}"
            );
            let output = run(pass, &text.replace("!U", "tensor<*xi32>")).unwrap();
            assert_eq!(output.matches("tf.Cast").count(), 1, "{output}");
        }
    }
}

#[test]
fn the_memory_passes_know_that_two_handles_may_name_one_variable() {
    let input = r#"!handle = tensor<!tf_type.resource<tensor<f32>>>
        func.func @f(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
          %a = "tf.VarHandleOp"() {container = "", shared_name = "v"} : () -> !handle
          %b = "tf.VarHandleOp"() {container = "", shared_name = "v"} : () -> !handle
          "tf.AssignVariableOp"(%a, %x) : (!handle, tensor<f32>) -> ()
          "tf.AssignVariableOp"(%b, %y) : (!handle, tensor<f32>) -> ()
          %read = "tf.ReadVariableOp"(%a) : (!handle) -> tensor<f32>
          return %read : tensor<f32>
        }"#;
    let output = crate::support::run("store-to-load-forwarding,dead-store-elimination", input);
    let output = output.unwrap();
    assert_eq!(output.matches("tf.AssignVariableOp").count(), 2, "{output}");
    assert!(output.contains("tf.ReadVariableOp"), "{output}");
}
