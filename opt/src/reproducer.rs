//! Reproducers: files that hold a module and, in MLIR's `mlir_reproducer` resource, a pipeline.

use std::path::Path;

use regionir::transforms::pass::{Observer, Outcome, PassRun, Pipeline};
use regionir::{Diagnostic, FileResource, Ir, ModuleOp, Op, PrintOptions, Result};

use crate::files;
use crate::output::Output;
use crate::streams::Streams;

const GROUP: &str = "mlir_reproducer";
const PIPELINE: &str = "pipeline";
const NO_THREADS: &str = "disable_threading";
const VERIFY_EACH: &str = "verify_each";

/// What a reproducer says about how to run.
pub(crate) struct Reproducer {
    pub(crate) pipeline: String,
    pub(crate) disables_threading: bool,
    pub(crate) verifies_each: bool,
}

impl Reproducer {
    /// Reads the resource of `module`, if it has one, and removes it.
    pub(crate) fn take(ir: &mut Ir, module: ModuleOp) -> Result<Option<Self>> {
        let mut pipeline = None;
        let mut disables_threading = false;
        let mut verifies_each = true;
        for entry in module.file_resources(ir).filter(|entry| is_of_reproducer(ir, entry)) {
            let key = entry.key.display(ir).to_string();
            let invalid =
                || Diagnostic::new(format_args!("the entry '{key}' of '{GROUP}' is not valid"));
            match &*key {
                PIPELINE => pipeline = Some(entry.value.as_str(ir).ok_or_else(invalid)?.to_owned()),
                NO_THREADS => disables_threading = entry.value.as_bool(ir).ok_or_else(invalid)?,
                VERIFY_EACH => verifies_each = entry.value.as_bool(ir).ok_or_else(invalid)?,
                _ => return Err(invalid()),
            }
        }
        ir.retain_resources(module, |ir, entry| !is_of_reproducer(ir, entry));
        Ok(pipeline.map(|pipeline| Self { pipeline, disables_threading, verifies_each }))
    }

    /// Writes `module` with this resource to `path`. It takes an `Ir` of its own, which it edits.
    pub(crate) fn write(
        &self,
        mut ir: Ir,
        module: ModuleOp,
        path: &Path,
        streams: &Streams,
    ) -> Result<()> {
        let path = Some(path).filter(|&path| path != Path::new("-"));
        let entries = [
            (PIPELINE, ir.string_attr(&self.pipeline)),
            (NO_THREADS, ir.bool_attr(self.disables_threading)),
            (VERIFY_EACH, ir.bool_attr(self.verifies_each)),
        ];
        let entries = entries.map(|(key, value)| FileResource::external(&ir, GROUP, key, value));
        ir.retain_resources(module, |ir, entry| !is_of_reproducer(ir, entry));
        ir.add_resources(module, &entries);
        let write = || {
            let mut output = Output::open(path, streams)?;
            // Locations are kept, since a failure may depend on them.
            module.write(&ir, PrintOptions::default().with_debug_info(), &mut output.writer())?;
            output.commit()
        };
        files::check_written(path, write())
    }
}

fn is_of_reproducer(ir: &Ir, entry: &FileResource) -> bool {
    entry.section.as_bytes(ir) == b"external_resources"
        && entry.group.as_bytes(ir) == GROUP.as_bytes()
}

/// Remembers the run of a pass that has failed or panicked.
#[derive(Default)]
pub(crate) struct FailedRun {
    /// The position of the pass, and its op.
    run: Option<(usize, Op)>,
}

impl FailedRun {
    /// The text of a pipeline with only the failed pass of `pipeline`, if a pass has failed.
    pub(crate) fn local_pipeline(&self, ir: &Ir, pipeline: &Pipeline) -> Option<String> {
        let (position, op) = self.run?;
        let mut text = pipeline.pass_text(position)?;
        for anchor in [op].into_iter().chain(op.ancestors(ir)) {
            text = format!("{}({text})", anchor.name(ir));
        }
        Some(text)
    }
}

impl Observer for FailedRun {
    fn before(&mut self, _: &Ir, run: PassRun<'_>) {
        self.run = Some((run.position, run.op));
    }

    fn after(&mut self, _: &Ir, _: PassRun<'_>, outcome: Outcome) {
        if outcome != Outcome::Failed {
            self.run = None;
        }
    }
}
