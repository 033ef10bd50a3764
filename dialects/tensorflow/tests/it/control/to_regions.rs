use expect_test::expect;

use crate::support::{check, check_error, run};

const PASS: &str = "tf-functional-control-flow-to-regions";
const FORWARDING: &str = "tf-functional-control-flow-to-regions{allow-passthrough-args=true}";

#[test]
fn branches_capture_their_inputs_and_keep_private_attributes() {
    let input = r#"
        func.func private @any(tensor<*xi32>) -> tensor<*xi32>
        func.func private @exact(!T) -> !T
        func.func @f(%x: !T) -> !T {
          %a = "tf.If"(%x, %x) {then_branch = @any, else_branch = @exact, is_stateless = true,
              device = "d", _else_func_name = "kept", lost} : (!T, !T) -> !T
          %b = "tf.Case"(%x, %a) {branches = [@exact, @any], is_stateless = false, _kept} : (!T, !T) -> !T
          return %b : !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func private @any(tensor<*xi32>) -> tensor<*xi32>
          func.func private @exact(!T) -> !T
          func.func @f(%arg0: !T) -> !T {
            %0 = "tf.ToBool"(%arg0) {_else_func_name = "kept", device = "d"} : (!T) -> tensor<i1>
            %1 = "tf.IfRegion"(%0) <{_else_func_name = "kept", _then_func_name = "any", is_stateless = true}> ({
              %3 = "tf.Cast"(%arg0) <{Truncate = false}> : (!T) -> tensor<*xi32>
              %4 = func.call @any(%3) : (tensor<*xi32>) -> tensor<*xi32>
              "tf.Yield"(%4) : (tensor<*xi32>) -> ()
            }, {
              %3 = func.call @exact(%arg0) : (!T) -> !T
              "tf.Yield"(%3) : (!T) -> ()
            }) {device = "d"} : (tensor<i1>) -> !T
            %2 = "tf.CaseRegion"(%arg0) <{is_stateless = false}> ({
              %3 = func.call @exact(%1) : (!T) -> !T
              "tf.Yield"(%3) : (!T) -> ()
            }, {
              %3 = "tf.Cast"(%1) <{Truncate = false}> : (!T) -> tensor<*xi32>
              %4 = func.call @any(%3) : (tensor<*xi32>) -> tensor<*xi32>
              "tf.Yield"(%4) : (tensor<*xi32>) -> ()
            }) {_kept} : (!T) -> !T
            return %2 : !T
          }
        }
    "#]],
    );
}

#[test]
fn a_loop_takes_the_types_of_its_functions_and_may_forward_them() {
    let input = r#"
        func.func private @test(tensor<*xi32>) -> !T
        func.func private @step(!T) -> !T
        func.func @f(%x: !T) -> !T {
          %a = "tf.While"(%x) {cond = @test, body = @step, is_stateless = true, shape_invariant} : (!T) -> !T
          return %a : !T
        }"#;
    check(
        FORWARDING,
        input,
        expect![[r#"
        module {
          func.func private @test(tensor<*xi32>) -> !T
          func.func private @step(!T) -> !T
          func.func @f(%arg0: !T) -> !T {
            %0 = "tf.WhileRegion"(%arg0) <{is_stateless = true, parallel_iterations = 10 : i64, shape_invariant}> ({
            ^bb0(%arg1: tensor<*xi32>):
              %1 = func.call @test(%arg1) : (tensor<*xi32>) -> !T
              %2 = "tf.ToBool"(%1) : (!T) -> tensor<i1>
              "tf.Yield"(%2, %arg1) : (tensor<i1>, tensor<*xi32>) -> ()
            }, {
            ^bb0(%arg1: !T):
              %1 = func.call @step(%arg1) : (!T) -> !T
              "tf.Yield"(%1) : (!T) -> ()
            }) : (!T) -> !T
            return %0 : !T
          }
        }
    "#]],
    );
    assert!(run(PASS, input).unwrap().contains(r#""tf.Yield"(%2) : (tensor<i1>)"#));
}

#[test]
fn a_generator_is_converted_only_with_the_option() {
    let input = r#"
        func.func private @g(!T) -> !T
        func.func @f(%x: !T) {
          %a = "tf.GeneratorDataset"(%x) {init_func = @g, next_func = @g, finalize_func = @g,
              output_types = [i32], output_shapes = [#tf_type.shape<>],
              operandSegmentSizes = array<i32: 1, 0, 0>} : (!T) -> tensor<!tf_type.variant>
          return
        }"#;
    assert_eq!(run(PASS, input).unwrap(), run("", input).unwrap());
    check(
        FORWARDING,
        input,
        expect![[r#"
        module {
          func.func private @g(!T) -> !T
          func.func @f(%arg0: !T) {
            %0 = "tf.GeneratorDatasetRegion"(%arg0) <{metadata = "", operandSegmentSizes = array<i32: 1, 0, 0>, output_shapes = [#tf_type.shape<>], output_types = [i32]}> ({
            ^bb0(%arg1: !T):
              %1 = func.call @g(%arg1) : (!T) -> !T
              "tf.Yield"(%1) : (!T) -> ()
            }, {
            ^bb0(%arg1: !T):
              %1 = func.call @g(%arg1) : (!T) -> !T
              "tf.Yield"(%1) : (!T) -> ()
            }, {
            ^bb0(%arg1: !T):
              %1 = func.call @g(%arg1) : (!T) -> !T
              "tf.Yield"(%1) : (!T) -> ()
            }) : (!T) -> tensor<!tf_type.variant>
            return
          }
        }
    "#]],
    );
    check_error(
        FORWARDING,
        &input.replace("next_func = @g", "next_func = @h"),
        expect!["'tf.GeneratorDataset' op failed to convert to region form: it cannot call @h"],
    );
}
