//! The limits on what a file may ask for: how deep it nests, and how much it expands.

use regionir::ParseOptions;

use super::error::{Error, Result};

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

/// A file may expand to this many items, and to [`ITEMS_PER_FILE_BYTE`] more for each of its bytes.
const MIN_ITEMS: u64 = 1 << 20;
const ITEMS_PER_FILE_BYTE: u64 = 64;

/// Bounds the work that the bytes of the file do not pay for.
///
/// A reference to a large entry takes a few bytes. If the reader copies or scans the entry for each
/// reference, a file of n bytes could take n² time or memory. Such work is counted here, in items.
pub(super) struct ExpansionBudget {
    items_left: u64,
}

impl ExpansionBudget {
    pub(super) fn new(file_len: usize) -> Self {
        let for_bytes = (file_len as u64).saturating_mul(ITEMS_PER_FILE_BYTE);
        Self { items_left: for_bytes.saturating_add(MIN_ITEMS) }
    }

    /// Counts work on this many `items`, for what is stored at `offset`.
    pub(super) fn spend(&mut self, items: u64, offset: usize) -> Result<()> {
        let too_much = || Error::new(offset, "the file expands to too many items for its size");
        self.items_left = self.items_left.checked_sub(items).ok_or_else(too_much)?;
        Ok(())
    }
}
