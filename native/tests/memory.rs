//! Dropping an executable frees all that compiling took. This is a binary of its own, because it
//! replaces the allocator with one that counts, and reads the size of the whole process.

use regionir::prelude::*;

const PROGRAM: &str = "llvm.mlir.global internal thread_local @calls(0 : i64) : i64
llvm.mlir.global_dtors dtors = [@finish], priorities = [65535 : i32], data = [#llvm.zero]
llvm.func @finish() { llvm.return }
llvm.func @labs(i64) -> i64
llvm.func @f(%x: i64) -> i64 {
  %calls = llvm.mlir.addressof @calls : !llvm.ptr
  %0 = llvm.atomicrmw add %calls, %x monotonic : !llvm.ptr, i64
  %1 = llvm.sub %0, %x : i64
  %2 = llvm.call @labs(%1) : (i64) -> i64
  llvm.return %2 : i64
}";

/// The pages that the process has mapped, where the system tells.
fn mapped_pages() -> Option<u64> {
    std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()
}

#[test]
fn compiling_calling_and_dropping_keeps_nothing() {
    const ROUNDS: i64 = 300;
    let ctx = Context::new(regionir_llvm::dialect());
    let round = |x: i64| {
        let mut ir = Ir::new(&ctx);
        let module = ir.parse(PROGRAM).unwrap();
        let executable = regionir_native::compile(&ir, module).unwrap();
        let function = executable.function::<fn(i64) -> i64>("f").unwrap();
        // SAFETY: The function touches only its own global.
        assert_eq!(unsafe { function.call(x) }, x);
    };
    (0..20).for_each(round);

    let pages_before = mapped_pages();
    let counted = allocation_counter::measure(|| (0..ROUNDS).for_each(round));
    assert_eq!(counted.bytes_current, 0);
    // Each round maps two pages.
    assert!(mapped_pages() <= pages_before.map(|pages| pages + ROUNDS as u64 / 2));
}
