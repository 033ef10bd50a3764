//! Making ops use handles directly, rather than through identities and control flow.
//!
//! A result of control flow is *tied* to the input or captured handle that it always is. Cleaning
//! replaces such results, and removes them where it can.

use regionir::prelude::*;
use regionir::transforms::signature;
use regionir::transforms::slots::Slots;

use crate::checks::ensure;
use crate::passes::resources::callees::{self, Body, Callees, Kind};
use crate::passes::resources::retyping;
use crate::tf;
use crate::tf::variables::{VariableOp, is_handle, is_new_variable};
use crate::tf_device::ClusterOp;

/// Cleans each of `roots`, with its nested ops and its callees.
pub(super) fn run(ir: &mut Ir, roots: Vec<Op>, callees: &mut Callees) -> Result<()> {
    let mut cleaner = Cleaner {
        callees,
        cleaned: HandleSet::new(),
        copied: HandleSet::new(),
        read_only: HandleSet::new(),
    };
    let mut tasks: Vec<Task> = roots.into_iter().rev().map(Task::Enter).collect();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Enter(op) if ir.contains(op) => cleaner.enter(ir, op, &mut tasks)?,
            Task::Enter(_) => {}
            Task::Leave(op) => cleaner.leave(ir, op)?,
        }
    }
    Ok(())
}

/// A step of the traversal, which keeps a stack of these in place of recursion.
enum Task {
    /// Queues the op's nested ops and callees.
    Enter(Op),
    /// Cleans the op itself, once its nested ops and callees are clean.
    Leave(Op),
}

struct Cleaner<'a> {
    callees: &'a mut Callees,
    /// The functions that are clean or being cleaned.
    cleaned: HandleSet<Op>,
    /// The functions that have been copied at least once.
    copied: HandleSet<Op>,
    /// The loop conditions that are known to assign nothing.
    read_only: HandleSet<Region>,
}

impl Cleaner<'_> {
    fn enter(&mut self, ir: &Ir, op: Op, tasks: &mut Vec<Task>) -> Result<()> {
        if op.interface::<dyn Function>(ir).is_some() {
            let is_new = self.cleaned.insert(op);
            if !is_new {
                return Ok(());
            }
        }
        let mut inner: Vec<Op> = op.regions(ir).flat_map(|region| region.ops(ir)).collect();
        if let Some(call) = op.interface::<dyn Call>(ir) {
            let Callee::Symbol(name) = call.callee(ir) else { return Ok(()) };
            let function = self.callees.tables.resolve(ir, op, name);
            inner.push(function.ok_or_else(|| op.error(ir, "calls an unknown function"))?);
        } else {
            inner.extend(self.callees.bodies(ir, op)?.into_iter().map(|body| body.function));
        }
        if let Some(Kind::Loop) = Kind::of(ir, op) {
            // The condition goes first.
            inner.reverse();
            self.check_condition(ir, op, inner[0].region_at(ir, 0))?;
        }
        if !inner.is_empty() || op.regions(ir).len() > 0 {
            tasks.push(Task::Leave(op));
            tasks.extend(inner.into_iter().rev().map(Task::Enter));
        }
        Ok(())
    }

    fn leave(&mut self, ir: &mut Ir, op: Op) -> Result<()> {
        for region in op.regions(ir).collect::<Vec<_>>() {
            let problem = "must have one block in each region for resources to be lifted";
            let block = region.only_block(ir).ok_or_else(|| op.error(ir, problem))?;
            remove_pass_throughs(ir, block, &mut self.callees.tables);
            remove_unread_locals(ir, block);
        }
        if let Some(op) = op.cast::<tf::WhileRegionOp>(ir) {
            self.check_condition(ir, *op, op.cond(ir))?;
        }
        let handles: Vec<Value> = op.results(ir).filter(|&result| is_handle(ir, result)).collect();
        match Kind::of(ir, op) {
            _ if handles.is_empty() => Ok(()),
            Some(Kind::Branch) => self.untie_branches(ir, op, &handles),
            Some(Kind::Loop) => self.untie_loop(ir, op, &handles),
            _ if op.is::<tf::WhileRegionOp>(ir) => {
                untie_region_loop(ir, op, &handles, &mut self.callees.tables)
            }
            _ if op.is::<ClusterOp>(ir) || tf::is_region_control_flow(ir, op) => {
                untie_regions(ir, op, &handles, &mut self.callees.tables)
            }
            _ => Ok(()),
        }
    }

    /// Fails if the `condition` of the loop `op` assigns a variable.
    fn check_condition(&mut self, ir: &Ir, op: Op, condition: Region) -> Result<()> {
        let mut pending = vec![condition];
        while let Some(region) = pending.pop() {
            let is_new = self.read_only.insert(region);
            if !is_new {
                continue;
            }
            for inner in region.ops(ir) {
                let assigns = VariableOp::assign(ir, inner).is_some();
                ensure!(!assigns, op, ir, "found resource write in loop condition");
                pending.extend(inner.regions(ir));
            }
        }
        Ok(())
    }

    /// Gives `op` a private copy of each shared function among `originals`.
    ///
    /// A function that has been copied shares its own callees with the copy, so it needs cleaning
    /// again. That is done only after the first copy, as it would otherwise copy whole trees of
    /// calls.
    fn unshare(&mut self, ir: &mut Ir, op: Op, originals: &[Body]) -> Result<Vec<Body>> {
        let bodies = self.callees.unshare(ir, op)?;
        for (original, body) in originals.iter().zip(&bodies) {
            if original.function == body.function {
                continue;
            }
            self.cleaned.insert(body.function);
            let is_recursive = original.function.is_ancestor_of(ir, op);
            if !is_recursive && !self.copied.contains(original.function) {
                self.copied.insert(original.function);
                self.cleaned.swap_remove(original.function);
            }
        }
        Ok(bodies)
    }

    /// Replaces `handles`, results of a `tf.If` or a `tf.Case`, by the inputs that they are tied
    /// to, and removes all unused results and inputs.
    fn untie_branches(&mut self, ir: &mut Ir, op: Op, handles: &[Value]) -> Result<()> {
        let originals = self.callees.bodies(ir, op)?;
        let inputs = callees::inputs(ir, op).to_vec();
        for &result in handles {
            let argument = tied_argument(ir, op, &originals, result.index(ir))?;
            retyping::replace(ir, result, inputs[argument], &mut self.callees.tables);
        }

        let bodies = self.unshare(ir, op, &originals)?;
        let results: Vec<usize> = unused_results(ir, op).map(|result| result.index(ir)).collect();
        for body in &bodies {
            signature::remove(ir, body.function, &[], &results)?;
        }
        // As in TensorFlow, an input is removed only if the original functions do not use it
        // either.
        let is_unused = |&index: &usize| {
            originals.iter().all(|body| !body.block.argument_at(ir, index).is_used(ir))
        };
        let inputs: Vec<usize> = (0..inputs.len()).filter(is_unused).collect();
        for body in bodies {
            signature::remove(ir, body.function, &inputs, &[])?;
            signature::refresh(ir, body.function);
        }
        signature::remove_at_call(ir, op, &inputs, &results)?;
        Ok(())
    }

    /// Replaces `handles`, results of a `tf.While`, by their initial values.
    fn untie_loop(&mut self, ir: &mut Ir, op: Op, handles: &[Value]) -> Result<()> {
        let originals = self.callees.bodies(ir, op)?;
        for &result in handles {
            let index = result.index(ir);
            let Some(argument) = originals[0].returned_argument(ir, index) else {
                return Err(op.error(ir, format!("result #{index} not tied to function argument")));
            };
            ensure!(argument == index, op, ir, "result #{index} is tied to argument #{argument}");
            retyping::replace(ir, result, op.operand_at(ir, index), &mut self.callees.tables);
        }
        for body in self.unshare(ir, op, &originals)? {
            signature::refresh(ir, body.function);
        }
        Ok(())
    }
}

/// The argument that all the `branches` of `op` return as their result `index`.
fn tied_argument(ir: &Ir, op: Op, branches: &[Body], index: usize) -> Result<usize> {
    let returned_by = |body: Body| {
        body.returned_argument(ir, index).ok_or_else(|| {
            let name = body.name(ir).display(ir);
            op.error(
                ir,
                format!("result #{index} not tied to function argument for branch @{name}"),
            )
        })
    };
    let argument = returned_by(branches[0])?;
    for &body in &branches[1..] {
        let problem = "is not tied to the same argument across all branches";
        ensure!(returned_by(body)? == argument, op, ir, "result #{index} {problem}");
    }
    Ok(argument)
}

/// Bypasses the identities of `block`, and its casts of handles.
fn remove_pass_throughs(ir: &mut Ir, block: Block, tables: &mut SymbolTables) {
    for op in block.ops(ir).collect::<Vec<_>>() {
        let casts_handle = op.name(ir) == tf::CAST
            && op.operands(ir).len() == 1
            && op.results(ir).len() == 1
            && is_handle(ir, op.operand_at(ir, 0));
        if casts_handle || retyping::can_bypass(ir, op) {
            retyping::bypass(ir, op, tables);
        }
    }
}

/// Erases the local variables of `block` that nothing reads, with their assigns.
fn remove_unread_locals(ir: &mut Ir, block: Block) {
    let only_writes = |user: Op| {
        VariableOp::assign(ir, user).is_some()
            || (user.name(ir) == "tf.DestroyResourceOp" && user.results(ir).is_empty())
    };
    let mut to_erase = HandleSet::new();
    for op in block.ops(ir).filter(|&op| is_new_variable(ir, op)) {
        let users = || op.results(ir).flat_map(|handle| handle.users(ir));
        if users().all(only_writes) {
            to_erase.extend(users().chain([op]));
        }
    }
    ir.erase_ops(to_erase);
}

fn unused_results(ir: &Ir, op: Op) -> impl Iterator<Item = Value> {
    op.results(ir).filter(|result| !result.is_used(ir))
}

fn yielded(ir: &Ir, region: Region, index: usize) -> Option<Value> {
    region.exits(ir).next()?.operands(ir).get(index)
}

fn remove_slots(ir: &mut Ir, op: Op, results: &[Value]) -> Result<()> {
    let slots = Slots::of(ir, op);
    let removed: Vec<_> = results.iter().filter_map(|&result| slots.get(result)).collect();
    slots.remove(ir, removed, &[])
}

/// Replaces `handles`, results of a cluster or a branch with regions, by the values that they are
/// tied to, and removes all unused results.
fn untie_regions(ir: &mut Ir, op: Op, handles: &[Value], tables: &mut SymbolTables) -> Result<()> {
    for &result in handles {
        let index = result.index(ir);
        let is_tied = |&first: &Value| {
            let is_inner =
                first.parent_region(ir).and_then(|region| region.parent_op(ir)) == Some(op);
            op.regions(ir).all(|region| yielded(ir, region, index) == Some(first))
                && !(is_inner && result.is_used(ir))
        };
        let Some(capture) = yielded(ir, op.region_at(ir, 0), index).filter(is_tied) else {
            let problem = "not tied to the same capture across all regions";
            return Err(op.error(ir, format!("result #{index} {problem}")));
        };
        retyping::replace(ir, result, capture, tables);
    }
    let unused: Vec<Value> = unused_results(ir, op).collect();
    remove_slots(ir, op, &unused)
}

/// Replaces the slots of `handles`, results of a `tf.WhileRegion`, by their initial values.
fn untie_region_loop(
    ir: &mut Ir,
    op: Op,
    handles: &[Value],
    tables: &mut SymbolTables,
) -> Result<()> {
    let cond = op.region_at(ir, 0);
    let body = op.region_at(ir, 1);
    for &result in handles {
        let index = result.index(ir);
        let [in_cond, in_body] = [cond, body].map(|region| region.arguments(ir).get(index));
        let operand = op.operand_at(ir, index);
        let next = yielded(ir, body, index);
        let is_tied = next == in_body || next == Some(operand);
        ensure!(is_tied, op, ir, "result #{index} is not tied to arg #{index} of the body");
        for value in [in_body, in_cond, Some(result)].into_iter().flatten() {
            retyping::replace(ir, value, operand, tables);
        }
    }
    remove_slots(ir, op, handles)
}
