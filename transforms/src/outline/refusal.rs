//! The error with which the checks of outlining refuse code.

use regionir_ir::{Diagnostic, Ir, Op};

/// An error at `op` that says `why` it cannot be outlined.
pub(super) fn refusal(ir: &Ir, op: Op, why: &str) -> Diagnostic {
    op.error(ir, format!("cannot be outlined: {why}"))
}
