//! What the tests share.

use regionir::dialects;
use regionir::prelude::*;
use regionir::transforms::pass::{self, Pipeline};
use regionir_testkit::{Checker, Generator};

pub(crate) fn context() -> Context {
    Context::new(dialects::standard().with(regionir_llvm::dialect()))
}

#[track_caller]
pub(crate) fn pipeline(passes: &str) -> Pipeline {
    let registry = pass::builtin().with(dialects::passes()).with(regionir_llvm::passes());
    Pipeline::parse(&format!("builtin.module({passes})"), &registry).unwrap()
}

/// `generator` without DMA transfers, of which only the contiguous ones have a lowering.
pub(crate) fn lowerable(generator: Generator) -> Generator {
    generator.weight("memref.dma_start", 0).weight("memref.dma_wait", 0)
}

#[track_caller]
pub(crate) fn check(generator: Generator, passes: &str) {
    let summary = Checker::new(generator).cases(10).seed(0).check(pipeline(passes));
    println!("{passes}: {summary:?}");
    assert!(summary.changed * 10 > summary.programs, "the pass has little to do: {summary:?}");
    assert!(
        summary.compared_runs > 3 * summary.skipped_runs,
        "many runs show nothing: {summary:?}"
    );
}
