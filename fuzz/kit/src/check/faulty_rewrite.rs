//! Finding the pattern application or fold, within one pass, that causes a failure.
//!
//! A run of a pass is a list of *steps*: its rewrites, and whatever else it does between two of them.
//! The failed check is repeated on the IR after each step, from the last step backward, until it
//! passes. So a step is not blamed for a state that later steps put right.
//!
//! The next step is at fault if its output fails *conclusively*. Halfway through a dialect conversion
//! a correct program may fail too, because it does not verify yet, or because it holds casts that the
//! interpreter cannot run. Then all the steps up to the first conclusive failure are suspects.

use std::sync::Arc;

use regionir::Rewrite;
use regionir::prelude::*;
use regionir::transforms::conversion::reconcile_casts;

use super::blame::{Blame, Culprit};
use super::case::Case;
use super::casts::{has_opaque_cast, new_casts};
use super::failure::{FailureKind, Problem};
use super::faulty_pass::{self, Stage};
use super::outline::outline;
use super::panics;
use crate::Program;

/// Where `problem`, which the pipeline has on `program`, first appears within the faulty pass.
///
/// This clones the program after every rewrite, so reduce the program first.
pub(super) fn find(case: &Case<'_>, program: &Program, problem: &Problem) -> Option<Blame> {
    let stage = faulty_pass::find_with_rewrites(case, program, problem.kind)?;
    match problem.kind {
        FailureKind::Panic => match &stage.interrupted {
            Some(rewrite) => Blame::of_rewrite(rewrite, program.module),
            None => Some(Blame::PanicOutsideRewrites),
        },
        FailureKind::Behaviour | FailureKind::Invalid | FailureKind::RoundTrip => {
            let judge = Judge { case, program, problem, pass_input: &stage.input };
            judge.blame_in(&stage)
        }
        FailureKind::BadInput
        | FailureKind::Error
        | FailureKind::Nondeterminism
        | FailureKind::Native => None,
    }
}

/// A rewrite, or all that the pass does between two rewrites.
struct Step<'a> {
    /// The position of the rewrite in its list, unless the step is not a rewrite.
    rewrite: Option<usize>,
    before: &'a Arc<Ir>,
    after: &'a Arc<Ir>,
    /// Whether the step may leave invalid IR for later steps to complete.
    is_partial: bool,
}

/// The steps from `start` to `end`, given the rewrites between them. Only those at `depth` count.
fn steps<'a>(
    start: &'a Arc<Ir>,
    rewrites: &'a [Rewrite],
    depth: usize,
    end: &'a Arc<Ir>,
) -> Vec<Step<'a>> {
    let mut steps = Vec::new();
    let mut current = start;
    for (index, rewrite) in rewrites.iter().enumerate() {
        let (Some(before), Some(after)) = (&rewrite.before, &rewrite.after) else { continue };
        if rewrite.depth == depth {
            let is_partial = rewrite.is_in_transaction || depth > 0;
            steps.push(Step { rewrite: None, before: current, after: before, is_partial });
            steps.push(Step { rewrite: Some(index), before, after, is_partial });
            current = after;
        }
    }
    steps.push(Step { rewrite: None, before: current, after: end, is_partial: false });
    steps.retain(|step| step.before.revision() != step.after.revision());
    steps
}

/// Repeats the check that failed, on the states that a pass went through.
struct Judge<'a> {
    case: &'a Case<'a>,
    /// The input of the pipeline.
    program: &'a Program,
    problem: &'a Problem,
    pass_input: &'a Ir,
}

impl Judge<'_> {
    fn blame_in(&self, stage: &Stage) -> Option<Blame> {
        let module = self.program.module;
        let rewrites = &stage.rewrites[..];
        if rewrites.is_empty() {
            return Some(Blame::NoRewrites);
        }
        let steps = steps(&stage.input, rewrites, 0, stage.output.as_ref()?);
        let suspects = self.suspects(&steps);
        let culprit = match suspects {
            [Step { rewrite: Some(index), .. }] => {
                return Blame::of_rewrite(self.innermost(&rewrites[..=*index])?, module);
            }
            [_] => Culprit::OtherStep,
            _ => {
                let indices = suspects.iter().filter_map(|step| step.rewrite);
                Culprit::Among(indices.map(|index| rewrites[index].rule.clone()).collect())
            }
        };
        let before = suspects.first()?.before.clone();
        let after = Some(suspects.last()?.after.clone());
        Some(Blame::Step { culprit, module, before, after })
    }

    /// The last of `rewrites`, which is at fault, or else the rewrite nested in it that is.
    fn innermost<'r>(&self, mut rewrites: &'r [Rewrite]) -> Option<&'r Rewrite> {
        loop {
            let (outer, earlier) = rewrites.split_last()?;
            let nested = earlier.rsplit(|rewrite| rewrite.depth <= outer.depth).next()?;
            let steps =
                steps(outer.before.as_ref()?, nested, outer.depth + 1, outer.after.as_ref()?);
            match self.suspects(&steps) {
                [Step { rewrite: Some(index), .. }] => rewrites = &nested[..=*index],
                _ => return Some(outer),
            }
        }
    }

    /// The steps from the last state that passes to the first later one that fails conclusively. The
    /// state before all `steps` is known to pass, and the state after them is known to fail.
    fn suspects<'s, 'ir>(&self, steps: &'s [Step<'ir>]) -> &'s [Step<'ir>] {
        let Some((_, earlier)) = steps.split_last() else { return steps };
        let last_pass = earlier.iter().rposition(|step| self.passes(step.after));
        let first = last_pass.map_or(0, |index| index + 1);
        let last_good = steps[first].before;
        let last =
            (first..earlier.len()).find(|&index| self.is_conclusive(&steps[index], last_good));
        &steps[first..=last.unwrap_or(earlier.len())]
    }

    /// Whether `state` passes the check that failed.
    fn passes(&self, state: &Ir) -> bool {
        // The interpreter may panic on IR that does not verify.
        let verdict = panics::catch(|| {
            let state = self.reconciled(state);
            match self.problem.kind {
                FailureKind::Behaviour => self.case.comparison.run(self.program, &state).is_ok(),
                FailureKind::RoundTrip => self.case.check_round_trip(&state).is_ok(),
                _ => verifier_error(&state).is_none(),
            }
        });
        verdict == Ok(true)
    }

    /// Whether the output of `step`, which fails the check, would meet it if there were no bug.
    /// `last_good` is the last state that meets the check.
    fn is_conclusive(&self, step: &Step<'_>, last_good: &Ir) -> bool {
        let verdict = panics::catch(|| {
            let state = self.reconciled(step.after);
            let error = if step.is_partial { verifier_error(&state) } else { None };
            if self.problem.kind == FailureKind::Invalid {
                return error.is_none_or(|error| error == self.problem.cause);
            }
            // An error that the last good state had too did not keep that state from passing.
            let has_new_error =
                error.is_some() && error != verifier_error(&self.reconciled(last_good));
            let needs_interpreter = self.problem.kind == FailureKind::Behaviour;
            let interpreter = self.case.comparison.interpreter;
            let is_opaque = has_opaque_cast(interpreter, self.pass_input, &state);
            !(has_new_error || (needs_interpreter && is_opaque))
        });
        verdict == Ok(true)
    }

    /// `state` without the unrealized casts that cancel.
    fn reconciled(&self, state: &Ir) -> Program {
        let mut program = Program::new(state.clone(), self.program.module);
        if new_casts(self.pass_input, &program).next().is_some() {
            reconcile_casts(&mut program.ir, program.module);
        }
        program
    }
}

/// The outline of the verifier's error, if `state` does not verify.
fn verifier_error(state: &Program) -> Option<String> {
    state.module.verify(&state.ir).err().map(|error| outline(error.message()))
}
