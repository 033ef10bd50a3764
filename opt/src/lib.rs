//! An `mlir-opt` work-alike, and a [`main`] for a tool with your own dialects and passes.
//! [`reduce::main`] is the equivalent for a test-case reducer.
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

mod command;
mod files;
mod flags;
mod output;
mod platform;
#[cfg(feature = "reduce")]
pub mod reduce;
mod report;
mod tool;

use std::process::ExitCode;

use regionir::transforms::pass::{self, Passes};
use regionir::{Context, Dialects};

use crate::command::run_command;

/// The dialects of `regionir-opt`.
pub fn dialects() -> Dialects {
    let dialects = regionir::dialects::standard();
    #[cfg(feature = "llvm")]
    let dialects = dialects.with(regionir_llvm::dialect());
    #[cfg(feature = "tensorflow")]
    let dialects = dialects.with(regionir_tensorflow::dialects());
    dialects
}

/// The passes of `regionir-opt`.
pub fn passes() -> Passes {
    let passes = pass::builtin().with(regionir::dialects::passes());
    #[cfg(feature = "llvm")]
    let passes = passes.with(regionir_llvm::passes());
    #[cfg(feature = "tensorflow")]
    let passes = passes.with(regionir_tensorflow::passes());
    passes
}

/// Runs the command on the process's arguments, with just these dialects and passes. The status is 1 if
/// the arguments or the input are bad, or a pass fails.
#[doc(alias = "MlirOptMain")]
pub fn main(dialects: impl Into<Dialects>, passes: impl Into<Passes>) -> ExitCode {
    let passes = passes.into();
    run_command(flags::command(&passes), |flags| tool::run(&Context::new(dialects), &passes, flags))
}
