//! The types of the edges that carry no data, and the rule that controls follow data operands.

use regionir::prelude::*;

use crate::checks::ensure;

/// An edge that orders two ops and carries no data.
#[derive(DialectType, Clone, Copy, Debug, PartialEq, Eq)]
#[dialect_type("tf_executor.control")]
pub struct ControlType;

/// The token that ties a [`NextIterationSourceOp`](super::NextIterationSourceOp) to its
/// [`NextIterationSinkOp`](super::NextIterationSinkOp).
#[derive(DialectType, Clone, Copy, Debug, PartialEq, Eq)]
#[dialect_type("tf_executor.token")]
pub struct TokenType;

/// The operands of `op` before the first control.
pub(super) fn data_operands(ir: &Ir, op: Op) -> Values<'_> {
    let count = op.operand_types(ir).take_while(|&ty| !ControlType::accepts(ir, ty)).count();
    op.operands(ir).slice(..count)
}

/// Checks that no data operand of `op` follows a control.
pub(super) fn check_controls_last(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    let op = op.into();
    let mut rest = op.operand_types(ir).skip(data_operands(ir, op).len());
    let are_controls = rest.all(|ty| ControlType::accepts(ir, ty));
    ensure!(are_controls, op, ir, "found non-control operand after a control operand");
    Ok(())
}
