//! The canonicalization patterns of structured control flow.

mod choices;
mod loops;
mod parallel;

use regionir::OpBuilder;
use regionir_ir::interfaces::Loop;
use regionir_ir::{InsertionPoint, Ir, Op, Region, Value};
use regionir_transforms::patterns::region_flow;
use regionir_transforms::prune;

use self::choices::*;
use self::loops::*;
use self::parallel::*;
use super::*;
use crate::rewrite::{canonicalize, require};

canonicalize! {
    IfOp => inline, swap_arms, spread_condition, slim, join_adjacent, choose_by_select, join_nested,
        drop_empty_else;
    IndexSwitchOp => inline, slim;
    ExecuteRegionOp => inline_body, inline_blocks, slim;
    ForOp => fix_counter, inline, yield_invariants, slim;
    WhileOp => inline, assume_condition, repeat_comparison, move_if_down, slim;
    ParallelOp => drop_short_dimensions, join_grids;
    ForallOp => simplify_grid;
}

fn inline(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    require(region_flow::inline_certain_path(b, op))
}

/// Removes the values that an op need not carry. Pruning costs all that the op holds, so it is done
/// here only when it is likely to pay. The driver prunes everything after each round.
fn slim(b: &mut OpBuilder<'_>, op: Op) -> Option<()> {
    let is_loop = op.interface::<dyn Loop>(b).is_some();
    require(is_loop || !op.results(b).is_empty())?;
    let changed = region_flow::share_values(b, op);
    let has_dead_result = !is_loop && op.results(b).any(|result| !result.is_used(b));
    let pruned = (changed || has_dead_result) && prune::dead_results_nearby(b, op);
    require(changed || pruned)
}

/// The terminator of a region of one block.
fn exit(ir: &Ir, region: Region) -> Option<Op> {
    region.only_block(ir)?.last_op(ir)
}

/// What a region of one block yields. An empty region yields nothing.
fn yielded(ir: &Ir, region: Region) -> Vec<Value> {
    exit(ir, region).map(|exit| exit.operands(ir).to_vec()).unwrap_or_default()
}

/// Whether a region holds nothing but its terminator, if that.
fn is_idle(ir: &Ir, region: Region) -> bool {
    region.ops(ir).nth(1).is_none()
}

/// The one op in a region besides its terminator.
fn only_op(ir: &Ir, region: Region) -> Option<Op> {
    region.ops(ir).next().filter(|_| region.ops(ir).take(3).count() == 2)
}

/// Moves all but the terminator of a region to just before `anchor`.
fn move_body(ir: &mut Ir, region: Region, anchor: Op) {
    while let Some(op) =
        region.entry(ir).and_then(|block| block.first_op(ir)).filter(|op| op.next_op(ir).is_some())
    {
        ir.move_op(op, InsertionPoint::Before(anchor));
    }
}

fn replace_each(ir: &mut Ir, old: Vec<Value>, new: impl IntoIterator<Item = Value>) {
    old.into_iter().zip(new).for_each(|(old, new)| ir.replace_all_uses(old, new));
}
