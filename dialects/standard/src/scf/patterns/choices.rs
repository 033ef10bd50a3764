//! Patterns on `scf.if` and `scf.execute_region`.

use regionir::OpBuilder;
use regionir_ir::interfaces::Function;
use regionir_ir::{BlockPosition, InsertionPoint, Ir, Op, Region, Value};

use super::{exit, inline, is_idle, move_body, only_op, replace_each, yielded};
use crate::rewrite::{negation_of, require, require_arith, substitute_truth, users_among, value};
use crate::scf::poison::is_never_poison;
use crate::scf::{ExecuteRegionOp, IfOp, YieldOp, may_have_blocks};
use crate::{arith, cf};

fn arms(ir: &Ir, op: IfOp) -> [Region; 2] {
    [op.then_region(ir), op.else_region(ir)]
}

/// Swaps the arms, rather than negate the condition.
pub(super) fn swap_arms(b: &mut OpBuilder<'_>, op: IfOp) -> Option<()> {
    let condition = negation_of(b, op.condition(b))?;
    let [yes, no] = arms(b, op);
    let first = yes.entry(b)?;
    let second = no.entry(b)?;
    b.set_operand(op, 0, condition);
    b.move_block(first, BlockPosition::End(no));
    b.move_block(second, BlockPosition::End(yes));
    Some(())
}

/// Within each arm, the condition is a constant.
pub(super) fn spread_condition(b: &mut OpBuilder<'_>, op: IfOp) -> Option<()> {
    let condition = Some(op.condition(b)).filter(|condition| !condition.has_one_use(b))?;
    arms(b, op).into_iter().zip([true, false]).find_map(|(arm, holds)| {
        let users =
            users_among(b, condition, arm.walk(b), |user| user.ancestor_in(b, arm).is_some());
        substitute_truth(b, &users, condition, holds)
    })
}

/// A result that is one of two values from outside needs no regions.
pub(super) fn choose_by_select(b: &mut OpBuilder<'_>, op: IfOp) -> Option<()> {
    let [yes, no] = arms(b, op);
    let mut changed = false;
    for (index, (if_true, if_false)) in yielded(b, yes).into_iter().zip(yielded(b, no)).enumerate()
    {
        let result = op.result_at(b, index);
        let are_outside =
            if_true.parent_region(b) != Some(yes) && if_false.parent_region(b) != Some(no);
        if are_outside && result.is_used(b) && require_arith(b).is_some() {
            let chosen =
                value::<arith::SelectOp>(b, op.loc(b), (op.condition(b), if_true, if_false));
            b.replace_all_uses(result, chosen);
            changed = true;
        }
    }
    require(changed)
}

pub(super) fn drop_empty_else(b: &mut OpBuilder<'_>, op: IfOp) -> Option<()> {
    let region = op.else_region(b);
    require(op.results(b).is_empty() && !region.is_empty(b) && is_idle(b, region))?;
    b.clear_region(region);
    Some(())
}

/// An `if` that holds just another, and does the same if either fails, tests both at once.
pub(super) fn join_nested(b: &mut OpBuilder<'_>, outer: IfOp) -> Option<()> {
    let [yes, no] = arms(b, outer);
    let inner = only_op(b, yes)?.cast::<IfOp>(b)?;
    require(is_idle(b, no) && is_idle(b, inner.else_region(b)))?;
    let fallbacks = yielded(b, inner.else_region(b));
    let agrees = |(value, fallback): (Value, Value)| {
        value.defining_op(b) == Some(*inner) && fallbacks[value.index(b)] == fallback
    };
    require(yielded(b, yes).into_iter().zip(yielded(b, no)).all(agrees))?;
    require_arith(b)?;
    let first = outer.condition(b);
    let second = inner.condition(b);
    let both = if is_never_poison(b, second, *inner) {
        value::<arith::AndIOp>(b, outer.loc(b), (first, second))
    } else {
        // The first test may be what keeps the second from being poison, and `andi` would pass that on.
        value::<arith::SelectOp>(b, outer.loc(b), (first, second, first))
    };
    b.set_operand(outer, 0, both);
    let body = inner.then_region(b);
    let values = yielded(b, inner.then_region(b));
    move_body(b, body, *inner);
    b.replace_op(inner, values);
    Some(())
}

/// The `if` just after `op`, if it tests the same, with its arms in the order of those of `op`.
fn follower(ir: &Ir, op: IfOp) -> Option<(IfOp, [Region; 2])> {
    let next = op.next_op(ir)?.cast::<IfOp>(ir)?;
    let ours = op.condition(ir);
    let theirs = next.condition(ir);
    let [yes, no] = arms(ir, next);
    let is_opposite =
        negation_of(ir, ours) == Some(theirs) || negation_of(ir, theirs) == Some(ours);
    if ours == theirs { Some((next, [yes, no])) } else { is_opposite.then_some((next, [no, yes])) }
}

/// A run of `if`s on one condition is one. It starts at the first, so no op moves twice.
pub(super) fn join_adjacent(b: &mut OpBuilder<'_>, op: IfOp) -> Option<()> {
    // In a graph the first may need a result of the second, and would then wait for itself.
    require(!op.parent_region(b)?.is_graph(b))?;
    let mut head = op;
    while let Some(previous) =
        head.prev_op(b).and_then(|it| it.cast(b)).filter(|&it| follower(b, it).is_some())
    {
        head = previous;
    }
    follower(b, head)?;
    let own_arms = arms(b, head);
    let loc = head.loc(b);
    if own_arms[1].is_empty(b) {
        b.build_block(own_arms[1], loc, &[], |b, _| b.create::<YieldOp>(loc, ()));
    }
    let mut values = own_arms.map(|arm| yielded(b, arm));
    let exits = [exit(b, own_arms[0])?, exit(b, own_arms[1])?];
    while let Some((next, next_arms)) = follower(b, head) {
        for ((arm, values), exit) in next_arms.into_iter().zip(&mut values).zip(exits) {
            for user in arm.walk(b).collect::<Vec<_>>() {
                for index in 0..user.operands(b).len() {
                    let operand = user.operand_at(b, index);
                    if operand.defining_op(b) == Some(*head) {
                        let value = values[operand.index(b)];
                        b.set_operand(user, index, value);
                    }
                }
            }
            values.extend(yielded(b, arm));
            move_body(b, arm, exit);
        }
        let types: Vec<_> = next.result_types(b).collect();
        let results: Vec<_> = types.into_iter().map(|ty| b.add_result(head, ty)).collect();
        b.replace_op(next, results);
    }
    exits.into_iter().zip(values).for_each(|(exit, values)| b.set_operands(exit, &values));
    Some(())
}

pub(super) fn inline_body(b: &mut OpBuilder<'_>, op: ExecuteRegionOp) -> Option<()> {
    require(!op.no_inline(b))?;
    inline(b, *op)
}

fn has_blocks_to_inline(ir: &Ir, op: Op) -> Option<ExecuteRegionOp> {
    let op = op
        .cast::<ExecuteRegionOp>(ir)
        .filter(|op| !op.no_inline(ir) && op.body(ir).only_block(ir).is_none())?;
    op.body(ir).exits(ir).all(|exit| exit.is::<YieldOp>(ir)).then_some(op)
}

/// Where the region round it may have several blocks, its blocks join those. The like ops after it
/// go first, from the last, so that no op moves twice.
pub(super) fn inline_blocks(b: &mut OpBuilder<'_>, first: Op) -> Option<()> {
    let parent = first.parent_op(b)?;
    require(parent.is::<ExecuteRegionOp>(b) || parent.interface::<dyn Function>(b).is_some())?;
    require(may_have_blocks(b, first.parent_region(b)?))?;
    require(has_blocks_to_inline(b, first).is_some() && b.dialect("cf").is_some())?;
    let block = first.parent_block(b)?;
    let ops = std::iter::successors(Some(first), |op| op.next_op(b))
        .filter_map(|op| has_blocks_to_inline(b, op));
    for op in ops.collect::<Vec<_>>().into_iter().rev() {
        let body = op.body(b);
        let loc = op.loc(b);
        let results = op.results(b).to_vec();
        let entry = body.entry(b)?;
        let rest = b.split_block(InsertionPoint::After(*op));
        let types: Vec<_> = op.result_types(b).collect();
        let arguments: Vec<_> = types.into_iter().map(|ty| b.add_argument(rest, loc, ty)).collect();
        replace_each(b, results, arguments);
        for exit in body.exits(b).collect::<Vec<_>>() {
            b.set_insertion_point_before(exit);
            crate::rewrite::replace::<cf::BranchOp>(b, exit, (exit.operands(b).to_vec(), rest));
        }
        b.inline_region(body, BlockPosition::Before(rest));
        b.set_insertion_point_to_end(block);
        b.erase_op(op);
        b.create::<cf::BranchOp>(loc, ([], entry));
    }
    Some(())
}
