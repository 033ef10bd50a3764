//! Regenerating the `CHECK` lines of a test from the output that they failed on.

mod generate;
mod place;

pub(crate) use self::place::with_new_checks;
