//! The compiler, on written programs and on generated ones.

mod command;
mod generated;
mod programs;
mod tutorial;

use std::sync::mpsc;

use regionir::prelude::*;

/// What a program did.
#[derive(Debug, PartialEq)]
struct Run {
    printed: Vec<i64>,
    returned: i64,
}

/// Compiles a module of the `mini` dialect, and runs it.
fn run_natively(mut ir: Ir, module: ModuleOp) -> Run {
    mini::pipeline().run(&mut ir, module).unwrap_or_else(|error| panic!("{error}"));
    let (sender, printed) = mpsc::channel();
    let print = move |number| sender.send(number).unwrap();
    // SAFETY: The module is a lowered mini program.
    let result = unsafe { mini::native::run(&ir, module, print) };
    let returned = result.unwrap_or_else(|error| panic!("{error}\n{}", module.display(&ir)));
    Run { printed: printed.try_iter().collect(), returned }
}
