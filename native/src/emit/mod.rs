//! LLVM's operations on scalars, as Cranelift's instructions. Nothing here reads the IR.
//!
//! An operation whose result LLVM calls poison gives an arbitrary value and never traps.

mod atomics;
mod bits;
mod conversions;
mod emitter;
mod floats;
mod integers;
mod memory;
mod overflow;
mod scalar;
mod shifts;
mod switch;

pub(crate) use self::emitter::{Distance, Emitter};
pub(crate) use self::floats::MathFunction;
pub(crate) use self::memory::Address;
pub(crate) use self::overflow::Arithmetic;
pub(crate) use self::scalar::{Kind, Scalar, Sign};
