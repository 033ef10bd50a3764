//! Finding the pass of a pipeline that causes a failure.
//!
//! The pipeline runs again, and the program is copied after each pass. The check that failed is
//! then repeated on each copy, from the last one backward, until it passes. So a pass is not blamed
//! for a state that later passes put right, such as the casts that a partial lowering leaves.

use std::sync::Arc;

use regionir::prelude::*;
use regionir::transforms::pass::{Observer, Outcome, PassManager, PassRun, Pipeline};
use regionir::{Rewrite, RewriteLog};

use super::case::{Case, are_same_output};
use super::failure::{FailureKind, PassId};
use super::panics;
use crate::Program;

/// One run of one pass.
pub(super) struct Stage {
    pass: PassId,
    /// The whole program before the pass.
    pub input: Arc<Ir>,
    /// The whole program after the pass. `None` if the pass changed nothing or panicked.
    pub output: Option<Arc<Ir>>,
    /// The rewrites of the pass, if they were recorded.
    pub rewrites: Vec<Rewrite>,
    /// The rewrite in which the pass panicked, if rewrites were recorded.
    pub interrupted: Option<Rewrite>,
}

/// The pass from which on `program` has a failure of this kind.
///
/// This clones the program after every pass that changes it.
pub(super) fn find(case: &Case<'_>, program: &Program, kind: FailureKind) -> Option<PassId> {
    let stages = record_stages(case.pipeline, program, None);
    faulty_stage(case, program, kind, stages).map(|stage| stage.pass)
}

/// Like [`find`], but returns the run of the pass, with the IR before and after each rewrite.
pub(super) fn find_with_rewrites(
    case: &Case<'_>,
    program: &Program,
    kind: FailureKind,
) -> Option<Stage> {
    let stages = record_stages(case.pipeline, program, Some(RewriteLog::with_snapshots()));
    faulty_stage(case, program, kind, stages)
}

fn faulty_stage(
    case: &Case<'_>,
    program: &Program,
    kind: FailureKind,
    mut stages: Vec<Stage>,
) -> Option<Stage> {
    // A snapshot taken partway through a nested pipeline can be invalid IR, on which a check can
    // panic. Then no pass is blamed.
    let index = panics::catch(|| search(case, program, kind, &stages)).unwrap_or(None)?;
    Some(stages.swap_remove(index))
}

/// The position of the faulty one of `stages`.
fn search(
    case: &Case<'_>,
    program: &Program,
    kind: FailureKind,
    stages: &[Stage],
) -> Option<usize> {
    let output_of =
        |stage: &Stage| Some(Program::new(Ir::clone(stage.output.as_ref()?), program.module));
    let stage_after_last_good = |is_good: &dyn Fn(&Program) -> bool| {
        let mut changes = (0..stages.len()).filter(|&index| stages[index].output.is_some()).rev();
        // The last output is that of the whole pipeline, which is known to fail.
        let last = changes.next()?;
        let is_bad = |&index: &usize| output_of(&stages[index]).is_some_and(|out| !is_good(&out));
        Some(changes.take_while(is_bad).last().unwrap_or(last))
    };
    match kind {
        FailureKind::RoundTrip => {
            stage_after_last_good(&|output| case.check_round_trip(output).is_ok())
        }
        FailureKind::Behaviour => {
            stage_after_last_good(&|output| case.comparison.run(program, output).is_ok())
        }
        FailureKind::Nondeterminism => {
            let second_run = record_stages(case.pipeline, program, None);
            (0..stages.len()).find(|&index| {
                match (output_of(&stages[index]), second_run.get(index).and_then(output_of)) {
                    (Some(first), Some(second)) => !are_same_output(&first, &second),
                    (first, second) => first.is_some() != second.is_some(),
                }
            })
        }
        // The fault may be in the back end.
        FailureKind::Native => None,
        // These failures stop the pipeline, so the last pass that started is at fault.
        FailureKind::BadInput | FailureKind::Panic | FailureKind::Error | FailureKind::Invalid => {
            stages.len().checked_sub(1)
        }
    }
}

/// Runs `pipeline` on a copy of `program`, until it finishes, fails or panics.
fn record_stages(pipeline: &Pipeline, program: &Program, log: Option<RewriteLog>) -> Vec<Stage> {
    let mut ir = program.ir.clone();
    let mut recorder =
        Recorder { latest: Arc::new(ir.clone()), first_rewrite: 0, stages: Vec::new() };
    if let Some(log) = log {
        ir.record_rewrites(log);
    }
    // Without the manager's own transactions, a rewrite is in one only if its pass has opened it.
    let mut manager = PassManager::new().without_rollback().observed_by(&mut recorder);
    let _outcome = panics::catch(|| manager.run(&mut ir, program.module, pipeline));

    let mut stages = recorder.stages;
    if let Some(last) = stages.last_mut() {
        last.interrupted = ir.rewrite_log().and_then(RewriteLog::in_progress).cloned();
    }
    stages
}

struct Recorder {
    /// The program after the last pass that changed it.
    latest: Arc<Ir>,
    /// The position in the log of the first rewrite of the current pass.
    first_rewrite: usize,
    stages: Vec<Stage>,
}

fn applied_rewrites(ir: &Ir) -> &[Rewrite] {
    ir.rewrite_log().map_or(&[], RewriteLog::applied)
}

impl Observer for Recorder {
    fn before(&mut self, ir: &Ir, run: PassRun<'_>) {
        self.first_rewrite = applied_rewrites(ir).len();
        self.stages.push(Stage {
            pass: PassId { name: run.pass.name(), position: run.position },
            input: self.latest.clone(),
            output: None,
            rewrites: Vec::new(),
            interrupted: None,
        });
    }

    fn after(&mut self, ir: &Ir, _: PassRun<'_>, outcome: Outcome) {
        if outcome != Outcome::Unchanged
            && let Some(stage) = self.stages.last_mut()
        {
            self.latest = Arc::new(ir.clone());
            stage.output = Some(self.latest.clone());
            stage.rewrites.extend(applied_rewrites(ir).iter().skip(self.first_rewrite).cloned());
        }
    }
}
