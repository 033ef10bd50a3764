//! What the tests share.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};

pub(crate) fn context() -> Context {
    Context::new(dialects::standard().with(regionir_llvm::dialect()))
}

#[track_caller]
pub(crate) fn pipeline(passes: &str) -> Pipeline {
    let registry = pass::builtin().with(dialects::passes()).with(regionir_llvm::passes());
    Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap()
}
