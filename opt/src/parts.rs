//! The input and the output of a command that can treat each *part* of its input as a file, as
//! `--split-input-file` asks.

use std::io::{self, Write};
use std::ops::Range;

use memchr::memmem;
use regionir::{Context, Diagnostic, Ir, ModuleOp, ParseOptions, Result};
use regionir_bytecode::is_bytecode;

use crate::expected::Expectations;
use crate::flags::Flags;
use crate::formats;
use crate::input::Input;
use crate::output::Output;
use crate::streams::Streams;

pub(crate) struct Parts<'a> {
    flags: &'a Flags,
    streams: &'a Streams,
    input: Input<'a>,
    remaining: std::vec::IntoIter<Range<usize>>,
    current: Option<Range<usize>>,
    /// How to read the current part.
    pub(crate) parse_options: ParseOptions,
    /// The output is opened as late as possible, so that an interrupted run leaves no draft behind.
    output: Option<Output>,
    pub(crate) has_failed: bool,
}

impl<'a> Parts<'a> {
    pub(crate) fn new(flags: &'a Flags, streams: &'a Streams) -> Result<Self> {
        let input = Input::read(flags.input(), streams)?;
        let remaining = split(&input.bytes(), flags.input_marker()).into_iter();
        Ok(Self {
            flags,
            streams,
            input,
            remaining,
            current: None,
            parse_options: flags.parse_options(),
            output: None,
            has_failed: false,
        })
    }

    /// Moves on to the next part, and returns whether there is one. After the last one, it finishes
    /// the output, unless a part has failed.
    pub(crate) fn advance(&mut self) -> io::Result<bool> {
        let previous = std::mem::replace(&mut self.current, self.remaining.next());
        match (previous, &self.current) {
            (Some(previous), Some(_)) => {
                let marker = self.flags.output_marker();
                writeln!(self.writer()?, "{marker}")?;
                let lines = memchr::memchr_iter(b'\n', &self.input.bytes()[previous]).count();
                let first_line = &mut self.parse_options.first_line;
                *first_line = first_line.saturating_add(lines.try_into().unwrap_or(u32::MAX));
            }
            (_, None) if !self.has_failed => {
                // If every part had an expected error, the output is empty, but it is still written.
                self.writer()?;
                self.output.take().map_or(Ok(()), Output::commit)?;
            }
            _ => {}
        }
        Ok(self.current.is_some())
    }

    /// Reads the current part into `ir`.
    pub(crate) fn read_module(&mut self, ir: &mut Ir) -> Result<ModuleOp, Vec<Diagnostic>> {
        let module = {
            let text = &self.input.bytes()[self.current.clone().unwrap_or_default()];
            formats::read_module_with_all_errors(ir, text, &self.parse_options)?
        };
        // The text is about as large as the IR, and from now on only diagnostics need it.
        if self.remaining.len() == 0 && self.flags.diagnostics_strictness().is_none() {
            self.input.release();
        }
        Ok(module)
    }

    /// Reports the `warnings` and `errors` of the current part or, with `--verify-diagnostics`, how
    /// they differ from the expected ones.
    pub(crate) fn report(&mut self, warnings: Vec<Diagnostic>, errors: &[Diagnostic]) {
        let file = &self.parse_options.file_name;
        let mut diagnostics = warnings;
        diagnostics.extend_from_slice(errors);
        if let Some(strictness) = self.flags.diagnostics_strictness() {
            let input = self.input.bytes();
            let part = &input[self.current.clone().unwrap_or_default()];
            let expected = Expectations::parse(file, part, self.parse_options.first_line);
            diagnostics = expected.differences(&diagnostics, strictness);
            self.has_failed |= !diagnostics.is_empty();
        } else {
            self.has_failed |= !errors.is_empty();
        }
        // Finding the lines of the source takes time linear in the whole input.
        if !diagnostics.is_empty() {
            for diagnostic in formats::with_source_lines(diagnostics, file, &self.input.bytes()) {
                self.streams.report(diagnostic);
            }
        }
    }

    pub(crate) fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let output = match self.output.take() {
            Some(output) => output,
            None => Output::open(self.flags.output(), self.streams)?,
        };
        Ok(self.output.insert(output).writer())
    }
}

/// Lets `ctx` use every core, unless a flag forbids that.
#[cfg_attr(not(feature = "threads"), expect(unused_variables))]
pub(crate) fn allow_threads(ctx: &Context, flags: &Flags) {
    #[cfg(feature = "threads")]
    if !flags.has(crate::flags::NO_THREADS)
        && let Ok(count) = std::thread::available_parallelism()
    {
        ctx.set_threads(count);
    }
}

/// The parts of `source` between markers. The rest of a marker's line belongs to no part. Bytecode
/// is one part.
fn split(source: &[u8], marker: Option<&str>) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut start = 0;
    if let Some(marker) = marker.filter(|_| !is_bytecode(source)) {
        while let Some(length) = memmem::find(&source[start..], marker.as_bytes()) {
            parts.push(start..start + length);
            // The first byte is skipped even if it is a line break, so that the search moves on.
            start += length + 1;
            start += memchr::memchr(b'\n', &source[start..]).unwrap_or(source.len() - start);
        }
    }
    parts.push(start..source.len());
    parts
}
