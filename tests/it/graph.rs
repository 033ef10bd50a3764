//! The general transforms within a dataflow graph of a user's dialect.

use expect_test::expect;
use regionir::dialects::{self, scf};
use regionir::prelude::*;
use regionir::transforms::graph::{DataflowGraph, LostEdge};
use regionir::transforms::{pass, prune};

use crate::support::{checked_text, parse_in};

/// Runs its ops in any order that their uses allow.
#[op("flow.graph", no_terminator, implements(DataflowGraph), format = "$body attr-dict")]
struct GraphOp {
    #[blocks(1)]
    body: Region,
}

/// Runs its region once its operands, and what it captures, are there.
#[op("flow.task", no_terminator, recursive_effects, format = "`(` $awaited `)` $body attr-dict")]
struct TaskOp {
    #[ty(= I32)]
    awaited: Vec<Operand>,
    #[blocks(1)]
    body: Region,
}

impl DataflowGraph for GraphOp {
    fn restore_edges(&self, ir: &mut Ir, lost: &[LostEdge]) {
        lost.iter().for_each(|edge| ir.add_operands(edge.node, &[edge.value]));
    }
}

fn parse(nodes: &str) -> (Ir, ModuleOp) {
    let flow = Dialect::new("flow").op::<GraphOp>().op::<TaskOp>();
    let text = format!(
        "func.func @f(%c: i1) {{ flow.graph {{ {nodes} }} return }}
         func.func private @ignores(%x: i32) -> i32 {{ return %x : i32 }}"
    );
    parse_in(dialects::standard().with(flow), &text)
}

#[test]
fn nodes_of_other_dialects_are_left_alone() {
    let nodes = r#"%guarded = "t.branch"() : () -> i32
        %zero = arith.constant 0 : i32
        %product = arith.muli %guarded, %zero : i32
        %again = arith.muli %guarded, %zero : i32
        %called = func.call @ignores(%guarded) : (i32) -> i32
        %unused = arith.addi %guarded, %guarded : i32
        flow.task(%product, %again, %called) { "t.effect"() : () -> () }"#;
    for passes in
        ["canonicalize", "cse", "sccp", "inline", "remove-dead-values", "control-flow-sink"]
    {
        let (mut ir, module) = parse(nodes);
        let before = checked_text(&ir, module);
        let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &pass::builtin());
        pipeline.unwrap().run(&mut ir, module).unwrap();
        assert_eq!(checked_text(&ir, module), before, "{passes}");
    }
}

#[test]
fn a_transform_of_an_op_within_a_node_restores_only_what_the_node_has_lost() {
    let (mut ir, module) = parse(
        r#"%lost = "t.first"() : () -> i32
        %kept = "t.second"() : () -> i32
        flow.task() {
          %unused = scf.if %c -> i32 { scf.yield %lost : i32 } else { scf.yield %kept : i32 }
          "t.use"(%kept) : (i32) -> ()
        }"#,
    );
    let choice = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
    assert!(prune::dead_results(&mut ir, choice));
    expect![[r#"
        module {
          func.func @f(%arg0: i1) {
            flow.graph {
              %0 = "t.first"() : () -> i32
              %1 = "t.second"() : () -> i32
              flow.task(%0) {
                scf.if %arg0 {
                } else {
                }
                "t.use"(%1) : (i32) -> ()
              }
            }
            return
          }
          func.func private @ignores(%arg0: i32) -> i32 {
            return %arg0 : i32
          }
        }
    "#]]
    .assert_eq(&checked_text(&ir, module));
}
