//! The latency of compiling, calling and dropping a small module, and the memory after many.

use std::fs;
use std::time::{Duration, Instant};

use regionir::prelude::*;

const ROUNDS: usize = 10_000;
/// The rounds after which the allocator and the C library have all the memory that they reuse.
const WARM_UP_ROUNDS: usize = 100;
const MAX_GROWTH_KIB: u64 = 1024;

/// Euclid's algorithm, with its variables in memory, as a simple front end leaves them.
const PROGRAM: &str = r#"llvm.func @gcd(%x: i64, %y: i64) -> i64 {
  %zero = llvm.mlir.zero : i64
  %one = llvm.mlir.constant(1) : i64
  %a = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %b = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %x, %a : i64, !llvm.ptr
  llvm.store %y, %b : i64, !llvm.ptr
  llvm.br ^test
^test:
  %0 = llvm.load %a : !llvm.ptr -> i64
  %1 = llvm.load %b : !llvm.ptr -> i64
  %2 = llvm.icmp "eq" %1, %zero : i64
  llvm.cond_br %2, ^done, ^step
^step:
  %3 = llvm.urem %0, %1 : i64
  llvm.store %1, %a : i64, !llvm.ptr
  llvm.store %3, %b : i64, !llvm.ptr
  llvm.br ^test
^done:
  llvm.return %0 : i64
}"#;

/// The resident memory of the process, where the system tells.
fn resident_kib() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    line.split_whitespace().next()?.parse().ok()
}

fn main() -> Result<()> {
    let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
    let module = ir.parse(PROGRAM)?;
    let round = |multiple: u64| {
        let start = Instant::now();
        let executable = regionir_native::compile(&ir, module)?;
        let gcd = executable.function::<fn(u64, u64) -> u64>("gcd")?;
        // SAFETY: The function only computes with integers, and never divides by zero.
        assert_eq!(unsafe { gcd.call(12 * multiple, 18 * multiple) }, 6 * multiple);
        drop(executable);
        Ok::<_, Diagnostic>(start.elapsed())
    };

    let first = round(1)?;
    let mut times = vec![Duration::MAX; ROUNDS];
    let mut memory_before = None;
    for (index, time) in times.iter_mut().enumerate() {
        if index == WARM_UP_ROUNDS {
            memory_before = resident_kib();
        }
        *time = round(index as u64)?;
    }
    let memory_after = resident_kib();

    times.sort_unstable();
    println!("compile, call and drop a module of {} ops, {ROUNDS} times", ir.op_count());
    println!(
        "first {first:.1?}, median {:.1?}, 99th percentile {:.1?}",
        times[ROUNDS / 2],
        times[ROUNDS * 99 / 100]
    );
    if let (Some(before), Some(after)) = (memory_before, memory_after) {
        println!("resident: {before} KiB after {WARM_UP_ROUNDS} rounds, {after} KiB after all");
        assert!(after <= before + MAX_GROWTH_KIB, "the memory grows");
    }
    Ok(())
}
