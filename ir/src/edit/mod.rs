//! Every way to change an `Ir`. Each edit checks first, then changes, then records.

mod attrs;
pub(crate) mod blocks;
pub(crate) mod body;
pub(crate) mod clone;
pub(crate) mod create;
mod erase;
mod expand;
pub(crate) mod groups;
pub(crate) mod operands;
mod order;
pub(crate) mod parsing;
pub(crate) mod place;
pub(crate) mod template;
pub(crate) mod transaction;
mod use_order;
mod values;
