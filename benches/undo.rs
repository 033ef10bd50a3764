//! What transactions cost. Usage: `cargo bench --bench undo [FILE]`.
//!
//! Prints one `name value` line per measure: milliseconds of processor time, the best of five.
//!
//! - `attempts-N`: 10,000 rewrites that are each rolled back, in a function of N ops.
//! - `PASS` and `PASS-unjournaled`: a pass on `FILE`, with and without the means to roll it back.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use regionir::dialects::{self, arith};
use regionir::prelude::*;
use regionir::transforms::pass::{self, PassManager};

const ATTEMPTS: usize = 10_000;
const PASSES: [&str; 6] =
    ["cse", "canonicalize", "sccp", "inline", "convert-scf-to-cf", "remove-dead-values"];

/// Times `work` on a fresh copy of `ir`.
fn report(name: &str, ir: &Ir, work: impl Fn(&mut Ir)) {
    let time = |_| {
        let mut copy = ir.clone();
        // A copy has no spare room, and its first edit must not pay for moving all of it.
        let spare = copy.parse("%x = arith.constant 0 : i8  %y = arith.addi %x, %x : i8").unwrap();
        copy.erase_op(spare);
        let start = ThreadTime::now();
        work(black_box(&mut copy));
        start.elapsed()
    };
    let best: Duration = (0..5).map(time).min().unwrap_or_default();
    println!("{name} {:.2}", best.as_secs_f64() * 1e3);
}

/// Replaces adds all over a function of `size` ops with two other ops, and takes that back.
fn attempts(ctx: &Context, size: usize) {
    let adds: String =
        (0..size).map(|k| format!("%v{} = arith.addi %v{k}, %v0 : i64\n", k + 1)).collect();
    let mut ir = Ir::new(ctx);
    let text = format!("func.func @f(%v0: i64) -> i64 {{\n{adds}return %v{size} : i64\n}}");
    let module = ir.parse(text).unwrap();
    let adds: Vec<arith::AddIOp> = module.walk_of(&ir).collect();
    report(&format!("attempts-{size}"), &ir, |ir| {
        for attempt in 0..ATTEMPTS {
            let add = adds[attempt * size / ATTEMPTS];
            OpBuilder::before(ir, add).transaction(|b| {
                let loc = add.loc(b);
                let product = b.create::<arith::MulIOp>(loc, (add.lhs(b), add.rhs(b))).result(b);
                let difference = b.create::<arith::SubIOp>(loc, (product, add.rhs(b)));
                b.replace_op(add, difference);
                false
            });
        }
    });
}

fn passes(ctx: &Context, file: &str) {
    let mut ir = Ir::new(ctx);
    let module = ir.parse(std::fs::read(file).expect("the file can be read")).unwrap();
    let known = pass::builtin().with(dialects::passes());
    for name in PASSES {
        let pipeline = Pipeline::parse(&format!("builtin.module({name})"), &known).unwrap();
        report(name, &ir, |ir| PassManager::new().run(ir, module, &pipeline).unwrap());
        report(&format!("{name}-unjournaled"), &ir, |ir| {
            PassManager::new().without_rollback().run(ir, module, &pipeline).unwrap();
        });
    }
}

fn main() {
    let ctx = Context::new(dialects::standard());
    attempts(&ctx, 1_000);
    attempts(&ctx, 100_000);
    if let Some(file) = std::env::args().skip(1).find(|argument| argument != "--bench") {
        passes(&ctx, &file);
    }
}
