//! Recursion that does not overflow the stack.

/// A new stack is started when fewer bytes than this are left of the current one.
const MIN_FREE_BYTES: usize = 128 << 10;
const NEW_STACK_BYTES: usize = 4 << 20;

/// Runs `work`, on a new stack if little of this one is left.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(MIN_FREE_BYTES, NEW_STACK_BYTES, work)
}
