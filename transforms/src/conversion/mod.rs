//! Dialect conversion: rewriting ops, and their types, until only legal ones are left.
//!
//! A [`Target`] says which ops may stay, a [`TypeConverter`] what each type becomes, and ordinary
//! [`Patterns`] do the rewriting. A pattern gets its operands in their new types from
//! [`TypeConverter::operands`], and may replace a result by a value of the new type. Unrealized
//! casts join the old types to the new meanwhile, and are removed at the end where they cancel.
//!
//! It works in one shot: each edit is real when it is made, and none is undone.
//!
//! ```
//! use regionir::dialects::{self, arith};
//! use regionir::prelude::*;
//! use regionir::transforms::conversion::{self, Target, TypeConverter};
//!
//! let types = TypeConverter::new().rule(|ctx, ty| (ty == ctx.f32_type()).then(|| ctx.f64_type()));
//! let target = Target::new()
//!     .others_legal_if(|ir, op| types.is_legal(ir, op) && types.is_signature_legal(ir, op));
//! let patterns = types.signature_patterns().on::<arith::NegFOp>(|b, op| {
//!     let operands = types.operands(b, op);
//!     let wide = b.create::<arith::NegFOp>(op.loc(b), operands[0]);
//!     b.replace_op(op, wide);
//!     true
//! });
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func @f(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }",
//! )?;
//! conversion::full(&mut ir, module, &target, &types, &patterns)?;
//! assert!(module.display(&ir).to_string().contains("@f(%arg0: f64) -> f64"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod casts;
mod signatures;
mod target;
mod types;

use regionir_ir::{Diagnostic, Edit, HandleSet, Ir, Op, Result, UnrealizedConversionCastOp};

pub use self::casts::{reconcile_casts, reconcile_casts_pass};
pub use self::target::Target;
pub use self::types::TypeConverter;
use crate::patterns::{Applier, Patterns};

/// How many rewrites may lead from an op to a legal one. More are taken for a cycle.
const MAX_STEPS: usize = 64;

/// Offers `patterns` each op within `root` that `target` does not call legal, in pre-order, and
/// each op that they make or leave. An op that `target` says nothing of may stay.
///
/// It takes time linear in the ops and in what the patterns do.
///
/// # Errors
///
/// At the first op that stays illegal, or whose rewriting does not end. What was converted stays so,
/// joined to the rest by casts; convert a clone of the [`Ir`] to be able to go back.
#[doc(alias = "applyPartialConversion")]
pub fn partial(
    ir: &mut Ir,
    root: impl Into<Op>,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_>,
) -> Result<()> {
    convert(ir, root.into(), target, types, patterns, |legality| legality != Some(false))
}

/// Like [`partial`], but an op that `target` says nothing of may not stay, nor may an unrealized cast
/// unless it is called legal.
#[doc(alias = "applyFullConversion")]
pub fn full(
    ir: &mut Ir,
    root: impl Into<Op>,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_>,
) -> Result<()> {
    convert(ir, root.into(), target, types, patterns, |legality| legality == Some(true))
}

fn convert(
    ir: &mut Ir,
    root: Op,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_>,
    may_stay: fn(Option<bool>) -> bool,
) -> Result<()> {
    let mut casts = HandleSet::new();
    let outcome = rewrite(ir, root, target, types, patterns, &mut casts);
    casts.retain(|cast| ir.contains(cast));
    let casts = casts::reconcile(ir, casts);
    outcome?;
    // A cast that is left next to an illegal op is only a symptom, so such an op is reported first.
    let is_illegal = |ir: &Ir, op: Op| !may_stay(target.is_legal(ir, op));
    let first_illegal = |ir: &Ir| {
        let mut ops = target.ops_within(ir, root).into_iter();
        ops.find(|&op| !casts.contains(op) && is_illegal(ir, op))
            .map_or(Ok(()), |op| Err(stays_illegal(ir, op)))
    };
    first_illegal(ir)?;
    if casts.is_empty() {
        return Ok(());
    }
    casts.iter().for_each(|cast| types.realize(ir, cast));
    let is_forbidden =
        |&cast: &Op| !may_stay(None) && is_illegal(ir, cast) || target.forbids_by_name(ir, cast);
    match casts.iter().filter(|&cast| ir.contains(cast)).find(is_forbidden) {
        Some(cast) => Err(stays_unrealized(ir, cast)),
        None => first_illegal(ir),
    }
}

/// Runs the patterns, and adds each unrealized cast that is made to `casts`.
fn rewrite(
    ir: &mut Ir,
    root: Op,
    target: &Target<'_>,
    types: &TypeConverter<'_>,
    patterns: &Patterns<'_>,
    casts: &mut HandleSet<Op>,
) -> Result<()> {
    let mut applier = Applier::new(patterns);
    let mut edits = ir.record_edits();
    let mut pending: Vec<_> =
        target.ops_within(ir, root).into_iter().rev().map(|op| (op, 0)).collect();
    while let Some((op, steps)) = pending.pop() {
        if !ir.contains(op)
            || op.parent_block(ir).is_none()
            || target.is_legal(ir, op) == Some(true)
        {
            continue;
        } else if steps == MAX_STEPS {
            let problem = format_args!(
                "is still illegal after {MAX_STEPS} rewrites: the patterns go round in a cycle"
            );
            return Err(op.error(ir, problem));
        }
        let changing: Vec<_> = op.results(ir).filter(|&result| !types.keeps(ir, result)).collect();
        let shields: Vec<Op> =
            changing.into_iter().filter_map(|result| types::shield(ir, result)).collect();
        let has_changed = applier.rewrite(ir, op)?.is_some_and(|attempt| attempt.has_changed);
        for shield in shields {
            if ir.contains(shield) && shield.operand_types(ir).eq(shield.result_types(ir)) {
                ir.replace_op(shield, [shield.operand_at(ir, 0)]);
            }
        }
        let first_new = pending.len();
        while let Some(edit) = ir.next_edit(&mut edits) {
            match edit {
                Edit::OpCreated(new) if !ir.contains(new) => {}
                Edit::OpCreated(new) if new.is::<UnrealizedConversionCastOp>(ir) => {
                    _ = casts.insert(new)
                }
                Edit::OpCreated(new) if !target.is_sealed_in(ir, new) => {
                    pending.push((new, steps + 1))
                }
                _ => {}
            }
        }
        pending.extend(has_changed.then_some((op, steps + 1)));
        pending[first_new..].reverse();
    }
    Ok(())
}

fn stays_illegal(ir: &Ir, op: Op) -> Diagnostic {
    op.error(ir, "is illegal, and no pattern converts it")
}

fn stays_unrealized(ir: &Ir, cast: Op) -> Diagnostic {
    let ty = ir.function_type(
        &cast.operand_types(ir).collect::<Vec<_>>(),
        &cast.result_types(ir).collect::<Vec<_>>(),
    );
    let error = cast.error(
        ir,
        format_args!(
            "of type '{}' does not cancel, and the type converter cannot make it real",
            ty.display(ir)
        ),
    );
    match cast.results(ir).flat_map(|result| result.users(ir)).next() {
        Some(user) => error.with_note(user.error(ir, "needs it")),
        None => error,
    }
}
