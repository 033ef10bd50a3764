//! IR in, IR out. `UPDATE_EXPECT=1 cargo test` rewrites the expectations.

use expect_test::{Expect, expect};
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::prune;
use regionir_tensorflow::tf;

/// Reads `text`, in which `!T` stands for a scalar tensor.
fn parse(text: &str) -> Result<(Ir, ModuleOp)> {
    let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
    let mut ir = Ir::new(&Context::new(dialects));
    let module = ir.parse(text.replace("!T", "tensor<i32>"))?;
    Ok((ir, module))
}

#[track_caller]
fn check_edit(input: &str, edit: impl FnOnce(&mut Ir, ModuleOp), expected: Expect) {
    let (mut ir, module) = parse(input).unwrap();
    edit(&mut ir, module);
    ir.check_integrity().unwrap();
    module.verify(&ir).unwrap();
    let text = module.display(&ir).to_string();
    let (other, reread) = parse(&text).unwrap();
    assert_eq!(reread.display(&other).to_string(), text);
    expected.assert_eq(&text.replace("tensor<i32>", "!T"));
}

#[track_caller]
fn check(passes: &str, input: &str, expected: Expect) {
    let known = pass::builtin().with(regionir_tensorflow::passes());
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &known).unwrap();
    check_edit(input, |ir, module| _ = pipeline.run(ir, module).unwrap(), expected);
}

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
            %0 = "tf.Const"() {value = dense<1> : !T} : () -> !T
            %1:2 = tf_device.replicate([%arg0, %arg0] as %arg1: !T, %0 as %arg2: !T) {n = 2 : i32} {
              %2 = "tf_device.cluster_func"(%arg1) <{func = @named}> {policy = "p"} : (!T) -> !T
              tf_device.return %2 : !T
            }
            return %1#0 : !T
          }
          func.func private @named(%arg0: !T) -> !T {
            %0 = "tf.Const"() {value = dense<1> : !T} : () -> !T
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

#[test]
fn only_a_pure_loop_that_captures_nothing_is_reduced() {
    let input = r#"
func.func @f(%a: !T) -> !T {
  %r:3 = "tfl.while"(%a, %a, %a) ({
  ^bb0(%x: !T, %y: !T, %z: !T):
    %more = tfl.less(%x, %x) : (!T, !T) -> tensor<i1>
    "tfl.yield"(%more) : (tensor<i1>) -> ()
  }, {
  ^bb0(%x: !T, %y: !T, %z: !T):
    %next = "tfl.abs"(%x) : (!T) -> !T
    %dead = tfl.pow %y, %x : !T
    %more = tfl.pow %next, %z : !T
    "tfl.yield"(%more, %dead, %z) : (!T, !T, !T) -> ()
  }) : (!T, !T, !T) -> (!T, !T, !T)
  return %r#0 : !T
}"#;
    for obstacle in ["tfl.pow %y, %a : !T", r#""tf.MadeUp"() : () -> !T"#] {
        let (mut ir, module) = parse(&input.replace("tfl.pow %y, %x : !T", obstacle)).unwrap();
        let before = module.display(&ir).to_string();
        regionir_tensorflow::passes::reduce_while(&mut ir, module).unwrap();
        assert_eq!(module.display(&ir).to_string(), before);
    }
    check(
        "func.func(tfl-reduce-while)",
        input,
        expect![[r#"
            module {
              func.func @f(%arg0: !T) -> !T {
                %0:2 = "tfl.while"(%arg0, %arg0) ({
                ^bb0(%arg1: !T, %arg2: !T):
                  %1 = tfl.less(%arg1, %arg1) : (!T, !T) -> tensor<i1>
                  "tfl.yield"(%1) : (tensor<i1>) -> ()
                }, {
                ^bb0(%arg1: !T, %arg2: !T):
                  %1 = "tfl.abs"(%arg1) : (!T) -> !T
                  %2 = tfl.pow %1, %arg2 : !T
                  "tfl.yield"(%2, %arg2) : (!T, !T) -> ()
                }) : (!T, !T) -> (!T, !T)
                return %0#0 : !T
              }
            }
        "#]],
    );
}

const FUNCTIONAL: &str = r#"
func.func private @cond(%x: !T, %y: !T) -> !T { return %x : !T }
func.func private @body(%x: !T, %y: !T) -> (!T, !T) {
  %z = "tf.Neg"(%y) : (!T) -> !T
  return %x, %z : !T, !T
}
func.func @f(%a: !T, %wide: tensor<*xi32>) -> !T {
  %r:2 = "tf.While"(%a, %a) {cond = @cond, body = @body, is_stateless = true} : (!T, !T) -> (!T, !T)
  return %r#0 : !T
}"#;

#[test]
fn slots_reach_into_the_functions_of_a_loop() {
    check(
        "remove-dead-values{canonicalize=false}",
        FUNCTIONAL,
        expect![[r#"
        module {
          func.func private @cond(%arg0: !T) -> !T {
            return %arg0 : !T
          }
          func.func private @body(%arg0: !T) -> !T {
            return %arg0 : !T
          }
          func.func @f(%arg0: !T, %arg1: tensor<*xi32>) -> !T {
            %0 = "tf.While"(%arg0) <{body = @body, cond = @cond, is_stateless = true}> : (!T) -> !T
            return %0 : !T
          }
        }
    "#]],
    );

    let (mut ir, module) = parse(&FUNCTIONAL.replace("private @cond", "@cond")).unwrap();
    assert!(!prune::dead_values(&mut ir, module));
    let op = module.walk_of::<tf::WhileOp>(&ir).next().unwrap();
    let value = op.operand_at(&ir, 0);
    assert!(prune::add_slots(&mut ir, op, &[value]).is_err());
}

#[test]
fn an_added_slot_is_cast_where_types_do_not_fit() {
    let add = |ir: &mut Ir, module: ModuleOp| {
        let op = module.walk_of::<tf::WhileOp>(ir).next().unwrap();
        let (value, float) = (op.operand_at(ir, 0), ir.tensor_type(&[], ir.f32_type()));
        prune::add_slots_with(ir, op, &[value], |_, _| float).unwrap();
        let wide = op.parent_region(ir).unwrap().arguments(ir).get(1).unwrap();
        prune::set_source(ir, op, Use { op: *op, index: 0 }, wide).unwrap();
        prune::set_source(ir, op, Use { op: *op, index: 2 }, wide).unwrap();
    };
    check_edit(
        FUNCTIONAL,
        add,
        expect![[r#"
        module {
          func.func private @cond(%arg0: !T, %arg1: !T, %arg2: tensor<f32>) -> !T {
            return %arg0 : !T
          }
          func.func private @body(%arg0: !T, %arg1: !T, %arg2: tensor<f32>) -> (!T, !T, tensor<f32>) {
            %0 = "tf.Neg"(%arg1) : (!T) -> !T
            return %arg0, %0, %arg2 : !T, !T, tensor<f32>
          }
          func.func @f(%arg0: !T, %arg1: tensor<*xi32>) -> !T {
            %0 = "tf.Cast"(%arg0) <{Truncate = false}> : (!T) -> tensor<f32>
            %1 = "tf.Cast"(%arg1) <{Truncate = false}> : (tensor<*xi32>) -> tensor<f32>
            %2:3 = "tf.While"(%arg1, %arg0, %1) <{body = @body, cond = @cond, is_stateless = true}> : (tensor<*xi32>, !T, tensor<f32>) -> (!T, !T, tensor<f32>)
            return %2#0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn pruning_respects_effects_and_pinned_slots() {
    let input = r#"
func.func @f(%a: !T, %v: tensor<!tf_type.resource>) {
  %read = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> !T
  %handle = "tf.VarHandleOp"() : () -> tensor<!tf_type.resource>
  "tf.AssignVariableOp"(%v, %a) : (tensor<!tf_type.resource>, !T) -> ()
  %unknown = "tf.MadeUp"() : () -> !T
  %r:2 = tf_device.replicate([%a, %a] as %x: !T) {n = 2 : i32} { tf_device.return %x : !T }
  %g = tf_executor.graph {
    %i:2 = tf_executor.island wraps "tf.Neg"(%a) : (!T) -> !T
    tf_executor.fetch %i#0, %i#1 : !T, !tf_executor.control
  }
  %w = "tf.WhileRegion"(%a) ({
  ^bb0(%x: !T):
    "tf.Yield"(%a, %x) : (!T, !T) -> ()
  }, {
  ^bb0(%x: !T):
    "tf.Yield"(%x) : (!T) -> ()
  }) {is_stateless = false} : (!T) -> !T
  return
}"#;
    check(
        "prune-dead-results",
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<!tf_type.resource>) {
            "tf.AssignVariableOp"(%arg1, %arg0) : (tensor<!tf_type.resource>, !T) -> ()
            %0 = "tf.MadeUp"() : () -> !T
            %1:2 = tf_device.replicate([%arg0, %arg0] as %arg2: !T) {n = 2 : i32} {
              tf_device.return %arg2 : !T
            }
            tf_executor.graph {
              %control = tf_executor.island {
                tf_executor.yield
              }
              tf_executor.fetch %control : !tf_executor.control
            }
            "tf.WhileRegion"() <{is_stateless = false}> ({
              "tf.Yield"(%arg0) : (!T) -> ()
            }, {
              "tf.Yield"() : () -> ()
            }) : () -> ()
            return
          }
        }
    "#]],
    );
}
