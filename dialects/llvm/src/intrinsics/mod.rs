//! LLVM's intrinsics, as the ops `llvm.intr.*`.
//!
//! Each is a variant of [`Intrinsic`], whose [`Row`] says how to call it in LLVM IR. Those with
//! properties or effects of their own also have a typed op, such as [`MemcpyOp`]. The others come in
//! families with one declaration, such as the functions of one float.
//!
//! ```
//! use regionir::prelude::*;
//! use regionir_llvm::ConstantOp;
//! use regionir_llvm::intrinsics::Intrinsic;
//!
//! let ctx = Context::new(regionir_llvm::dialect());
//! let mut ir = Ir::new(&ctx);
//! let mut b = OpBuilder::new(&mut ir);
//! let loc = b.here();
//! let two = b.create::<ConstantOp>(loc, ctx.float_attr(ctx.f64_type(), 2.0)).res(&b);
//! let root = Intrinsic::Sqrt.call(&mut b, loc, ctx.f64_type(), &[two]);
//!
//! let intrinsic = Intrinsic::of(&ir, root.defining_op(&ir).unwrap()).unwrap();
//! assert_eq!(intrinsic, Intrinsic::Sqrt);
//! assert_eq!(intrinsic.row().llvm_name, "llvm.sqrt");
//! assert!(intrinsic.row().schema.traits.contains(Traits::PURE));
//! ```

mod debug;
mod families;
mod memory;
mod scalar;
mod table;
mod vector;

pub use self::debug::*;
pub use self::memory::*;
pub use self::scalar::*;
pub(crate) use self::table::register;
pub use self::table::{Immediate, Intrinsic, Row};
pub use self::vector::*;
