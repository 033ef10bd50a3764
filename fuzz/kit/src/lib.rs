//! Property tests and fuzzing for any regionir dialect and its passes.

#![forbid(unsafe_code)]

mod program;

pub use program::Program;
