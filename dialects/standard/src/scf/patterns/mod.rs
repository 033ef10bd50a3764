//! The canonicalization patterns of structured control flow.

mod conditionals;
mod execute_region;
mod loops;
mod parallel;
