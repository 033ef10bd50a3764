//! Patterns on `llvm.br`, `llvm.cond_br` and `llvm.switch`.

use std::collections::HashSet;

use regionir::prelude::*;
use regionir::transforms::patterns::branches::{Edge, Jump, collapse_edges, edges, simplify_jump};

use crate::ops::{BrOp, CondBrOp, SwitchCase, SwitchOp};

impl Jump for BrOp {
    fn may_bypass(self, ir: &Ir) -> bool {
        self.loop_annotation(ir).is_none()
    }

    fn fold_known_branch(b: &mut OpBuilder<'_>, branch: Op) -> bool {
        if !branch.is::<CondBrOp>(b) && !branch.is::<SwitchOp>(b) {
            return false;
        }
        let known = [branch.operand_at(b, 0).constant(b)];
        let taken = branch.interface::<dyn Branch>(b).and_then(|branch| branch.taken(b, &known));
        let Some(index) = taken else { return false };
        let edge = edges(b, branch).swap_remove(index);
        replace_with_jump(b, branch, edge);
        true
    }
}

impl Canonicalize for BrOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        simplify_jump(b, *self)
    }
}

impl Canonicalize for CondBrOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        BrOp::fold_known_branch(b, **self)
            || merge_equal_edges(b, *self)
            || collapse_cond_br(b, *self)
    }
}

impl Canonicalize for SwitchOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        BrOp::fold_known_branch(b, **self)
            || collapse_switch(b, *self)
            || drop_redundant_cases(b, *self)
    }
}

/// Gives `new` the loop annotation and the discardable attributes of `old`, and erases `old`.
fn replace_branch(ir: &mut Ir, old: Op, new: Op) {
    if let Some(annotation) = old.cast::<CondBrOp>(ir).and_then(|old| old.loop_annotation(ir)) {
        ir.set_attr(new, "loop_annotation", annotation.attr());
    }
    for NamedAttr { name, value } in old.discardable_attrs(ir).to_vec() {
        let name = name.as_bytes(ir).to_vec();
        ir.set_discardable_attr(new, name, value);
    }
    ir.erase_op(old);
}

fn replace_with_jump(b: &mut OpBuilder<'_>, op: Op, edge: Edge) {
    let jump = b.create::<BrOp>(op.loc(b), (edge.arguments, edge.target));
    replace_branch(b, op, *jump);
}

fn merge_equal_edges(b: &mut OpBuilder<'_>, op: CondBrOp) -> bool {
    let are_equal = op.true_dest(b) == op.false_dest(b)
        && op.true_dest_operands(b).eq(op.false_dest_operands(b));
    if are_equal {
        let edge = edges(b, op).swap_remove(0);
        replace_with_jump(b, *op, edge);
    }
    are_equal
}

/// Redirects `op` past blocks that hold only an `llvm.br`.
fn collapse_cond_br(b: &mut OpBuilder<'_>, op: CondBrOp) -> bool {
    let Some(edges) = collapse_edges::<BrOp>(b, op) else { return false };
    let [if_true, if_false] = &edges[..] else { unreachable!("'llvm.cond_br' has two successors") };
    let args =
        (op.condition(b), &if_true.arguments, &if_false.arguments, if_true.target, if_false.target);
    let new = b.create::<CondBrOp>(op.loc(b), args);
    if let Some(weights) = op.branch_weights(b) {
        b.set_property(new, CondBrOp::BRANCH_WEIGHTS, weights);
    }
    replace_branch(b, *op, *new);
    true
}

fn replace_switch(
    b: &mut OpBuilder<'_>,
    op: SwitchOp,
    default: Edge,
    cases: &[SwitchCase],
    weights: Option<Vec<i32>>,
) {
    let new =
        b.create::<SwitchOp>(op.loc(b), (op.value(b), default.target, default.arguments, cases));
    if let Some(weights) = weights {
        b.set_property(new, SwitchOp::BRANCH_WEIGHTS, weights);
    }
    replace_branch(b, *op, *new);
}

/// Redirects `op` past blocks that hold only an `llvm.br`.
fn collapse_switch(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let Some(mut edges) = collapse_edges::<BrOp>(b, op) else { return false };
    let default = edges.remove(0);
    let redirect = |(case, edge): (SwitchCase, Edge)| SwitchCase {
        value: case.value,
        destination: edge.target,
        operands: edge.arguments,
    };
    let cases: Vec<SwitchCase> = op.cases(b).zip(edges).map(redirect).collect();
    replace_switch(b, op, default, &cases, op.branch_weights(b));
    true
}

/// Drops each case that repeats an earlier value, or has the same edge as the default.
fn drop_redundant_cases(b: &mut OpBuilder<'_>, op: SwitchOp) -> bool {
    let default =
        Edge { target: op.default_destination(b), arguments: op.default_operands(b).to_vec() };
    let old_weights = op.branch_weights(b).unwrap_or_default();
    let mut weights: Vec<i32> = old_weights.iter().copied().take(1).collect();
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    for (index, case) in op.cases(b).enumerate() {
        let weight = old_weights.get(index + 1).copied();
        let is_like_default =
            case.destination == default.target && case.operands == default.arguments;
        if seen.insert(case.value.clone()) && !is_like_default {
            kept.push(case);
            weights.extend(weight);
        } else if let Some(weight) = weight {
            weights[0] = weights[0].saturating_add(weight);
        }
    }
    if kept.len() == op.case_destinations(b).len() {
        return false;
    }
    replace_switch(b, op, default, &kept, (!weights.is_empty()).then_some(weights));
    true
}
