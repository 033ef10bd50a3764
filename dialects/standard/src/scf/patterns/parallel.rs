//! Patterns on `scf.parallel` and `scf.forall`.

use regionir::OpBuilder;
use regionir_ir::{HandleSet, Int, Ir, Op, Region, Value};
use regionir_transforms::nest;

use super::{exit, move_body, only_op, replace_each, yielded};
use crate::arith;
use crate::rewrite::{require, require_arith, value};
use crate::scf::loops::trip_count;
use crate::scf::poison::is_never_poison;
use crate::scf::{Bound, ForallOp, ParallelOp};

/// How many turns a dimension takes, if its bounds show that.
fn turns(ir: &Ir, lower: Bound, upper: Bound, step: Bound) -> Option<Int> {
    let number = |bound: Bound| bound.constant(ir).map(Int::from);
    if lower == upper {
        return Some(Int::ZERO);
    }
    trip_count(number(lower), number(upper), number(step))
}

/// The dimensions that take one turn, or `None` if one takes none.
fn single_turns(ir: &Ir, [lower, upper, steps]: &[Vec<Bound>; 3]) -> Option<Vec<usize>> {
    let rank = steps.len();
    let counts: Vec<_> = (0..rank).map(|at| turns(ir, lower[at], upper[at], steps[at])).collect();
    require(!counts.contains(&Some(Int::ZERO)))?;
    Some((0..rank).filter(|&dimension| counts[dimension] == Some(Int::from(1))).collect())
}

/// Whether the ops in the body of `op` can take its place, as far as their order and names go.
fn can_dissolve(ir: &Ir, op: Op) -> bool {
    let Some(region) = op.parent_region(ir) else { return false };
    let body = op.region_at(ir, 0);
    let reductions = body.exits(ir).flat_map(|exit| exit.regions(ir));
    let all_but_exit = |region: Region| region.ops(ir).rev().skip(1);
    let moved: Vec<Op> = std::iter::once(body).chain(reductions).flat_map(all_but_exit).collect();
    // Only a graph lets the body use the loop's own results, which would be left without a source.
    let mut users = op.results(ir).flat_map(|result| result.users(ir));
    let uses_own_result =
        region.is_graph(ir) && users.any(|user| user == op || user.ancestor_in(ir, body).is_some());
    !uses_own_result
        && moved.iter().all(|inner| inner.symbol_name(ir).is_none())
        && nest::keeps_order(ir, moved, region)
}

/// Replaces a loop that takes no turn with its `inits`, unless it is one of those itself.
fn skip_loop(b: &mut OpBuilder<'_>, op: Op, inits: Vec<Value>) -> Option<()> {
    require(inits.iter().all(|init| init.defining_op(b) != Some(op)))?;
    b.replace_op(op, inits);
    Some(())
}

/// A dimension of no turns removes the loop, and one of one turn is no dimension.
pub(super) fn drop_short_dimensions(b: &mut OpBuilder<'_>, op: ParallelOp) -> Option<()> {
    require(op.has_all_bounds(b))?;
    let rank = op.steps(b).len();
    let body = op.body(b).entry(b)?;
    let inits = op.inits(b).to_vec();
    let bounds = [op.lower(b), op.upper(b), op.steps(b)];
    let bounds = bounds.map(|values| values.map(Bound::Dynamic).collect::<Vec<_>>());
    // A step that has folded to zero or less is undefined, and no longer verifies.
    let is_undefined = op.steps(b).any(|step| constant(b, step).is_some_and(|it| it <= Int::ZERO));
    let Some(single) = single_turns(b, &bounds).filter(|_| !is_undefined) else {
        return skip_loop(b, *op, inits);
    };
    require(!single.is_empty() && (single.len() < rank || can_dissolve(b, *op)))?;
    for &dimension in &single {
        let counter = body.argument_at(b, dimension);
        let lower = op.operand_at(b, dimension);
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
    let reduce = body.last_op(b)?;
    let region = op.body(b);
    let mut results = Vec::new();
    move_body(b, region, *op);
    for (index, init) in inits.into_iter().enumerate() {
        let reduction = reduce.region_at(b, index);
        let arguments = reduction.arguments(b).to_vec();
        let value = reduce.operand_at(b, index);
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
    let is_defined = |bound| outer_bounds.contains(bound) || is_never_poison(ir, bound, *inner);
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
    // One loop has no place for what describes the other.
    require(inner.discardable_attrs(b) == outer.discardable_attrs(b))?;
    // The joined loop reads the inner bounds even if the outer loop takes no turn.
    require(always_runs(b, outer) || has_defined_bounds(b, inner, outer))?;
    for group in 0..3 {
        let bounds = inner.operand_group(b, group).to_vec();
        b.extend_operand_group(outer, group, &bounds);
    }
    let block = region.entry(b)?;
    let body = inner.body(b);
    for counter in body.arguments(b).to_vec() {
        let loc = counter.loc(b);
        let ty = counter.ty(b);
        let joined = b.add_argument(block, loc, ty);
        b.replace_all_uses(counter, joined);
    }
    move_body(b, body, *inner);
    b.erase_op(inner);
    Some(())
}

/// Makes constant bounds static, and drops short dimensions unless they are mapped to hardware.
pub(super) fn simplify_grid(b: &mut OpBuilder<'_>, op: ForallOp) -> Option<()> {
    let old = op.bounds(b);
    let outputs = op.outputs(b).to_vec();
    let region = op.body(b);
    let fix = |bound: Bound| {
        bound.constant(b).filter(|&number| number != i64::MIN).map_or(bound, Bound::Static)
    };
    let mut bounds = old.clone().map(|bounds| bounds.into_iter().map(fix).collect::<Vec<_>>());
    let rank = bounds[0].len();
    let mapping = op.mapping(b).filter(|mapping| !mapping.is_empty());
    let Some(mut single) = single_turns(b, &bounds) else { return skip_loop(b, *op, outputs) };
    // What another dialect does to the shared tensors has no meaning outside the loop.
    let is_silent = outputs.is_empty() && exit(b, region)?.walk(b).nth(1).is_none();
    let may_vanish = single.len() == rank && is_silent && can_dissolve(b, *op);
    if mapping.is_some() || require_arith(b).is_none() || single.len() == rank && !may_vanish {
        single.clear();
    }
    let vanishes = single.len() == rank && may_vanish && mapping.is_none();
    require(vanishes || !single.is_empty() || bounds != old)?;

    let block = region.entry(b)?;
    let loc = op.loc(b);
    for &at in &single {
        let counter = block.argument_at(b, at);
        let lower = b.int_attr(b.index_type(), bounds[0][at].constant(b)?);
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
