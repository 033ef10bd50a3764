//! Facts that are computed from the IR of any dialect.

pub(crate) mod dominance;
pub(crate) mod dominator_tree;
mod equivalence;
pub(crate) mod signature_cache;
pub(crate) mod stable_hash;
