//! `tf-localize-var-handles`

use expect_test::expect;

use super::{LOCALIZE, check, check_unchanged, run};

#[test]
fn handles_come_through_calls_loops_and_bound_inputs() {
    let input = r#"
      "tf_saved_model.global_tensor"() {sym_name = "g", type = !T, value = dense<1> : !T} : () -> ()
      func.func @f(%g: !R {tf_saved_model.bound_input = @g}) {
        %v = "tf.VarHandleOp"() {container = "c", shared_name = "v", note} : () -> !R
        %r = "tf.While"(%v) {cond = @cond, body = @body, is_stateless = false} : (!R) -> !R
        %it = "tf.Iterator"() {container = "", shared_name = "i", output_types = [i32],
                               output_shapes = [#tf_type.shape<>]} : () -> !S
        %x = "tf.IteratorGetNext"(%it) : (!S) -> !T
        call @set(%g, %x) : (!R, !T) -> ()
        return
      }
      func.func private @cond(%h: !R) -> !T {
        %x = read %h
        return %x : !T
      }
      func.func private @body(%h: !R) -> !R { return %h : !R }
      func.func private @set(%h: !R, %x: !T) {
        assign %h, %x
        call @set(%h, %x) : (!R, !T) -> ()
        return
      }"#;
    check(
        LOCALIZE,
        input,
        expect![[r#"
        module {
          "tf_saved_model.global_tensor"() <{sym_name = "g", type = !T, value = dense<1> : !T}> : () -> ()
          func.func @f(%arg0: !R {tf_saved_model.bound_input = @g}) {
            %0 = "tf.VarHandleOp"() <{container = "c", shared_name = "v"}> {note} : () -> !R
            %1 = "tf.While"(%0) <{body = @body, cond = @cond, is_stateless = false}> : (!R) -> !R
            %2 = "tf.Iterator"() <{container = "", output_shapes = [#tf_type.shape<>], output_types = [i32], shared_name = "i"}> : () -> !S
            %3 = "tf.Iterator"() <{container = "", output_shapes = [#tf_type.shape<>], output_types = [i32], shared_name = "i"}> : () -> !S
            %4 = "tf.IteratorGetNext"(%3) : (!S) -> !T
            call @set(%arg0, %4) : (!R, !T) -> ()
            return
          }
          func.func private @cond(%arg0: !R) -> !T {
            %0 = "tf.VarHandleOp"() <{container = "c", shared_name = "v"}> : () -> !R
            %1 = read %0
            return %1 : !T
          }
          func.func private @body(%arg0: !R) -> !R {
            return %arg0 : !R
          }
          func.func private @set(%arg0: !R, %arg1: !T) {
            %0 = var "g"
            assign %0, %arg1
            call @set(%arg0, %arg1) : (!R, !T) -> ()
            return
          }
        }
    "#]],
    );
}

#[test]
fn a_handle_gets_out_of_its_island_and_its_graph() {
    let input = r#"
      func.func @f() {
        %out = tf_executor.graph {
          %h, %done = tf_executor.island {
            %v = var "v"
            tf_executor.yield %v : !R
          }
          %after = tf_executor.island {
            %x = read %h
            tf_executor.yield
          }
          tf_executor.fetch %h : !R
        }
        %y = read %out
        return
      }"#;
    assert_eq!(run(LOCALIZE, input).matches(r#"var "v""#).count(), 3);
}

/// A function that reads `%v` or `%other`, which `definitions` make.
fn choice(definitions: &str) -> String {
    format!(
        r#"func.func @f(%c: !B, %unknown: !R) {{
             {definitions}
             %h = "tf.IfRegion"(%c) ({{ "tf.Yield"(%v) : (!R) -> () }},
               {{ "tf.Yield"(%other) : (!R) -> () }}) {{is_stateless = false}} : (!B) -> !R
             %x = read %h
             return
           }}"#
    )
}

#[test]
fn an_unknown_handle_is_not_taken_for_a_known_one() {
    let with = |other| choice(&format!("%v = var \"v\"\n%other = {other}"));
    check_unchanged(LOCALIZE, &with(r#""tf.Cast"(%unknown) : (!R) -> !R"#));
    check_unchanged(LOCALIZE, &with(r#""tf.Mystery"(%v) : (!R) -> !R"#));
    check_unchanged(LOCALIZE, &with(r#"var "w""#));
    let same = with(r#""tf.Identity"(%v) : (!R) -> !R"#);
    assert_eq!(run(LOCALIZE, &same).matches(r#"var "v""#).count(), 2);
}

#[test]
fn a_loop_may_change_its_handle() {
    let input = r#"
      func.func @f() {
        %v = var "v"
        %r = "tf.While"(%v) {cond = @cond, body = @body, is_stateless = false} : (!R) -> !R
        return
      }
      func.func private @cond(%h: !R) -> !T {
        %x = read %h
        return %x : !T
      }
      func.func private @body(%h: !R) -> !R {
        %w = var "w"
        return %w : !R
      }"#;
    check_unchanged(LOCALIZE, input);
}

#[test]
fn a_resource_without_a_name_is_not_made_again() {
    let cast = r#"%other = "tf.Cast"(%v) : (!R) -> !R"#;
    let anonymous = r#"%v = var "cd2c89b7-88b7-44c8-ad83-06c2a9158347""#;
    check_unchanged(LOCALIZE, &choice(&format!("{anonymous}\n{cast}")));
    let iterator = r#"
      func.func @f() {
        %it = "tf.Iterator"() {container = "", shared_name = "", output_types = [i32],
                               output_shapes = [#tf_type.shape<>]} : () -> !S
        %x = "tf.IteratorGetNext"(%it) : (!S) -> !T
        return
      }"#;
    check_unchanged(LOCALIZE, iterator);
}
