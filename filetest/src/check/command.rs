//! The command `FileCheck`.

use std::fmt::Write;
use std::process::ExitCode;

use regionir::{Diagnostic, Result};
use regionir_opt::Streams;

use super::directive;
use super::matcher::{Matcher, Mismatch};
use super::options::Options;
use super::pattern::PatternParser;
use crate::files;

/// How much of the input a message shows, around the marked line.
const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 12;
const MAX_SHOWN_CHARACTERS: usize = 400;

/// Runs the command `FileCheck` in this process, on `args` and `streams`. `args` does not start
/// with the command's name. A mismatch goes to standard error, and gives the status 1.
///
/// # Errors
///
/// If the command line or a directive is invalid, or a file cannot be read.
pub fn file_check(args: &[String], streams: &Streams) -> Result<ExitCode> {
    let options = Options::parse(args)?;
    let checks = files::read(&options.check_file)?;
    let checks = String::from_utf8_lossy(&checks);
    let with_source = |error: Diagnostic| error.with_source(&options.check_file, &*checks);
    let mut parser = PatternParser::new(&options);
    let variables = parser.command_line_variables()?;
    let directives = directive::parse_all(&checks, &options, &mut parser).map_err(with_source)?;

    let input = read_input(&options, streams)?;
    if input.is_empty() && !options.allows_empty_input {
        streams.report(Diagnostic::new("the input of FileCheck is empty"));
        return Ok(ExitCode::FAILURE);
    }
    let canonical = options.canonicalize(&input);
    let matcher =
        Matcher { input: &canonical, variables, scopes_variables: options.scopes_variables };
    let mismatches = matcher.mismatches(&directives);
    for mismatch in &mismatches {
        streams.report(with_source(describe(mismatch, &options)));
        let line = memchr::memchr_iter(b'\n', &canonical[..mismatch.offset]).count();
        streams.report(lines_around(&input, line));
    }
    Ok(if mismatches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The text that the directives are matched against.
pub(crate) fn read_input(options: &Options, streams: &Streams) -> Result<Vec<u8>> {
    files::read_input(options.input_file.as_deref().unwrap_or("-"), streams)
}

fn describe(mismatch: &Mismatch<'_>, options: &Options) -> Diagnostic {
    let mut error =
        Diagnostic::new(format_args!("{} {}", mismatch.directive.name, mismatch.reason));
    if let Some((line, column)) = mismatch.directive.position {
        error = error.at_position(&options.check_file, line, column);
    }
    mismatch.values.iter().map(Diagnostic::new).fold(error, Diagnostic::with_note)
}

/// The numbered lines of `input` near the one with the index `marked`.
fn lines_around(input: &[u8], marked: usize) -> String {
    let mut shown = String::new();
    let lines = input.split(|&byte| byte == b'\n').enumerate();
    for (index, line) in
        lines.take(marked + 1 + LINES_AFTER).skip(marked.saturating_sub(LINES_BEFORE))
    {
        let mark = if index == marked { '>' } else { ' ' };
        let line = String::from_utf8_lossy(line);
        let _ = writeln!(shown, "{mark} {:4} | {line:.MAX_SHOWN_CHARACTERS$}", index + 1);
    }
    shown
}
