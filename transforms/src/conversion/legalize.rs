//! The search for patterns that lead from an op to legal ops.

use regionir_ir::{
    Diagnostic, Edit, EditCursor, HandleSet, Ir, Op, Result, UnrealizedConversionCastOp,
};

use super::target::Legality;
use super::types::TypeConverter;
use super::values::insert_cast_for_users;
use crate::patterns::{Applier, Pattern};

/// How many rewrites may lead from an op to a legal one. Any more are assumed to be a cycle.
const MAX_REWRITES: usize = 64;

/// How many rewrites the search for one op may undo before it stops going deeper. Without a limit,
/// patterns that form several cycles would take exponential time.
const MAX_UNDONE: usize = 1000;

/// An op that is waiting for the patterns.
#[derive(Clone, Copy)]
struct Pending {
    op: Op,
    /// How many rewrites led to it from an op of the input.
    rewrites: usize,
}

/// The result of the search for one op.
enum Verdict {
    /// The op is gone, or may stay.
    Legal,
    /// The op is unchanged, and may not stay.
    Illegal {
        /// The index of the first pattern that applied, and was undone.
        first_undone: Option<usize>,
    },
    /// The op is unchanged, as the search reached [`MAX_REWRITES`] or [`MAX_UNDONE`].
    Undecided {
        /// The index of the first pattern whose output reached the limit. It is `None` if no pattern
        /// was tried.
        interrupted: Option<usize>,
    },
}

/// Why an attempt with one pattern is undone.
enum Rejection {
    DoesNotApply,
    OutputIsIllegal,
    OutputIsUndecided,
    Failed(Diagnostic),
}

impl From<Diagnostic> for Rejection {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

pub(super) struct Legalizer<'a, 'target, 'patterns> {
    legality: &'a mut Legality<'target>,
    types: &'a TypeConverter<'a>,
    applier: Applier<'patterns>,
    edits: EditCursor,
    /// The unrealized casts that have been made. Some have been erased or undone since.
    casts: HandleSet<Op>,
    /// How many rewrites the current search has undone.
    undone: usize,
}

impl<'a, 'target, 'patterns> Legalizer<'a, 'target, 'patterns> {
    pub(super) fn new(
        ir: &mut Ir,
        legality: &'a mut Legality<'target>,
        types: &'a TypeConverter<'a>,
        applier: Applier<'patterns>,
    ) -> Self {
        let edits = ir.record_edits();
        Self { legality, types, applier, edits, casts: HandleSet::new(), undone: 0 }
    }

    /// Converts as many of the ops within `root` as it can, and returns the casts that it has made.
    pub(super) fn run(mut self, ir: &mut Ir, root: Op) -> Result<HandleSet<Op>> {
        let ops = self.legality.ops_to_check(ir, root);
        let mut stack: Vec<_> =
            ops.into_iter().rev().map(|op| Pending { op, rewrites: 0 }).collect();
        while let Some(pending) = stack.pop() {
            self.undone = 0;
            let pattern_to_keep = match self.search(ir, pending)? {
                Verdict::Legal => None,
                // Converting later ops may still erase this pattern's output, or make it legal.
                Verdict::Illegal { first_undone } => first_undone,
                Verdict::Undecided { .. } if pending.rewrites == MAX_REWRITES => {
                    let problem = format_args!(
                        "is still illegal after {MAX_REWRITES} rewrites: the patterns form a cycle"
                    );
                    return Err(pending.op.error(ir, problem));
                }
                // Each op of this pattern's output then gets a search of its own.
                Verdict::Undecided { interrupted } => interrupted,
            };
            if let Some(pattern) = pattern_to_keep {
                let output = self.rewrite(ir, pending, pattern)?;
                stack.extend(output.into_iter().flatten().rev());
            }
        }
        self.casts.retain(|cast| ir.contains(cast));
        Ok(self.casts)
    }

    /// Applies the first pattern whose output can be legalized in turn.
    fn search(&mut self, ir: &mut Ir, pending: Pending) -> Result<Verdict> {
        let op = pending.op;
        let is_attached = ir.contains(op) && op.parent_block(ir).is_some();
        if !is_attached || self.legality.is_legal(ir, op) == Some(true) {
            return Ok(Verdict::Legal);
        }

        let pattern_count = self.applier.pattern_count(ir, op);
        if pattern_count > 0 && (pending.rewrites == MAX_REWRITES || self.undone > MAX_UNDONE) {
            return Ok(Verdict::Undecided { interrupted: None });
        }

        let mut first_undone = None;
        let mut interrupted = None;
        for pattern in 0..pattern_count {
            match ir.transaction(|ir| self.attempt(ir, pending, pattern)) {
                Ok(()) => return Ok(Verdict::Legal),
                Err(Rejection::DoesNotApply) => {}
                Err(Rejection::OutputIsIllegal) => {
                    self.undone += 1;
                    first_undone.get_or_insert(pattern);
                }
                Err(Rejection::OutputIsUndecided) => {
                    self.undone += 1;
                    interrupted.get_or_insert(pattern);
                }
                Err(Rejection::Failed(error)) => return Err(error),
            }
        }
        if interrupted.is_some() {
            return Ok(Verdict::Undecided { interrupted });
        }
        let may_stay = self.legality.may_stay(ir, op);
        Ok(if may_stay { Verdict::Legal } else { Verdict::Illegal { first_undone } })
    }

    /// Applies one pattern, and legalizes its output.
    fn attempt(&mut self, ir: &mut Ir, pending: Pending, pattern: usize) -> Result<(), Rejection> {
        let output = self.rewrite(ir, pending, pattern)?.ok_or(Rejection::DoesNotApply)?;
        for next in output {
            match self.search(ir, next)? {
                Verdict::Legal => {}
                Verdict::Illegal { .. } => return Err(Rejection::OutputIsIllegal),
                Verdict::Undecided { .. } => return Err(Rejection::OutputIsUndecided),
            }
        }
        Ok(())
    }

    /// Applies one pattern. If it made a change, this returns the new ops, in the order in which they
    /// were made, and then the op itself, which may have been changed in place.
    fn rewrite(
        &mut self,
        ir: &mut Ir,
        Pending { op, rewrites }: Pending,
        pattern: usize,
    ) -> Result<Option<Vec<Pending>>> {
        let pattern = self.applier.pattern(ir, op, pattern);
        // The casts are a part of the rewrite, so that a log does not show them before it.
        let rule = |ir: &Ir| pattern.rule_for(ir, op);
        if !ir.apply_rule(op, rule, |ir| self.call_with_casts(ir, op, pattern))? {
            return Ok(None);
        }

        let mut output = Vec::new();
        while let Some(edit) = ir.next_edit(&mut self.edits) {
            let Edit::OpCreated(new) = edit else { continue };
            if !ir.contains(new) {
                continue;
            }
            if new.is::<UnrealizedConversionCastOp>(ir) {
                self.casts.insert(new);
            } else if !self.legality.has_recursively_legal_ancestor(ir, new) {
                output.push(Pending { op: new, rewrites: rewrites + 1 });
            }
        }
        output.push(Pending { op, rewrites: rewrites + 1 });
        Ok(Some(output))
    }

    /// Calls `pattern` on `op`, whose users keep seeing the old types. Returns whether the pattern both
    /// changed the IR and said so.
    fn call_with_casts(&self, ir: &mut Ir, op: Op, pattern: &Pattern<'_>) -> Result<bool> {
        let result_casts = self.insert_result_casts(ir, op);
        let revision = ir.revision();
        let has_applied = pattern.call(ir, op)? && ir.revision() != revision;
        remove_identity_casts(ir, &result_casts);
        Ok(has_applied)
    }

    /// Puts a cast between each result of `op` whose type is to change and its users, so that they
    /// see the old type whatever a pattern replaces the result with. Returns those casts.
    fn insert_result_casts(&self, ir: &mut Ir, op: Op) -> Vec<Op> {
        let mut casts = Vec::new();
        for index in 0..op.results(ir).len() {
            let result = op.result_at(ir, index);
            if !self.types.has_legal_type(ir, result) {
                casts.extend(insert_cast_for_users(ir, result));
            }
        }
        casts
    }
}

/// Removes those of `casts`, each with one result, that still exist and change no type.
fn remove_identity_casts(ir: &mut Ir, casts: &[Op]) {
    for &cast in casts {
        if ir.contains(cast) && cast.operand_types(ir).eq(cast.result_types(ir)) {
            ir.replace_op(cast, [cast.operand_at(ir, 0)]);
        }
    }
}
