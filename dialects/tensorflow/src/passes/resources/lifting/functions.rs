//! Lifting the variables that a branch, a loop or a call passes to its functions.

use regionir::prelude::*;
use regionir::transforms::{lift, signature};

use super::footprints::Footprints;
use crate::checks::ensure;
use crate::passes::hash_order;
use crate::passes::resources::callees::{self, Body, Callees};
use crate::passes::resources::retyping;
use crate::tf::variables::{self, VariableOp, is_handle};
use crate::{tf, tf_type};

/// What the functions of an op do with a resource argument that can be lifted.
#[derive(Clone, Copy)]
struct Usage {
    /// The type that it takes. It has none if nothing reads or assigns it.
    ty: Option<Type>,
    is_updated: bool,
}

/// The arguments of an op's functions that can be lifted.
struct Plan {
    /// Those that are removed, by their old indices.
    unused: Vec<usize>,
    /// The others, by their new indices, in ascending order.
    typed: Vec<(usize, Type)>,
    /// The positions in `typed` of those that are assigned, in the order of TensorFlow's table.
    updated: Vec<usize>,
}

impl Plan {
    /// It is `None` if no argument can be lifted. `is_fixed` rules out some for reasons of the op.
    fn new(
        ir: &Ir,
        bodies: &[Body],
        footprints: &mut Footprints,
        tables: &mut SymbolTables,
        is_fixed: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        bodies[0].block.arguments(ir).find(|&it| is_handle(ir, it))?;
        let ops = bodies.iter().flat_map(|body| body.block.ops(ir));
        let argument = |handle: Value| handle.defining_op(ir).is_none().then(|| handle.index(ir));
        let entangled = footprints.entangled(ir, ops, tables, argument);

        let count = bodies[0].block.arguments(ir).len();
        let mut order: Vec<usize> = (0..count).collect();
        let mut usages = vec![Usage { ty: None, is_updated: false }; count];
        let mut refined: Vec<Option<Type>> = vec![None; count];
        for &body in bodies {
            order.retain(|&index| {
                let Some(usage) = usage(ir, body, index, &mut refined[index]) else { return false };
                if !usages[index].is_updated && usage.ty.is_some() {
                    usages[index] = usage;
                }
                true
            });
            // TensorFlow makes a new table for each function.
            order = hash_order::integers(order);
        }
        order.retain(|&index| !entangled.contains(index) && !is_fixed(index));

        let mut ascending = order.clone();
        ascending.sort_unstable();
        let mut unused = Vec::new();
        let mut typed = Vec::new();
        let mut positions = HandleMap::new();
        for index in ascending {
            match usages[index].ty {
                None => unused.push(index),
                Some(ty) => {
                    positions.insert(index, typed.len());
                    typed.push((index - unused.len(), ty));
                }
            }
        }
        let updated = order.iter().filter(|&&it| usages[it].is_updated).map(|&it| positions[it]);
        (!order.is_empty()).then(|| Self { updated: updated.collect(), unused, typed })
    }

    /// Changes a function, which loses `results`, and returns what each typed argument ends as.
    fn apply(
        &self,
        ir: &mut Ir,
        body: Body,
        results: &[usize],
        tables: &mut SymbolTables,
    ) -> Result<Vec<Value>> {
        signature::remove(ir, body.function, &self.unused, results)?;
        for &(index, ty) in &self.typed {
            let users = body.block.argument_at(ir, index).users(ir);
            let reads = users.filter_map(|op| VariableOp::of(ir, op)).filter(|it| !it.is_assign);
            for read in reads.collect::<Vec<_>>() {
                retyping::prepare(ir, read.value, ty, tables);
            }
        }
        lift::arguments(ir, body.function, &self.typed)
    }

    /// Reads the variables before `op`, and assigns `updates`, by position in `typed`, after it.
    fn access_outside(&self, ir: &mut Ir, op: Op, updates: &HandleMap<usize, Value>) {
        let first = signature::passed_operands(ir, op).unwrap_or_default().start;
        let by_operand: HandleMap<usize, usize> =
            self.typed.iter().enumerate().map(|(at, it)| (first + it.0, at)).collect();
        let arguments = hash_order::integers(self.typed.iter().map(|it| it.0));
        for operand in hash_order::integers(arguments.into_iter().map(|index| first + index)) {
            let at = by_operand[operand];
            let loc = op.loc(ir);
            let handle = op.operand_at(ir, operand);
            let read =
                variables::read(&mut OpBuilder::before(ir, op), loc, handle, self.typed[at].1);
            ir.set_operand(op, operand, read.result_at(ir, 0));
            if let Some(&value) = updates.get(at) {
                variables::assign(&mut OpBuilder::after(ir, op), loc, handle, value);
            }
        }
    }
}

/// What `body` does with an argument, if it is a resource that is only read, assigned or returned.
/// `refined` gathers the types, which must all fit one value.
fn usage(ir: &Ir, body: Body, index: usize, refined: &mut Option<Type>) -> Option<Usage> {
    let handle = body.block.arguments(ir).get(index).filter(|&it| is_handle(ir, it))?;
    let mut usage = Usage { ty: None, is_updated: false };
    for user in handle.users(ir).filter(|&user| !body.is_exit(user)) {
        let access =
            VariableOp::of(ir, user).filter(|_| user.parent_block(ir) == Some(body.block))?;
        let ty = access.value.ty(ir);
        *refined = Some(tf_type::refine(ir, refined.unwrap_or(ty), ty)?);
        usage = Usage { ty: Some(ty), is_updated: usage.is_updated || access.is_assign };
    }
    Some(usage)
}

fn result_types(ir: &Ir, body: Body) -> Vec<Type> {
    body.returned(ir).types(ir).collect()
}

/// Lifts a `tf.If`, a `tf.Case` or a `tf.While`, whose functions are `originals`.
pub(super) fn lift_control_flow(
    ir: &mut Ir,
    op: Op,
    originals: &[Body],
    footprints: &mut Footprints,
    callees: &mut Callees,
) -> Result<()> {
    let is_loop = op.is::<tf::WhileOp>(ir);
    let is_fixed = |index: usize| {
        let users = |body: &Body| body.block.argument_at(ir, index).users(ir);
        let assigns = |user| VariableOp::of(ir, user).is_some_and(|it| it.is_assign);
        match originals {
            [body, cond] if is_loop => {
                body.returned_argument(ir, index) != Some(index)
                    || op.result_at(ir, index).is_used(ir)
                    || users(cond).any(assigns)
            }
            _ => originals.iter().any(|body| users(body).any(|user| body.is_exit(user))),
        }
    };
    let plan = Plan::new(ir, originals, footprints, &mut callees.tables, is_fixed);
    let Some(plan) = plan else { return Ok(()) };
    let bodies = callees.unshare(ir, op)?;
    originals.iter().zip(&bodies).for_each(|(a, b)| footprints.note_copy(a.function, b.function));
    let updates = if is_loop {
        lift_loop(ir, op, &bodies, &plan, &mut callees.tables)?
    } else {
        lift_branches(ir, op, &bodies, &plan, &mut callees.tables)?
    };
    retyping::set_result_types(ir, op, result_types(ir, bodies[0]), &mut callees.tables);
    plan.access_outside(ir, op, &updates);
    Ok(())
}

fn lift_loop(
    ir: &mut Ir,
    op: Op,
    bodies: &[Body],
    plan: &Plan,
    tables: &mut SymbolTables,
) -> Result<HandleMap<usize, Value>> {
    let finals = plan.apply(ir, bodies[0], &plan.unused, tables)?;
    plan.apply(ir, bodies[1], &[], tables)?;
    signature::remove_at_call(ir, op, &plan.unused, &plan.unused)?;
    let slots = plan.typed.iter().map(|it| it.0).enumerate();
    let changed = slots.filter(|&(at, index)| finals[at] != bodies[0].block.argument_at(ir, index));
    Ok(changed.map(|(at, index)| (at, op.result_at(ir, index))).collect())
}

fn lift_branches(
    ir: &mut Ir,
    op: Op,
    bodies: &[Body],
    plan: &Plan,
    tables: &mut SymbolTables,
) -> Result<HandleMap<usize, Value>> {
    for &body in bodies {
        let finals = plan.apply(ir, body, &[], tables)?;
        let returned: Vec<Value> = plan.updated.iter().map(|&at| finals[at]).collect();
        signature::add_results(ir, body.function, &returned);
    }
    signature::remove_at_call(ir, op, &plan.unused, &[])?;
    let types = &result_types(ir, bodies[0])[op.results(ir).len()..];
    Ok(plan.updated.iter().copied().zip(signature::add_at_call(ir, op, &[], types)).collect())
}

/// The copy of a function that its calls share once they are lifted.
struct LiftedCallee {
    copy: Body,
    /// Here, `updated` is in the order of the assigns.
    plan: Plan,
    /// Each resource result of the original, with the argument that it is.
    forwarded: Vec<(usize, usize)>,
}

/// For each function that has been called, its lifted copy if it has one.
pub(super) struct LiftedCalls(HandleMap<Op, Option<LiftedCallee>>);

impl LiftedCalls {
    pub(super) fn new() -> Self {
        Self(HandleMap::new())
    }

    /// Lifts the partitioned call `op` of `original`.
    pub(super) fn lift(
        &mut self,
        ir: &mut Ir,
        op: Op,
        original: Body,
        footprints: &mut Footprints,
        callees: &mut Callees,
    ) -> Result<()> {
        if !self.0.contains_key(original.function) {
            self.0.insert(original.function, lift_callee(ir, op, original, footprints, callees)?);
        }
        let Some(LiftedCallee { copy, plan, forwarded }) = &self.0[original.function] else {
            return Ok(());
        };
        let name = copy.function.symbol_name(ir).expect("a function has a name");
        callees::sites(ir, op)[0].redirect(ir, name);
        for &(result, argument) in forwarded {
            retyping::replace(
                ir,
                op.result_at(ir, result),
                op.operand_at(ir, argument),
                &mut callees.tables,
            );
        }
        let results: Vec<usize> = forwarded.iter().map(|it| it.0).collect();
        signature::remove_at_call(ir, op, &plan.unused, &results)?;
        let types = result_types(ir, *copy);
        let added = signature::add_at_call(ir, op, &[], &types[op.results(ir).len()..]);
        retyping::set_result_types(ir, op, types, &mut callees.tables);
        plan.access_outside(ir, op, &plan.updated.iter().copied().zip(added).collect());
        Ok(())
    }
}

fn lift_callee(
    ir: &mut Ir,
    op: Op,
    original: Body,
    footprints: &mut Footprints,
    callees: &mut Callees,
) -> Result<Option<LiftedCallee>> {
    let mut forwarded = Vec::new();
    for (index, _) in original.returned(ir).enumerate().filter(|it| is_handle(ir, it.1)) {
        let argument = original.returned_argument(ir, index);
        let problem = "resource return value does not alias an input";
        ensure!(argument.is_some(), original.function, ir, "unsupported function call: {problem}");
        forwarded.extend(argument.map(|argument| (index, argument)));
    }
    let plan = Plan::new(ir, &[original], footprints, &mut callees.tables, |_| false);
    let Some(mut plan) = plan else { return Ok(None) };
    let copy = callees.copy(ir, callees::sites(ir, op)[0], "_resource_lifted")?;
    footprints.note_copy(original.function, copy.function);

    let mut kept = copy.block.arguments(ir).to_vec();
    let unused: HandleSet<usize> = plan.unused.iter().copied().collect();
    kept.retain(|argument| !unused.contains(argument.index(ir)));
    let positions: HandleMap<Value, usize> =
        plan.typed.iter().enumerate().map(|(at, it)| (kept[it.0], at)).collect();
    let assigns =
        copy.block.ops(ir).filter_map(|it| VariableOp::of(ir, it)).filter(|it| it.is_assign);
    let updated: HandleSet<usize> =
        assigns.filter_map(|it| positions.get(it.handle).copied()).collect();
    plan.updated = updated.to_vec();

    let results: Vec<usize> = forwarded.iter().map(|it| it.0).collect();
    let finals = plan.apply(ir, copy, &results, &mut callees.tables)?;
    let returned: Vec<Value> = plan.updated.iter().map(|&at| finals[at]).collect();
    signature::add_results(ir, copy.function, &returned);
    Ok(Some(LiftedCallee { copy, plan, forwarded }))
}
