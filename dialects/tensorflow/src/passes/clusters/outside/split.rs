//! Splitting one cluster, and putting its two programs side by side.

use regionir::prelude::*;
use regionir::transforms::slots::Slots;

use super::extract::Extractor;
use super::host_copy;
use super::plan::Plan;
use crate::passes::clusters::launches;
use crate::tf::WhileRegionOp;
use crate::tf_device::{LaunchOp, ParallelExecuteOp, ReturnOp};

/// Replaces the cluster by a `parallel_execute` of a launch on each host and the cluster.
pub(super) fn cluster(ir: &mut Ir, plan: &Plan, tables: &mut SymbolTables) -> Result<()> {
    launches::adopt_returned_types(ir, *plan.cluster, tables)?;
    let mut extractor = Extractor::new(ir, plan, tables);
    for op in plan.control_flow.iter() {
        let host_copy = host_copy::create(ir, &mut extractor.host, op);
        // The host copy of a loop receives its condition.
        let mut has_transfers = op.is::<WhileRegionOp>(ir);
        for index in 0..op.regions(ir).len() {
            // The host copy's block holds just its yield, and in a loop the receive of the
            // condition.
            let first =
                only_block(ir, host_copy, index).first_op(ir).expect("the block has a yield");
            let block = only_block(ir, op, index);
            has_transfers |= extractor.extract(ir, block, InsertionPoint::Before(first))?;
        }
        extractor.add_host_copy(ir, host_copy, op, has_transfers);
    }
    let end = InsertionPoint::End(extractor.host.program());
    extractor.extract(ir, only_block(ir, *plan.cluster, 0), end)?;

    let host_results = host_results(ir, plan, &extractor);
    let programs = extractor.host.into_programs(ir, plan);
    run_side_by_side(ir, plan, &programs, &host_results)
}

fn only_block(ir: &Ir, op: Op, region: usize) -> Block {
    op.region_at(ir, region).only_block(ir).expect("the regions have one block each")
}

/// The indices of the cluster's results that the host now makes, in the order in which the host
/// makes them.
fn host_results(ir: &Ir, plan: &Plan, extractor: &Extractor<'_>) -> Vec<usize> {
    let mut found = Vec::new();
    for (index, value) in plan.exit.operands(ir).enumerate() {
        if let Some(op) = value.defining_op(ir)
            && extractor.host.defines(ir, value)
        {
            found.push((extractor.position(op), index));
        }
    }
    found.sort_unstable();
    found.into_iter().map(|(_, index)| index).collect()
}

/// Builds the `parallel_execute` of the hosts' `programs` and the cluster. The results at
/// `host_results` are removed from the cluster, and the first host returns them instead.
fn run_side_by_side(
    ir: &mut Ir,
    plan: &Plan,
    programs: &[Block],
    host_results: &[usize],
) -> Result<()> {
    let cluster = plan.cluster;
    let loc = cluster.loc(ir);
    let moved: HandleSet<Value> =
        host_results.iter().map(|&index| cluster.result_at(ir, index)).collect();
    let kept: Vec<Value> = cluster.results(ir).filter(|&result| !moved.contains(result)).collect();
    let old_results = [moved.to_vec(), kept.clone()].concat();

    let mut state = OperationState::new(ir.op_name_of::<ParallelExecuteOp>(), loc);
    state.add_results(old_results.iter().map(|result| result.ty(ir)));
    state.add_empty_regions(programs.len() + 1);
    let mut b = OpBuilder::before(ir, cluster);
    let parallel = b.create_op(&state);
    for (index, &old) in old_results.iter().enumerate() {
        let new = parallel.result_at(&b, index);
        b.replace_all_uses(old, new);
    }

    let returned: Vec<Value> =
        host_results.iter().map(|&index| plan.exit.operand_at(&b, index)).collect();
    for (core, &program) in programs.iter().enumerate() {
        let returned = if core == 0 { &returned[..] } else { &[] };
        b.build_block(parallel.region_at(&b, core), loc, &[], |b, _| {
            let results = launch(b, loc, plan.hosts[core], program, returned).results(b).to_vec();
            b.create::<ReturnOp>(loc, &results[..]);
        });
    }
    b.build_block(parallel.region_at(&b, programs.len()), loc, &[], |b, _| {
        let exit = b.create::<ReturnOp>(loc, &kept[..]);
        b.move_op(cluster, InsertionPoint::Before(*exit));
    });
    let slots = Slots::of(ir, cluster);
    let removed: Vec<_> = moved.iter().filter_map(|result| slots.get(result)).collect();
    slots.remove(ir, removed, &[])
}

/// Builds a launch on `device` of `program`, which returns `values`.
fn launch(b: &mut OpBuilder<'_>, loc: Loc, device: Ident, program: Block, values: &[Value]) -> Op {
    OpBuilder::at_end(b, program).create::<ReturnOp>(loc, values);
    let mut state = OperationState::new(b.op_name_of::<LaunchOp>(), loc);
    state.add_attr(b.named_attr("device", device.to_attr(b)));
    state.add_results(values.iter().map(|value| value.ty(b)));
    state.add_region(program.parent_region(b).expect("a program has a region of its own"));
    b.create_op(&state)
}
