//! Functions, and calls of them.
//!
//! ```
//! use regionir::dialects::{self, func};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let mut b = OpBuilder::new(&mut ir);
//! let float = b.f32_type();
//! let ty = b.function_type(&[float], &[float]);
//! let identity = b.create::<func::FuncOp>(b.here(), ("identity", ty));
//! b.build_block(identity.body(&b), b.here(), &[float], |b, args| {
//!     b.create::<func::ReturnOp>(b.here(), [args[0]]);
//! });
//! assert!(identity.display(&ir).to_string().starts_with("func.func @identity(%arg0: f32)"));
//! ```

mod calls;
mod function;
mod inline;
mod outlining;

use regionir_ir::{AttrValue, Dialect, FlatSymbolRef, OperationState};

pub use self::calls::{CallIndirectOp, CallOp, ConstantOp};
pub use self::function::{FuncOp, ReturnOp, move_attrs};
pub(crate) use self::outlining::OutlineRegions;
pub use self::outlining::Outlining;
use crate::{arith, with_ops};

/// The `func` dialect.
#[doc(alias = "FuncDialect")]
pub fn dialect() -> Dialect {
    let dialect =
        Dialect::new("func").constants(|ir, loc, value, ty| {
            match FlatSymbolRef::from_attr(ir, value) {
                Some(name) => {
                    ty.signature(ir).map(|_| OperationState::of::<ConstantOp>(ir, loc, (ty, name)))
                }
                None => arith::make_constant(ir, loc, value, ty),
            }
        });
    with_ops!(dialect, CallIndirectOp, CallOp, ConstantOp, FuncOp, ReturnOp)
}
