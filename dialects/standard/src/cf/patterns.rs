//! The canonicalization patterns of branches.

use std::collections::HashSet;

use regionir::OpBuilder;
use regionir_ir::interfaces::Branch;
use regionir_ir::{Block, HandleSet, Ir, NamedAttr, Op, Value};

use super::{AssertOp, BranchOp, Case, CondBranchOp, SwitchOp};
use crate::arith::SelectOp;
use crate::rewrite::{canonicalize, require, require_arith, substitute_truth, users_among, value};

canonicalize! {
    AssertOp => erase_if_true;
    BranchOp => merge_chain, skip_after_branch;
    CondBranchOp => take_known_way, skip_after_condition, join_ways, repeat_condition, spread_condition;
    SwitchOp => take_known_way, drop_cases, skip_after_switch, repeat_switch;
}

/// A successor, with its arguments.
type Way = (Block, Vec<Value>);

fn ways(ir: &Ir, op: Op) -> Vec<Way> {
    let ranges = op
        .interface::<dyn Branch>(ir)
        .map(|branch| branch.successor_operands(ir))
        .unwrap_or_default();
    op.successors(ir)
        .zip(ranges)
        .map(|(block, range)| (block, op.operands(ir).slice(range).to_vec()))
        .collect()
}

/// Replaces `op` with a plain branch.
fn jump(b: &mut OpBuilder<'_>, op: impl Into<Op>, (target, arguments): Way) -> Option<()> {
    let op = op.into();
    let new = b.create::<BranchOp>(op.loc(b), (arguments, target));
    replace_branch(b, op, *new);
    Some(())
}

/// Puts `new` in the place of `old`, with its annotations: on a back edge they describe the loop.
fn replace_branch(ir: &mut Ir, old: Op, new: Op) {
    for NamedAttr { name, value } in old.discardable_attrs(ir).to_vec() {
        let name = name.as_bytes(ir).to_vec();
        ir.set_attr(new, name, value);
    }
    ir.erase_op(old);
}

/// The one edge into `block`, as a branch and the position of the successor.
fn only_way_into(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    let mut uses = block.uses(ir);
    uses.next().filter(|(op, _)| uses.next().is_none() && op.parent_block(ir) != Some(block))
}

fn erase_if_true(b: &mut OpBuilder<'_>, op: AssertOp) -> Option<()> {
    require(op.condition(b).constant(b)?.as_bool(b)?)?;
    b.erase_op(op);
    Some(())
}

fn take_known_way(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let taken = op.interface::<dyn Branch>(b)?.taken(b, &[op.operand_at(b, 0).constant(b)])?;
    jump(b, op, ways(b, op).swap_remove(taken))
}

/// The plain branch that is the only way into `block`.
fn joining_branch(ir: &Ir, block: Block) -> Option<BranchOp> {
    let branch = only_way_into(ir, block)?.0.cast::<BranchOp>(ir)?;
    // An unreachable cycle can pass a block its own values.
    branch.arguments(ir).all(|argument| argument.parent_block(ir) != Some(block)).then_some(branch)
}

/// Merges a run of blocks that follow only each other. It starts at the first, so no op moves twice.
fn merge_chain(b: &mut OpBuilder<'_>, op: BranchOp) -> Option<()> {
    let start = op.target(b);
    let mut head = joining_branch(b, start)?.parent_block(b)?;
    while let Some(previous) = joining_branch(b, head).and_then(|branch| branch.parent_block(b))
        && head != start
    {
        head = previous;
    }
    while let Some(branch) = head.last_op(b).and_then(|last| last.cast::<BranchOp>(b))
        && joining_branch(b, branch.target(b)).is_some()
    {
        let target = branch.target(b);
        let arguments = branch.arguments(b).to_vec();
        b.erase_op(branch);
        b.merge_blocks(head, target, &arguments);
    }
    Some(())
}

/// The branch that is all that `block` holds, and all that uses its arguments. One with a loop
/// annotation does not count: control must go on passing it.
fn lone_branch(ir: &Ir, block: Block) -> Option<BranchOp> {
    let branch = block.first_op(ir)?.cast::<BranchOp>(ir)?;
    let has_attr = |name| branch.attr(ir, name).is_some();
    require(!has_attr("llvm.loop_annotation") && !has_attr("loop_annotation"))?;
    block
        .arguments(ir)
        .flat_map(|argument| argument.users(ir))
        .all(|user| user == *branch)
        .then_some(branch)
}

/// Where `way` leads after the lone `branch` in its block.
fn through(ir: &Ir, (block, arguments): &Way, branch: BranchOp) -> Way {
    let pass = |value: Value| {
        if value.parent_block(ir) == Some(*block) { arguments[value.index(ir)] } else { value }
    };
    (branch.target(ir), branch.arguments(ir).map(pass).collect())
}

fn redirect(ir: &mut Ir, branch: BranchOp, (target, arguments): Way) {
    ir.set_successor(branch, 0, target);
    ir.set_operands(branch, &arguments);
}

/// Takes `way` past the blocks that only branch on, unless they do so for ever, and says whether
/// there were any. Those blocks are pointed at the end too, so no run is followed twice.
fn skip_empty_blocks(ir: &mut Ir, way: &mut Way) -> bool {
    let mut run = HandleSet::new();
    let mut block = way.0;
    while let Some(branch) = lone_branch(ir, block) {
        if !run.insert(branch) {
            return false;
        }
        block = branch.target(ir);
    }
    for index in (1..run.len()).rev() {
        let branch = run[index - 1];
        let shorter = through(ir, &(branch.target(ir), branch.arguments(ir).to_vec()), run[index]);
        redirect(ir, branch, shorter);
    }
    run.get(0).map(|first| *way = through(ir, way, first)).is_some()
}

/// The ways out of `op`, past empty blocks, if any of them leads to one.
fn shorter_ways(ir: &mut Ir, op: Op) -> Option<Vec<Way>> {
    require(op.successors(ir).any(|block| lone_branch(ir, block).is_some()))?;
    let mut ways = ways(ir, op);
    let skipped =
        ways.iter_mut().map(|way| skip_empty_blocks(ir, way)).filter(|&skipped| skipped).count();
    (skipped > 0).then_some(ways)
}

fn skip_after_branch(b: &mut OpBuilder<'_>, op: BranchOp) -> Option<()> {
    let way = shorter_ways(b, *op)?.pop()?;
    redirect(b, op, way);
    Some(())
}

fn skip_after_condition(b: &mut OpBuilder<'_>, op: CondBranchOp) -> Option<()> {
    let [yes, no]: [Way; 2] = shorter_ways(b, *op)?.try_into().ok()?;
    let new = b.create::<CondBranchOp>(op.loc(b), (op.condition(b), yes.1, no.1, yes.0, no.0));
    if let Some(weights) = op.weights(b) {
        b.set_property(new, CondBranchOp::WEIGHTS, weights);
    }
    replace_branch(b, *op, *new);
    Some(())
}

/// Two ways to one block are one, with a choice between arguments if nothing else leads there.
fn join_ways(b: &mut OpBuilder<'_>, op: CondBranchOp) -> Option<()> {
    require(op.true_target(b) == op.false_target(b))?;
    let [(target, yes), (_, no)]: [Way; 2] = ways(b, *op).try_into().ok()?;
    require(
        yes == no || target.uses(b).all(|(user, _)| user == *op) && require_arith(b).is_some(),
    )?;
    let condition = op.condition(b);
    let loc = op.loc(b);
    let choose =
        |(yes, no)| if yes == no { yes } else { value::<SelectOp>(b, loc, (condition, yes, no)) };
    let arguments = yes.into_iter().zip(no).map(choose).collect();
    jump(b, op, (target, arguments))
}

/// The way into this block shows what the condition is.
fn repeat_condition(b: &mut OpBuilder<'_>, op: CondBranchOp) -> Option<()> {
    let (previous, taken) = only_way_into(b, op.parent_block(b)?)?;
    require(previous.cast::<CondBranchOp>(b)?.condition(b) == op.condition(b))?;
    jump(b, op, ways(b, *op).swap_remove(taken))
}

/// In a block that only one way out leads to, the condition is a constant.
fn spread_condition(b: &mut OpBuilder<'_>, op: CondBranchOp) -> Option<()> {
    let condition = Some(op.condition(b)).filter(|condition| !condition.has_one_use(b))?;
    [(op.true_target(b), true), (op.false_target(b), false)].into_iter().find_map(
        |(block, holds)| {
            only_way_into(b, block).filter(|_| condition.parent_block(b) != Some(block))?;
            let users =
                users_among(b, condition, block.ops(b), |user| user.parent_block(b) == Some(block));
            substitute_truth(b, &users, condition, holds)
        },
    )
}

fn default_way(ir: &Ir, op: SwitchOp) -> Way {
    (op.default_target(ir), op.default_arguments(ir).to_vec())
}

fn switch(b: &mut OpBuilder<'_>, op: SwitchOp, default: Way, cases: Vec<Case>) -> Option<()> {
    let new = b.create::<SwitchOp>(op.loc(b), (op.flag(b), default.0, default.1, cases));
    replace_branch(b, *op, *new);
    Some(())
}

/// Keeps the cases that `keep` picks, if that is not all of them.
fn retain_cases(
    b: &mut OpBuilder<'_>,
    op: SwitchOp,
    keep: impl FnMut(&Case) -> bool,
) -> Option<()> {
    let mut cases = op.cases(b);
    cases.retain(keep);
    require(cases.len() + 1 < op.successors(b).len())?;
    switch(b, op, default_way(b, op), cases)
}

/// Drops the cases that an earlier one hides, and those that do what the default does.
fn drop_cases(b: &mut OpBuilder<'_>, op: SwitchOp) -> Option<()> {
    let (target, arguments) = default_way(b, op);
    let mut seen = HashSet::new();
    retain_cases(b, op, |case| {
        seen.insert(case.value.clone()) && (case.target != target || case.arguments != arguments)
    })
}

fn skip_after_switch(b: &mut OpBuilder<'_>, op: SwitchOp) -> Option<()> {
    let mut ways = shorter_ways(b, *op)?.into_iter();
    let default = ways.next()?;
    let cases = op.cases(b).into_iter().zip(ways).map(|(case, (target, arguments))| Case {
        target,
        arguments,
        ..case
    });
    switch(b, op, default, cases.collect())
}

/// The way into this block shows what the flag is, or some things that it is not.
fn repeat_switch(b: &mut OpBuilder<'_>, op: SwitchOp) -> Option<()> {
    let (previous, taken) = only_way_into(b, op.parent_block(b)?)?;
    let previous =
        previous.cast::<SwitchOp>(b).filter(|previous| previous.flag(b) == op.flag(b))?;
    let Some(case) = taken.checked_sub(1) else {
        let excluded: HashSet<_> = previous.values(b).collect();
        return retain_cases(b, op, |case| !excluded.contains(&case.value));
    };
    let flag = b.int_attr(op.flag(b).ty(b), previous.values(b).nth(case)?);
    let taken = op.taken(b, &[Some(flag)])?;
    jump(b, op, ways(b, *op).swap_remove(taken))
}
