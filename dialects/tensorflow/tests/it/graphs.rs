//! Passes keep the edges of a graph, which guard and order its nodes.

use expect_test::expect;
use regionir::prelude::*;
use regionir_tensorflow::tf_executor::IslandOp;

use crate::support::{check, parse, run};

const GENERAL: [&str; 6] =
    ["canonicalize", "cse", "sccp", "inline", "prune-dead-results", "remove-dead-values"];

/// A function of `%x` and `%p` that is a graph of `nodes`, and returns their `%r`.
fn graph(nodes: &str) -> String {
    format!(
        "func.func @f(%x: !T, %p: tensor<i1>) -> !T {{
          %g = tf_executor.graph {{
            {nodes}
            tf_executor.fetch %r : !T
          }}
          return %g : !T
        }}"
    )
}

#[test]
fn a_graph_of_single_ops_stays_as_it_is() {
    let input = graph(
        r#"%else, %then, %s = tf_executor.Switch %x, %p : !T
        %a, %in_else = tf_executor.island wraps "tf.Identity"(%else) : (!T) -> !T
        %b, %in_then = tf_executor.island wraps "tf.Identity"(%then) : (!T) -> !T
        %join = tf_executor.island(%in_then) wraps "tf.NoOp"() : () -> ()
        %five, %c = tf_executor.island(%join) wraps "tf.Const"() {value = dense<5> : !T} : () -> !T
        %six, %d = tf_executor.island(%in_else) wraps "tf.Const"() {value = dense<6> : !T} : () -> !T
        %unused, %e = tf_executor.island wraps "tf.Neg"(%x) : (!T) -> !T
        %r, %i, %m = tf_executor.Merge %six, %five : !T"#,
    );
    for passes in GENERAL {
        assert_eq!(run(passes, &input).unwrap(), run("", &input).unwrap(), "{passes}");
    }
}

#[test]
fn a_dropped_use_becomes_a_control_edge_if_it_guards_or_orders() {
    let input = graph(
        r#"%else, %then, %s = tf_executor.Switch %x, %p : !T
        %written, %w = tf_executor.island wraps "tf.Write"() : () -> !T
        %plain, %n = tf_executor.island wraps "tf.Neg"(%x) : (!T) -> !T
        %r, %c = tf_executor.island {
          %dead = "tf.AddN"(%then, %written, %plain) : (!T, !T, !T) -> !T
          %read = "tf.Read"() : () -> !T
          tf_executor.yield %read : !T
        }"#,
    );
    let expected = run("canonicalize", &input).unwrap();
    expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<i1>) -> !T {
            %0 = tf_executor.graph {
              %falseOutput, %trueOutput, %control = tf_executor.Switch %arg0, %arg1 : !T
              %outputs, %control_0 = tf_executor.island wraps "tf.Identity"(%trueOutput) : (!T) -> !T
              %outputs_1, %control_2 = tf_executor.island wraps "tf.Write"() : () -> !T
              %outputs_3, %control_4 = tf_executor.island wraps "tf.Neg"(%arg0) : (!T) -> !T
              %outputs_5, %control_6 = tf_executor.island(%control_0, %control_2) {
                %1 = "tf.Read"() : () -> !T
                tf_executor.yield %1 : !T
              }
              tf_executor.fetch %outputs_5 : !T
            }
            return %0 : !T
          }
        }
    "#]].assert_eq(&expected);
    for passes in GENERAL {
        assert_eq!(run(passes, &input).unwrap(), expected, "{passes}");
    }
}

#[test]
fn propagating_constants_leaves_each_function_a_graph_of_single_ops() {
    let call = r#"f = @callee, config = "", config_proto = "", executor_type = """#;
    let nodes = format!(
        r#"%k, %c = tf_executor.island wraps "tf.Const"() {{value = dense<1> : !T}} : () -> !T
        %r, %d = tf_executor.island wraps "tf.StatefulPartitionedCall"(%k) {{{call}}} : (!T) -> !T"#
    );
    let callee = r#"func.func private @callee(%x: !T) -> !T {
      %g = tf_executor.graph {
        %w = tf_executor.island wraps "tf.Write"(%x) : (!T) -> ()
        %k, %c = tf_executor.island wraps "tf.Const"() {value = dense<2> : !T} : () -> !T
        tf_executor.fetch %k, %w : !T, !tf_executor.control
      }
      return %g : !T
    }"#;
    let input = graph(&nodes) + callee;
    for passes in ["sccp", "remove-dead-values"] {
        assert_eq!(run(passes, &input).unwrap(), run("", &input).unwrap(), "{passes}");
    }
}

#[test]
fn a_function_that_is_a_graph_returns_all_that_it_fetches() {
    let callee =
        graph(r#"%r, %c = tf_executor.island wraps "tf.Make"(%x, %p) : (!T, tensor<i1>) -> !T"#);
    let input = callee.replace("func @f", "func private @f")
        + "func.func @main(%x: !T, %p: tensor<i1>) {
            %unused = call @f(%x, %p) : (!T, tensor<i1>) -> !T
            return
          }";
    assert_eq!(run("remove-dead-values", &input).unwrap(), run("", &input).unwrap());
}

#[test]
fn an_island_whose_op_folds_away_is_filled() {
    let input = graph(
        r#"%a, %c = tf_executor.island wraps "tf.Make"() : () -> !T
        %r, %d = tf_executor.island wraps "tf.Cast"(%a) : (!T) -> !T"#,
    );
    let filled = run("", &input.replace("tf.Cast", "tf.Identity")).unwrap();
    let output = run("canonicalize,strip-debuginfo", &input).unwrap();
    assert_eq!(output, filled);
}

#[test]
fn no_identity_is_made_of_a_value_that_is_no_tensor() {
    let input = graph(
        r#"%a, %c = tf_executor.island wraps "tf.Make"() : () -> i32
        %b, %d = tf_executor.island { tf_executor.yield %a : i32 }
        %r, %e = tf_executor.island wraps "tf.Use"(%b) : (i32) -> !T"#,
    );
    for passes in ["canonicalize", "tf-executor-break-up-islands"] {
        let output = run(passes, &input).unwrap();
        assert!(output.contains("tf.NoOp") && !output.contains("tf.Identity"), "{output}");
    }
}

#[test]
fn an_island_keeps_waiting_for_one_that_may_never_end() {
    let input = graph(
        r#"%a, %c = tf_executor.island {
          %yes = arith.constant true
          scf.while : () -> () { scf.condition(%yes) } do { scf.yield }
          tf_executor.yield %x : !T
        }
        %r, %d = tf_executor.island {
          %dead = "tf.Neg"(%a) : (!T) -> !T
          %y = "tf.Abs"(%x) : (!T) -> !T
          tf_executor.yield %y : !T
        }"#,
    );
    for passes in GENERAL {
        let output = run(passes, &input).unwrap();
        assert!(output.contains("island(%control)") && !output.contains("tf.Neg"), "{output}");
    }
}

#[test]
fn a_graph_of_one_fetched_island_is_dissolved() {
    let island = r#"%r, %c = tf_executor.island wraps "tf.Make"() : () -> !T"#;
    check(
        "canonicalize",
        &graph(island),
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<i1>) -> !T {
            %0 = "tf.Make"() : () -> !T
            return %0 : !T
          }
        }
    "#]],
    );
    let unfetched = graph(island).replace("fetch %r", "fetch %x");
    assert_eq!(run("canonicalize", &unfetched).unwrap(), run("", &unfetched).unwrap());
}

#[test]
fn a_callee_is_inlined_into_an_island_unless_it_is_a_graph() {
    let call = |callee: &str, argument: &str| {
        let attrs = format!(r#"f = @{callee}, config = "", config_proto = "", executor_type = """#);
        format!(r#"wraps "tf.StatefulPartitionedCall"({argument}) {{{attrs}}} : (!T) -> !T"#)
    };
    let nodes = format!(
        "%else, %then, %s = tf_executor.Switch %x, %p : !T
        %a, %c = tf_executor.island {}
        %r, %d = tf_executor.island {}",
        call("ignores", "%then"),
        call("nodes", "%a"),
    );
    let callees = r#"
        func.func private @ignores(%x: !T) -> !T {
          %y = "tf.Make"() : () -> !T
          return %y : !T
        }
        func.func private @nodes(%x: !T) -> !T {
          %g = tf_executor.graph {
            %a, %c = tf_executor.island wraps "tf.First"(%x) : (!T) -> !T
            %b, %d = tf_executor.island wraps "tf.Second"(%a) : (!T) -> !T
            tf_executor.fetch %b : !T
          }
          return %g : !T
        }"#;
    check(
        "inline,strip-debuginfo",
        &(graph(&nodes) + callees),
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<i1>) -> !T {
            %0 = tf_executor.graph {
              %falseOutput, %trueOutput, %control = tf_executor.Switch %arg0, %arg1 : !T
              %outputs, %control_0 = tf_executor.island wraps "tf.Identity"(%trueOutput) : (!T) -> !T
              %outputs_1, %control_2 = tf_executor.island(%control_0) wraps "tf.Make"() : () -> !T
              %outputs_3, %control_4 = tf_executor.island wraps "tf.StatefulPartitionedCall"(%outputs_1) <{config = "", config_proto = "", executor_type = "", f = @nodes}> : (!T) -> !T
              tf_executor.fetch %outputs_3 : !T
            }
            return %0 : !T
          }
          func.func private @nodes(%arg0: !T) -> !T {
            %0 = tf_executor.graph {
              %outputs, %control = tf_executor.island wraps "tf.First"(%arg0) : (!T) -> !T
              %outputs_0, %control_1 = tf_executor.island wraps "tf.Second"(%outputs) : (!T) -> !T
              tf_executor.fetch %outputs_0 : !T
            }
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn every_op_of_a_broken_up_island_stays_guarded() {
    let input = graph(
        r#"%else, %then, %s = tf_executor.Switch %x, %p : !T
        %r, %c = tf_executor.island {
          "tf.Write"() : () -> ()
          %y = "tf.Neg"(%then) : (!T) -> !T
          tf_executor.yield %y : !T
        }"#,
    );
    check(
        "tf-executor-break-up-islands",
        &input,
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<i1>) -> !T {
            %0 = tf_executor.graph {
              %falseOutput, %trueOutput, %control = tf_executor.Switch %arg0, %arg1 : !T
              %outputs, %control_0 = tf_executor.island wraps "tf.Identity"(%trueOutput) : (!T) -> !T
              %control_1 = tf_executor.island(%control_0) wraps "tf.Write"() : () -> ()
              %outputs_2, %control_3 = tf_executor.island(%control_0) wraps "tf.Neg"(%trueOutput) : (!T) -> !T
              %control_4 = tf_executor.island(%control_1, %control_3) wraps "tf.NoOp"() : () -> ()
              tf_executor.fetch %outputs_2, %control_4 : !T, !tf_executor.control
            }
            return %0 : !T
          }
        }
    "#]],
    );
}

#[test]
fn an_island_keeps_its_location_through_a_round_trip() {
    let input = graph(r#"%r, %c = tf_executor.island wraps "tf.Neg"(%x) : (!T) -> !T loc(#later)"#);
    let (ir, module) = parse(&format!("{input}\n#later = loc(\"layer/Neg\")")).unwrap();
    let island = module.walk_of::<IslandOp>(&ir).next().unwrap();
    let locations: Vec<_> =
        island.walk(&ir).map(|op| op.loc(&ir).display(&ir).to_string()).collect();
    assert_eq!(locations, [r#"loc("layer/Neg")"#; 3]);

    let mut options = PrintOptions::default();
    options.debug_info = true;
    let text = module.display_with(&ir, options).to_string();
    let (other, reread) = parse(&text).unwrap();
    assert_eq!(reread.display_with(&other, options).to_string(), text);
}
