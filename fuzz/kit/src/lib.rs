//! Property tests and fuzzing for any regionir dialect and its passes.

#![forbid(unsafe_code)]

mod check;
pub mod fuzz;
mod generate;
mod interpret;
mod program;
mod reduce;

pub use check::{Checker, Failure, FailureKind, Summary};
pub use generate::{Feature, Generator, Site};
pub use interpret::{Allocation, Datum, Event, Halt, Interpreter, Resource, Run, Semantics, Step};
pub use program::Program;
pub use reduce::{Reducer, reduce};
