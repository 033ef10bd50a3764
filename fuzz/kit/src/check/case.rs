//! All the checks of a pipeline on one program.

use regionir::RewriteLog;
use regionir::prelude::*;
use regionir::transforms::pass::{PassManager, Pipeline};

use super::casts::has_opaque_cast;
use super::comparison::Comparison;
use super::coverage::Coverage;
use super::failure::{Failure, FailureKind, Problem};
use super::panics;
use super::summary::Summary;
use crate::Program;
use crate::round_trip::{self, Reparsed};

const OPAQUE_CAST_HINT: &str = "\nThis may be a false alarm: the output has an unrealized cast \
    between types whose data differ. Check a pipeline that removes all such casts, or use \
    `Interpreter::represent` if the types hold the same data.";

/// The settings of a test case. The program is separate, since it changes during reduction.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub pipeline: &'a Pipeline,
    pub comparison: Comparison<'a>,
    pub allows_errors: bool,
    #[cfg(feature = "llvm")]
    pub backend: Option<&'a dyn crate::Backend>,
}

impl Case<'_> {
    /// Checks the pipeline on `input`, which must verify.
    pub(super) fn check(&self, input: &Program) -> Result<Summary, Failure> {
        let mut output = input.clone();
        output.ir.record_rewrites(RewriteLog::new());
        let mut problem = match self.find_problem(input, &mut output) {
            Ok(summary) => {
                let log = output.ir.take_rewrite_log().unwrap_or_default();
                return Ok(Summary { coverage: Coverage::new(input, &output, &log), ..summary });
            }
            Err(problem) => problem,
        };

        let has_output = !matches!(
            problem.kind,
            FailureKind::BadInput | FailureKind::Panic | FailureKind::Error
        );
        if problem.kind == FailureKind::Behaviour
            && has_opaque_cast(self.comparison.interpreter, &input.ir, &output)
        {
            problem.message += OPAQUE_CAST_HINT;
        }
        let mut failure = Failure::new(problem, self.pipeline, Some(input));
        if has_output {
            failure.details.after = Some(output.to_string());
        }
        Err(failure)
    }

    /// What the check finds wrong on `input`. No report is made.
    pub(super) fn problem_with(&self, input: &Program) -> Option<Problem> {
        self.find_problem(input, &mut input.clone()).err()
    }

    /// Runs the pipeline on `output`, which starts as a clone of `input`, and checks the result.
    fn find_problem(&self, input: &Program, output: &mut Program) -> Result<Summary, Problem> {
        // `run_checks` catches the pipeline's panics. A panic that gets here comes from the
        // semantics of an op, as when the reducer has removed an operand of an unregistered op.
        match panics::catch(|| self.run_checks(input, output)) {
            Ok(result) => result,
            Err(message) => Err(Problem::new(FailureKind::BadInput, message)),
        }
    }

    fn run_checks(&self, input: &Program, output: &mut Program) -> Result<Summary, Problem> {
        let mut summary = Summary { programs: 1, ..Summary::default() };
        if let Err(problem) = self.transform_and_verify(output) {
            if problem.kind == FailureKind::Error && self.allows_errors {
                summary.refused = 1;
                return Ok(summary);
            }
            return Err(problem);
        }

        let round_trip = self.check_round_trip(output);
        round_trip.map_err(|message| Problem::new(FailureKind::RoundTrip, message))?;

        if !output.module.is_equivalent(&output.ir, &input.ir, input.module) {
            summary.changed = 1;
            summary += self.comparison.run(input, output)?;
        }

        self.check_determinism(input, output)?;
        #[cfg(feature = "llvm")]
        if let Some(backend) = self.backend {
            summary += super::native_oracle::check(backend, &self.comparison, input, output)?;
        }
        Ok(summary)
    }

    /// Runs the pipeline, and verifies its output.
    fn transform_and_verify(&self, program: &mut Program) -> Result<(), Problem> {
        let Program { ir, module } = program;
        // The report shows what a failing pass has left.
        let mut manager = PassManager::new().without_rollback();
        let outcome = panics::catch(|| manager.run(ir, *module, self.pipeline));
        let outcome = outcome.map_err(Problem::of_panic)?;

        let invalid = |error: Diagnostic| Problem::of_error(FailureKind::Invalid, &error);
        ir.check_integrity().map_err(invalid)?;
        match (outcome, module.verify(ir)) {
            (Ok(()), verdict) => verdict.map_err(invalid),
            // The pass manager verifies too, and reports invalid IR as an error of the pass.
            (Err(error), Err(verdict)) if error.message() == verdict.message() => {
                Err(invalid(error))
            }
            (Err(error), _) => Err(Problem::of_error(FailureKind::Error, &error)),
        }
    }

    /// Checks that the text of `program` parses to a program that prints and behaves the same.
    pub(super) fn check_round_trip(&self, program: &Program) -> Result<(), String> {
        let text = program.to_bytes(PrintOptions::default());
        if let Reparsed::PrintsAlike(parsed) = round_trip::reparse(program, &text)? {
            self.comparison.run(program, &parsed).map_err(|problem| problem.message)?;
        }
        Ok(())
    }

    /// Checks that a second run of the pipeline on `input` gives `output` again.
    fn check_determinism(&self, input: &Program, output: &Program) -> Result<(), Problem> {
        let mut again = input.clone();
        let second_run = match panics::catch(|| self.pipeline.run(&mut again.ir, again.module)) {
            Ok(Ok(_)) if are_same_output(output, &again) => return Ok(()),
            Ok(Ok(_)) => again.to_string(),
            Ok(Err(error)) => error.to_string(),
            Err(panic_message) => panic_message,
        };
        Err(Problem::new(FailureKind::Nondeterminism, format_args!("// Second run\n{second_run}")))
    }
}

/// Whether two runs of a pass gave the same program.
pub(super) fn are_same_output(first: &Program, second: &Program) -> bool {
    // Fall back to comparing text, since each run creates its own `distinct` attributes.
    let options = PrintOptions::default();
    first.module.is_equivalent(&first.ir, &second.ir, second.module)
        || first.to_bytes(options) == second.to_bytes(options)
}
