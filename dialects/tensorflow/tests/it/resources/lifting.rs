//! What resource lifting makes of each kind of op.

use expect_test::expect;

use super::{CLUSTERS, MAIN, call, check, check_refused, check_unchanged, run};

#[test]
fn a_cluster_gives_up_its_nested_loops_and_branches() {
    let input = r#"
      func.func @f(%c: !B, %x: !T, %sum: !R, %step: !R, %last: !R) {
        "tf_device.cluster"() ({
          %same = "tf.WhileRegion"(%sum) ({
          ^bb0(%h: !R):
            %s = read %h
            %go = "tf.Less"(%s, %x) : (!T, !T) -> !B
            "tf.Yield"(%go) : (!B) -> ()
          }, {
          ^bb0(%h: !R):
            "tf.IfRegion"(%c) ({
              %d = read %step
              %s = read %h
              %t = add %s, %d
              assign %h, %t
              "tf.Yield"() : () -> ()
            }, {
              "tf.Yield"() : () -> ()
            }) {is_stateless = false} : (!B) -> ()
            %id = "tf.Identity"(%h) : (!R) -> !R
            "tf.Yield"(%id) : (!R) -> ()
          }) {is_stateless = false} : (!R) -> !R
          %r = read %same
          "tf.AssignVariableOp"(%last, %r) {device = "d", note} : (!R, !T) -> ()
          tf_device.return
        }) : () -> ()
        return
      }"#;
    check(
        CLUSTERS,
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !B, %arg1: !T, %arg2: !R, %arg3: !R, %arg4: !R) {
            %0 = read %arg2
            %1 = read %arg3
            %2:2 = "tf_device.cluster"() ({
              %3 = "tf.WhileRegion"(%0) <{is_stateless = false}> ({
              ^bb0(%arg5: !T):
                %4 = "tf.Less"(%arg5, %arg1) : (!T, !T) -> !B
                "tf.Yield"(%4) : (!B) -> ()
              }, {
              ^bb0(%arg5: !T):
                %4 = "tf.IfRegion"(%arg0) <{is_stateless = false}> ({
                  %5 = add %arg5, %1
                  "tf.Yield"(%5) : (!T) -> ()
                }, {
                  "tf.Yield"(%arg5) : (!T) -> ()
                }) : (!B) -> !T
                "tf.Yield"(%4) : (!T) -> ()
              }) : (!T) -> !T
              tf_device.return %3, %3 : !T, !T
            }) : () -> (!T, !T)
            "tf.AssignVariableOp"(%arg2, %2#0) <{validate_shape = false}> : (!R, !T) -> ()
            "tf.AssignVariableOp"(%arg4, %2#1) <{validate_shape = false}> {note} : (!R, !T) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn a_loop_carries_values_instead_of_handles() {
    let input = r#"
      func.func @main(%a: !R, %idle: !R, %b: !R, %c: !R) {
        %r:4 = "tf.While"(%a, %idle, %b, %c) {cond = @cond, body = @body, is_stateless = false}
          : (!R, !R, !R, !R) -> (!R, !R, !R, !R)
        return
      }
      func.func private @cond(%a: !R, %idle: !R, %b: !R, %c: !R) -> !T {
        %go = read %b
        return %go : !T
      }
      func.func private @body(%a: !R, %idle: !R, %b: !R, %c: !R) -> (!R, !R, !R, !R) {
        %x = read %a
        %y = read %c
        assign %c, %x
        assign %a, %y
        return %a, %idle, %b, %c : !R, !R, !R, !R
      }"#;
    check(
        MAIN,
        input,
        expect![[r#"
        module {
          func.func @main(%arg0: !R, %arg1: !R, %arg2: !R, %arg3: !R) {
            %0 = read %arg0
            %1 = read %arg3
            %2 = read %arg2
            %3:3 = "tf.While"(%0, %2, %1) <{body = @body, cond = @cond, is_stateless = false}> : (!T, !T, !T) -> (!T, !T, !T)
            assign %arg3, %3#2
            assign %arg0, %3#0
            return
          }
          func.func private @cond(%arg0: !T, %arg1: !T, %arg2: !T) -> !T {
            return %arg1 : !T
          }
          func.func private @body(%arg0: !T, %arg1: !T, %arg2: !T) -> (!T, !T, !T) {
            return %arg2, %arg1, %arg0 : !T, !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn calls_share_one_lifted_copy() {
    let ty = "(!R, !R, !T) -> !R";
    let input = format!(
        r#"
      func.func @main(%a: !R, %b: !R, %x: !T) {{
        %same = {}
        %again = {}
        return
      }}
      func.func private @set(%p: !R, %q: !R, %x: !T) -> !R {{
        %old = read %p
        assign %q, %old
        assign %p, %x
        return %p : !R
      }}"#,
        call("@set", "%a, %b, %x", ty),
        call("@set", "%b, %same, %x", ty)
    );
    check(
        MAIN,
        &input,
        expect![[r#"
        module {
          func.func @main(%arg0: !R, %arg1: !R, %arg2: !T) {
            %0 = read %arg0
            %1 = read %arg1
            %2:2 = "tf.StatefulPartitionedCall"(%0, %1, %arg2) <{config = "", config_proto = "", executor_type = "", f = @set_resource_lifted}> : (!T, !T, !T) -> (!T, !T)
            %3:2 = "tf.StatefulPartitionedCall"(%2#0, %2#1, %arg2) <{config = "", config_proto = "", executor_type = "", f = @set_resource_lifted}> : (!T, !T, !T) -> (!T, !T)
            assign %arg0, %3#0
            assign %arg1, %3#1
            return
          }
          func.func private @set(%arg0: !R, %arg1: !R, %arg2: !T) -> !R {
            %0 = read %arg0
            assign %arg1, %0
            assign %arg0, %arg2
            return %arg0 : !R
          }
          func.func private @set_resource_lifted(%arg0: !T, %arg1: !T, %arg2: !T) -> (!T, !T) {
            return %arg0, %arg2 : !T, !T
          }
        }
    "#]],
    );
}

#[test]
fn shared_branches_are_copied() {
    let case =
        r#""tf.Case"(%i, %h) {branches = [@bump, @bump], is_stateless = false} : (!T, !R) -> ()"#;
    let input = format!(
        "func.func @main(%i: !T, %h: !R) {{
           {case}
           call @bump(%h) : (!R) -> ()
           return
         }}
         func.func private @bump(%h: !R) {{
           %x = read %h
           %y = add %x, %x
           assign %h, %y
           return
         }}"
    );
    check(
        MAIN,
        &input,
        expect![[r#"
        module {
          func.func @main(%arg0: !T, %arg1: !R) {
            %0 = read %arg1
            %1 = "tf.Case"(%arg0, %0) <{branches = [@bump_lifted, @bump_lifted_0], is_stateless = false}> : (!T, !T) -> !T
            assign %arg1, %1
            call @bump(%arg1) : (!R) -> ()
            return
          }
          func.func private @bump(%arg0: !R) {
            %0 = read %arg0
            %1 = add %0, %0
            assign %arg0, %1
            return
          }
          func.func private @bump_lifted(%arg0: !T) -> !T {
            %0 = add %arg0, %arg0
            return %0 : !T
          }
          func.func private @bump_lifted_0(%arg0: !T) -> !T {
            %0 = add %arg0, %arg0
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn local_variables_go_and_a_test_after_an_assign_is_true() {
    let input = r#"
      func.func @f(%x: !T) -> (!T, !B) {
        %r:2 = "tf_device.cluster"() ({
          %h = "tf.MlirLocalVarOp"() : () -> !R
          assign %h, %x
          %ready = "tf.VarIsInitializedOp"(%h) : (!R) -> !B
          %y = read %h
          tf_device.return %y, %ready : !T, !B
        }) : () -> (!T, !B)
        return %r#0, %r#1 : !T, !B
      }"#;
    check(
        CLUSTERS,
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T) -> (!T, !B) {
            %0:2 = "tf_device.cluster"() ({
              %1 = "tf.Const"() <{value = dense<true> : !B}> : () -> !B
              tf_device.return %arg0, %1 : !T, !B
            }) : () -> (!T, !B)
            return %0#0, %0#1 : !T, !B
          }
        }
    "#]],
    );
}

#[test]
fn a_variable_that_may_not_be_initialized_stays() {
    let guarded_read = r#"
          %ready = "tf.VarIsInitializedOp"(%h) : (!R) -> !B
          %y = "tf.IfRegion"(%ready) ({
            %value = read %h
            "tf.Yield"(%value) : (!T) -> ()
          }, {
            "tf.Yield"(%x) : (!T) -> ()
          }) {is_stateless = false} : (!B) -> !T"#;
    let main =
        |body: &str| format!("func.func @main(%h: !R, %x: !T) -> !T {{ {body}\n return %y : !T }}");
    super::check_unchanged(MAIN, &main(guarded_read));
    let cluster = format!(
        "%y = \"tf_device.cluster\"() ({{ {guarded_read}\n tf_device.return %y : !T }}) : () -> !T"
    );
    super::check_unchanged(CLUSTERS, &main(&cluster));
}

#[test]
fn only_ops_that_need_their_type_get_a_cast() {
    let input = r#"
      func.func @main(%c: !B, %h: !R) -> tensor<*xi32> {
        %r = "tf.IfRegion"(%c) ({
          %x = "tf.ReadVariableOp"(%h) : (!R) -> tensor<*xi32>
          func.call @show(%x) : (tensor<*xi32>) -> ()
          "tf.Yield"(%x) : (tensor<*xi32>) -> ()
        }, {
          %x = read %h
          "tf.Yield"(%x) : (!T) -> ()
        }) {is_stateless = false} : (!B) -> !T
        %wide = "tf.Identity"(%r) : (!T) -> tensor<*xi32>
        return %wide : tensor<*xi32>
      }
      func.func private @show(%x: tensor<*xi32>) { return }"#;
    check(
        MAIN,
        input,
        expect![[r#"
        module {
          func.func @main(%arg0: !B, %arg1: !R) -> tensor<*xi32> {
            %0 = read %arg1
            %1 = "tf.IfRegion"(%arg0) <{is_stateless = false}> ({
              %3 = "tf.Cast"(%0) <{Truncate = false}> : (!T) -> tensor<*xi32>
              func.call @show(%3) : (tensor<*xi32>) -> ()
              "tf.Yield"(%0) : (!T) -> ()
            }, {
              "tf.Yield"(%0) : (!T) -> ()
            }) : (!B) -> !T
            %2 = "tf.Cast"(%1) <{Truncate = false}> : (!T) -> tensor<*xi32>
            return %2 : tensor<*xi32>
          }
          func.func private @show(%arg0: tensor<*xi32>) {
            return
          }
        }
    "#]],
    );
}

#[test]
fn recursive_calls_keep_their_handles() {
    let again = call("@again", "%h, %x", "(!R, !T) -> ()");
    let input = format!(
        "func.func @main(%h: !R, %x: !T) {{ {again} return }}
         func.func private @again(%h: !R, %x: !T) {{
           assign %h, %x
           {again}
           return
         }}"
    );
    check_unchanged(MAIN, &input);
}

#[test]
fn a_copy_of_a_recursive_branch_shares_the_other_branch() {
    let start = call("@again", "%c, %h", "(!B, !R) -> !R");
    let input = format!(
        r#"func.func @main(%c: !B, %h: !R) {{
             %r = {start}
             return
           }}
           func.func private @again(%c: !B, %h: !R) -> !R {{
             %r = "tf.If"(%c, %c, %h) {{then_branch = @again, else_branch = @stop, is_stateless = false}} : (!B, !B, !R) -> !R
             return %h : !R
           }}
           func.func private @stop(%c: !B, %h: !R) -> !R {{ return %h : !R }}"#
    );
    let output = run(MAIN, &input);
    assert!(!output.contains(r#"= "tf.If""#), "a branch still returns a handle: {output}");
    assert!(output.contains("else_branch = @stop_lifted"), "{output}");
}

#[test]
fn each_pass_keeps_to_its_own_code() {
    let function = |name| {
        format!("func.func @{name}(%h: !R, %x: !T) {{\nassign %h, %x\nassign %h, %x\nreturn }}")
    };
    check_unchanged(CLUSTERS, &function("main"));
    check_unchanged(MAIN, &function("other"));
    assert_eq!(run(MAIN, &function("main")).matches("assign").count(), 1);
}

#[test]
fn what_cannot_be_lifted_is_refused() {
    let refuse = |op: &str, functions: &str, problem| {
        let main = format!("func.func @main(%c: !B, %a: !R, %b: !R, %x: !T) {{\n{op}\nreturn }}");
        check_refused(MAIN, &format!("{main}\n{functions}"), problem);
    };
    let yields = |value| format!(r#"{{ "tf.Yield"({value}) : (!R) -> () }}"#);
    let a = yields("%a");
    let b = yields("%b");
    let stateful = "is_stateless = false";
    let choice = format!(r#"%r = "tf.IfRegion"(%c) ({a}, {b}) {{{stateful}}} : (!B) -> !R"#);
    refuse(&choice, "", "not tied to the same capture");

    let swap = "func.func private @swap(%a: !R, %b: !R) -> (!R, !R) { return %b, %a : !R, !R }";
    let keep = "func.func private @keep(%a: !R, %b: !R) -> (!R, !R) { return %a, %b : !R, !R }";
    let cond = |body| {
        format!(
            "func.func private @cond(%a: !R, %b: !R) -> !T {{\n%x = read %a\n{body}\nreturn %x : !T }}"
        )
    };
    let looping = |body| {
        let attrs = format!("cond = @cond, body = {body}, {stateful}");
        format!(r#"%r:2 = "tf.While"(%a, %b) {{{attrs}}} : (!R, !R) -> (!R, !R)"#)
    };
    refuse(&looping("@swap"), &(cond("") + swap), "is tied to argument #1");
    refuse(&looping("@keep"), &(cond("assign %b, %x") + keep), "write in loop condition");
    let attrs = format!("then_branch = @swap, else_branch = @keep, {stateful}");
    let branch = format!(r#"%r:2 = "tf.If"(%c, %a, %b) {{{attrs}}} : (!B, !R, !R) -> (!R, !R)"#);
    refuse(&branch, &[swap, keep].concat(), "not tied to the same argument");

    let open = "func.func private @open() -> !R {\n%h = var \"v\"\nreturn %h : !R }";
    refuse(&format!("%r = {}", call("@open", "", "() -> !R")), open, "does not alias an input");
    refuse(&call("@open", "", "() -> ()"), open, "as many results");
    refuse("call @outer() : () -> ()", "func.func private @outer()", "one block");
    let nested = r#""tf.PartitionedCall"() {f = @m::@g} : () -> ()"#;
    refuse(nested, "module @m { func.func @g() { return } }", "nested references");
    refuse("cf.br ^next\n^next:", "", "expect the function to have 1 block");
}
