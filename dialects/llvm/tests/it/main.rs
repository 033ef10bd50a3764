//! The tests of the llvm dialect, in one binary.

mod builders;
mod bytecode;
#[path = "../../../../tests/it/cases.rs"]
mod cases;
mod convert;
mod export;
mod ops;
#[allow(dead_code, reason = "the tests of `regionir` use the rest")]
#[path = "../../../../tests/it/support.rs"]
mod support;
mod types;

use regionir::Dialects;

/// The standard dialects and `llvm`.
fn dialects_of_cases() -> Dialects {
    regionir::dialects::standard().with(regionir_llvm::dialect())
}
