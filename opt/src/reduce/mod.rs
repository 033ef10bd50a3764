//! `regionir-reduce`, which makes a file smaller while a script finds it interesting.
//!
//! ```sh
//! cat > crashes.sh <<'END'
//! #!/bin/sh
//! regionir-opt "$1" --canonicalize 2>&1 | grep -q panicked
//! END
//! chmod +x crashes.sh
//! regionir-reduce big.mlir --test crashes.sh -o small.mlir
//! ```
//!
//! The script gets the path of a candidate as its last argument. Status 0 means that the candidate
//! is interesting, as with `llvm-reduce`; `mlir-reduce` has the opposite convention. Every candidate
//! verifies. [`Reducer`](regionir_testkit::Reducer) lists the edits that are tried.
//!
//! | Flag | Meaning |
//! |---|---|
//! | `--test SCRIPT` | A file or, if there is none of that name, a command on the `PATH` |
//! | `--test-arg ARG` | An argument for the script, before the path. It may be repeated |
//! | `-o FILE` | The output, replaced atomically by each smaller program. It must not be the input |
//! | `--timeout SECONDS` | The script's time limit, 60 by default. A slower script is killed with its children, and the candidate is not interesting |
//! | `--allow-unregistered-dialect`, `--mlir-print-op-generic`, `--mlir-print-debuginfo` | As for `regionir-opt` |
//!
//! Progress goes to standard error. An interrupt writes the best program so far, with status 1.

mod process_group;
mod script;
mod tool;

use std::process::ExitCode;

use regionir::{Context, Dialects};

use crate::command::run_command;

/// Runs the command on the process's arguments, with just these dialects. The status is 1 if the
/// arguments, the input or the script are bad, or if it is interrupted.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     regionir_opt::reduce::main(regionir_opt::dialects().with(regionir::Dialect::new("toy")))
/// }
/// ```
#[doc(alias = "mlirReduceMain")]
pub fn main(dialects: impl Into<Dialects>) -> ExitCode {
    run_command(tool::command(), |flags, streams| {
        tool::run(&Context::new(dialects), flags, streams)
    })
}
