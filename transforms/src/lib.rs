//! Analyses and transforms for any regionir dialect.
#![forbid(unsafe_code)]

pub mod pass;
