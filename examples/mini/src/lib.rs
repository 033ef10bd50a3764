//! A compiler from a small language to native code. `docs/tutorial.md` goes through it.

pub mod dialect;
mod exits;
mod lexer;
pub mod lower;
pub mod native;
mod parser;
pub mod simplify;

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Passes, Pipeline};

/// Reads source text into the `mini` dialect. An error shows its line of `source`.
pub fn parse(file: &str, source: &str) -> Result<(Ir, ModuleOp)> {
    let mut ir = Ir::new(&Context::new(dialect::dialects()));
    let parsed = parser::parse(&mut ir, file, source);
    let module = parsed.map_err(|error| error.with_source(file, source))?;
    Ok((ir, module))
}

/// The passes of the library, and ours.
pub fn passes() -> Passes {
    pass::builtin().with(dialects::passes()).with(simplify::pass()).with(lower::pass())
}

/// From the `mini` dialect to func, arith, cf and memref.
pub fn pipeline() -> Pipeline {
    let text = "builtin.module(
        lift-variables, mini-simplify, mini-lower,
        inline, sccp, remove-dead-values, loop-invariant-code-motion, cse,
        convert-scf-to-cf, canonicalize)";
    Pipeline::parse(text, &passes()).expect("the passes are registered")
}
