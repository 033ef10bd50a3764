//! Prints the random programs that the tests of TensorFlow's passes use.
//!
//! Without arguments, it lists the suites: a name, its passes, and whether TensorFlow has those.
//! With `SUITE COUNT [FIRST_SEED]`, it prints programs, each followed by what the passes make of it.

#[allow(dead_code, reason = "some generators serve only tests")]
#[path = "../tests/it/programs/mod.rs"]
mod programs;

use std::io::{self, Write};
use std::{env, panic};

use regionir::prelude::*;
use regionir::transforms::pass::Pipeline;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = env::args().skip(1).collect::<Vec<_>>();
    let mut out = io::stdout().lock();
    let Some(wanted) = arguments.first() else {
        for (name, suite) in programs::all() {
            writeln!(out, "{name}\t{}\t{}", suite.passes, suite.is_in_tensorflow)?;
        }
        return Ok(());
    };
    let found = programs::all().into_iter().find(|(name, _)| name == wanted);
    let (_, suite) = found.ok_or_else(|| format!("there is no suite '{wanted}'"))?;
    let number =
        |index: usize, default| arguments.get(index).map_or(Ok(default), |text| text.parse());
    let count: u64 = number(1, 1)?;
    let first: u64 = number(2, 0)?;

    let generator = suite.generator();
    let pipeline = suite.pipeline();
    for seed in first..first.saturating_add(count) {
        let program = generator.generate_seeded(seed).to_string();
        writeln!(out, "// ----- seed {seed}\n{program}")?;
        let attempt = panic::AssertUnwindSafe(|| run(generator.context(), &pipeline, &program));
        match panic::catch_unwind(attempt) {
            Ok(Ok(output)) => writeln!(out, "// ----- ok\n{output}"),
            Ok(Err(error)) => writeln!(out, "// ----- error\n{error}"),
            Err(_) => writeln!(out, "// ----- crash"),
        }?;
    }
    Ok(())
}

/// The program is read from its text, so that its uses are in the order that TensorFlow sees.
fn run(ctx: &Context, pipeline: &Pipeline, program: &str) -> Result<String> {
    let mut ir = Ir::new(ctx);
    let module = ir.parse(program)?;
    pipeline.run(&mut ir, module)?;
    Ok(module.display(&ir).to_string())
}
