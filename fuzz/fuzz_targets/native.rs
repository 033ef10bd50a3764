#![no_main]

use regionir::{Context, dialects, transforms::pass};
use regionir_native::{Compiler, InProcessBackend};
use regionir_testkit::{Checker, Generator, fuzz};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((first, bytes)) = bytes.split_first() else { return };
    let ctx = Context::new(dialects::standard().with(regionir_llvm::dialect()));
    let generator = if first % 2 == 0 {
        Generator::llvm(&ctx)
    } else {
        // Only a contiguous transfer has a lowering.
        Generator::new(&ctx).weight("memref.dma_start", 0).weight("memref.dma_wait", 0)
    };
    let compiler =
        if first % 8 < 2 { Compiler::new().without_optimization() } else { Compiler::new() };
    // SAFETY: The checker runs only what the interpreter has found defined. If the compiler is wrong,
    // the crash is a finding.
    let backend = unsafe { InProcessBackend::new(compiler) };

    // Lowering changes nothing in a program that is already in the llvm dialect.
    let lowered = |pass| format!("convert-scf-to-cf,convert-to-llvm,{pass}");
    let menu: Vec<_> = include_str!("../native.menu").lines().map(lowered).collect();
    let menu: Vec<&str> = menu.iter().map(String::as_str).collect();
    let passes = pass::builtin().with(dialects::passes()).with(regionir_llvm::passes());
    fuzz::pipeline(&Checker::new(generator).native(backend), &passes, &menu, bytes);
});
