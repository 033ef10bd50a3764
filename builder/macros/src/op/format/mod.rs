//! Checks an op's assembly format, and compiles it to the `Format` that the parser and printer run.
//!
//! `compiler` walks the items. `resolve` finds the fields that an item names, `coverage` checks that
//! the text holds each field once, and `custom` writes the calls of a custom directive.

mod compiler;
mod coverage;
mod custom;
mod resolve;

pub(super) use self::compiler::compile;
