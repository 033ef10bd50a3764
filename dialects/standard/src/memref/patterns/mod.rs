//! The canonicalization patterns of `memref` ops.
//!
//! A pattern that learns more about a type builds the op with the new type, and casts the result
//! back to the old one. The users then take the source of that cast where they can.

mod accesses;
mod allocations;
mod casts;
mod metadata;
mod regroup;
mod retype;
mod slices;
