//! Pages of memory for code and data.

use std::ops::Range;

use region::{Allocation, Protection};

/// Pages that start as writable zeros, and are unmapped when this is dropped.
pub(super) struct Mapping(Allocation);

// SAFETY: The allocation is a range of addresses that any thread can unmap. Rust code reaches the
// memory only through `&mut self`.
unsafe impl Send for Mapping {}
// SAFETY: `&self` gives only the address.
unsafe impl Sync for Mapping {}

/// A mapping that is still being filled. No code has its address yet.
pub(super) struct Draft(Allocation);

impl Draft {
    pub(super) fn new(size: usize) -> region::Result<Self> {
        region::alloc(size.max(1), Protection::READ_WRITE).map(Self)
    }

    pub(super) fn address(&self) -> usize {
        self.0.as_ptr::<u8>().expose_provenance()
    }

    pub(super) fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: The whole allocation is initialized and writable until `finish` consumes `self`,
        // and nothing else refers to it.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr(), self.0.len()) }
    }

    /// Makes `code` executable, and both ranges read-only. Each must start at a page.
    pub(super) fn finish(
        mut self,
        code: Range<usize>,
        constants: Range<usize>,
    ) -> region::Result<Mapping> {
        flush_instruction_cache(&self.bytes()[code.clone()]);
        let ranges = [(code, Protection::READ_EXECUTE), (constants, Protection::READ)];
        for (range, protection) in ranges.into_iter().filter(|(range, _)| !range.is_empty()) {
            assert!(range.end <= self.0.len());
            let start = self.0.as_ptr::<u8>().wrapping_add(range.start);
            // SAFETY: The pages lie in the allocation, and no reference to them exists.
            unsafe { region::protect(start, range.len(), protection)? };
        }
        Ok(Mapping(self.0))
    }
}

impl Mapping {
    pub(super) fn address(&self) -> usize {
        self.0.as_ptr::<u8>().expose_provenance()
    }
}

/// Only x86 keeps its instruction cache in step with stores.
fn flush_instruction_cache(code: &[u8]) {
    if cfg!(not(target_arch = "x86_64")) {
        unsafe extern "C" {
            fn __clear_cache(start: *const u8, end: *const u8);
        }
        let Range { start, end } = code.as_ptr_range();
        // SAFETY: The compiler's runtime has this function, which only needs a mapped range.
        unsafe { __clear_cache(start, end) };
    }
}
