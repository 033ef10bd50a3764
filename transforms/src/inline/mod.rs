//! Putting the bodies of functions in place of calls.
//!
//! [`call`] and [`last_call`] inline one call. [`run`] decides which calls to inline.

mod policy;
mod splice;

use regionir_ir::{Block, Ir, OperationState, Value};

pub use self::policy::{InlineOptions, InlinePass, pass, run, run_with};
pub use self::splice::{call, last_call};

/// An exit of a function that can become a branch. Only a body of several blocks needs it.
#[doc(alias = "handleTerminator")]
pub trait Return {
    /// A terminator that passes `values` to the arguments of `destination`.
    fn branch(&self, ir: &Ir, destination: Block, values: &[Value]) -> OperationState;

    /// Whether there is such a terminator: its dialect may be missing from the context.
    fn can_branch(&self, _: &Ir) -> bool {
        true
    }
}
