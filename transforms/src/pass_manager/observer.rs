//! Watching passes run.

use regionir_ir::{Ir, Op};

use super::pass::Pass;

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
    /// The pass made no edit.
    Unchanged,
    /// The pass made edits.
    Changed,
    /// The pass returned an error, or left IR that does not verify.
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
/// /// Records which passes changed something.
/// struct Useful {
///     positions: Vec<usize>,
/// }
///
/// impl Observer for Useful {
///     fn after(&mut self, _: &Ir, run: PassRun<'_>, outcome: Outcome) {
///         if outcome == Outcome::Changed {
///             self.positions.push(run.position);
///         }
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%unused = arith.constant true")?;
/// let twice = Pipeline::on_any().then(cse::pass()).then(cse::pass());
/// let mut useful = Useful { positions: Vec::new() };
/// PassManager::new().observed_by(&mut useful).run(&mut ir, module, &twice)?;
/// assert_eq!(useful.positions, [0]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "PassInstrumentation")]
pub trait Observer {
    /// Called before a pass runs.
    fn before(&mut self, ir: &Ir, run: PassRun<'_>) {
        let _ = (ir, run);
    }

    /// Called once a pass has run and its work is verified.
    fn after(&mut self, ir: &Ir, run: PassRun<'_>, outcome: Outcome) {
        let _ = (ir, run, outcome);
    }
}
