//! Alias analysis, and the transforms that use it.

mod aliases;
mod evaluator;
mod generator;
mod pointers;
mod random;
mod transforms;
