use expect_test::expect;

use crate::support::{check, check_error, run};

const PASS: &str = "tf-region-control-flow-to-functional";

#[test]
fn branches_share_one_list_of_captures_and_copy_constants() {
    let input = r#"
        func.func @f(%x: !T, %y: !T) -> !T {
          %k = "tf.Const"() {value = dense<1> : !T} : () -> !T
          %c = "tf.ToBool"(%x) : (!T) -> tensor<i1>
          %a = "tf.IfRegion"(%c) ({
            %b = "tf.CaseRegion"(%x) ({ "tf.Yield"(%k) : (!T) -> () }, { "tf.Yield"(%y) : (!T) -> () })
                {is_stateless = true} : (!T) -> !T loc("pick@f")
            "tf.Yield"(%b) : (!T) -> ()
          }, {
            "tf.Yield"(%y) : (!T) -> ()
          }) {is_stateless = false, _then_func_name = "f", lost} : (tensor<i1>) -> !T
          return %a : !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func private @tf.IfRegion_else(%arg0: !T, %arg1: !T) -> !T {
            return %arg1 : !T
          }
          func.func private @f_0(%arg0: !T, %arg1: !T) -> !T {
            %0 = "tf.Case"(%arg0, %arg1) <{branches = [@pick_branch0, @pick_branch1], is_stateless = true}> {_xla_propagate_compile_time_consts = true} : (!T, !T) -> !T
            return %0 : !T
          }
          func.func private @pick_branch1(%arg0: !T) -> !T {
            return %arg0 : !T
          }
          func.func private @pick_branch0(%arg0: !T) -> !T {
            %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
            return %0 : !T
          }
          func.func @f(%arg0: !T, %arg1: !T) -> !T {
            %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
            %1 = "tf.If"(%arg0, %arg0, %arg1) <{else_branch = @tf.IfRegion_else, is_stateless = false, then_branch = @f_0}> {_then_func_name = "f", _xla_propagate_compile_time_consts = true} : (!T, !T, !T) -> !T
            return %1 : !T
          }
        }
    "#]],
    );
}

/// A loop of two values whose regions call `@test` and `@step` on the arguments named.
fn calling_loop(first: &str, second: &str) -> String {
    format!(
        r#"func.func private @test(!T, !T) -> tensor<i1>
        func.func private @step(!T, !T) -> (!T, !T)
        func.func @f(%x: !T, %y: !T) -> !T {{
          %r:2 = "tf.WhileRegion"(%x, %y) ({{
          ^bb0(%a: !T, %b: !T):
            %c = func.call @test({first}, {second}) : (!T, !T) -> tensor<i1>
            "tf.Yield"(%c, %a, %b) : (tensor<i1>, !T, !T) -> ()
          }}, {{
          ^bb0(%a: !T, %b: !T):
            %n:2 = func.call @step({first}, {second}) : (!T, !T) -> (!T, !T)
            "tf.Yield"(%n#0, %n#1) : (!T, !T) -> ()
          }}) {{is_stateless = true}} : (!T, !T) -> (!T, !T)
          return %r#0 : !T
        }}"#
    )
}

#[test]
fn a_loop_reuses_callees_that_get_its_arguments_in_order() {
    check(
        PASS,
        &calling_loop("%a", "%b"),
        expect![[r#"
        module {
          func.func private @test(!T, !T) -> tensor<i1>
          func.func private @step(!T, !T) -> (!T, !T)
          func.func @f(%arg0: !T, %arg1: !T) -> !T {
            %0:2 = "tf.While"(%arg0, %arg1) <{body = @step, cond = @test, is_stateless = true, parallel_iterations = 10 : i64}> {_xla_propagate_compile_time_consts = true} : (!T, !T) -> (!T, !T)
            return %0#0 : !T
          }
        }
    "#]],
    );
    let permuted = run(PASS, &calling_loop("%b", "%a")).unwrap();
    assert!(permuted.contains("body = @tf.WhileRegion_body"), "{permuted}");
    assert!(permuted.contains("call @step(%arg1, %arg0)"), "{permuted}");
}

#[test]
fn a_loop_carries_what_it_captured() {
    check(
        PASS,
        &calling_loop("%a", "%y"),
        expect![[r#"
        module {
          func.func private @tf.WhileRegion_body(%arg0: !T, %arg1: !T, %arg2: !T) -> (!T, !T, !T) {
            %0:2 = call @step(%arg0, %arg2) : (!T, !T) -> (!T, !T)
            return %0#0, %0#1, %arg2 : !T, !T, !T
          }
          func.func private @tf.WhileRegion_cond(%arg0: !T, %arg1: !T, %arg2: !T) -> tensor<i1> {
            %0 = call @test(%arg0, %arg2) : (!T, !T) -> tensor<i1>
            return %0 : tensor<i1>
          }
          func.func private @test(!T, !T) -> tensor<i1>
          func.func private @step(!T, !T) -> (!T, !T)
          func.func @f(%arg0: !T, %arg1: !T) -> !T {
            %0:3 = "tf.While"(%arg0, %arg1, %arg1) <{body = @tf.WhileRegion_body, cond = @tf.WhileRegion_cond, is_stateless = true, parallel_iterations = 10 : i64}> {_xla_propagate_compile_time_consts = true} : (!T, !T, !T) -> (!T, !T, !T)
            return %0#0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn callees_are_not_reused_where_only_casts_make_the_types_fit() {
    let branch = r#"{
        %any = "tf.Cast"(%x) : (tensor<2xi32>) -> tensor<*xi32>
        %cast = "tf.Cast"(%any) : (tensor<*xi32>) -> tensor<SIZExi32>
        func.call @g(%cast) : (tensor<SIZExi32>) -> ()
        "tf.Yield"() : () -> () }"#;
    let input = format!(
        r#"func.func private @g(tensor<SIZExi32>)
        func.func @f(%c: tensor<i1>, %x: tensor<2xi32>) {{
          "tf.IfRegion"(%c) ({branch}, {branch}) {{is_stateless = true}} : (tensor<i1>) -> ()
          return
        }}"#
    );
    assert!(run(PASS, &input.replace("SIZE", "?")).unwrap().contains("then_branch = @g"));
    let output = run(PASS, &input.replace("SIZE", "3")).unwrap();
    assert!(output.contains("then_branch = @tf.IfRegion_then"), "{output}");
}

#[test]
fn a_cycle_of_casts_in_unreachable_code_ends() {
    let branch = r#"{ func.call @g(%a) : (!T) -> ()  "tf.Yield"() : () -> () }"#;
    let input = format!(
        r#"func.func private @g(!T)
        func.func @f(%c: tensor<i1>) {{
          return
        ^never:
          %a = "tf.Cast"(%b) : (!T) -> !T
          %b = "tf.Cast"(%d) : (!T) -> !T
          %d = "tf.Cast"(%b) : (!T) -> !T
          "tf.IfRegion"(%c) ({branch}, {branch}) {{is_stateless = true}} : (tensor<i1>) -> ()
          return
        }}"#
    );
    assert!(run(PASS, &input).unwrap().contains("then_branch = @g"));
}

#[test]
fn a_generator_may_capture_only_constants() {
    let input = r#"
        func.func private @g(!T) -> !T
        func.func @f(%x: !T) {
          %k = "tf.Const"() {value = dense<1> : !T} : () -> !T
          %a = "tf.GeneratorDatasetRegion"() ({ "tf.Yield"(%k) : (!T) -> () }, {
          ^bb0(%s: !T):
            %n = func.call @g(%s) : (!T) -> !T
            "tf.Yield"(%n) : (!T) -> ()
          }, {
          ^bb0(%s: !T):
            "tf.Yield"() : () -> ()
          }) {output_types = [i32], output_shapes = [#tf_type.shape<>], device = "lost",
              operandSegmentSizes = array<i32: 0, 0, 0>} : () -> tensor<!tf_type.variant>
          return
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func private @tf.GeneratorDatasetRegion_finalize(%arg0: !T) {
            return
          }
          func.func private @tf.GeneratorDatasetRegion_init() -> !T {
            %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
            return %0 : !T
          }
          func.func private @g(!T) -> !T
          func.func @f(%arg0: !T) {
            %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
            %1 = "tf.GeneratorDataset"() <{finalize_func = @tf.GeneratorDatasetRegion_finalize, init_func = @tf.GeneratorDatasetRegion_init, metadata = "", next_func = @g, operandSegmentSizes = array<i32: 0, 0, 0>, output_shapes = [#tf_type.shape<>], output_types = [i32]}> : () -> tensor<!tf_type.variant>
            return
          }
        }
    "#]],
    );
    check_error(
        PASS,
        &input.replace("(%k)", "(%x)"),
        expect![
            "'tf.GeneratorDatasetRegion' op failed to convert to functional form: it captures values"
        ],
    );
}

#[test]
fn only_tensors_can_be_passed_in() {
    let input = r#"
        func.func @f(%i: !T, %x: i32) {
          "tf.CaseRegion"(%i) ({
            %y = arith.addi %x, %x : i32
            "tf.Yield"() : () -> ()
          }) {is_stateless = true} : (!T) -> ()
          return
        }"#;
    check_error(
        PASS,
        input,
        expect![
            "'tf.CaseRegion' op failed to convert to functional form: it captures a non-tensor"
        ],
    );
}
