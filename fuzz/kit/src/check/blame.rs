//! Finding which pass of a pipeline is to blame for a failure.

use regionir::prelude::*;
use regionir::transforms::pass::{Observer, Outcome, PassManager, PassRun};

use super::case::Case;
use super::{FailureKind, Summary, panics};
use crate::Program;

/// A pass, by its name and its position in the pipeline.
#[derive(Clone, Copy)]
pub(super) struct Culprit {
    pub name: &'static str,
    pub position: usize,
}

/// The passes that have started, each with the whole `Ir` as it left that, if it changed it.
#[derive(Default)]
struct History(Vec<(Culprit, Option<Ir>)>);

impl Observer for History {
    fn before(&mut self, _: &Ir, run: PassRun<'_>) {
        self.0.push((Culprit { name: run.pass.name(), position: run.position }, None));
    }

    fn after(&mut self, ir: &Ir, _: PassRun<'_>, outcome: Outcome) {
        if let (Some(last), Outcome::Changed) = (self.0.last_mut(), outcome) {
            last.1 = Some(ir.clone());
        }
    }
}

impl Case<'_> {
    /// The first pass after which `program` has a fault of this kind. It copies the program for each
    /// run of a pass, so that should be reduced.
    pub(super) fn blame(&self, program: &Program, kind: FailureKind) -> Option<Culprit> {
        let history = self.history(program);
        let stage = |ir: Option<Ir>| Some(Program::new(ir?, program.module));
        let mut stages = history.into_iter().map(|(pass, ir)| (pass, stage(ir)));
        let find = || match kind {
            FailureKind::Nondeterminism => {
                let text = |it: &Option<Program>| it.as_ref().map(Program::to_string);
                let mut again = self.history(program).into_iter();
                stages.find(|(_, after)| {
                    text(after) != text(&again.next().and_then(|(_, ir)| stage(ir)))
                })
            }
            FailureKind::RoundTrip => stages
                .find(|(_, after)| after.as_ref().is_some_and(|it| self.round_trip(it).is_err())),
            FailureKind::Behaviour => {
                let differs =
                    |it: &Program| self.compare(program, it, &mut Summary::default()).is_err();
                stages.find(|(_, after)| after.as_ref().is_some_and(differs))
            }
            // The pipeline stopped there.
            _ => stages.next_back(),
        };
        // Between the functions of a nested pipeline, the module need not verify.
        panics::catch(find).ok()?.map(|(pass, _)| pass)
    }

    fn history(&self, program: &Program) -> Vec<(Culprit, Option<Ir>)> {
        let mut ir = program.ir.clone();
        let mut history = History::default();
        let mut manager = PassManager::new().observed_by(&mut history);
        drop(panics::catch(|| manager.run(&mut ir, program.module, self.pipeline)));
        history.0
    }
}
