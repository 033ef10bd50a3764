//! Analyses and transforms for any regionir dialect.
#![forbid(unsafe_code)]

pub mod analysis;
pub mod canonicalize;
pub mod capture;
pub mod conversion;
pub mod cse;
pub mod dataflow;
pub mod debug_info;
pub mod dot;
pub mod fold;
pub mod hoist;
pub mod inline;
pub mod lift;
pub mod nest;
pub mod outline;
pub mod pass;
pub mod patterns;
pub mod prune;
mod purity;
pub mod rename;
pub mod sccp;
pub mod signature;
pub mod simplify;
pub mod sink;
pub mod symbol_dce;
pub mod unshare;
mod visit;
