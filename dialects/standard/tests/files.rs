//! The IR-in, IR-out tests in `files/`.

use std::process::ExitCode;

use regionir::transforms::pass;
use regionir::transforms::patterns::{self, GreedyOptions, Patterns};
use regionir_filetest::FileTests;

fn main() -> ExitCode {
    let summary =
        "Canonicalizes, and fails if a pattern misbehaves or the patterns do not converge";
    let checked = pass::from_fn("checked-canonicalize", summary, |ir, op, _| {
        patterns::apply_checked(ir, op, &Patterns::canonical(), GreedyOptions::default())?;
        ir.check_integrity().unwrap();
        Ok(())
    });
    FileTests::new(regionir_filetest::dialects(), regionir_filetest::passes().with(checked))
        .main("tests/files")
}
