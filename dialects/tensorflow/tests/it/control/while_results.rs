use std::fmt::Write;

use expect_test::expect;

use crate::support::{check, run};

const PASS: &str = "func.func(tf-remove-unused-while-results)";

#[test]
fn idle_and_unchanging_slots_go() {
    let input = r#"
        func.func @f(%x: !T, %y: !T) -> (!T, !T) {
          %r:5 = "tf.WhileRegion"(%x, %x, %x, %y, %y) ({
          ^bb0(%tested: !T, %idle: !T, %loud: !T, %same: !T, %reset: !T):
            %c = "tf.Less"(%tested, %same) : (!T, !T) -> tensor<i1>
            "tf.Yield"(%c) : (tensor<i1>) -> ()
          }, {
          ^bb0(%tested: !T, %idle: !T, %loud: !T, %same: !T, %reset: !T):
            %k = "tf.Const"() {value = dense<3> : !T} : () -> !T
            %a = "tf.AddV2"(%k, %tested) : (!T, !T) -> !T
            %fed = "tf.Neg"(%reset) : (!T) -> !T
            %b = "tf.Sub"(%idle, %fed) : (!T, !T) -> !T
            %c = "tf.Loud"(%loud) : (!T) -> !T
            %d:2 = "tf.IdentityN"(%a, %same) : (!T, !T) -> (!T, !T)
            "tf.Yield"(%a, %b, %c, %d#1, %y) : (!T, !T, !T, !T, !T) -> ()
          }) {is_stateless = false} : (!T, !T, !T, !T, !T) -> (!T, !T, !T, !T, !T)
          return %r#3, %r#4 : !T, !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: !T) -> (!T, !T) {
            %0 = "tf.Const"() <{value = dense<3> : !T}> : () -> !T
            %1:2 = "tf.WhileRegion"(%arg0, %arg0) <{is_stateless = false}> ({
            ^bb0(%arg2: !T, %arg3: !T):
              %2 = "tf.Less"(%arg2, %arg1) : (!T, !T) -> tensor<i1>
              "tf.Yield"(%2) : (tensor<i1>) -> ()
            }, {
            ^bb0(%arg2: !T, %arg3: !T):
              %2 = "tf.AddV2"(%arg2, %0) : (!T, !T) -> !T
              %3 = "tf.Loud"(%arg3) : (!T) -> !T
              "tf.Yield"(%2, %3) : (!T, !T) -> ()
            }) : (!T, !T) -> (!T, !T)
            return %arg1, %arg1 : !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn a_condition_goes_on_forwarding_the_slots_that_stay() {
    let input = r#"
        func.func @f(%x: !T, %any: tensor<*xi32>) -> (tensor<*xi32>, !T) {
          %r:3 = "tf.WhileRegion"(%x, %x, %any) ({
          ^bb0(%a: !T, %b: !T, %c: !T):
            %more = "tf.Less"(%a, %b) : (!T, !T) -> tensor<i1>
            "tf.Yield"(%more, %a, %b, %c) : (tensor<i1>, !T, !T, !T) -> ()
          }, {
          ^bb0(%a: !T, %b: !T, %c: !T):
            %next = "tf.Neg"(%c) : (!T) -> !T
            "tf.Yield"(%a, %b, %next) : (!T, !T, !T) -> ()
          }) {is_stateless = false} : (!T, !T, tensor<*xi32>) -> (tensor<*xi32>, !T, !T)
          return %r#0, %r#1 : tensor<*xi32>, !T
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<*xi32>) -> (tensor<*xi32>, !T) {
            %0 = "tf.Cast"(%arg1) <{Truncate = false}> : (tensor<*xi32>) -> !T
            %1:2 = "tf.WhileRegion"(%arg0, %0) <{is_stateless = false}> ({
            ^bb0(%arg2: !T, %arg3: !T):
              %2 = "tf.Less"(%arg0, %arg0) : (!T, !T) -> tensor<i1>
              "tf.Yield"(%2, %arg2, %arg3) : (tensor<i1>, !T, !T) -> ()
            }, {
            ^bb0(%arg2: !T, %arg3: !T):
              %2 = "tf.Neg"(%arg3) : (!T) -> !T
              "tf.Yield"(%arg0, %2) : (!T, !T) -> ()
            }) : (!T, !T) -> (tensor<*xi32>, !T)
            return %1#0, %arg0 : tensor<*xi32>, !T
          }
        }
    "#]],
    );
}

/// Each slot is free only once the next has gone, so a pass over the loop for each would take
/// minutes.
#[test]
fn a_long_chain_of_slots_goes_at_once() {
    const COUNT: usize = 10_000;
    let list = |item: &dyn Fn(usize) -> String| (0..COUNT).map(item).collect::<Vec<_>>().join(", ");
    let types = list(&|_| "!T".into());
    let arguments = list(&|k| format!("%a{k}: !T"));
    let mut steps = String::new();
    for k in 0..COUNT {
        writeln!(steps, r#"%n{k} = "tf.Neg"(%a{}) : (!T) -> !T"#, k.saturating_sub(1)).unwrap();
    }
    let input = format!(
        r#"func.func @f(%x: !T, %c: tensor<i1>) -> !T {{
          %r:{COUNT} = "tf.WhileRegion"({}) ({{
          ^bb0({arguments}): "tf.Yield"(%c) : (tensor<i1>) -> ()
          }}, {{
          ^bb0({arguments}): {steps} "tf.Yield"({}) : ({types}) -> ()
          }}) {{is_stateless = false}} : ({types}) -> ({types})
          return %r#0 : !T
        }}"#,
        list(&|_| "%x".into()),
        list(&|k| format!("%n{k}")),
    );
    assert_eq!(run(PASS, &input).unwrap().matches("tf.Neg").count(), 1);
}
