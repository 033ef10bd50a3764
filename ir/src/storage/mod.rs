//! How ops, regions, blocks and values are stored. `read` reads this storage, and `edit` changes
//! it.

pub(crate) mod arena;
mod data;
pub(crate) mod handles;
pub(crate) mod index_widths;
pub(crate) mod ir;
pub(crate) mod record;
pub(crate) mod rewrites;
pub(crate) mod uses;

pub(crate) use self::data::{
    BlockData, IS_ARGUMENT, NO_EXTRAS, OpData, OpExtras, RegionData, ValueData,
};
