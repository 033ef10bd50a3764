//! What the builders of views share.

use regionir_ir::{Context, DeclaredOp, Diagnostic, OperationState, Result, Type};

use super::types::{MemRefType, StridedLayout};

/// Implements `BuildArgs` with a body that may fail, as a builder that infers its type can.
macro_rules! fallible_builder {
    ($op:ty, $arguments:ty, |$pattern:pat_param, $ir:ident, $state:ident| $body:block) => {
        impl regionir_ir::BuildArgs<$op> for $arguments {
            #[track_caller]
            fn fill(self, ir: &regionir_ir::Ir, state: &mut regionir_ir::OperationState) {
                if let Err(error) = regionir_ir::BuildArgs::<$op>::try_fill(self, ir, state) {
                    panic!("{}", error.message());
                }
            }

            fn try_fill(
                self,
                $ir: &regionir_ir::Ir,
                $state: &mut regionir_ir::OperationState,
            ) -> regionir_ir::Result<()> {
                let $pattern = self;
                let mut fill = || $body;
                let outcome = fill();
                super::building::name_op_in_error::<$op>($ir, $state, outcome)
            }
        }
    };
}
pub(super) use fallible_builder;

/// Gives the error of a builder the name and the location of the op.
pub(super) fn name_op_in_error<O: DeclaredOp>(
    ctx: &Context,
    state: &OperationState,
    outcome: Result<()>,
) -> Result<()> {
    outcome.map_err(|error| {
        Diagnostic::new(format!("'{}' op {}", O::NAME, error.message())).at(ctx, state.loc())
    })
}

/// The parts and the layout of the type of a view's source, or an error if it has no strides.
pub(super) fn strided_source(
    ctx: &Context,
    source: Type,
) -> Result<(MemRefType<'_>, StridedLayout)> {
    let parts =
        MemRefType::of(ctx, source).and_then(|memref| Some((memref, memref.strided_layout(ctx)?)));
    parts.ok_or_else(|| {
        Diagnostic::new(format!("needs a strided memref, not '{}'", source.display(ctx)))
    })
}
