//! What `regionir-reduce` does: check its arguments, then test smaller and smaller candidates.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::{ArgAction, Command, value_parser};
use regionir::{Context, Diagnostic, Ir, Result};
use regionir_testkit::{Program, Reducer};

use super::script::{Script, Verdict};
use crate::flags::{self, Flags};
use crate::output::Output;
use crate::streams::Streams;
use crate::{files, formats};

const TEST: &str = "test";
const TEST_ARG: &str = "test-arg";
const TIMEOUT: &str = "timeout";

/// After this long without a smaller program, progress is reported anyway.
const REPORT_INTERVAL: Duration = Duration::from_secs(10);

pub(super) fn command() -> Command {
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
        .arg(timeout.value_name("SECONDS").default_value("60").value_parser(parse_seconds))
}

fn parse_seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above zero")
}

/// Returns whether the reduction finished, rather than being interrupted.
pub(super) fn run(ctx: &Context, flags: &Flags, streams: &Streams) -> Result<bool> {
    let source = files::read(flags.input(), streams)?;
    let mut ir = Ir::new(ctx);
    let module = formats::read_module(&mut ir, &source, &flags.parse_options())?;
    let program = Program::new(ir, module);

    let saves_each_step = check_output(flags, streams)?;
    let script = Script::new(
        flags.values::<PathBuf>(TEST).next().expect("it is required"),
        flags.values::<OsString>(TEST_ARG).cloned().collect(),
        *flags.values(TIMEOUT).next().expect("it has a default"),
    )?;
    let printed = print(&program, flags);
    // The script is only ever given text.
    let text = if regionir_bytecode::is_bytecode(&source) { &printed } else { &source };
    check_input(&script, text, &printed, streams)?;

    let initial_count = program.op_count();
    let start = Instant::now();
    let mut reducer = Reducer::new(program);
    let mut last_report = start;
    let mut tests = 0_u64;
    let mut timeouts = 0_u64;
    let mut is_interrupted = false;
    while !is_interrupted && let Some(candidate) = reducer.next_candidate() {
        let text = print(candidate, flags);
        let verdict = match script.test(&text) {
            Ok(verdict) => verdict,
            Err(error) => {
                // Try to keep the work so far. If that fails too, the first error is the one to report.
                let _ = save(flags.output(), &print(reducer.best(), flags), streams);
                return Err(error);
            }
        };
        tests += 1;
        match verdict {
            Verdict::Interesting => reducer.accept(),
            Verdict::TimedOut => timeouts += 1,
            Verdict::Interrupted => is_interrupted = true,
            Verdict::Uninteresting(_) => {}
        }
        if verdict == Verdict::Interesting && saves_each_step {
            save(flags.output(), &text, streams)?;
        }
        if verdict == Verdict::Interesting || last_report.elapsed() > REPORT_INTERVAL {
            let step = reducer.step();
            let count = reducer.best().op_count();
            streams.report(format_args!("test {tests}: {count} ops ({step})"));
            last_report = Instant::now();
        }
    }
    save(flags.output(), &print(reducer.best(), flags), streams)?;

    let outcome = if is_interrupted { "interrupted, having reduced" } else { "reduced" };
    let final_count = reducer.best().op_count();
    let timeouts = if timeouts > 0 { format!(" ({timeouts} timed out)") } else { String::new() };
    let seconds = start.elapsed().as_secs_f64();
    streams.report(format_args!(
        "{outcome} {initial_count} ops to {final_count} in {tests} tests{timeouts} and {seconds:.1} s"
    ));
    Ok(!is_interrupted)
}

/// Checks the output before any work is done. Returns whether it is a file that can be replaced again
/// and again.
fn check_output(flags: &Flags, streams: &Streams) -> Result<bool> {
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
    // Do not open a pipe or device yet: closing a pipe would signal end of file to its reader.
    if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        return Ok(false);
    }
    let opened = Output::open(Some(path), streams);
    let is_replaceable = matches!(opened, Ok(Output::Replacement { .. }));
    files::check_written(Some(path), opened.map(drop))?;
    Ok(is_replaceable)
}

/// Checks that the input is interesting both as written and as reprinted. Every candidate is
/// printed IR, without the comments and value names of the input.
fn check_input(script: &Script, source: &[u8], printed: &[u8], streams: &Streams) -> Result<()> {
    let reprinted = "the input is interesting, but not once it is read and printed again, which \
                     drops comments and names (see --mlir-print-debuginfo and --mlir-print-op-generic)";
    for (text, problem) in [(source, "the input is not interesting"), (printed, reprinted)] {
        let reason = match script.test(text)? {
            Verdict::Interesting => continue,
            Verdict::Interrupted => return Err(Diagnostic::new("interrupted")),
            Verdict::Uninteresting(status) => {
                format!("the script must succeed, but ended with {status}")
            }
            Verdict::TimedOut => "the script took longer than --timeout allows".into(),
        };
        for line in script.last_lines() {
            streams.report(format_args!("script: {line}"));
        }
        return Err(Diagnostic::new(format_args!("{problem}: {reason}")));
    }
    Ok(())
}

fn print(program: &Program, flags: &Flags) -> Vec<u8> {
    let mut options = flags.print_options();
    options.assume_verified = true;
    let mut text = Vec::new();
    program.module.write(&program.ir, options, &mut text).expect("writing to a `Vec` cannot fail");
    text
}

fn save(path: Option<&Path>, text: &[u8], streams: &Streams) -> Result<()> {
    let write = || {
        let mut output = Output::open(path, streams)?;
        output.writer().write_all(text)?;
        output.commit()
    };
    files::check_written(path, write())
}
