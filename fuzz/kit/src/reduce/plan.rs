//! The edits that one step could make to one program.

use std::ops::Range;

use crate::Program;

type Apply = dyn Fn(&mut Program, Range<usize>) -> bool + Send + Sync;

/// A list of edits, to be made on a copy of the program that it was planned for. A *target* says
/// where one edit applies.
///
/// An edit returns whether it succeeded. If not, it may leave the copy in any state.
pub(super) struct Plan {
    len: usize,
    /// How many edits to try together at first.
    first_chunk_size: usize,
    apply: Box<Apply>,
}

impl Plan {
    /// Edits of which any consecutive ones can be made together.
    pub(super) fn in_chunks<T: Send + Sync + 'static>(
        targets: impl IntoIterator<Item = T>,
        edit: impl Fn(&mut Program, &[T]) -> bool + Send + Sync + 'static,
    ) -> Self {
        let targets: Vec<T> = targets.into_iter().collect();
        Self {
            len: targets.len(),
            first_chunk_size: targets.len(),
            apply: Box::new(move |program, range| edit(program, &targets[range])),
        }
    }

    /// Edits that are alternatives, or that interfere with each other.
    pub(super) fn one_by_one<T: Copy + Send + Sync + 'static>(
        targets: impl IntoIterator<Item = T>,
        edit: impl Fn(&mut Program, T) -> bool + Send + Sync + 'static,
    ) -> Self {
        let plan = Self::in_chunks(targets, move |program, chunk| edit(program, chunk[0]));
        Self { first_chunk_size: 1, ..plan }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn first_chunk_size(&self) -> usize {
        self.first_chunk_size
    }

    /// Makes the `edits` to `program`, and returns whether they succeeded.
    pub(super) fn apply(&self, program: &mut Program, edits: Range<usize>) -> bool {
        (self.apply)(program, edits)
    }
}
