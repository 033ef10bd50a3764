//! MLIR's `llvm` dialect. The crate uses only the public API of `regionir`.
#![forbid(unsafe_code)]

mod attrs;
pub mod debug;
pub mod intrinsics;
mod ops;
mod types;

use regionir::transforms::pass::Passes;
use regionir::{Dialect, Traits};

pub use crate::attrs::*;
pub use crate::ops::*;
pub use crate::types::*;

/// The `llvm` dialect.
pub fn dialect() -> Dialect {
    let dialect = types::register(Dialect::new("llvm"));
    let dialect = attrs::register(dialect);
    let dialect = debug::register(dialect);
    let dialect = ops::register(dialect);
    intrinsics::register(dialect).undeclared_ops(|_| Traits::NONE)
}

/// The passes of this crate, under MLIR's names.
pub fn passes() -> Passes {
    Passes::new()
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/llvm-types.md")]
struct TypesGuide;
