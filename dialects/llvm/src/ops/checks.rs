//! Helpers for the verifiers of the dialect.

use regionir::prelude::*;

/// Returns an error at `op` if the condition is false.
macro_rules! ensure {
    ($holds:expr, $op:expr, $ir:expr, $($problem:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($problem)*)));
        }
    };
}
pub(crate) use ensure;

/// Checks that the `actual` type of `what`, a part of `op`, is the `expected` one.
pub(crate) fn check_type(
    ir: &Ir,
    op: Op,
    what: impl std::fmt::Display,
    actual: Type,
    expected: Type,
) -> Result<()> {
    ensure!(
        actual == expected,
        op,
        ir,
        "needs '{}' as the type of {what}, but has '{}'",
        expected.display(ir),
        actual.display(ir)
    );
    Ok(())
}

/// Checks the `branch_weights` of a terminator. An empty list stands for none.
pub(super) fn check_weights(ir: &Ir, op: Op, weights: Option<Vec<i32>>) -> Result<()> {
    let Some(weights) = weights.filter(|weights| !weights.is_empty()) else { return Ok(()) };
    let count = op.successors(ir).len();
    ensure!(
        weights.len() == count,
        op,
        ir,
        "must have a weight for each of its {count} successors"
    );
    ensure!(
        weights.iter().any(|&weight| weight != 0),
        op,
        ir,
        "must have a weight that is not zero"
    );
    Ok(())
}

/// Checks that `op` is directly in a module, or in no op at all.
pub(super) fn check_module_level(ir: &Ir, op: Op) -> Result<()> {
    let is_module = |parent: Op| parent.has(ir, Traits::SYMBOL_TABLE | Traits::ISOLATED);
    ensure!(op.parent_op(ir).is_none_or(is_module), op, ir, "must be directly in a module");
    Ok(())
}

/// The error for a `user` whose reference to `name` does not lead to the `expected` kind of symbol.
pub(super) fn wrong_symbol(ir: &Ir, user: Op, name: Ident, expected: &str) -> Diagnostic {
    user.error(ir, format_args!("refers to @{}, which is not {expected}", name.display(ir)))
}
