use expect_test::expect;

use crate::support::{check, run};

const PASS: &str = "func.func(tf-hoist-loop-invariant)";

#[test]
fn pure_ops_leave_bodies_but_only_leaves_get_out_of_a_lite_loop() {
    let input = r#"
        func.func @f(%x: !T) {
          "tfl.while"() ({
            %c = "tf.Const"() {value = dense<true> : tensor<i1>} : () -> tensor<i1>
            "tfl.yield"(%c) : (tensor<i1>) -> ()
          }, {
            %r = "tf.WhileRegion"(%x) ({
            ^bb0(%a: !T):
              %c = "tf.Less"(%x, %x) : (!T, !T) -> tensor<i1>
              "tf.Yield"(%c) : (tensor<i1>) -> ()
            }, {
            ^bb0(%a: !T):
              %k = "tf.Const"() {value = dense<1> : !T} : () -> !T
              %fixed = "tf.Sub"(%x, %k) : (!T, !T) -> !T
              %loud = "tf.Loud"(%x) : (!T) -> !T
              %next = "tf.Sub"(%a, %fixed) : (!T, !T) -> !T
              "tf.Yield"(%next) : (!T) -> ()
            }) {is_stateless = true} : (!T) -> !T
            "tfl.yield"() : () -> ()
          }) : () -> ()
          return
        }"#;
    check(
        PASS,
        input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T) {
            %0 = "tf.Const"() <{value = dense<1> : !T}> : () -> !T
            "tfl.while"() ({
              %1 = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
              "tfl.yield"(%1) : (tensor<i1>) -> ()
            }, {
              %1 = "tf.Sub"(%arg0, %0) : (!T, !T) -> !T
              %2 = "tf.WhileRegion"(%arg0) <{is_stateless = true}> ({
              ^bb0(%arg1: !T):
                %3 = "tf.Less"(%arg0, %arg0) : (!T, !T) -> tensor<i1>
                "tf.Yield"(%3) : (tensor<i1>) -> ()
              }, {
              ^bb0(%arg1: !T):
                %3 = "tf.Loud"(%arg0) : (!T) -> !T
                %4 = "tf.Sub"(%arg1, %1) : (!T, !T) -> !T
                "tf.Yield"(%4) : (!T) -> ()
              }) : (!T) -> !T
              "tfl.yield"() : () -> ()
            }) : () -> ()
            return
          }
        }
    "#]],
    );
}

/// Whether a read of the variable `v` leaves a loop that also holds `inside`.
fn read_moves(arguments: &str, before: &str, inside: &str) -> bool {
    moves_after(arguments, &format!("{READ}\n{before}"), "", inside)
}

const READ: &str = r#""tf.ReadVariableOp"(%v) : (!R) -> !T"#;

fn moves_after(arguments: &str, before: &str, condition: &str, inside: &str) -> bool {
    let input = format!(
        r#"func.func private @write(%x: !T) {{
          %v = "tf.VarHandleOp"() {{shared_name = "v"}} : () -> !R
          "tf.AssignVariableOp"(%v, %x) : (!R, !T) -> ()
          return
        }}
        func.func private @far(%x: !T) {{
          call @far(%x) : (!T) -> ()
          call @write(%x) : (!T) -> ()
          return
        }}
        func.func @f(%x: !T, %c: tensor<i1> {arguments}) {{
          %v = "tf.VarHandleOp"() {{shared_name = "v"}} : () -> !R
          %twin = "tf.VarHandleOp"() {{shared_name = "v", device = ""}} : () -> !R
          %far = "tf.VarHandleOp"() {{shared_name = "v", device = "far"}} : () -> !R
          {before}
          "tf.WhileRegion"() ({{ {condition} "tf.Yield"(%c) : (tensor<i1>) -> () }}, {{
            %read = "tf.ReadVariableOp"(%v) {{in_loop}} : (!R) -> !T
            {inside}
            "tf.Yield"() : () -> ()
          }}) {{is_stateless = false}} : () -> ()
          return
        }}"#
    );
    let output = run(PASS, &input.replace("!R", "tensor<!tf_type.resource<!T>>")).unwrap();
    output.find("in_loop") < output.find("tf.WhileRegion")
}

#[test]
fn a_read_moves_only_if_nothing_writes_its_variable() {
    let assign = |handle| format!(r#""tf.AssignVariableOp"({handle}, %x) : (!R, !T) -> ()"#);
    assert!(read_moves("", "", ""));
    assert!(!read_moves("", "", &assign("%far")));
    assert!(!read_moves("", "", &assign("%twin")));
    assert!(!read_moves("", &assign("%v"), ""));
    assert!(!read_moves("", r#"%alias = "tf.Identity"(%v) : (!R) -> !R"#, ""));
    let unknown = format!(r#"%any = "tf.Find"() : () -> !R  {}"#, assign("%any"));
    assert!(!read_moves("", "", &unknown));
    assert!(!read_moves(", %unknown: !R", "", ""));
}

#[test]
fn a_write_in_a_callee_of_the_loop_counts() {
    let call = "func.call @far(%x) : (!T) -> ()";
    assert!(!read_moves("", "", call));
    assert!(read_moves("", call, ""));
    let other_loop = format!(
        r#""tfl.while"() ({{ "tfl.yield"(%c) : (tensor<i1>) -> () }},
                          {{ {call} "tfl.yield"() : () -> () }}) : () -> ()"#
    );
    assert!(read_moves("", &other_loop, ""));
}

#[test]
fn a_read_moves_only_if_its_variable_is_sure_to_be_initialized() {
    assert!(!moves_after("", "", "", ""));
    assert!(!moves_after("", "", "", READ));
    assert!(moves_after("", READ, "", ""));
    assert!(moves_after("", "", READ, ""));
    assert!(!moves_after("", &READ.replace("%v", "%far"), "", ""));
    let end = r#""tf.Yield"() : () -> ()"#;
    let maybe = format!(
        r#""tf.IfRegion"(%c) ({{ {READ} {end} }}, {{ {end} }}) {{is_stateless = false}} : (tensor<i1>) -> ()"#
    );
    assert!(!moves_after("", &maybe, "", ""));
}
