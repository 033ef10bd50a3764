//! The canonicalization patterns of branches.

mod branches;
mod edges;
mod known_successor;
mod switch;
