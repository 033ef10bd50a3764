//! The canonicalization patterns of branches.

mod branches;
mod edges;
mod pass_through;
mod switch;
