//! Why something cannot be compiled, before the op that is at fault is known.

use std::fmt::Display;

use regionir::{Diagnostic, Ir, Op};

/// The result of a step that does not know which op it works for.
pub(crate) type Attempt<T> = Result<T, Refusal>;

#[derive(Clone, Debug)]
pub(crate) enum Refusal {
    /// Names a feature that LLVM can compile, and this crate cannot.
    Unsupported(String),
    /// Says what is wrong with the program.
    Invalid(String),
}

impl Refusal {
    /// The error for `op`.
    pub(crate) fn at(self, ir: &Ir, op: Op) -> Diagnostic {
        match self {
            Self::Invalid(problem) => op.error(ir, format_args!("cannot be compiled: {problem}")),
            Self::Unsupported(feature) => {
                let hint = "LLVM can compile it: export the module as LLVM IR, with \
                            'regionir-translate --mlir-to-llvmir'";
                op.error(ir, format_args!("needs {feature}, which the Cranelift back end lacks"))
                    .with_note(Diagnostic::new(hint))
            }
        }
    }
}

pub(crate) fn unsupported<T>(feature: impl Display) -> Attempt<T> {
    Err(Refusal::Unsupported(feature.to_string()))
}

pub(crate) fn invalid<T>(problem: impl Display) -> Attempt<T> {
    Err(Refusal::Invalid(problem.to_string()))
}
