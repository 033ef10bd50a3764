//! Runs a lowered module as native code, and supplies the functions that it calls.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::io::{self, Write};
use std::process;

use regionir::prelude::*;
use regionir_native::Compiler;

thread_local! {
    static OUTPUT: RefCell<Box<dyn FnMut(i64)>> = RefCell::new(Box::new(drop));
}

/// Compiles `module`, and calls its `main`. Each number that is printed goes to `output`.
///
/// A run-time error is written to standard error, and ends the process with status 1.
///
/// # Safety
///
/// `module` must be what [`pipeline`](crate::pipeline) makes of a mini program. Other IR can do
/// anything that C can.
pub unsafe fn run(ir: &Ir, module: ModuleOp, output: impl FnMut(i64) + 'static) -> Result<i64> {
    let executable = Compiler::new()
        .with_function("print", print as extern "C" fn(i64))
        .with_function("malloc", allocate as extern "C" fn(usize) -> *mut u8)
        // A `cf.assert` that fails reports with `puts`, and ends with `abort`.
        .with_function("puts", report as unsafe extern "C" fn(*const c_char) -> i32)
        .with_function("abort", fail as extern "C" fn())
        .compile(ir, module)?;
    let main = executable.function::<fn() -> i64>("main")?;
    OUTPUT.set(Box::new(output));
    // SAFETY: A mini program accesses only its own arrays, and checks each index.
    Ok(unsafe { main.call() })
}

extern "C" fn print(number: i64) {
    OUTPUT.with_borrow_mut(|output| output(number));
}

/// Stands for C's `malloc`, and reports it if there is no memory left.
extern "C" fn allocate(size: usize) -> *mut u8 {
    let layout = Layout::from_size_align(size.max(1), align_of::<i64>());
    // SAFETY: The size is not zero.
    let memory = unsafe { alloc::alloc(layout.expect("the length is checked first")) };
    if memory.is_null() {
        let _ = writeln!(io::stderr(), "error: out of memory");
        fail();
    }
    memory
}

/// # Safety
///
/// `message` must be a C string.
unsafe extern "C" fn report(message: *const c_char) -> i32 {
    // SAFETY: The caller passes a C string.
    let message = unsafe { CStr::from_ptr(message) };
    let _ = writeln!(io::stderr(), "{}", message.to_string_lossy());
    0
}

extern "C" fn fail() {
    process::exit(1);
}
