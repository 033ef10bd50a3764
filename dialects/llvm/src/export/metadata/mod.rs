//! The metadata that functions share. It is numbered in the order in which it is first used.

mod aliasing;
mod debug_scopes;
mod debug_types;
mod debug_variables;
pub(super) mod expressions;
mod fields;
mod table;

pub(super) use self::table::Metadata;
