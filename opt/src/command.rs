//! The common part of both commands' `main` functions.

use std::process::ExitCode;

use clap::Command;
use regionir::Result;

use crate::flags::Flags;
use crate::report;

/// Parses the process's arguments, calls `run`, and reports its error. `run` returns `Ok(false)` for
/// a failure that it has reported itself.
pub(crate) fn run_command(command: Command, run: impl FnOnce(&Flags) -> Result<bool>) -> ExitCode {
    let flags = match Flags::parse(std::env::args_os(), command) {
        Ok(flags) => flags,
        Err(error) => {
            let _ = error.print();
            // A request for help or the version comes as an "error" too, for standard output.
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    match run(&flags) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            report::line(&error);
            ExitCode::FAILURE
        }
    }
}
