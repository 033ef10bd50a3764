//! MLIR's `llvm` dialect. The crate uses only the public API of `regionir`.
#![forbid(unsafe_code)]

mod attrs;
pub mod debug;
mod types;

use regionir::Dialect;
use regionir::transforms::pass::Passes;

pub use crate::attrs::*;
pub use crate::types::*;

/// The `llvm` dialect.
pub fn dialect() -> Dialect {
    let dialect = types::register(Dialect::new("llvm"));
    let dialect = attrs::register(dialect);
    debug::register(dialect)
}

/// The passes of this crate, under MLIR's names.
pub fn passes() -> Passes {
    Passes::new()
}
