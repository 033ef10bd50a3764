//! From functions to graphs of single-op islands, and back.

use expect_test::{Expect, expect};

use crate::support::{check, check_error, run};

const TO_GRAPH: &str = "func.func(tf-functional-to-executor-conversion)";
const FROM_GRAPH: &str = "func.func(tf-executor-to-functional-conversion)";
const BREAK_UP: &str = "tf-executor-break-up-islands";
const SPLIT: &str = "func.func(tf-executor-split-into-island-per-op)";
const UPDATE: &str = "tf-executor-update-control-dependencies";

/// A function of a graph of `nodes`, which gives one `!T`.
fn graph(nodes: &str) -> String {
    format!(
        "!R = tensor<!tf_type.resource>  !C = !tf_executor.control
         func.func @f(%x: !T, %g: !R, %h: !R, %p: tensor<i1>) -> !T {{
           %r = tf_executor.graph {{ {nodes} }}
           return %r : !T
         }}"
    )
}

/// Checks the nodes of the first graph that `passes` leave, without their types.
#[track_caller]
fn check_nodes(passes: &str, input: &str, expected: Expect) {
    let text = run(passes, input).unwrap().replace("tf_executor.", "");
    let lines = text.lines().skip(3).map_while(|line| line.strip_prefix("      "));
    expected.assert_eq(&String::from_iter(
        lines.flat_map(|line| [line.split(" : ").next().unwrap(), "\n"]),
    ));
}

#[test]
fn a_function_becomes_one_island_and_comes_back() {
    let input = r#"
        func.func @data(%x: !T) -> (!T, !T) {
          %y = "tf.Neg"(%x) : (!T) -> !T
          return %y, %x : !T, !T
        }
        func.func @nothing() { return }
        func.func private @declared()
        func.func @blocks() { cf.br ^next  ^next: return }"#;
    check(
        &format!("{TO_GRAPH},{TO_GRAPH}"),
        input,
        expect![[r#"
        module {
          func.func @data(%arg0: !T) -> (!T, !T) {
            %0:2 = tf_executor.graph {
              %outputs:2, %control = tf_executor.island {
                %1 = "tf.Neg"(%arg0) : (!T) -> !T
                tf_executor.yield %1, %arg0 : !T, !T
              }
              tf_executor.fetch %outputs#0, %outputs#1 : !T, !T
            }
            return %0#0, %0#1 : !T, !T
          }
          func.func @nothing() {
            tf_executor.graph {
              %control = tf_executor.island {
                tf_executor.yield
              }
              tf_executor.fetch %control : !tf_executor.control
            }
            return
          }
          func.func private @declared()
          func.func @blocks() {
            cf.br ^bb1
          ^bb1:  // pred: ^bb0
            return
          }
        }
    "#]],
    );
    assert_eq!(run(&format!("{TO_GRAPH},{FROM_GRAPH}"), input).unwrap(), run("", input).unwrap());
}

#[test]
fn islands_lose_their_controls_when_they_leave_a_graph() {
    let nodes = r#"
        %a, %ca = tf_executor.island wraps "tf.First"(%x) : (!T) -> !T
        %b, %cb = tf_executor.island(%ca) {
          %i = tf_executor.graph {
            %j, %cj = tf_executor.island wraps "tf.Inner"(%a) : (!T) -> !T
            tf_executor.fetch %j : !T
          }
          tf_executor.yield %i : !T
        }
        tf_executor.fetch %b, %ca : !T, !C"#;
    check(
        FROM_GRAPH,
        &graph(nodes),
        expect![[r#"
        module {
          func.func @f(%arg0: !T, %arg1: tensor<!tf_type.resource>, %arg2: tensor<!tf_type.resource>, %arg3: tensor<i1>) -> !T {
            %0 = "tf.First"(%arg0) : (!T) -> !T
            %1 = "tf.Inner"(%0) : (!T) -> !T
            return %1 : !T
          }
        }
    "#]],
    );
    let switch = "%a, %b, %c = tf_executor.Switch %x, %p : !T  tf_executor.fetch %a : !T";
    check_error(
        FROM_GRAPH,
        &graph(switch),
        expect!["'tf_executor.Switch' op is not supported for lifting out of tf_executor.graph"],
    );
}

#[test]
fn breaking_up_orders_effects_and_joins_sources_and_sinks() {
    let nodes = r#"
        %a, %ca = tf_executor.island { tf_executor.yield %x : !T }
        %cb = tf_executor.island {}
        %o:2, %co = tf_executor.island(%cb) {
          "tf.AssignVariableOp"(%g, %x) : (!R, !T) -> ()
          "tf.AssignVariableOp"(%h, %x) : (!R, !T) -> ()
          %v = "tf.ReadVariableOp"(%g) : (!R) -> !T
          %w = "tf.Neg"(%v) : (!T) -> !T
          tf_executor.yield %w, %a : !T, !T
        }
        %f, %t, %cs = tf_executor.Switch %o#0, %p : !T
        %n, %cn = tf_executor.island wraps "tf.AddV2"(%o#0, %o#1) : (!T, !T) -> !T
        tf_executor.fetch %n, %co : !T, !C"#;
    check_nodes(
        BREAK_UP,
        &graph(nodes),
        expect![[r#"
            %outputs, %control = island {
              %1 = "tf.Identity"(%arg0)
              yield %1
            }
            %control_0 = island wraps "tf.NoOp"()
            %control_1 = island(%control_0, %control) wraps "tf.NoOp"()
            %control_2 = island(%control_1) wraps "tf.AssignVariableOp"(%arg1, %arg0)
            %control_3 = island(%control_1) wraps "tf.AssignVariableOp"(%arg2, %arg0)
            %outputs_4, %control_5 = island(%control_2) wraps "tf.ReadVariableOp"(%arg1)
            %outputs_6, %control_7 = island wraps "tf.Neg"(%outputs_4)
            %control_8 = island(%control_3, %control_7) wraps "tf.NoOp"()
            %falseOutput, %trueOutput, %control_9 = Switch %outputs_6, %arg3, %control_8
            %outputs_10, %control_11 = island(%control_8) wraps "tf.AddV2"(%outputs_6, %outputs)
            fetch %outputs_10, %control_8
        "#]],
    );
}

#[test]
fn a_stateful_branch_is_a_source_and_a_sink_and_is_fetched() {
    let nodes = r#"
        %c0 = tf_executor.island {}
        %o, %co = tf_executor.island(%c0) {
          %a = "tf.Neg"(%x) : (!T) -> !T
          %b = "tf.Case"(%x, %a) {branches = [@g], is_stateless = false} : (!T, !T) -> !T
          %c = "tf.Abs"(%b) : (!T) -> !T
          tf_executor.yield %c : !T
        }
        tf_executor.fetch %o : !T"#;
    check_nodes(
        BREAK_UP,
        &(graph(nodes) + "func.func private @g(!T) -> !T"),
        expect![[r#"
        %control = island wraps "tf.NoOp"()
        %outputs, %control_0 = island(%control) wraps "tf.Neg"(%arg0)
        %outputs_1, %control_2 = island(%control) wraps "tf.Case"(%arg0, %outputs) <{branches = [@g], is_stateless = false}>
        %outputs_3, %control_4 = island wraps "tf.Abs"(%outputs_1)
        %control_5 = island(%control_2, %control_4) wraps "tf.NoOp"()
        fetch %outputs_3, %control_5, %control_2
    "#]],
    );
}

#[test]
fn breaking_up_needs_a_graph_and_islands_to_wait_for() {
    check_error(
        BREAK_UP,
        "func.func @f() { return }",
        expect!["'func.func' op expected function to contain only a graph_op"],
    );
    let nodes = r#"
        %f, %t, %cs = tf_executor.Switch %x, %p : !T
        %o, %co = tf_executor.island { "tf.NoOp"() : () -> ()  tf_executor.yield %t : !T }
        tf_executor.fetch %o : !T"#;
    check_error(
        BREAK_UP,
        &graph(nodes),
        expect![
            "'tf_executor.Switch' op is yielded by an island: fetching non-island as dependency"
        ],
    );
}

#[test]
fn splitting_drops_controls_and_updating_derives_them() {
    let nodes = r#"
        %o, %co = tf_executor.island {
          %v = "tf.ReadVariableOp"(%g) : (!R) -> !T
          "tf.AssignVariableOp"(%g, %x) : (!R, !T) -> ()
          "tf.AssignVariableOp"(%h, %v) : (!R, !T) -> ()
          tf_executor.yield %v : !T
        }
        tf_executor.fetch %o, %co : !T, !C"#;
    check_nodes(
        SPLIT,
        &graph(nodes),
        expect![[r#"
        %outputs, %control = island wraps "tf.ReadVariableOp"(%arg1)
        %control_0 = island wraps "tf.AssignVariableOp"(%arg1, %arg0)
        %control_1 = island wraps "tf.AssignVariableOp"(%arg2, %outputs)
        fetch %outputs
    "#]],
    );
    check_nodes(
        &format!("{SPLIT},{UPDATE}"),
        &graph(nodes),
        expect![[r#"
        %outputs, %control = island wraps "tf.ReadVariableOp"(%arg1)
        %control_0 = island(%control) wraps "tf.AssignVariableOp"(%arg1, %arg0)
        %control_1 = island wraps "tf.AssignVariableOp"(%arg2, %outputs)
        fetch %outputs, %control_0, %control_1
    "#]],
    );
    check_error(
        UPDATE,
        &graph(nodes),
        expect!["'func.func' op functions must be of a single Graph with single op Islands"],
    );
    check_error(
        SPLIT,
        &graph("tf_executor.fetch %x : !T"),
        expect!["'tf_executor.graph' op expected graph op to contain only a single island_op"],
    );
    check_error(
        UPDATE,
        "func.func private @f()",
        expect!["'func.func' op functions must be of a single Graph with single op Islands"],
    );
}

#[test]
fn the_fetch_waits_for_an_unknown_op_before_a_send() {
    let nodes = r#"
        %a = tf_executor.island wraps "tf.Unknown"() : () -> ()
        %b = tf_executor.island wraps "tf.XlaSendToHost"(%x) {key = "k"} : (!T) -> ()
        tf_executor.fetch %x : !T"#;
    check_nodes(
        UPDATE,
        &graph(nodes),
        expect![[r#"
        %control = island wraps "tf.Unknown"()
        %control_0 = island wraps "tf.XlaSendToHost"(%arg0) <{key = "k"}>
        fetch %arg0, %control, %control_0
    "#]],
    );
}

#[test]
fn a_switch_does_not_hide_the_effects_before_it() {
    let nodes = r#"
        %a = tf_executor.island wraps "tf.AssignVariableOp"(%g, %x) : (!R, !T) -> ()
        %b = tf_executor.island wraps "tf.AssignVariableOp"(%h, %x) : (!R, !T) -> ()
        %f, %t, %cs = tf_executor.Switch %x, %p : !T
        %v, %cv = tf_executor.island wraps "tf.ReadVariableOp"(%g) : (!R) -> !T
        tf_executor.fetch %v : !T"#;
    check_nodes(
        UPDATE,
        &graph(nodes),
        expect![[r#"
            %control = island wraps "tf.AssignVariableOp"(%arg1, %arg0)
            %control_0 = island wraps "tf.AssignVariableOp"(%arg2, %arg0)
            %falseOutput, %trueOutput, %control_1 = Switch %arg0, %arg3
            %outputs, %control_2 = island(%control) wraps "tf.ReadVariableOp"(%arg1)
            fetch %outputs, %control_0, %control_2
        "#]],
    );
}

/// An island that writes `%g` in the parallel branches `ids`.
fn write_in(ids: &str) -> String {
    format!(
        r#"tf_executor.island wraps "tf.AssignVariableOp"(%g, %x)
               {{_parallel_execution_ids = "{ids}"}} : (!R, !T) -> () "#
    )
}

#[test]
fn parallel_branches_are_concurrent_but_follow_every_earlier_read() {
    let read = r#"tf_executor.island wraps "tf.ReadVariableOp"(%g) : (!R) -> !T "#;
    let writes = ["p0:0", "p0:0,r1:0", "p0:0,r1:1", "p0:1", ""].map(write_in).concat();
    check_nodes(
        UPDATE,
        &graph(&format!("{read}{read}{writes} tf_executor.fetch %x : !T")),
        expect![[r#"
            %outputs, %control = island wraps "tf.ReadVariableOp"(%arg1)
            %outputs_0, %control_1 = island wraps "tf.ReadVariableOp"(%arg1)
            %control_2 = island(%control, %control_1) wraps "tf.AssignVariableOp"(%arg1, %arg0) {_parallel_execution_ids = "p0:0"}
            %control_3 = island(%control_2) wraps "tf.AssignVariableOp"(%arg1, %arg0) {_parallel_execution_ids = "p0:0,r1:0"}
            %control_4 = island(%control_2) wraps "tf.AssignVariableOp"(%arg1, %arg0) {_parallel_execution_ids = "p0:0,r1:1"}
            %control_5 = island(%control, %control_1) wraps "tf.AssignVariableOp"(%arg1, %arg0) {_parallel_execution_ids = "p0:1"}
            %control_6 = island(%control_3, %control_4, %control_5) wraps "tf.AssignVariableOp"(%arg1, %arg0) {_parallel_execution_ids = ""}
            fetch %arg0, %control_6
        "#]],
    );
}

#[test]
fn malformed_parallel_ids_are_refused() {
    for ids in ["p0", "p:0", "0:0", "q0:0", "p0:", "p0:x", "p0:0:0", "p0:0,", "\\FF"] {
        let error =
            run(UPDATE, &graph(&(write_in(ids) + "tf_executor.fetch %x : !T"))).unwrap_err();
        assert!(error.message().contains("Malformed _parallel_execution_ids"), "{ids}");
    }
}

#[test]
fn an_empty_module_stays_empty() {
    let passes = [TO_GRAPH, BREAK_UP, SPLIT, UPDATE, FROM_GRAPH].join(",");
    assert_eq!(run(&passes, "").unwrap(), run("", "").unwrap());
}
