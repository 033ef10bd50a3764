use expect_test::expect;

use crate::support::{check, run};

const PASS: &str = "tf-remove-unused-arguments";

#[test]
fn one_sweep_removes_ignored_and_returned_arguments() {
    let input = r#"
        func.func private @leaf(%ignored: !T, %back: !T {t.a}, %used: !T {t.b}) -> (!T {t.c}, !T {t.d}, !T, !T) {
          %n = "tf.Neg"(%used) : (!T) -> !T
          return %back, %n, %back, %used : !T, !T, !T, !T
        }
        func.func private @middle(%handed: !T, %x: !T, %y: !T) -> (!T, !T) {
          %r:4 = call @leaf(%handed, %x, %y) : (!T, !T, !T) -> (!T, !T, !T, !T)
          %s:4 = "tf.PartitionedCall"(%x, %r#0, %r#3) {f = @leaf} : (!T, !T, !T) -> (!T, !T, !T, !T)
          return %s#1, %s#2 : !T, !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func private @leaf(%arg0: !T {t.b}) -> (!T {t.d}) {
            %0 = "tf.Neg"(%arg0) : (!T) -> !T
            return %0 : !T
          }
          func.func private @middle(%arg0: !T, %arg1: !T, %arg2: !T) -> (!T, !T) {
            %0 = call @leaf(%arg2) : (!T) -> !T
            %1 = "tf.PartitionedCall"(%arg2) <{f = @leaf}> : (!T) -> !T
            return %1, %arg1 : !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn a_function_that_others_see_stays() {
    let input = r#"
        func.func @open(%x: !T) { return }
        func.func private @declared(!T)
        func.func private @branch(%x: !T) { return }
        func.func private @case(%x: !T) { return }
        func.func private @launched(%x: !T) { return }
        func.func private @noted(%x: !T) { return }
        func.func @f(%x: !T) {
          "tf.If"(%x, %x) {then_branch = @branch, else_branch = @declared, is_stateless = true} : (!T, !T) -> ()
          "tf.Case"(%x, %x) {branches = [@case], is_stateless = true} : (!T, !T) -> ()
          "tf_device.launch_func"(%x) {device = "d", func = @launched} : (!T) -> ()
          call @open(%x) {note = @noted} : (!T) -> ()
          return
        }"#;
    assert_eq!(run(PASS, input).unwrap(), run("", input).unwrap());
}

#[test]
fn with_two_exits_a_returned_argument_stays() {
    let input = r#"
        func.func private @f(%x: !T, %y: !T) -> (!T, !T) {
          "tf.Stop"() : () -> ()
        ^one:
          return %x, %x : !T, !T
        ^two:
          return %x, %y : !T, !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func private @f(%arg0: !T, %arg1: !T) -> !T {
            "tf.Stop"() : () -> ()
          ^bb1:  // no predecessors
            return %arg0 : !T
          ^bb2:  // no predecessors
            return %arg1 : !T
          }
        }
    "#]],
    );
}

#[test]
fn a_user_that_needs_the_type_of_the_result_gets_a_cast() {
    let input = r#"
        func.func private @same(%x: !T) -> !T { return %x : !T }
        func.func @f(%x: tensor<*xi32>) -> !T {
          %r = "tf.PartitionedCall"(%x) {f = @same} : (tensor<*xi32>) -> !T
          "tf.Use"(%r) : (!T) -> ()
          return %r : !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func private @same() {
            return
          }
          func.func @f(%arg0: tensor<*xi32>) -> !T {
            %0 = "tf.Cast"(%arg0) <{Truncate = false}> : (tensor<*xi32>) -> !T
            "tf.PartitionedCall"() <{f = @same}> : () -> ()
            "tf.Use"(%arg0) : (tensor<*xi32>) -> ()
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn a_remote_call_is_bypassed_by_the_right_operand() {
    let input = r#"
        func.func private @second(%a: !T, %b: !T) -> !T { return %b : !T }
        func.func @f(%where: tensor<!tf_type.string>, %a: !T, %b: !T) -> !T {
          %r = "tf.RemoteCall"(%where, %a, %b) {f = @second} : (tensor<!tf_type.string>, !T, !T) -> !T
          return %r : !T
        }"#;
    let output = run(PASS, input).unwrap();
    assert!(output.contains(r#""tf.RemoteCall"(%arg0) "#), "{output}");
    assert!(output.contains("return %arg2 :"), "{output}");
}

#[test]
fn the_attributes_of_a_call_go_with_their_positions() {
    let input = r#"
        func.func private @g(%ignored: !T, %used: !T) -> (!T, !T) {
          %n = "tf.Neg"(%used) : (!T) -> !T
          return %used, %n : !T, !T
        }
        func.func @f(%x: !T) -> !T {
          %r:2 = "tf.PartitionedCall"(%x, %x)
            {f = @g, arg_attrs = [{t.a}, {t.b}], res_attrs = [{t.c}, {t.d}]} : (!T, !T) -> (!T, !T)
          return %r#1 : !T
        }"#;
    let output = run(PASS, input).unwrap();
    assert!(output.contains("<{arg_attrs = [{t.b}], f = @g, res_attrs = [{t.d}]}>"), "{output}");
}
