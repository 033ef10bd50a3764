#![no_main]

use std::cell::RefCell;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use regionir::{Context, dialects};

/// Making a context takes longer than reading most inputs, so one is kept until it is this large.
const MAX_CONTEXT_BYTES: usize = 16 << 20;

thread_local! {
    static CONTEXT: RefCell<Context> =
        RefCell::new(Context::new(dialects::standard().with(regionir_llvm::dialect())));
}

fuzz_target!(|bytes: &[u8]| {
    CONTEXT.with_borrow_mut(|ctx| {
        if ctx.allocated_bytes() > MAX_CONTEXT_BYTES {
            *ctx = ctx.fresh();
        }
        regionir_bytecode::fuzz::reader(ctx, bytes);
    });
});

// A file that changes its length seldom gets past the lengths of its sections. So most mutations
// stay within a few bytes, and move nothing else.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let seed = seed as usize;
    if size == 0 || seed.is_multiple_of(8) {
        return fuzzer_mutate(data, size, max_size);
    }
    let start = (seed >> 8) % size;
    let len = (1 + (seed >> 3) % 8).min(size - start);
    fuzzer_mutate(&mut data[start..start + len], len, len);
    size.min(max_size)
});
