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
//! is interesting, as with `llvm-reduce`; `mlir-reduce` has it the other way round. Every candidate
//! verifies. [`Reducer`] lists the edits that are tried.
//!
//! | Flag | Meaning |
//! |---|---|
//! | `--test SCRIPT` | A file or, if there is none of that name, a command on the `PATH` |
//! | `--test-arg ARG` | An argument for the script, before the path. It may be repeated |
//! | `-o FILE` | Is replaced, whole, by each smaller program. It may not be the input |
//! | `--timeout SECONDS` | When the script, and all that it started, is killed, which counts as not interesting. The default is 60 |
//! | `--allow-unregistered-dialect`, `--mlir-print-op-generic`, `--mlir-print-debuginfo` | As for `regionir-opt` |
//!
//! Progress goes to standard error. An interrupt writes the best program so far, with status 1.

mod script;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{ArgAction, Command, value_parser};
use regionir::{Context, Diagnostic, Dialects, Ir, Result};
use regionir_testkit::{Program, Reducer};

use self::script::{Script, Verdict};
use crate::flags::{self, Flags};
use crate::output::Output;
use crate::{report, tool};

const TEST: &str = "test";
const TEST_ARG: &str = "test-arg";
const TIMEOUT: &str = "timeout";

/// How long it may go without a word of progress.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

/// Does what the process's arguments ask, with just these dialects. The status is 1 if the
/// arguments, the input or the script are bad, or if it is interrupted.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     regionir_opt::reduce::main(regionir_opt::dialects().with(regionir::Dialect::new("toy")))
/// }
/// ```
#[doc(alias = "mlirReduceMain")]
pub fn main(dialects: impl Into<Dialects>) -> ExitCode {
    crate::run_command(command(), |flags| run(&Context::new(dialects), flags))
}

fn command() -> Command {
    let test = flags::long(TEST, "Exits with 0 if the file that it is given is interesting");
    let test_arg = flags::long(TEST_ARG, "An argument for the script, before the file");
    let timeout = flags::long(TIMEOUT, "How long the script may take to find a file interesting");
    flags::text_command("regionir-reduce")
        .about("Makes MLIR text smaller, for as long as a script finds it interesting")
        .arg(test.value_name("SCRIPT").required(true).value_parser(value_parser!(PathBuf)))
        .arg(
            test_arg
                .value_name("ARG")
                .action(ArgAction::Append)
                .allow_hyphen_values(true)
                .value_parser(value_parser!(OsString)),
        )
        .arg(timeout.value_name("SECONDS").default_value("60").value_parser(seconds))
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above zero")
}

/// Whether it ran to the end.
fn run(ctx: &Context, flags: &Flags) -> Result<bool> {
    let source = tool::read(flags.input())?;
    let mut ir = Ir::new(ctx);
    let module = ir.parse_with(&source, &flags.parse_options())?;
    let program = Program::new(ir, module);

    let can_save_often = check_output(flags)?;
    let script = Script::new(
        flags.values::<PathBuf>(TEST).next().expect("it is required"),
        flags.values::<OsString>(TEST_ARG).cloned().collect(),
        *flags.values(TIMEOUT).next().expect("it has a default"),
    )?;
    check_input(&script, &source, &print(&program, flags))?;

    let first_count = program.op_count();
    let start = Instant::now();
    let mut reducer = Reducer::new(program);
    let mut last_word = start;
    let mut tests = 0_u64;
    let mut timeouts = 0_u64;
    let mut is_interrupted = false;
    while !is_interrupted && let Some(candidate) = reducer.next_candidate() {
        let text = print(candidate, flags);
        let verdict = script.judge(&text).inspect_err(|_| {
            // The work so far is worth more than a second error.
            let _ = save(flags.output(), &print(reducer.best(), flags));
        })?;
        tests += 1;
        match verdict {
            Verdict::Interesting => reducer.accept(),
            Verdict::TimedOut => timeouts += 1,
            Verdict::Interrupted => is_interrupted = true,
            Verdict::Boring(_) => {}
        }
        if verdict == Verdict::Interesting && can_save_often {
            save(flags.output(), &text)?;
        }
        if verdict == Verdict::Interesting || last_word.elapsed() > LONGEST_SILENCE {
            let step = reducer.step();
            let count = reducer.best().op_count();
            report::line(format_args!("test {tests}: {count} ops ({step})"));
            last_word = Instant::now();
        }
    }
    save(flags.output(), &print(reducer.best(), flags))?;
    report::line(format_args!(
        "{} {first_count} ops to {} in {tests} tests{} and {:.1} s",
        if is_interrupted { "interrupted, having reduced" } else { "reduced" },
        reducer.best().op_count(),
        if timeouts > 0 { format!(" ({timeouts} timed out)") } else { String::new() },
        start.elapsed().as_secs_f64(),
    ));
    Ok(!is_interrupted)
}

/// Finds what is wrong with the output before the work is done. Says whether it is a plain file.
fn check_output(flags: &Flags) -> Result<bool> {
    let Some(path) = flags.output() else { return Ok(false) };
    let test = flags.values::<PathBuf>(TEST).next().map(PathBuf::as_path);
    for (other, what) in [(flags.input(), "input"), (test, "script")] {
        let other = other.and_then(|other| other.canonicalize().ok());
        if other.is_some() && other == path.canonicalize().ok() {
            let path = path.display();
            return Err(Diagnostic::new(format_args!(
                "'{path}' is the {what}, which would be lost: write to another file"
            )));
        }
    }
    // Opening a pipe twice would end it for its reader.
    if path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
        return Ok(false);
    }
    let mut is_plain = false;
    let opened = Output::open(Some(path));
    tool::written(
        Some(path),
        opened.map(|it| is_plain = matches!(it, Output::Replacement { .. })),
    )?;
    Ok(is_plain)
}

/// The input must be interesting, also as it is printed, which is all that candidates keep of it.
fn check_input(script: &Script, source: &[u8], printed: &[u8]) -> Result<()> {
    let reprinted = "the input is interesting, but not once it is read and printed again, which \
                     drops comments and names (see --mlir-print-debuginfo and --mlir-print-op-generic)";
    for (text, problem) in [(source, "the input is not interesting"), (printed, reprinted)] {
        let reason = match script.judge(text)? {
            Verdict::Interesting => continue,
            Verdict::Interrupted => return Err(Diagnostic::new("interrupted")),
            Verdict::Boring(status) => format!("the script must succeed, but ended with {status}"),
            Verdict::TimedOut => "the script took longer than --timeout allows".into(),
        };
        script.last_lines().iter().for_each(|line| report::line(format_args!("script: {line}")));
        return Err(Diagnostic::new(format_args!("{problem}: {reason}")));
    }
    Ok(())
}

fn print(program: &Program, flags: &Flags) -> Vec<u8> {
    let mut options = flags.print_options();
    options.assume_verified = true;
    program.module.display_with(&program.ir, options).to_string().into_bytes()
}

fn save(path: Option<&Path>, text: &[u8]) -> Result<()> {
    let write = |mut output: Output| output.writer().write_all(text).and_then(|()| output.commit());
    tool::written(path, Output::open(path).and_then(write))
}
