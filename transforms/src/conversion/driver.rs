//! Applying the patterns of a conversion, and checking what they leave.

use regionir_ir::{Diagnostic, Edit, HandleSet, Ir, Op, Result, UnrealizedConversionCastOp};

use super::casts::reconcile;
use super::target::{Legality, Target};
use super::types::{TypeConverter, insert_cast_for_users};
use crate::patterns::{Applier, Patterns};

/// How many rewrites may lead from an op to a legal one. Any more are assumed to be a cycle.
const MAX_REWRITES: usize = 64;

/// Applies `patterns` to each op within `root` that `target` does not call legal, in pre-order, and
/// to each op that they make or leave. An op for which `target` has no rule may stay.
///
/// It takes time linear in the ops and in what the patterns do.
///
/// # Errors
///
/// At the first op that stays illegal, or whose rewriting does not end. Nothing is undone, and
/// casts bridge what was converted and the rest; convert a clone of the [`Ir`] to be able to go
/// back.
#[doc(alias = "applyPartialConversion")]
pub fn partial(
    ir: &mut Ir,
    root: impl Into<Op>,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_>,
) -> Result<()> {
    Conversion::new(root.into(), Mode::Partial, target, types).run(ir, patterns)
}

/// Like [`partial`], but an op for which `target` has no rule is illegal, and so is an unrealized
/// cast that no rule makes legal.
#[doc(alias = "applyFullConversion")]
pub fn full(
    ir: &mut Ir,
    root: impl Into<Op>,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_>,
) -> Result<()> {
    Conversion::new(root.into(), Mode::Full, target, types).run(ir, patterns)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Partial,
    Full,
}

/// An op that is waiting for the patterns.
struct Pending {
    op: Op,
    /// How many rewrites led to it from an op of the input.
    rewrites: usize,
}

struct Conversion<'a> {
    root: Op,
    mode: Mode,
    legality: Legality<'a>,
    types: &'a TypeConverter<'a>,
    /// The unrealized casts that this conversion has made.
    casts: HandleSet<Op>,
}

impl<'a> Conversion<'a> {
    fn new(root: Op, mode: Mode, target: &'a Target<'a>, types: &'a TypeConverter<'a>) -> Self {
        Self { root, mode, legality: Legality::new(target), types, casts: HandleSet::new() }
    }

    fn run(mut self, ir: &mut Ir, patterns: &Patterns<'_>) -> Result<()> {
        // The casts that cancel are removed even after an error.
        let rewritten = self.apply_patterns(ir, patterns);
        self.casts.retain(|cast| ir.contains(cast));
        reconcile(ir, &mut self.casts);
        rewritten?;

        // A cast that is left next to an illegal op is only a symptom, so such an op is reported
        // first.
        self.check_ops(ir)?;
        if self.casts.is_empty() {
            return Ok(());
        }
        for cast in self.casts.iter() {
            self.types.materialize(ir, cast);
        }
        self.check_casts(ir)?;
        // The ops that replaced casts must be legal too.
        self.check_ops(ir)
    }

    fn apply_patterns(&mut self, ir: &mut Ir, patterns: &Patterns<'_>) -> Result<()> {
        let mut applier = Applier::new(patterns);
        let mut edits = ir.record_edits();
        let ops = self.legality.ops_to_check(ir, self.root);
        let mut stack: Vec<_> =
            ops.into_iter().rev().map(|op| Pending { op, rewrites: 0 }).collect();

        while let Some(Pending { op, rewrites }) = stack.pop() {
            let is_attached = ir.contains(op) && op.parent_block(ir).is_some();
            if !is_attached || self.legality.is_legal(ir, op) == Some(true) {
                continue;
            }
            if rewrites == MAX_REWRITES {
                let problem = format_args!(
                    "is still illegal after {MAX_REWRITES} rewrites: the patterns form a cycle"
                );
                return Err(op.error(ir, problem));
            }

            let result_casts = self.insert_result_casts(ir, op);
            let attempt = applier.rewrite(ir, op)?;
            remove_identity_casts(ir, &result_casts);

            // The new ops come next, in the order in which they were made, and then `op` again.
            let first_new = stack.len();
            while let Some(edit) = ir.next_edit(&mut edits) {
                let Edit::OpCreated(new) = edit else { continue };
                if !ir.contains(new) {
                    continue;
                }
                if new.is::<UnrealizedConversionCastOp>(ir) {
                    self.casts.insert(new);
                } else if !self.legality.has_recursively_legal_ancestor(ir, new) {
                    stack.push(Pending { op: new, rewrites: rewrites + 1 });
                }
            }
            if attempt.is_some_and(|attempt| attempt.has_changed) {
                stack.push(Pending { op, rewrites: rewrites + 1 });
            }
            stack[first_new..].reverse();
        }
        Ok(())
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

    fn may_stay(&mut self, ir: &Ir, op: Op) -> bool {
        self.legality.is_legal(ir, op).unwrap_or(self.mode == Mode::Partial)
    }

    /// Reports the first op that is not allowed to remain, other than this conversion's casts.
    fn check_ops(&mut self, ir: &Ir) -> Result<()> {
        for op in self.legality.ops_to_check(ir, self.root) {
            if !self.casts.contains(op) && !self.may_stay(ir, op) {
                return Err(op.error(ir, "is illegal, and no pattern converts it"));
            }
        }
        Ok(())
    }

    /// Reports the first of this conversion's casts that is not allowed to remain. In a partial
    /// conversion, only a rule for the cast op itself forbids one.
    fn check_casts(&mut self, ir: &Ir) -> Result<()> {
        for cast in self.casts.to_vec() {
            if !ir.contains(cast) {
                continue;
            }
            let is_checked = self.mode == Mode::Full || self.legality.has_op_rule(ir, cast);
            if is_checked && !self.may_stay(ir, cast) {
                return Err(unresolved_cast_error(ir, cast));
            }
        }
        Ok(())
    }
}

/// Removes those of `casts`, each of one value, that still exist and change no type.
fn remove_identity_casts(ir: &mut Ir, casts: &[Op]) {
    for &cast in casts {
        if ir.contains(cast) && cast.operand_types(ir).eq(cast.result_types(ir)) {
            ir.replace_op(cast, [cast.operand_at(ir, 0)]);
        }
    }
}

fn unresolved_cast_error(ir: &Ir, cast: Op) -> Diagnostic {
    let inputs: Vec<_> = cast.operand_types(ir).collect();
    let results: Vec<_> = cast.result_types(ir).collect();
    let ty = ir.function_type(&inputs, &results).display(ir);
    let problem = format_args!(
        "of type '{ty}' does not cancel, and the type converter cannot materialize it"
    );
    let error = cast.error(ir, problem);
    match cast.results(ir).flat_map(|result| result.users(ir)).next() {
        Some(user) => error.with_note(user.error(ir, "needs it")),
        None => error,
    }
}
