//! File tests under `cargo test`: `.mlir` files with lit's `RUN` lines and FileCheck's `CHECK` lines.
//! They run in the test's process, on your dialects and passes, and need neither Python nor LLVM.
//!
//! ```text
//! // RUN: toy-opt %s --canonicalize | FileCheck %s
//!
//! // CHECK-LABEL: func.func @add_zero(
//! // CHECK-SAME:      %[[X:.*]]: i32
//! // CHECK-NEXT:    return %[[X]]
//! func.func @add_zero(%x: i32) -> i32 {
//!   %zero = arith.constant 0 : i32
//!   %sum = arith.addi %x, %zero : i32
//!   return %sum : i32
//! }
//! ```
//!
//! This is `tests/files.rs`. Its `[[test]]` entry in `Cargo.toml` needs `harness = false`.
//!
//! ```no_run
//! use regionir::Dialect;
//! use regionir_filetest::FileTests;
//!
//! fn main() -> std::process::ExitCode {
//!     let dialects = regionir_filetest::dialects().with(Dialect::new("toy"));
//!     FileTests::new(dialects, regionir_filetest::passes()).main("tests/files")
//! }
//! ```
#![forbid(unsafe_code)]

mod check;
mod commands;
mod execute;
mod files;
mod harness;
mod runner;
mod script;
mod update;

use regionir::Dialects;
use regionir::transforms::pass::{self, Passes};
pub use regionir_opt::{Capture, Streams};

pub use crate::check::file_check;
pub use crate::runner::{FileTests, TestFailure};

/// The standard dialects. Unlike `regionir_opt::dialects`, it does not depend on cargo features.
pub fn dialects() -> Dialects {
    regionir::dialects::standard()
}

/// The passes that work on any dialect, and those of the standard dialects.
pub fn passes() -> Passes {
    pass::builtin().with(regionir::dialects::passes())
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/file-tests.md")]
struct Guide;
