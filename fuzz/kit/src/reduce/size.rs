//! The measure that every candidate must lower.

use regionir::prelude::*;

use super::attrs;
use super::traversal::blocks_of;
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
    /// The sum, over the ops, of the number of the op's block in a walk. Hoisting an op lowers it.
    block_numbers: usize,
    /// The sum, over the operands, of the number of the value in a walk. Using an earlier value
    /// lowers it, which may leave a later value dead.
    operand_numbers: u64,
    /// The sum of the weights of the attributes.
    attrs: u64,
}

impl Size {
    /// Measures a program, which may be invalid.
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
                size.block_numbers += size.blocks * block.ops(ir).count();
                values.extend(block.arguments(ir));
            }
        }
        size.positions += values.len();

        for operand in module.walk(ir).flat_map(|op| op.operands(ir)) {
            size.operand_numbers += values.index_of(operand).unwrap_or(0) as u64;
        }
        size
    }

    pub(super) fn ops(self) -> usize {
        self.ops
    }
}
