//! The regionir side of the core benchmark; `peers/mlir.cpp` does the same work in MLIR.
//! Usage: `cargo bench --bench core [FUNCS [OPS]]`.
//!
//! Prints one `name value` line per measure, best of three:
//! nanoseconds per op, and for `bytes` heap bytes per op, spare capacity included.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::Instant;

use regionir::dialects::{self, arith, func};
use regionir::prelude::*;

fn build(ir: &mut Ir, ctx: &Context, funcs: usize, ops: usize) -> ModuleOp {
    let int = ctx.int_type(64);
    let loc = ctx.unknown_loc();
    let mut b = OpBuilder::new(ir);
    let module = b.create::<ModuleOp>(loc, ());
    b.set_insertion_point_to_end(module.body(&b));
    let mut values = Vec::new();
    for f in 0..funcs {
        let name = format!("f{f}");
        let ty = ctx.function_type(&[int, int], &[int]);
        let function = b.create::<func::FuncOp>(loc, (name.as_str(), ty));
        b.build_block(function.body(&b), loc, &[int, int], |b, args| {
            values.clear();
            values.extend_from_slice(args);
            for k in 0..ops {
                let n = values.len();
                values.push(if k % 8 == 0 {
                    b.create::<arith::ConstantOp>(loc, ctx.int_attr(int, k as i64)).result(b)
                } else {
                    b.create::<arith::AddIOp>(loc, (values[n - 1], values[n - 3])).result(b)
                });
            }
            b.create::<func::ReturnOp>(loc, [values[values.len() - 1]]);
        });
    }
    module
}

fn erase_every_second_add(ir: &mut Ir, module: ModuleOp) {
    let mut walker = module.walker();
    let mut seen = 0;
    while let Some(op) = walker.next(ir) {
        let Some(add) = op.cast::<arith::AddIOp>(ir) else { continue };
        if seen % 2 == 0 {
            ir.replace_all_uses(add.result(ir), add.lhs(ir));
            ir.erase_op(add);
        }
        seen += 1;
    }
}

/// Heap bytes in use, read from glibc as the MLIR side reads them.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn heap_bytes() -> Option<usize> {
    // SAFETY: `mallinfo2` takes no arguments and only reads the allocator's counters.
    let info = unsafe { libc::mallinfo2() };
    Some(info.uordblks + info.hblkhd)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn heap_bytes() -> Option<usize> {
    None
}

struct Best {
    ops: f64,
    per_op: BTreeMap<&'static str, f64>,
}

impl Best {
    fn record(&mut self, name: &'static str, total: f64) {
        let best = self.per_op.entry(name).or_insert(f64::INFINITY);
        *best = best.min(total / self.ops);
    }

    fn time<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(work());
        self.record(name, start.elapsed().as_nanos() as f64);
        result
    }
}

fn main() {
    let mut sizes = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let mut size = || sizes.next().map_or(1000, |arg| arg.parse().expect("a count"));
    let (funcs, ops): (usize, usize) = (size(), size());
    let mut best = Best { ops: (funcs * ops) as f64, per_op: BTreeMap::new() };
    for _ in 0..3 {
        let ctx = Context::new(dialects::standard());
        let mut ir = Ir::new(&ctx);
        let before = heap_bytes();
        let module = best.time("build", || build(&mut ir, &ctx, funcs, ops));
        if let Some((after, before)) = heap_bytes().zip(before) {
            best.record("bytes", (after - before) as f64);
        }
        best.time("walk", || module.walk(&ir).map(|op| op.operands(&ir).len()).sum::<usize>());
        best.time("verify", || module.verify(&ir)).unwrap();
        let copy = best.time("clone", || ir.clone_op(module));
        let text = best.time("print", || module.display(&ir).to_string());
        let parsed = best.time("parse", || ir.parse(&text)).unwrap();
        assert_eq!(parsed.walk(&ir).count(), 1 + funcs * (ops + 2));
        assert_eq!(copy.walk(&ir).count(), 1 + funcs * (ops + 2));
        best.time("rewrite", || erase_every_second_add(&mut ir, module));
        best.time("erase", || ir.erase_op(copy));
        module.verify(&ir).unwrap();
    }
    for (name, value) in best.per_op {
        println!("{name} {value:.1}");
    }
}
