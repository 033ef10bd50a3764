//! What arithmetic ops fold to. An op whose result is undefined or poison is left alone, unless
//! it has an obvious value.

mod binary;
mod casts;
mod compare;
mod float;
mod integer;
mod select;
