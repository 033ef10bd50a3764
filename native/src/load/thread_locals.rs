//! Thread-local globals of a module in memory. Each thread gets a copy of all of them when it first
//! uses one. The copies live as long as the module, so that exit handlers can still use them.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

/// Numbers threads and tables, from 1. No number is reused.
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static THREAD: u64 = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
    /// The table that this thread used last, and the address of its copy of that table's globals.
    static LAST_USED: Cell<(u64, usize)> = const { Cell::new((0, 0)) };
}

pub(super) struct ThreadLocals {
    number: u64,
    /// The addresses of the initial values, which are read-only.
    initial: Range<usize>,
    alignment: usize,
    /// By thread: the memory, which only compiled code touches, and the aligned address in it.
    copies: Mutex<HashMap<u64, (Vec<u8>, usize)>>,
}

impl ThreadLocals {
    pub(super) fn new(initial: Range<usize>, alignment: usize) -> Self {
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        Self { number, initial, alignment, copies: Mutex::default() }
    }

    /// The address of this thread's copy of the global whose initial value is at `initial`.
    ///
    /// # Safety
    ///
    /// The initial values must still be mapped.
    pub(super) unsafe extern "C" fn address(&self, initial: usize) -> usize {
        if LAST_USED.get().0 != self.number {
            let mut copies = self.copies.lock().unwrap_or_else(PoisonError::into_inner);
            let (_, start) = copies.entry(THREAD.with(|&thread| thread)).or_insert_with(|| {
                let source = std::ptr::with_exposed_provenance(self.initial.start);
                // SAFETY: The caller promises that the range is mapped, and nothing writes to it.
                let values = unsafe { std::slice::from_raw_parts(source, self.initial.len()) };
                let mut memory = vec![0_u8; values.len() + self.alignment];
                let skipped = memory.as_ptr().addr().wrapping_neg() % self.alignment;
                memory[skipped..][..values.len()].copy_from_slice(values);
                let start = memory.as_mut_ptr().expose_provenance() + skipped;
                (memory, start)
            });
            LAST_USED.set((self.number, *start));
        }
        LAST_USED.get().1.wrapping_add(initial.wrapping_sub(self.initial.start))
    }
}
