//! Reads and writes MLIR's bytecode, a binary form of IR that is smaller than text and faster to
//! read.
//!
//! [`write()`] writes the current version of the format, and [`read()`] reads every version.
//! [`LazyModule`] reads only the functions that are asked for. A dialect needs no code to be stored,
//! and may add an [`Encoding`](regionir::Encoding).
//!
//! ```
//! use regionir::{Context, Ir, dialects};
//!
//! let ctx = Context::new(dialects::standard());
//! let mut ir = Ir::new(&ctx);
//! let module = ir.parse("func.func @id(%x: i32) -> i32 { return %x : i32 }")?;
//! let bytes = regionir_bytecode::write(&ir, module)?;
//!
//! let mut other = Ir::new(&ctx);
//! let copy = regionir_bytecode::read(&mut other, &bytes)?;
//! assert!(module.is_equivalent(&ir, &other, copy));
//! # Ok::<(), regionir::Diagnostic>(())
//! ```
#![forbid(unsafe_code)]

mod format;
pub mod fuzz;
mod read;
mod stored_properties;
mod write;

pub use crate::format::is_bytecode;
pub use crate::read::{LazyModule, read, read_with, read_with_all_errors};
pub use crate::write::write;

#[cfg(doctest)]
#[doc = include_str!("../../docs/bytecode.md")]
struct BytecodeGuide;
