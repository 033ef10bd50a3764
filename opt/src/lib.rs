//! An `mlir-opt` work-alike, and a [`main`] for a tool with your own dialects and passes.
//! [`reduce`] has the same for a reducer.
//!
//! ```no_run
//! use regionir::Dialect;
//! use regionir::transforms::pass;
//!
//! fn main() -> std::process::ExitCode {
//!     let check = pass::from_fn("toy-check", "Verifies a toy program", |ir, op, _| op.verify(ir));
//!     let dialects = regionir_opt::dialects().with(Dialect::new("toy"));
//!     regionir_opt::main(dialects, regionir_opt::passes().with(check))
//! }
//! ```
#![forbid(unsafe_code)]

mod flags;
mod output;
pub mod reduce;
mod report;
mod tool;

use std::process::ExitCode;

use clap::Command;
use regionir::transforms::pass::{self, Passes};
use regionir::{Context, Dialects, Result};

use crate::flags::Flags;

/// The dialects of `regionir-opt`.
pub fn dialects() -> Dialects {
    regionir::dialects::standard().with(regionir_tensorflow::dialects())
}

/// The passes of `regionir-opt`.
pub fn passes() -> Passes {
    pass::builtin().with(regionir::dialects::passes()).with(regionir_tensorflow::passes())
}

/// Does what the process's arguments ask, with just these dialects and passes. The status is 1 if
/// the arguments or the input are bad, or a pass fails.
#[doc(alias = "MlirOptMain")]
pub fn main(dialects: impl Into<Dialects>, passes: impl Into<Passes>) -> ExitCode {
    let passes = passes.into();
    run_command(flags::command(&passes), |flags| tool::run(&Context::new(dialects), &passes, flags))
}

/// `run` says whether it succeeded, unless it has an error to report.
fn run_command(command: Command, run: impl FnOnce(&Flags) -> Result<bool>) -> ExitCode {
    let succeeded = match Flags::parse(std::env::args_os(), command) {
        Ok(flags) => run(&flags).unwrap_or_else(|error| {
            report::diagnostic(&error);
            false
        }),
        // Asking for help or the version is an "error" too.
        Err(error) => {
            let _ = error.print();
            !error.use_stderr()
        }
    };
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
