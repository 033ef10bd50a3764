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
mod signature_attrs;

use regionir_ir::{Attr, AttrValue, Dialect, FlatSymbolRef, Ir, Loc, OperationState, Type};

pub use self::calls::{CallIndirectOp, CallOp, ConstantOp};
pub use self::function::{FuncOp, ReturnOp};
pub(crate) use self::outlining::OutlineRegions;
pub use self::outlining::Outlining;
pub use self::signature_attrs::move_attrs;
use crate::arith;

/// The `func` dialect.
#[doc(alias = "FuncDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("func")
        .constants(make_constant)
        .op::<CallIndirectOp>()
        .op::<CallOp>()
        .op::<ConstantOp>()
        .op::<FuncOp>()
        .op::<ReturnOp>()
}

/// A `func.constant` for a symbol of function type, and an `arith.constant` for a number.
fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    let Some(name) = FlatSymbolRef::from_attr(ir, value) else {
        return arith::make_constant(ir, loc, value, ty);
    };
    let is_function_type = ty.signature(ir).is_some();
    is_function_type.then(|| OperationState::of::<ConstantOp>(ir, loc, (ty, name)))
}
