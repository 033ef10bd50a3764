//! Patterns on `cf.assert`, `cf.br` and `cf.cond_br`.

use regionir::OpBuilder;
use regionir_ir::{Ir, Op};
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::patterns::branches::{
    Edge, Jump, collapse_edges, only_edge_into, simplify_jump,
};

use super::edges::{replace_branch, replace_with_jump};
use super::known_successor::fold_known_branch;
use crate::arith::conditions::{substitute_condition, users_among};
use crate::arith::{self, SelectOp};
use crate::cf::{AssertOp, BranchOp, CondBranchOp};

impl Canonicalize for AssertOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        erase_true_assert(b, *self)
    }
}

impl Canonicalize for BranchOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        simplify_jump(b, *self)
    }
}

impl Jump for BranchOp {
    fn may_bypass(self, ir: &Ir) -> bool {
        self.attr(ir, "llvm.loop_annotation").is_none()
            && self.attr(ir, "loop_annotation").is_none()
    }

    fn fold_known_branch(b: &mut OpBuilder<'_>, branch: Op) -> bool {
        fold_known_branch(b, branch)
    }
}

impl Canonicalize for CondBranchOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        fold_known_branch(b, *self)
            || collapse_cond_branch(b, *self)
            || merge_identical_successors(b, *self)
            || propagate_condition(b, *self)
    }
}

fn erase_true_assert(b: &mut OpBuilder<'_>, op: AssertOp) -> bool {
    let condition = op.condition(b).constant(b).and_then(|constant| constant.as_bool(b));
    if condition != Some(true) {
        return false;
    }
    b.erase_op(op);
    true
}

/// Redirects a `cf.cond_br` past blocks that hold only a `cf.br`.
fn collapse_cond_branch(b: &mut OpBuilder<'_>, op: CondBranchOp) -> bool {
    let Some(edges) = collapse_edges::<BranchOp>(b, *op) else { return false };
    let [if_true, if_false] = &edges[..] else { unreachable!("'cf.cond_br' has two successors") };

    let args =
        (op.condition(b), &if_true.arguments, &if_false.arguments, if_true.target, if_false.target);
    let replacement = b.create::<CondBranchOp>(op.loc(b), args);
    if let Some(weights) = op.weights(b) {
        b.set_property(replacement, CondBranchOp::WEIGHTS, weights);
    }
    replace_branch(b, *op, *replacement);
    true
}

/// Two edges to one block become a `cf.br`. If their arguments differ, this needs `arith.select`s,
/// and is done only if the block has no other predecessor.
fn merge_identical_successors(b: &mut OpBuilder<'_>, op: CondBranchOp) -> bool {
    let target = op.true_target(b);
    if target != op.false_target(b) {
        return false;
    }
    let true_arguments = op.true_arguments(b).to_vec();
    let false_arguments = op.false_arguments(b).to_vec();
    let may_select = target.uses(b).all(|(branch, _)| branch == *op) && arith::is_registered(b);
    if true_arguments != false_arguments && !may_select {
        return false;
    }

    let mut arguments = Vec::new();
    for (if_true, if_false) in true_arguments.into_iter().zip(false_arguments) {
        if if_true == if_false {
            arguments.push(if_true);
        } else {
            let select = b.create::<SelectOp>(op.loc(b), (op.condition(b), if_true, if_false));
            arguments.push(select.result(b));
        }
    }
    replace_with_jump(b, *op, Edge { target, arguments });
    true
}

/// Replaces the condition with a constant in each successor that has no other incoming edge.
fn propagate_condition(b: &mut OpBuilder<'_>, op: CondBranchOp) -> bool {
    let condition = op.condition(b);
    if condition.has_one_use(b) {
        return false;
    }
    for (block, value) in [(op.true_target(b), true), (op.false_target(b), false)] {
        if only_edge_into(b, block).is_none() || condition.parent_block(b) == Some(block) {
            continue;
        }
        let is_in_block = |user: Op| user.parent_block(b) == Some(block);
        let users = users_among(b, condition, block.ops(b), is_in_block);
        if substitute_condition(b, &users, condition, value) {
            return true;
        }
    }
    false
}
