//! Helpers for the verifiers of these dialects.

use regionir_ir::{Ir, Op, Result, Type, Values};

/// Returns an error at `op` if the condition is false.
macro_rules! ensure {
    ($holds:expr, $op:expr, $ir:expr, $($problem:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($problem)*)));
        }
    };
}
pub(crate) use ensure;

/// Checks that `values` have the `expected` types. Each list is paired with its name for the error,
/// which is reported at `op`.
pub(crate) fn check_types(
    ir: &Ir,
    op: impl Into<Op>,
    (values_name, values): (&str, Values<'_>),
    (expected_name, expected): (&str, &[Type]),
) -> Result<()> {
    let op = op.into();
    let count = values.len();
    let expected_count = expected.len();
    let plural = if count == 1 { "" } else { "s" };
    ensure!(
        count == expected_count,
        op,
        ir,
        "has {count} value{plural} as {values_name}, but needs {expected_count} for {expected_name}"
    );

    for (index, (actual, &expected)) in values.types(ir).zip(expected).enumerate() {
        ensure!(
            actual == expected,
            op,
            ir,
            "has '{}' as #{index} of {values_name}, but '{}' among {expected_name}",
            actual.display(ir),
            expected.display(ir)
        );
    }
    Ok(())
}
