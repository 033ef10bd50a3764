//! Integers of any size and floats of any format. They need no context.

pub(crate) mod float;
pub(crate) mod float_format;
pub(crate) mod int;
