//! Building a plain op allocates nothing. It counts with its own allocator, so it is its own binary.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use regionir::prelude::*;
use regionir_toy::{AddOp, ConstOp, YieldOp};

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn only_the_growth_of_the_arenas_allocates() {
    let mut ir = Ir::new(&Context::new(regionir_toy::dialect()));
    let loc = ir.unknown_loc();
    let block = ir.create_block(loc, &[]);
    let b = &mut OpBuilder::at_end(&mut ir, block);
    let mut value = b.create::<ConstOp>(loc, b.int_attr(b.int_type(64), 1)).result(b);
    let before = ALLOCATIONS.get();
    for _ in 0..10_000 {
        value = b.create::<AddOp>(loc, (value, value)).sum(b);
        b.create::<YieldOp>(loc, [value, value]);
    }
    let count = ALLOCATIONS.get() - before;
    assert!((1..100).contains(&count), "{count} allocations for 20,000 ops");
}
