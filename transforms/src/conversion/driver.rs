//! Running a conversion, and checking what it leaves.

use regionir_ir::{Diagnostic, HandleSet, Ir, Op, Result};

use super::casts::reconcile;
use super::legalize::Legalizer;
use super::target::{Legality, Target};
use super::types::TypeConverter;
use crate::patterns::{Applier, PatternResult, Patterns};

/// Applies `patterns` to each op within `root` that `target` does not call legal, in pre-order, and
/// to each op that they make or leave. An op for which `target` has no rule may stay.
///
/// The patterns for an op are tried in order. A pattern is undone, and the next is tried, if it
/// returns `false` or if the ops that it makes cannot be legalized in turn. If that happens to every
/// pattern for an illegal op, the first that applied is kept after all, since converting later ops
/// may still erase its ops or make them legal. So a pattern can run several times on one op, and its
/// own state, such as a set of the functions that it has declared, is not undone.
///
/// It takes time linear in the ops and in what the patterns do, the undone attempts included.
///
/// # Errors
///
/// If an op stays illegal, if its rewriting does not end, or if a pattern fails. The IR is then
/// unchanged, and so it is after a panic.
#[doc(alias = "applyPartialConversion")]
pub fn partial<R: PatternResult>(
    ir: &mut Ir,
    root: impl Into<Op>,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_, R>,
) -> Result<()> {
    let applier = Applier::new(ir, patterns);
    convert(ir, root.into(), Legality::partial(target), types, applier)
}

/// Like [`partial`], but an op for which `target` has no rule is illegal, and so is an unrealized
/// cast that no rule makes legal.
#[doc(alias = "applyFullConversion")]
pub fn full<R: PatternResult>(
    ir: &mut Ir,
    root: impl Into<Op>,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_, R>,
) -> Result<()> {
    let applier = Applier::new(ir, patterns);
    convert(ir, root.into(), Legality::full(target), types, applier)
}

fn convert(
    ir: &mut Ir,
    root: Op,
    mut legality: Legality<'_>,
    types: &TypeConverter<'_>,
    applier: Applier<'_>,
) -> Result<()> {
    ir.transaction(|ir| {
        let mut casts = Legalizer::new(ir, &mut legality, types, applier).run(ir, root)?;
        reconcile(ir, &mut casts);
        // Removing the casts of a tuple can join two casts of one of its parts, which then cancel.
        reconcile(ir, &mut casts);

        // A cast that is left next to an illegal op is only a symptom, so such an op is reported first.
        check_ops(ir, root, &mut legality, &casts)?;
        if casts.is_empty() {
            return Ok(());
        }
        let mut done = 0;
        while let Some(cast) = casts.get(done) {
            if ir.contains(cast) {
                casts.extend(types.materialize(ir, cast));
            }
            done += 1;
        }
        let is_unresolved = |&cast: &Op| ir.contains(cast) && !legality.cast_may_stay(ir, cast);
        if let Some(cast) = casts.iter().find(is_unresolved) {
            return Err(unresolved_cast_error(ir, cast));
        }
        // The ops that replaced casts must be legal too.
        check_ops(ir, root, &mut legality, &casts)
    })
}

/// Reports the first op within `root` that may not stay, other than the conversion's own `casts`.
fn check_ops(ir: &Ir, root: Op, legality: &mut Legality<'_>, casts: &HandleSet<Op>) -> Result<()> {
    for op in legality.ops_to_check(ir, root) {
        if !casts.contains(op) && !legality.may_stay(ir, op) {
            return Err(op.error(ir, "is illegal, and no pattern converts it"));
        }
    }
    Ok(())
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
