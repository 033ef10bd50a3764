//! The canonicalization patterns of structured control flow.

mod carried_values;
mod conditionals;
mod execute_region;
mod loops;
mod parallel;
