//! `regionir-translate`, which exports a module of the llvm dialect as LLVM IR.
//!
//! ```sh
//! regionir-translate --mlir-to-llvmir program.mlir -o program.ll && clang program.ll
//! ```

use std::io;
use std::process::ExitCode;

use clap::Command;
use regionir::{Context, Dialects, Ir, Result};
use regionir_llvm::export::{self, ExportOptions};

use crate::command::{run_command, run_command_on};
use crate::files;
use crate::flags::{self, Flags, Switch};
use crate::parts::{Parts, allow_threads};
use crate::streams::Streams;

const TO_LLVM_IR: Switch = Switch::new("mlir-to-llvmir", "Write the text of LLVM IR");
/// The line between the outputs of two parts, which is a comment in LLVM IR.
const OUTPUT_MARKER: &str = "; -----";

/// Runs the command on the process's arguments, with just these dialects. The status is 1 if the
/// arguments are bad, or the input cannot be exported.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     regionir_opt::translate::main(regionir_opt::dialects().with(regionir::Dialect::new("toy")))
/// }
/// ```
#[doc(alias = "mlirTranslateMain")]
pub fn main(dialects: impl Into<Dialects>) -> ExitCode {
    run_command(command(), |flags, streams| translate(&Context::new(dialects), flags, streams))
}

/// Runs the command in this process, on `args` and `streams`. `args` does not start with the
/// command's name.
///
/// ```
/// use regionir_opt::{Capture, Streams, translate};
///
/// let output = Capture::new();
/// let streams = Streams::in_memory("llvm.func @abort()", &output, &output);
/// translate::run(regionir_opt::dialects(), &["--mlir-to-llvmir"], &streams)?;
/// assert_eq!(output.take(), b"declare void @abort()\n\n");
/// # Ok::<(), regionir::Diagnostic>(())
/// ```
///
/// # Errors
///
/// If the command line is invalid. Any other failure goes to standard error, and gives the status 1.
pub fn run(
    dialects: impl Into<Dialects>,
    args: &[impl AsRef<str>],
    streams: &Streams,
) -> Result<ExitCode> {
    run_command_on(command(), args, streams, |flags, streams| {
        translate(&Context::new(dialects), flags, streams)
    })
}

fn command() -> Command {
    flags::file_command("regionir-translate")
        .about("Reads MLIR text or bytecode in the llvm dialect, and writes LLVM IR")
        .arg(flags::switch(TO_LLVM_IR).required(true))
        .args(flags::part_flags(OUTPUT_MARKER))
        .arg(flags::switch(flags::NO_THREADS))
}

/// Returns whether every part of the input succeeded.
fn translate(ctx: &Context, flags: &Flags, streams: &Streams) -> Result<bool> {
    allow_threads(ctx, flags);
    let mut parts = Parts::new(flags, streams)?;
    files::check_written(flags.output(), translate_parts(ctx, &mut parts))?;
    Ok(!parts.has_failed)
}

fn translate_parts(ctx: &Context, parts: &mut Parts<'_>) -> io::Result<()> {
    let mut options = ExportOptions::default();
    options.assume_verified = true;
    while parts.advance()? {
        let mut ir = Ir::new(ctx);
        let exported = parts
            .read_module(&mut ir)
            .and_then(|module| export::run_with(&ir, module, options).map_err(|error| vec![error]));
        parts.report(Vec::new(), exported.as_ref().err().map_or(&[], Vec::as_slice));
        if let Ok(text) = exported {
            text.write(parts.writer()?)?;
        }
    }
    Ok(())
}
