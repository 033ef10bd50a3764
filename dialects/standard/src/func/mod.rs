//! Functions, and calls of them.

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
