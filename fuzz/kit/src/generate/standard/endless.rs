//! Loops and recursion that have no effects, and do not terminate for some inputs.
//!
//! They have so few states that the interpreter soon sees one repeat, which proves non-termination.

use regionir::dialects::arith::CmpIPredicate;
use regionir::dialects::func::CallOp;
use regionir::dialects::{cf, scf};
use regionir::prelude::*;

use crate::generate::feature::Feature;
use crate::generate::site::Site;

/// Adds one of the patterns that the features and the weights allow.
pub(super) fn add_any(site: &mut Site<'_>) {
    if !site.may_nest() {
        return;
    }
    let may_call =
        site.has(Feature::Calls) && site.allows(CallOp::NAME) && !site.has_enough_functions();
    let may_cycle = site.has(Feature::Branches)
        && site.has(Feature::BackEdges)
        && site.options.may_add(cf::CondBranchOp::NAME);
    let may_loop = site.has(Feature::Loops) && site.options.may_add(scf::WhileOp::NAME);
    let may_recurse = site.has(Feature::Recursion);
    match site.number(0..=5) {
        0..=2 if may_loop => counter_loop(site),
        3 if may_cycle && site.options.may_add(scf::ExecuteRegionOp::NAME) => cycle_in_region(site),
        4 if may_cycle && may_call => cycle_in_callee(site),
        5 if may_recurse && may_call => recursion(site),
        _ => {}
    }
}

/// An `scf.while` whose counter might never reach its bound.
fn counter_loop(site: &mut Site<'_>) {
    let ty = site.int_type(4);
    let mut operand = |numbers: &[i32]| {
        if site.chance(1, 2) {
            return site.value(ty);
        }
        let number = site.choose(numbers);
        site.int(ty, number)
    };
    let init = operand(&[0, 1, 5]);
    let bound = operand(&[0, 0, 0, 1, 6, 7, -8, -1]);
    let predicate = site.choose(&CmpIPredicate::choices());
    let updates_first = site.chance(1, 3);
    let op = site.add::<scf::WhileOp>(([ty], [init]));
    site.build_block(op.before(site), &[ty], |site, arguments| {
        let tested = if updates_first { next_counter(site, arguments[0]) } else { arguments[0] };
        let continues = site.compare(predicate, tested, bound);
        site.add::<scf::ConditionOp>((continues, [tested]));
    });
    site.build_block(op.after(site), &[ty], |site, arguments| {
        let next = if updates_first { arguments[0] } else { next_counter(site, arguments[0]) };
        site.add::<scf::YieldOp>([next]);
    });

    let last = op.result_at(site, 0);
    if site.sometimes(Feature::DeadSlots, 2) {
        site.hide(last);
    } else if site.chance(1, 2) {
        // Use the result only inside an `scf.if`, to tempt a pass to sink the loop there.
        site.hide(last);
        let condition = site.value(site.bool_type());
        site.add_if_else(condition, |_| last, init);
    }
}

/// Computes the next value of `counter`, in one of the ways that real loops do.
fn next_counter(site: &mut Site<'_>, counter: Value) -> Value {
    let (name, numbers): (_, &[i32]) = match site.number(0..=7) {
        0..=2 => ("arith.addi", &[1, 1, 2, 4, -1, 0]),
        3 => ("arith.subi", &[1, 2, 3]),
        4 => ("arith.muli", &[2, 3]),
        5 => (site.choose(&["arith.shrui", "arith.shrsi"]), &[0, 1]),
        6 => (site.choose(&["arith.divui", "arith.divsi"]), &[1, 2, 3]),
        _ => {
            // This clears the lowest bit that is set.
            let less = site.apply_with_int("arith.subi", counter, 1);
            return site.apply("arith.andi", &[counter, less], counter.ty(site));
        }
    };
    let number = site.choose(numbers);
    site.apply_with_int(name, counter, number)
}

/// Ends the block in a cycle that control never leaves if `condition` holds, and continues after
/// it.
fn spin_while(site: &mut Site<'_>, condition: Value) {
    let again = site.new_block(&[]);
    let done = site.new_block(&[]);
    site.add::<cf::BranchOp>(([], again));
    site.continue_in(again);
    site.add::<cf::CondBranchOp>((condition, [], [], again, done));
    site.continue_in(done);
}

/// A cycle of blocks in an `scf.execute_region`.
fn cycle_in_region(site: &mut Site<'_>) {
    let condition = site.value(site.bool_type());
    let op = site.add::<scf::ExecuteRegionOp>(Vec::<Type>::new());
    site.build_block(op.body(site), &[], |site, _| {
        spin_while(site, condition);
        site.add::<scf::YieldOp>(());
    });
}

/// A call of a function that has a cycle of blocks.
fn cycle_in_callee(site: &mut Site<'_>) {
    let condition = site.value(site.bool_type());
    let callee = site.build_function(&[site.bool_type()], |site, arguments| {
        spin_while(site, arguments[0]);
        Vec::new()
    });
    site.add::<CallOp>((callee, [condition]));
}

/// A call of a function that calls itself for as long as its argument is true.
fn recursion(site: &mut Site<'_>) {
    let condition = site.value(site.bool_type());
    let callee = site.build_function(&[site.bool_type()], |site, arguments| {
        let if_op = site.add::<scf::IfOp>((Vec::<Type>::new(), arguments[0]));
        site.build_block(if_op.then_region(site), &[], |site, _| {
            site.add::<CallOp>((site.function(), arguments));
            site.add::<scf::YieldOp>(());
        });
        Vec::new()
    });
    site.add::<CallOp>((callee, [condition]));
}
