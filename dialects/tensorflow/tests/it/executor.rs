//! The syntax of `tf_executor` and `tf_device`.

use expect_test::expect;

use crate::support::check;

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
                  %output, %token, %control = tf_executor.NextIteration.Source : !T
                  %output_0, %control_1 = tf_executor.Enter %arg0, %control frame "f" parallel_iterations 2 constant : !T
                  %output_2, %value_index, %control_3 = tf_executor.Merge %output_0, %output, %control_1 : !T
                  %output_4, %control_5 = tf_executor.LoopCond %arg1 : tensor<i1>
                  %falseOutput, %trueOutput, %control_6 = tf_executor.Switch %output_2, %output_4 : !T
                  %falseOutput_7, %trueOutput_8, %control_9 = tf_executor.Switch %arg0, %arg2 : (!T, tensor<*xi1>) -> (!T, !T, !tf_executor.control)
                  %outputs:2, %control_10 = tf_executor._SwitchN %arg0, %arg0 of 2 (%control_9) : !T {note}
                  %outputs_11, %control_12 = tf_executor.island(%control_10) wraps "tf.Neg"(%trueOutput) : (!T) -> !T
                  %control_13 = tf_executor.island {
                    tf_executor.yield
                  }
                  tf_executor.NextIteration.Sink[%token] %outputs_11, %control_13 : !T
                  %output_14, %control_15 = tf_executor.Exit %falseOutput : !T
                  %1 = tf_executor.ControlTrigger %control_15, %control_13
                  tf_executor.fetch %output_14, %1 : !T, !tf_executor.control
                }
                return %0 : !T
              }
            }
        "#]],
    );
}

#[test]
fn nodes_whose_types_have_no_custom_form_print_in_generic_form() {
    let input = r#"
func.func @f(%a: !T) {
  tf_executor.graph {
    %x:2 = "tf_executor.Exit"(%a) : (!T) -> (tensor<*xi32>, !tf_executor.control)
    %n:2 = "tf_executor._SwitchN"(%a, %x#0) {num_outs = 1} : (!T, tensor<*xi32>) -> (!T, !tf_executor.control)
  }
  return
}"#;
    check(
        "",
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T) {
            tf_executor.graph {
              %output, %control = "tf_executor.Exit"(%arg0) : (!T) -> (tensor<*xi32>, !tf_executor.control)
              %outputs, %control_0 = "tf_executor._SwitchN"(%arg0, %output) <{num_outs = 1 : i64}> : (!T, tensor<*xi32>) -> (!T, !tf_executor.control)
              tf_executor.fetch
            }
            return
          }
        }
    "#]],
    );
}

#[test]
fn inherent_attributes_become_properties() {
    let input = r#"
func.func @f(%a: !T) {
  %v = "tf.VarHandleOp"() {shared_name = "v", device = ""} : () -> tensor<!tf_type.resource<!T>>
  %m = "tf.MatMul"(%a, %a) <{transpose_a = true}> {transpose_b = false, T = i32} : (!T, !T) -> !T
  %u = "tf.MadeUp"() {transpose_b = false} : () -> !T
  %r = tf_device.remote_run "host" @f(%a) : (!T) -> !T
  tf_device.send %r "key" "host" : !T
  %s = tf_device.receive "key" "host" : !T
  return
}"#;
    check(
        "",
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T) {
            %0 = "tf.VarHandleOp"() <{container = "", shared_name = "v"}> {device = ""} : () -> tensor<!tf_type.resource<!T>>
            %1 = "tf.MatMul"(%arg0, %arg0) <{transpose_a = true, transpose_b = false}> {T = i32} : (!T, !T) -> !T
            %2 = "tf.MadeUp"() {transpose_b = false} : () -> !T
            %3 = tf_device.remote_run "host" @f(%arg0) : (!T) -> !T
            tf_device.send %3 "key" "host" : !T
            %4 = tf_device.receive "key" "host" : !T
            return
          }
        }
    "#]],
    );
}
