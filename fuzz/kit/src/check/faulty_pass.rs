//! Finding the pass of a pipeline that causes a failure.
//!
//! The pipeline runs again, and the program is copied after each pass. The check that failed is
//! then repeated on each copy in turn.

use regionir::prelude::*;
use regionir::transforms::pass::{Observer, Outcome, PassManager, PassRun, Pipeline};

use super::case::{Case, are_same_output};
use super::failure::{FailureKind, PassId};
use super::panics;
use crate::Program;

/// The first pass after which `program` has a failure of this kind.
///
/// This clones the program after every pass that changes it, so reduce the program first.
pub(super) fn find(case: &Case<'_>, program: &Program, kind: FailureKind) -> Option<PassId> {
    // A snapshot taken partway through a nested pipeline can be invalid IR, on which a check can
    // panic. Then no pass is blamed.
    panics::catch(|| search(case, program, kind)).unwrap_or(None)
}

fn search(case: &Case<'_>, program: &Program, kind: FailureKind) -> Option<PassId> {
    let stages = record_stages(case.pipeline, program);
    let first_stage_where = |is_faulty: &dyn Fn(&Program) -> bool| {
        stages.iter().find(|stage| stage.output.as_ref().is_some_and(is_faulty))
    };
    let stage = match kind {
        FailureKind::RoundTrip => {
            first_stage_where(&|output| case.check_round_trip(output).is_err())
        }
        FailureKind::Behaviour => {
            first_stage_where(&|output| case.comparison.run(program, output).is_err())
        }
        FailureKind::Nondeterminism => {
            first_difference(&stages, &record_stages(case.pipeline, program))
        }
        // These failures stop the pipeline, so the last pass that started is at fault.
        FailureKind::BadInput | FailureKind::Panic | FailureKind::Error | FailureKind::Invalid => {
            stages.last()
        }
    };
    stage.map(|stage| stage.pass)
}

/// The first of `stages` whose output was different in `second_run`.
fn first_difference<'a>(stages: &'a [Stage], second_run: &[Stage]) -> Option<&'a Stage> {
    for (index, stage) in stages.iter().enumerate() {
        let second_output = second_run.get(index).and_then(|second| second.output.as_ref());
        match (&stage.output, second_output) {
            (None, None) => {}
            (Some(first), Some(second)) if are_same_output(first, second) => {}
            _ => return Some(stage),
        }
    }
    None
}

/// One run of one pass.
struct Stage {
    pass: PassId,
    /// The whole program after the pass. `None` if the pass changed nothing, failed or panicked.
    output: Option<Program>,
}

/// Runs `pipeline` on a copy of `program`, until it finishes, fails or panics.
fn record_stages(pipeline: &Pipeline, program: &Program) -> Vec<Stage> {
    let mut ir = program.ir.clone();
    let mut recorder = Recorder { module: program.module, stages: Vec::new() };
    let mut manager = PassManager::new().observed_by(&mut recorder);
    let _outcome = panics::catch(|| manager.run(&mut ir, program.module, pipeline));
    recorder.stages
}

struct Recorder {
    module: Op,
    stages: Vec<Stage>,
}

impl Observer for Recorder {
    fn before(&mut self, _: &Ir, run: PassRun<'_>) {
        let pass = PassId { name: run.pass.name(), position: run.position };
        self.stages.push(Stage { pass, output: None });
    }

    fn after(&mut self, ir: &Ir, _: PassRun<'_>, outcome: Outcome) {
        if outcome == Outcome::Changed
            && let Some(stage) = self.stages.last_mut()
        {
            stage.output = Some(Program::new(ir.clone(), self.module));
        }
    }
}
