//! Prints generated programs and what the interpreter makes of them, for `scripts/compare_mlir.py`.
//!
//! `cases FIRST_SEED COUNT` writes one JSON object a line. Each number in it is an `i64`: an
//! integer, or the bits of a float as an `f64`, with -1 for any NaN.

use std::process::ExitCode;

use regionir::Visibility;
use regionir::dialects::func::{CallOp, FuncOp, ReturnOp};
use regionir::dialects::{self, arith, memref, scf};
use regionir::prelude::*;
use regionir::transforms::simplify;
use regionir_testkit::{Datum, Generator, Halt, Interpreter, Program, Step};

const RUNS_PER_FUNCTION: u64 = 3;

fn main() -> ExitCode {
    let arguments: Result<Vec<u64>, _> =
        std::env::args().skip(1).map(|text| text.parse()).collect();
    let Ok(&[first, count]) = arguments.as_deref() else {
        eprintln!("usage: cases FIRST_SEED COUNT");
        return ExitCode::from(2);
    };
    let generator = generator();
    for seed in first..first.saturating_add(count) {
        let mut program = generator.generate_seeded(seed);
        let text = program.to_string();
        if program.module.walk(&program.ir).any(|op| cannot_be_lowered(&program.ir, op)) {
            println!(r#"{{"seed": {seed}, "text": {text:?}, "runnable": "", "runs": []}}"#);
            continue;
        }
        define_external_functions(&mut program);
        avoid_miscompilation(&mut program);
        let mut runs = Vec::new();
        let ir = &program.ir;
        let functions = program.entry_points().filter_map(|op| op.cast::<FuncOp>(ir));
        for function in functions.filter(|&function| takes_only_numbers(ir, function)) {
            for run in 0..RUNS_PER_FUNCTION {
                let run_seed = seed.wrapping_mul(RUNS_PER_FUNCTION) ^ run;
                runs.push(describe_run(ir, function, run_seed));
            }
        }
        // In MLIR, a run would see the globals that the run before it has left.
        if program.module.walk_of::<memref::GlobalOp>(ir).next().is_some() {
            runs.truncate(1);
        }
        let runnable = program.to_string();
        let runs = runs.join(", ");
        println!(
            r#"{{"seed": {seed}, "text": {text:?}, "runnable": {runnable:?}, "runs": [{runs}]}}"#
        );
    }
    ExitCode::SUCCESS
}

/// A generator of the ops that MLIR can run, and whose results do not depend on its math library.
fn generator() -> Generator {
    let exact_math = [
        "absf",
        "absi",
        "ceil",
        "copysign",
        "ctlz",
        "ctpop",
        "cttz",
        "floor",
        "fma",
        "isfinite",
        "isnan",
        "round",
        "roundeven",
        "sqrt",
        "trunc",
    ];
    let mut generator = Generator::new(&Context::new(dialects::standard())).weight("math", 0);
    for name in exact_math {
        generator = generator.weight(&format!("math.{name}"), 1);
    }
    // MLIR does not lower DMA.
    for name in ["memref.dma_start", "memref.dma_wait"] {
        generator = generator.weight(name, 0);
    }
    generator
}

/// An interpreter in which an external function only prints its numbers, as in the script.
fn interpreter() -> Interpreter {
    let call = |step: &mut Step<'_, '_>| {
        let ir = step.ir();
        let call = step.op().interface::<dyn Call>(ir).expect("it is a call");
        let symbol = match (call.callee(ir), step.operands().first()) {
            (Callee::Symbol(symbol), _) | (_, Some(&Datum::Constant(symbol))) => symbol,
            _ => return step.as_declared(),
        };
        let callee = SymbolTables::new().resolve(ir, step.op(), symbol);
        if callee.is_none_or(|callee| !callee.region_at(ir, 0).is_empty(ir)) {
            return step.as_declared();
        }
        let mut numbers = step.operands().to_vec();
        numbers.retain(|datum| !matches!(datum, Datum::MemRef(_) | Datum::Constant(_)));
        step.emit("output", &numbers).map(|()| Vec::new())
    };
    Interpreter::new().op("func.call", call).op("func.call_indirect", call)
}

/// Whether MLIR accepts `op`, but fails to lower it.
fn cannot_be_lowered(ir: &Ir, op: Op) -> bool {
    use memref::AtomicRMWKind::{Mulf, Muli};
    if let Some(realloc) = op.cast::<memref::ReallocOp>(ir) {
        let count = |value: Value| value.ty(ir).element_count(ir);
        return count(realloc.source(ir)) > count(realloc.result(ir));
    }
    if let Some(atomic) = op.cast::<memref::GenericAtomicRMWOp>(ir) {
        return atomic.result(ir).ty(ir).float_format(ir).is_some();
    }
    op.cast::<memref::AtomicRMWOp>(ir).is_some_and(|atomic| matches!(atomic.kind(ir), Mulf | Muli))
}

fn takes_only_numbers(ir: &Ir, function: FuncOp) -> bool {
    let (inputs, _) = function.signature(ir);
    inputs.iter().all(|ty| ty.element_type(ir).is_none())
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
    let run = interpreter().run(ir, function, &arguments);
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
    let observed = run.trace.iter().flat_map(|event| &event.operands);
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
