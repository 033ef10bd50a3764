//! Native code against the test kit's interpreter, on generated programs. `PROPTEST_CASES` sets how
//! many.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Passes, Pipeline};
use regionir_native::{Compiler, InProcessBackend};
use regionir_testkit::{Backend, Checker, FailureKind, Generator, Program, fuzz};

fn context() -> Context {
    Context::new(dialects::standard().with(regionir_llvm::dialect()))
}

fn all_passes() -> Passes {
    pass::builtin().with(dialects::passes()).with(regionir_llvm::passes())
}

fn checker(generator: Generator, compiler: Compiler) -> Checker {
    // SAFETY: The checker runs only what the interpreter has found defined. If the compiler is wrong,
    // a test may fail by crashing.
    Checker::new(generator).native(unsafe { InProcessBackend::new(compiler) })
}

#[track_caller]
fn check(generator: Generator, passes: &str, compiler: Compiler) {
    let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &all_passes()).unwrap();
    let summary = checker(generator, compiler).cases(10).seed(0).check(pipeline);
    println!("{passes}: {summary:?}");
    let skipped: u64 = summary.native_skip_reasons.values().sum();
    assert!(summary.native_runs > 2 * skipped, "many runs show nothing: {summary:?}");
}

#[test]
fn c_programs_optimized() {
    check(Generator::llvm(&context()), "", Compiler::new());
}

#[test]
fn c_programs_as_they_stand() {
    check(Generator::llvm(&context()), "", Compiler::new().without_optimization());
}

/// Standard programs without DMA transfers, of which only the contiguous ones have a lowering.
fn standard_programs(weights: &[(&str, u32)]) -> Generator {
    let weights = weights.iter().chain(&[("memref.dma_start", 0), ("memref.dma_wait", 0)]);
    weights.fold(Generator::new(&context()), |generator, &(name, weight)| {
        generator.weight(name, weight)
    })
}

const LOWER: &str = "convert-scf-to-cf,convert-to-llvm";

#[test]
fn standard_programs_lowered() {
    check(standard_programs(&[]), LOWER, Compiler::new());
}

#[test]
fn views_lowered() {
    check(standard_programs(&[("memref", 5), ("index", 2)]), LOWER, Compiler::new());
}

/// The real back end, after a text in the program has been replaced by another.
#[derive(Debug)]
struct Miscompiling(&'static str, &'static str);

impl Backend for Miscompiling {
    fn run(&self, program: &Program) -> Result<Vec<u8>, String> {
        let text = program.to_string().replace(self.0, self.1);
        // SAFETY: The only program that it gets computes with integers.
        let backend = unsafe { InProcessBackend::new(Compiler::new()) };
        backend.run(&Program::parse(&context(), text).unwrap())
    }
}

#[test]
fn wrong_native_code_is_found() {
    let ctx = context();
    let text = "llvm.func @f(%x: i32) -> i32 {
      %0 = llvm.mlir.constant(7777 : i32) : i32
      %1 = llvm.add %x, %0 : i32
      llvm.return %1 : i32
    }";
    let checker = Checker::new(Generator::llvm(&ctx)).native(Miscompiling("(7777 :", "(7778 :"));
    let nothing = Pipeline::parse("builtin.module()", &all_passes()).unwrap();
    let failure = checker.check_program(&nothing, &Program::parse(&ctx, text).unwrap());
    assert_eq!(failure.unwrap_err().kind(), FailureKind::Native);
}

/// What the fuzz target does, on inputs that end early and late.
#[test]
fn fuzzing() {
    let checker = checker(Generator::llvm(&context()), Compiler::new());
    let bytes: Vec<u8> = (1..800u32).map(|index| (index.wrapping_mul(index) % 251) as u8).collect();
    for length in [0, 20, 100, bytes.len()] {
        fuzz::pipeline(
            &checker,
            &all_passes(),
            &["sroa", "inline", "canonicalize"],
            &bytes[..length],
        );
    }
}
