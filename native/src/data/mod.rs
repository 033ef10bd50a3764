//! The bytes of constants and globals.

mod attributes;
mod image;
mod initializers;

pub(crate) use self::attributes::{int_bytes, write_attribute};
pub(crate) use self::image::{Image, checked_alignment};
pub(crate) use self::initializers::{alias_target, block_address, global_contents};
