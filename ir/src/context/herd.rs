//! The memory that a context's slices live in.

use std::sync::atomic::{AtomicUsize, Ordering};

/// A bump allocator for each thread, and a count of the bytes that they have taken from the heap.
#[derive(Default)]
pub(crate) struct Herd {
    allocators: bumpalo_herd::Herd,
    bytes: AtomicUsize,
}

impl Herd {
    pub(super) fn allocated_bytes(&self) -> usize {
        self.bytes.load(Ordering::Relaxed)
    }

    /// Counts heap memory that lives as long as the context.
    pub(crate) fn count_bytes(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// Copies a slice into the context.
pub(crate) fn keep<'a, T: Copy>(herd: &'a Herd, items: &[T]) -> &'a [T] {
    if items.is_empty() {
        return &[];
    }
    let allocator = herd.allocators.get();
    let before = allocator.as_bump().allocated_bytes();
    let kept = allocator.alloc_slice_copy(items);
    let growth = allocator.as_bump().allocated_bytes() - before;
    if growth > 0 {
        herd.count_bytes(growth);
    }
    kept
}
