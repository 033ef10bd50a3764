//! What a dialect gets with no more code than its declaration.

use regionir::dialects::{self, func};
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir::transforms::{outline, prune};
use regionir_toy::{AddOp, ConstOp, WhileOp, YieldOp};

/// Counts down, and carries a second value that nothing needs.
const COUNT: &str = r#"module {
  func.func @count(%arg0: i64) -> i64 {
    %0 = toy.const -1 : i64
    %1:2 = "toy.while"(%arg0, %0) ({
    ^bb0(%arg1: i64, %arg2: i64):
      toy.yield %arg1 : i64
    }, {
    ^bb0(%arg1: i64, %arg2: i64):
      %2 = toy.add %arg1, %0 : i64
      %3 = toy.add %arg2, %arg1 : i64
      toy.yield %2, %3 : i64, i64
    }) : (i64, i64) -> (i64, i64)
    return %1#0 : i64
  }
}
"#;

fn new_ir() -> Ir {
    Ir::new(&Context::new(dialects::standard().with(regionir_toy::dialect())))
}

fn parse(text: &str) -> (Ir, ModuleOp) {
    let mut ir = new_ir();
    let module = ir.parse(text).unwrap();
    (ir, module)
}

fn run(pass: &str, text: &str) -> (Ir, ModuleOp) {
    let (mut ir, module) = parse(text);
    let pipeline = Pipeline::parse(&format!("builtin.module({pass})"), &pass::builtin()).unwrap();
    pipeline.run(&mut ir, module).unwrap();
    module.verify(&ir).unwrap();
    (ir, module)
}

fn first<O: DeclaredOp>(ir: &Ir, module: ModuleOp) -> O {
    module.walk_of(ir).next().unwrap()
}

#[test]
fn it_takes_at_most_sixty_lines() {
    assert!(include_str!("../src/lib.rs").lines().count() <= 60);
}

#[test]
fn it_builds_verifies_prints_and_parses() {
    let mut ir = new_ir();
    let int = ir.int_type(64);
    let loc = ir.unknown_loc();
    let mut b = OpBuilder::new(&mut ir);
    let module = b.create::<ModuleOp>(loc, ());
    b.set_insertion_point_to_end(module.body(&b));
    let count = b.create::<func::FuncOp>(loc, ("count", b.function_type(&[int], &[int])));
    b.build_block(count.body(&b), loc, &[int], |b, args| {
        let step = b.create::<ConstOp>(loc, b.int_attr(int, -1)).result(b);
        let repeat = b.create::<WhileOp>(loc, [args[0], step]);
        b.build_block(repeat.cond(b), loc, &[int, int], |b, args| {
            b.create::<YieldOp>(loc, [args[0]])
        });
        b.build_block(repeat.body(b), loc, &[int, int], |b, args| {
            let next = b.create::<AddOp>(loc, (args[0], step)).sum(b);
            let wasted = b.create::<AddOp>(loc, (args[1], args[0])).sum(b);
            b.create::<YieldOp>(loc, [next, wasted]);
        });
        b.create::<func::ReturnOp>(loc, [repeat.result_at(b, 0)]);
    });
    module.verify(&ir).unwrap();
    assert_eq!(module.display(&ir).to_string(), COUNT);
    let parsed = ir.parse(COUNT).unwrap();
    assert!(module.is_equivalent(&ir, &ir, parsed));
}

#[test]
fn a_yield_of_too_few_values_is_an_error() {
    let error = new_ir().parse(COUNT.replace("%2, %3 : i64, i64", "%2 : i64")).unwrap_err();
    assert!(error.to_string().contains("toy.while"), "{error}");
}

#[test]
fn it_is_pruned() {
    let (mut ir, module) = parse(COUNT);
    let repeat: WhileOp = first(&ir, module);
    assert!(prune::dead_results(&mut ir, repeat));
    module.verify(&ir).unwrap();
    assert_eq!((repeat.inits(&ir).len(), module.walk_of::<AddOp>(&ir).count()), (1, 1));
}

#[test]
fn it_is_outlined_and_inlined_again() {
    let (mut ir, module) = parse(COUNT);
    let body = first::<WhileOp>(&ir, module).body(&ir);
    let (outlined, _) =
        outline::region(&mut ir, body, "step", &func::Outlining, &mut SymbolTables::new()).unwrap();
    module.verify(&ir).unwrap();
    assert_eq!(outlined.function.walk_of::<AddOp>(&ir).count(), 2);
    assert_eq!(
        body.ops(&ir).map(|op| op.name(&ir)).collect::<Vec<_>>(),
        ["func.call", "toy.yield"]
    );

    let (ir, module) = run("inline,symbol-dce", &module.display(&ir).to_string());
    assert_eq!(module.walk_of::<func::FuncOp>(&ir).count(), 1);
    assert!(first::<AddOp>(&ir, module).parent_of::<WhileOp>(&ir).is_some());
}

#[test]
fn equal_ops_are_merged() {
    let (ir, module) = run("cse", &COUNT.replace("toy.add %arg2, %arg1", "toy.add %arg1, %0"));
    assert_eq!(module.walk_of::<AddOp>(&ir).count(), 1);
}

#[test]
fn invariant_ops_leave_the_loop() {
    let text = COUNT.replace("toy.add %arg2, %arg1", "toy.add %arg0, %0");
    let (ir, module) = run("loop-invariant-code-motion", &text);
    let is_in_loop =
        module.walk_of::<AddOp>(&ir).map(|add| add.parent_of::<WhileOp>(&ir).is_some());
    assert_eq!(is_in_loop.collect::<Vec<_>>(), [false, true]);
}

#[test]
fn a_constant_is_followed_through_the_loop() {
    let text =
        COUNT.replace("yield %2, %3", "yield %2, %arg2").replace("return %1#0", "return %1#1");
    let (ir, module) = run("sccp", &text);
    let returned = first::<func::ReturnOp>(&ir, module).operand_at(&ir, 0);
    assert_eq!(returned.constant(&ir), Some(ir.int_attr(ir.int_type(64), -1)));
}

#[test]
fn dead_values_are_removed() {
    let (ir, module) = run("remove-dead-values", COUNT);
    let repeat: WhileOp = first(&ir, module);
    assert_eq!((repeat.results(&ir).len(), module.walk_of::<AddOp>(&ir).count()), (1, 1));
}

#[test]
fn it_parses_without_an_enclosing_module() {
    let (ir, module) = parse("func.func private @first()  func.func private @second()");
    assert_eq!(module.body(&ir).ops(&ir).count(), 2);
}
