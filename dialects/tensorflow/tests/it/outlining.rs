//! Constant sinking, and the outlining of clusters and launches.

use expect_test::expect;

use crate::support::check;

#[test]
fn constants_sink_and_nested_ops_are_outlined() {
    let input = r#"
func.func @_func(%a: !T) -> !T {
  %k = "tf.Const"() {value = dense<1> : !T} : () -> !T
  %r:2 = tf_device.replicate(%k as %y: !T, [%a, %a] as %x: !T) {n = 2 : i32} {
    %c = "tf_device.cluster"() ({
      %l = "tf_device.launch"() ({
        %s = "tf.AddV2"(%k, %x) : (!T, !T) -> !T
        tf_device.return %s : !T
      }) {device = "d"} : () -> !T
      tf_device.return %l : !T
    }) {policy = "p", _cluster_outlined_function_name = "named"} : () -> !T
    tf_device.return %c : !T
  }
  return %r#0 : !T
}"#;
    let passes = "func.func(tf-device-constant-sinking),\
                  tf-device-cluster-outlining,tf-device-launch-outlining";
    check(
        passes,
        input,
        expect![[r#"
            module {
              func.func @_func(%arg0: !T) -> !T {
                %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
                %1:2 = tf_device.replicate([%arg0, %arg0] as %arg1: !T, %0 as %arg2: !T) {n = 2 : i32} {
                  %2 = "tf_device.cluster_func"(%arg1) <{func = @named}> {policy = "p"} : (!T) -> !T
                  tf_device.return %2 : !T
                }
                return %1#0 : !T
              }
              func.func private @named(%arg0: !T) -> !T {
                %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
                %1 = "tf_device.launch_func"(%0, %arg0) <{device = "d", func = @_func_0}> : (!T, !T) -> !T
                return %1 : !T
              }
              func.func private @_func_0(%arg0: !T, %arg1: !T) -> !T {
                %0 = "tf.AddV2"(%arg0, %arg1) : (!T, !T) -> !T
                return %0 : !T
              }
            }
        "#]],
    );
}
