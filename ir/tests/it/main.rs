//! The tests of the core, which need no dialect but the builtin one.

mod deep;
mod dominance;
mod edits;
mod handle_maps;
mod limits;
mod misuse;
mod model;
mod numbers;
mod support;
mod symbols;
mod text;
mod transactions;
mod walks;
