//! The set of dialects from which a context is made.

use std::any::TypeId;
use std::fmt;

use super::interface_table::{InterfaceTable, Interfaces};
use crate::{DeclaredOp, Dialect};

/// The dialects for a [`Context`](crate::Context), which adds the builtin one.
///
/// ```
/// use regionir::dialects::{arith, func};
/// use regionir::prelude::*;
///
/// let ctx = Context::new(Dialects::new().with(func::dialect()).with(arith::dialect()));
/// assert!(ctx.dialect("arith").is_some() && ctx.dialect("builtin").is_some());
/// assert!(ctx.dialect("scf").is_none());
/// ```
#[doc(alias = "DialectRegistry")]
#[derive(Clone, Default)]
#[must_use]
pub struct Dialects {
    pub(crate) dialects: Vec<Dialect>,
    /// Interfaces that were attached afterwards, by the Rust type of their op.
    pub(crate) attached: Vec<(TypeId, InterfaceTable)>,
}

impl Dialects {
    /// No dialects.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one dialect, or several.
    ///
    /// A dialect replaces an earlier one of the same name, so yours may take the name of a standard
    /// one. The exception is `builtin`: [`Context::new`](crate::Context::new) panics on that name.
    pub fn with(mut self, more: impl Into<Dialects>) -> Self {
        let more = more.into();
        for dialect in more.dialects {
            if dialect.name() != "builtin" {
                self.dialects.retain(|earlier| earlier.name() != dialect.name());
            }
            self.dialects.push(dialect);
        }
        self.attached.extend(more.attached);
        self
    }

    /// Attaches the interface `I` to the op `O`, which may be from any crate. This overrides the
    /// op's own implementation.
    ///
    /// Where Rust's orphan rule forbids implementing the trait for `O`, `wrap` can put the op
    /// into a type of yours. It has no effect in a context that lacks `O`.
    #[doc(alias = "attachInterface")]
    #[track_caller]
    pub fn attach<O: DeclaredOp, I: ?Sized + 'static>(mut self, wrap: fn(O) -> Box<I>) -> Self {
        let mut interfaces = Interfaces::new();
        interfaces.add(wrap);
        self.attached.push((TypeId::of::<O>(), interfaces.table));
        self
    }
}

impl From<Dialect> for Dialects {
    fn from(dialect: Dialect) -> Self {
        Self { dialects: vec![dialect], attached: Vec::new() }
    }
}

impl fmt::Debug for Dialects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.dialects).finish()
    }
}
