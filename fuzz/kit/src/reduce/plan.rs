//! The edits that one step could make to one program.

use std::ops::Range;

use regionir::prelude::*;

use crate::Program;

type Apply = dyn Fn(&mut Program, Range<usize>) -> Option<()> + Send + Sync;

/// A list of edits, to be made on a copy of the program that it was drawn up for. An edit that
/// gives up returns `None`, and may leave the copy in any state.
pub(super) struct Plan {
    len: usize,
    first_chunk: usize,
    apply: Box<Apply>,
}

impl Plan {
    /// Edits of which any run can be made at once.
    pub(super) fn in_chunks<T: Send + Sync + 'static>(
        sites: impl IntoIterator<Item = T>,
        edit: impl Fn(&mut Program, &[T]) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        let sites: Vec<T> = sites.into_iter().collect();
        let len = sites.len();
        Self { len, first_chunk: len, apply: Box::new(move |it, range| edit(it, &sites[range])) }
    }

    /// Edits that are alternatives, or get in each other's way.
    pub(super) fn one_by_one<T: Copy + Send + Sync + 'static>(
        sites: impl IntoIterator<Item = T>,
        edit: impl Fn(&mut Program, T) -> Option<()> + Send + Sync + 'static,
    ) -> Self {
        Self { first_chunk: 1, ..Self::in_chunks(sites, move |it, sites| edit(it, sites[0])) }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn first_chunk(&self) -> usize {
        self.first_chunk
    }

    pub(super) fn apply(&self, program: &mut Program, edits: Range<usize>) -> Option<()> {
        (self.apply)(program, edits)
    }
}

/// The ops within the module, users before definitions and each op before those that it holds.
pub(super) fn ops_backward(program: &Program) -> impl Iterator<Item = Op> + use<> {
    let ops: Vec<Op> = program.module.walk_post_order(&program.ir).collect();
    ops.into_iter().rev().skip(1)
}

/// The blocks of the regions of `op`.
pub(super) fn blocks_of(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).flat_map(|region| region.blocks(ir))
}

/// The arguments of `block`, and the results of its ops.
pub(super) fn values_of(ir: &Ir, block: Block) -> impl Iterator<Item = Value> {
    block.arguments(ir).chain(block.ops(ir).flat_map(|op| op.results(ir)))
}
