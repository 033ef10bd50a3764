//! The checks that the parsers, verifiers and passes of this crate share.

use regionir::prelude::*;

/// The most results that a count in an op's custom form may declare.
pub(crate) const MAX_RESULTS: usize = 1 << 16;

/// Checks that the regions of `op` end in the right terminators. As a `verify` hook it runs before
/// the terminators are verified, so the error is reported at `op`.
pub(crate) fn check_terminators(op: impl Into<Op>, ir: &Ir) -> Result<()> {
    op.into().verify_terminators(ir)
}

/// The input and result types of the function that `user` refers to as `name`. It is an error if
/// there is no such function.
pub(crate) fn signature_of<'a>(
    ir: &'a Ir,
    user: Op,
    name: Attr,
    tables: &mut SymbolTables,
) -> Result<(&'a [Type], &'a [Type])> {
    let function = tables.resolve(ir, user, name).and_then(|op| op.interface::<dyn Function>(ir));
    function.and_then(|function| function.function_type(ir).signature(ir)).ok_or_else(|| {
        user.error(ir, format_args!("refers to an undefined function: {}", name.display(ir)))
    })
}

/// Returns an error at `op` unless the condition holds.
macro_rules! ensure {
    ($holds:expr, $op:expr, $ir:expr, $($problem:tt)*) => {
        if !$holds {
            return Err($op.error($ir, format_args!($($problem)*)));
        }
    };
}
pub(crate) use ensure;
