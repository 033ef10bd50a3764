//! Lowering func, arith, scf, cf, memref, math, index and ub to the `llvm` dialect.
//!
//! [`lower`] is the pass `convert-to-llvm`. An op of another dialect takes part if it implements
//! [`LowerToLlvm`], and a type if it implements [`LowerTypeToLlvm`].
//!
//! ```
//! use regionir::prelude::*;
//!
//! let ctx = Context::new(regionir::dialects::standard().with(regionir_llvm::dialect()));
//! let mut ir = Ir::new(&ctx);
//! let module = ir.parse(
//!     "func.func @twice(%x: index) -> index { %y = arith.addi %x, %x : index  return %y : index }",
//! )?;
//! regionir_llvm::lower(&mut ir, module)?;
//! assert!(module.display(&ir).to_string().contains("llvm.func @twice(%arg0: i64) -> i64"));
//! # Ok::<(), Diagnostic>(())
//! ```

mod arith;
mod blocks;
mod c_interface;
mod cf;
mod constants;
mod convention;
mod descriptor;
mod driver;
mod elementwise;
mod emit;
mod float_casts;
mod func;
mod heap;
mod index;
mod integers;
mod library;
mod lowering;
mod math;
mod memref;
mod options;
mod passes;
mod rules;
mod sizes;
mod stack;
mod symbols;
mod types;
mod unranked;

pub use self::descriptor::{MemRefDescriptor, MemRefFields};
pub use self::driver::{lower, lower_with};
pub use self::lowering::{LowerToLlvm, Lowering};
pub use self::options::ConvertOptions;
pub(crate) use self::passes::register;
pub use self::passes::{pass, pass_with};
pub use self::types::{LowerTypeToLlvm, TypeConverter};
pub use self::unranked::UnrankedDescriptor;
