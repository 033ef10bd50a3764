//! The canonicalization patterns of arithmetic ops: the rewrites that change or make ops.
//!
//! A new op keeps an overflow flag only where the flags of the ops that it replaces prove it, so no
//! result becomes poison that was not.

mod binary;
mod build;
mod casts;
mod compare;
mod float;
mod integer;
mod select;
