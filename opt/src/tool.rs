//! Read, transform, print.

use std::fs;
use std::io::{self, BufWriter, ErrorKind, Read, Stderr, Write};
use std::path::Path;
use std::thread::available_parallelism;
use std::time::{Duration, Instant};

use memchr::memmem;
use regionir::transforms::pass::{IrDumps, PassManager, Passes, Pipeline, Timing};
use regionir::{Context, Diagnostic, Ir, ModuleOp, ParseOptions, Result};

use crate::flags::{self, Flags};
use crate::output::Output;
use crate::report;

/// Whether every part of the input went through. Errors in those are reported as they come.
pub(crate) fn run(ctx: &Context, passes: &Passes, flags: &Flags) -> Result<bool> {
    let start = Instant::now();
    if let Some(listing) = listing(ctx, passes, flags) {
        return written(None, writeln!(io::stdout(), "{listing}")).map(|()| true);
    }
    if let (false, Ok(count)) = (flags.has(flags::NO_THREADS), available_parallelism()) {
        ctx.set_threads(count);
    }
    let pipeline = flags.pipeline(passes)?;
    if flags.has(flags::DUMP_PIPELINE) {
        report::line(&pipeline);
    }
    let mut parse_options = flags.parse_options();
    parse_options.verify = flags.verifies_input();
    let mut tool = Tool {
        flags,
        dumps: flags.dumps(passes, BufWriter::new(io::stderr()))?,
        source: &read(flags.input())?,
        pipeline,
        has_passes: flags.names_passes(passes),
        parse_options,
        output: None,
        has_failed: false,
        timing: Timing::new(),
        parsing: Duration::ZERO,
        printing: Duration::ZERO,
    };
    written(flags.output(), tool.run_on_parts(ctx))?;
    if flags.has(flags::TIMING) {
        let rows = [("Parser", tool.parsing)]
            .into_iter()
            .chain(tool.timing.totals())
            .chain([("Output", tool.printing)]);
        report::timing(start.elapsed(), rows.collect());
    }
    Ok(!tool.has_failed)
}

fn listing(ctx: &Context, passes: &Passes, flags: &Flags) -> Option<String> {
    if flags.has(flags::SHOW_DIALECTS) {
        let mut names: Vec<_> = ctx.dialects().map(|dialect| dialect.name()).collect();
        names.sort_unstable();
        return Some(format!("Available Dialects: {}", names.join(",")));
    }
    flags.has(flags::LIST_PASSES).then(|| {
        let width = passes.iter().map(|pass| pass.name().len()).max().unwrap_or(0);
        passes
            .iter()
            .map(|pass| format!("--{:width$}  {}", pass.name(), pass.summary()))
            .collect::<Vec<_>>()
            .join("\n")
    })
}

pub(crate) fn read(path: Option<&Path>) -> Result<Vec<u8>> {
    let mut piped = Vec::new();
    let bytes = path.map_or_else(|| io::stdin().read_to_end(&mut piped).map(|_| piped), fs::read);
    bytes.map_err(|error| {
        Diagnostic::new(format_args!("cannot read {}: {error}", describe(path, "standard input")))
    })
}

/// A reader that has gone away, as `head` does, has had all that it wants.
pub(crate) fn written(path: Option<&Path>, result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Diagnostic::new(format_args!(
            "cannot write {}: {error}",
            describe(path, "standard output")
        ))),
        _ => Ok(()),
    }
}

fn describe(path: Option<&Path>, stream: &str) -> String {
    path.map_or(stream.into(), |path| format!("'{}'", path.display()))
}

/// The parts of `source` between markers. The rest of a marker's line belongs to no part.
fn split<'a>(source: &'a [u8], marker: Option<&str>) -> Vec<&'a [u8]> {
    let mut parts = Vec::new();
    let mut rest = source;
    while let Some(at) = marker.and_then(|marker| memmem::find(rest, marker.as_bytes())) {
        parts.push(&rest[..at]);
        rest = &rest[at + 1..];
        rest = &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..];
    }
    parts.push(rest);
    parts
}

struct Tool<'a> {
    flags: &'a Flags,
    source: &'a [u8],
    pipeline: Pipeline,
    has_passes: bool,
    parse_options: ParseOptions,
    /// It is opened as late as can be, so that an interrupted run leaves no draft behind.
    output: Option<Output>,
    has_failed: bool,
    dumps: IrDumps<BufWriter<Stderr>>,
    timing: Timing,
    parsing: Duration,
    printing: Duration,
}

impl Tool<'_> {
    fn run_on_parts(&mut self, ctx: &Context) -> io::Result<()> {
        let mut previous = None;
        for part in split(self.source, self.flags.input_marker()) {
            if let Some(previous) = previous.replace(part) {
                let lines = memchr::memchr_iter(b'\n', previous).count();
                let line = &mut self.parse_options.first_line;
                *line = line.saturating_add(lines.try_into().unwrap_or(u32::MAX));
                let marker = self.flags.output_marker();
                writeln!(self.writer()?, "{marker}")?;
            }
            let mut ir = Ir::new(ctx);
            match self.transform(&mut ir, part) {
                Ok(module) => self.print(&ir, module)?,
                Err(error) => {
                    report::diagnostic(&error);
                    self.has_failed = true;
                }
            }
        }
        self.output.take().filter(|_| !self.has_failed).map_or(Ok(()), Output::commit)
    }

    fn transform(&mut self, ir: &mut Ir, text: &[u8]) -> Result<ModuleOp> {
        let start = Instant::now();
        let module = ir.parse_with(text, &self.parse_options);
        self.parsing += start.elapsed();
        let module = module?;

        let quote = |diagnostic: Diagnostic| {
            diagnostic.with_source(&self.parse_options.file_name, self.source)
        };
        if !self.parse_options.verify {
            if !self.has_passes {
                return Ok(module);
            }
            module.verify(ir).map_err(quote)?;
        }
        let verifies_each = self.flags.has(flags::VERIFY_EACH);
        let manager = PassManager::new().observed_by(&mut self.dumps).observed_by(&mut self.timing);
        let mut manager = if verifies_each { manager } else { manager.without_verification() };
        let result = manager.run(ir, module, &self.pipeline);
        manager.take_warnings().into_iter().for_each(|warning| report::diagnostic(&quote(warning)));
        result
            .and_then(|()| if verifies_each { Ok(()) } else { module.verify(ir) })
            .map_err(quote)?;
        Ok(module)
    }

    fn print(&mut self, ir: &Ir, module: ModuleOp) -> io::Result<()> {
        let start = Instant::now();
        let mut options = self.flags.print_options();
        options.assume_verified = self.parse_options.verify;
        let mut out = self.writer()?;
        module.write(ir, options, &mut out)?;
        out.write_all(b"\n")?;
        out.flush()?;
        self.printing += start.elapsed();
        Ok(())
    }

    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let output = self.output.take().map_or_else(|| Output::open(self.flags.output()), Ok)?;
        Ok(self.output.insert(output).writer())
    }
}
