//! C's allocation functions, with a record of what a program has not freed.
//!
//! Generated programs leak, and a fuzzer runs millions of them in one process.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::c_void;

use crate::compiler::Compiler;

thread_local! {
    /// The live allocations of the program that runs on this thread.
    static LIVE: RefCell<HashSet<*mut c_void>> = RefCell::default();
}

/// `compiler`, with the functions of this file in place of the C library's. They are supplied as
/// data, because the width of their sizes differs between programs.
pub(super) fn supply(compiler: Compiler) -> Compiler {
    compiler
        .with_data("malloc", malloc as *const ())
        .with_data("calloc", calloc as *const ())
        .with_data("aligned_alloc", aligned_alloc as *const ())
        .with_data("realloc", realloc as *const ())
        .with_data("free", free as *const ())
}

/// Frees what the program on this thread has left.
///
/// # Safety
///
/// The program must have ended.
pub(super) unsafe fn free_all() {
    for pointer in LIVE.take() {
        // SAFETY: The C library allocated it, and the program did not free it.
        unsafe { libc::free(pointer) };
    }
}

fn record(pointer: *mut c_void) -> *mut c_void {
    LIVE.with_borrow_mut(|live| live.insert(pointer));
    pointer
}

extern "C" fn malloc(size: usize) -> *mut c_void {
    // SAFETY: Any size is allowed.
    record(unsafe { libc::malloc(size) })
}

extern "C" fn calloc(count: usize, size: usize) -> *mut c_void {
    // SAFETY: Any count and size are allowed.
    record(unsafe { libc::calloc(count, size) })
}

extern "C" fn aligned_alloc(alignment: usize, size: usize) -> *mut c_void {
    // SAFETY: A bad alignment or size gives null.
    record(unsafe { libc::aligned_alloc(alignment, size) })
}

unsafe extern "C" fn realloc(old: *mut c_void, size: usize) -> *mut c_void {
    // If this fails, `old` leaks, which is safe.
    LIVE.with_borrow_mut(|live| live.remove(&old));
    // SAFETY: The caller keeps the contract of C's `realloc`.
    record(unsafe { libc::realloc(old, size) })
}

unsafe extern "C" fn free(pointer: *mut c_void) {
    LIVE.with_borrow_mut(|live| live.remove(&pointer));
    // SAFETY: The caller keeps the contract of C's `free`.
    unsafe { libc::free(pointer) }
}
