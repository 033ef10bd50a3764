//! Containers that know nothing of the IR.

pub(crate) mod bounds;
mod chained;
pub(crate) mod handle_map;
pub(crate) mod handle_set;
mod hasher;
pub(crate) mod journal;
pub(crate) mod pool;
pub(crate) mod post_order;
pub(crate) mod sort;
