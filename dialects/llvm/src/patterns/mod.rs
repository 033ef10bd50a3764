//! Canonicalization patterns. An op that a pattern makes has no poison flags.

mod branches;
mod casts;
mod gep;
