//! The canonicalization patterns of arithmetic ops: the rewrites that change or make ops.
//!
//! A new op gets an overflow flag only if the flags of the replaced ops imply that flag, so no
//! pattern introduces poison.

mod binary;
mod build;
mod casts;
mod compare;
mod float;
mod integer;
mod select;
