//! Removing and adding the values that go through regions, branches and calls.
//!
//! A *slot* is a set of positions that must be added and removed together, such as a loop's initial
//! value, its block argument, the operand of its yield and its result. [`Slots`] finds slots and
//! removes the ones that the caller picks, and [`add_slots`] adds more. [`prune`](crate::prune)
//! decides which are dead.

mod add;
mod find;
mod functions;
mod growth;
mod lists;
mod paired_fields;
mod remove;
mod table;

pub use self::add::{add_slots, add_slots_with, set_source};
pub(crate) use self::add::{add_slots_at, can_add_slots};
pub use self::find::{Slot, Slots};
pub(crate) use self::functions::{Functions, direct_callee};
pub use self::lists::Position;
pub(crate) use self::lists::{List, variadic_operands, variadic_results};
pub(crate) use self::paired_fields::paired_fields;
pub(crate) use self::remove::{check_unused, remove_positions};
