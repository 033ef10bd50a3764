//! Removing the arguments that a private function ignores or only returns.

use regionir::prelude::*;
use regionir::transforms::analysis::CallGraph;
use regionir::transforms::graph;
use regionir::transforms::slots::{Position, Slot, Slots};

use crate::{tf, tf_type};

/// `tf-remove-unused-arguments`: removes from each private function within `root` the results that
/// always return one argument, and the arguments that nothing else uses. The calls are updated too.
/// Returns whether anything changed.
///
/// A function stays as it is if anything but a call refers to it. The pass makes one sweep, so an
/// argument that is only passed to another call stays.
/// [`dead_values`](regionir::transforms::prune::dead_values) removes those too.
#[doc(alias = "tf-remove-unused-arguments")]
pub fn remove_unused_arguments(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    graph::preserve_edges(ir, root, |ir| remove_within(ir, root))
}

fn remove_within(ir: &mut Ir, root: Op) -> bool {
    let slots = Slots::within(ir, root);
    let graph = CallGraph::new(ir, root);
    let mut plan = Plan::default();
    for function in graph.functions() {
        plan.add_function(ir, function, graph.call_sites(function), &slots);
    }
    if plan.removed.is_empty() {
        return false;
    }

    let mut tables = SymbolTables::new();
    for bypass in plan.bypasses {
        bypass.apply(ir, &mut tables);
    }
    slots.remove(ir, plan.removed, &[]).expect("the slots are unused and not pinned");
    true
}

#[derive(Default)]
struct Plan {
    removed: Vec<Slot>,
    bypasses: Vec<Bypass>,
}

impl Plan {
    fn add_function(&mut self, ir: &Ir, function: Op, call_sites: &[Op], slots: &Slots) {
        let body = function.interface::<dyn Function>(ir).map(|function| function.body(ir));
        let Some(entry) = body.and_then(|body| body.entry(ir)) else { return };
        // Each call, with the index of its first argument.
        let mut calls = Vec::new();
        for &site in call_sites {
            // The function of a branch or a loop stays as it is.
            let Some(call) = site.interface::<dyn Call>(ir) else { return };
            calls.push((site, call.argument_range(ir).start));
        }
        let removable =
            |position: Position| slots.get(position).filter(|&slot| !slots.is_pinned(slot));

        // For each argument, how many of the removed results return it.
        let mut times_returned = vec![0; entry.arguments(ir).len()];
        for (result, argument) in returned_arguments(ir, entry) {
            let Some(slot) = removable(Position::Output(function, result)) else { continue };
            if calls.iter().all(|&(call, first)| first + argument < call.operands(ir).len()) {
                self.removed.push(slot);
                times_returned[argument] += 1;
                for &(call, first) in &calls {
                    self.bypasses.push(Bypass { call, result, operand: first + argument });
                }
            }
        }
        for (argument, count) in entry.arguments(ir).zip(times_returned) {
            if argument.uses(ir).count() == count {
                self.removed.extend(removable(argument.into()));
            }
        }
    }
}

/// The index of each result for which every return gives the same argument of `entry`, and the
/// index of that argument.
fn returned_arguments(ir: &Ir, entry: Block) -> Vec<(usize, usize)> {
    let exits = entry.parent_region(ir).into_iter().flat_map(|body| body.exits(ir));
    let returns: Vec<Op> = exits
        .filter(|op| op.has(ir, Traits::TERMINATOR) && !op.has(ir, Traits::NO_RETURN))
        .collect();
    let Some(first) = returns.first() else { return Vec::new() };
    let mut found = Vec::new();
    for (result, value) in first.operands(ir).enumerate() {
        if value.definition(ir) == Definition::Argument(entry)
            && returns.iter().all(|exit| exit.operands(ir).get(result) == Some(value))
        {
            found.push((result, value.index(ir)));
        }
    }
    found
}

/// A result of a call that one of its operands replaces. Both are given by index.
struct Bypass {
    call: Op,
    result: usize,
    operand: usize,
}

impl Bypass {
    /// Replaces the result. Most calls do not check types, so the operand's may differ. Users in
    /// `tf` and `tfl` take the operand if they can, and other users get a cast.
    fn apply(self, ir: &mut Ir, tables: &mut SymbolTables) {
        let old = self.call.result_at(ir, self.result);
        let mut new = self.call.operand_at(ir, self.operand);
        let loc = self.call.loc(ir);
        let ty = old.ty(ir);
        if new.ty(ir) != ty {
            if tf_type::are_compatible(ir, new.ty(ir), ty) {
                let takes_new = |ir: &Ir, user: Use| {
                    user.op.dialect_name(ir) == "tfl"
                        || tf::takes_type(ir, user, new.ty(ir), tables)
                };
                ir.replace_uses_if(old, new, takes_new);
            }
            if old.is_used(ir) {
                new = tf::cast(&mut OpBuilder::before(ir, self.call), loc, new, ty);
            }
        }
        ir.replace_all_uses(old, new);
    }
}
