//! The statistics of a check that found no failure.

use std::collections::BTreeMap;
use std::ops::AddAssign;

/// How much a successful check has tested. A *run* is one call of one public function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How many programs the pass was given.
    pub programs: u64,
    /// How many programs the pass changed.
    pub changed: u64,
    /// On how many programs the pass returned an error, if errors are allowed.
    pub refused: u64,
    /// How many runs of changed programs were compared.
    pub compared_runs: u64,
    /// How many runs were not compared, because the input program had undefined behaviour, had
    /// several allowed results, ran out of fuel or could not be interpreted.
    pub skipped_runs: u64,
    /// `skipped_runs`, broken down by reason. The wording is for people, and may change.
    pub skip_reasons: BTreeMap<String, u64>,
    /// How many runs native code has repeated, if the checker has a back end.
    pub native_runs: u64,
    /// How many runs native code has not repeated, by reason.
    pub native_skip_reasons: BTreeMap<String, u64>,
}

impl Summary {
    /// Counts skipped runs, both in the total and under their reason.
    pub(super) fn add_skipped_runs(&mut self, reason: String, count: u64) {
        self.skipped_runs += count;
        *self.skip_reasons.entry(reason).or_default() += count;
    }
}

impl AddAssign for Summary {
    fn add_assign(&mut self, more: Self) {
        self.programs += more.programs;
        self.changed += more.changed;
        self.refused += more.refused;
        self.compared_runs += more.compared_runs;
        for (reason, count) in more.skip_reasons {
            self.add_skipped_runs(reason, count);
        }
        self.native_runs += more.native_runs;
        for (reason, count) in more.native_skip_reasons {
            *self.native_skip_reasons.entry(reason).or_default() += count;
        }
    }
}
