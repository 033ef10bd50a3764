//! Each rule of the verifiers, broken alone.

use expect_test::{Expect, expect};

use crate::support::parse;

const CALLEES: &str = "
func.func private @id(!T) -> !T
func.func private @pair(!T) -> (!T, !T)
func.func private @float(tensor<f32>) -> !T
func.func private @any(tensor<*xi32>) -> tensor<*xi32>
func.func private @two(tensor<2xi32>) -> tensor<2xi32>";

/// Checks the error that each line of `bodies` gives. `!C` is a control, `!U` an unranked `!T`, and
/// `YES` a region that yields a flag.
#[track_caller]
fn check_errors(wrap: impl Fn(&str) -> String, bodies: &str, expected: Expect) {
    let message = |line: &str| {
        let body = wrap(line).replace("YES", r#""tf.Yield"(%p) : (tensor<i1>) -> ()"#);
        let text = format!(
            "func.func @f(%a: !T, %u: !U, %p: tensor<i1>, %v: tensor<2xi32>, %n: i32) {{ {body}\nreturn }}{CALLEES}"
        );
        let text = text.replace("!C", "!tf_executor.control").replace("!U", "tensor<*xi32>");
        format!("{}\n", parse(&text).map(drop).expect_err(line).message())
    };
    expected.assert_eq(&bodies.lines().skip(1).map(message).collect::<String>());
}

#[test]
fn nodes() {
    let bodies = r#"
"tf.NoOp"() : () -> ()
tf_executor.graph {}
tf_executor.yield
%c = tf_executor.island { tf_executor.fetch }
%c = tf_executor.island {} tf_executor.fetch %c, %a : !C, !T
%c = tf_executor.island {} %d = tf_executor.island { tf_executor.yield %c : !C }
%x:3 = tf_executor.Switch %a, %a : (!T, !T) -> (!T, !T, !C)
%x:3 = tf_executor.Switch %v, %p : (tensor<2xi32>, tensor<i1>) -> (!T, tensor<3xi32>, !C)
%x:2 = tf_executor.Exit %n : i32
%x:2 = tf_executor.Enter %a frame "f" : (!T) -> (tensor<f32>, !C)
%c = tf_executor.island {} %x:2 = tf_executor.Enter %a, %c frame "f" : (!T) -> (!T, !C)
%x:2 = tf_executor.LoopCond %a : !T
%x:2 = "tf_executor._SwitchN"(%a, %a) {num_outs = 2} : (!T, !T) -> (!T, !C)
%x:2 = "tf_executor._SwitchN"(%a, %p) {num_outs = 1} : (!T, tensor<i1>) -> (!T, !C)
%x:2 = "tf_executor._SwitchN"(%a, %a) {num_outs = 1} : (!T, !T) -> (tensor<!tf_type.int32ref>, !C)
tf_executor._SwitchN %a, %a of 4000000000 : !T
%x:3 = tf_executor.Merge %a, %n : (!T, i32) -> (!T, !T, !C)
%x:3 = tf_executor.Merge %a, %p : (!T, tensor<i1>) -> (!T, !T, !C)
%x:3 = tf_executor.Merge %a : (!T) -> (!T, tensor<i64>, !C)
%c = tf_executor.island {} %x:3 = tf_executor.Merge %c : (!C) -> (!T, !T, !C)
%s:3 = tf_executor.NextIteration.Source : !T
%s:3 = tf_executor.NextIteration.Source : !T tf_executor.NextIteration.Sink [%s#1] %u : !U"#;
    check_errors(
        |nodes| format!("tf_executor.graph {{ {nodes} }}"),
        bodies,
        expect![[r#"
        'tf.NoOp' op is unallowed directly inside a 'tf_executor.graph'
        'tf_executor.graph' op is unallowed directly inside a 'tf_executor.graph'
        'tf_executor.graph' op region #0 must end in 'tf_executor.fetch', but ends in 'tf_executor.yield'
        'tf_executor.island' op region #0 must end in 'tf_executor.yield', but ends in 'tf_executor.fetch'
        'tf_executor.fetch' op found non-control operand after a control operand
        'tf_executor.yield' op cannot yield a control
        'tf_executor.Switch' op operand #1 ('predicate') must be a tensor of i1, but is 'tensor<i32>'
        'tf_executor.Switch' op must have data that is broadcastable to result #1
        'tf_executor.Exit' op must have data that is broadcastable to result #0
        'tf_executor.Enter' op must have data that is broadcastable to result #0
        2 operands are given 1 types
        'tf_executor.LoopCond' op operand #0 ('input') must be a tensor of i1, but is 'tensor<i32>'
        'tf_executor._SwitchN' op must have 'num_outs' outputs, and at least one
        'tf_executor._SwitchN' op operand #1 ('index') must be a tensor of i32, but is 'tensor<i1>'
        'tf_executor._SwitchN' op cannot make the reference 'tensor<!tf_type.int32ref>' of 'tensor<i32>'
        expected at most 65536 outputs
        'tf_executor.Merge' op must have tensors as data, not 'i32'
        'tf_executor.Merge' op has data of 'tensor<i1>', which is not broadcastable to 'tensor<i32>'
        'tf_executor.Merge' op result #1 ('value_index') must be a tensor of i32, but is 'tensor<i64>'
        'tf_executor.Merge' op must have a data operand
        'tf_executor.NextIteration.Source' op must have a token whose one user is a sink
        'tf_executor.NextIteration.Sink' op must have an input of the type that its source gives
    "#]],
    );
}

#[test]
fn devices() {
    let bodies = r#"
tf_device.replicate([%a] as %x: !T) {n = 2 : i32} {}
tf_device.replicate {n = 2000000000 : i32} { tf_device.return %a : !T }
tf_device.replicate {n = 2 : i32, devices = {d = ["a", 1]}} {}
"tf_device.replicate"(%p) ({ ^b(%x: !T): tf_device.return }) {n = 2 : i32, operandSegmentSizes = array<i32: 0, 1>} : (tensor<i1>) -> ()
%x = "tf_device.parallel_execute"() ({ tf_device.return %u : !U }) : () -> !T
"tf_device.cluster_func"() {func = @missing} : () -> ()
"tf_device.made_up"() : () -> ()"#;
    check_errors(
        str::to_owned,
        bodies,
        expect![[r#"
        expected 2 operands in brackets
        expected at most 65536 results
        'tf_device.replicate' op must list 2 device names under each key of 'devices'
        'tf_device.replicate' op passes 'tensor<i1>' as value #0, where 'tensor<i32>' should be, from its operands to region #0
        'tf_device.parallel_execute' op passes 'tensor<*xi32>' as value #0, where 'tensor<i32>' should be, from region #0 to its results
        'tf_device.cluster_func' op refers to an undefined function: @missing
        'tf_device.made_up' op is not an op of the dialect 'tf_device'
    "#]],
    );
}

#[test]
fn branches_and_loops() {
    let bodies = r#"
%x = "tf.If"(%p, %n) {then_branch = @id, else_branch = @id, STATE} : (tensor<i1>, i32) -> !T
%x = "tf.If"(%p, %a) {then_branch = @id, else_branch = @missing, STATE} : (tensor<i1>, !T) -> !T
%x = "tf.If"(%p, %a) {then_branch = @id, else_branch = @pair, STATE} : (tensor<i1>, !T) -> !T
%x = "tf.If"(%p, %a) {then_branch = @float, else_branch = @id, STATE} : (tensor<i1>, !T) -> !T
%x = "tf.Case"(%a, %u) {branches = [@id, @any, @two], STATE} : (!T, !U) -> !U
"tf.Case"(%a) {branches = [], STATE} : (!T) -> ()
%x = "tf.Case"(%v, %a) {branches = [@id], STATE} : (tensor<2xi32>, !T) -> !T
"tf.CaseRegion"(%a) {STATE} : (!T) -> ()
%x = "tf.CaseRegion"(%a) ({ YES }) {STATE} : (!T) -> !T
%x = "tf.IfRegion"(%a) ({ YES }, { YES }) {STATE} : (!T) -> tensor<i1>
%x = "tf.While"(%a) {cond = @pair, body = @id, STATE} : (!T) -> !T
%x = "tf.While"(%a) {cond = @id, body = @id, parallel_iterations = 0, STATE} : (!T) -> !T
%x = "tf.While"(%a) {cond = @any, body = @any, STATE} : (!T) -> tensor<2xi32>
%x = "tf.While"(%u) {cond = @id, body = @two, shape_invariant, STATE} : (!U) -> !U
"tf.WhileRegion"() ({ "tf.Yield"() : () -> () }, { "tf.Yield"() : () -> () }) {STATE} : () -> ()
"tf.WhileRegion"() ({ YES }, { YES }) {STATE} : () -> ()
"tf.MadeUp"() ({ YES }) : () -> ()"#;
    check_errors(
        |ops| ops.replace("STATE", "is_stateless = true"),
        bodies,
        expect![[r#"
        'tf.If' op operand #1 ('inputs') must be a tensor of TensorFlow's element types, but is 'i32'
        'tf.If' op refers to an undefined function: @missing
        'tf.If' op has 2 branch #1 results, but 1 results
        'tf.If' op has 'tensor<f32>' as branch #0 argument #0, which is incompatible with 'tensor<i32>' as input
        'tf.Case' op has 'tensor<2xi32>' as branch #2 argument #0, which is incompatible with 'tensor<i32>' as argument of the earlier branches
        'tf.Case' op must have at least one branch
        'tf.Case' op must have a scalar index, not 'tensor<2xi32>'
        'tf.CaseRegion' op must have at least one region
        'tf.CaseRegion' op passes 'tensor<i1>' as value #0, where 'tensor<i32>' should be, from region #0 to its results
        'tf.IfRegion' op operand #0 ('condition') must be tensor<i1>, but is 'tensor<i32>'
        'tf.While' op must have a condition with exactly one result
        'tf.While' op must have 'parallel_iterations' of at least 1
        'tf.While' op has 'tensor<i32>' as input #0, which is incompatible with 'tensor<2xi32>' as result
        'tf.While' op has 'tensor<2xi32>' as body result #0, which is incompatible with 'tensor<i32>' as condition argument
        'tf.WhileRegion' op must have a condition that yields a tensor<i1> first
        'tf.WhileRegion' op has 0 results, but 1 body results
        'tf.Yield' op must stand directly in 'tf.CaseRegion' or 'tf.IfRegion' or 'tf.WhileRegion' or 'tf.GeneratorDatasetRegion'
    "#]],
    );
}

#[test]
fn calls() {
    let bodies = r#"
"tf.PartitionedCall"() {f = @id} : () -> ()
"tf.StatefulPartitionedCall"(%a) {f = @id} : (!T) -> ()
"tf.TPUPartitionedCall"(%a) {f = @id} : (!T) -> ()
"tf.LegacyCall"() {f = @missing} : () -> ()
"tf.RemoteCall"(%a) {f = @id} : (!T) -> ()
"tf.BatchFunction"() {f = @missing} : () -> ()
"tf.XlaCallModule"() {function_list = [@id, @missing]} : () -> ()
%x = "tf.GeneratorDataset"() {init_func = @a, next_func = @b, finalize_func = @c, output_types = [], output_shapes = []} : () -> tensor<!tf_type.variant>"#;
    check_errors(
        str::to_owned,
        bodies,
        expect![[r#"
        'tf.PartitionedCall' op has 0 arguments, but its callee takes 1
        'tf.StatefulPartitionedCall' op requires attribute 'config'
        'tf.TPUPartitionedCall' op has 0 arguments, but its callee takes 1
        'tf.LegacyCall' op refers to an undefined function: @missing
        'tf.RemoteCall' op operand #0 ('target') must be a tensor of strings, but is 'tensor<i32>'
        'tf.BatchFunction' op refers to an undefined function: @missing
        'tf.XlaCallModule' op refers to an undefined function: @missing
        'tf.GeneratorDataset' op must have at least one item in 'output_types'
    "#]],
    );
}
