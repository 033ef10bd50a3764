//! The interfaces by which a dialect describes its variables.

use regionir_builder::OpBuilder;
use regionir_ir::{Ir, Type, Value};

/// An op that does nothing but make a new variable each time it runs.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableAllocationOpInterface")]
pub trait Allocate {
    /// The result that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// The type of the variable's value.
    fn value_type(&self, ir: &Ir) -> Type;

    /// The variable's value before the first store: an operand, or a zero or an undefined value
    /// made with `b`, which inserts before the op. Ops that turn out to be dead are erased again.
    #[doc(alias = "getDefaultValue")]
    fn initial_value(&self, b: &mut OpBuilder<'_>) -> Value;
}

/// An op that does nothing but read a variable's whole value, as its one result.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableMemOpInterface")]
pub trait Load {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;
}

/// An op without results that does nothing but overwrite a variable's whole value.
///
/// [`lift`](crate::lift) has an example.
#[doc(alias = "PromotableMemOpInterface")]
pub trait Store {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;

    /// The operand that the variable holds afterwards.
    #[doc(alias = "getStored")]
    fn stored(&self, ir: &Ir) -> Value;
}

/// An op without results that does nothing but end the life of a variable.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::lift::Free;
///
/// /// Releases a variable. It goes away with the variable, when that is lifted.
/// #[op("my.drop", implements(Free))]
/// pub struct DropOp { address: Operand }
///
/// impl Free for DropOp {
///     fn variable(&self, ir: &Ir) -> Value { self.address(ir) }
/// }
/// ```
pub trait Free {
    /// The operand that represents the variable.
    fn variable(&self, ir: &Ir) -> Value;
}
