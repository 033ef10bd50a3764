//! `tf-stack-ops-decomposition`

use expect_test::{Expect, expect};

use super::{STACKS, call, check, check_refused, run};

/// Checks the lines that show where the stacks go.
#[track_caller]
fn check_outline(input: &str, expected: Expect) {
    let text =
        run(STACKS, input).replace(r#"config = "", config_proto = "", executor_type = "", "#, "");
    let text = text.replace("tensor<!tf_type.resource<tensor<", "!H<").replace("xi32>>>", ">");
    let words = ["func.func", "return", "@", "LocalVar", "push ", "pop "];
    let lines = text.lines().filter(|line| words.iter().any(|word| line.contains(word)));
    expected.assert_eq(&lines.map(|line| format!("{}\n", &line[2..])).collect::<String>());
}

#[test]
fn a_stack_of_matrices_becomes_slices_of_a_buffer() {
    let input = r#"
      func.func @main(%x: tensor<2x3xf32>) -> tensor<*xf32> {
        %n = const 5
        %s = "tf.StackV2"(%n) {elem_type = f32} : (!T) -> !S
        %same = "tf.Identity"(%s) : (!S) -> !S
        %p = "tf.StackPushV2"(%same, %x) : (!S, tensor<2x3xf32>) -> tensor<2x3xf32>
        %y = "tf.StackPopV2"(%s) : (!S) -> tensor<*xf32>
        close %s
        return %y : tensor<*xf32>
      }"#;
    check(
        STACKS,
        input,
        expect![[r#"
        module {
          func.func @main(%arg0: tensor<2x3xf32>) -> tensor<*xf32> {
            %0 = const 5
            %1 = const 0
            %2 = "tf.Cast"(%1) : (!T) -> tensor<f32>
            %3 = "tf.Const"() <{value = dense<[5, 2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
            %4 = "tf.BroadcastTo"(%2, %3) : (tensor<f32>, tensor<3xi32>) -> tensor<5x2x3xf32>
            %5 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<5x2x3xf32>>>
            %6 = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<1xi32>>>
            %7 = "tf.Const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
            "tf.AssignVariableOp"(%6, %7) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
            "tf.AssignVariableOp"(%5, %4) : (tensor<!tf_type.resource<tensor<5x2x3xf32>>>, tensor<5x2x3xf32>) -> ()
            %8 = "tf.ReadVariableOp"(%5) : (tensor<!tf_type.resource<tensor<5x2x3xf32>>>) -> tensor<5x2x3xf32>
            %9 = "tf.ReadVariableOp"(%6) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
            %10 = "tf.Const"() <{value = dense<[1, 2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
            %11 = "tf.Reshape"(%arg0, %10) : (tensor<2x3xf32>, tensor<3xi32>) -> tensor<1x2x3xf32>
            %12 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
            %13 = const 0
            %14 = "tf.ConcatV2"(%9, %12, %13) : (tensor<1xi32>, tensor<2xi32>, !T) -> tensor<3xi32>
            %15 = "tf.XlaDynamicUpdateSlice"(%8, %11, %14) : (tensor<5x2x3xf32>, tensor<1x2x3xf32>, tensor<3xi32>) -> tensor<5x2x3xf32>
            "tf.AssignVariableOp"(%5, %15) : (tensor<!tf_type.resource<tensor<5x2x3xf32>>>, tensor<5x2x3xf32>) -> ()
            %16 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
            %17 = "tf.AddV2"(%9, %16) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
            "tf.AssignVariableOp"(%6, %17) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
            %18 = "tf.ReadVariableOp"(%5) : (tensor<!tf_type.resource<tensor<5x2x3xf32>>>) -> tensor<5x2x3xf32>
            %19 = "tf.ReadVariableOp"(%6) : (tensor<!tf_type.resource<tensor<1xi32>>>) -> tensor<1xi32>
            %20 = "tf.Const"() <{value = dense<1> : tensor<1xi32>}> : () -> tensor<1xi32>
            %21 = "tf.Sub"(%19, %20) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
            %22 = "tf.Const"() <{value = dense<[1, 2, 3]> : tensor<3xi32>}> : () -> tensor<3xi32>
            %23 = "tf.Const"() <{value = dense<0> : tensor<2xi32>}> : () -> tensor<2xi32>
            %24 = const 0
            %25 = "tf.ConcatV2"(%21, %23, %24) : (tensor<1xi32>, tensor<2xi32>, !T) -> tensor<3xi32>
            %26 = "tf.Slice"(%18, %25, %22) : (tensor<5x2x3xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<1x2x3xf32>
            %27 = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
            %28 = "tf.Reshape"(%26, %27) : (tensor<1x2x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
            "tf.AssignVariableOp"(%6, %21) : (tensor<!tf_type.resource<tensor<1xi32>>>, tensor<1xi32>) -> ()
            %29 = "tf.Cast"(%28) <{Truncate = false}> : (tensor<2x3xf32>) -> tensor<*xf32>
            return %29 : tensor<*xf32>
          }
        }
    "#]],
    );
}

const PUT: &str = "@put(%s: !S, %x: !T) -> !S {\n%p = push %s, %x\nreturn %s : !S }";

fn main(body: &str) -> String {
    format!("func.func @main(%x: !T) {{\n%n = const 4\n%a = stack %n\n{body}\nreturn }}\n")
}

fn put(stack: &str) -> String {
    call("@put", &format!("{stack}, %x"), "(!S, !T) -> !S")
}

#[test]
fn a_private_callee_changes_in_place_and_a_public_one_is_copied() {
    let twice = main(&format!("%b = {}\n%c = {}", put("%a"), put("%b")));
    check_outline(
        &format!("{twice} func.func private {PUT}"),
        expect![[r#"
        func.func @main(%arg0: !T) {
          %4 = "tf.MlirLocalVarOp"() : () -> !H<4>
          %5 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %7 = "tf.StatefulPartitionedCall"(%4, %arg0, %5) <{f = @put}> : (!H<4>, !T, !H<1>) -> !H<4>
          %8 = "tf.StatefulPartitionedCall"(%4, %arg0, %5) <{f = @put}> : (!H<4>, !T, !H<1>) -> !H<4>
          return
        func.func private @put(%arg0: !H<4>, %arg1: !T, %arg2: !H<1>) -> !H<4> {
          return %arg0 : !H<4>
    "#]],
    );
    check_outline(
        &format!("{twice} func.func {PUT}"),
        expect![[r#"
        func.func @main(%arg0: !T) {
          %4 = "tf.MlirLocalVarOp"() : () -> !H<4>
          %5 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %7 = "tf.StatefulPartitionedCall"(%4, %arg0, %5) <{f = @put_stack_decomposed}> : (!H<4>, !T, !H<1>) -> !H<4>
          %8 = "tf.StatefulPartitionedCall"(%4, %arg0, %5) <{f = @put_stack_decomposed}> : (!H<4>, !T, !H<1>) -> !H<4>
          return
        func.func @put(%arg0: !S, %arg1: !T) -> !S {
          %0 = push %arg0, %arg1
          return %arg0 : !S
        func.func private @put_stack_decomposed(%arg0: !H<4>, %arg1: !T, %arg2: !H<1>) -> !H<4> {
          return %arg0 : !H<4>
    "#]],
    );
}

#[test]
fn a_callee_that_others_need_or_that_gets_other_buffers_is_copied() {
    let body = format!("%m = const 9\n%b = stack %m\n%c = {}\n%d = {}", put("%a"), put("%b"));
    let other = format!("func.func @other(%s: !S, %x: !T) {{ %r = {} return }}", put("%s"));
    check_outline(
        &format!("{} {other} func.func private {PUT}", main(&body)),
        expect![[r#"
        func.func @main(%arg0: !T) {
          %4 = "tf.MlirLocalVarOp"() : () -> !H<4>
          %5 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %11 = "tf.MlirLocalVarOp"() : () -> !H<9>
          %12 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %14 = "tf.StatefulPartitionedCall"(%4, %arg0, %5) <{f = @put_stack_decomposed}> : (!H<4>, !T, !H<1>) -> !H<4>
          %15 = "tf.StatefulPartitionedCall"(%11, %arg0, %12) <{f = @put_stack_decomposed_0}> : (!H<9>, !T, !H<1>) -> !H<9>
          return
        func.func @other(%arg0: !S, %arg1: !T) {
          %0 = "tf.StatefulPartitionedCall"(%arg0, %arg1) <{f = @put}> : (!S, !T) -> !S
          return
        func.func private @put(%arg0: !S, %arg1: !T) -> !S {
          %0 = push %arg0, %arg1
          return %arg0 : !S
        func.func private @put_stack_decomposed(%arg0: !H<4>, %arg1: !T, %arg2: !H<1>) -> !H<4> {
          return %arg0 : !H<4>
        func.func private @put_stack_decomposed_0(%arg0: !H<9>, %arg1: !T, %arg2: !H<1>) -> !H<9> {
          return %arg0 : !H<9>
    "#]],
    );
}

#[test]
fn sizes_follow_the_stacks_that_a_loop_swaps() {
    let body = r#"
      %b = stack %n
      %p = push %b, %x
      %r:3 = "tf.While"(%a, %b, %x) {cond = @cond, body = @body, is_stateless = false}
        : (!S, !S, !T) -> (!S, !S, !T)"#;
    let functions = "
      func.func private @cond(%a: !S, %b: !S, %x: !T) -> !T { return %x : !T }
      func.func private @body(%a: !S, %b: !S, %x: !T) -> (!S, !S, !T) {
        %p = push %a, %x
        return %b, %a, %x : !S, !S, !T
      }";
    check_outline(
        &(main(body) + functions),
        expect![[r#"
        func.func @main(%arg0: !T) {
          %4 = "tf.MlirLocalVarOp"() : () -> !H<4>
          %5 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %10 = "tf.MlirLocalVarOp"() : () -> !H<4>
          %11 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %20:5 = "tf.While"(%4, %10, %arg0, %5, %11) <{body = @body, cond = @cond, is_stateless = false}> : (!H<4>, !H<4>, !T, !H<1>, !H<1>) -> (!H<4>, !H<4>, !T, !H<1>, !H<1>)
          return
        func.func private @cond(%arg0: !H<4>, %arg1: !H<4>, %arg2: !T, %arg3: !H<1>, %arg4: !H<1>) -> !T {
          return %arg2 : !T
        func.func private @body(%arg0: !H<4>, %arg1: !H<4>, %arg2: !T, %arg3: !H<1>, %arg4: !H<1>) -> (!H<4>, !H<4>, !T, !H<1>, !H<1>) {
          return %arg1, %arg0, %arg2, %arg4, %arg3 : !H<4>, !H<4>, !T, !H<1>, !H<1>
    "#]],
    );
}

#[test]
fn a_recursive_branch_takes_its_stack_once() {
    let branch = r#"%r = "tf.If"(%x, %a, %x) {then_branch = @more, else_branch = @put, is_stateless = false} : (!T, !S, !T) -> !S"#;
    let more =
        format!("func.func private @more(%a: !S, %x: !T) -> !S {{\n{branch}\nreturn %a : !S }}");
    let input =
        format!("{} {more} func.func private {PUT}", main(&format!("{branch}\n%y = pop %r")));
    check_outline(
        &input,
        expect![[r#"
        func.func @main(%arg0: !T) {
          %4 = "tf.MlirLocalVarOp"() : () -> !H<4>
          %5 = "tf.MlirLocalVarOp"() : () -> !H<1>
          %7 = "tf.If"(%arg0, %4, %arg0, %5) <{else_branch = @put_stack_decomposed, is_stateless = false, then_branch = @more_stack_decomposed}> : (!T, !H<4>, !T, !H<1>) -> !H<4>
          return
        func.func private @more(%arg0: !S, %arg1: !T) -> !S {
          %0 = "tf.If"(%arg1, %arg0, %arg1) <{else_branch = @put, is_stateless = false, then_branch = @more}> : (!T, !S, !T) -> !S
          return %arg0 : !S
        func.func private @put(%arg0: !S, %arg1: !T) -> !S {
          %0 = push %arg0, %arg1
          return %arg0 : !S
        func.func private @more_stack_decomposed(%arg0: !H<4>, %arg1: !T, %arg2: !H<1>) -> !H<4> {
          %0 = "tf.If"(%arg1, %arg0, %arg1, %arg2) <{else_branch = @put_stack_decomposed, is_stateless = false, then_branch = @more_stack_decomposed}> : (!T, !H<4>, !T, !H<1>) -> !H<4>
          return %arg0 : !H<4>
        func.func private @put_stack_decomposed(%arg0: !H<4>, %arg1: !T, %arg2: !H<1>) -> !H<4> {
          return %arg0 : !H<4>
    "#]],
    );
}

#[test]
fn what_cannot_be_decomposed_is_refused() {
    let refuse = |body: &str, problem| {
        check_refused(STACKS, &format!("{} func.func private {PUT}", main(body)), problem);
    };
    let pushed = "%p = push %a, %x";
    refuse("%y = pop %a", "cannot infer element shape");
    refuse(&format!("{pushed}\n%b = stack %x\n%q = push %b, %x"), "unknown max element count");
    refuse(&format!("{pushed}\n%m = const -1\n%b = stack %m\n%q = push %b, %x"), "unknown max");
    refuse(&format!("{pushed}\nclose %a\n%y = pop %a"), "unknown stack");
    refuse(&format!("{pushed}\n\"tf.StackPopV2\"() : () -> ()"), "must have 1 operand");
    let unknown = r#"%u = "tf.Mystery"() : () -> !S"#;
    refuse(&format!("{unknown}\n%b = {}\n%c = {}", put("%a"), put("%u")), "unknown stack");
    let yields = r#"{ "tf.Yield"(%a) : (!S) -> () }"#;
    let region =
        format!(r#"%r = "tf.CaseRegion"(%x) ({yields}) {{is_stateless = false}} : (!T) -> !S"#);
    refuse(&format!("{pushed}\n{region}"), "canonicalized away");

    let case = r#"%r = "tf.Case"(%x, %a, %x) {branches = [@put], is_stateless = false} : (!T, !S, !T) -> !S"#;
    refuse(&format!("{pushed}\n{case}"), "not decomposed in");
    refuse("%r = call @put(%a, %x) : (!S, !T) -> !S", "not decomposed in");
}

#[test]
fn a_loop_must_return_a_stack_whose_size_is_known() {
    let body = r#"
      %p = push %a, %x
      %r:2 = "tf.While"(%a, %x) {cond = @cond, body = @body, is_stateless = false}
        : (!S, !T) -> (!S, !T)"#;
    let functions = r#"
      func.func private @cond(%a: !S, %x: !T) -> !T { return %x : !T }
      func.func private @body(%a: !S, %x: !T) -> (!S, !T) {
        %other = "tf.Mystery"() : () -> !S
        return %other, %x : !S, !T
      }"#;
    check_refused(STACKS, &(main(body) + functions), "returns an unknown stack");
}
