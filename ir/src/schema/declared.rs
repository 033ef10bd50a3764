//! The traits that `#[op]` implements for the typed handle of an op.

use std::hash::Hash;

use crate::{AnyOp, Handle, Ir, OpSchema, OperationState, Result};

/// The typed handle of an op that a dialect declares. `#[op]` implements it.
pub trait DeclaredOp: AnyOp + 'static {
    /// The name with its dialect, such as `arith.addi`.
    const NAME: &'static str;

    /// The declaration, as data.
    const SCHEMA: &'static OpSchema;

    /// Lists the interfaces that the op implements.
    fn interfaces(_: &mut crate::Interfaces<Self>) {}
}

impl<O: DeclaredOp + Eq + Hash> Handle for O {
    #[inline]
    fn is_in(self, ir: &Ir) -> bool {
        self.into().is_in(ir)
    }
}

/// Arguments from which the op `O` can be built.
///
/// `#[op]` provides it for a tuple of the result types (unless they are inferred), then the
/// operands and required properties as declared. Implement it for other types to give an op more
/// builders.
#[diagnostic::on_unimplemented(
    message = "`{O}` cannot be built from `{Self}`",
    note = "pass the result types (unless inferred), then the operands and required properties as declared"
)]
pub trait BuildArgs<O> {
    /// Adds everything but the name and the location to `state`.
    ///
    /// # Panics
    ///
    /// If the result types cannot be inferred.
    fn fill(self, ir: &Ir, state: &mut OperationState);

    /// Like [`fill`](Self::fill), but returns an error if the result types cannot be inferred.
    /// After an error, `state` is incomplete.
    #[track_caller]
    fn try_fill(self, ir: &Ir, state: &mut OperationState) -> Result<()>
    where
        Self: Sized,
    {
        self.fill(ir, state);
        Ok(())
    }
}

/// Connects [`BuildArgs`] to the builder that `#[op]` writes.
///
/// The compiler explains an unmet bound by listing the impls of its trait. So `#[op]` does not
/// implement `BuildArgs`, which all ops share. It gives each op a private trait, whose error shows
/// that op's tuple, and implements this one for the arguments that the private one accepts.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be built from `{Args}`")]
pub trait DeclaredBuilder<Args> {
    /// Does the work of [`BuildArgs::fill`].
    fn fill_from(args: Args, ir: &Ir, state: &mut OperationState);

    /// Does the work of [`BuildArgs::try_fill`].
    #[track_caller]
    fn try_fill_from(args: Args, ir: &Ir, state: &mut OperationState) -> Result<()> {
        Self::fill_from(args, ir, state);
        Ok(())
    }
}

impl<O: DeclaredBuilder<Args>, Args> BuildArgs<O> for Args {
    #[track_caller]
    fn fill(self, ir: &Ir, state: &mut OperationState) {
        O::fill_from(self, ir, state);
    }

    #[track_caller]
    fn try_fill(self, ir: &Ir, state: &mut OperationState) -> Result<()> {
        O::try_fill_from(self, ir, state)
    }
}
