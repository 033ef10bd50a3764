//! MLIR's builtin dialect: its types, attributes, locations and two ops.

pub(crate) mod affine;
mod affine_sum;
pub(crate) mod attr_checks;
pub(crate) mod attrs;
mod dialect;
pub(crate) mod elements;
pub(crate) mod ident;
pub(crate) mod loc;
pub(crate) mod node;
pub(crate) mod opaque;
pub(crate) mod ops;
pub(crate) mod summary;
mod symbol_refs;
mod type_checks;
pub(crate) mod types;
