//! Early exits: `return`, `break` and `continue`.
//!
//! The parser builds an exit as a `func.return` or a `cf.br`. A terminator can leave only the region
//! that it ends, so each `mini.if` and `mini.while` around an exit is replaced by branches as soon as
//! it is complete. The others keep their regions.

use regionir::dialects::{cf, ub};
use regionir::prelude::*;

use crate::dialect::{ContinueOp, IfOp, NonzeroOp, WhileOp, YieldOp};

/// Where the exits of a loop go.
#[derive(Clone, Copy)]
pub(crate) struct LoopTargets {
    /// The target of `continue`.
    pub test: Block,
    /// The target of `break`. It is detached until the loop is complete.
    pub after: Block,
}

pub(crate) fn current_block(b: &OpBuilder<'_>) -> Block {
    match b.insertion_point() {
        Some(InsertionPoint::End(block)) => block,
        _ => unreachable!("the parser only appends ops"),
    }
}

/// Starts a block for the code that follows an exit.
pub(crate) fn start_unreachable_block(b: &mut OpBuilder<'_>, loc: Loc) {
    let block = b.create_block(loc, &[]);
    let position = BlockPosition::After(current_block(b));
    b.move_block(block, position);
    b.set_insertion_point_to_end(block);
}

/// Ends the current block if nothing branches to it, and returns whether it did. Such a block needs
/// no value, so `{ return (1, 2); }` is not a type error.
pub(crate) fn end_if_unreachable(b: &mut OpBuilder<'_>, loc: Loc) -> bool {
    let block = current_block(b);
    let is_unreachable = !block.is_entry(b) && !block.is_used(b);
    if is_unreachable {
        b.create::<ub::UnreachableOp>(loc, ());
    }
    is_unreachable
}

/// Each exit starts a block, so only a region with an exit has more than one.
fn has_exit(ir: &Ir, op: Op) -> bool {
    op.regions(ir).any(|region| region.only_block(ir).is_none())
}

/// Replaces `op` by branches if it has an exit. Returns its value.
pub(crate) fn finish_if(b: &mut OpBuilder<'_>, op: IfOp) -> Value {
    let result = op.result_at(b, 0);
    if !has_exit(b, *op) {
        return result;
    }
    let loc = op.loc(b);
    let ty = result.ty(b);
    let after = b.create_block(loc, &[ty]);
    let then_block = entry(b, op.then_region(b));
    let else_block = entry(b, op.else_region(b));
    branch_if(b, loc, op.condition(b), then_block, else_block);
    yield_to(b, op.then_region(b), after);
    yield_to(b, op.else_region(b), after);
    inline_regions(b, *op, after);
    after.arguments(b).get(0).expect("the block has an argument")
}

/// Replaces `op` by branches if it has an exit.
pub(crate) fn finish_while(b: &mut OpBuilder<'_>, op: WhileOp, targets: LoopTargets) {
    if !has_exit(b, *op) {
        b.erase_block(targets.after);
        return;
    }
    let loc = op.loc(b);
    b.create::<cf::BranchOp>(loc, ([], targets.test));

    let end = last_op::<ContinueOp>(b, op.test(b)).expect("the test has ended");
    let body = entry(b, op.body(b));
    let condition = end.condition(b);
    branch_if(&mut OpBuilder::before(b, end), loc, condition, body, targets.after);
    b.erase_op(end);

    yield_to(b, op.body(b), targets.test);
    inline_regions(b, *op, targets.after);
}

fn branch_if(b: &mut OpBuilder<'_>, loc: Loc, number: Value, nonzero: Block, zero: Block) {
    let condition = b.create::<NonzeroOp>(loc, number).result(b);
    b.create::<cf::CondBranchOp>(loc, (condition, [], [], nonzero, zero));
}

/// Replaces the `mini.yield` of `region`, if it has one, by a branch to `target`.
fn yield_to(b: &mut OpBuilder<'_>, region: Region, target: Block) {
    let Some(end) = last_op::<YieldOp>(b, region) else { return };
    let b = &mut OpBuilder::before(b, end);
    b.create::<cf::BranchOp>(end.loc(b), (end.values(b).to_vec(), target));
    b.erase_op(end);
}

/// Moves the blocks of `op` into the enclosing region, erases `op`, and goes on in `after`.
fn inline_regions(b: &mut OpBuilder<'_>, op: Op, after: Block) {
    let position = BlockPosition::After(current_block(b));
    b.move_block(after, position);
    for region in op.regions(b).collect::<Vec<_>>() {
        b.inline_region(region, BlockPosition::Before(after));
    }
    b.erase_op(op);
    b.set_insertion_point_to_end(after);
}

fn entry(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("the parser has filled the region")
}

fn last_op<O: DeclaredOp>(ir: &Ir, region: Region) -> Option<O> {
    region.blocks(ir).next_back()?.last_op(ir)?.cast(ir)
}
