//! `regionir-run`, which compiles a file to machine code and runs it, or writes an object file.
//!
//! ```sh
//! regionir-run program.mlir first second
//! regionir-run program.mlir -o program.o && cc program.o -lm -o program
//! ```
//!
//! | Flag | Meaning |
//! |---|---|
//! | `ARGUMENTS...` | The program's arguments. Put `--` before them if one starts with a dash |
//! | `-e NAME` | The function to run, `main` by default |
//! | `--entry-point-result=TYPE` | Print what it returns, which must be `i32`, `i64`, `f32`, `f64` or `void` |
//! | `--shared-libs=FILES` | Shared libraries to find symbols in, separated by commas |
//! | `-o FILE` | Write an object file, whole or not at all, and run nothing |
//! | `--host-features` | Let the object file use every instruction of this processor |
//! | `-O0` | Do not optimize. `-O1` to `-O3` are the default |
//! | `--mlir-disable-threading` | Compile on one thread |
//!
//! Without `--entry-point-result`, an `i32` result is the exit status, and any other is printed.

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread::available_parallelism;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Command, value_parser};
use regionir::{Context, Dialects, Ir, Result};
use regionir_native::{Compiler, Launch, ResultType, Returned};

use crate::command::run_command;
use crate::flags::{self, Flags, Switch};
use crate::output::Output;
use crate::streams::Streams;
use crate::{files, formats};

const ARGUMENTS: &str = "ARGUMENTS";
const ENTRY: &str = "e";
const RESULT: &str = "entry-point-result";
const LIBRARIES: &str = "shared-libs";
const LEVELS: [Switch; 4] = [
    Switch::new("O0", "Do not optimize"),
    Switch::new("O1", "Optimize, which is the default"),
    Switch::new("O2", "The same as -O1"),
    Switch::new("O3", "The same as -O1"),
];
const HOST_FEATURES: Switch =
    Switch::new("host-features", "Let the object file use every instruction of this processor");
const NO_THREADS: Switch = Switch::new("mlir-disable-threading", "Compile on one thread");

/// Runs the command on the process's arguments, with just these dialects. The status is the
/// program's, or 1 if the arguments or the input are bad.
///
/// Running the input is `unsafe`, so it is left to `run`, which can also change the [`Launch`].
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     let dialects = regionir_opt::dialects().with(regionir::Dialect::new("toy"));
///     // SAFETY: Whoever runs the command vouches for the program, as with any executable.
///     regionir_opt::runner::main(dialects, |launch| unsafe { launch.run() })
/// }
/// ```
#[doc(alias = "JitRunnerMain")]
pub fn main(
    dialects: impl Into<Dialects>,
    run: impl FnOnce(Launch<'_>) -> Result<Returned>,
) -> ExitCode {
    let mut program_status = None;
    let own_status = run_command(command(), |flags, streams| {
        match compile_or_run(&Context::new(dialects), flags, streams, run)? {
            Returned::Void => {}
            Returned::I32(status) if result_type(flags).is_none() => program_status = Some(status),
            returned => files::check_written(None, writeln!(streams.stdout(), "{returned}"))?,
        }
        Ok(true)
    });
    // As in C, only the lowest byte counts.
    program_status.map_or(own_status, |status| ExitCode::from(status as u8))
}

fn command() -> Command {
    let result_types = PossibleValuesParser::new(["i32", "i64", "f32", "f64", "void"]);
    let result_types = result_types.map(|name| match name.as_str() {
        "i32" => ResultType::I32,
        "i64" => ResultType::I64,
        "f32" => ResultType::F32,
        "f64" => ResultType::F64,
        _ => ResultType::Void,
    });
    let arguments = Arg::new(ARGUMENTS).help("The program's arguments; put -- before any flags");
    let entry = Arg::new(ENTRY).short('e').alias("e").help("The function to run [default: main]");
    let result = flags::long(RESULT, "Print the function's result, which must have this type");
    let libraries = flags::long(LIBRARIES, "Shared libraries to find symbols in");
    flags::file_command("regionir-run")
        .about(
            "Compiles MLIR text or bytecode to machine code, and runs it or writes an object file",
        )
        .mut_arg(flags::OUTPUT, |output| {
            let help = "Write an object file, whole or not at all, and run nothing";
            output
                .help(help)
                .default_value(None)
                .conflicts_with_all([ARGUMENTS, ENTRY, RESULT, LIBRARIES])
        })
        .arg(arguments.action(ArgAction::Append).value_parser(value_parser!(OsString)))
        .arg(entry.value_name("NAME"))
        .arg(result.value_name("TYPE").value_parser(result_types))
        .arg(
            libraries
                .value_name("FILES")
                .value_delimiter(',')
                .action(ArgAction::Append)
                .value_parser(value_parser!(PathBuf)),
        )
        .args(LEVELS.map(flags::switch))
        .args([HOST_FEATURES, NO_THREADS].map(flags::switch))
}

fn result_type(flags: &Flags) -> Option<ResultType> {
    flags.values(RESULT).next().copied()
}

fn compile_or_run(
    ctx: &Context,
    flags: &Flags,
    streams: &Streams,
    run: impl FnOnce(Launch<'_>) -> Result<Returned>,
) -> Result<Returned> {
    let threads = available_parallelism().ok().filter(|_| !flags.has(NO_THREADS));
    let threads = threads.unwrap_or(NonZeroUsize::MIN);
    ctx.set_threads(threads);
    // The parser verifies.
    let mut compiler = Compiler::new().with_threads(threads).without_verification();
    if flags.has(LEVELS[0]) {
        compiler = compiler.without_optimization();
    }
    if flags.has(HOST_FEATURES) {
        compiler = compiler.with_host_features();
    }

    let source = files::read(flags.input(), streams)?;
    let options = flags.parse_options();
    let mut ir = Ir::new(ctx);
    let module = formats::read_module(&mut ir, &source, &options)?;
    let outcome = if flags.values::<PathBuf>(flags::OUTPUT).next().is_some() {
        let object = compiler.object_file(&ir, module);
        object.and_then(|object| write(flags, streams, &object)).map(|()| Returned::Void)
    } else {
        let mut launch = Launch::new(&ir, module);
        launch.compiler = compiler;
        launch.libraries.extend(flags.values::<PathBuf>(LIBRARIES).cloned());
        launch.result = result_type(flags);
        launch.arguments.push(flags.input().map_or("-".into(), Into::into));
        launch.arguments.extend(flags.values::<OsString>(ARGUMENTS).cloned());
        if let Some(entry) = flags.values::<String>(ENTRY).next() {
            launch.entry.clone_from(entry);
        }
        run(launch)
    };
    outcome.map_err(|error| {
        formats::with_source_lines(vec![error], &options.file_name, &source).remove(0)
    })
}

fn write(flags: &Flags, streams: &Streams, object: &[u8]) -> Result<()> {
    let written = Output::open(flags.output(), streams).and_then(|mut output| {
        output.writer().write_all(object)?;
        output.commit()
    });
    files::check_written(flags.output(), written)
}
