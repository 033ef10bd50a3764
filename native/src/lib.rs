//! Compiles a module to machine code with Cranelift, in memory or as an object file.
//!
//! ```
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(regionir_llvm::dialect()));
//! let module = ir.parse(
//!     "llvm.func @square(%x: i64) -> i64 {
//!        %0 = llvm.mul %x, %x : i64
//!        llvm.return %0 : i64
//!      }",
//! )?;
//! let executable = regionir_native::compile(&ir, module)?;
//! let square = executable.function::<fn(i64) -> i64>("square")?;
//! // SAFETY: The function only multiplies.
//! assert_eq!(unsafe { square.call(12) }, 144);
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! A [`Compiler`] has the options, and supplies the host's functions and data. An [`Executable`]
//! owns the code, and lends out each [`Function`]. Compiling is safe. Whatever runs compiled code
//! is `unsafe`.
#![deny(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod abi;

mod codegen;
#[allow(unsafe_code)]
mod compiler;
mod contents;
mod data;
mod emit;
#[allow(unsafe_code)]
mod executable;
#[allow(unsafe_code)]
mod launch;
#[allow(unsafe_code)]
mod load;
mod object_file;
#[cfg(feature = "testkit")]
#[allow(unsafe_code)]
mod oracle;
mod prepare;
mod program;
mod refusal;
mod shapes;
mod signature;
mod symbols;
mod target;
mod translate;
mod workers;

pub use crate::compiler::{Compiler, compile};
pub use crate::executable::{Executable, Function};
pub use crate::launch::{Launch, ResultType, Returned};
#[cfg(feature = "testkit")]
pub use crate::oracle::InProcessBackend;
pub use crate::signature::{HostFunction, NativeType, Signature};

#[cfg(doctest)]
#[doc = include_str!("../../docs/native.md")]
struct Guide;

// The README is tested here, since one of its examples needs this crate.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
