//! Outlining TPU islands into a nested module, and inlining them.

use expect_test::expect;

use crate::support::{check, check_error, run};

const OUTLINE: &str = "tf-executor-tpu-v1-island-outlining";
const INLINE: &str = "tf-executor-tpu-v1-island-inlining";

/// A function whose one island holds a TPU op with the attributes `attrs`.
fn tpu_function(header: &str, attrs: &str) -> String {
    format!(
        r#"func.func {header} {{
             tf_executor.graph {{
               %c = tf_executor.island {{
                 "tf.Work"(%x) {{_xla_compile_device_type = "TPU" {attrs}}} : (!T) -> ()
               }}
               tf_executor.fetch %c : !tf_executor.control
             }}
             return
           }}"#
    )
}

#[test]
fn callees_move_too_unless_the_outer_module_needs_them() {
    let input = tpu_function("@main(%x: !T)", ", z = @last, a = [@first]")
        + "func.func private @last() { return }
           func.func private @first() { func.call @shared() : () -> ()  return }
           func.func private @shared() { func.call @shared() : () -> ()  return }
           func.func @other() { func.call @shared() : () -> ()  return }";
    let input = format!("module @top attributes {{tf.note}} {{ {input} }}");
    check(
        OUTLINE,
        &input,
        expect![[r#"
        module @top attributes {tf.note} {
          func.func @main(%arg0: !T) {
            tf_executor.graph {
              %control = tf_executor.island wraps "tf.PartitionedCall"(%arg0) <{config = "", config_proto = "", executor_type = "", f = @_tpu_v1_compat_outlined::@_tpu_v1_compat_outlined_func0}> : (!T) -> ()
              tf_executor.fetch %control : !tf_executor.control
            }
            return
          }
          func.func private @shared() {
            call @shared() : () -> ()
            return
          }
          func.func @other() {
            call @shared() : () -> ()
            return
          }
          module @_tpu_v1_compat_outlined attributes {tf.note} {
            func.func nested @_tpu_v1_compat_outlined_func0(%arg0: !T) {
              "tf.Work"(%arg0) {_xla_compile_device_type = "TPU", a = [@first], z = @last} : (!T) -> ()
              return
            }
            func.func private @first() {
              call @shared() : () -> ()
              return
            }
            func.func private @last() {
              return
            }
            func.func private @shared() {
              call @shared() : () -> ()
              return
            }
          }
        }
    "#]],
    );
    check(
        &format!("{OUTLINE},{INLINE}"),
        &input,
        expect![[r#"
        module @top attributes {tf.note} {
          func.func @main(%arg0: !T) {
            tf_executor.graph {
              %control = tf_executor.island {
                "tf.Work"(%arg0) {_xla_compile_device_type = "TPU", a = [@first], z = @last} : (!T) -> ()
                tf_executor.yield
              }
              tf_executor.fetch %control : !tf_executor.control
            }
            return
          }
          func.func private @shared() {
            call @shared() : () -> ()
            return
          }
          func.func @other() {
            call @shared() : () -> ()
            return
          }
          func.func private @first() {
            call @shared() : () -> ()
            return
          }
          func.func private @last() {
            return
          }
        }
    "#]],
    );
}

#[test]
fn replicated_ops_and_marked_functions_stay() {
    let input = tpu_function("@replicated(%x: !T)", r#", _replication_info = "c""#)
        + &tpu_function("@marked(%x: !T) attributes {_skip_island_outlining = true}", "");
    let output = run(OUTLINE, &input).unwrap();
    assert!(!output.contains("PartitionedCall") && !output.contains("_skip"), "{output}");
    check_error(
        OUTLINE,
        &output,
        expect!["'builtin.module' op unexpected already present outlined module"],
    );
}

#[test]
fn an_island_may_call_its_own_function() {
    let input = tpu_function("@main(%x: !T)", ", f = @main");
    check(
        OUTLINE,
        &input,
        expect![[r#"
        module {
          module @_tpu_v1_compat_outlined {
            func.func nested @_tpu_v1_compat_outlined_func0(%arg0: !T) {
              "tf.Work"(%arg0) {_xla_compile_device_type = "TPU", f = @main} : (!T) -> ()
              return
            }
            func.func @main(%arg0: !T) {
              tf_executor.graph {
                %control = tf_executor.island wraps "tf.PartitionedCall"(%arg0) <{config = "", config_proto = "", executor_type = "", f = @_tpu_v1_compat_outlined_func0}> : (!T) -> ()
                tf_executor.fetch %control : !tf_executor.control
              }
              return
            }
          }
        }
    "#]],
    );
    check(
        &format!("{OUTLINE},{INLINE}"),
        &input,
        expect![[r#"
        module {
          func.func @main(%arg0: !T) {
            tf_executor.graph {
              %control = tf_executor.island {
                "tf.Work"(%arg0) {_xla_compile_device_type = "TPU", f = @main} : (!T) -> ()
                tf_executor.yield
              }
              tf_executor.fetch %control : !tf_executor.control
            }
            return
          }
        }
    "#]],
    );
}

#[test]
fn an_empty_module_gains_an_empty_one_and_loses_it() {
    check(
        OUTLINE,
        "",
        expect![[r#"
        module {
          module @_tpu_v1_compat_outlined {
          }
        }
    "#]],
    );
    assert_eq!(run(&format!("{OUTLINE},{INLINE},{INLINE}"), "").unwrap(), run("", "").unwrap());
}

/// A call with the attributes `attrs` of `callee`, which is outlined.
fn outlined(attrs: &str, callee: &str) -> String {
    format!(
        r#"func.func @main(%x: !T) -> tensor<*xi32> {{
             %y = "tf.PartitionedCall"(%x) {{f = @_tpu_v1_compat_outlined::@g {attrs}}} : (!T) -> tensor<*xi32>
             return %y : tensor<*xi32>
           }}
           module @_tpu_v1_compat_outlined {{ func.func nested @g(%x: tensor<*xi32>) -> !T {callee} }}"#
    )
}

#[test]
fn inlining_casts_and_fills_in_devices() {
    let callee = r#"{
        %y = "tf.None"(%x) : (tensor<*xi32>) -> !T
        "tf.Empty"() {device = ""} : () -> ()
        "tf.Old"() {device = "/cpu:1"} : () -> ()
        "tf.Part"() {device = "/task:3/job:*/device:GPU"} : () -> ()
        "tf.Bad"() {device = "nowhere"} : () -> ()
        return %y : !T
    }"#;
    check(
        INLINE,
        &outlined(r#", device = "/job:a/task:2/device:TPU:4""#, callee),
        expect![[r#"
        module {
          func.func @main(%arg0: !T) -> tensor<*xi32> {
            %0 = "tf.Cast"(%arg0) <{Truncate = false}> : (!T) -> tensor<*xi32>
            %1 = "tf.None"(%0) {device = "/job:a/task:2/device:TPU:4"} : (tensor<*xi32>) -> !T
            "tf.Empty"() {device = "/job:a/task:2/device:TPU:4"} : () -> ()
            "tf.Old"() {device = "/job:a/task:2/device:CPU:1"} : () -> ()
            "tf.Part"() {device = "/job:a/task:3/device:GPU:4"} : () -> ()
            "tf.Bad"() {device = "nowhere"} : () -> ()
            %2 = "tf.Cast"(%1) <{Truncate = false}> : (!T) -> tensor<*xi32>
            return %2 : tensor<*xi32>
          }
        }
    "#]],
    );
}

#[test]
fn some_callees_cannot_be_inlined() {
    let value = r#"%y = "tf.Make"() : () -> !T"#;
    let forbidden = format!("attributes {{tf._noinline = true}} {{ {value} return %y : !T }}");
    for callee in [forbidden, format!("{{ {value} cf.br ^end  ^end: return %y : !T }}")] {
        assert!(
            run(INLINE, &outlined("", &callee)).unwrap_err().message().contains("Failed to inline")
        );
    }
}

#[test]
fn a_recursive_outlined_function_stays_a_function() {
    let callee = r#"{
        %y = "tf.PartitionedCall"(%x) {f = @_tpu_v1_compat_outlined_g} : (tensor<*xi32>) -> !T
        return %y : !T
    }"#;
    check(
        INLINE,
        &outlined("", callee).replace("@g", "@_tpu_v1_compat_outlined_g"),
        expect![[r#"
        module {
          func.func @main(%arg0: !T) -> tensor<*xi32> {
            %0 = "tf.PartitionedCall"(%arg0) <{f = @_tpu_v1_compat_outlined_g}> : (!T) -> tensor<*xi32>
            return %0 : tensor<*xi32>
          }
          func.func nested @_tpu_v1_compat_outlined_g(%arg0: tensor<*xi32>) -> !T {
            %0 = "tf.PartitionedCall"(%arg0) <{f = @_tpu_v1_compat_outlined_g}> : (tensor<*xi32>) -> !T
            return %0 : !T
          }
        }
    "#]],
    );
}
