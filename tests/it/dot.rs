//! Pictures of IR.

use expect_test::expect;
use regionir::dialects::scf;
use regionir::transforms::dot::{self, DotOptions};

use crate::support::parse;

#[test]
fn regions_are_clusters_and_captures_are_marked() {
    let (ir, module) = parse(
        "func.func @f(%c: i1, %x: i32) -> i32 {
           %r = scf.if %c -> i32 {
             %y = arith.addi %x, %x overflow<nsw> : i32
             scf.yield %y : i32
           } else {
             scf.yield %x : i32
           }
           return %r : i32
         }",
    );
    let if_op = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
    expect![[r##"
        digraph {
        graph [fontname=Helvetica, fontsize=11, labeljust=l, nodesep=0.2, ranksep=0.3];
        node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white, height=0.3];
        edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];
        subgraph cluster1 {
        label=""; style=rounded; color=gray60;
        op0 [label="scf.if : i32" ];
        subgraph cluster2 {
        label="region 0"; style="rounded,filled"; color=gray80; fillcolor="#1565c012";
        op1 [label="arith.addi : i32\noverflowFlags = #arith.overflow<nsw>" ];
        op2 [label="scf.yield" ];
        }
        subgraph cluster3 {
        label="region 1"; style="rounded,filled"; color=gray80; fillcolor="#1565c012";
        op3 [label="scf.yield" ];
        }
        }
        value0 [label="arg 0 : i1" shape=ellipse ];
        value0 -> op0 [];
        value1 [label="arg 1 : i32" shape=ellipse color="#c62828"];
        value1 -> op1 [style=dashed color="#c62828"];
        value1 -> op1 [style=dashed color="#c62828"];
        op1 -> op2 [];
        value1 -> op3 [style=dashed color="#c62828"];
        }
    "##]].assert_eq(&dot::graph(&ir, if_op, DotOptions::default()));
}

#[test]
fn names_and_strings_stay_text() {
    let (ir, module) = parse(r#""a.\22]; x -> y [\\N&lt;\0A\FF"() {"k\22" = "\\l"} : () -> ()"#);
    let graph = dot::graph(&ir, module, DotOptions::default());
    let node = graph.lines().find(|line| line.starts_with("op1 ")).unwrap();
    assert_eq!(node, r#"op1 [label="a.\"]; x -> y [\\N&amp;lt;\\0A�\nk\" = \"\\\\l\"" ];"#);
}

#[test]
fn deep_nests_and_long_strings_give_a_short_picture() {
    let depth = 900;
    let long = "x".repeat(100_000);
    let open = r#""a.b"() ({"#.repeat(depth);
    let close = "}) : () -> ()".repeat(depth);
    let (ir, module) =
        parse(&format!(r#"{open} "a.{long}"() {{{long} = "{long}"}} : () -> () {close}"#));
    let graph = dot::graph(&ir, module, DotOptions::default());
    assert!(graph.lines().all(|line| line.len() < 300));
    assert_eq!(graph.matches('{').count(), graph.matches('}').count());
}
