//! Putting the bodies of functions in place of calls.
//!
//! [`call`] and [`last_call`] inline one call. [`run`] decides which calls to inline.
//!
//! ```
//! use regionir::dialects;
//! use regionir::prelude::*;
//! use regionir::transforms::inline;
//!
//! let mut ir = Ir::new(&Context::new(dialects::standard()));
//! let module = ir.parse(
//!     "func.func private @negate(%x: f32) -> f32 { %y = arith.negf %x : f32  return %y : f32 }
//!      func.func @f(%x: f32) -> f32 { %y = call @negate(%x) : (f32) -> f32  return %y : f32 }",
//! )?;
//! assert!(inline::run(&mut ir, module));
//! let names: Vec<_> = module.walk(&ir).skip(1).map(|op| op.name(&ir)).collect();
//! assert_eq!(names, ["func.func", "arith.negf", "func.return"]);
//! # Ok::<(), Diagnostic>(())
//! ```

mod policy;
mod splice;

use regionir_ir::{Block, Ir, OperationState, Value};

pub use self::policy::{InlineOptions, InlinePass, pass, run, run_with};
pub use self::splice::{call, last_call};

/// An exit of a function that can become a branch. Only a body of several blocks needs it.
///
/// ```
/// use regionir::dialects::{self, cf, func};
/// use regionir::prelude::*;
/// use regionir::transforms::inline::Return;
/// use regionir::transforms::inline;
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
