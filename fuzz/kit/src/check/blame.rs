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

/// The passes that have started, each with the whole `Ir` as it left that, if it ended.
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
        if matches!(kind, FailureKind::Panic | FailureKind::Error | FailureKind::Invalid) {
            return history.last().map(|&(culprit, _)| culprit);
        }
        let stage = |ir: Option<Ir>| Some(Program::new(ir?, program.module));
        let mut again = self.history(program).into_iter().map(|(_, ir)| stage(ir));
        let mut is_faulty = |after: Option<Program>| match (kind, after) {
            (FailureKind::Nondeterminism, after) => {
                let text = |it: Option<Program>| it.map(|it| it.to_string());
                text(after) != text(again.next().flatten())
            }
            (FailureKind::RoundTrip, Some(after)) => self.round_trip(&after).is_err(),
            (FailureKind::Behaviour, Some(after)) => {
                self.compare(program, &after, &mut Summary::default()).is_err()
            }
            _ => false,
        };
        let find =
            || history.into_iter().find_map(|(pass, ir)| is_faulty(stage(ir)).then_some(pass));
        // Between the functions of a nested pipeline, the module need not verify.
        panics::catch(find).ok()?
    }

    fn history(&self, program: &Program) -> Vec<(Culprit, Option<Ir>)> {
        let (mut ir, mut history) = (program.ir.clone(), History::default());
        let mut manager = PassManager::new().observed_by(&mut history);
        drop(panics::catch(|| manager.run(&mut ir, program.module, self.pipeline)));
        history.0
    }
}
