//! The tests of `regionir-bytecode`.

mod crafted;
mod damaged;
mod dialects;
mod lazy;
mod round_trip;
mod stored;
mod support;
