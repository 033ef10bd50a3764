//! Lowering sequential loops and conditionals. The *continuation* of an op is the new block that
//! holds the ops after it.

use regionir::OpBuilder;
use regionir_ir::{Block, BlockPosition, InsertionPoint, Int, Ir, Op, Value};

use super::annotations::copy_loop_annotations;
use super::blocks::{entry_block, take_terminator, terminator};
use crate::arith::{self, CmpIPredicate};
use crate::rewrite::replace_with_new;
use crate::{cf, scf};

/// Lowers `op`, if it is a sequential loop or a conditional. The builder must be just before it.
pub(super) fn lower(b: &mut OpBuilder<'_>, op: Op) {
    if let Some(op) = op.cast(b) {
        lower_for(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_while(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_if(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_execute_region(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_index_switch(b, op);
    }
}

/// Splits the block after `op`, and moves the blocks of `op` between the halves. Returns the
/// continuation.
fn inline_regions(ir: &mut Ir, op: Op) -> Block {
    let continuation = ir.split_block(InsertionPoint::After(op));
    for index in 0..op.regions(ir).len() {
        ir.inline_region(op.region_at(ir, index), BlockPosition::Before(continuation));
    }
    continuation
}

fn lower_if(b: &mut OpBuilder<'_>, op: scf::IfOp) {
    lower_conditional(b, *op, |b, entries| {
        b.create::<cf::CondBranchOp>(op.loc(b), (op.condition(b), [], [], entries[0], entries[1]));
    });
}

fn lower_execute_region(b: &mut OpBuilder<'_>, op: scf::ExecuteRegionOp) {
    lower_conditional(b, *op, |b, entries| {
        b.create::<cf::BranchOp>(op.loc(b), ([], entries[0]));
    });
}

fn lower_index_switch(b: &mut OpBuilder<'_>, op: scf::IndexSwitchOp) {
    lower_conditional(b, *op, |b, entries| {
        let loc = op.loc(b);
        let flag = b.create::<arith::IndexCastOp>(loc, (b.int_type(64), op.flag(b))).result(b);
        let default = entries[0];
        let mut cases = Vec::new();
        for (value, &target) in op.cases(b).into_iter().zip(&entries[1..]) {
            cases.push(cf::Case { value: value.into(), target, arguments: Vec::new() });
        }
        b.create::<cf::SwitchOp>(loc, (flag, default, [], cases));
    });
}

/// Lowers an op that runs one of its regions, once. `build_branch` gets the entry block of each
/// region, which for an empty region is the continuation.
fn lower_conditional(
    b: &mut OpBuilder<'_>,
    op: Op,
    build_branch: impl FnOnce(&mut OpBuilder<'_>, &[Block]),
) {
    let entries: Vec<_> = op.regions(b).map(|region| region.entry(b)).collect();
    let exits = op.regions(b).flat_map(|region| region.exits(b));
    let yields: Vec<Op> = exits.filter(|exit| exit.is::<scf::YieldOp>(b)).collect();
    let loc = op.loc(b);
    let types: Vec<_> = op.result_types(b).collect();

    let continuation = inline_regions(b, op);
    b.insert_arguments(continuation, 0, loc, &types);
    let entries: Vec<_> = entries.into_iter().map(|entry| entry.unwrap_or(continuation)).collect();
    build_branch(b, &entries);

    for yield_op in yields {
        b.set_insertion_point_before(yield_op);
        replace_with_new::<cf::BranchOp>(
            b,
            yield_op,
            (yield_op.operands(b).to_vec(), continuation),
        );
    }
    b.replace_op(op, continuation.arguments(b).to_vec());
}

fn lower_for(b: &mut OpBuilder<'_>, op: scf::ForOp) {
    if op.trip_count(b).is_some_and(|count| count > Int::ZERO) {
        lower_for_testing_last(b, op);
    } else {
        lower_for_testing_first(b, op);
    }
}

/// Lowers a loop that is known to run, with its test after the body. Each iteration then takes one
/// branch and not two.
fn lower_for_testing_last(b: &mut OpBuilder<'_>, op: scf::ForOp) {
    let loc = op.loc(b);
    let counter = op.induction_variable(b);
    let types: Vec<_> = op.result_types(b).collect();
    let body = entry_block(b, op.body(b));
    let continuation = inline_regions(b, *op);
    b.insert_arguments(continuation, 0, loc, &types);
    enter_loop(b, op, body);

    let results = take_terminator(b, body);
    let next_counter = b.create::<arith::AddIOp>(loc, (counter, op.step(b))).result(b);
    let is_in_range = is_in_range(b, op, next_counter);
    let next_values = [&[next_counter], &results[..]].concat();
    let back_edge =
        b.create::<cf::CondBranchOp>(loc, (is_in_range, next_values, results, body, continuation));
    copy_loop_annotations(b, op, back_edge);
    b.replace_op(op, continuation.arguments(b).to_vec());
}

/// Branches to `block` with the first values of the counter and of the carried values.
fn enter_loop(b: &mut OpBuilder<'_>, op: scf::ForOp, block: Block) {
    let initial_values: Vec<_> = [op.lower(b)].into_iter().chain(op.inits(b)).collect();
    b.create::<cf::BranchOp>(op.loc(b), (initial_values, block));
}

/// Whether `counter` is below the upper bound of the loop.
fn is_in_range(b: &mut OpBuilder<'_>, op: scf::ForOp, counter: Value) -> Value {
    let less_than = if op.is_unsigned(b) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    b.create::<arith::CmpIOp>(op.loc(b), (less_than, counter, op.upper(b))).result(b)
}

/// Lowers a loop that might not run, with its test in a header before the body.
fn lower_for_testing_first(b: &mut OpBuilder<'_>, op: scf::ForOp) {
    let loc = op.loc(b);
    let counter = op.induction_variable(b);
    let iter_args = op.iter_args(b).to_vec();

    // The loop's block keeps its arguments and becomes the header. Its ops move to a new block.
    let header = entry_block(b, op.body(b));
    let continuation = inline_regions(b, *op);
    let body = b.split_block(InsertionPoint::Start(header));
    enter_loop(b, op, header);

    b.set_insertion_point_to_end(header);
    let is_in_range = is_in_range(b, op, counter);
    b.create::<cf::CondBranchOp>(loc, (is_in_range, [], [], body, continuation));

    let mut next_values = take_terminator(b, body);
    let next_counter = b.create::<arith::AddIOp>(loc, (counter, op.step(b))).result(b);
    next_values.insert(0, next_counter);
    let back_edge = b.create::<cf::BranchOp>(loc, (next_values, header));
    copy_loop_annotations(b, op, back_edge);
    b.replace_op(op, iter_args);
}

fn lower_while(b: &mut OpBuilder<'_>, op: scf::WhileOp) {
    let loc = op.loc(b);
    let before = entry_block(b, op.before(b));
    let after = entry_block(b, op.after(b));
    let continuation = inline_regions(b, *op);
    b.create::<cf::BranchOp>(loc, (op.inits(b).to_vec(), before));

    // An `after` region that only yields its arguments needs no block.
    let yield_op = terminator(b, after);
    let is_do_while =
        after.first_op(b) == Some(yield_op) && yield_op.operands(b).eq(after.arguments(b));
    if is_do_while {
        b.erase_block(after);
    } else {
        let next_values = take_terminator(b, after);
        let back_edge = b.create::<cf::BranchOp>(loc, (next_values, before));
        copy_loop_annotations(b, op, back_edge);
    }

    let mut forwarded = take_terminator(b, before);
    let condition = forwarded.remove(0);
    let target = if is_do_while { before } else { after };
    let test = b.create::<cf::CondBranchOp>(loc, (condition, &forwarded, [], target, continuation));
    if is_do_while {
        copy_loop_annotations(b, op, test);
    }
    b.replace_op(op, forwarded);
}
