//! An `mlir-opt` work-alike, and a [`main`] for a tool with your own dialects and passes.
//! `reduce::main` is the equivalent for a test-case reducer.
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
mod expected;
mod files;
mod flags;
mod formats;
mod input;
mod output;
mod parts;
mod pass_runner;
mod platform;
#[cfg(feature = "reduce")]
pub mod reduce;
// Public only for regionir-filetest.
#[doc(hidden)]
pub mod regex;
mod report;
mod reproducer;
mod round_trip;
#[cfg(feature = "native")]
pub mod runner;
mod streams;
mod tool;
#[cfg(feature = "llvm")]
pub mod translate;

use std::process::ExitCode;

use regionir::transforms::pass::{self, Passes};
use regionir::{Context, Dialects, Result};

use crate::command::{run_command, run_command_on};
pub use crate::streams::{Capture, Streams};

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
    run_command(flags::command(&passes), |flags, streams| {
        tool::run(&Context::new(dialects), &passes, flags, streams)
    })
}

/// Runs the command in this process, on `args` and `streams`. `args` does not start with the
/// command's name.
///
/// ```
/// use regionir_opt::{Capture, Streams};
///
/// let output = Capture::new();
/// let streams = Streams::in_memory("func.func private @unused()", &output, &output);
/// regionir_opt::run(regionir_opt::dialects(), &regionir_opt::passes(), &["--symbol-dce"], &streams)?;
/// assert_eq!(output.take(), b"module {\n}\n\n");
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
///
/// # Errors
///
/// If the command line is invalid. Any other failure goes to standard error, and gives the status 1.
pub fn run(
    dialects: impl Into<Dialects>,
    passes: &Passes,
    args: &[impl AsRef<str>],
    streams: &Streams,
) -> Result<ExitCode> {
    run_command_on(flags::command(passes), args, streams, |flags, streams| {
        tool::run(&Context::new(dialects), passes, flags, streams)
    })
}
