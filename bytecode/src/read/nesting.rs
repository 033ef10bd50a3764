//! Recursion on the input, which [`ParseOptions::max_nesting`] limits.

use regionir::ParseOptions;

use super::error::Error;

/// A new stack is started when fewer bytes than this are left of the current one.
const MIN_FREE_BYTES: usize = 128 << 10;
const NEW_STACK_BYTES: usize = 4 << 20;

/// Runs `work`, on a new stack if little of this one is left.
#[inline]
pub(super) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(MIN_FREE_BYTES, NEW_STACK_BYTES, work)
}

#[cold]
pub(super) fn too_deep(offset: usize, options: &ParseOptions) -> Error {
    let limit = options.max_nesting;
    Error::new(offset, format_args!("nesting is deeper than the limit of {limit} levels"))
}
