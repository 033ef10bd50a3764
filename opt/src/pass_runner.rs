//! Running the passes on one module, with the observers and reproducers that the flags request.

use std::io::{BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

use regionir::transforms::pass::{
    IrDumps, PassManager, Passes, Pipeline, Selection, Statistics, Timing,
};
use regionir::{Diagnostic, Ir, ModuleOp, Result};

use crate::flags::{self, Flags};
use crate::reproducer::{FailedRun, Reproducer};
use crate::streams::Streams;

/// What lasts from one part of the input to the next.
pub(crate) struct PassRunner<'a> {
    flags: &'a Flags,
    passes: &'a Passes,
    streams: &'a Streams,
    pipeline: Pipeline,
    dumps: IrDumps<BufWriter<Box<dyn Write + Send>>>,
    pub(crate) timing: Timing,
    pub(crate) statistics: Statistics,
    /// The warnings and remarks that have not been reported yet.
    pub(crate) warnings: Vec<Diagnostic>,
}

impl<'a> PassRunner<'a> {
    pub(crate) fn new(flags: &'a Flags, passes: &'a Passes, streams: &'a Streams) -> Result<Self> {
        let pipeline = flags.pipeline(passes)?;
        if flags.has(flags::DUMP_PIPELINE) && !flags.has(flags::RUN_REPRODUCER) {
            streams.report(&pipeline);
        }
        Ok(Self {
            flags,
            passes,
            streams,
            pipeline,
            dumps: flags.dumps(passes, BufWriter::new(streams.stderr()))?,
            timing: Timing::new(),
            statistics: Statistics::new(),
            warnings: Vec::new(),
        })
    }

    /// Runs the passes on `module`, which must be valid. If this succeeds, `module` is still valid.
    pub(crate) fn run(&mut self, ir: &mut Ir, module: ModuleOp) -> Result<(), Vec<Diagnostic>> {
        let mut verifies_each = self.flags.has(flags::VERIFY_EACH);
        if self.flags.has(flags::RUN_REPRODUCER) {
            verifies_each &= self.adopt_reproducer(ir, module).map_err(|error| vec![error])?;
        }
        let reproducer = Reproducer {
            pipeline: self.pipeline.to_string(),
            disables_threading: self.flags.has(flags::NO_THREADS),
            verifies_each,
        };
        if let Some(path) = self.flags.generated_reproducer() {
            reproducer
                .write(ir.clone(), module, path, self.streams)
                .map_err(|error| vec![error])?;
        }
        match self.flags.crash_reproducer() {
            Some(path) => self.run_or_write_reproducer(ir, module, reproducer, path),
            None => self.run_pipeline(ir, module, verifies_each, None),
        }
    }

    /// Takes the pipeline from the reproducer in `module`, and adds the passes that have flags.
    /// Returns whether the reproducer verifies after each pass.
    fn adopt_reproducer(&mut self, ir: &mut Ir, module: ModuleOp) -> Result<bool> {
        let reproducer = Reproducer::take(ir, module)?;
        let stored = match &reproducer {
            Some(reproducer) => Pipeline::parse(&reproducer.pipeline, self.passes)?,
            None => {
                self.streams
                    .report(Diagnostic::new("the input holds no reproducer").into_warning());
                Pipeline::on("builtin.module")
            }
        };
        #[cfg(feature = "threads")]
        if reproducer.as_ref().is_some_and(|reproducer| reproducer.disables_threading) {
            ir.set_threads(std::num::NonZeroUsize::MIN);
        }
        self.pipeline = self.flags.with_flagged_passes(stored, self.passes)?;
        if self.flags.has(flags::DUMP_PIPELINE) {
            self.streams.report(&self.pipeline);
        }
        Ok(reproducer.is_none_or(|reproducer| reproducer.verifies_each))
    }

    fn run_or_write_reproducer(
        &mut self,
        ir: &mut Ir,
        module: ModuleOp,
        mut reproducer: Reproducer,
        path: &Path,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut input = ir.clone();
        let mut failed_run = FailedRun::default();
        let observer = self.flags.has(flags::LOCAL_REPRODUCER).then_some(&mut failed_run);
        let run = || self.run_pipeline(ir, module, reproducer.verifies_each, observer);
        let failure = match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(errors)) => Ok(errors),
            Err(panic) => Err(panic),
        };

        // If only a verification after several passes fails, no single pass is to blame.
        if let Some(local) = failed_run.local_pipeline(ir, &self.pipeline) {
            reproducer.pipeline = local;
            input = ir.clone();
        }
        let outcome = match reproducer.write(input, module, path, self.streams) {
            Ok(()) => Diagnostic::new(format_args!("reproducer generated at `{}`", path.display())),
            Err(error) => error,
        };
        match failure {
            Ok(mut errors) => {
                errors[0] = errors[0].clone().with_note(outcome);
                Err(errors)
            }
            Err(panic) => {
                self.streams.report(Diagnostic::new("a pass panicked").with_note(outcome));
                resume_unwind(panic)
            }
        }
    }

    /// With a `failed_run` to fill in, a pass that fails is undone.
    fn run_pipeline(
        &mut self,
        ir: &mut Ir,
        module: ModuleOp,
        verifies_each: bool,
        failed_run: Option<&mut FailedRun>,
    ) -> Result<(), Vec<Diagnostic>> {
        let mut manager = match failed_run {
            Some(observer) => PassManager::new().with_rollback_of_one_run().observed_by(observer),
            // After a failure the module is not written, so nothing needs to be undone.
            None => PassManager::new().without_rollback(),
        };
        // An observer keeps the passes on one thread, so add only those that were requested.
        if self.dumps.before != Selection::None || self.dumps.after != Selection::None {
            manager = manager.observed_by(&mut self.dumps);
        }
        if self.flags.has(flags::TIMING) {
            manager = manager.observed_by(&mut self.timing);
        }
        if self.flags.has(flags::STATISTICS) {
            manager = manager.counted_in(&mut self.statistics);
        }
        if !verifies_each {
            manager = manager.without_verification();
        }

        let result = manager.run(ir, module, &self.pipeline);
        self.warnings.extend(manager.take_warnings());
        result.map_err(|error| with_other_invalid_ops(ir, module, error))?;
        if verifies_each { Ok(()) } else { verify(ir, module) }
    }
}

pub(crate) fn verify(ir: &Ir, module: ModuleOp) -> Result<(), Vec<Diagnostic>> {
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
