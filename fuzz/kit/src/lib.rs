//! Property tests and fuzzing for any regionir dialect and its passes.
//!
//! A [`Generator`] makes random programs from the declarations of your ops, and an [`Interpreter`]
//! runs them. A [`Checker`] does differential testing with the two: it compares what a program does
//! before and after a pass. [`reduce()`] does test-case reduction: it makes a failing program
//! small. [`fuzz`] has the bodies of fuzz targets.
//!
//! The cargo feature `llvm` adds semantics and programs for the llvm dialect, and native code as a
//! second oracle.
//!
//! ```
//! use regionir::{Context, dialects, transforms::hoist};
//! use regionir_testkit::{Checker, Generator};
//!
//! let ctx = Context::new(dialects::standard());
//! Checker::new(Generator::new(&ctx)).cases(20).seed(1).check(hoist::pass());
//! ```

#![forbid(unsafe_code)]

mod check;
pub mod fuzz;
mod generate;
mod interpret;
mod limits;
#[cfg(feature = "llvm")]
mod native;
mod program;
mod random;
mod reduce;
mod round_trip;

pub use check::{Checker, Failure, FailureKind, SignatureChange, Summary};
pub use generate::{Feature, Generator, Site};
pub use interpret::{
    Allocation, Byte, Closure, Datum, Event, Halt, Interpreter, MemRef, Pointer, Resource, Run,
    Semantics, Step,
};
#[cfg(feature = "llvm")]
pub use native::{Backend, CommandBackend};
pub use program::Program;
pub use reduce::{Reducer, reduce};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct TestingGuide;

#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../../../docs/testing-llvm.md")]
struct LlvmTestingGuide;
