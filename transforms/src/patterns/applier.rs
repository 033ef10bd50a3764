//! Trying the patterns of a list on one op.

use std::panic::Location;

use regionir_ir::{Diagnostic, HandleMap, Ir, Loc, Op, OpName, Result};
use smallvec::SmallVec;

use super::set::{Pattern, Patterns};

/// A call of a pattern that changed the IR, or reported a change. The op may have been erased.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    pub(crate) has_changed: bool,
    says_changed: bool,
    op_name: OpName,
    loc: Loc,
    origin: &'static Location<'static>,
}

impl Attempt {
    /// Checks that the pattern's return value matches what it did.
    pub(super) fn check(&self, ir: &Ir) -> Result<()> {
        match (self.has_changed, self.says_changed) {
            (true, false) => Err(self.error(ir, "changed the IR, but said that it did not")),
            (false, true) => Err(self.error(ir, "said that it changed the IR, but did not")),
            _ => Ok(()),
        }
    }

    /// An error at the op, with a note at the line of Rust that added the pattern.
    pub(super) fn error(&self, ir: &Ir, problem: &str) -> Diagnostic {
        let origin = self.origin;
        let note = Diagnostic::new("the pattern is added here");
        let note = note.at_position(origin.file(), origin.line(), origin.column());
        Diagnostic::new(format_args!("a pattern on '{}' {problem}", self.op_name.as_str(ir)))
            .at(ir, self.loc)
            .with_note(note)
    }
}

/// A list of patterns, indexed by the name of the op that they match.
pub(crate) struct Applier<'a> {
    patterns: &'a [Pattern<'a>],
    /// The patterns for each name that has been seen.
    by_name: HandleMap<OpName, SmallVec<[&'a Pattern<'a>; 2]>>,
}

impl<'a> Applier<'a> {
    /// Indexes `patterns`, and offers them to the log of rewrites of `ir`, if it has one.
    pub(crate) fn new<R>(ir: &mut Ir, patterns: &'a Patterns<'a, R>) -> Self {
        ir.offer_rules(|ir| patterns.list.iter().flat_map(|pattern| pattern.rules(ir)).collect());
        Self { patterns: &patterns.list, by_name: HandleMap::new() }
    }

    /// The patterns for `op`, in order.
    fn patterns_for(&mut self, ir: &Ir, op: Op) -> &[&'a Pattern<'a>] {
        let op_name = op.op_name(ir);
        self.by_name.get_or_insert_with(op_name, || {
            self.patterns.iter().filter(|pattern| pattern.matches(op_name.as_str(ir))).collect()
        })
    }

    /// How many patterns there are for `op`.
    pub(crate) fn pattern_count(&mut self, ir: &Ir, op: Op) -> usize {
        self.patterns_for(ir, op).len()
    }

    /// The pattern at `index` among those for `op`.
    pub(crate) fn pattern(&mut self, ir: &Ir, op: Op, index: usize) -> &'a Pattern<'a> {
        self.patterns_for(ir, op)[index]
    }

    /// Tries the patterns for `op` in order, until one fails, changes the IR or says that it did.
    pub(super) fn rewrite(&mut self, ir: &mut Ir, op: Op) -> Result<Option<Attempt>> {
        let op_name = op.op_name(ir);
        let loc = op.loc(ir);
        let revision = ir.revision();
        for pattern in self.patterns_for(ir, op) {
            let says_changed =
                ir.apply_rule(op, |ir| pattern.rule_for(ir, op), |ir| pattern.call(ir, op))?;
            let has_changed = ir.revision() != revision;
            if has_changed || says_changed {
                let origin = pattern.rule.origin;
                return Ok(Some(Attempt { has_changed, says_changed, op_name, loc, origin }));
            }
        }
        Ok(None)
    }
}
