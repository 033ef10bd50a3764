//! Running pipelines.

use std::fmt;

use regionir_ir::{Diagnostic, Ir, Op, Result, SymbolTables, Traits};

use super::context::PassContext;
use super::observer::{Observer, Outcome, PassRun};
use super::pipeline::{Pipeline, Step};
use super::statistics::{Statistics, count_edits};

/// Runs pipelines, verifies what each pass changes, and gathers warnings.
///
/// Nothing is verified after a pass that makes no edit. After a pass in a nested pipeline, only its
/// own op is verified. The enclosing op is verified once at the end, for references to symbols.
///
/// A nested pipeline of [local](super::Pass::is_local) passes runs on the threads of the context,
/// unless the manager has an observer or counts statistics.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::pass::{PassManager, Timing};
/// use regionir::transforms::{cse, sccp};
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("func.func @f() { return }")?;
/// let pipeline = Pipeline::on_any().then(cse::pass()).then(sccp::pass());
/// let mut timing = Timing::new();
/// PassManager::new().observed_by(&mut timing).run(&mut ir, module, &pipeline)?;
/// assert_eq!(timing.totals().map(|(name, _)| name).collect::<Vec<_>>(), ["cse", "sccp"]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct PassManager<'a> {
    observers: Vec<&'a mut dyn Observer>,
    skips_verification: bool,
    rollback: Rollback,
    statistics: Option<&'a mut Statistics>,
    warnings: Vec<Diagnostic>,
}

/// What a failure undoes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Rollback {
    Nothing,
    /// The run of one pass on one op.
    Run,
    /// A step of the outermost pipeline.
    #[default]
    Step,
}

impl<'a> PassManager<'a> {
    /// A manager that verifies, and has no observers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Turns off the verification after each pass.
    #[doc(alias = "enableVerifier")]
    pub fn without_verification(self) -> Self {
        Self { skips_verification: true, ..self }
    }

    /// Leaves the IR as a failing pass left it, which may be broken. That saves the time and memory
    /// of journaling each pass, for a caller who drops the IR on an error.
    pub fn without_rollback(self) -> Self {
        Self { rollback: Rollback::Nothing, ..self }
    }

    /// Undoes only the run that fails, not the earlier runs of its nested pipeline. After a failure,
    /// the IR is then the input of that run.
    pub fn with_rollback_of_one_run(self) -> Self {
        Self { rollback: Rollback::Run, ..self }
    }

    /// Adds the counts of the passes to `statistics`.
    #[doc(alias = "enableStatistics")]
    pub fn counted_in(self, statistics: &'a mut Statistics) -> Self {
        Self { statistics: Some(statistics), ..self }
    }

    /// Adds an observer. A later one is called nearer the pass, both before and after.
    #[doc(alias = "addInstrumentation")]
    pub fn observed_by(mut self, observer: &'a mut dyn Observer) -> Self {
        self.observers.push(observer);
        self
    }

    /// Runs `pipeline` on `op`, which should verify. An anchor that is not a valid op name is an error
    /// before any change.
    ///
    /// It stops at the first step of `pipeline` that fails, panics or leaves invalid IR, and undoes
    /// that step. A step is a pass, or a nested pipeline with all its runs. Observers see the IR
    /// before the rollback.
    ///
    /// # Panics
    ///
    /// If a pass erases the op that it runs on.
    pub fn run(&mut self, ir: &mut Ir, op: impl Into<Op>, pipeline: &Pipeline) -> Result<()> {
        self.run_in(ir, pipeline, &mut PassContext::new(op.into(), SymbolTables::new()))
    }

    /// Runs `pipeline` on the op of `cx`.
    fn run_in(&mut self, ir: &mut Ir, pipeline: &Pipeline, cx: &mut PassContext) -> Result<()> {
        let op = cx.op;
        pipeline.verify_anchors(ir)?;
        if let Some(anchor) = pipeline.unmet_anchor(ir, op) {
            return Err(op.error(ir, format_args!("cannot run a pipeline that is for '{anchor}'")));
        }
        let mut position = 0;
        for step in &pipeline.steps {
            if self.rollback == Rollback::Step {
                ir.transaction(|ir| self.run_step(ir, step, &mut position, cx))?;
            } else {
                self.run_step(ir, step, &mut position, cx)?;
            }
        }
        Ok(())
    }

    /// The warnings and remarks since this was last called, also those of runs that failed.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    /// Runs `step` on the op of `cx`. `position` is the [`PassRun::position`] of its first pass, and
    /// is moved past its last.
    fn run_step(
        &mut self,
        ir: &mut Ir,
        step: &Step,
        position: &mut usize,
        cx: &mut PassContext,
    ) -> Result<()> {
        let op = cx.op;
        match step {
            Step::Pass { pass, .. } => {
                let run = PassRun { pass: &**pass, position: *position, op };
                if self.rollback == Rollback::Run {
                    ir.transaction(|ir| self.run_pass(ir, run, cx))?;
                } else {
                    self.run_pass(ir, run, cx)?;
                }
                *position += 1;
            }
            Step::Nested(inner) => {
                if self.may_use_threads(ir, inner) {
                    // They read the record of edits, which threads do not keep.
                    cx.forget_analyses();
                }
                self.run_nested(ir, op, inner, *position)?;
                *position += inner.pass_count;
            }
        }
        cx.forget_stale(ir);
        Ok(())
    }

    /// Runs `pipeline` on each op directly in `parent` that matches its anchor.
    fn run_nested(
        &mut self,
        ir: &mut Ir,
        parent: Op,
        pipeline: &Pipeline,
        first_position: usize,
    ) -> Result<()> {
        let revision = ir.revision();
        let children = parent.regions(ir).flat_map(|region| region.ops(ir));
        let mut matching: Vec<Op> =
            children.filter(|&op| pipeline.unmet_anchor(ir, op).is_none()).collect();
        if pipeline.anchor.is_none() {
            matching.retain(|op| op.has(ir, Traits::ISOLATED));
        }

        let done = self.run_on_threads(ir, &matching, pipeline);
        let mut outer_symbols = SymbolTables::new();
        for &op in &matching[done..] {
            if ir.contains(op) {
                self.run_on_child(ir, op, pipeline, first_position, &mut outer_symbols)?;
            }
        }
        self.verify(ir, parent, revision, format_args!("pipeline '{pipeline}'"))
    }

    fn may_use_threads(&self, ir: &Ir, pipeline: &Pipeline) -> bool {
        let is_watched = !self.observers.is_empty() || self.statistics.is_some();
        pipeline.is_local && !is_watched && ir.threads().count() > 1
    }

    /// Runs the nested `pipeline` on as many of `ops`, from the first on, as threads can take, and
    /// returns their number.
    fn run_on_threads(&mut self, ir: &mut Ir, ops: &[Op], pipeline: &Pipeline) -> usize {
        if !self.may_use_threads(ir, pipeline) {
            return 0;
        }
        let skips_verification = self.skips_verification;
        let edited = ir.edit_on_threads(ops, |ir, op, outer_symbols| {
            // A run that fails is discarded, and then repeated by this manager.
            let mut manager =
                PassManager { skips_verification, ..PassManager::new().without_rollback() };
            manager.run_on_child(ir, op, pipeline, 0, outer_symbols)?;
            Ok(manager.warnings)
        });
        self.warnings.extend(edited.warnings);
        edited.count
    }

    /// Runs the nested `pipeline` on `op`.
    fn run_on_child(
        &mut self,
        ir: &mut Ir,
        op: Op,
        pipeline: &Pipeline,
        mut position: usize,
        outer_symbols: &mut SymbolTables,
    ) -> Result<()> {
        if !op.has(ir, Traits::ISOLATED) {
            let problem = "is not known to be isolated from above, so no pipeline can nest in it";
            return Err(op.error(ir, problem));
        }
        let mut cx = PassContext::new(op, std::mem::take(outer_symbols));
        for step in &pipeline.steps {
            self.run_step(ir, step, &mut position, &mut cx)?;
        }
        *outer_symbols = cx.outer_symbols;
        Ok(())
    }

    fn run_pass(&mut self, ir: &mut Ir, run: PassRun<'_>, cx: &mut PassContext) -> Result<()> {
        for observer in &mut self.observers {
            observer.before(ir, run);
        }

        let revision = ir.revision();
        let name = run.pass.name();
        let cursor = self.statistics.is_some().then(|| ir.record_edits());
        let mut result = run.pass.run(ir, run.op, cx);
        assert!(ir.contains(run.op), "the pass '{name}' erased the op that it ran on");
        if result.is_ok() {
            result = self.verify(ir, run.op, revision, format_args!("pass '{name}'"));
        }
        self.warnings.append(&mut cx.warnings);
        cx.inner_symbols = SymbolTables::new();
        let counts = std::mem::take(&mut cx.counts);
        if let (Some(statistics), Some(cursor)) = (&mut self.statistics, cursor) {
            statistics.add(run.position, name, counts.into_iter().chain(count_edits(ir, cursor)));
        }

        let outcome = match result {
            Err(_) => Outcome::Failed,
            Ok(()) if ir.revision() == revision => Outcome::Unchanged,
            Ok(()) => Outcome::Changed,
        };
        for observer in self.observers.iter_mut().rev() {
            observer.after(ir, run, outcome);
        }
        result
    }

    /// Verifies `op` if the IR has changed since `revision`. `step` names what ran since then.
    fn verify(&self, ir: &Ir, op: Op, revision: u64, step: fmt::Arguments<'_>) -> Result<()> {
        if self.skips_verification || ir.revision() == revision {
            return Ok(());
        }
        op.verify(ir).map_err(|error| {
            error.with_note(Diagnostic::new(format_args!("the IR failed to verify after {step}")))
        })
    }
}

impl Pipeline {
    /// Runs the pipeline with a default [`PassManager`], and returns the warnings and remarks.
    pub fn run(&self, ir: &mut Ir, op: impl Into<Op>) -> Result<Vec<Diagnostic>> {
        let mut manager = PassManager::new();
        manager.run(ir, op, self)?;
        Ok(manager.take_warnings())
    }

    /// Runs the pipeline as part of the pass that has `cx`, and gives that pass its warnings and
    /// remarks. Verifying and undoing are left to the manager of that pass.
    #[doc(alias = "runPipeline")]
    pub fn run_within_pass(
        &self,
        ir: &mut Ir,
        op: impl Into<Op>,
        cx: &mut PassContext,
    ) -> Result<()> {
        let op = op.into();
        let mut manager = PassManager::new().without_rollback().without_verification();
        // The runs share the tables. With tables of its own, each would scan the whole module.
        let mut inner = PassContext::new(op, std::mem::take(&mut cx.inner_symbols));
        let result = manager.run_in(ir, self, &mut inner);
        cx.inner_symbols = inner.outer_symbols;
        cx.warnings.append(&mut manager.warnings);
        result
    }
}

impl fmt::Debug for PassManager<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PassManager").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
