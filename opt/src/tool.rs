//! What `regionir-opt` does: read, run passes, print. With `--split-input-file`, it does that for
//! each *part* of the input.

use std::io::{self, BufWriter, Write};
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use memchr::memmem;
use regionir::transforms::pass::{IrDumps, PassManager, Passes, Pipeline, Timing};
use regionir::{Context, Diagnostic, Ir, ModuleOp, ParseOptions, Result};

use crate::flags::{self, Flags};
use crate::output::Output;
use crate::streams::Streams;
use crate::{files, report};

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

    let pipeline = flags.pipeline(passes)?;
    if flags.has(flags::DUMP_PIPELINE) {
        streams.report(&pipeline);
    }
    let mut parse_options = flags.parse_options();
    parse_options.verify = flags.verifies_input();
    let mut tool = Tool {
        flags,
        streams,
        dumps: flags.dumps(passes, BufWriter::new(streams.stderr()))?,
        source: &files::read(flags.input(), streams)?,
        pipeline,
        has_passes: flags.names_passes(passes),
        parse_options,
        output: None,
        has_failed: false,
        timing: Timing::new(),
        parse_time: Duration::ZERO,
        print_time: Duration::ZERO,
    };
    files::check_written(flags.output(), tool.run_on_parts(ctx))?;
    if flags.has(flags::TIMING) {
        let mut rows = vec![("Parser", tool.parse_time)];
        rows.extend(tool.timing.totals());
        rows.push(("Output", tool.print_time));
        report::timing(streams, start.elapsed(), rows);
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

/// The parts of `source` between markers. The rest of a marker's line belongs to no part.
fn split<'a>(source: &'a [u8], marker: Option<&str>) -> Vec<&'a [u8]> {
    let Some(marker) = marker else { return vec![source] };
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

fn verify(ir: &Ir, module: ModuleOp) -> Result<(), Vec<Diagnostic>> {
    let errors = module.verify_all(ir);
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// The `error` of a pipeline and, if it came from the verifier, the errors of the other functions.
/// A pass that failed by itself may have stopped halfway, so what it left is not reported.
fn with_other_invalid_ops(ir: &Ir, module: ModuleOp, error: Diagnostic) -> Vec<Diagnostic> {
    let mut errors = module.verify_all(ir);
    let is_same =
        |other: &Diagnostic| other.op() == error.op() && other.message() == error.message();
    let Some(index) = errors.iter().position(is_same) else { return vec![error] };
    errors.remove(index);
    errors.insert(0, error);
    errors
}

struct Tool<'a> {
    flags: &'a Flags,
    streams: &'a Streams,
    source: &'a [u8],
    pipeline: Pipeline,
    has_passes: bool,
    parse_options: ParseOptions,
    /// The output is opened as late as possible, so that an interrupted run leaves no draft behind.
    output: Option<Output>,
    has_failed: bool,
    dumps: IrDumps<BufWriter<Box<dyn Write + Send>>>,
    timing: Timing,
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
            match self.parse_and_transform(&mut ir, part) {
                Ok(module) => self.print(&ir, module)?,
                Err(errors) => {
                    errors.iter().for_each(|error| self.streams.report(error));
                    self.has_failed = true;
                }
            }

            let lines = memchr::memchr_iter(b'\n', part).count().try_into().unwrap_or(u32::MAX);
            self.parse_options.first_line = self.parse_options.first_line.saturating_add(lines);
        }

        match self.output.take() {
            Some(output) if !self.has_failed => output.commit(),
            _ => Ok(()),
        }
    }

    fn parse_and_transform(
        &mut self,
        ir: &mut Ir,
        text: &[u8],
    ) -> Result<ModuleOp, Vec<Diagnostic>> {
        let start = Instant::now();
        let parsed = ir.parse_with_all_errors(text, &self.parse_options);
        self.parse_time += start.elapsed();
        let module = parsed?;

        // Unverified IR may be printed, but passes need valid IR.
        if self.parse_options.verify || self.has_passes {
            self.run_passes(ir, module).map_err(|errors| {
                Diagnostic::all_with_source(errors, &self.parse_options.file_name, self.source)
            })?;
        }
        Ok(module)
    }

    fn run_passes(&mut self, ir: &mut Ir, module: ModuleOp) -> Result<(), Vec<Diagnostic>> {
        if !self.parse_options.verify {
            verify(ir, module)?;
        }
        let verifies_each = self.flags.has(flags::VERIFY_EACH);
        // After a failure the module is not written, so nothing needs to be undone.
        let manager = PassManager::new().without_rollback();
        let mut manager = manager.observed_by(&mut self.dumps).observed_by(&mut self.timing);
        if !verifies_each {
            manager = manager.without_verification();
        }

        let result = manager.run(ir, module, &self.pipeline);
        for warning in manager.take_warnings() {
            self.streams.report(self.with_source_line(warning));
        }
        result.map_err(|error| with_other_invalid_ops(ir, module, error))?;
        if verifies_each { Ok(()) } else { verify(ir, module) }
    }

    fn with_source_line(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.with_source(&self.parse_options.file_name, self.source)
    }

    fn print(&mut self, ir: &Ir, module: ModuleOp) -> io::Result<()> {
        let start = Instant::now();
        let mut options = self.flags.print_options();
        options.assume_verified = self.parse_options.verify;
        let mut out = self.writer()?;
        module.write(ir, options, &mut out)?;
        out.write_all(b"\n")?;
        out.flush()?;
        self.print_time += start.elapsed();
        Ok(())
    }

    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let output = match self.output.take() {
            Some(output) => output,
            None => Output::open(self.flags.output(), self.streams)?,
        };
        Ok(self.output.insert(output).writer())
    }
}
