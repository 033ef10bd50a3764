//! Patterns on `scf.execute_region`.

use std::iter::successors;

use regionir::OpBuilder;
use regionir_ir::interfaces::Function;
use regionir_ir::{Block, BlockPosition, InsertionPoint, Ir, Op};
use regionir_transforms::patterns::Canonicalize;
use regionir_transforms::patterns::region_flow::{inline_certain_path, simplify_values};

use crate::cf;
use crate::rewrite::{replace_each, replace_with_new};
use crate::scf::bodies::may_have_blocks;
use crate::scf::{ExecuteRegionOp, YieldOp};

impl Canonicalize for ExecuteRegionOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        inline_single_block(b, *self)
            || inline_multiple_blocks(b, *self)
            || simplify_values(b, *self)
    }
}

/// Replaces the op with the ops of its only block.
fn inline_single_block(b: &mut OpBuilder<'_>, op: ExecuteRegionOp) -> bool {
    if op.no_inline(b) {
        return false;
    }
    inline_certain_path(b, op)
}

/// Inlines the op's blocks into the enclosing region, if that region allows several blocks.
///
/// Later `scf.execute_region`s in the block are inlined too, last first, so that no op moves twice.
fn inline_multiple_blocks(b: &mut OpBuilder<'_>, op: ExecuteRegionOp) -> bool {
    let Some(block) = op.parent_block(b) else { return false };
    if !may_split(b, block) || !has_inlinable_blocks(b, op) || !b.has_op::<cf::BranchOp>() {
        return false;
    }

    let to_inline: Vec<ExecuteRegionOp> = successors(Some(*op), |earlier| earlier.next_op(b))
        .filter_map(|later| later.cast(b))
        .filter(|&later| has_inlinable_blocks(b, later))
        .collect();
    for op in to_inline.into_iter().rev() {
        inline_blocks(b, block, op);
    }
    true
}

/// Whether `block` is in a function or an `scf.execute_region`, and may become several blocks.
fn may_split(ir: &Ir, block: Block) -> bool {
    let Some(region) = block.parent_region(ir) else { return false };
    let Some(parent) = region.parent_op(ir) else { return false };
    let is_function = || parent.interface::<dyn Function>(ir).is_some();
    (parent.is::<ExecuteRegionOp>(ir) || is_function()) && may_have_blocks(ir, region)
}

fn has_inlinable_blocks(ir: &Ir, op: ExecuteRegionOp) -> bool {
    let body = op.body(ir);
    !op.no_inline(ir)
        && body.blocks(ir).nth(1).is_some()
        && body.exits(ir).all(|exit| exit.is::<YieldOp>(ir))
}

/// Splits `block` at `op`, and puts the blocks of `op` between the two halves.
fn inline_blocks(b: &mut OpBuilder<'_>, block: Block, op: ExecuteRegionOp) {
    let body = op.body(b);
    let loc = op.loc(b);
    let entry = body.entry(b).expect("the body has several blocks");

    let continuation = b.split_block(InsertionPoint::After(*op));
    let types: Vec<_> = op.result_types(b).collect();
    b.insert_arguments(continuation, 0, loc, &types);
    let results = op.results(b).to_vec();
    let arguments = continuation.arguments(b).to_vec();
    replace_each(b, &results, &arguments);

    for yield_op in body.exits(b).collect::<Vec<Op>>() {
        b.set_insertion_point_before(yield_op);
        replace_with_new::<cf::BranchOp>(
            b,
            yield_op,
            (yield_op.operands(b).to_vec(), continuation),
        );
    }
    b.inline_region(body, BlockPosition::Before(continuation));
    b.set_insertion_point_to_end(block);
    b.erase_op(op);
    b.create::<cf::BranchOp>(loc, ([], entry));
}
