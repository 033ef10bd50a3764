//! Analyses and transforms for any regionir dialect.
#![forbid(unsafe_code)]

pub mod capture;
pub mod outline;
pub mod pass;
pub mod prune;
