//! The kit, as its users call it.
mod fuzz;
mod generate;
mod reduce;
