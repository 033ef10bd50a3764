//! Folds. Constant folding skips an op that is undefined or gives poison, such as a division by
//! zero. A poison flag does not prevent folding, since any value may stand for poison.
//!
//! An op with a poison operand folds to poison, except for `select`, `freeze` and the ops that insert.
//! Arithmetic on `undef` is not evaluated.

mod aggregates;
mod casts;
mod compare;
pub(crate) mod constants;
mod float;
mod integer;
