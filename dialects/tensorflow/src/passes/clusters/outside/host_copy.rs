//! The *host copy* of a branch or loop: an op of the same kind, without values, that takes the same
//! path on the host as the original does on the device.

use regionir::prelude::*;

use super::host::Host;
use crate::passes::clusters::marks::MARK;
use crate::tf::{self, WhileRegionOp, YieldOp};

/// Makes the host copy of `op`, detached and marked, with only a yield in each region.
///
/// The host copy of a branch has the same selector, which crosses like any other operand. The
/// host copy of a loop receives the condition in each iteration.
pub(super) fn create(ir: &mut Ir, host: &mut Host, op: Op) -> Op {
    let loc = op.loc(ir);
    let stateful = ir.bool_attr(false);
    ir.set_attr(op, "is_stateless", stateful);

    let mut state = OperationState::new(op.op_name(ir), loc);
    state.add_empty_regions(op.regions(ir).len());
    state.add_attr(ir.named_attr("is_stateless", stateful));
    state.add_attr(ir.named_attr(MARK, ir.string_attr("temp")));
    let as_loop = op.cast::<WhileRegionOp>(ir);
    if let Some(original) = as_loop {
        let count = ir.int_attr(ir.int_type(64), original.parallel_iterations(ir));
        state.add_attr(ir.named_attr("parallel_iterations", count));
    } else {
        state.add_operands(op.operands(ir));
        for name in ["_then_func_name", "_else_func_name"] {
            state.add_attrs(op.attr(ir, name).map(|value| ir.named_attr(name, value)));
        }
    }

    let mut b = OpBuilder::new(ir);
    let host_copy = b.create_op(&state);
    for region in host_copy.regions(&b).collect::<Vec<_>>() {
        let exit = b.build_block(region, loc, &[], |b, _| b.create::<YieldOp>(loc, &[][..]));
        host.adopt(exit.parent_block(&b).expect("the yield was built in a block"));
    }
    if let Some(original) = as_loop {
        send_condition(ir, host, original, host_copy);
    }
    host_copy
}

/// Makes the device send the condition of the loop `original`, and its host copy receive it.
fn send_condition(ir: &mut Ir, host: &mut Host, original: WhileRegionOp, host_copy: Op) {
    let exit_of = |region: Region| region.exits(ir).next().expect("the region ends in a yield");
    let device_exit = exit_of(original.cond(ir));
    let host_exit = exit_of(host_copy.region_at(ir, 0));
    let condition = device_exit.operand_at(ir, 0);
    let ty = condition.ty(ir);
    let loc = original.loc(ir);
    let key = ir.string_attr(format!("while_condition_channel_{}", host.new_channel()));

    let mut b = OpBuilder::before(ir, device_exit);
    tf::create(&mut b, "tf.XlaSendToHost", loc, [condition], [], &[("key", key)]);
    b.set_insertion_point_before(host_exit);
    let received = host.receive(&mut b, loc, key, &[ty]).result_at(&b, 0);
    ir.add_operands(host_exit, &[received]);
}
