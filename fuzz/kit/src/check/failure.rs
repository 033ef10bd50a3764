//! A failed check, and the report that the user reads.

use std::fmt;

use regionir::transforms::pass::Pipeline;
use regionir::{Diagnostic, Rewrite};

use super::blame::Blame;
use super::outline::outline;
use crate::Program;

/// Which check a pass failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// The input could not be read or does not verify, or the semantics of an op panicked. This is
    /// not a bug in the pass.
    BadInput,
    /// The pass panicked.
    Panic,
    /// The pass returned an error.
    Error,
    /// The output does not verify.
    Invalid,
    /// Printing the output and parsing the text gives a different program, or an error.
    RoundTrip,
    /// The output behaves differently from the input.
    Behaviour,
    /// A second run of the pass on the same input gave a different output.
    Nondeterminism,
    /// Native code for the output cannot be made, or does not do what the interpreter does.
    Native,
}

/// What went wrong in a check, without the programs that a [`Failure`] adds for the report.
#[derive(Clone)]
pub(super) struct Problem {
    pub kind: FailureKind,
    pub message: String,
    /// What tells this problem from others of its kind. It stays the same while the program shrinks.
    pub cause: String,
    /// The name of the entry point whose behaviour differs.
    pub entry: Option<String>,
}

impl Problem {
    pub(super) fn new(kind: FailureKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { kind, cause: outline(&message), message, entry: None }
    }

    /// An error of the pass or of the verifier.
    pub(super) fn of_error(kind: FailureKind, error: &Diagnostic) -> Self {
        Self { kind, message: error.to_string(), cause: outline(error.message()), entry: None }
    }

    /// A panic of the pass. The first line of `message` is its place in the Rust source.
    pub(super) fn of_panic(message: String) -> Self {
        let (place, payload) = message.split_once('\n').unwrap_or((&message, ""));
        let cause = format!("{place} {}", outline(payload));
        Self { kind: FailureKind::Panic, message, cause, entry: None }
    }

    /// An error of a back end. The first line of `message` says how it has ended, and the second
    /// line, if there is one, says why.
    #[cfg(feature = "llvm")]
    pub(super) fn of_backend(message: String) -> Self {
        let cause = message.lines().take(2).map(outline).collect::<Vec<_>>().join("\n");
        Self { kind: FailureKind::Native, message, cause, entry: None }
    }

    /// A `difference` in the behaviour of the entry point `name`, which `message` reports in full.
    pub(super) fn of_entry(name: impl fmt::Display, difference: &str, message: String) -> Self {
        let entry = Some(name.to_string());
        Self { kind: FailureKind::Behaviour, message, cause: outline(difference), entry }
    }
}

/// One pass of a pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PassId {
    pub name: &'static str,
    /// The position in the pipeline, counted from 0.
    pub position: usize,
}

/// A program on which a pass fails. It displays as a full report.
#[derive(Clone)]
pub struct Failure {
    /// Boxed, to keep a `Result` small.
    pub(super) details: Box<Details>,
}

#[derive(Clone)]
pub(super) struct Details {
    pub problem: Problem,
    /// The text of the pipeline.
    pipeline: String,
    pub faulty_pass: Option<PassId>,
    pub blame: Option<Blame>,
    before: Option<Program>,
    /// The text of the output, if the pipeline finished.
    pub after: Option<String>,
    pub seed: Option<u64>,
}

impl Failure {
    pub(super) fn new(problem: Problem, pipeline: &Pipeline, input: Option<&Program>) -> Self {
        let details = Details {
            problem,
            pipeline: pipeline.to_string(),
            faulty_pass: None,
            blame: None,
            before: input.cloned(),
            after: None,
            seed: None,
        };
        Self { details: Box::new(details) }
    }

    /// Which check failed.
    pub fn kind(&self) -> FailureKind {
        self.details.problem.kind
    }

    /// What is wrong, with the arguments that show it.
    pub fn message(&self) -> &str {
        &self.details.problem.message
    }

    /// The name of the pass that follows the last state that meets the check, if that is known.
    pub fn pass(&self) -> Option<&'static str> {
        self.details.faulty_pass.map(|pass| pass.name)
    }

    /// The pattern application or fold of that pass in which the failure first appears, with the IR
    /// just before and just after it. It is `None` if the fault is in another step of the pass, or if
    /// no single rewrite can be blamed.
    pub fn rewrite(&self) -> Option<&Rewrite> {
        self.details.blame.as_ref()?.rewrite()
    }

    /// The reduced input, unless the input could not be read.
    pub fn program(&self) -> Option<&Program> {
        self.details.before.as_ref()
    }

    /// The seed to give to [`Checker::replay`](super::Checker::replay), if the input was generated.
    pub fn seed(&self) -> Option<u64> {
        self.details.seed
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { problem, pipeline, faulty_pass, blame, before, after, seed } = &*self.details;
        let Problem { kind, message, .. } = problem;
        match faulty_pass {
            Some(pass) => write!(f, "The pass '{}'", pass.name)?,
            None => write!(f, "The pipeline '{pipeline}'")?,
        }
        let complaint = match kind {
            FailureKind::BadInput => "cannot be checked on this input",
            FailureKind::Panic => "panics",
            FailureKind::Error => "returns an error",
            FailureKind::Invalid => "produces IR that does not verify",
            FailureKind::RoundTrip => "produces IR that does not round-trip through text",
            FailureKind::Behaviour => "changes what the program does",
            FailureKind::Native if problem.entry.is_none() => {
                "gives a program on which the native back end fails"
            }
            FailureKind::Native => {
                "gives a program on which native code and the interpreter disagree"
            }
            FailureKind::Nondeterminism => "gives a different output on a second run",
        };
        writeln!(f, " {complaint}\n\n{}", message.trim_end())?;

        if let Some(before) = before {
            writeln!(f, "\n// Before\n{}", before.to_string().trim_end())?;
        }
        if let Some(after) = after {
            writeln!(f, "\n// After\n{}", after.trim_end())?;
        }
        if let Some(pass) = faulty_pass {
            writeln!(f, "\nIt is pass {} of the pipeline.", pass.position + 1)?;
        }
        if let Some(blame) = blame {
            write!(f, "{blame}")?;
        }
        if let Some(seed) = seed {
            writeln!(f, "\nSeed {seed}: `.replay({seed})` checks this case alone.")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}
