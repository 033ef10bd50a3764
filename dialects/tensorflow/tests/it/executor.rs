//! The syntax of `tf_executor` and `tf_device`.

use expect_test::expect;

use crate::support::{check, parse};

#[test]
fn every_node_reads_back() {
    let input = r#"
func.func @f(%a: !T, %p: tensor<i1>, %q: tensor<*xi1>) -> !T {
  %r = tf_executor.graph {
    %s:3 = tf_executor.NextIteration.Source : !T
    %e:2 = tf_executor.Enter %a, %s#2 frame "f" parallel_iterations 2 constant : !T
    %m:3 = tf_executor.Merge %e#0, %s#0, %e#1 : !T
    %l:2 = tf_executor.LoopCond %p : tensor<i1>
    %w:3 = tf_executor.Switch %m#0, %l#0 : !T
    %v:3 = tf_executor.Switch %a, %q : (!T, tensor<*xi1>) -> (!T, !T, !tf_executor.control)
    %n:3 = tf_executor._SwitchN %a, %a of 2 (%v#2) : !T {note}
    %i:2 = tf_executor.island(%n#2) wraps "tf.Neg"(%w#1) : (!T) -> !T
    %j = tf_executor.island {}
    tf_executor.NextIteration.Sink [%s#1] %i#0, %j : !T
    %x:2 = tf_executor.Exit %w#0 : !T
    %c = tf_executor.ControlTrigger %x#1, %j
    tf_executor.fetch %x#0, %c : !T, !tf_executor.control
  }
  return %r : !T
}"#;
    check(
        "",
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<i1>, %arg2: tensor<*xi1>) -> !T {
            %0 = tf_executor.graph {
              %1:3 = tf_executor.NextIteration.Source : !T
              %2:2 = tf_executor.Enter %arg0, %1#2 frame "f" parallel_iterations 2 constant : !T
              %3:3 = tf_executor.Merge %2#0, %1#0, %2#1 : !T
              %4:2 = tf_executor.LoopCond %arg1 : tensor<i1>
              %5:3 = tf_executor.Switch %3#0, %4#0 : !T
              %6:3 = tf_executor.Switch %arg0, %arg2 : (!T, tensor<*xi1>) -> (!T, !T, !tf_executor.control)
              %7:3 = tf_executor._SwitchN %arg0, %arg0 of 2 (%6#2) : !T {note}
              %outputs, %control = tf_executor.island(%7#2) wraps "tf.Neg"(%5#1) : (!T) -> !T
              %control_0 = tf_executor.island {
                tf_executor.yield
              }
              tf_executor.NextIteration.Sink[%1#1] %outputs, %control_0 : !T
              %8:2 = tf_executor.Exit %5#0 : !T
              %9 = tf_executor.ControlTrigger %8#1, %control_0
              tf_executor.fetch %8#0, %9 : !T, !tf_executor.control
            }
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn bad_ops_are_errors() {
    let bodies = [
        r#"tf_executor.graph { "tf.NoOp"() : () -> () }"#,
        "tf_executor.graph { %s:3 = tf_executor.NextIteration.Source : !T }",
        "tf_executor.graph { tf_executor._SwitchN %a, %a of 4000000000 : !T }",
        "tf_device.replicate([%a] as %x: !T) {n = 2 : i32} {}",
        "tf_device.replicate {n = 2000000000 : i32} { tf_device.return %a : !T }",
        r#""tf_device.cluster_func"() {func = @missing} : () -> ()"#,
    ];
    let error = |body| parse(&format!("func.func @f(%a: !T) {{ {body}\nreturn }}")).unwrap_err();
    expect![[r#"
        [
            "'tf.NoOp' op is unallowed directly inside a 'tf_executor.graph'",
            "'tf_executor.NextIteration.Source' op must have a token whose one user is a sink",
            "expected at most 65536 outputs",
            "expected 2 operands in brackets",
            "expected at most 65536 results",
            "'tf_device.cluster_func' op refers to an undefined function: @missing",
        ]
    "#]]
    .assert_debug_eq(&bodies.map(|body| error(body).message().to_owned()));
}
