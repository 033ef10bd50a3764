//! Which ops may touch which variables.

use regionir::prelude::*;

use crate::bug::Bug;
use crate::dialect::{ClosureOp, LetOp, LoadOp, StoreOp, ancestors, exit_target};

/// What one op does that matters to variables.
pub(super) enum Access {
    Load(Value),
    Store(Value),
    Exit,
    /// It may read and write each variable that is not private.
    Unknown,
}

/// The accesses that may happen while `op` runs. Making a closure does not run its body.
pub(super) fn accesses(ir: &Ir, op: Op) -> Vec<Access> {
    let mut accesses = Vec::new();
    let mut walk = op.walk(ir);
    while let Some(op) = walk.next() {
        if let Some(load) = op.cast::<LoadOp>(ir) {
            accesses.push(Access::Load(load.reference(ir)));
        } else if let Some(store) = op.cast::<StoreOp>(ir) {
            accesses.push(Access::Store(store.reference(ir)));
        } else if exit_target(ir, op).is_some() {
            accesses.push(Access::Exit);
        } else if op.is::<ClosureOp>(ir) {
            walk.skip_regions();
        } else if !op.is::<LetOp>(ir) && op.own_effects(ir).is_none_or(|own| !own.is_empty()) {
            accesses.push(Access::Unknown);
        }
    }
    accesses
}

pub(super) fn enclosing_closure(ir: &Ir, op: Op) -> Option<Op> {
    ancestors(ir, op).find(|parent| parent.is::<ClosureOp>(ir))
}

/// The op that makes `variable`, if no other value can refer to that variable.
pub(super) fn unaliased_definition(ir: &Ir, variable: Value) -> Option<LetOp> {
    let is_access = |user: Op| {
        user.is::<LoadOp>(ir)
            || user.cast::<StoreOp>(ir).is_some_and(|store| store.value(ir) != variable)
    };
    variable.defined_by::<LetOp>(ir).filter(|_| variable.users(ir).all(is_access))
}

/// Whether only the loads and stores of one function or closure can reach `variable`.
pub(super) fn is_private(ir: &Ir, variable: Value, bug: Option<Bug>) -> bool {
    let Some(definition) = unaliased_definition(ir, variable) else { return false };
    let owner = enclosing_closure(ir, *definition);
    let is_captured = variable.users(ir).any(|user| enclosing_closure(ir, user) != owner);
    !is_captured || bug == Some(Bug::CaptureIsNoEscape)
}

/// Whether two references may name the same variable.
pub(super) fn may_alias(ir: &Ir, first: Value, second: Value, bug: Option<Bug>) -> bool {
    if first == second {
        return true;
    }
    let is_new = |variable: Value| variable.defined_by::<LetOp>(ir).is_some();
    let are_both_new = is_new(first) && is_new(second);
    first.ty(ir) == second.ty(ir) && !are_both_new && bug != Some(Bug::ReferencesNeverAlias)
}
