//! Making parallel loops sequential: `scf.forall` becomes `scf.parallel`, which becomes a nest of
//! `scf.for`s.

use regionir::OpBuilder;
use regionir_ir::{InsertionPoint, Loc, Op, Type, Value};

use super::annotations::copy_loop_annotations;
use super::blocks::{entry_block, take_terminator, terminator};
use crate::scf::{Bound, ForOp, ForallOp, ParallelOp, ReduceOp, YieldOp};

/// Replaces a loop without shared outputs. The builder must be just before it.
pub(super) fn forall_to_parallel(b: &mut OpBuilder<'_>, op: ForallOp) -> ParallelOp {
    let loc = op.loc(b);
    let body = entry_block(b, op.body(b));
    let [mut lower, mut upper, mut steps] = op.bounds(b);
    // Without dimensions the body runs once, but an `scf.parallel` needs a dimension.
    if steps.is_empty() {
        let index = b.index_type();
        b.add_argument(body, loc, index);
        lower.push(Bound::Static(0));
        upper.push(Bound::Static(1));
        steps.push(Bound::Static(1));
    }

    let mut materialize = |bounds: Vec<Bound>| -> Vec<Value> {
        bounds.into_iter().map(|bound| bound.materialize(b, loc)).collect()
    };
    let args = (materialize(lower), materialize(upper), materialize(steps), []);
    let parallel = b.create::<ParallelOp>(loc, args);
    copy_loop_annotations(b, op, parallel);

    b.take_body(parallel.body(b), op.body(b));
    take_terminator(b, body);
    let reduction_count = 0;
    b.create::<ReduceOp>(loc, ([], reduction_count));
    b.erase_op(op);
    parallel
}

/// Replaces `op` with a nest of `scf.for`s that carry the reductions, and returns the outermost. The
/// builder must be just before `op`.
pub(super) fn parallel_to_for(b: &mut OpBuilder<'_>, op: ParallelOp) -> ForOp {
    let loc = op.loc(b);
    let argument_types: Vec<Type> =
        [b.index_type()].into_iter().chain(op.result_types(b)).collect();
    let dimensions: Vec<_> = op.lower(b).zip(op.upper(b)).zip(op.steps(b)).collect();

    let mut loops: Vec<ForOp> = Vec::new();
    let mut totals = op.inits(b).to_vec();
    for ((lower, upper), step) in dimensions {
        let nested = b.create::<ForOp>(loc, (lower, upper, step, &totals));
        if !loops.is_empty() {
            b.create::<YieldOp>(loc, nested.results(b).to_vec());
        }
        b.build_block(nested.body(b), loc, &argument_types, |_, _| ());
        b.set_insertion_point_to_end(entry_block(b, nested.body(b)));
        totals = nested.iter_args(b).to_vec();
        loops.push(nested);
    }
    let (Some(&outermost), Some(&innermost)) = (loops.first(), loops.last()) else {
        unreachable!("a valid loop has a dimension");
    };
    copy_loop_annotations(b, op, innermost);

    let body = entry_block(b, op.body(b));
    let reduce = terminator(b, body);
    let counters: Vec<Value> = loops.iter().map(|nested| nested.induction_variable(b)).collect();
    let innermost_body = entry_block(b, innermost.body(b));
    b.merge_blocks(innermost_body, body, &counters);
    reduce_to_yield(b, loc, reduce, totals);
    b.replace_op(op, outermost);
    outermost
}

/// Replaces an `scf.reduce` with its regions, which add its operands to `totals`, and a yield of the
/// new totals.
fn reduce_to_yield(b: &mut OpBuilder<'_>, loc: Loc, reduce: Op, mut totals: Vec<Value>) {
    b.set_insertion_point_before(reduce);
    for (index, total) in totals.iter_mut().enumerate() {
        let block = entry_block(b, reduce.region_at(b, index));
        let term = reduce.operand_at(b, index);
        let reduce_return = terminator(b, block);
        b.inline_block(block, InsertionPoint::Before(reduce), &[*total, term]);
        *total = reduce_return.operand_at(b, 0);
        b.erase_op(reduce_return);
    }
    b.erase_op(reduce);
    b.create::<YieldOp>(loc, totals);
}
