//! The kit, as its users call it.
mod bare;
mod checker;
mod exits;
mod fuzz;
mod generate;
mod interpret;
mod memory;
mod passes;
mod planted;
mod reduce;
mod tuples;
mod variables;
