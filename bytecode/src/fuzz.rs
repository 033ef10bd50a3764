//! The body of the fuzz target for the reader. Use it for the [`Encoding`](regionir::Encoding) of
//! your dialect too:
//!
//! ```text
//! #![no_main]
//! libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
//!     regionir_bytecode::fuzz::reader(&regionir::Context::new(toy::dialects()), bytes);
//! });
//! ```
//!
//! Random bytes seldom get past the header, so start the fuzzer from some valid files.

use regionir::{Context, Ident, Ir, ModuleOp, ParseOptions, PrintOptions};

use crate::read::{LazyModule, read_with};
use crate::write::write;

/// Reads `bytes` as bytecode, whole and lazily.
///
/// ```
/// let ctx = regionir::Context::new(regionir::dialects::standard());
/// regionir_bytecode::fuzz::reader(&ctx, b"ML\xEFR\x0d");
/// ```
///
/// # Panics
///
/// Panics if:
///
/// - an error has no byte offset, or leaves ops in the `Ir`;
/// - the `Ir` is left corrupt;
/// - the verifier or the printer panics on what was read;
/// - what was read is valid, but changes in a round trip through bytecode;
/// - reading lazily gives other IR than reading whole, or disagrees on whether it is valid.
pub fn reader(ctx: &Context, bytes: &[u8]) {
    let mut options = ParseOptions::default();
    options.verify = false;
    let mut ir = Ir::new(ctx);
    let whole = read_with(&mut ir, bytes, &options);
    check_integrity(&ir);
    let lazy = read_lazily(ctx, bytes, &options);
    let is_valid_lazily = read_lazily(ctx, bytes, &ParseOptions::default()).is_some();
    let module = match whole {
        Ok(module) => module,
        Err(error) => {
            assert!(error.message().contains(", byte "), "an error has no offset: {error}");
            assert_eq!(ir.op_count(), 0, "a failed read has left ops behind");
            assert!(lazy.is_none(), "only the whole read fails: {error}");
            return;
        }
    };
    let (lazy_ir, lazy_module) = lazy.expect("only the lazy read fails");
    let written = write(&ir, module).ok();
    assert!(write(&lazy_ir, lazy_module).ok() == written, "the lazy read gives other IR");

    let printed = text(&ir, module);
    let is_valid = module.verify(&ir).is_ok();
    assert_eq!(is_valid_lazily, is_valid, "the lazy read verifies otherwise");
    if is_valid && let Some(written) = written {
        // The module that the reader may have added is one more level.
        options.max_nesting *= 2;
        let mut other = Ir::new(ctx);
        let copy = read_with(&mut other, &written, &options)
            .unwrap_or_else(|error| panic!("a written file cannot be read: {error}"));
        assert!(text(&other, copy) == printed, "a round trip changes the text");
        assert!(write(&other, copy).ok() == Some(written), "a round trip changes the bytes");
    }
}

/// Loads every second symbol from the last on, then what those refer to, and then the rest.
fn read_lazily(ctx: &Context, bytes: &[u8], options: &ParseOptions) -> Option<(Ir, ModuleOp)> {
    let mut ir = Ir::new(ctx);
    let module = LazyModule::open(&mut ir, bytes, options).and_then(|mut lazy| {
        let names: Vec<Ident> = lazy.symbols().collect();
        let mut first_error = None;
        for name in names.into_iter().rev().step_by(2) {
            first_error = first_error.or(lazy.load(&mut ir, name.as_bytes(ctx)).err());
        }
        first_error = first_error.or(lazy.finish(&mut ir).err());

        let op_count = ir.op_count();
        let result = lazy.load_all(&mut ir);
        if result.is_err() {
            assert_eq!(ir.op_count(), op_count, "a failed load has left ops behind");
        } else if let Some(error) = first_error {
            panic!("a part of the file fails, but the whole does not: {error}");
        }
        result
    });
    check_integrity(&ir);
    Some((ir, module.ok()?))
}

fn text(ir: &Ir, module: ModuleOp) -> Vec<u8> {
    let mut text = Vec::new();
    let options = PrintOptions::GENERIC.with_debug_info();
    module.write(ir, options, &mut text).expect("writing to a `Vec` cannot fail");
    text
}

fn check_integrity(ir: &Ir) {
    if let Err(error) = ir.check_integrity() {
        panic!("the IR is corrupt: {error}");
    }
}
