//! What a check reports.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::AddAssign;

use super::blame::Culprit;
use crate::Program;

/// Which promise a pass broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// The input could not be read or does not verify, or the semantics of an op panicked. The pass is not to blame.
    BadInput,
    /// The pass panicked.
    Panic,
    /// The pass returned an error.
    Error,
    /// The output does not verify.
    Invalid,
    /// The output does not read back from its text as itself.
    RoundTrip,
    /// The output behaves otherwise than the input.
    Behaviour,
    /// A second run on the same input gave another output.
    Nondeterminism,
}

/// A program on which a pass fails. It displays as a whole report.
#[derive(Clone)]
pub struct Failure(pub(super) Box<Details>);

#[derive(Clone)]
pub(super) struct Details {
    pub kind: FailureKind,
    pub message: String,
    pub pipeline: String,
    pub culprit: Option<Culprit>,
    pub before: Option<Program>,
    pub after: Option<String>,
    pub seed: Option<u64>,
}

impl Failure {
    /// Which promise is broken.
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// What is wrong, with the inputs that show it.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name of the first pass after which the fault shows, if one could be told.
    pub fn pass(&self) -> Option<&'static str> {
        self.0.culprit.map(|it| it.name)
    }

    /// The reduced input, unless it could not be read.
    pub fn program(&self) -> Option<&Program> {
        self.0.before.as_ref()
    }

    /// What [`Checker::replay`](super::Checker::replay) takes, if the input was generated.
    pub fn seed(&self) -> Option<u64> {
        self.0.seed
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, message, pipeline, culprit, before, after, seed } = &*self.0;
        let what = match kind {
            FailureKind::BadInput => "cannot be checked on this input",
            FailureKind::Panic => "panics",
            FailureKind::Error => "returns an error",
            FailureKind::Invalid => "leaves IR that does not verify",
            FailureKind::RoundTrip => "leaves IR that does not survive being printed and read",
            FailureKind::Behaviour => "changes what the program does",
            FailureKind::Nondeterminism => "gives another output on a second run",
        };
        let subject = culprit.map_or(pipeline.clone(), |it| format!("The pass '{}'", it.name));
        writeln!(f, "{subject} {what}\n\n{}", message.trim_end())?;
        if let Some(before) = before {
            writeln!(f, "\n// Before\n{}", before.to_string().trim_end())?;
        }
        if let Some(after) = after {
            writeln!(f, "\n// After\n{}", after.trim_end())?;
        }
        if let Some(Culprit { position, .. }) = culprit {
            writeln!(f, "\nIt is pass {} of the pipeline.", position + 1)?;
        }
        seed.map_or(Ok(()), |it| {
            writeln!(f, "\nSeed {it}: `.replay({it})` checks this case alone.")
        })
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Failure {}

/// How much a check that passed has shown.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The programs that the pass was given.
    pub programs: u64,
    /// Those that it changed.
    pub changed: u64,
    /// Those on which it returned an error, where that is allowed.
    pub refused: u64,
    /// The calls of changed programs that were compared.
    pub compared_runs: u64,
    /// The calls that were not, as the input was undefined, undetermined or too long on them, or
    /// could not be interpreted.
    pub skipped_runs: u64,
    /// How many of those there were for each reason. The wording is for people, and may change.
    pub skip_reasons: BTreeMap<String, u64>,
}

impl AddAssign for Summary {
    fn add_assign(&mut self, more: Self) {
        self.programs += more.programs;
        self.changed += more.changed;
        self.refused += more.refused;
        self.compared_runs += more.compared_runs;
        self.skipped_runs += more.skipped_runs;
        for (reason, count) in more.skip_reasons {
            *self.skip_reasons.entry(reason).or_default() += count;
        }
    }
}
