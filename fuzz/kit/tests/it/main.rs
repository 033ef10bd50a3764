//! The kit, as its users call it.
mod bare;
mod blame;
mod checker;
mod coverage;
mod exits;
mod fuzz;
mod generate;
mod interpret;
mod memory;
mod passes;
mod planted;
mod reduce;
mod same_failure;
mod signatures;
mod tuples;
mod variables;
