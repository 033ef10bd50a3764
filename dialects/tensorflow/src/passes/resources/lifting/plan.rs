//! Which resource arguments of an op's functions are lifted, and the edits that lift them.

use regionir::prelude::*;
use regionir::transforms::{lift, signature};

use super::footprints::Footprints;
use super::order;
use crate::passes::resources::callees::Body;
use crate::passes::resources::retyping;
use crate::tf::variables::{self, VariableOp, is_handle};
use crate::tf_type;

/// How the functions of an op use one argument.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// How many functions let the argument be lifted, before the first that does not.
    accepted_by: usize,
    /// The type that the argument takes. It has none if nothing reads or assigns it.
    ty: Option<Type>,
    is_assigned: bool,
}

impl Usage {
    /// How `bodies` use their argument at `index`.
    fn of(ir: &Ir, bodies: &[Body], index: usize) -> Self {
        let mut usage = Self::default();
        // All the values of the variable must be able to have one type.
        let mut common_type = None;
        for &body in bodies {
            let Some(accesses) = direct_accesses(ir, body, index) else { break };
            for access in &accesses {
                let ty = access.value.ty(ir);
                common_type = tf_type::refine(ir, common_type.unwrap_or(ty), ty);
                if common_type.is_none() {
                    return usage;
                }
            }
            // As in TensorFlow, the type comes from the first function that assigns the variable,
            // or else from the last that reads it.
            if let Some(last) = accesses.last()
                && !usage.is_assigned
            {
                usage.ty = Some(last.value.ty(ir));
                usage.is_assigned = accesses.iter().any(|access| access.is_assign);
            }
            usage.accepted_by += 1;
        }
        usage
    }
}

/// The reads and assigns of the argument of `body` at `index`. Returns `None` if the argument is
/// not a handle, or has any use other than the return and the reads and assigns directly in the
/// function's block.
fn direct_accesses(ir: &Ir, body: Body, index: usize) -> Option<Vec<VariableOp>> {
    let handle = body.block.arguments(ir).get(index)?;
    if !is_handle(ir, handle) {
        return None;
    }
    let mut accesses = Vec::new();
    for user in handle.users(ir).filter(|&user| !body.is_exit(user)) {
        if user.parent_block(ir) != Some(body.block) {
            return None;
        }
        accesses.push(VariableOp::of(ir, user)?);
    }
    Some(accesses)
}

/// The arguments of an op's functions that are lifted. Their *old* indices count the arguments that
/// are removed, and their *new* ones do not.
pub(super) struct Plan {
    /// The old indices of the arguments that nothing reads or assigns. They are removed.
    pub(super) unused: Vec<usize>,
    /// Maps the old index of each remaining lifted argument to its new index.
    pub(super) new_indices: HandleMap<usize, usize>,
    /// The tensor type of each remaining lifted argument, by new index, in ascending order.
    types: HandleMap<usize, Type>,
    /// The new indices of the arguments that are assigned, in the order of the new results.
    pub(super) assigned: Vec<usize>,
}

impl Plan {
    /// The plan for `bodies`, or `None` if no argument can be lifted. `must_stay` says, by index,
    /// which arguments the op itself needs to remain handles.
    pub(super) fn new(
        ir: &Ir,
        bodies: &[Body],
        footprints: &mut Footprints,
        tables: &mut SymbolTables,
        must_stay: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let arguments = bodies[0].block.arguments(ir);
        if !arguments.clone().any(|argument| is_handle(ir, argument)) {
            return None;
        }
        let ops = bodies.iter().flat_map(|body| body.block.ops(ir));
        let argument_index =
            |handle: Value| handle.defining_op(ir).is_none().then(|| handle.index(ir));
        let conflicting = footprints.conflicting(ir, ops, tables, argument_index);
        let usages: Vec<Usage> =
            (0..arguments.len()).map(|index| Usage::of(ir, bodies, index)).collect();

        let mut unused = Vec::new();
        let mut new_indices = HandleMap::new();
        let mut types = HandleMap::new();
        for (index, usage) in usages.iter().enumerate() {
            if usage.accepted_by < bodies.len() || conflicting.contains(index) || must_stay(index) {
                continue;
            }
            match usage.ty {
                None => unused.push(index),
                Some(ty) => {
                    let new_index = index - unused.len();
                    new_indices.insert(index, new_index);
                    types.insert(new_index, ty);
                }
            }
        }
        if unused.is_empty() && types.is_empty() {
            return None;
        }

        let accepted_by: Vec<usize> = usages.iter().map(|usage| usage.accepted_by).collect();
        let assigned = order::of_results(&accepted_by, bodies.len())
            .into_iter()
            .filter(|&index| usages[index].is_assigned)
            .filter_map(|index| new_indices.get(index).copied())
            .collect();
        Some(Self { unused, new_indices, types, assigned })
    }

    /// Lifts the arguments of one function, and removes its results at `removed_results`. Returns
    /// the value that each variable has at the end, by new index.
    pub(super) fn apply(
        &self,
        ir: &mut Ir,
        body: Body,
        removed_results: &[usize],
        tables: &mut SymbolTables,
    ) -> Result<HandleMap<usize, Value>> {
        signature::remove(ir, body.function, &self.unused, removed_results)?;
        let typed: Vec<(usize, Type)> = self.types.iter().map(|(index, &ty)| (index, ty)).collect();
        for &(index, ty) in &typed {
            let users = body.block.argument_at(ir, index).users(ir);
            let reads: Vec<_> = users.filter_map(|user| VariableOp::read(ir, user)).collect();
            for read in reads {
                retyping::prepare(ir, read.value, ty, tables);
            }
        }
        let final_values = lift::arguments(ir, body.function, &typed)?;
        Ok(self.types.keys().zip(final_values).collect())
    }

    /// Makes a function return the `final_values` of the assigned variables after its other
    /// results.
    pub(super) fn return_assigned(
        &self,
        ir: &mut Ir,
        body: Body,
        final_values: &HandleMap<usize, Value>,
    ) {
        let returned: Vec<Value> = self.assigned.iter().map(|&index| final_values[index]).collect();
        signature::add_results(ir, body.function, &returned);
    }

    /// Gives `op` the results that [`return_assigned`](Self::return_assigned) gave its function
    /// `body`, and returns them by the new index of their variables.
    pub(super) fn receive_assigned(
        &self,
        ir: &mut Ir,
        op: Op,
        body: Body,
    ) -> HandleMap<usize, Value> {
        let types = &body.returned_types(ir)[op.results(ir).len()..];
        let results = signature::add_at_call(ir, op, &[], types);
        self.assigned.iter().copied().zip(results).collect()
    }

    /// Reads the variables before `op`, and assigns them `updates`, by new index, after it.
    pub(super) fn access_outside(&self, ir: &mut Ir, op: Op, updates: &HandleMap<usize, Value>) {
        let loc = op.loc(ir);
        let first_operand = signature::passed_operands(ir, op).unwrap_or_default().start;
        for index in order::of_reads(self.types.keys(), first_operand) {
            let handle = op.operand_at(ir, first_operand + index);
            let read =
                variables::read(&mut OpBuilder::before(ir, op), loc, handle, self.types[index]);
            ir.set_operand(op, first_operand + index, read.result_at(ir, 0));
            if let Some(&value) = updates.get(index) {
                variables::assign(&mut OpBuilder::after(ir, op), loc, handle, value);
            }
        }
    }
}
