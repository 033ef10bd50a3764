#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let ctx = regionir::Context::new(regionir::dialects::standard());
    regionir_testkit::fuzz::transactions(&regionir_testkit::Generator::new(&ctx), bytes);
});
