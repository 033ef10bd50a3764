//! MLIR's builtin dialect: its types, attributes, locations and two ops.

pub(crate) mod affine;
mod affine_sum;
pub(crate) mod attr_checks;
pub(crate) mod attrs;
pub(crate) mod elements;
pub(crate) mod float;
pub(crate) mod ident;
pub(crate) mod int;
pub(crate) mod loc;
pub(crate) mod nested;
pub(crate) mod opaque;
pub(crate) mod ops;
mod replace;
pub(crate) mod types;
