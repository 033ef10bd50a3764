//! Lifting the variables that a partitioned call passes to its function.

use regionir::prelude::*;
use regionir::transforms::signature;

use super::footprints::Footprints;
use super::plan::Plan;
use crate::passes::resources::callees::{self, Body, Callees};
use crate::passes::resources::retyping;
use crate::tf::variables::{VariableOp, is_handle};

/// The copy of a function that its calls share once they are lifted.
struct LiftedCallee {
    copy: Body,
    plan: Plan,
    /// Maps the index of each resource result of the original to the index of the argument that it
    /// returns. The copy lacks these results.
    returned_handles: HandleMap<usize, usize>,
}

/// Lifts calls, and makes one lifted copy of each callee.
#[derive(Default)]
pub(super) struct LiftedCalls {
    /// For each function that has been called, its copy, or `None` if it has nothing to lift.
    callees: HandleMap<Op, Option<LiftedCallee>>,
}

impl LiftedCalls {
    /// Lifts the partitioned call `op` of `original`.
    pub(super) fn lift(
        &mut self,
        ir: &mut Ir,
        op: Op,
        original: Body,
        footprints: &mut Footprints,
        callees: &mut Callees,
    ) -> Result<()> {
        if !self.callees.contains_key(original.function) {
            let lifted = lift_callee(ir, op, original, footprints, callees)?;
            self.callees.insert(original.function, lifted);
        }
        let Some(LiftedCallee { copy, plan, returned_handles }) = &self.callees[original.function]
        else {
            return Ok(());
        };

        let tables = &mut callees.tables;
        callees::sites(ir, op)[0].redirect(ir, copy.name(ir));
        for (result, &argument) in returned_handles.iter() {
            retyping::replace(ir, op.result_at(ir, result), op.operand_at(ir, argument), tables);
        }
        let removed_results: Vec<usize> = returned_handles.keys().collect();
        signature::remove_at_call(ir, op, &plan.unused, &removed_results)?;
        let updates = plan.receive_assigned(ir, op, *copy);
        retyping::set_result_types(ir, op, copy.returned_types(ir), tables);
        plan.access_outside(ir, op, &updates);
        Ok(())
    }
}

/// Makes the lifted copy of `original`, which `op` calls. Returns `None` if there is nothing to
/// lift.
fn lift_callee(
    ir: &mut Ir,
    op: Op,
    original: Body,
    footprints: &mut Footprints,
    callees: &mut Callees,
) -> Result<Option<LiftedCallee>> {
    let returned_handles = returned_handles(ir, original)?;
    let plan = Plan::new(ir, &[original], footprints, &mut callees.tables, |_| false);
    let Some(mut plan) = plan else { return Ok(None) };
    let copy = callees.copy(ir, callees::sites(ir, op)[0], "_resource_lifted")?;
    footprints.note_copy(ir, original.function, copy.function);

    // The new results of a call are in the order of the first assigns.
    let mut assigned = HandleSet::new();
    for assign in copy.block.ops(ir).filter_map(|op| VariableOp::assign(ir, op)) {
        if assign.handle.definition(ir) == Definition::Argument(copy.block) {
            assigned.extend(plan.new_indices.get(assign.handle.index(ir)).copied());
        }
    }
    plan.assigned = assigned.to_vec();

    let removed_results: Vec<usize> = returned_handles.keys().collect();
    let final_values = plan.apply(ir, copy, &removed_results, &mut callees.tables)?;
    plan.return_assigned(ir, copy, &final_values);
    Ok(Some(LiftedCallee { copy, plan, returned_handles }))
}

/// Maps the index of each resource result of `body` to the index of the argument that it returns.
/// Fails if a resource result is not an argument.
fn returned_handles(ir: &Ir, body: Body) -> Result<HandleMap<usize, usize>> {
    let mut returned = HandleMap::new();
    for (result, value) in body.returned(ir).enumerate() {
        if !is_handle(ir, value) {
            continue;
        }
        let Some(argument) = body.returned_argument(ir, result) else {
            let problem = "resource return value does not alias an input";
            return Err(body.function.error(ir, format!("unsupported function call: {problem}")));
        };
        returned.insert(result, argument);
    }
    Ok(returned)
}
