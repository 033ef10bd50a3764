//! Running the `RUN` lines of one file.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use regionir::{Diagnostic, Result};
use regionir_opt::{Capture, Streams};

use crate::check::{self, Options};
use crate::commands::{Command, Commands};
use crate::files;
use crate::script::{Invocation, Paths, RunLine, Sink};

/// Why a file's `RUN` lines did not all succeed.
pub(crate) struct Failure {
    pub(crate) error: Diagnostic,
    /// What the commands of the failing line wrote to standard error.
    pub(crate) log: String,
    /// Whether the test could not be run as written. `XFAIL` does not excuse that.
    pub(crate) is_invalid: bool,
    /// If `FileCheck` failed, its options and its input.
    pub(crate) checked: Option<Box<(Options, Vec<u8>)>>,
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self { error, log: String::new(), is_invalid: true, checked: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Success,
    Failure,
    Panic,
}

impl Outcome {
    fn verb(self) -> &'static str {
        match self {
            Self::Success => "succeeded, but was expected not to",
            Self::Failure => "failed",
            Self::Panic => "panicked",
        }
    }
}

/// An invocation whose command has been looked up.
struct Step<'a> {
    line: u32,
    invocation: Invocation,
    /// The index of the command's name among the words. `not` comes before it.
    name_index: usize,
    command: &'a Command,
    expected: Outcome,
}

/// Runs `runs` in order, up to the first command that does not end as expected.
pub(crate) fn run_all(runs: &[RunLine], commands: &Commands, paths: &Paths) -> Result<(), Failure> {
    // All lines are resolved first, so that a failure cannot hide an unsupported line after it.
    let mut pipelines: Vec<Vec<Step<'_>>> = Vec::new();
    for run in runs {
        let at = |error: Diagnostic| error.at_position(&paths.source, run.line, 1);
        for pipeline in run.pipelines(paths).map_err(at)? {
            let steps =
                pipeline.into_iter().map(|invocation| Step::new(run.line, invocation, commands));
            pipelines.push(steps.collect::<Result<_>>().map_err(at)?);
        }
    }
    for pipeline in pipelines {
        let log = Capture::new();
        let mut piped = Vec::new();
        for step in pipeline {
            piped = step.run(piped, &log).map_err(|mut failure| {
                if failure.error.position().is_none() {
                    failure.error = failure.error.at_position(&paths.source, step.line, 1);
                }
                failure.log = String::from_utf8_lossy(&log.take()).into_owned();
                failure
            })?;
        }
    }
    Ok(())
}

impl<'a> Step<'a> {
    fn new(line: u32, invocation: Invocation, commands: &'a Commands) -> Result<Self> {
        let words: Vec<_> = invocation.words.iter().map(String::as_str).collect();
        let (name_index, expected) = match words[..] {
            ["not", "--crash", _, ..] => (2, Outcome::Panic),
            ["not", _, ..] => (1, Outcome::Failure),
            _ => (0, Outcome::Success),
        };
        let command = commands.get(words[name_index])?;
        Ok(Self { line, invocation, name_index, command, expected })
    }

    /// Runs the command on `piped`, and returns what it writes to the pipe.
    fn run(&self, piped: Vec<u8>, log: &Capture) -> Result<Vec<u8>, Failure> {
        let Invocation { words, input_file, stdout, stderr } = &self.invocation;
        let name = &words[self.name_index];
        let args = &words[self.name_index + 1..];
        let stdin = input_file.as_ref().map_or(Ok(piped), files::read)?;
        let out = Capture::new();
        let err = if stderr == stdout { out.clone() } else { Capture::new() };
        let streams = Streams::in_memory(stdin, &out, &err);

        let result = catch_unwind(AssertUnwindSafe(|| (self.command)(args, &streams)));
        let mut failure = match result {
            Ok(Err(error)) => Some(Failure::from(error)),
            Ok(Ok(ExitCode::SUCCESS)) => self.compare(Outcome::Success),
            Ok(Ok(_)) => self.compare(Outcome::Failure),
            Err(payload) => {
                let owned = payload.downcast_ref::<String>().map(String::as_str);
                streams
                    .report(owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("panic"));
                self.compare(Outcome::Panic)
            }
        };
        if let Some(failure) = &mut failure
            && name == "FileCheck"
            && self.expected == Outcome::Success
        {
            let options = Options::parse(args)?;
            let input = check::read_input(&options, &streams)?;
            failure.checked = Some(Box::new((options, input)));
        }

        let mut outputs = vec![(stdout, out.take())];
        if stderr != stdout {
            outputs.push((stderr, err.take()));
        }
        let mut pipe = Vec::new();
        for (sink, bytes) in outputs {
            // The messages of a command that fails are shown, wherever they were sent.
            let is_logged = *sink == Sink::Log || (failure.is_some() && sink == stderr);
            match sink {
                _ if is_logged => log.clone().write_all(&bytes).map_err(Diagnostic::new)?,
                Sink::File { path, appends } => files::write(path, *appends, &bytes)?,
                _ => pipe = bytes,
            }
        }
        failure.map_or(Ok(pipe), Err)
    }

    fn compare(&self, outcome: Outcome) -> Option<Failure> {
        let name = &self.invocation.words[self.name_index];
        (outcome != self.expected).then(|| Failure {
            is_invalid: false,
            ..Diagnostic::new(format_args!("{name} {}", outcome.verb())).into()
        })
    }
}
