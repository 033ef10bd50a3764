//! The methods through which handles read their `Ir`, and the iterators that those return.

mod block;
pub(crate) mod iterators;
mod op;
pub(crate) mod region;
pub(crate) mod value;
pub(crate) mod values;
