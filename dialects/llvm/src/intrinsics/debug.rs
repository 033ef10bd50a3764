//! Intrinsics that tell a debugger about variables and labels.

use regionir::prelude::*;
use regionir::transforms::lift::Marker;

use crate::debug::{DIExpressionAttr, DILabelAttr, DILocalVariableAttr};
use crate::ops::constraints::Compatible;
use crate::types::PointerType;

/// Says that a variable of the source program lives at an address.
#[op(
    "llvm.intr.dbg.declare",
    implements(Effects, Marker),
    format = "qualified($var_info) (qualified($location_expr)^)? `=` $addr `:` type($addr) attr-dict"
)]
pub struct DbgDeclareOp {
    #[ty(PointerType)]
    addr: Operand,
    #[rename("varInfo")]
    var_info: AttrOf<DILocalVariableAttr>,
    /// How a debugger gets from the operand to the variable.
    #[default]
    #[rename("locationExpr")]
    location_expr: DIExpressionAttr,
}

/// Says that a variable of the source program has a value from here on.
#[op(
    "llvm.intr.dbg.value",
    implements(Effects, Marker),
    format = "qualified($var_info) (qualified($location_expr)^)? `=` $value `:` type($value) attr-dict"
)]
pub struct DbgValueOp {
    #[ty(Compatible)]
    value: Operand,
    #[rename("varInfo")]
    var_info: AttrOf<DILocalVariableAttr>,
    /// How a debugger gets from the operand to the variable.
    #[default]
    #[rename("locationExpr")]
    location_expr: DIExpressionAttr,
}

/// Says that a label of the source program is here.
#[op("llvm.intr.dbg.label", format = "$label attr-dict", implements(Effects))]
pub struct DbgLabelOp {
    label: AttrOf<DILabelAttr>,
}
