//! Running pipelines.

use std::fmt;

use regionir_ir::{Diagnostic, Ir, Op, Result, SymbolTables, Traits};

use super::pipeline::Step;
use super::{Pass, PassContext, Pipeline};

/// One run of one pass.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassRun<'a> {
    /// The pass.
    pub pass: &'a dyn Pass,
    /// How many passes come before it in the whole pipeline's text.
    pub position: usize,
    /// The op that it runs on.
    pub op: Op,
}

/// How a run of a pass ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It made no edit.
    Unchanged,
    /// It made edits.
    Changed,
    /// It returned an error, or left IR that does not verify.
    Failed,
}

/// Something that watches passes run.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
/// use regionir::transforms::cse;
/// use regionir::transforms::pass::{Observer, Outcome, PassManager, PassRun};
///
/// /// The places in the pipeline of the passes that changed something.
/// struct Useful(Vec<usize>);
///
/// impl Observer for Useful {
///     fn after(&mut self, _: &Ir, run: PassRun<'_>, outcome: Outcome) {
///         if outcome == Outcome::Changed {
///             self.0.push(run.position);
///         }
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%unused = arith.constant true")?;
/// let twice = Pipeline::on_any().then(cse::pass()).then(cse::pass());
/// let mut useful = Useful(Vec::new());
/// PassManager::new().observed_by(&mut useful).run(&mut ir, module, &twice)?;
/// assert_eq!(useful.0, [0]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "PassInstrumentation")]
pub trait Observer {
    /// Called before a pass runs.
    fn before(&mut self, ir: &Ir, run: PassRun<'_>) {
        let _ = (ir, run);
    }

    /// Called once it has run and its work is verified.
    fn after(&mut self, ir: &Ir, run: PassRun<'_>, outcome: Outcome) {
        let _ = (ir, run, outcome);
    }
}

/// Runs pipelines, verifies what each pass changes, and gathers warnings.
///
/// A pass that makes no edit costs no verification. One in a nested pipeline costs that of its own
/// op, and the op round them all is verified once at the end, for references to symbols.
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
    warnings: Vec<Diagnostic>,
}

impl<'a> PassManager<'a> {
    /// One that verifies, and has no observers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes it trust the passes.
    #[doc(alias = "enableVerifier")]
    pub fn without_verification(self) -> Self {
        Self { skips_verification: true, ..self }
    }

    /// Adds an observer. A later one is called nearer the pass, both before and after.
    #[doc(alias = "addInstrumentation")]
    pub fn observed_by(mut self, observer: &'a mut dyn Observer) -> Self {
        self.observers.push(observer);
        self
    }

    /// Runs `pipeline` on `op`, which should verify. It stops at the first error, which may leave
    /// the IR broken. An anchor that no op can have as its name is an error before any change.
    ///
    /// # Panics
    ///
    /// If a pass erases the op that it runs on.
    pub fn run(&mut self, ir: &mut Ir, op: impl Into<Op>, pipeline: &Pipeline) -> Result<()> {
        let op = op.into();
        pipeline.verify_anchors(ir)?;
        match pipeline.unmet_anchor(ir, op) {
            Some(anchor) => {
                Err(op.error(ir, format_args!("cannot run a pipeline that is for '{anchor}'")))
            }
            None => self.run_steps(ir, op, pipeline, 0, &mut SymbolTables::new()),
        }
    }

    /// The warnings since this was last called, also those of runs that failed.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    fn run_steps(
        &mut self,
        ir: &mut Ir,
        op: Op,
        pipeline: &Pipeline,
        mut position: usize,
        outer_symbols: &mut SymbolTables,
    ) -> Result<()> {
        let mut cx = PassContext::new(op, std::mem::take(outer_symbols));
        for step in &pipeline.steps {
            match step {
                Step::Pass(pass, _) => {
                    self.run_pass(ir, PassRun { pass: &**pass, position, op }, &mut cx)?;
                    position += 1;
                }
                Step::Nested(inner) => {
                    self.run_nested(ir, op, inner, position)?;
                    position += inner.pass_count;
                }
            }
            cx.forget_stale(ir);
        }
        *outer_symbols = cx.outer_symbols;
        Ok(())
    }

    fn run_nested(
        &mut self,
        ir: &mut Ir,
        parent: Op,
        pipeline: &Pipeline,
        position: usize,
    ) -> Result<()> {
        let revision = ir.revision();
        let children = parent.regions(ir).flat_map(|region| region.ops(ir));
        let chosen: Vec<Op> =
            children.filter(|&op| pipeline.unmet_anchor(ir, op).is_none()).collect();
        let mut outer_symbols = SymbolTables::new();
        for op in chosen {
            if !ir.contains(op) {
                continue;
            }
            if op.has(ir, Traits::ISOLATED) {
                self.run_steps(ir, op, pipeline, position, &mut outer_symbols)?;
            } else if pipeline.anchor.is_some() {
                return Err(op.error(
                    ir,
                    "is not known to be isolated from above, so no pipeline can nest in it",
                ));
            }
        }
        self.verify(ir, parent, revision, format_args!("the pipeline '{pipeline}'"))
    }

    fn run_pass(&mut self, ir: &mut Ir, run: PassRun<'_>, cx: &mut PassContext) -> Result<()> {
        self.observers.iter_mut().for_each(|observer| observer.before(ir, run));
        let revision = ir.revision();
        let name = run.pass.name();
        let result = run.pass.run(ir, run.op, cx);
        assert!(ir.contains(run.op), "the pass '{name}' erased the op that it ran on");
        let result = result
            .and_then(|()| self.verify(ir, run.op, revision, format_args!("the pass '{name}'")));
        self.warnings.append(&mut cx.warnings);
        let outcome = match result {
            Err(_) => Outcome::Failed,
            Ok(()) if ir.revision() == revision => Outcome::Unchanged,
            Ok(()) => Outcome::Changed,
        };
        self.observers.iter_mut().rev().for_each(|observer| observer.after(ir, run, outcome));
        result
    }

    /// Verifies `op` if `culprit` has made an edit since `revision`.
    fn verify(&self, ir: &Ir, op: Op, revision: u64, culprit: fmt::Arguments<'_>) -> Result<()> {
        if self.skips_verification || ir.revision() == revision {
            return Ok(());
        }
        op.verify(ir).map_err(|error| {
            error.with_note(Diagnostic::new(format_args!("{culprit} left the IR so")))
        })
    }
}

impl fmt::Debug for PassManager<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PassManager").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
