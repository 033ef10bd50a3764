//! Finding the pass and the lowering at fault, in a pipeline that lowers to the llvm dialect.

use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::pass;
use regionir_llvm::SubOp;
use regionir_llvm::convert::{LowerToLlvm, Lowering};
use regionir_testkit::{Checker, Generator, Program};

use crate::setup::{context, lowerable, pipeline};

struct SwappedSubtraction;

impl LowerToLlvm for SwappedSubtraction {
    fn lower(&self, l: &mut Lowering<'_>) -> Result<()> {
        let operands = l.operands()?;
        let loc = l.loc();
        let difference = l.create::<SubOp>(loc, (operands[1], operands[0])).res(l);
        l.replace(&[difference])
    }
}

#[test]
fn a_wrong_lowering_is_named_with_its_line() {
    let all = dialects::standard().with(regionir_llvm::dialect());
    let line = line!() + 1;
    let all = all.attach::<arith::SubIOp, dyn LowerToLlvm>(|_| Box::new(SwappedSubtraction));
    let checker = Checker::new(lowerable(Generator::new(&Context::new(all)))).seed(0);
    let failure = checker.try_check(pipeline("convert-to-llvm")).unwrap_err();
    println!("{failure}");
    let rule = &failure.rewrite().expect("one rewrite is at fault").rule;
    assert_eq!(rule.op_name.as_deref(), Some("arith.subi"));
    assert_eq!((rule.origin.file(), rule.origin.line()), (file!(), line));
}

#[test]
fn each_built_in_lowering_is_a_rule_of_its_own() {
    let ctx = context();
    let text = "func.func @f(%x: i8) -> i8 { %y = arith.addi %x, %x : i8  return %y : i8 }";
    let program = Program::parse(&ctx, text).unwrap();
    let checker = Checker::new(Generator::new(&ctx));
    let summary = checker.check_program(&pipeline("convert-to-llvm"), &program).unwrap();
    let idle = |op| summary.never_fired().find(|rule| rule.op_name.as_deref() == Some(op));
    assert_eq!(idle("arith.addi"), None);
    let [subtraction, product] = ["arith.subi", "arith.muli"].map(|op| idle(op).unwrap().origin);
    assert!(subtraction.file().ends_with("arith.rs"), "{subtraction}");
    assert_ne!(subtraction, product);
}

#[test]
fn a_partial_lowering_is_not_blamed_for_its_casts() {
    let ctx = context();
    let text = "func.func @f(%m: memref<i8>, %x: i8) -> i8 {
      %y = memref.load %m[] : memref<i8>
      %z = arith.subi %x, %y : i8
      return %z : i8
    }";
    // The bug needs the load, so the reduced program still has a cast of the memref.
    let swap = pass::from_fn("swap", "", |ir, root, _| {
        for op in root.walk_of::<SubOp>(ir).collect::<Vec<_>>() {
            if op.rhs(ir).defined_by::<regionir_llvm::LoadOp>(ir).is_some() {
                ir.set_operands(op, &[op.rhs(ir), op.lhs(ir)]);
            }
        }
        Ok(())
    });
    let lowering = pipeline(
        "finalize-memref-to-llvm,convert-arith-to-llvm,convert-func-to-llvm,\
         reconcile-unrealized-casts",
    );
    let program = Program::parse(&ctx, text).unwrap();
    let checker = Checker::new(Generator::new(&ctx));
    let failure = checker.check_program(&lowering.then(swap), &program).unwrap_err();
    assert_eq!(failure.pass(), Some("swap"), "{failure}");
    assert!(!failure.message().contains("false alarm"), "{failure}");

    let alarm = checker.check_program(&pipeline("finalize-memref-to-llvm"), &program).unwrap_err();
    assert!(alarm.message().contains("false alarm: the output has an unrealized cast"), "{alarm}");
}
