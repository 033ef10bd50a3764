//! The interface by which a dialect says which ops outlining makes.

use regionir_ir::{Ident, Ir, Loc, OperationState, Type, Value};

/// The ops of a dialect with which outlined code is defined and called.
///
/// [`outline`](crate::outline) has an example, with the one that the `func` dialect supplies.
pub trait Target {
    /// A function with an empty body. It must implement
    /// [`Function`](regionir_ir::interfaces::Function).
    fn function(&self, ir: &Ir, loc: Loc, name: Ident, ty: Type) -> OperationState;

    /// A terminator that returns `values` from such a function.
    fn exit(&self, ir: &Ir, loc: Loc, values: &[Value]) -> OperationState;

    /// A call of the function `name`.
    fn call(
        &self,
        ir: &Ir,
        loc: Loc,
        name: Ident,
        arguments: &[Value],
        results: &[Type],
    ) -> OperationState;
}
