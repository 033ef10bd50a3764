//! Reading and moving the ops of a single-block region, as most `scf` ops have.

use regionir_ir::{BlockCount, InsertionPoint, Ir, Op, Region, Traits, Value};

/// The terminator of a region of one block.
pub(super) fn terminator(ir: &Ir, region: Region) -> Option<Op> {
    region.only_block(ir)?.last_op(ir)
}

/// What a region of one block yields. An empty region yields nothing.
pub(super) fn yielded(ir: &Ir, region: Region) -> Vec<Value> {
    terminator(ir, region).map(|exit| exit.operands(ir).to_vec()).unwrap_or_default()
}

/// Whether a region holds no op besides its terminator.
pub(super) fn does_nothing(ir: &Ir, region: Region) -> bool {
    region.ops(ir).nth(1).is_none()
}

/// The only op in `region` besides the terminator, if there is exactly one.
pub(super) fn only_op(ir: &Ir, region: Region) -> Option<Op> {
    let mut ops = region.ops(ir);
    match (ops.next(), ops.next(), ops.next()) {
        (Some(op), Some(_terminator), None) => Some(op),
        _ => None,
    }
}

/// Moves all ops of a region but its terminator to just before `anchor`.
pub(super) fn move_body(ir: &mut Ir, region: Region, anchor: Op) {
    let Some(block) = region.entry(ir) else { return };
    while let Some(op) = block.first_op(ir)
        && op.next_op(ir).is_some()
    {
        ir.move_op(op, InsertionPoint::Before(anchor));
    }
}

/// Whether the parent op of `region` allows it several blocks. An unregistered op is assumed to.
pub(crate) fn may_have_blocks(ir: &Ir, region: Region) -> bool {
    let Some(op) = region.parent_op(ir) else { return false };
    let field = op.schema(ir).and_then(|schema| schema.region_field(region.index(ir)));
    let one_block_traits = Traits::NO_TERMINATOR | Traits::GRAPH_REGIONS | Traits::SYMBOL_TABLE;
    field.is_none_or(|field| field.blocks == BlockCount::Any)
        && !op.op_name(ir).traits(ir).intersects(one_block_traits)
}
