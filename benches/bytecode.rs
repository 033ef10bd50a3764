//! Bytecode against text, on one thread. Usage: `cargo bench --bench bytecode FILE`.
//!
//! `FILE` is a module as text. Prints one `name value` line per measure. A time is in milliseconds
//! of processor time, the best of nine, each in a fresh context.
//!
//! - `parse`, `read`: reading the text, and its bytecode, without verifying.
//! - `parse-verified`, `read-verified`: the same with verifying, which is the default.
//! - `load-one`: opening the bytecode, and loading and verifying its smallest function.
//! - `print`, `write`: writing the text, and the bytecode.
//! - `A/B`: the ratio of two times.

use std::hint::black_box;

use cpu_time::ThreadTime;
use regionir::dialects;
use regionir::prelude::*;
use regionir_bytecode::LazyModule;

const RUNS: usize = 9;

/// Prints and returns the time of `work` on an empty `Ir`. Dropping the `Ir` is not timed.
fn report<T>(name: &str, ctx: &Context, work: impl Fn(&mut Ir) -> T) -> f64 {
    let time = |_| {
        let mut ir = Ir::new(&ctx.fresh());
        let start = ThreadTime::now();
        black_box(work(&mut ir));
        start.elapsed()
    };
    let best = (0..RUNS).map(time).min().unwrap_or_default().as_secs_f64() * 1e3;
    println!("{name} {best:.2}");
    best
}

/// The name of the function in `module` that has the fewest ops, but at least one.
fn smallest_function(ir: &Ir, module: ModuleOp) -> Vec<u8> {
    let has_body = |op: &Op| {
        op.interface::<dyn Function>(ir).is_some_and(|function| !function.body(ir).is_empty(ir))
    };
    let functions = module.body(ir).ops(ir).filter(has_body);
    let smallest = functions.min_by_key(|function| function.walk(ir).count());
    let name = smallest.and_then(|function| function.symbol_name(ir));
    name.expect("the module defines a function").as_bytes(ir).to_vec()
}

fn main() {
    let Some(file) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        return eprintln!("usage: cargo bench --bench bytecode FILE");
    };
    let text = std::fs::read(file).expect("the file can be read");
    let ctx = Context::new(dialects::standard().with(regionir_llvm::dialect()));
    let mut original = Ir::new(&ctx);
    let module = original.parse(&text).unwrap();
    let bytes = regionir_bytecode::write(&original, module).unwrap();
    println!(
        "ops {}\ntext-bytes {}\nbytecode-bytes {}",
        original.op_count(),
        text.len(),
        bytes.len()
    );

    let name = smallest_function(&original, module);
    let load_one = report("load-one", &ctx, |ir| {
        let mut lazy = LazyModule::open(ir, &bytes, &ParseOptions::default()).unwrap();
        lazy.load(ir, &name).unwrap()
    });
    for (verify, suffix) in [(false, ""), (true, "-verified")] {
        let mut options = ParseOptions::default();
        options.verify = verify;
        let parse =
            report(&format!("parse{suffix}"), &ctx, |ir| ir.parse_with(&text, &options).unwrap());
        let read = report(&format!("read{suffix}"), &ctx, |ir| {
            regionir_bytecode::read_with(ir, &bytes, &options).unwrap()
        });
        println!("parse{suffix}/read{suffix} {:.2}", parse / read);
        println!("read{suffix}/load-one {:.2}", read / load_one);
    }

    let mut options = PrintOptions::default();
    options.assume_verified = true;
    report("print", &ctx, |_| module.write(&original, options, &mut std::io::sink()).unwrap());
    report("write", &ctx, |_| regionir_bytecode::write(&original, module).unwrap());
}
