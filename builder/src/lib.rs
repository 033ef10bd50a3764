//! Making IR: [`OpBuilder`], and the macros that declare ops, types and attributes.
//!
//! Depend on the `regionir` crate, which re-exports this one.
#![forbid(unsafe_code)]

mod builder;
mod expansion;
mod fields;

pub use regionir_macros::{DialectAttr, DialectType, Keyword, op};

pub use crate::builder::OpBuilder;
pub use crate::fields::{OpResult, Operand, Successor};

/// What the macros expand to. None of it is stable.
#[doc(hidden)]
pub mod __private {
    pub use regionir_ir::__private::*;
    pub use regionir_ir::constraints::{FixedType, TypeConstraint};
    pub use regionir_ir::*;

    pub use crate::expansion::*;
}
