#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dialects = regionir::dialects::standard().with(regionir_llvm::dialect());
    regionir_bytecode::fuzz::reader(&regionir::Context::new(dialects), bytes);
});
