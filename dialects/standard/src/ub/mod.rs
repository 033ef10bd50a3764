//! Undefined behaviour: poison values, and code that is never reached.
//!
//! *Poison* stands for the result of an operation that has no meaningful result. Most ops give
//! poison if an operand is poison. Branching on poison is undefined behaviour. A transform may
//! replace poison with any value of its type.
//!
//! ```
//! use regionir::dialects::{self, ub};
//! use regionir::prelude::*;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let mut b = OpBuilder::new(&mut ir);
//! let poison = b.create::<ub::PoisonOp>(b.here(), b.f32_type()).result(&b);
//! assert!(ub::is_poison(&ir, poison.constant(&ir)));
//! ```

use regionir::{DialectAttr, OpResult, op};
use regionir_ir::{Attr, Context, Dialect, Ir, Loc, OperationState, Parser, Printer, Result, Type};

/// `#ub.poison`: the constant value of poison. It has no type of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, DialectAttr)]
#[dialect_attr("ub.poison", custom_syntax)]
pub struct PoisonAttr;

impl PoisonAttr {
    fn parse(p: &mut Parser<'_>) -> Result<Self> {
        if p.eat("<") {
            p.expect(">")?;
        }
        Ok(Self)
    }

    /// The attribute is its name alone.
    fn print(&self, _: &mut Printer<'_>) {}
}

/// Poison of any type. Build it from the type.
///
/// ```mlir
/// %0 = ub.poison : i32
/// ```
#[op(
    "ub.poison",
    pure,
    constant,
    format = "attr-dict (`<` qualified($value)^ `>`)? `:` type($result)"
)]
pub struct PoisonOp {
    #[default]
    value: PoisonAttr,
    result: OpResult,
}

/// Ends a block that control never reaches. Running it is undefined behaviour.
#[op("ub.unreachable", terminator, no_return, format = "attr-dict")]
pub struct UnreachableOp;

/// Whether `constant` is known and is poison. It takes what
/// [`Value::constant`](regionir_ir::Value::constant) returns, or an operand of a fold.
pub fn is_poison(ctx: &Context, constant: Option<Attr>) -> bool {
    constant.is_some_and(|constant| constant.downcast::<PoisonAttr>(ctx).is_some())
}

/// A `ub.poison`, if `value` is poison.
pub(crate) fn make_constant(ir: &Ir, loc: Loc, value: Attr, ty: Type) -> Option<OperationState> {
    is_poison(ir, Some(value)).then(|| OperationState::of::<PoisonOp>(ir, loc, ty))
}

/// The `ub` dialect.
#[doc(alias = "UBDialect")]
pub fn dialect() -> Dialect {
    Dialect::new("ub")
        .unregistered_fallback()
        .attr::<PoisonAttr>()
        .constants(make_constant)
        .op::<PoisonOp>()
        .op::<UnreachableOp>()
}
