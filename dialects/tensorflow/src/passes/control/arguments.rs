//! Removing the arguments that a private function ignores or only returns.

use regionir::SymbolUsers;
use regionir::prelude::*;
use regionir::transforms::graph;
use regionir::transforms::slots::{Position, Slot, Slots};

use crate::{tf, tf_type};

/// `tf-remove-unused-arguments`: removes from each private function within `root` the results that
/// always return one argument, and the arguments that nothing else uses. Its calls follow.
///
/// A function stays as it is if anything but a call refers to it. It takes one sweep, so an
/// argument that is only handed to another call stays, as it would not in
/// [`dead_values`](regionir::transforms::prune::dead_values).
///
/// # Errors
///
/// None on IR that verifies.
#[doc(alias = "tf-remove-unused-arguments")]
pub fn remove_unused_arguments(ir: &mut Ir, root: impl Into<Op>) -> Result<()> {
    let root = root.into();
    graph::preserve_edges(ir, root, |ir| remove_within(ir, root))
}

fn remove_within(ir: &mut Ir, root: Op) -> Result<()> {
    let mut tables = SymbolTables::new();
    let slots = Slots::within(ir, root);
    let users = SymbolUsers::new(ir, root, &mut tables);
    let mut gone = Vec::new();
    let mut bypasses = Vec::new();
    for op in root.walk(ir) {
        let Some(function) = op.interface::<dyn Function>(ir) else { continue };
        let Some(entry) = function.body(ir).entry(ir) else { continue };
        let calls = users
            .of(op)
            .iter()
            .map(|&user| Some((user, user.interface::<dyn Call>(ir)?.argument_range(ir).start)));
        let Some(calls) = calls.collect::<Option<Vec<_>>>() else { continue };
        let free = |position: Position| slots.get(position).filter(|&it| !slots.is_pinned(it));

        // For each argument, how many of the results that go return it.
        let mut returned = vec![0; entry.arguments(ir).len()];
        for (result, argument) in forwarded(ir, entry) {
            let Some(slot) = free(Position::Output(op, result)) else { continue };
            let can_bypass =
                |&(call, first): &(Op, usize)| first + argument < call.operands(ir).len();
            if calls.iter().all(can_bypass) {
                gone.push(slot);
                returned[argument] += 1;
                bypasses
                    .extend(calls.iter().map(|&(call, first)| (call, result, first + argument)));
            }
        }
        let unused = entry.arguments(ir).zip(returned).filter(|(it, n)| it.uses(ir).count() == *n);
        gone.extend(unused.filter_map(|(argument, _)| -> Option<Slot> { free(argument.into()) }));
    }
    for (call, result, operand) in bypasses {
        bypass(ir, call, result, operand, &mut tables);
    }
    slots.remove(ir, gone, &[])
}

/// Each result for which every return gives the same argument of `entry`, with that argument.
fn forwarded(ir: &Ir, entry: Block) -> Vec<(usize, usize)> {
    let exits = entry.parent_region(ir).into_iter().flat_map(|body| body.exits(ir));
    let returns: Vec<Op> = exits
        .filter(|op| op.has(ir, Traits::TERMINATOR) && !op.has(ir, Traits::NO_RETURN))
        .collect();
    let values = returns.iter().take(1).flat_map(|first| first.operands(ir)).enumerate();
    let is_forwarded = |&(index, value): &(usize, Value)| {
        value.definition(ir) == Definition::Argument(entry)
            && returns.iter().all(|exit| exit.operands(ir).get(index) == Some(value))
    };
    values.filter(is_forwarded).map(|(index, value)| (index, value.index(ir))).collect()
}

/// Replaces a result of `call` by one of its operands. Most calls do not check types, so the two
/// may differ: TensorFlow's own ops take the operand all the same, and others get a cast.
fn bypass(ir: &mut Ir, call: Op, result: usize, operand: usize, tables: &mut SymbolTables) {
    let old = call.result_at(ir, result);
    let mut new = call.operand_at(ir, operand);
    let loc = call.loc(ir);
    let ty = old.ty(ir);
    if new.ty(ir) != ty {
        if tf_type::are_compatible(ir, new.ty(ir), ty) {
            let takes_new = |ir: &Ir, user: Use| {
                user.op.dialect_name(ir) == "tfl" || tf::takes_type(ir, user, new.ty(ir), tables)
            };
            ir.replace_uses_if(old, new, takes_new);
        }
        if old.is_used(ir) {
            new = tf::cast(&mut OpBuilder::before(ir, call), loc, new, ty);
        }
    }
    ir.replace_all_uses(old, new);
}
