use expect_test::expect;

use crate::support::{check, check_error, run};

const PASS: &str = "tfl-while-loop-outline";

const CAPTURING: &str = r#"
    func.func private @tfl.while_body()
    func.func @f(%x: !T, %y: !T, %s: tensor<!tf_type.string>) -> !T {
      %k = arith.constant dense<1> : !T
      %r:3 = "tfl.while"(%x, %s, %y) ({
      ^bb0(%a: tensor<*xi32>, %b: tensor<*x!tf_type.string>):
        %c = tfl.less(%a, %x) : (tensor<*xi32>, !T) -> tensor<i1>
        "tfl.yield"(%c) : (tensor<i1>) -> ()
      }, {
      ^bb0(%a: tensor<*xi32>, %b: tensor<*x!tf_type.string>):
        %n = "tf.Mix"(%a, %k, %y) : (tensor<*xi32>, !T, !T) -> !T
        "tfl.yield"(%n, %s) : (!T, tensor<!tf_type.string>) -> ()
      }) : (!T, tensor<!tf_type.string>, !T) -> (!T, tensor<!tf_type.string>, !T)
      return %r#0 : !T
    }"#;

#[test]
fn captures_become_operands_and_yields_are_cast() {
    check(
        PASS,
        CAPTURING,
        expect![[r#"
        module {
          func.func private @tfl.while_body()
          func.func @f(%arg0: !T, %arg1: !T, %arg2: tensor<!tf_type.string>) -> !T {
            %cst = arith.constant dense<1> : !T
            %0:5 = "tfl.while"(%arg0, %arg2, %arg1, %arg0, %arg2) ({
            ^bb0(%arg3: tensor<*xi32>, %arg4: tensor<*x!tf_type.string>):
              %1 = func.call @tfl.while_cond(%arg3, %arg4, %arg1, %arg0, %arg2) : (tensor<*xi32>, tensor<*x!tf_type.string>, !T, !T, tensor<!tf_type.string>) -> tensor<i1>
              "tfl.yield"(%1) : (tensor<i1>) -> ()
            }, {
            ^bb0(%arg3: tensor<*xi32>, %arg4: tensor<*x!tf_type.string>):
              %1:5 = func.call @tfl.while_body_0(%arg3, %arg4, %arg1, %arg0, %arg2) : (tensor<*xi32>, tensor<*x!tf_type.string>, !T, !T, tensor<!tf_type.string>) -> (tensor<*xi32>, tensor<*x!tf_type.string>, !T, !T, tensor<!tf_type.string>)
              "tfl.yield"(%1#0, %1#1, %1#2, %1#3, %1#4) : (tensor<*xi32>, tensor<*x!tf_type.string>, !T, !T, tensor<!tf_type.string>) -> ()
            }) : (!T, tensor<!tf_type.string>, !T, !T, tensor<!tf_type.string>) -> (!T, tensor<!tf_type.string>, !T, !T, tensor<!tf_type.string>)
            return %0#0 : !T
          }
          func.func private @tfl.while_cond(%arg0: tensor<*xi32>, %arg1: tensor<*x!tf_type.string>, %arg2: !T, %arg3: !T, %arg4: tensor<!tf_type.string>) -> tensor<i1> {
            %0 = tfl.less(%arg0, %arg3) : (tensor<*xi32>, !T) -> tensor<i1>
            return %0 : tensor<i1>
          }
          func.func private @tfl.while_body_0(%arg0: tensor<*xi32>, %arg1: tensor<*x!tf_type.string>, %arg2: !T, %arg3: !T, %arg4: tensor<!tf_type.string>) -> (tensor<*xi32>, tensor<*x!tf_type.string>, !T, !T, tensor<!tf_type.string>) {
            %cst = arith.constant dense<1> : !T
            %0 = "tf.Mix"(%arg0, %cst, %arg2) : (tensor<*xi32>, !T, !T) -> !T
            %1 = "tfl.cast"(%0) : (!T) -> tensor<*xi32>
            %2 = "tf.Cast"(%arg4) <{Truncate = false}> : (tensor<!tf_type.string>) -> tensor<*x!tf_type.string>
            return %1, %2, %arg2, %arg3, %arg4 : tensor<*xi32>, tensor<*x!tf_type.string>, !T, !T, tensor<!tf_type.string>
          }
        }
    "#]],
    );
}

#[test]
fn a_second_run_changes_nothing() {
    assert_eq!(run(&format!("{PASS},{PASS}"), CAPTURING).unwrap(), run(PASS, CAPTURING).unwrap());
}

const UNEVEN: &str = r#"
    func.func @f(%x: !T) {
      %r = "tfl.while"(%x) ({
      ^bb0(%a: tensor<*xi32>):
        %c = "tf.Test"() : () -> tensor<i1>
        "tfl.yield"(%c) : (tensor<i1>) -> ()
      }, {
      ^bb0(%a: !T):
        func.call @f(%a) : (!T) -> ()
        "tfl.yield"(%a) : (!T) -> ()
      }) : (!T) -> !T loc("loop")
      return
    }"#;

#[test]
fn a_body_with_other_argument_types_casts_them_back() {
    check(
        PASS,
        UNEVEN,
        expect![[r#"
        module {
          func.func @f(%arg0: !T) {
            %0 = "tfl.while"(%arg0) ({
            ^bb0(%arg1: tensor<*xi32>):
              %1 = func.call @loop_cond(%arg1) : (tensor<*xi32>) -> tensor<i1>
              "tfl.yield"(%1) : (tensor<i1>) -> ()
            }, {
            ^bb0(%arg1: tensor<*xi32>):
              %1 = func.call @loop_body(%arg1) : (tensor<*xi32>) -> tensor<*xi32>
              "tfl.yield"(%1) : (tensor<*xi32>) -> ()
            }) : (!T) -> !T
            return
          }
          func.func private @loop_cond(%arg0: tensor<*xi32>) -> tensor<i1> {
            %0 = "tf.Test"() : () -> tensor<i1>
            return %0 : tensor<i1>
          }
          func.func private @loop_body(%arg0: tensor<*xi32>) -> tensor<*xi32> {
            %0 = "tfl.cast"(%arg0) : (tensor<*xi32>) -> !T
            call @f(%0) : (!T) -> ()
            %1 = "tfl.cast"(%0) : (!T) -> tensor<*xi32>
            return %1 : tensor<*xi32>
          }
        }
    "#]],
    );
}

#[test]
fn a_body_must_yield_each_value() {
    let input = UNEVEN.replace(r#""tfl.yield"(%a) : (!T)"#, r#""tfl.yield"() : ()"#);
    check_error(
        PASS,
        &input,
        expect!["'tfl.while' op must take and yield a value for each argument"],
    );
}
