//! Small jobs. Usage: `cargo bench --bench small`.
//!
//! Prints one `name value` line per measure: microseconds, the median of 200.

use std::hint::black_box;
use std::time::{Duration, Instant};

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::canonicalize;

const FUNCTION: &str = "func.func @f(%x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.addi %one, %one : i32
  %y = arith.muli %two, %x : i32
  return %y : i32
}";

fn report<T>(name: &str, work: impl Fn() -> T) {
    let time = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..200).map(time).collect();
    times.sort_unstable();
    println!("{name} {:.1}", times[times.len() / 2].as_secs_f64() * 1e6);
}

fn main() {
    report("context", || Context::new(dialects::standard()));
    let ctx = Context::new(dialects::standard());
    report("ir", || Ir::new(&ctx));
    report("function", || {
        let mut ir = Ir::new(&ctx);
        let module = ir.parse(FUNCTION).unwrap();
        canonicalize::run(&mut ir, module);
        module.display(&ir).to_string()
    });
}
