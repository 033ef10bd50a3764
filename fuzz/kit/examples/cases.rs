//! Prints generated programs and what the interpreter makes of them, for `scripts/compare_mlir.py`.
//!
//! `cases FIRST_SEED COUNT` writes one JSON object a line. Each number in it is an `i64`: an
//! integer, or the bits of a float as an `f64`, with -1 for any NaN.

use std::process::ExitCode;

use regionir::Visibility;
use regionir::dialects::func::{CallOp, FuncOp, ReturnOp};
use regionir::dialects::{self, arith, scf};
use regionir::prelude::*;
use regionir::transforms::simplify;
use regionir_testkit::{Datum, Generator, Halt, Interpreter, Program};

const RUNS_PER_FUNCTION: u64 = 3;

fn main() -> ExitCode {
    let arguments: Result<Vec<u64>, _> =
        std::env::args().skip(1).map(|text| text.parse()).collect();
    let Ok(&[first, count]) = arguments.as_deref() else {
        eprintln!("usage: cases FIRST_SEED COUNT");
        return ExitCode::from(2);
    };
    let generator = Generator::new(&Context::new(dialects::standard()));
    for seed in first..first.saturating_add(count) {
        let mut program = generator.generate_seeded(seed);
        let text = program.to_string();
        define_external_functions(&mut program);
        avoid_miscompilation(&mut program);
        let mut runs = Vec::new();
        for function in program.entry_points().filter_map(|op| op.cast(&program.ir)) {
            for run in 0..RUNS_PER_FUNCTION {
                let run_seed = seed.wrapping_mul(RUNS_PER_FUNCTION) ^ run;
                runs.push(describe_run(&program.ir, function, run_seed));
            }
        }
        let runnable = program.to_string();
        let runs = runs.join(", ");
        println!(
            r#"{{"seed": {seed}, "text": {text:?}, "runnable": {runnable:?}, "runs": [{runs}]}}"#
        );
    }
    ExitCode::SUCCESS
}

/// Gives a body to each external function that has results, so that the interpreter and MLIR get
/// the same results. The body passes its arguments to a new external function without results, and
/// returns constants.
fn define_external_functions(Program { ir, module, .. }: &mut Program) {
    let needs_body = |function: &FuncOp| {
        let (_, results) = function.signature(ir);
        function.body(ir).is_empty(ir) && !results.is_empty()
    };
    let functions: Vec<FuncOp> = module.walk_of(ir).filter(needs_body).collect();
    for (number, function) in (0..).zip(functions) {
        let (inputs, results) = function.signature(ir);
        let inputs = inputs.to_vec();
        let results = results.to_vec();
        let loc = ir.unknown_loc();
        let mut b = OpBuilder::before(ir, function);
        let name = format!("observer{number}");
        let ty = b.function_type(&inputs, &[]);
        let observer = b.create::<FuncOp>(loc, (&*name, ty));
        b.set_visibility(observer, Visibility::Private);
        b.build_block(function.body(&b), loc, &inputs, |b, arguments| {
            b.create::<CallOp>(loc, (observer, arguments));
            let constant = |ty| {
                let value = Datum::argument(b, ty, number).to_attr(b, ty).expect("it is a number");
                b.create::<arith::ConstantOp>(loc, value).result(b)
            };
            let values: Vec<_> = results.into_iter().map(constant).collect();
            b.create::<ReturnOp>(loc, values);
        });
    }
}

/// Removes the constructs that MLIR accepts but miscompiles.
fn avoid_miscompilation(Program { ir, module, .. }: &mut Program) {
    // MLIR's conversions skip unreachable blocks, and leave IR that is half lowered.
    simplify::erase_unreachable_blocks(ir, *module);
    for op in module.walk(ir).collect::<Vec<_>>() {
        // LLVM takes the mode as an assumption about the processor's state, and does not set it.
        ir.remove_attr(op, "roundingmode");
        // MLIR compares only the low 32 bits of the flag. No generated case is this large.
        if let Some(switch) = op.cast::<scf::IndexSwitchOp>(ir) {
            let flag = switch.flag(ir);
            let loc = op.loc(ir);
            let max = ir.int_attr(ir.index_type(), i32::MAX);
            let mut b = OpBuilder::before(ir, op);
            let max = b.create::<arith::ConstantOp>(loc, max).result(&b);
            let flag = b.create::<arith::MinUIOp>(loc, (flag, max)).result(&b);
            b.set_operand(op, 0, flag);
        }
    }
}

/// Runs `function` on the arguments of `seed`, and describes the run as a JSON object.
fn describe_run(ir: &Ir, function: FuncOp, seed: u64) -> String {
    let (inputs, results) = function.signature(ir);
    let argument =
        |(index, &ty)| Datum::argument(ir, ty, seed.wrapping_mul(64).wrapping_add(index));
    let arguments: Vec<_> = (0..).zip(inputs).map(argument).collect();
    let run = Interpreter::new().run(ir, function, &arguments);
    let (status, returned) = match &run.outcome {
        Err(Halt::Undefined(_)) => ("undefined", &[][..]),
        _ if !run.is_determined => ("undetermined", &[][..]),
        Ok(returned) => ("defined", &returned[..]),
        Err(Halt::Trap(_)) => ("trapped", &[][..]),
        Err(_) => ("unfinished", &[][..]),
    };
    let literal = |(datum, &ty): (&Datum, &Type)| {
        datum.to_attr(ir, ty).expect("it is a number").display(ir).to_string()
    };
    let literals: Vec<_> = arguments.iter().zip(inputs).map(literal).collect();
    let names =
        |types: &[Type]| types.iter().map(|ty| ty.display(ir).to_string()).collect::<Vec<_>>();
    let calls = run.trace.iter().filter(|event| event.op.interface::<dyn Call>(ir).is_some());
    let observed = calls
        .flat_map(|event| &event.operands)
        .filter(|datum| !matches!(datum, Datum::Constant(_)));
    format!(
        r#"{{"function": "{}", "status": "{status}", "arguments": {literals:?}, "inputs": {:?}, "results": {:?}, "observed": [{}], "returned": [{}]}}"#,
        function.symbol_name(ir).expect("it has a name").display(ir),
        names(inputs),
        names(results),
        numbers(observed),
        numbers(returned),
    )
}

/// `data` as the items of a JSON array. Poison is `null`.
fn numbers<'a>(data: impl IntoIterator<Item = &'a Datum>) -> String {
    let number = |datum: &Datum| match datum {
        Datum::Int(int) => int.to_string(),
        Datum::Float(float) if float.to_f64().is_nan() => "-1".to_owned(),
        Datum::Float(float) => (float.to_f64().to_bits() as i64).to_string(),
        _ => "null".to_owned(),
    };
    data.into_iter().map(number).collect::<Vec<_>>().join(", ")
}
