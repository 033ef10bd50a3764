//! The checks on one program.

use std::collections::BTreeSet;

use regionir::prelude::*;
use regionir::transforms::pass::Pipeline;

use super::failure::Details;
use super::{Checker, Failure, FailureKind, Summary, panics};
use crate::interpret::{Shown, mix};
use crate::{Datum, Program, Run};

/// A pass, and the seed of the arguments that programs are called with.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub checker: &'a Checker,
    pub pipeline: &'a Pipeline,
    pub seed: u64,
    /// How many ops a run of the input may execute.
    pub fuel: u64,
}

/// An output may rightly run more ops than its input did, up to this many times the fuel.
const PATIENCE: u64 = 16;

/// The reducer's edits often make a loop very long, so it gives up on runs this many times sooner,
/// if the failure still shows then.
const HASTE: u64 = 32;

type Fault = (FailureKind, String);

impl Case<'_> {
    /// Checks `program`, and if that fails, the least program that fails in the same way.
    pub(super) fn check_and_reduce(&self, program: &Program) -> Result<Summary, Failure> {
        if let Err(error) = program.module.verify(&program.ir) {
            return Err(self.failure(
                (FailureKind::BadInput, error.to_string()),
                Some(program),
                None,
            ));
        }
        self.check(program).map_err(|failure| {
            if failure.kind() == FailureKind::BadInput {
                return failure;
            }
            // A user's semantics may panic on an undeclared op that has lost an operand.
            let fails_alike = |case: &Case<'_>, it: &Program| {
                panics::catch(|| case.check_output(it, &mut it.clone()))
                    .is_ok_and(|outcome| outcome.is_err_and(|(kind, _)| kind == failure.kind()))
            };
            let hasty = Case { fuel: self.fuel / HASTE, ..*self };
            let case = if fails_alike(&hasty, program) { &hasty } else { self };
            let reduced = crate::reduce(program.clone(), |it: &Program| fails_alike(case, it));
            let Err(mut failure) = self.check(&reduced) else { return failure };
            failure.0.culprit = self.blame(&reduced, failure.kind());
            failure
        })
    }

    fn check(&self, before: &Program) -> Result<Summary, Failure> {
        let mut after = before.clone();
        let outcome = panics::catch(|| self.check_output(before, &mut after));
        outcome.unwrap_or_else(|it| Err((FailureKind::BadInput, it))).map_err(|fault| {
            let is_finished =
                !matches!(fault.0, FailureKind::BadInput | FailureKind::Panic | FailureKind::Error);
            self.failure(fault, Some(before), is_finished.then(|| after.to_string()))
        })
    }

    pub(super) fn failure(
        &self,
        (kind, message): Fault,
        before: Option<&Program>,
        after: Option<String>,
    ) -> Failure {
        let pipeline = self.pipeline.to_string();
        let before = before.cloned();
        Failure(Box::new(Details {
            kind,
            message,
            pipeline,
            culprit: None,
            before,
            after,
            seed: None,
        }))
    }

    /// `after` starts as a clone of `before`.
    fn check_output(&self, before: &Program, after: &mut Program) -> Result<Summary, Fault> {
        let mut summary = Summary { programs: 1, ..Summary::default() };
        match self.transform(after) {
            Err((FailureKind::Error, _)) if self.checker.allows_errors => {
                return Ok(Summary { refused: 1, ..summary });
            }
            outcome => outcome?,
        }
        let text = self.round_trip(after).map_err(|message| (FailureKind::RoundTrip, message))?;
        if !after.module.is_equivalent(&after.ir, &before.ir, before.module) {
            summary.changed = 1;
            self.compare(before, after, &mut summary).map_err(|it| (FailureKind::Behaviour, it))?;
        }

        let mut again = before.clone();
        let second = match self.run_pass(&mut again) {
            Ok(Ok(())) if again.module.is_equivalent(&again.ir, &after.ir, after.module) => {
                return Ok(summary);
            }
            Ok(Ok(())) => again.to_string(),
            Ok(Err(error)) => error.to_string(),
            Err((_, message)) => message,
        };
        // Two runs make different `distinct` attributes, which print alike.
        if second != text {
            return Err((FailureKind::Nondeterminism, format!("// Second run\n{second}")));
        }
        Ok(summary)
    }

    fn run_pass(&self, Program { ir, module }: &mut Program) -> Result<Result<()>, Fault> {
        let outcome = panics::catch(|| self.pipeline.run(ir, *module).map(drop));
        outcome.map_err(|message| (FailureKind::Panic, message))
    }

    fn transform(&self, program: &mut Program) -> Result<(), Fault> {
        let outcome = self.run_pass(program)?;
        let Program { ir, module } = program;
        let invalid = |error: Diagnostic| (FailureKind::Invalid, error.to_string());
        ir.check_integrity().map_err(invalid)?;
        match (outcome, module.verify(ir)) {
            (Ok(_), verdict) => verdict.map_err(invalid),
            // The pass manager verifies too, and reports that as the pass's error.
            (Err(error), Err(verdict)) if error.message() == verdict.message() => {
                Err(invalid(error))
            }
            (Err(error), _) => Err((FailureKind::Error, error.to_string())),
        }
    }

    /// The text of `program`, which reads back as a program that prints and behaves alike.
    pub(super) fn round_trip(&self, program: &Program) -> Result<String, String> {
        let text = program.to_string();
        let reread = Program::parse(&program.ir, &text).map_err(|error| error.to_string())?;
        if !program.module.is_equivalent(&program.ir, &reread.ir, reread.module) {
            if reread.to_string() != text {
                return Err(format!("// Read and printed again\n{reread}"));
            }
            // A custom form may leave out what does not matter, as `scf.forall` does a step of 1.
            self.compare(program, &reread, &mut Summary::default())?;
        }
        Ok(text)
    }

    /// Calls each entry point of both programs, with the same arguments.
    pub(super) fn compare(
        &self,
        before: &Program,
        after: &Program,
        summary: &mut Summary,
    ) -> Result<(), String> {
        let old_ir = &before.ir;
        let new_ir = &after.ir;
        let interpreter = &self.checker.interpreter;
        let symbols = SymbolTable::new(new_ir, after.module);
        for old in before.entry_points() {
            let Some(name) = old.symbol_name(old_ir) else { continue };
            let new = symbols.get(new_ir, name);
            let name = name.to_str_lossy(old_ir);
            let new = new.ok_or_else(|| format!("The public function @{name} is gone."))?;
            let inputs = input_types(old_ir, old);
            if input_types(new_ir, new).len() != inputs.len() {
                return Err(format!("The public function @{name} takes other arguments."));
            }
            for call in 0..self.checker.calls {
                let seed = mix(self.seed, call.into());
                let argument = |(&ty, index)| {
                    interpreter.make_up(old_ir, ty, mix(seed, index), Datum::argument)
                };
                let arguments: Vec<_> = inputs.iter().zip(0..).map(argument).collect();
                let expected = interpreter.run_salted(old_ir, old, &arguments, seed, self.fuel);
                if !expected.is_binding() {
                    let reason = match &expected.outcome {
                        Err(halt) if expected.is_determined => halt.to_string(),
                        _ => "has a choice of results".into(),
                    };
                    summary.skipped_runs += 1;
                    *summary.skip_reasons.entry(reason).or_default() += 1;
                    continue;
                }
                summary.compared_runs += 1;
                let fuel = self.fuel.saturating_mul(PATIENCE);
                let actual = interpreter.run_salted(new_ir, new, &arguments, seed, fuel);
                if let Some(deviation) = actual.deviation_from(new_ir, &expected) {
                    return Err(format!(
                        "In @{name}({}), {deviation}.\nBefore, it {}\nAfter, it {}{}",
                        Shown(&arguments, old_ir),
                        expected.display(old_ir),
                        actual.display(new_ir),
                        doubt(old_ir, &expected, &actual),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Warns that a report may be a false alarm, if it rests on ops that mean nothing to the interpreter.
fn doubt(ctx: &Context, before: &Run, after: &Run) -> String {
    let ops = before.uninterpreted_ops.iter().chain(&after.uninterpreted_ops);
    let names: BTreeSet<_> = ops.map(|name| name.as_str(ctx)).collect();
    if names.is_empty() {
        return String::new();
    }
    let names = Vec::from_iter(names).join(", ");
    format!("\nIf the pass relies on what these ops mean, say it with `Interpreter::op`: {names}")
}

fn input_types(ir: &Ir, function: Op) -> &[Type] {
    let ty = function.interface::<dyn Function>(ir).map(|it| it.function_type(ir));
    ty.and_then(|ty| ty.signature(ir)).map_or(&[], |(inputs, _)| inputs)
}
