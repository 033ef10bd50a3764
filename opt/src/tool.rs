//! What `regionir-opt` does: read, run passes, print. With `--split-input-file`, it does that for
//! each *part* of the input.

use std::io::{self, Write};
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use memchr::memmem;
use regionir::transforms::pass::Passes;
use regionir::{Context, Diagnostic, Ir, ModuleOp, ParseOptions, Result};
use regionir_bytecode::is_bytecode;

use crate::expected::Expectations;
use crate::flags::{self, Flags};
use crate::output::Output;
use crate::pass_runner::{self, PassRunner};
use crate::streams::Streams;
use crate::{files, formats, report, round_trip};

/// Returns whether every part of the input succeeded. An error in a part is reported at once.
pub(crate) fn run(
    ctx: &Context,
    passes: &Passes,
    flags: &Flags,
    streams: &Streams,
) -> Result<bool> {
    let start = Instant::now();
    if let Some(listing) = listing(ctx, passes, flags) {
        files::check_written(None, writeln!(streams.stdout(), "{listing}"))?;
        return Ok(true);
    }
    if !flags.has(flags::NO_THREADS)
        && let Ok(count) = available_parallelism()
    {
        ctx.set_threads(count);
    }

    let mut parse_options = flags.parse_options();
    parse_options.verify = flags.verifies_input();
    let mut tool = Tool {
        flags,
        streams,
        runner: PassRunner::new(flags, passes, streams)?,
        source: &files::read(flags.input(), streams)?,
        has_passes: flags.names_passes(passes),
        parse_options,
        output: None,
        has_failed: false,
        parse_time: Duration::ZERO,
        print_time: Duration::ZERO,
    };
    files::check_written(flags.output(), tool.run_on_parts(ctx))?;
    if flags.has(flags::TIMING) {
        let mut rows = vec![("Parser", tool.parse_time)];
        rows.extend(tool.runner.timing.totals());
        rows.push(("Output", tool.print_time));
        report::timing(streams, start.elapsed(), rows);
    }
    if flags.has(flags::STATISTICS) {
        report::statistics(streams, &tool.runner.statistics, flags.merges_statistics());
    }
    Ok(!tool.has_failed)
}

/// The list of dialects or of passes, if a flag requests one.
fn listing(ctx: &Context, passes: &Passes, flags: &Flags) -> Option<String> {
    if flags.has(flags::SHOW_DIALECTS) {
        let mut names: Vec<_> = ctx.dialects().map(|dialect| dialect.name()).collect();
        names.sort_unstable();
        return Some(format!("Available Dialects: {}", names.join(",")));
    }
    if flags.has(flags::LIST_PASSES) {
        let width = passes.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
        let rows =
            passes.iter().map(|pass| format!("--{:width$}  {}", pass.name(), pass.summary()));
        return Some(rows.collect::<Vec<_>>().join("\n"));
    }
    None
}

/// The parts of `source` between markers. The rest of a marker's line belongs to no part. Bytecode
/// is one part.
fn split<'a>(source: &'a [u8], marker: Option<&str>) -> Vec<&'a [u8]> {
    let Some(marker) = marker.filter(|_| !is_bytecode(source)) else { return vec![source] };
    let mut parts = Vec::new();
    let mut rest = source;
    while let Some(marker_start) = memmem::find(rest, marker.as_bytes()) {
        parts.push(&rest[..marker_start]);
        // The first byte is skipped even if it is a line break, so that the search moves on.
        rest = &rest[marker_start + 1..];
        let line_end = memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        rest = &rest[line_end..];
    }
    parts.push(rest);
    parts
}

struct Tool<'a> {
    flags: &'a Flags,
    streams: &'a Streams,
    source: &'a [u8],
    runner: PassRunner<'a>,
    has_passes: bool,
    parse_options: ParseOptions,
    /// The output is opened as late as possible, so that an interrupted run leaves no draft behind.
    output: Option<Output>,
    has_failed: bool,
    parse_time: Duration,
    print_time: Duration,
}

impl Tool<'_> {
    fn run_on_parts(&mut self, ctx: &Context) -> io::Result<()> {
        for (index, part) in split(self.source, self.flags.input_marker()).into_iter().enumerate() {
            if index > 0 {
                let marker = self.flags.output_marker();
                writeln!(self.writer()?, "{marker}")?;
            }
            let mut ir = Ir::new(ctx);
            let result = self.parse_and_transform(&mut ir, part);
            self.report(part, result.as_ref().err().map_or(&[], Vec::as_slice));
            if let Ok(module) = result {
                self.print(&ir, module)?;
            }

            let lines = memchr::memchr_iter(b'\n', part).count().try_into().unwrap_or(u32::MAX);
            self.parse_options.first_line = self.parse_options.first_line.saturating_add(lines);
        }

        if self.has_failed {
            return Ok(());
        }
        // If every part had an expected error, the output is empty, but it is still written.
        self.writer()?;
        self.output.take().map_or(Ok(()), Output::commit)
    }

    /// Reports the warnings and `errors` of `part` or, with `--verify-diagnostics`, how they differ
    /// from the expected ones.
    fn report(&mut self, part: &[u8], errors: &[Diagnostic]) {
        let file = &self.parse_options.file_name;
        let mut diagnostics = std::mem::take(&mut self.runner.warnings);
        diagnostics.extend_from_slice(errors);
        if let Some(strictness) = self.flags.diagnostics_strictness() {
            let expected = Expectations::parse(file, part, self.parse_options.first_line);
            diagnostics = expected.differences(&diagnostics, strictness);
            self.has_failed |= !diagnostics.is_empty();
        } else {
            self.has_failed |= !errors.is_empty();
        }
        // Finding the lines of the source takes time linear in the whole input.
        if !diagnostics.is_empty() {
            for diagnostic in formats::with_source_lines(diagnostics, file, self.source) {
                self.streams.report(diagnostic);
            }
        }
    }

    fn parse_and_transform(
        &mut self,
        ir: &mut Ir,
        text: &[u8],
    ) -> Result<ModuleOp, Vec<Diagnostic>> {
        let start = Instant::now();
        let parsed = formats::read_module_with_all_errors(ir, text, &self.parse_options);
        self.parse_time += start.elapsed();
        let module = parsed?;

        if self.flags.has(flags::VERIFY_ROUND_TRIP) {
            round_trip::verify(ir, module, &self.parse_options).map_err(|error| vec![error])?;
        }
        // Unverified IR may be printed, but passes need valid IR.
        if !self.parse_options.verify {
            if !self.has_passes {
                return Ok(module);
            }
            pass_runner::verify(ir, module)?;
        }
        self.runner.run(ir, module)?;
        Ok(module)
    }

    fn print(&mut self, ir: &Ir, module: ModuleOp) -> io::Result<()> {
        let start = Instant::now();
        if self.flags.has(flags::EMIT_BYTECODE) {
            self.write_bytecode(ir, module)?;
        } else {
            self.write_text(ir, module)?;
        }
        self.print_time += start.elapsed();
        Ok(())
    }

    fn write_text(&mut self, ir: &Ir, module: ModuleOp) -> io::Result<()> {
        let mut options = self.flags.opt_print_options();
        options.assume_verified = self.parse_options.verify;
        let mut out = self.writer()?;
        module.write(ir, options, &mut out)?;
        out.write_all(b"\n")?;
        out.flush()
    }

    fn write_bytecode(&mut self, ir: &Ir, module: ModuleOp) -> io::Result<()> {
        match regionir_bytecode::write(ir, module) {
            Ok(bytes) => {
                let out = self.writer()?;
                out.write_all(&bytes)?;
                out.flush()
            }
            Err(error) => {
                self.streams.report(error);
                self.has_failed = true;
                Ok(())
            }
        }
    }

    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let output = match self.output.take() {
            Some(output) => output,
            None => Output::open(self.flags.output(), self.streams)?,
        };
        Ok(self.output.insert(output).writer())
    }
}
