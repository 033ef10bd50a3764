//! Errors and warnings, with their positions.

pub(crate) mod excerpt;
pub(crate) mod message;
mod suggest;
