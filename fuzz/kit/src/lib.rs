//! Property tests and fuzzing for any regionir dialect and its passes.

#![forbid(unsafe_code)]

mod program;
mod reduce;

pub use program::Program;
pub use reduce::{Reducer, reduce};
