//! Computing results without running the op.

use crate::{Attr, Ir, Op, Traits, Value};

/// What a result folds to.
#[doc(alias = "OpFoldResult")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Folded {
    /// A value of the same type that is available at the op.
    Value(Value),
    /// A constant, which the op's dialect [materializes](crate::Dialect::constants).
    Constant(Attr),
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for Folded {
    fn from(attr: Attr) -> Self {
        Self::Constant(attr)
    }
}

/// An op whose results can sometimes be known without running it.
///
/// ```
/// use regionir::dialects::{self, arith};
/// use regionir::prelude::*;
/// use regionir::transforms::canonicalize;
///
/// /// Negates a truth value.
/// #[op("toy.not", pure, implements(Fold), format = "$input attr-dict")]
/// pub struct NotOp { #[ty(= I1)] input: Operand, #[ty(= I1)] result: OpResult }
///
/// impl Fold for NotOp {
///     fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>> {
///         Some(vec![ir.bool_attr(!operands[0]?.as_bool(ir)?).into()])
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<NotOp>().constants(|ir, loc, value, _| {
///     Some(OperationState::of::<arith::ConstantOp>(ir, loc, value))
/// });
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(
///     "func.func @f() -> i1 { %x = arith.constant true  %y = toy.not %x  return %y : i1 }",
/// )?;
/// canonicalize::run(&mut ir, module);
/// assert!(module.display(&ir).to_string().contains("return %false"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "hasFolder")]
pub trait Fold {
    /// Folds each result, given the value of each operand that is known to be constant.
    ///
    /// Take the constants from `operands`, not from the IR: a dataflow analysis passes constants
    /// that it only assumes.
    fn fold(&self, ir: &Ir, operands: &[Option<Attr>]) -> Option<Vec<Folded>>;
}

/// The value of a [`constant`](Traits::CONSTANT) op that has no property to hold it.
///
/// ```
/// use regionir::prelude::*;
///
/// #[op("toy.true", pure, constant, implements(ImpliedValue), format = "attr-dict")]
/// pub struct TrueOp { #[ty(= I1)] result: OpResult }
///
/// impl ImpliedValue for TrueOp {
///     fn implied_value(&self, ir: &Ir) -> Attr {
///         ir.bool_attr(true)
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new(Dialect::new("toy").op::<TrueOp>()));
/// let op = ir.parse("%0 = toy.true")?.walk_of::<TrueOp>(&ir).next().unwrap();
/// assert_eq!(op.result(&ir).constant(&ir), Some(ir.bool_attr(true)));
/// # Ok::<(), Diagnostic>(())
/// ```
pub trait ImpliedValue {
    /// The value of the op's result.
    fn implied_value(&self, ir: &Ir) -> Attr;
}

impl Op {
    /// The value of an op that is declared [`constant`](Traits::CONSTANT).
    #[doc(alias = "m_Constant")]
    #[track_caller]
    pub fn constant_value(self, ir: &Ir) -> Option<Attr> {
        if !self.has(ir, Traits::CONSTANT) {
            return None;
        }
        // A declared op keeps its value in its first property, if it has any. An undeclared op has
        // no schema, so look the value up by name.
        let implied = || Some(self.interface::<dyn ImpliedValue>(ir)?.implied_value(ir));
        self.property_at(ir, 0).or_else(implied).or_else(|| self.attr(ir, "value"))
    }
}

impl Value {
    /// The constant that this value is, if a constant op defines it.
    #[track_caller]
    pub fn constant(self, ir: &Ir) -> Option<Attr> {
        self.defining_op(ir)?.constant_value(ir)
    }
}
