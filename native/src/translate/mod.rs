//! From a function of the llvm dialect to Cranelift's IR.
//!
//! Each SSA value becomes a list of scalars: aggregates and vectors are taken apart, and wide
//! integers are split into limbs.

mod aggregates;
mod calls;
mod constants;
mod control;
mod frame;
mod function;
mod intrinsics;
mod math;
mod memory;
mod ops;
mod signature;
mod translator;

pub(crate) use self::constants::{THREAD_LOCAL_ADDRESS, THREAD_LOCALS};
pub(crate) use self::function::{calls_returning_twice, translate};
pub(crate) use self::translator::Module;
