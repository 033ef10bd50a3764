//! From conditionals, loops and early exits to branches.

use regionir::dialects::arith::{self, CmpIPredicate};
use regionir::dialects::{cf, scf};
use regionir::prelude::*;

use super::build::number;
use crate::bug::Bug;
use crate::dialect::{
    BreakOp, ClosureOp, ContinueOp, IfOp, LoopOp, ReturnOp, enclosing_loops, exit_target,
};

/// The blocks of a lowered loop that early exits go to.
#[derive(Clone, Copy)]
struct LoopBlocks {
    header: Block,
    latch: Block,
    after: Block,
}

pub(super) fn run(ir: &mut Ir, root: Op, bug: Option<Bug>) {
    // The targets are found first, while the loops are still ops.
    let mut exits = Vec::new();
    let mut returning = HandleSet::new();
    for op in root.walk(ir) {
        let Some(mut target) = exit_target(ir, op) else { continue };
        if op.is::<ReturnOp>(ir) {
            returning.insert(target);
        }
        let stops_at_first_loop = (op.is::<BreakOp>(ir) && bug == Some(Bug::LabelIgnored))
            || (op.is::<ReturnOp>(ir) && bug == Some(Bug::ReturnOnlyLeavesLoop));
        if stops_at_first_loop {
            target = enclosing_loops(ir, op).next().unwrap_or(target);
        }
        exits.push((op, target));
    }

    let mut loops = HandleMap::new();
    let mut returns = HandleMap::new();
    for op in root.walk(ir).filter(|op| op.regions(ir).len() > 0).collect::<Vec<_>>() {
        if let Some(conditional) = op.cast::<IfOp>(ir) {
            lower_if(ir, conditional);
        } else if let Some(repeated) = op.cast::<LoopOp>(ir) {
            loops.insert(op, lower_loop(ir, repeated));
        } else if let Some(closure) = op.cast::<ClosureOp>(ir).filter(|_| returning.contains(op)) {
            returns.insert(op, add_return_block(ir, closure));
        }
    }

    for (exit, target) in exits {
        let (destination, arguments) = match loops.get(target) {
            Some(blocks) if !exit.is::<ContinueOp>(ir) => (blocks.after, Vec::new()),
            Some(blocks) if bug == Some(Bug::ContinueSkipsIncrement) => {
                (blocks.header, blocks.header.arguments(ir).to_vec())
            }
            Some(blocks) => (blocks.latch, Vec::new()),
            None => (returns[target], vec![exit.operand_at(ir, 1)]),
        };
        let condition = exit.operand_at(ir, 0);
        let (before, after) = split_at(ir, exit);
        let operands = (condition, arguments, [], destination, after);
        let loc = exit.loc(ir);
        OpBuilder::at_end(ir, before).create::<cf::CondBranchOp>(loc, operands);
        ir.erase_op(exit);
    }
}

/// Splits the block of `op`, which then starts the second of the two blocks.
fn split_at(ir: &mut Ir, op: Op) -> (Block, Block) {
    let before = op.parent_block(ir).expect("the op is in a function");
    (before, ir.split_block(InsertionPoint::Before(op)))
}

/// Puts `op` in an `scf.execute_region` unless it is in one, so that its block can be split.
fn allow_blocks(ir: &mut Ir, op: Op) {
    if op.parent_op(ir).is_some_and(|parent| parent.is::<scf::ExecuteRegionOp>(ir)) {
        return;
    }
    let loc = op.loc(ir);
    let results = op.results(ir).to_vec();
    let types: Vec<Type> = op.result_types(ir).collect();
    let mut b = OpBuilder::before(ir, op);
    let wrapper = b.create::<scf::ExecuteRegionOp>(loc, types);
    for (&old, new) in results.iter().zip(wrapper.results(&b).to_vec()) {
        b.replace_all_uses(old, new);
    }
    let region = wrapper.region_at(&b, 0);
    let exit = b.build_block(region, loc, &[], |b, _| b.create::<scf::YieldOp>(loc, results));
    ir.move_op(op, InsertionPoint::Before(*exit));
}

/// Moves the one block of `region` before `position`, and makes it jump to `next` at its end.
fn move_body(ir: &mut Ir, region: Region, position: Block, next: Block) -> Block {
    let block = region.entry(ir).expect("the region has one block");
    let exit = block.terminator(ir).expect("the block ends in a yield");
    let yielded = exit.operands(ir).to_vec();
    let loc = exit.loc(ir);
    ir.erase_op(exit);
    ir.move_block(block, BlockPosition::Before(position));
    OpBuilder::at_end(ir, block).create::<cf::BranchOp>(loc, (yielded, next));
    block
}

fn new_block(ir: &mut Ir, loc: Loc, types: &[Type], position: BlockPosition) -> Block {
    let block = ir.create_block(loc, types);
    ir.move_block(block, position);
    block
}

fn lower_if(ir: &mut Ir, op: IfOp) {
    allow_blocks(ir, *op);
    let loc = op.loc(ir);
    let (before, after) = split_at(ir, *op);
    let types: Vec<Type> = op.result_types(ir).collect();
    let results: Vec<Value> = types.iter().map(|&ty| ir.add_argument(after, loc, ty)).collect();
    let then_block = move_body(ir, op.then_region(ir), after, after);
    let else_block = move_body(ir, op.else_region(ir), after, after);
    let operands = (op.condition(ir), [], [], then_block, else_block);
    OpBuilder::at_end(ir, before).create::<cf::CondBranchOp>(loc, operands);
    ir.replace_op(op, &results[..]);
}

fn lower_loop(ir: &mut Ir, op: LoopOp) -> LoopBlocks {
    allow_blocks(ir, *op);
    let loc = op.loc(ir);
    let (before, after) = split_at(ir, *op);
    let header = new_block(ir, loc, &[ir.int_type(32)], BlockPosition::Before(after));
    let latch = new_block(ir, loc, &[], BlockPosition::Before(after));
    let body = move_body(ir, op.body(ir), latch, latch);
    let counter = header.argument_at(ir, 0);
    let count = i32::from(op.count(ir));
    ir.erase_op(op);

    let mut b = OpBuilder::at_end(ir, before);
    let zero = number(&mut b, loc, 0);
    b.create::<cf::BranchOp>(loc, ([zero], header));

    b.set_insertion_point_to_end(header);
    let count = number(&mut b, loc, count);
    let goes_on = b.create::<arith::CmpIOp>(loc, (CmpIPredicate::Slt, counter, count)).result(&b);
    b.create::<cf::CondBranchOp>(loc, (goes_on, [counter], [], body, after));

    b.set_insertion_point_to_end(latch);
    let one = number(&mut b, loc, 1);
    let next = b.create::<arith::AddIOp>(loc, (counter, one)).result(&b);
    b.create::<cf::BranchOp>(loc, ([next], header));
    LoopBlocks { header, latch, after }
}

/// Moves the ops of `closure` into an `scf.execute_region`, whose last block yields its argument.
fn add_return_block(ir: &mut Ir, closure: ClosureOp) -> Block {
    let loc = closure.loc(ir);
    let entry = closure.body(ir).entry(ir).expect("the body has one block");
    let exit = entry.terminator(ir).expect("the block ends in a yield");
    let ops: Vec<Op> = entry.ops(ir).filter(|&op| op != exit).collect();
    let result = exit.operand_at(ir, 0);
    let types = [result.ty(ir)];

    let wrapper = OpBuilder::before(ir, exit).create::<scf::ExecuteRegionOp>(loc, types);
    let region = wrapper.region_at(ir, 0);
    let first = new_block(ir, loc, &[], BlockPosition::End(region));
    let last = new_block(ir, loc, &types, BlockPosition::End(region));
    for op in ops {
        ir.move_op(op, InsertionPoint::End(first));
    }
    OpBuilder::at_end(ir, first).create::<cf::BranchOp>(loc, ([result], last));
    let returned = last.argument_at(ir, 0);
    OpBuilder::at_end(ir, last).create::<scf::YieldOp>(loc, [returned]);
    ir.set_operand(exit, 0, wrapper.result_at(ir, 0));
    last
}
