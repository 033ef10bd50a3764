//! Ops with graph regions: how they run, and what the generator puts in them.

use regionir::prelude::*;
use regionir::transforms::nest;
use regionir_testkit::{Datum, Feature, Generator, Halt, Interpreter, Program, Run};

use crate::graph_dialect::{GraphOp, context};

/// Runs a graph of these `ops`, which define `%r`, with 3 for `%x`.
fn run(ctx: &Context, ops: &str) -> (Program, Run) {
    let text = format!(
        r#"func.func @f(%x: i32) -> i32 {{
          %result = "test.graph"() ({{ {ops} "test.fetch"(%r) : (i32) -> () }}) : () -> i32
          return %result : i32
        }}
        func.func private @g(i32) -> i32"#
    );
    let program = Program::parse(ctx, text).unwrap();
    let function = program.entry_points().next().unwrap();
    let run = Interpreter::new().run(&program.ir, function, &[Datum::Int(3.into())]);
    (program, run)
}

#[test]
fn a_computation_runs_before_its_first_use() {
    let ops = "%r = arith.addi %a, %b : i32  %b = arith.muli %a, %x : i32
               %a = arith.addi %x, %x : i32";
    assert_eq!(run(&context(), ops).1.outcome, Ok(vec![Datum::Int(24.into())]));
}

#[test]
fn a_cycle_or_an_early_use_of_an_effect_cannot_run() {
    let ctx = context();
    for ops in [
        "%r = arith.addi %r, %x : i32",
        "%r = arith.addi %a, %x : i32  %a = arith.addi %r, %x : i32",
        "%no = arith.constant false
         %r = scf.if %no -> i32 { scf.yield %r : i32 } else { scf.yield %x : i32 }",
        "%r = arith.addi %a, %x : i32  %a = func.call @g(%x) : (i32) -> i32",
    ] {
        assert!(matches!(run(&ctx, ops).1.outcome, Err(Halt::Unsupported(_))), "{ops}");
    }
}

#[test]
fn effects_must_not_lose_their_order() {
    let ctx = context();
    let deviation_of_inlining = |second_argument: &str| {
        let calls = format!(
            "%a = func.call @g(%x) : (i32) -> i32  %b = arith.addi %a, %x : i32
             %r = func.call @g({second_argument}) : (i32) -> i32"
        );
        let body = calls.replace("%r", "%c");
        let (_, before) =
            run(&ctx, &format!("%r = scf.execute_region -> i32 {{ {body} scf.yield %c : i32 }}"));
        let (program, after) = run(&ctx, &calls);
        assert_eq!(after.deviation_from(&program.ir, &after), None);
        after.deviation_from(&program.ir, &before)
    };
    assert_eq!(deviation_of_inlining("%b"), None);
    let expected = "a graph region now leaves the order of its effects open";
    assert_eq!(deviation_of_inlining("%x").as_deref(), Some(expected));
}

#[test]
fn generated_graphs_have_forward_uses_and_cycles() {
    let generator = Generator::new(&context()).only(["test", "arith"]).ops(15..=30);
    let generator = generator.weight("test.graph", 30);
    let programs = |generator: Generator| {
        let programs = (0..30).map(move |seed| generator.generate_seeded(seed));
        programs.inspect(|program| program.module.verify(&program.ir).unwrap())
    };
    let has_forward_use = |Program { ir, module, .. }: &Program| {
        let mut blocks = module.walk_of::<GraphOp>(ir).flat_map(|graph| graph.body(ir).blocks(ir));
        blocks.any(|block| nest::forward_use(ir, block).is_some())
    };
    let has_cycle = |Program { ir, module, .. }: &Program| {
        module.walk(ir).any(|op| op.operands(ir).any(|value| value.defining_op(ir) == Some(op)))
    };
    let disordered: Vec<_> = programs(generator.clone()).filter(has_forward_use).collect();
    assert!(disordered.iter().any(has_cycle) && !disordered.iter().all(has_cycle));
    assert!(
        !programs(generator.without(Feature::ForwardUses)).any(|program| has_forward_use(&program))
    );
}
