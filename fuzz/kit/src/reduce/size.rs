//! The measure that every candidate must lower.

use regionir::prelude::*;

use super::attrs;
use super::plan::blocks_of;
use crate::Program;

/// How big a program is. An earlier field outweighs all the later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size {
    /// The ops that are not constants.
    computations: usize,
    ops: usize,
    blocks: usize,
    successors: usize,
    /// Operands, results and block arguments.
    positions: usize,
    /// How late the blocks of the ops come, an op's own before those within it.
    depth: usize,
    /// How late the values of the operands are defined. Using earlier ones leaves later ones dead.
    lateness: u64,
    attrs: u64,
}

impl Size {
    /// The program need not verify.
    pub(super) fn of(Program { ir, module }: &Program) -> Self {
        let mut size = Self::default();
        let mut values = HandleSet::new();
        for op in module.walk(ir) {
            size.computations += usize::from(!op.has(ir, Traits::CONSTANT));
            size.ops += 1;
            size.successors += op.successors(ir).len();
            size.positions += op.operands(ir).len();
            size.attrs += op.attrs(ir).map(|attr| attrs::weight(ir, op, attr)).sum::<u64>();
            values.extend(op.results(ir));
            for block in blocks_of(ir, op) {
                size.blocks += 1;
                size.depth += size.blocks * block.ops(ir).count();
                values.extend(block.arguments(ir));
            }
        }
        size.positions += values.len();
        let operands = module.walk(ir).flat_map(|op| op.operands(ir));
        size.lateness = operands.filter_map(|it| values.index_of(it)).map(|it| it as u64).sum();
        size
    }

    pub(super) fn ops(self) -> usize {
        self.ops
    }
}
