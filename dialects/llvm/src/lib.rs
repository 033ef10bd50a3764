//! MLIR's `llvm` dialect. The crate uses only the public API of `regionir`.
#![forbid(unsafe_code)]

use regionir::prelude::*;
use regionir::transforms::pass::Passes;

/// The `llvm` dialect.
pub fn dialect() -> Dialect {
    Dialect::new("llvm")
}

/// The passes of this crate, under MLIR's names.
pub fn passes() -> Passes {
    Passes::new()
}
