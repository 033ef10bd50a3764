//! Symbols: ops that are referred to by name.

pub(crate) mod attrs;
pub(crate) mod resolve;
pub(crate) mod table;
pub(crate) mod users;

pub(crate) use self::attrs::{NAME, VISIBILITY};
