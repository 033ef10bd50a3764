//! The blocks of a valid `scf` op.

use regionir::OpBuilder;
use regionir_ir::{Block, Ir, Op, Region, Value};

pub(super) fn entry_block(ir: &Ir, region: Region) -> Block {
    region.entry(ir).expect("this region of a valid op has a block")
}

pub(super) fn terminator(ir: &Ir, block: Block) -> Op {
    block.last_op(ir).expect("a valid block has a terminator")
}

/// Erases the terminator of `block`, leaves the builder in its place, and returns its operands.
pub(super) fn take_terminator(b: &mut OpBuilder<'_>, block: Block) -> Vec<Value> {
    let terminator = terminator(b, block);
    let operands = terminator.operands(b).to_vec();
    b.set_insertion_point_to_end(block);
    b.erase_op(terminator);
    operands
}
