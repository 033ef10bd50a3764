//! A failed check, and the report that the user reads.

use std::fmt;

use regionir::transforms::pass::Pipeline;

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
}

/// What went wrong in a check, without the programs that a [`Failure`] adds for the report.
pub(super) struct Problem {
    pub kind: FailureKind,
    pub message: String,
}

impl Problem {
    pub(super) fn new(kind: FailureKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }
}

/// One pass of a pipeline.
#[derive(Clone, Copy)]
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
    kind: FailureKind,
    message: String,
    /// The text of the pipeline.
    pipeline: String,
    pub faulty_pass: Option<PassId>,
    before: Option<Program>,
    /// The text of the output, if the pipeline finished.
    pub after: Option<String>,
    pub seed: Option<u64>,
}

impl Failure {
    pub(super) fn new(problem: Problem, pipeline: &Pipeline, input: Option<&Program>) -> Self {
        let details = Details {
            kind: problem.kind,
            message: problem.message,
            pipeline: pipeline.to_string(),
            faulty_pass: None,
            before: input.cloned(),
            after: None,
            seed: None,
        };
        Self { details: Box::new(details) }
    }

    /// Which check failed.
    pub fn kind(&self) -> FailureKind {
        self.details.kind
    }

    /// What is wrong, with the arguments that show it.
    pub fn message(&self) -> &str {
        &self.details.message
    }

    /// The name of the first pass after which the failure appears, if that is known.
    pub fn pass(&self) -> Option<&'static str> {
        self.details.faulty_pass.map(|pass| pass.name)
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
        let Details { kind, message, pipeline, faulty_pass, before, after, seed } = &*self.details;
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
