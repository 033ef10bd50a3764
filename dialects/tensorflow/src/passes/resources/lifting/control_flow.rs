//! Lifting the variables that a branch or a loop passes to its functions.

use regionir::prelude::*;
use regionir::transforms::signature;

use super::footprints::Footprints;
use super::plan::Plan;
use crate::passes::resources::callees::{Body, Callees};
use crate::passes::resources::retyping;
use crate::tf;
use crate::tf::variables::VariableOp;

/// Lifts a `tf.If`, a `tf.Case` or a `tf.While`, whose functions are `originals`.
pub(super) fn lift(
    ir: &mut Ir,
    op: Op,
    originals: &[Body],
    footprints: &mut Footprints,
    callees: &mut Callees,
) -> Result<()> {
    let plan = Plan::new(ir, originals, footprints, &mut callees.tables, |index| {
        must_stay(ir, op, originals, index)
    });
    let Some(plan) = plan else { return Ok(()) };
    let bodies = callees.unshare(ir, op)?;
    for (original, body) in originals.iter().zip(&bodies) {
        if original.function != body.function {
            footprints.note_copy(ir, original.function, body.function);
        }
    }

    let tables = &mut callees.tables;
    let updates = match bodies[..] {
        [body, cond] if op.is::<tf::WhileOp>(ir) => lift_loop(ir, op, body, cond, &plan, tables)?,
        _ => lift_branches(ir, op, &bodies, &plan, tables)?,
    };
    retyping::set_result_types(ir, op, bodies[0].returned_types(ir), tables);
    plan.access_outside(ir, op, &updates);
    Ok(())
}

/// Whether the argument at `index` of the functions of `op` must remain a handle.
fn must_stay(ir: &Ir, op: Op, bodies: &[Body], index: usize) -> bool {
    let users = |body: &Body| body.block.argument_at(ir, index).users(ir);
    match bodies {
        [body, cond] if op.is::<tf::WhileOp>(ir) => {
            body.returned_argument(ir, index) != Some(index)
                || op.result_at(ir, index).is_used(ir)
                || users(cond).any(|user| VariableOp::assign(ir, user).is_some())
        }
        _ => bodies.iter().any(|body| users(body).any(|user| body.is_exit(user))),
    }
}

/// Lifts a loop, and returns the result for each variable that it changes, by index.
fn lift_loop(
    ir: &mut Ir,
    op: Op,
    body: Body,
    cond: Body,
    plan: &Plan,
    tables: &mut SymbolTables,
) -> Result<HandleMap<usize, Value>> {
    let final_values = plan.apply(ir, body, &plan.unused, tables)?;
    plan.apply(ir, cond, &[], tables)?;
    signature::remove_at_call(ir, op, &plan.unused, &plan.unused)?;

    let mut updates = HandleMap::new();
    for (index, value) in final_values {
        if value != body.block.argument_at(ir, index) {
            updates.insert(index, op.result_at(ir, index));
        }
    }
    Ok(updates)
}

/// Lifts a branch, and returns the new result for each variable that it assigns, by index.
fn lift_branches(
    ir: &mut Ir,
    op: Op,
    bodies: &[Body],
    plan: &Plan,
    tables: &mut SymbolTables,
) -> Result<HandleMap<usize, Value>> {
    for &body in bodies {
        let final_values = plan.apply(ir, body, &[], tables)?;
        plan.return_assigned(ir, body, &final_values);
    }
    signature::remove_at_call(ir, op, &plan.unused, &[])?;
    Ok(plan.receive_assigned(ir, op, bodies[0]))
}
