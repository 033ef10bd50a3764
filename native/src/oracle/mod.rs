//! This crate as the test kit's second oracle.

mod heap;

use std::cell::RefCell;

use regionir::prelude::*;
use regionir_testkit::{Backend, Program};

use crate::compiler::Compiler;

thread_local! {
    /// What the program that runs on this thread has written with `putchar`.
    static OUTPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

extern "C" fn putchar(character: i32) -> i32 {
    OUTPUT.with_borrow_mut(|output| output.push(character as u8));
    character
}

/// A [`Backend`] that runs each program in this process. That is fast, and lets a fuzzer see the
/// compiler's coverage. A [`CommandBackend`](regionir_testkit::CommandBackend) is safe, and survives
/// wrong code.
///
/// ```
/// use regionir::{Context, dialects, transforms::canonicalize};
/// use regionir_native::{Compiler, InProcessBackend};
/// use regionir_testkit::{Checker, Generator};
///
/// let ctx = Context::new(dialects::standard().with(regionir_llvm::dialect()));
/// let generator = Generator::llvm(&ctx);
/// // SAFETY: This is a test, which may crash if it finds a bug.
/// let backend = unsafe { InProcessBackend::new(Compiler::new()) };
/// let summary = Checker::new(generator).native(backend).cases(3).seed(1).check(canonicalize::pass());
/// assert!(summary.native_runs > 0);
/// ```
#[derive(Clone, Debug)]
pub struct InProcessBackend {
    compiler: Compiler,
}

impl InProcessBackend {
    /// A back end that compiles with `compiler`. The host's `putchar` and allocation functions are
    /// replaced, so that a program's output is kept and its memory is freed.
    ///
    /// # Safety
    ///
    /// Each program that the back end is given must be sound to run, as compiled. A checker gives it
    /// only runs that the interpreter has found defined, so a bug in the compiler or in the
    /// interpreter is undefined behaviour in this process.
    pub unsafe fn new(compiler: Compiler) -> Self {
        let compiler = heap::supply(compiler);
        Self { compiler: compiler.with_function("putchar", putchar as extern "C" fn(i32) -> i32) }
    }

    fn run_main(&self, ir: &Ir, module: Op) -> Result<()> {
        let module = module.cast(ir).ok_or_else(|| module.error(ir, "is not a module"))?;
        let executable = self.compiler.compile(ir, module)?;
        let main = executable.function::<fn() -> i32>("main")?;
        // SAFETY: The caller of `new` vouches for the program.
        unsafe { main.call() };
        // SAFETY: The program has ended, and is not run again.
        unsafe { heap::free_all() };
        Ok(())
    }
}

impl Backend for InProcessBackend {
    fn run(&self, program: &Program) -> Result<Vec<u8>, String> {
        self.run_main(&program.ir, program.module).map_err(|error| error.to_string())?;
        Ok(OUTPUT.take())
    }
}
