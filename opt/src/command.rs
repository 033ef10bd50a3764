//! The common part of the commands' `main` and `run` functions.

use std::ffi::OsString;
use std::io::Write;
use std::iter::once;
use std::process::ExitCode;

use clap::Command;
use regionir::{Diagnostic, Result};

use crate::flags::Flags;
use crate::streams::Streams;

/// Parses the process's arguments, calls `run`, and reports its error. `run` returns `Ok(false)` for
/// a failure that it has reported itself.
pub(crate) fn run_command(
    command: Command,
    run: impl FnOnce(&Flags, &Streams) -> Result<bool>,
) -> ExitCode {
    let streams = Streams::of_process();
    match Flags::parse(std::env::args_os(), command) {
        Ok(flags) => exit_code(run(&flags, &streams), &streams),
        Err(error) => {
            let _ = error.print();
            // A request for help or the version comes as an "error" too, for standard output.
            if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
        }
    }
}

/// Like [`run_command`], on `args` and `streams`. An invalid command line is returned as an error.
pub(crate) fn run_command_on(
    command: Command,
    args: &[impl AsRef<str>],
    streams: &Streams,
    run: impl FnOnce(&Flags, &Streams) -> Result<bool>,
) -> Result<ExitCode> {
    let name = OsString::from(command.get_name());
    let args = args.iter().map(|arg| OsString::from(arg.as_ref()));
    match Flags::parse(once(name).chain(args), command) {
        Ok(flags) => Ok(exit_code(run(&flags, streams), streams)),
        Err(error) if error.use_stderr() => {
            let text = error.to_string();
            let first_paragraph = text.lines().take_while(|line| !line.is_empty());
            let message = first_paragraph.map(str::trim).collect::<Vec<_>>().join(" ");
            Err(Diagnostic::new(message.trim_start_matches("error: ")))
        }
        Err(help) => {
            let _ = write!(streams.stdout(), "{help}");
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn exit_code(result: Result<bool>, streams: &Streams) -> ExitCode {
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            streams.report(&error);
            ExitCode::FAILURE
        }
    }
}
