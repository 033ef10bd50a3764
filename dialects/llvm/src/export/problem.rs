//! Why an op cannot be exported.

use regionir::prelude::*;

/// A sentence without its location. The caller that knows the op adds that.
pub(super) struct Problem(pub(super) String);

pub(super) type Outcome<T = ()> = std::result::Result<T, Problem>;

/// The greatest alignment that LLVM has, in bytes.
pub(super) const MAX_ALIGNMENT: u64 = 1 << 32;

impl Problem {
    pub(super) fn at(self, ir: &Ir, op: Op) -> Diagnostic {
        op.error(ir, format_args!("cannot be exported: {}", self.0))
    }
}

/// Returns a [`Problem`], from the arguments of `format!`.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::export::problem::Problem(format!($($message)*)))
    };
}
pub(super) use refuse;

/// Returns a [`Problem`] if the condition is false.
macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            $crate::export::problem::refuse!($($message)*);
        }
    };
}
pub(super) use require;

/// `bytes`, if LLVM has that alignment. Zero stands for none.
pub(super) fn alignment(bytes: Option<i64>) -> Outcome<Option<u64>> {
    let Some(bytes) = bytes.filter(|&bytes| bytes != 0) else { return Ok(None) };
    let is_valid = (bytes as u64).is_power_of_two() && bytes as u64 <= MAX_ALIGNMENT;
    require!(is_valid, "the alignment {bytes} is not a power of two up to 2^32");
    Ok(Some(bytes as u64))
}
