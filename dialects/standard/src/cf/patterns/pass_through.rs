//! Redirecting edges past *pass-through blocks*, which hold nothing but a `cf.br`.

use regionir_ir::{Block, HandleSet, Ir, Op, Value};

use super::edges::{Edge, edges};
use crate::cf::BranchOp;

/// The edges out of `op`, redirected past pass-through blocks. Returns `None` if no edge changes.
pub(super) fn collapse_edges(ir: &mut Ir, op: Op) -> Option<Vec<Edge>> {
    if op.successors(ir).all(|block| pass_through_branch(ir, block).is_none()) {
        return None;
    }
    let mut edges = edges(ir, op);
    let mut changed = false;
    for edge in &mut edges {
        changed |= collapse_edge(ir, edge);
    }
    changed.then_some(edges)
}

/// Points `branch` along `edge`.
pub(super) fn redirect(ir: &mut Ir, branch: BranchOp, edge: &Edge) {
    ir.set_successor(branch, 0, edge.target);
    ir.set_operands(branch, &edge.arguments);
}

/// The `cf.br` of `block`, if `block` can be bypassed: the branch is its only op and the only user
/// of its arguments. A self-loop or a branch with a loop annotation cannot be bypassed.
fn pass_through_branch(ir: &Ir, block: Block) -> Option<BranchOp> {
    let branch = block.first_op(ir)?.cast::<BranchOp>(ir)?;
    let has_attr = |name| branch.attr(ir, name).is_some();
    if branch.target(ir) == block || has_attr("llvm.loop_annotation") || has_attr("loop_annotation")
    {
        return None;
    }
    let mut users = block.arguments(ir).flat_map(|argument| argument.users(ir));
    users.all(|user| user == *branch).then_some(branch)
}

/// `edge` extended through `branch`, which is the only op in `edge.target`.
fn follow(ir: &Ir, edge: &Edge, branch: BranchOp) -> Edge {
    let substitute = |value: Value| {
        let is_argument = value.parent_block(ir) == Some(edge.target);
        if is_argument { edge.arguments[value.index(ir)] } else { value }
    };
    Edge { target: branch.target(ir), arguments: branch.arguments(ir).map(substitute).collect() }
}

/// Redirects `edge` past a chain of pass-through blocks, and returns whether that changed anything.
///
/// Every block of the chain is redirected to the chain's end too (path compression), so no chain is
/// followed twice. A cycle is first replaced with an equivalent self-loop.
fn collapse_edge(ir: &mut Ir, edge: &mut Edge) -> bool {
    let mut chain = HandleSet::new();
    let mut block = edge.target;
    while let Some(branch) = pass_through_branch(ir, block) {
        if !chain.insert(branch) {
            let self_loop = Edge { target: block, arguments: block.arguments(ir).to_vec() };
            redirect(ir, branch, &self_loop);
            // No cycle is left, so this recurses no further.
            collapse_edge(ir, edge);
            return true;
        }
        block = branch.target(ir);
    }

    let Some(mut next) = chain.pop() else { return false };
    while let Some(branch) = chain.pop() {
        let own_edge = Edge { target: branch.target(ir), arguments: branch.arguments(ir).to_vec() };
        let collapsed = follow(ir, &own_edge, next);
        redirect(ir, branch, &collapsed);
        next = branch;
    }
    *edge = follow(ir, edge, next);
    true
}
