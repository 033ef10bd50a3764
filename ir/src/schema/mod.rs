//! Declarations of ops, types and attributes, as data that tools can read at run time.

pub(crate) mod attr_of;
pub(crate) mod attr_value;
pub mod constraints;
pub(crate) mod declared;
pub(crate) mod dialect;
pub(crate) mod dialects;
pub(crate) mod encoding;
pub(crate) mod flags;
pub(crate) mod format;
pub(crate) mod groups;
pub(crate) mod inference;
pub(crate) mod interface_table;
pub(crate) mod items;
pub(crate) mod keyword;
pub(crate) mod layout_entry;
pub(crate) mod op_schema;
pub(crate) mod operation_state;
pub(crate) mod parametric;
pub(crate) mod parametric_format;
mod parametric_interfaces;
pub(crate) mod property;
pub(crate) mod traits;
pub(crate) mod type_rule;
mod typed_op;

pub use self::op_schema::{Hooks, Syntax};
