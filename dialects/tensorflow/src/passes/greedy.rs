//! The greedy pattern driver, as TensorFlow runs it.

use std::collections::HashMap;

use regionir::prelude::*;
use regionir::transforms::fold::KeepsConstants;
use regionir::transforms::patterns::{self, GreedyOptions, Order, Patterns};
use regionir::transforms::simplify::Simplification;

/// Applies `patterns` bottom-up within `root`, and returns whether anything changed. Even with no
/// match it gathers constants, folds, and erases dead ops, but it removes no slots.
pub(crate) fn apply(ir: &mut Ir, root: impl Into<Op>, patterns: &Patterns<'_>) -> bool {
    let root = root.into();
    let revision = ir.revision();
    unify_constants(ir, root);
    let mut options = GreedyOptions::default();
    options.order = Order::BottomUp;
    options.simplification = Simplification::Disabled;
    patterns::apply_with(ir, root, patterns, options);
    ir.revision() != revision
}

/// Makes each constant a copy of the first with its value. TensorFlow merges constants that differ
/// in attributes such as `device`, which the general driver keeps apart.
fn unify_constants(ir: &mut Ir, root: Op) {
    let mut firsts = HashMap::new();
    let constants: Vec<Op> = root.walk(ir).filter(|op| op.has(ir, Traits::CONSTANT)).collect();
    for op in constants {
        let Some(value) = op.constant_value(ir) else { continue };
        if op == root || !op.operands(ir).is_empty() || op.results(ir).len() != 1 {
            continue;
        }
        let is_home = |&it: &Op| {
            it == root
                || it.might_have(ir, Traits::ISOLATED)
                || it.interface::<dyn KeepsConstants>(ir).is_some()
        };
        let regions =
            [op].into_iter().chain(op.ancestors(ir)).filter_map(|it| it.parent_region(ir));
        let home = { regions }.find(|region| region.parent_op(ir).is_some_and(|it| is_home(&it)));
        let key = (home, op.op_name(ir), value, op.result_at(ir, 0).ty(ir));
        let first = *firsts.entry(key).or_insert(op);
        if !first.attrs(ir).eq(op.attrs(ir)) {
            let copy = ir.clone_op(first);
            ir.move_op(copy, InsertionPoint::Before(op));
            ir.replace_op(op, copy);
        }
    }
}
