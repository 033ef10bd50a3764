//! Branches whose successor is known, from a constant or from the edge into their block.

use regionir::OpBuilder;
use regionir_ir::interfaces::Branch;
use regionir_ir::{Attr, Ir, Op, Value};
use regionir_transforms::patterns::branches::{edges, only_edge_into};

use super::edges::replace_with_jump;
use crate::cf::{BranchOp, CondBranchOp, SwitchOp};

/// A `cf.cond_br` or `cf.switch` whose successor is known becomes a `cf.br`.
pub(super) fn fold_known_branch(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    if op.is::<BranchOp>(b) {
        return false;
    }
    let Some(index) = known_successor(b, op) else { return false };
    let edge = edges(b, op).swap_remove(index);
    replace_with_jump(b, op, edge);
    true
}

/// The index of the successor that `op` is certain to take, if it is a branch of this dialect.
pub(super) fn known_successor(ir: &Ir, op: Op) -> Option<usize> {
    if op.is::<BranchOp>(ir) {
        Some(0)
    } else if let Some(branch) = op.cast::<CondBranchOp>(ir) {
        branch.taken(ir, &[known_value(ir, branch.condition(ir), op)])
    } else {
        let switch = op.cast::<SwitchOp>(ir)?;
        switch.taken(ir, &[known_value(ir, switch.flag(ir), op)])
    }
}

/// The constant that `value` has at `user`, if known. It is known if `value` is a constant, or if
/// the only edge into the block of `user` is taken for just one value of it.
fn known_value(ir: &Ir, value: Value, user: Op) -> Option<Attr> {
    if let Some(constant) = value.constant(ir) {
        return Some(constant);
    }
    let (previous, index) = only_edge_into(ir, user.parent_block(ir)?)?;
    if let Some(branch) = previous.cast::<CondBranchOp>(ir)
        && branch.condition(ir) == value
    {
        // The true target is the first successor.
        Some(ir.bool_attr(index == 0))
    } else if let Some(switch) = previous.cast::<SwitchOp>(ir)
        && switch.flag(ir) == value
    {
        // The default is the first successor, and the cases follow it.
        switch.case_value(ir, index.checked_sub(1)?)
    } else {
        None
    }
}
