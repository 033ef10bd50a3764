//! The compiler, on written programs and on generated ones.

mod generated;
mod programs;
mod tutorial;

use std::sync::mpsc;

use regionir::prelude::*;

/// Compiles a module of the `mini` dialect, and gives what it prints and returns.
fn run_natively(mut ir: Ir, module: ModuleOp) -> (Vec<i64>, i64) {
    mini::pipeline().run(&mut ir, module).unwrap_or_else(|error| panic!("{error}"));
    let (sender, printed) = mpsc::channel();
    let result = mini::jit::run(&ir, module, move |number| sender.send(number).unwrap());
    let result = result.unwrap_or_else(|error| panic!("{error}\n{}", module.display(&ir)));
    (printed.try_iter().collect(), result)
}
