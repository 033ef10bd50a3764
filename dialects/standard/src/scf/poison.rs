//! Proving that a value is not poison, so that a branch on it can be moved or speculated.
//!
//! Branching on poison is undefined behaviour. Every value is assumed to be possibly poison until
//! proved otherwise. That includes function arguments, since a caller may pass poison.

use regionir_ir::{HandleSet, Ir, Op, Traits, Value};
use regionir_transforms::patterns::matchers;

use super::{ForOp, ForallOp, IfOp, ParallelOp, YieldOp};
use crate::arith::{FastMathAttr, SelectOp, overflow_flags};

/// How many values one proof may look at. With [`MAX_OPS`], this makes a proof O(1).
const MAX_VALUES: usize = 32;
/// How many ops are searched for a branch on one block argument.
const MAX_OPS: usize = 64;
/// The width that `index` is taken to have at least, where no module states its width.
const MIN_INDEX_WIDTH: u32 = 32;

/// Whether `value` is provably not poison. It must be computed by ops that create no poison, from
/// only these sources:
///
/// - constants other than poison;
/// - induction variables;
/// - block arguments on which an op other than `user` always branches. If such an argument were
///   poison, the program would already be undefined.
pub(super) fn is_never_poison(ir: &Ir, value: Value, user: Op) -> bool {
    let mut sources = HandleSet::from_iter([value]);
    for index in 0..MAX_VALUES {
        let Some(value) = sources.get(index) else { return true };
        match value.defining_op(ir) {
            Some(op) if makes_no_poison(ir, op) => sources.extend(op.operands(ir)),
            Some(op) if op.is::<IfOp>(ir) => {
                let exits = op.regions(ir).flat_map(|arm| arm.exits(ir));
                sources.extend(exits.map(|exit| exit.operand_at(ir, value.index(ir))));
            }
            None if is_induction_variable(ir, value) => {}
            // Only a block argument qualifies: an op could be hoisted away from the branch.
            None if first_branch_on(ir, value).is_some_and(|branch| branch != user) => {}
            _ => return false,
        }
    }
    false
}

/// The first `scf.if` or `scf.for` in the block of `argument` that would be undefined if `argument`
/// were poison. The search stops at any op that might keep control from reaching that branch.
fn first_branch_on(ir: &Ir, argument: Value) -> Option<Op> {
    let block = argument.parent_block(ir)?;
    if block.parent_region(ir)?.is_graph(ir) {
        return None;
    }
    let mut poisoned = HandleSet::from_iter([argument]);
    for op in block.walk(ir).take(MAX_OPS) {
        let is_branch = op.is::<IfOp>(ir) || op.is::<ForOp>(ir);
        let is_arithmetic = op.dialect_name(ir) == "arith" && op.has(ir, Traits::NO_EFFECTS);
        if !is_branch && !is_arithmetic && !op.is::<YieldOp>(ir) {
            return None;
        }
        // Only the leading operands always propagate poison: the condition of a `select`, or else
        // the first two operands, such as a loop's bounds.
        let propagating_count = if op.is::<SelectOp>(ir) { 1 } else { 2 };
        let mut propagating = op.operands(ir).take(propagating_count);
        let is_poisoned = propagating.any(|operand| poisoned.contains(operand));
        // Ignore nested ops, which might not run.
        if is_poisoned && op.parent_block(ir) == Some(block) {
            if is_branch {
                return Some(op);
            }
            poisoned.extend(op.results(ir));
        }
    }
    None
}

/// Whether `argument` is an induction variable.
///
/// A loop with poison in a bound is undefined already, so such a variable is never poison.
fn is_induction_variable(ir: &Ir, argument: Value) -> bool {
    let Some(owner) = argument.parent_block(ir).and_then(|block| block.parent_op(ir)) else {
        return false;
    };
    let counters = if let Some(forall) = owner.cast::<ForallOp>(ir) {
        forall.body(ir).arguments(ir).len() - forall.outputs(ir).len()
    } else if let Some(parallel) = owner.cast::<ParallelOp>(ir) {
        parallel.steps(ir).len()
    } else {
        usize::from(owner.is::<ForOp>(ir))
    };
    argument.index(ir) < counters
}

/// Whether the results of `op` are poison only if an operand is.
fn makes_no_poison(ir: &Ir, op: Op) -> bool {
    // Assume the worst of an unregistered op, whose flags cannot be read.
    if op.schema(ir).is_none() {
        return false;
    }
    if op.constant_value(ir).is_some_and(|value| value.as_int(ir).is_some()) {
        return true;
    }
    match op.name(ir).strip_prefix("arith.") {
        None | Some("fptosi" | "fptoui" | "scaling_extf" | "scaling_truncf") => false,
        Some("shli" | "shrsi" | "shrui") => is_shift_in_range(ir, op) && !has_poison_flags(ir, op),
        Some(_) => !has_poison_flags(ir, op),
    }
}

fn is_shift_in_range(ir: &Ir, shift: Op) -> bool {
    let amount = shift.operand_at(ir, 1);
    let width = amount.ty(ir).int_width(ir).or_else(|| shift.stated_index_width(ir));
    let amount = matchers::integer(ir, amount).and_then(|amount| amount.to::<u32>());
    amount.is_some_and(|amount| amount < width.unwrap_or(MIN_INDEX_WIDTH))
}

/// Whether `op` has a flag, such as `nsw`, that can make its result poison.
fn has_poison_flags(ir: &Ir, op: Op) -> bool {
    let fast_math = op.attr(ir, "fastmath").and_then(|attr| attr.downcast::<FastMathAttr>(ir));
    !overflow_flags(ir, op).is_empty()
        || fast_math.unwrap_or_default() != FastMathAttr::default()
        || op.attr(ir, "isExact").is_some()
}
