//! The general transforms, on TensorFlow's ops.

use expect_test::expect;
use regionir::prelude::*;
use regionir::transforms::{prune, slots};
use regionir_tensorflow::tf;

use crate::support::{check, check_edit, parse};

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
    assert!(slots::add_slots(&mut ir, op, &[value]).is_err());
}

#[test]
fn an_added_slot_is_cast_where_types_differ() {
    let add = |ir: &mut Ir, module: ModuleOp| {
        let op = module.walk_of::<tf::WhileOp>(ir).next().unwrap();
        let value = op.operand_at(ir, 0);
        let float = ir.tensor_type(&[], ir.f32_type());
        slots::add_slots_with(ir, op, &[value], |_, _| float).unwrap();
        let wide = op.parent_region(ir).unwrap().arguments(ir).get(1).unwrap();
        slots::set_source(ir, op, Use { op: *op, index: 0 }, wide).unwrap();
        slots::set_source(ir, op, Use { op: *op, index: 2 }, wide).unwrap();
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
func.func @f(%a: !T, %v: tensor<!tf_type.resource>, %p: tensor<i1>) {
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
    "tf.Yield"(%p, %x) : (tensor<i1>, !T) -> ()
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
              func.func @f(%arg0: !T, %arg1: tensor<!tf_type.resource>, %arg2: tensor<i1>) {
                "tf.AssignVariableOp"(%arg1, %arg0) : (tensor<!tf_type.resource>, !T) -> ()
                %0 = "tf.MadeUp"() : () -> !T
                %1:2 = tf_device.replicate([%arg0, %arg0] as %arg3: !T) {n = 2 : i32} {
                  tf_device.return %arg3 : !T
                }
                %2 = tf_executor.graph {
                  %outputs, %control = tf_executor.island wraps "tf.Neg"(%arg0) : (!T) -> !T
                  tf_executor.fetch %outputs, %control : !T, !tf_executor.control
                }
                "tf.WhileRegion"() <{is_stateless = false}> ({
                  "tf.Yield"(%arg2) : (tensor<i1>) -> ()
                }, {
                  "tf.Yield"() : () -> ()
                }) : () -> ()
                return
              }
            }
        "#]],
    );
}

#[test]
fn calls_stay_if_they_mismatch_their_callees_or_say_where_to_run() {
    let input = r#"
func.func private @g(%x: !T, %dead: !T) -> !T { return %x : !T }
func.func @f(%a: !T, %u: tensor<*xi32>, %v: tensor<2xi32>, %s: tensor<!tf_type.string>) {
  %cast = "tf.PartitionedCall"(%u, %a) {f = @g, device = ""} : (tensor<*xi32>, !T) -> tensor<*xi32>
  %shape = "tf.PartitionedCall"(%v, %a) {f = @g} : (tensor<2xi32>, !T) -> !T
  %many:2 = "tf.PartitionedCall"(%a, %a) {f = @g} : (!T, !T) -> (!T, !T)
  %few = "tf.LegacyCall"(%a) {f = @g} : (!T) -> !T
  %placed = "tf.PartitionedCall"(%a, %a) {f = @g, device = "gpu"} : (!T, !T) -> !T
  %remote = "tf.RemoteCall"(%s, %a, %a) {f = @g} : (tensor<!tf_type.string>, !T, !T) -> !T
  "tf.Use"(%cast, %shape, %many#1, %few, %placed) : (tensor<*xi32>, !T, !T, !T, !T) -> ()
  return
}"#;
    check(
        "inline,sccp,remove-dead-values",
        input,
        expect![[r#"
        module {
          func.func private @g(%arg0: !T, %arg1: !T) -> !T {
            return %arg0 : !T
          }
          func.func @f(%arg0: !T, %arg1: tensor<*xi32>, %arg2: tensor<2xi32>, %arg3: tensor<!tf_type.string>) {
            %0 = "tf.Cast"(%arg1) <{Truncate = false}> : (tensor<*xi32>) -> !T
            %1 = "tf.Cast"(%0) <{Truncate = false}> : (!T) -> tensor<*xi32>
            %2 = "tf.PartitionedCall"(%arg2, %arg0) <{f = @g}> : (tensor<2xi32>, !T) -> !T
            %3:2 = "tf.PartitionedCall"(%arg0, %arg0) <{f = @g}> : (!T, !T) -> (!T, !T)
            %4 = "tf.LegacyCall"(%arg0) <{f = @g}> : (!T) -> !T
            %5 = "tf.PartitionedCall"(%arg0, %arg0) <{f = @g}> {device = "gpu"} : (!T, !T) -> !T
            %6 = "tf.RemoteCall"(%arg3, %arg0, %arg0) <{f = @g}> : (tensor<!tf_type.string>, !T, !T) -> !T
            "tf.Use"(%1, %2, %3#1, %4, %5) : (tensor<*xi32>, !T, !T, !T, !T) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn effects_on_lists_of_operands_and_by_attribute() {
    let input = r#"
func.func @f(%a: !T, %v: tensor<!tf_type.resource>, %w: tensor<!tf_type.resource>) {
  "tf.TPUExecuteAndUpdateVariables"(%a, %v, %w, %a) {device_var_updates_indices = [-1, 0]} : (!T, tensor<!tf_type.resource>, tensor<!tf_type.resource>, !T) -> ()
  "tf.XlaCallModule"() {function_list = []} : () -> ()
  "tf.XlaCallModule"() {function_list = [@f]} : () -> ()
  "tf.AssignVariableOp"() : () -> ()
  return
}"#;
    let (ir, module) = parse(input).unwrap();
    let ops: Vec<Op> = module.walk(&ir).skip(2).collect();
    let kinds_on = |index| {
        let effects = ops[0].own_effects(&ir).unwrap().into_iter();
        let target = ops[0].operand_at(&ir, index).into();
        effects
            .filter(|effect| effect.target == target)
            .map(|effect| effect.kind)
            .collect::<Vec<_>>()
    };
    let read = EffectKind::Read;
    let write = EffectKind::Write;
    assert_eq!([0, 1, 2].map(kinds_on), [vec![], vec![read], vec![read, write]]);
    assert!(ops[1].is_effect_free(&ir) && !ops[2].is_effect_free(&ir));
    assert_eq!(ops[3].own_effects(&ir), None);
}

#[test]
fn a_condition_keeps_forwarding_an_argument_that_is_constant() {
    let input = r#"
func.func @f() -> !T {
  %one = "tf.Const"() {value = dense<1> : !T} : () -> !T
  %r = "tf.WhileRegion"(%one) ({
  ^bb0(%x: !T):
    %p = "tf.Test"(%x) : (!T) -> tensor<i1>
    "tf.Yield"(%p, %x) : (tensor<i1>, !T) -> ()
  }, {
  ^bb0(%x: !T):
    "tf.Yield"(%x) : (!T) -> ()
  }) {is_stateless = false} : (!T) -> !T
  return %r : !T
}"#;
    check(
        "sccp",
        input,
        expect![[r#"
        module {
          func.func @f() -> !T {
            %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
            %1 = "tf.WhileRegion"(%0) <{is_stateless = false}> ({
            ^bb0(%arg0: !T):
              %2 = "tf.Test"(%0) : (!T) -> tensor<i1>
              "tf.Yield"(%2, %arg0) : (tensor<i1>, !T) -> ()
            }, {
            ^bb0(%arg0: !T):
              "tf.Yield"(%0) : (!T) -> ()
            }) : (!T) -> !T
            return %0 : !T
          }
        }
    "#]],
    );
}
