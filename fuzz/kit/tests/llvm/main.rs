//! The kit on the llvm dialect. `PROPTEST_CASES` sets how many programs each check has.
mod blame;
mod lowering;
mod native;
mod passes;
mod planted;
mod semantics;
mod setup;
