//! The ops that return from a function.

use regionir_ir::{Block, Ir, Op, OperationState, Region, Traits, Value};

/// An exit of a function that can become a branch. Only a body of several blocks needs it.
///
/// ```
/// use regionir::dialects::{self, cf, func};
/// use regionir::prelude::*;
/// use regionir::transforms::inline::{self, Return};
///
/// /// Ends a function.
/// #[op("toy.return", pure, terminator, implements(Return))]
/// pub struct ReturnOp { values: Vec<Operand> }
///
/// impl Return for ReturnOp {
///     fn branch(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState {
///         OperationState::of::<cf::BranchOp>(ir, self.loc(ir), (values, destination))
///     }
/// }
///
/// let toy = Dialect::new("toy").op::<ReturnOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// let module = ir.parse(
///     r#"func.func @g() { cf.br ^end  ^end: "toy.return"() : () -> () }
///        func.func @f() { call @g() : () -> ()  return }"#,
/// )?;
/// let g = module.body(&ir).first_op(&ir).unwrap();
/// let call = module.walk_of::<func::CallOp>(&ir).next().unwrap();
/// inline::last_call(&mut ir, call, g)?;
/// assert_eq!(module.walk_of::<ReturnOp>(&ir).count(), 0);
/// module.verify(&ir)?;
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "handleTerminator")]
pub trait Return {
    /// A terminator that passes `values` to the arguments of `destination`.
    fn branch(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState;

    /// Whether there is such a terminator: its dialect may be missing from the context.
    fn can_branch(&self, _: &Ir) -> bool {
        true
    }
}

/// Whether `op`, directly in a function's body, returns from that function.
pub(super) fn is_return(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::TERMINATOR) && !op.has(ir, Traits::NO_RETURN) && op.successors(ir).len() == 0
}

/// The ops that return from the function whose body is `region`.
pub(super) fn returns(ir: &Ir, region: Region) -> impl Iterator<Item = Op> {
    region.exits(ir).filter(|&op| is_return(ir, op))
}
