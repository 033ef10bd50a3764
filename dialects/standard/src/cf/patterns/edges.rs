//! Replacing branches.

use regionir::OpBuilder;
use regionir_ir::{Ir, Op};
use regionir_transforms::patterns::branches::Edge;

use crate::cf::BranchOp;
use crate::rewrite::copy_discardable_attrs;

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
