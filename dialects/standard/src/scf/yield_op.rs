//! `scf.yield`.

use regionir::{Operand, op};

use super::{ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp};

/// Ends a region, and passes values to the enclosing op.
#[op(
    "scf.yield",
    pure,
    terminator,
    parent(ExecuteRegionOp, ForOp, IfOp, IndexSwitchOp, WhileOp),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct YieldOp {
    values: Vec<Operand>,
}
