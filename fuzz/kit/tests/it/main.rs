//! The kit, as its users call it.
mod reduce;
