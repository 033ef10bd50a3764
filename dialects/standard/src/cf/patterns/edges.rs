//! Reading and replacing the edges of branches.

use regionir::OpBuilder;
use regionir_ir::interfaces::Branch;
use regionir_ir::{Block, Ir, Op, Value};

use crate::cf::BranchOp;
use crate::rewrite::copy_discardable_attrs;

/// A successor, with the arguments that a branch passes to it.
pub(super) struct Edge {
    pub(super) target: Block,
    pub(super) arguments: Vec<Value>,
}

/// The edges out of a branch, in the order of its successors.
pub(super) fn edges(ir: &Ir, op: impl Into<Op>) -> Vec<Edge> {
    let op = op.into();
    let Some(branch) = op.interface::<dyn Branch>(ir) else { return Vec::new() };
    op.successors(ir)
        .zip(branch.successor_operands(ir))
        .map(|(target, range)| Edge { target, arguments: op.operands(ir).slice(range).to_vec() })
        .collect()
}

/// The branch and the successor index of the only edge into `block`. Returns `None` for a
/// self-loop.
pub(super) fn only_edge_into(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    let mut uses = block.uses(ir);
    let (branch, index) = uses.next()?;
    if uses.next().is_some() || branch.parent_block(ir) == Some(block) {
        return None;
    }
    Some((branch, index))
}

/// Copies the discardable attributes of `old`, such as loop annotations, to `new`, and erases
/// `old`.
pub(super) fn replace_branch(ir: &mut Ir, old: Op, new: Op) {
    copy_discardable_attrs(ir, old, new, |_, _| true);
    ir.erase_op(old);
}

/// Replaces `op` with a `cf.br` along `edge`.
pub(super) fn replace_with_jump(b: &mut OpBuilder<'_>, op: Op, edge: Edge) {
    let jump = b.create::<BranchOp>(op.loc(b), (edge.arguments, edge.target));
    replace_branch(b, op, *jump);
}
