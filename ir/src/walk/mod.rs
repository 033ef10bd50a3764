//! Visiting nested ops: while borrowing the `Ir`, while editing it, or on several threads.

pub(crate) mod iterators;
pub(crate) mod threads;
pub(crate) mod walker;
