//! What `regionir-opt` does: read, run passes, print. With `--split-input-file`, it does that for
//! each *part* of the input.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use regionir::transforms::pass::Passes;
use regionir::{Context, Diagnostic, Ir, ModuleOp, Result};

use crate::flags::{self, Flags};
use crate::parts::{Parts, allow_threads};
use crate::pass_runner::{self, PassRunner};
use crate::streams::Streams;
use crate::{files, report, round_trip};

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
    allow_threads(ctx, flags);

    let runner = PassRunner::new(flags, passes, streams)?;
    let mut parts = Parts::new(flags, streams)?;
    parts.parse_options.verify = flags.verifies_input();
    let mut tool = Tool {
        flags,
        streams,
        parts,
        runner,
        has_passes: flags.names_passes(passes),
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
    Ok(!tool.parts.has_failed)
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

struct Tool<'a> {
    flags: &'a Flags,
    streams: &'a Streams,
    parts: Parts<'a>,
    runner: PassRunner<'a>,
    has_passes: bool,
    parse_time: Duration,
    print_time: Duration,
}

impl Tool<'_> {
    fn run_on_parts(&mut self, ctx: &Context) -> io::Result<()> {
        while self.parts.advance()? {
            let mut ir = Ir::new(ctx);
            let result = self.parse_and_transform(&mut ir);
            let warnings = std::mem::take(&mut self.runner.warnings);
            self.parts.report(warnings, result.as_ref().err().map_or(&[], Vec::as_slice));
            if let Ok(module) = result {
                self.print(&ir, module)?;
            }
        }
        Ok(())
    }

    fn parse_and_transform(&mut self, ir: &mut Ir) -> Result<ModuleOp, Vec<Diagnostic>> {
        let start = Instant::now();
        let parsed = self.parts.read_module(ir);
        self.parse_time += start.elapsed();
        let module = parsed?;

        if self.flags.has(flags::VERIFY_ROUND_TRIP) {
            round_trip::verify(ir, module, &self.parts.parse_options)
                .map_err(|error| vec![error])?;
        }
        // Unverified IR may be printed, but passes need valid IR.
        if !self.parts.parse_options.verify {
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
        options.assume_verified = self.parts.parse_options.verify;
        let mut out = self.parts.writer()?;
        module.write(ir, options, &mut out)?;
        out.write_all(b"\n")?;
        out.flush()
    }

    fn write_bytecode(&mut self, ir: &Ir, module: ModuleOp) -> io::Result<()> {
        match regionir_bytecode::write(ir, module) {
            Ok(bytes) => {
                let out = self.parts.writer()?;
                out.write_all(&bytes)?;
                out.flush()
            }
            Err(error) => {
                self.streams.report(error);
                self.parts.has_failed = true;
                Ok(())
            }
        }
    }
}
