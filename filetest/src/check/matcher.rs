//! Matching directives against the input.
//!
//! The labels are found first, and cut the input into *sections*. In a section, each ordered
//! directive comes with the `DAG` and `NOT` directives before it.

use std::ops::Range;

use regionir::Diagnostic;

use super::directive::{Directive, Kind};
use super::variables::Variables;

/// Why a directive failed.
pub(super) struct Mismatch<'a> {
    pub(super) directive: &'a Directive,
    pub(super) reason: String,
    /// The place in the input that `reason` calls "the marked line".
    pub(super) offset: usize,
    /// The values of the variables that the directive uses.
    pub(super) values: Vec<String>,
}

pub(super) struct Matcher<'a> {
    pub(super) input: &'a [u8],
    pub(super) variables: Variables,
    pub(super) scopes_variables: bool,
}

impl<'a> Matcher<'a> {
    /// The first mismatch of each section that has one.
    pub(super) fn mismatches(mut self, directives: &'a [Directive]) -> Vec<Mismatch<'a>> {
        let mut mismatches = Vec::new();
        let mut start = 0;
        let sections = directives.split_inclusive(|directive| directive.kind == Kind::Label);
        for (index, section) in sections.enumerate() {
            let mut end = self.input.len();
            if let Some(label) = section.last().filter(|last| last.kind == Kind::Label) {
                match self.expect(label, start..end) {
                    Ok(found) => end = found.end,
                    Err(mismatch) => {
                        mismatches.push(mismatch);
                        break;
                    }
                }
            }
            if self.scopes_variables && index > 0 {
                self.variables.keep_globals();
            }
            mismatches.extend(self.match_section(section, start..end).err());
            start = end;
        }
        mismatches
    }

    fn match_section(
        &mut self,
        directives: &'a [Directive],
        mut rest: Range<usize>,
    ) -> Result<(), Mismatch<'a>> {
        // The `NOT`s that wait for the next match, which ends the range that they apply to.
        let mut forbidden: &[Directive] = &[];
        for group in directives.chunk_by(|a, b| a.kind == b.kind && !a.kind.is_ordered()) {
            let found = match group[0].kind {
                Kind::Not => {
                    forbidden = group;
                    continue;
                }
                Kind::Dag => self.match_in_any_order(group, rest.clone())?,
                _ => self.match_ordered(&group[0], rest.clone())?,
            };
            self.forbid(std::mem::take(&mut forbidden), rest.start..found.start)?;
            rest.start = found.end;
        }
        self.forbid(forbidden, rest)
    }

    fn match_ordered(
        &mut self,
        directive: &'a Directive,
        within: Range<usize>,
    ) -> Result<Range<usize>, Mismatch<'a>> {
        let mut found = self.expect(directive, within.clone())?;
        let expected_breaks = match directive.kind {
            Kind::Plain(count) => {
                for done in 1..count {
                    let next =
                        self.expect(directive, found.end..within.end).map_err(|mismatch| {
                            Mismatch {
                                reason: format!("{}, after {done} of {count}", mismatch.reason),
                                ..mismatch
                            }
                        })?;
                    found.end = next.end;
                }
                return Ok(found);
            }
            Kind::Same => 0,
            Kind::Next => 1,
            Kind::Empty => {
                // Its pattern starts with the line break before the empty line.
                found.start += 1;
                1
            }
            _ => return Ok(found),
        };
        let breaks = memchr::memchr_iter(b'\n', &self.input[within.start..found.start]).count();
        if breaks != expected_breaks {
            let reason = format!(
                "matches {breaks} lines below the previous match, which is on the marked line, not {expected_breaks}"
            );
            return Err(self.mismatch(directive, reason, within.start));
        }
        Ok(found)
    }

    /// Gives each directive its first match that overlaps no earlier one. Returns the range from
    /// the first match to the last.
    fn match_in_any_order(
        &mut self,
        group: &'a [Directive],
        within: Range<usize>,
    ) -> Result<Range<usize>, Mismatch<'a>> {
        // It is sorted by position.
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let mut start = within.start;
            loop {
                let found = self.expect(directive, start..within.end)?;
                let index = taken.partition_point(|other| other.end <= found.start);
                match taken.get(index).filter(|other| other.start < found.end) {
                    Some(overlapped) => start = overlapped.end,
                    None => break taken.insert(index, found),
                }
            }
        }
        Ok(taken[0].start..taken[taken.len() - 1].end)
    }

    fn forbid(
        &mut self,
        directives: &'a [Directive],
        within: Range<usize>,
    ) -> Result<(), Mismatch<'a>> {
        for directive in directives {
            if let Some(found) = self.find(directive, within.clone())? {
                return Err(self.mismatch(
                    directive,
                    "matches on the marked line".to_owned(),
                    found.start,
                ));
            }
        }
        Ok(())
    }

    fn expect(
        &mut self,
        directive: &'a Directive,
        within: Range<usize>,
    ) -> Result<Range<usize>, Mismatch<'a>> {
        let found = self.find(directive, within.clone())?;
        found.ok_or_else(|| {
            let limit = if within.end < self.input.len() { "the next label" } else { "the end" };
            let reason = format!("has no match from the marked line to {limit}");
            self.mismatch(directive, reason, within.start)
        })
    }

    fn find(
        &mut self,
        directive: &'a Directive,
        within: Range<usize>,
    ) -> Result<Option<Range<usize>>, Mismatch<'a>> {
        let start = within.start;
        let found = directive.pattern.find(&self.input[within], &mut self.variables);
        let found = found.map_err(|error: Diagnostic| {
            self.mismatch(directive, format!("cannot be matched: {}", error.message()), start)
        })?;
        Ok(found.map(|found| start + found.start..start + found.end))
    }

    fn mismatch(&self, directive: &'a Directive, reason: String, offset: usize) -> Mismatch<'a> {
        Mismatch {
            directive,
            reason,
            offset,
            values: directive.pattern.describe_variables(&self.variables),
        }
    }
}
