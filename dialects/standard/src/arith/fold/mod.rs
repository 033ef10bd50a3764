//! Folds of arithmetic ops. Constant folding skips an op whose result is undefined or poison, such
//! as a division by zero. An overflow flag does not prevent folding: the result wraps.
//!
//! An op with a poison operand folds to poison. The exception is a value of `arith.select`.

mod binary;
mod casts;
mod compare;
mod float;
mod integer;
mod select;
