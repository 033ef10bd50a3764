//! MLIR's `llvm` dialect. The crate uses only the public API of `regionir`.
//!
//! The ops, types and attributes are at the root, the ops `llvm.intr.*` in [`intrinsics`], and the
//! attributes of debug information in [`debug`].
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_llvm as llvm;
//!
//! let mut ir = Ir::new(&Context::new(llvm::dialect()));
//! let module = ir.parse("llvm.func @puts(!llvm.ptr) -> i32")?;
//! let puts = module.walk_of::<llvm::FuncOp>(&ir).next().unwrap();
//! assert_eq!(puts.result_type(&ir), Some(ir.int_type(32)));
//! # Ok::<(), Diagnostic>(())
//! ```
#![forbid(unsafe_code)]

mod attrs;
mod bytecode;
pub mod convert;
pub mod debug;
pub mod export;
mod fold;
mod functions;
mod inline;
pub mod intrinsics;
pub mod line_tables;
mod linkage;
mod memory;
mod ops;
mod patterns;
mod types;

use regionir::transforms::pass::Passes;
use regionir::{Dialect, Traits};

pub use crate::attrs::*;
pub use crate::convert::lower;
pub use crate::ops::*;
pub use crate::types::*;

/// The `llvm` dialect.
pub fn dialect() -> Dialect {
    let dialect = types::register(
        Dialect::new("llvm").unregistered_fallback().encoding(bytecode::LlvmEncoding),
    );
    let dialect = attrs::register(dialect);
    let dialect = debug::register(dialect);
    let dialect = ops::register(dialect);
    intrinsics::register(dialect).undeclared_ops(|_| Traits::NONE)
}

/// The passes of this crate, under MLIR's names.
pub fn passes() -> Passes {
    convert::register(Passes::new()).with(line_tables::pass())
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/llvm.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/llvm-types.md")]
struct TypesGuide;
