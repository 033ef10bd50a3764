//! What a test file asks for: its `RUN` lines and lit's other keywords.

mod keywords;
mod shell;

pub(crate) use self::keywords::{RunLine, Script};
pub(crate) use self::shell::{Invocation, Paths, Sink};
