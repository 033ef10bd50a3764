//! Lowering the `cf` dialect.

use std::collections::HashSet;

use regionir::dialects::cf;
use regionir::prelude::*;

use super::lowering::Lowering;
use super::rules::Rules;
use super::types::scalar_width;
use crate::{
    CondBrOp, LoopAnnotationAttr, PointerType, SwitchCase, SwitchOp, UnreachableOp, ZeroOp,
};

pub(super) fn add_rules(rules: &mut Rules) {
    rules.add::<cf::BranchOp>(|l, op| {
        let arguments = l.operands()?;
        let new = l.br(op.target(l), &arguments);
        replace_branch(l, new)
    });
    rules.add::<cf::CondBranchOp>(conditional_branch);
    rules.add::<cf::SwitchOp>(switch);
    rules.add::<cf::AssertOp>(assert);
}

fn conditional_branch(l: &mut Lowering<'_>, op: cf::CondBranchOp) -> Result<()> {
    let if_true = l.values(op.true_arguments(l).to_vec())?;
    let if_false = l.values(op.false_arguments(l).to_vec())?;
    let new =
        l.cond_br(op.condition(l), (op.true_target(l), &if_true), (op.false_target(l), &if_false));
    if let Some(weights) = op.weights(l) {
        l.b.set_property(CondBrOp::from_op_unchecked(new), CondBrOp::BRANCH_WEIGHTS, weights);
    }
    replace_branch(l, new)
}

fn switch(l: &mut Lowering<'_>, op: cf::SwitchOp) -> Result<()> {
    let flag = l.value(op.flag(l))?;
    let default_arguments = l.values(op.default_arguments(l).to_vec())?;
    let mut seen = HashSet::new();
    let mut cases = Vec::new();
    for case in op.cases(l) {
        let value = case.value.wrap_signed(scalar_width(l, flag.ty(l)));
        // LLVM refuses a repeated value, whose later cases are never taken.
        if seen.insert(value.clone()) {
            let operands = l.values(case.arguments)?;
            cases.push(SwitchCase { value, destination: case.target, operands });
        }
    }
    let new = l.b.create::<SwitchOp>(l.loc, (flag, op.default_target(l), default_arguments, cases));
    replace_branch(l, *new)
}

/// Replaces the branch that is being lowered with `new`, and lowers the arguments of its successors.
fn replace_branch(l: &mut Lowering<'_>, new: Op) -> Result<()> {
    for successor in l.op.successors(l).collect::<Vec<_>>() {
        for argument in successor.arguments(l).to_vec() {
            if l.lowered_type(argument.ty(l))? != argument.ty(l) {
                l.scope.casts.retype(&mut l.b, argument);
            }
        }
    }
    for NamedAttr { name, value } in l.op.discardable_attrs(l).to_vec() {
        let name = name.as_bytes(l).to_vec();
        if value.is::<LoopAnnotationAttr>(l) && !new.is::<SwitchOp>(l) {
            l.b.set_attr(new, "loop_annotation", value);
        } else {
            l.b.set_discardable_attr(new, name, value);
        }
    }
    l.replace(&[])
}

fn assert(l: &mut Lowering<'_>, op: cf::AssertOp) -> Result<()> {
    let condition = op.condition(l);
    let text = op.message(l).as_bytes(l).to_vec();
    if l.single_block_parent().is_none() {
        let rest = l.split()?;
        branch_to_failure(l, condition, rest);
        let message = l.c_string(text)?;
        print_and_abort(l, message)?;
        return l.replace(&[]);
    }

    let arguments = [condition, l.c_string(text)?];
    l.call_generated("__regionir_assert", l.bool_type(), None, &arguments, &|l, _, parameters| {
        let exit = l.block_after(l.current_block(), &[]);
        branch_to_failure(l, parameters[0], exit);
        print_and_abort(l, parameters[1])?;
        l.b.set_insertion_point_to_end(exit);
        l.ret(None);
        Ok(())
    })?;
    l.replace(&[])
}

/// Ends the current block with a branch to `success` if `condition` holds. The insertion point moves
/// to a new block, which runs otherwise.
fn branch_to_failure(l: &mut Lowering<'_>, condition: Value, success: Block) {
    let failure = l.block_after(l.current_block(), &[]);
    l.cond_br(condition, (success, &[]), (failure, &[]));
    l.b.set_insertion_point_to_end(failure);
}

fn print_and_abort(l: &mut Lowering<'_>, message: Value) -> Result<()> {
    let status = Some(l.int_type(32));
    l.call_external("puts", status, &[message])?;
    // `abort` does not flush, so the message would be lost if the output is a pipe or a file.
    let all_streams = l.emit::<ZeroOp>(PointerType::get(l), &[]);
    l.call_external("fflush", status, &[all_streams])?;
    l.call_external("abort", None, &[])?;
    l.b.create::<UnreachableOp>(l.loc, ());
    Ok(())
}
