//! Patterns on `scf.parallel` and `scf.forall`.

use regionir::OpBuilder;
use regionir_ir::{HandleSet, Int, Ir, Op, Value};

use super::{exit, move_body, only_op, replace_each, yielded};
use crate::arith;
use crate::rewrite::{require, require_arith, value};
use crate::scf::loops::trip_count;
use crate::scf::poison::is_never_poison;
use crate::scf::{Bound, ForallOp, ParallelOp};

/// The dimensions that take one turn, or `None` if one takes none.
fn single_turns(counts: impl Iterator<Item = Option<Int>>) -> Option<Vec<usize>> {
    let counts: Vec<_> = counts.collect();
    require(!counts.contains(&Some(Int::ZERO)))?;
    Some((0..counts.len()).filter(|&dimension| counts[dimension] == Some(Int::from(1))).collect())
}

/// A dimension of no turns removes the loop, and one of one turn is no dimension.
pub(super) fn drop_short_dimensions(b: &mut OpBuilder<'_>, op: ParallelOp) -> Option<()> {
    require(op.has_all_bounds(b))?;
    let (rank, body, inits) = (op.steps(b).len(), op.body(b).entry(b)?, op.inits(b).to_vec());
    let number = |index| op.operand_at(b, index).constant(b)?.as_int(b);
    let counts =
        (0..rank).map(|at| trip_count(number(at), number(rank + at), number(2 * rank + at)));
    let Some(single) = single_turns(counts) else {
        b.replace_op(op, inits);
        return Some(());
    };
    require(!single.is_empty())?;
    for &dimension in &single {
        let (counter, lower) = (body.argument_at(b, dimension), op.operand_at(b, dimension));
        b.replace_all_uses(counter, lower);
    }
    if single.len() < rank {
        b.remove_arguments(body, single.iter().copied());
        b.remove_operands(
            op,
            (0..3).flat_map(|group| single.iter().map(move |at| group * rank + at)),
        );
        return Some(());
    }
    let (reduce, region, mut results) = (body.last_op(b)?, op.body(b), Vec::new());
    move_body(b, region, *op);
    for (index, init) in inits.into_iter().enumerate() {
        let reduction = reduce.region_at(b, index);
        let (arguments, value) = (reduction.arguments(b).to_vec(), reduce.operand_at(b, index));
        replace_each(b, arguments, [init, value]);
        results.extend(yielded(b, reduction));
        move_body(b, reduction, *op);
    }
    b.replace_op(op, results);
    Some(())
}

fn constant(ir: &Ir, value: Value) -> Option<Int> {
    value.constant(ir)?.as_int(ir)
}

fn always_runs(ir: &Ir, op: ParallelOp) -> bool {
    op.lower(ir).zip(op.upper(ir)).all(|(lower, upper)| {
        constant(ir, lower).zip(constant(ir, upper)).is_some_and(|(lower, upper)| lower < upper)
    })
}

/// Whether each step of `inner` is positive and no bound is poison, given that `outer` is defined.
fn has_defined_bounds(ir: &Ir, inner: ParallelOp, outer: ParallelOp) -> bool {
    let outer_bounds: HandleSet<Value> = outer.operands(ir).collect();
    let is_defined = |bound| outer_bounds.contains(bound) || is_never_poison(ir, bound);
    inner.lower(ir).chain(inner.upper(ir)).all(is_defined)
        && inner.steps(ir).all(|step| constant(ir, step) > Some(Int::ZERO))
}

/// A loop that holds just another, whose bounds do not vary, is one loop over both grids.
pub(super) fn join_grids(b: &mut OpBuilder<'_>, outer: ParallelOp) -> Option<()> {
    let region = outer.body(b);
    let inner = only_op(b, region)?.cast::<ParallelOp>(b)?;
    require(outer.has_all_bounds(b) && inner.has_all_bounds(b))?;
    require(outer.results(b).is_empty() && inner.results(b).is_empty())?;
    require(inner.operands(b).all(|bound| bound.parent_region(b) != Some(region)))?;
    // The joined loop reads the inner bounds even if the outer loop takes no turn.
    require(always_runs(b, outer) || has_defined_bounds(b, inner, outer))?;
    for group in 0..3 {
        let bounds = inner.operand_group(b, group).to_vec();
        b.extend_operand_group(outer, group, &bounds);
    }
    let (block, body) = (region.entry(b)?, inner.body(b));
    for counter in body.arguments(b).to_vec() {
        let (loc, ty) = (counter.loc(b), counter.ty(b));
        let joined = b.add_argument(block, loc, ty);
        b.replace_all_uses(counter, joined);
    }
    move_body(b, body, *inner);
    b.erase_op(inner);
    Some(())
}

/// Makes constant bounds static, and drops short dimensions unless they are mapped to hardware.
pub(super) fn simplify_grid(b: &mut OpBuilder<'_>, op: ForallOp) -> Option<()> {
    let (old, outputs, region) = (op.bounds(b), op.outputs(b).to_vec(), op.body(b));
    let fix = |bound: Bound| {
        bound.constant(b).filter(|&number| number != i64::MIN).map_or(bound, Bound::Static)
    };
    let mut bounds = old.clone().map(|bounds| bounds.into_iter().map(fix).collect::<Vec<_>>());
    let (rank, mapping) = (bounds[0].len(), op.mapping(b).filter(|mapping| !mapping.is_empty()));
    let number = |group: usize, at: usize| bounds[group][at].constant(b).map(Int::from);
    let Some(mut single) =
        single_turns((0..rank).map(|at| trip_count(number(0, at), number(1, at), number(2, at))))
    else {
        b.replace_op(op, outputs);
        return Some(());
    };
    // What another dialect does to the shared tensors has no meaning outside the loop.
    let is_silent = outputs.is_empty() && exit(b, region)?.walk(b).nth(1).is_none();
    if mapping.is_some() || require_arith(b).is_none() || single.len() == rank && !is_silent {
        single.clear();
    }
    let vanishes = single.len() == rank && is_silent && mapping.is_none();
    require(vanishes || !single.is_empty() || bounds != old)?;

    let (block, loc) = (region.entry(b)?, op.loc(b));
    for &at in &single {
        let (counter, lower) =
            (block.argument_at(b, at), b.int_attr(b.index_type(), bounds[0][at].constant(b)?));
        let lower: Value = value::<arith::ConstantOp>(b, loc, lower);
        b.replace_all_uses(counter, lower);
    }
    if vanishes {
        move_body(b, region, *op);
        b.erase_op(op);
        return Some(());
    }
    b.remove_arguments(block, single.iter().copied());
    for bounds in &mut bounds {
        *bounds =
            (0..rank).filter(|at| single.binary_search(at).is_err()).map(|at| bounds[at]).collect();
    }
    let [lower, upper, steps] = bounds;
    let mut state =
        regionir_ir::OperationState::of::<ForallOp>(b, loc, (lower, upper, steps, outputs));
    state.add_attrs(op.discardable_attrs(b).iter().copied());
    if let Some(mapping) = mapping {
        state.set_property(b, ForallOp::MAPPING, mapping);
    }
    let new: Op = b.create_op(&state);
    b.take_body(new.region_at(b, 0), region);
    b.replace_op(op, new);
    Some(())
}
