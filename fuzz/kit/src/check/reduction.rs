//! Reducing a failure without slipping to another one.
//!
//! The reducer's edits make programs that the generator never would, and a pass often fails on those
//! for reasons of its own. So a candidate counts only if it fails in the same way as the original.

use std::collections::BTreeSet;

use super::case::Case;
use super::failure::{Failure, PassId, Problem};
use super::{faulty_pass, faulty_rewrite};
use crate::{Program, reduce};

/// The reducer's edits often make a loop very long. So while a failure is reduced, the fuel is
/// divided by this, provided that the failure still appears with so little.
const REDUCTION_FUEL_DIVISOR: u64 = 32;

/// What a reduced program must share with the original one.
struct Symptom<'a> {
    problem: &'a Problem,
    pass: Option<PassId>,
    /// The names of the original's entry points. A pass may do to a private function what it must not
    /// do to a public one, so a function that the reducer has made public proves nothing.
    entries: BTreeSet<String>,
}

impl<'a> Symptom<'a> {
    fn new(case: &Case<'_>, program: &Program, problem: &'a Problem) -> Self {
        let ir = &program.ir;
        let names = program.entry_points().filter_map(|entry| entry.symbol_name(ir));
        let entries = names.map(|name| name.display(ir).to_string()).collect();
        Self { problem, pass: faulty_pass::find(case, program, problem.kind), entries }
    }

    fn appears_in(&self, case: &Case<'_>, candidate: &Program) -> bool {
        case.problem_with(candidate).is_some_and(|problem| self.is_like(&problem, case, candidate))
    }

    /// Whether `problem`, which `candidate` has, is the same failure as the original one.
    fn is_like(&self, problem: &Problem, case: &Case<'_>, candidate: &Program) -> bool {
        problem.kind == self.problem.kind
            && problem.cause == self.problem.cause
            && problem.entry.as_ref().is_none_or(|entry| self.entries.contains(entry))
            && faulty_pass::find(case, candidate, problem.kind) == self.pass
    }
}

/// Reduces `program`, which has `failure`. Returns the failure of the reduced program, with the pass
/// and the rewrite that are at fault.
pub(super) fn reduce_failure(case: Case<'_>, program: &Program, failure: Failure) -> Failure {
    let symptom = Symptom::new(&case, program, &failure.details.problem);
    let pass = symptom.pass;
    let mut quick_case = case;
    quick_case.comparison.fuel /= REDUCTION_FUEL_DIVISOR;

    // What is reduced with little fuel may fail differently with all of it.
    let reduced = [quick_case, case]
        .into_iter()
        .filter(|attempt| symptom.appears_in(attempt, program))
        .map(|attempt| reduce(program.clone(), |candidate| symptom.appears_in(&attempt, candidate)))
        .find_map(|reduced| {
            let failure = case.check(&reduced).err()?;
            symptom.is_like(&failure.details.problem, &case, &reduced).then_some((reduced, failure))
        });

    // The original failure stays if it does not repeat, as may happen with a nondeterministic pass.
    let mut report = failure;
    if let Some((reduced, reduced_failure)) = reduced {
        report = reduced_failure;
        report.details.blame = faulty_rewrite::find(&case, &reduced, &report.details.problem);
    }
    report.details.faulty_pass = pass;
    report
}
