//! Finding the ops that cannot be lowered, before anything is changed.

use regionir_ir::{Block, HandleSet, Ir, Op, Result, Traits};
use regionir_transforms::nest;

use super::blocks::{entry_block, terminator};
use crate::checks::ensure;
use crate::scf::bodies::may_have_blocks;
use crate::scf::{ForallOp, IndexSwitchOp, ParallelOp, WhileOp};

/// Checks that each scf op within `root` can be lowered.
pub(super) fn check(ir: &Ir, root: Op) -> Result<()> {
    let mut checked_blocks = HandleSet::new();
    for op in root.walk(ir).skip(1).filter(|&op| is_structured(ir, op)) {
        check_op(ir, op)?;
        if let Some(block) = op.parent_block(ir)
            && checked_blocks.insert(block)
        {
            check_splittable(ir, root, op, block)?;
        }
    }
    Ok(())
}

fn is_structured(ir: &Ir, op: Op) -> bool {
    op.regions(ir).len() > 0 && op.dialect_name(ir) == "scf" && !op.has(ir, Traits::TERMINATOR)
}

fn check_op(ir: &Ir, op: Op) -> Result<()> {
    if let Some(parallel) = op.cast::<ParallelOp>(ir) {
        let has_bounds = parallel.has_all_bounds(ir);
        ensure!(has_bounds, op, ir, "cannot be lowered without two bounds for each step");
    } else if let Some(forall) = op.cast::<ForallOp>(ir) {
        ensure!(
            !forall.writes_shared_outputs(ir),
            op,
            ir,
            "cannot be lowered while it writes to shared outputs: bufferize it first"
        );
    } else if op.is::<IndexSwitchOp>(ir) {
        let has_arguments = op.regions(ir).any(|region| !region.arguments(ir).is_empty());
        ensure!(
            !has_arguments,
            op,
            ir,
            "cannot be lowered: nothing feeds the arguments of its regions"
        );
    } else if let Some(while_op) = op.cast::<WhileOp>(ir) {
        // The verifier allows this within an unreachable block.
        let condition = terminator(ir, entry_block(ir, while_op.before(ir)));
        let forwards_own_result =
            condition.operands(ir).any(|value| value.defining_op(ir) == Some(op));
        ensure!(!forwards_own_result, op, ir, "cannot be lowered: it forwards its own result");
    }
    Ok(())
}

/// Checks that `block`, which holds `op`, may become several blocks.
fn check_splittable(ir: &Ir, root: Op, op: Op, block: Block) -> Result<()> {
    let (Some(region), Some(parent)) = (block.parent_region(ir), block.parent_op(ir)) else {
        return Ok(());
    };
    let is_lowered_too = parent != root && parent.dialect_name(ir) == "scf";
    // An unregistered op's single block might be a graph region or a symbol table. It must not be
    // split if it holds a use before its definition, or a symbol.
    let needs_one_block = region.is_graph(ir)
        && (nest::forward_use(ir, block).is_some()
            || block.ops(ir).any(|inner| inner.symbol_name(ir).is_some()));
    let allows_blocks = terminator(ir, block).might_have(ir, Traits::TERMINATOR)
        && may_have_blocks(ir, region)
        && !needs_one_block;
    ensure!(
        allows_blocks || is_lowered_too,
        op,
        ir,
        "cannot be lowered: the region of '{}' must stay one block",
        parent.name(ir)
    );
    Ok(())
}
