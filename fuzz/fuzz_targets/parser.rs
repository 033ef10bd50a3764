#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let dialects = regionir::dialects::standard().with(regionir_tensorflow::dialects());
    regionir_testkit::fuzz::parser(&regionir::Context::new(dialects), bytes);
});
