//! An error at a byte offset.

use std::fmt::Display;

use regionir::Diagnostic;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// A problem, and where in the file it is. The box keeps a `Result` small.
pub(super) struct Error(Box<Located>);

struct Located {
    offset: usize,
    problem: Diagnostic,
}

impl Error {
    #[cold]
    pub(super) fn new(offset: usize, message: impl Display) -> Self {
        Self::locate(offset, Diagnostic::new(message))
    }

    #[cold]
    pub(super) fn locate(offset: usize, problem: Diagnostic) -> Self {
        Self(Box::new(Located { offset, problem }))
    }

    pub(super) fn offset(&self) -> usize {
        self.0.offset
    }

    /// The problem without its offset.
    pub(super) fn into_problem(self) -> Diagnostic {
        self.0.problem
    }

    /// The error as the user sees it.
    pub(super) fn in_file(self, file_name: &str) -> Diagnostic {
        let Located { offset, problem } = *self.0;
        let error =
            Diagnostic::new(format_args!("{file_name}, byte {offset}: {}", problem.message()));
        problem.notes().iter().cloned().fold(error, Diagnostic::with_note)
    }
}
