//! Helpers for the patterns of binary ops.

use regionir::OpBuilder;
use regionir_ir::{Ir, Op, Value};

use crate::arith::matchers::{binary_operands, input_of};
use crate::arith::{ExtSIOp, ExtUIOp};

/// Swaps the operands if only the first is a constant, so that other patterns need to look for
/// constants only on the right.
pub(super) fn move_constant_right(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let Some((lhs, rhs)) = binary_operands(b, op) else { return false };
    if lhs.constant(b).is_none() || rhs.constant(b).is_some() {
        return false;
    }
    b.set_operands(op, &[rhs, lhs]);
    true
}

/// Two integers of one type, which are both sign-extended or both zero-extended.
pub(super) struct ExtendedOperands {
    pub(super) lhs: Value,
    pub(super) rhs: Value,
    pub(super) is_signed: bool,
}

impl ExtendedOperands {
    /// Matches `op(extsi(lhs), extsi(rhs))` and `op(extui(lhs), extui(rhs))`.
    pub(super) fn of(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        let (wide_lhs, wide_rhs) = binary_operands(ir, op)?;
        let is_signed = wide_lhs.defined_by::<ExtSIOp>(ir).is_some();
        let narrow = if is_signed { input_of::<ExtSIOp> } else { input_of::<ExtUIOp> };
        let lhs = narrow(ir, wide_lhs)?;
        let rhs = narrow(ir, wide_rhs)?;
        (lhs.ty(ir) == rhs.ty(ir)).then_some(Self { lhs, rhs, is_signed })
    }
}
