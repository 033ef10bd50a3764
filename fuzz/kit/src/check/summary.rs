//! The statistics of a check that found no failure.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::AddAssign;

use regionir::RewriteRule;

use super::coverage::Coverage;

/// How much a successful check has tested. A *run* is one call of one public function.
///
/// It displays as a report, which lists the ops that were [never generated](Self::never_generated)
/// and, for the other ops, the patterns that [never fired](Self::never_fired).
#[derive(Clone, Default, PartialEq, Eq)]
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
    pub(super) coverage: Coverage,
}

impl Summary {
    /// The names of the registered ops that no program had, in alphabetical order. The ops of the
    /// builtin dialect do not count.
    pub fn never_generated(&self) -> impl Iterator<Item = &'static str> {
        self.coverage.ops.iter().filter(|&(_, &has_appeared)| !has_appeared).map(|(&name, _)| name)
    }

    /// The patterns and folds that the pass gave to a driver, and that changed no program.
    pub fn never_fired(&self) -> impl Iterator<Item = &RewriteRule> {
        self.coverage.rules.iter().filter(|&(_, &has_fired)| !has_fired).map(|(rule, _)| rule)
    }

    /// The ops that were never generated, with `name.*` for a dialect of which none was.
    fn absent_ops_and_dialects(&self) -> Vec<String> {
        let dialect_of = |op: &'static str| op.split_once('.').map_or(op, |(dialect, _)| dialect);
        let generated = self.coverage.ops.iter().filter(|&(_, &has_appeared)| has_appeared);
        let used: BTreeSet<&str> = generated.map(|(&op, _)| dialect_of(op)).collect();
        let describe = |op| match dialect_of(op) {
            dialect if used.contains(dialect) => op.to_owned(),
            dialect => format!("{dialect}.*"),
        };
        let mut names: Vec<String> = self.never_generated().map(describe).collect();
        names.dedup();
        names
    }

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
        self.coverage.merge(more.coverage);
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, changed, refused, compared_runs, skipped_runs, .. } = self;
        writeln!(f, "Programs: {programs}, of which {changed} changed and {refused} refused")?;
        writeln!(f, "Runs: {compared_runs} compared, {skipped_runs} skipped")?;
        for (reason, count) in &self.skip_reasons {
            writeln!(f, "  {count}: {reason}")?;
        }
        if self.native_runs > 0 || !self.native_skip_reasons.is_empty() {
            let skipped: u64 = self.native_skip_reasons.values().sum();
            writeln!(f, "Native runs: {} compared, {skipped} skipped", self.native_runs)?;
        }
        for (reason, count) in &self.native_skip_reasons {
            writeln!(f, "  {count}: {reason}")?;
        }
        let absent = self.absent_ops_and_dialects();
        if !absent.is_empty() {
            writeln!(f, "Never generated: {}", absent.join(", "))?;
        }
        let had_a_chance = |rule: &&RewriteRule| {
            rule.op_name.as_deref().is_none_or(|name| self.coverage.ops.get(name) != Some(&false))
        };
        let mut idle = self.never_fired().filter(had_a_chance).peekable();
        if idle.peek().is_some() {
            writeln!(f, "Never fired, though its op was generated:")?;
        }
        idle.try_for_each(|rule| writeln!(f, "  {rule}"))
    }
}

/// Leaves out the coverage, which has hundreds of entries.
impl fmt::Debug for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Summary")
            .field("programs", &self.programs)
            .field("changed", &self.changed)
            .field("refused", &self.refused)
            .field("compared_runs", &self.compared_runs)
            .field("skipped_runs", &self.skipped_runs)
            .field("skip_reasons", &self.skip_reasons)
            .field("native_runs", &self.native_runs)
            .field("native_skip_reasons", &self.native_skip_reasons)
            .finish_non_exhaustive()
    }
}
