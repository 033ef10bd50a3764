//! What `sroa`, `mem2reg` and the alias analysis ask of the ops. Sizes and offsets are in bytes.

mod aliasing;
mod bulk;
mod fields;
mod markers;
pub(crate) mod offsets;
mod promote;
mod reinterpret;
mod split;
