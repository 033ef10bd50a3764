//! The programs that TensorFlow's resource lifting gets wrong.

use expect_test::expect;

use super::{CLUSTERS, MAIN, call, check, check_refused, check_unchanged};

/// A function that runs `body` in a cluster, after `before`.
fn cluster(before: &str, body: &str) -> String {
    format!(
        r#"func.func @f(%h: !R, %x: !T) -> !T {{
             {before}
             %r = "tf_device.cluster"() ({{
               {body}
               tf_device.return %y : !T
             }}) : () -> !T
             return %r : !T
           }}"#
    )
}

#[test]
fn a_read_is_not_forwarded_past_an_update() {
    check_unchanged(CLUSTERS, &cluster("", "assign %h, %x\nadd_to %h, %x\n%y = read %h"));
}

#[test]
fn an_assign_that_something_sees_stays() {
    let body = r#"
      assign %h, %x
      %shape = "tf.VariableShape"(%h) : (!R) -> tensor<?xi32>
      %y = read %h
      %z = add %y, %y
      assign %h, %z"#;
    check(
        CLUSTERS,
        &cluster("", body),
        expect![[r#"
        module {
          func.func @f(%arg0: !R, %arg1: !T) -> !T {
            %0 = "tf_device.cluster"() ({
              assign %arg0, %arg1
              %1 = "tf.VariableShape"(%arg0) : (!R) -> tensor<?xi32>
              %2 = add %arg1, %arg1
              assign %arg0, %2
              tf_device.return %arg1 : !T
            }) : () -> !T
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn an_if_on_three_resources_stores_each_value_in_its_own() {
    let input = r#"
      func.func @main(%flag: !B, %a: !R, %idle: !R, %c: !R) {
        "tf.If"(%flag, %a, %idle, %c) {then_branch = @set, else_branch = @skip, is_stateless = false}
          : (!B, !R, !R, !R) -> ()
        return
      }
      func.func private @set(%a: !R, %idle: !R, %c: !R) {
        %one = const 1
        %three = const 3
        assign %a, %one
        assign %c, %three
        return
      }
      func.func private @skip(%a: !R, %idle: !R, %c: !R) { return }"#;
    check(
        MAIN,
        input,
        expect![[r#"
        module {
          func.func @main(%arg0: !B, %arg1: !R, %arg2: !R, %arg3: !R) {
            %0 = read %arg1
            %1 = read %arg3
            %2:2 = "tf.If"(%arg0, %0, %1) <{else_branch = @skip, is_stateless = false, then_branch = @set}> : (!B, !T, !T) -> (!T, !T)
            assign %arg3, %2#1
            assign %arg1, %2#0
            return
          }
          func.func private @set(%arg0: !T, %arg1: !T) -> (!T, !T) {
            %0 = const 1
            %1 = const 3
            return %0, %1 : !T, !T
          }
          func.func private @skip(%arg0: !T, %arg1: !T) -> (!T, !T) {
            return %arg0, %arg1 : !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn two_handles_of_one_variable_keep_their_order() {
    let body = "assign %a, %x\nassign %b, %x\n%y = read %a";
    for handles in [
        "%a = var \"v\"\n%b = var \"v\"",
        "%a = var \"v\"\n%b = \"tf.Identity\"(%a) : (!R) -> !R",
        "%a = var \"v\"\n%b = \"tf.Mystery\"() : () -> !R",
        "%a = \"tf.MlirLocalVarOp\"() : () -> !R\n%b = \"tf.Identity\"(%a) : (!R) -> !R",
    ] {
        check_unchanged(CLUSTERS, &cluster(handles, body));
    }
}

#[test]
fn an_access_in_a_region_that_is_not_lifted_holds_the_others_back() {
    let launch = r#""tf_device.launch"() ({
        assign %h, %x
        tf_device.return
      }) {device = "d"} : () -> ()"#;
    check_unchanged(CLUSTERS, &cluster("", &format!("{launch}\n%y = read %h")));
}

#[test]
fn a_callee_may_find_the_variable_by_name() {
    let reset = "func.func private @reset(%x: !T) {\n%v = var \"v\"\nassign %v, %x\nreturn }";
    let body = "assign %v, %x\nfunc.call @reset(%x) : (!T) -> ()\n%y = read %v";
    check_unchanged(CLUSTERS, &(cluster("%v = var \"v\"", body) + reset));

    let peek = "func.func private @peek(%h: !R, %x: !T) -> !T {
          %v = var \"v\"
          assign %h, %x
          %y = read %v
          return %y : !T
        }";
    let body = format!("%y = {}", call("@peek", "%v, %x", "(!R, !T) -> !T"));
    check_unchanged(CLUSTERS, &(cluster("%v = var \"v\"", &body) + peek));
}

#[test]
fn one_handle_may_be_passed_twice_through_several_calls() {
    let ty = "(!R, !R, !T) -> !T";
    let functions = format!(
        "func.func private @outer(%p: !R, %q: !R, %x: !T) -> !T {{
           %y = {}
           return %y : !T
         }}
         func.func private @inner(%p: !R, %q: !R, %x: !T) -> !T {{
           assign %p, %x
           %y = read %q
           return %y : !T
         }}",
        call("@inner", "%p, %q, %x", ty)
    );
    let body = format!("%y = {}", call("@outer", "%h, %h, %x", ty));
    check_unchanged(CLUSTERS, &(cluster("", &body) + &functions));
}

#[test]
fn an_assign_that_a_condition_makes_through_a_call_is_not_lost() {
    let body = format!(
        r#"%y = "tf.WhileRegion"(%x) ({{
           ^bb0(%i: !T):
             %go = {}
             "tf.Yield"(%go) : (!B) -> ()
           }}, {{
           ^bb0(%i: !T):
             "tf.Yield"(%i) : (!T) -> ()
           }}) {{is_stateless = false}} : (!T) -> !T"#,
        call("@test", "%h, %i", "(!R, !T) -> !B")
    );
    let test = r#"func.func private @test(%h: !R, %i: !T) -> !B {
          assign %h, %i
          %go = "tf.Less"(%i, %i) : (!T, !T) -> !B
          return %go : !B
        }"#;
    check_refused(CLUSTERS, &(cluster("", &body) + test), "write in loop condition");
}

#[test]
fn a_handle_that_a_cluster_makes_cannot_replace_its_result() {
    let input = r#"
      func.func @f() -> !R {
        %r = "tf_device.cluster"() ({
          %v = var "v"
          tf_device.return %v : !R
        }) : () -> !R
        return %r : !R
      }"#;
    check_refused(CLUSTERS, input, "not tied to the same capture");
}

#[test]
fn a_variable_that_takes_several_shapes_stays() {
    let assign = |size| {
        format!(
            r#"{{ %v = "tf.Make"() : () -> tensor<{size}xi32>
                 "tf.AssignVariableOp"(%h, %v) : (!S, tensor<{size}xi32>) -> ()
                 "tf.Yield"() : () -> () }}"#
        )
    };
    let two = assign(2);
    let three = assign(3);
    let branch =
        format!(r#""tf.IfRegion"(%c) ({two}, {three}) {{is_stateless = false}} : (!B) -> ()"#);
    check_unchanged(MAIN, &format!("func.func @main(%c: !B, %h: !S) {{ {branch} return }}"));
}
