//! Capturing constant variables by value, and inlining closures.

use regionir::prelude::*;

use super::variables::{enclosing_closure, unaliased_definition};
use crate::bug::Bug;
use crate::dialect::{ApplyOp, ClosureOp, LoadOp, StoreOp, exit_target};

/// Makes closures use the initial value of each captured variable that is never written.
pub(super) fn capture_by_value(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    let positions: HandleMap<Op, usize> = root.walk_post_order(ir).zip(0..).collect();
    for load in root.walk_of::<LoadOp>(ir).collect::<Vec<_>>() {
        let variable = load.reference(ir);
        let Some(definition) = unaliased_definition(ir, variable) else { continue };
        let Some(closure) = enclosing_closure(ir, *load) else { continue };
        if closure.is_ancestor_of(ir, *definition) {
            continue;
        }
        let counts = |store: Op| {
            bug != Some(Bug::CapturedBeforeWrite) || positions.get(store) < positions.get(closure)
        };
        if !variable.users(ir).any(|user| user.is::<StoreOp>(ir) && counts(user)) {
            ir.replace_op(load, definition.initial(ir));
        }
    }
}

/// Puts a copy of a known closure's body in place of each call, unless the body returns early.
pub(super) fn inline(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    let mut mapping = Mapping::new();
    for call in root.walk_of::<ApplyOp>(ir).collect::<Vec<_>>() {
        let Some(closure) = call.callee(ir).defined_by::<ClosureOp>(ir) else { continue };
        let Some(body) = closure.body(ir).entry(ir) else { continue };
        if closure.walk(ir).any(|op| exit_target(ir, op) == Some(*closure)) {
            continue;
        }

        if bug != Some(Bug::ParameterMappedOnce) {
            mapping = Mapping::new();
        }
        let parameter = body.argument_at(ir, 0);
        if mapping.value(parameter).is_none() {
            mapping.map_value(parameter, call.argument(ir));
        }
        let ops: Vec<Op> = body.ops(ir).collect();
        let mut b = OpBuilder::before(ir, call);
        let copies: Vec<Op> = ops.iter().map(|&op| b.clone_op_with(op, &mut mapping)).collect();
        let exit = *copies.last().expect("the body ends in a yield");
        let result = exit.operand_at(ir, 0);
        ir.erase_op(exit);
        ir.replace_op(call, result);
    }
}
