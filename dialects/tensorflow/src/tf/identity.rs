//! The ops that only pass their operands on.

use regionir::prelude::*;

/// Whether each result of `op` is its operand at the same index, perhaps with another type.
pub(crate) fn is_identity(ir: &Ir, op: Op) -> bool {
    matches!(op.name(ir), "tf.Identity" | "tf.IdentityN")
}
