//! Listing the parts of a program.

use regionir::prelude::*;

use crate::Program;
use crate::program::function_body;

/// The ops within the module, users before definitions, and each op before the ops nested in it.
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

/// The dialect of `op`, and then all the dialects.
pub(super) fn dialects_starting_at(ir: &Ir, op: Op) -> impl Iterator<Item = &Dialect> {
    op.op_name(ir).dialect(ir).into_iter().chain(ir.dialects())
}

/// The functions within the module that have a body.
pub(super) fn defined_functions(Program { ir, module }: &Program) -> Vec<Op> {
    module.walk(ir).skip(1).filter(|&op| function_body(ir, op).is_some()).collect()
}
