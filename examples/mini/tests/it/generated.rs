//! The test kit checks each pass, and native code against the interpreter.

use mini::dialect::*;
use regionir::dialects::func;
use regionir::prelude::*;
use regionir::transforms::lift;
use regionir::transforms::pass::Pipeline;
use regionir_testkit::{Checker, Datum, Feature, Generator, Interpreter};

use crate::run_natively;

fn generator() -> Generator {
    let ctx = Context::new(dialects());
    Generator::new(&ctx).only(["mini", "func.call"]).types([NumType.to_type(&ctx)])
}

/// `if`, `while` and constants need no semantics: the interpreter runs them by their interfaces.
fn interpreter() -> Interpreter {
    Interpreter::new()
        .represent(|ctx, ty| (ty == NumType.to_type(ctx)).then(|| ctx.int_type(64)))
        .op("mini.binary", |step| {
            let ir = step.ir();
            let lhs = step.defined_int(0)?;
            let rhs = step.defined_int(1)?;
            let result = match step.op().cast::<BinaryOp>(ir).unwrap().operator(ir) {
                Operator::Add => lhs + rhs,
                Operator::Sub => lhs - rhs,
                Operator::Mul => lhs * rhs,
                Operator::Div if rhs.is_zero() => Int::ZERO,
                Operator::Div => lhs / rhs,
                Operator::Equal => i64::from(lhs == rhs).into(),
                Operator::Less => i64::from(lhs < rhs).into(),
            };
            Ok(vec![step.int_result(0, result)])
        })
        .op("mini.let", |step| {
            let variable = step.allocate();
            step.store(&variable, step.operand_type(0), step.operands()[0].clone())?;
            Ok(vec![variable])
        })
        .op("mini.get", |step| Ok(vec![step.load(&step.operands()[0], step.result_type(0))?]))
        .op("mini.set", |step| {
            step.store(&step.operands()[0], step.operand_type(1), step.operands()[1].clone())?;
            Ok(vec![])
        })
}

fn checker() -> Checker {
    Checker::new(generator()).interpreter(interpreter().fuel(400)).cases(60).seed(0)
}

#[test]
fn simplifying() {
    assert!(checker().check(mini::simplify::pass()).changed > 30);
}

#[test]
fn lifting_and_lowering() {
    let pipeline = Pipeline::from(lift::pass()).then(mini::lower::pass());
    assert!(checker().check(pipeline).compared_runs > 100);
}

#[test]
fn the_whole_pipeline() {
    assert!(checker().check(mini::pipeline()).compared_runs > 100);
}

#[test]
fn native_code_agrees_with_the_interpreter() {
    let generator = generator().without(Feature::Declarations).entry(|site| {
        site.fill();
        site.outputs(&[NumType.to_type(site)])
    });
    let mut compared = 0;
    for seed in 0..200 {
        let program = generator.generate_seeded(seed);
        let ir = &program.ir;
        let main = program.entry_points().next().unwrap();
        if main.cast::<func::FuncOp>(ir).unwrap().body(ir).arguments(ir).is_empty()
            && let Ok(expected) = interpreter().fuel(400).run(ir, main, &[]).outcome
        {
            let result = run_natively(ir.clone(), program.module.cast(ir).unwrap()).returned;
            assert_eq!(expected, [Datum::Int(result.into())], "{program}");
            compared += 1;
        }
    }
    assert!(compared > 50, "only {compared} programs end");
}
