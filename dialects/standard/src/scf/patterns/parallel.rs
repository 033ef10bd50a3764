//! Patterns on `scf.parallel` and `scf.forall`.

use regionir::OpBuilder;
use regionir_ir::{HandleSet, Int, Ir, Op, OperationState, Region, Value};
use regionir_transforms::nest;
use regionir_transforms::patterns::{Canonicalize, matchers};

use crate::arith;
use crate::rewrite::replace_each;
use crate::scf::bodies::{move_body, only_op, terminator, yielded};
use crate::scf::loops::trip_count;
use crate::scf::poison::is_never_poison;
use crate::scf::{Bound, ForallOp, ParallelOp};

/// The lower bounds, the upper bounds and the steps of a loop.
type Bounds = [Vec<Bound>; 3];

/// How many of the operand groups of an `scf.parallel` hold its [`Bounds`]. They come first.
const BOUND_GROUPS: usize = 3;

impl Canonicalize for ParallelOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        remove_trivial_dimensions(b, *self) || merge_nested_loops(b, *self)
    }
}

impl Canonicalize for ForallOp {
    fn canonicalize(&self, b: &mut OpBuilder<'_>) -> bool {
        simplify_forall_bounds(b, *self)
    }
}

/// The trip count of each dimension, where it is statically known.
fn trip_counts(ir: &Ir, op: Op, [lower, upper, steps]: &Bounds) -> Vec<Option<Int>> {
    let width = op.index_width(ir);
    let number = |bound: Bound| Some(Int::from(bound.constant(ir)?).wrap_signed(width));
    let count = |dimension: usize| {
        if lower[dimension] == upper[dimension] {
            return Some(Int::ZERO);
        }
        trip_count(number(lower[dimension])?, number(upper[dimension])?, number(steps[dimension]))
    };
    (0..steps.len()).map(count).collect()
}

/// The dimensions of one iteration, in ascending order.
fn single_iteration_dimensions(trip_counts: &[Option<Int>]) -> Vec<usize> {
    let one = Some(Int::from(1));
    (0..trip_counts.len()).filter(|&dimension| trip_counts[dimension] == one).collect()
}

/// Whether inlining the body of `op` would preserve the order of its ops, and move no symbol.
fn can_inline_body(ir: &Ir, op: Op) -> bool {
    let Some(region) = op.parent_region(ir) else { return false };
    let body = op.region_at(ir, 0);
    let reductions = body.exits(ir).flat_map(|exit| exit.regions(ir));
    let all_but_terminator = |region: Region| region.ops(ir).rev().skip(1);
    let moved: Vec<Op> =
        [body].into_iter().chain(reductions).flat_map(all_but_terminator).collect();

    // In a graph region the body can use the loop's own results, which inlining would erase.
    let mut users = op.results(ir).flat_map(|result| result.users(ir));
    let uses_own_result =
        region.is_graph(ir) && users.any(|user| user == op || user.ancestor_in(ir, body).is_some());
    !uses_own_result
        && moved.iter().all(|inner| inner.symbol_name(ir).is_none())
        && nest::keeps_order(ir, moved, region)
}

/// Replaces a loop of no iterations with its `inits`. Does nothing if an init is a result of the
/// loop itself.
fn remove_empty_loop(b: &mut OpBuilder<'_>, op: Op, inits: Vec<Value>) -> bool {
    if inits.iter().any(|init| init.defining_op(b) == Some(op)) {
        return false;
    }
    b.replace_op(op, inits);
    true
}

/// Erases the loop if a dimension has no iterations. Otherwise removes each dimension of one
/// iteration.
fn remove_trivial_dimensions(b: &mut OpBuilder<'_>, op: ParallelOp) -> bool {
    if !op.has_all_bounds(b) {
        return false;
    }
    let Some(body) = op.body(b).entry(b) else { return false };
    let bounds = [op.lower(b), op.upper(b), op.steps(b)];
    let counts = trip_counts(b, *op, &bounds.map(|values| values.map(Bound::Dynamic).collect()));

    // Also erase a loop whose step has folded to zero or less: it is undefined, and would not
    // verify.
    let is_invalid = |step| matchers::integer(b, step).is_some_and(|step| step <= Int::ZERO);
    if op.steps(b).any(is_invalid) || counts.contains(&Some(Int::ZERO)) {
        return remove_empty_loop(b, *op, op.inits(b).to_vec());
    }

    let rank = counts.len();
    let removed = single_iteration_dimensions(&counts);
    let runs_once = removed.len() == rank;
    if removed.is_empty() || (runs_once && !can_inline_body(b, *op)) {
        return false;
    }

    for &dimension in &removed {
        let counter = body.argument_at(b, dimension);
        let lower = op.operand_at(b, dimension);
        b.replace_all_uses(counter, lower);
    }
    if runs_once {
        inline_single_iteration(b, op);
    } else {
        b.remove_arguments(body, removed.iter().copied());
        let in_group = |group| removed.iter().map(move |dimension| group * rank + dimension);
        b.remove_operands(op, (0..BOUND_GROUPS).flat_map(in_group));
    }
    true
}

/// Replaces a loop whose induction variables are unused with its body and its reductions.
fn inline_single_iteration(b: &mut OpBuilder<'_>, op: ParallelOp) {
    let body = op.body(b);
    let reduce = terminator(b, body).expect("a valid loop ends in 'scf.reduce'");
    move_body(b, body, *op);

    let mut results = Vec::new();
    for (index, init) in op.inits(b).to_vec().into_iter().enumerate() {
        let reduction = reduce.region_at(b, index);
        let arguments = reduction.arguments(b).to_vec();
        let value = reduce.operand_at(b, index);
        replace_each(b, &arguments, &[init, value]);
        results.extend(yielded(b, reduction));
        move_body(b, reduction, *op);
    }
    b.replace_op(op, results);
}

fn always_runs(ir: &Ir, op: ParallelOp) -> bool {
    op.lower(ir).zip(op.upper(ir)).all(|(lower, upper)| {
        match (matchers::integer(ir, lower), matchers::integer(ir, upper)) {
            (Some(lower), Some(upper)) => lower < upper,
            _ => false,
        }
    })
}

/// Whether each step of `inner` is positive and no bound is poison, given that `outer` is defined.
fn has_defined_bounds(ir: &Ir, inner: ParallelOp, outer: ParallelOp) -> bool {
    let outer_bounds: HandleSet<Value> = outer.operands(ir).collect();
    let is_defined = |bound| outer_bounds.contains(bound) || is_never_poison(ir, bound, *inner);
    let is_positive = |step| matchers::integer(ir, step).is_some_and(|step| step > Int::ZERO);
    inner.lower(ir).chain(inner.upper(ir)).all(is_defined) && inner.steps(ir).all(is_positive)
}

/// The loop that is perfectly nested in `outer`, if the two can be merged.
fn mergeable_inner_loop(ir: &Ir, outer: ParallelOp) -> Option<ParallelOp> {
    let body = outer.body(ir);
    let inner = only_op(ir, body)?.cast::<ParallelOp>(ir)?;
    let is_simple_grid = |op: ParallelOp| op.has_all_bounds(ir) && op.results(ir).is_empty();
    let is_mergeable = is_simple_grid(outer)
        && is_simple_grid(inner)
        && inner.operands(ir).all(|bound| bound.parent_region(ir) != Some(body))
        // The merged loop has one set of attributes.
        && inner.discardable_attrs(ir) == outer.discardable_attrs(ir)
        // The merged loop reads the inner bounds even if the outer loop has no iterations.
        && (always_runs(ir, outer) || has_defined_bounds(ir, inner, outer));
    is_mergeable.then_some(inner)
}

/// Two perfectly nested loops become one with the dimensions of both.
fn merge_nested_loops(b: &mut OpBuilder<'_>, outer: ParallelOp) -> bool {
    let Some(inner) = mergeable_inner_loop(b, outer) else { return false };
    let Some(outer_block) = inner.parent_block(b) else { return false };

    for group in 0..BOUND_GROUPS {
        let bounds = inner.operand_group(b, group).to_vec();
        b.extend_operand_group(outer, group, &bounds);
    }
    let inner_body = inner.body(b);
    for counter in inner_body.arguments(b).to_vec() {
        let loc = counter.loc(b);
        let ty = counter.ty(b);
        let merged_counter = b.add_argument(outer_block, loc, ty);
        b.replace_all_uses(counter, merged_counter);
    }
    move_body(b, inner_body, *inner);
    b.erase_op(inner);
    true
}

/// Simplifies the bounds of an `scf.forall`:
///
/// - erases the loop if a dimension has no iterations;
/// - makes constant bounds static;
/// - removes each dimension of one iteration, if the loop is not mapped to hardware.
fn simplify_forall_bounds(b: &mut OpBuilder<'_>, op: ForallOp) -> bool {
    let body = op.body(b);
    let Some(block) = body.entry(b) else { return false };
    let old_bounds = op.bounds(b);
    let mut bounds: Bounds =
        old_bounds.each_ref().map(|group| group.iter().map(|bound| bound.folded(b)).collect());
    let counts = trip_counts(b, *op, &bounds);
    if counts.contains(&Some(Int::ZERO)) {
        return remove_empty_loop(b, *op, op.outputs(b).to_vec());
    }

    let mut removed = single_iteration_dimensions(&counts);
    let runs_once = removed.len() == counts.len();
    let is_mapped = op.mapping(b).is_some_and(|mapping| !mapping.is_empty());
    // Keep a loop that writes shared tensors: those writes have no meaning outside it.
    let must_stay = runs_once && (op.writes_shared_outputs(b) || !can_inline_body(b, *op));
    if is_mapped || must_stay || !arith::is_registered(b) {
        removed.clear();
    }
    let is_inlined = removed.len() == counts.len() && !is_mapped && !must_stay;
    if !is_inlined && removed.is_empty() && bounds == old_bounds {
        return false;
    }

    let [lower_bounds, ..] = &bounds;
    for &dimension in &removed {
        let lower = lower_bounds[dimension].constant(b).expect("the trip count is known");
        let lower = Bound::Static(lower).materialize(b, op.loc(b));
        let counter = block.argument_at(b, dimension);
        b.replace_all_uses(counter, lower);
    }
    if is_inlined {
        move_body(b, body, *op);
        b.erase_op(op);
        return true;
    }

    b.remove_arguments(block, removed.iter().copied());
    for group in &mut bounds {
        let kept = (0..counts.len()).filter(|dimension| removed.binary_search(dimension).is_err());
        *group = kept.map(|dimension| group[dimension]).collect();
    }
    replace_bounds(b, op, bounds);
    true
}

/// Recreates `op` with new bounds, keeping its body and attributes.
fn replace_bounds(b: &mut OpBuilder<'_>, op: ForallOp, [lower, upper, steps]: Bounds) {
    let args = (lower, upper, steps, op.outputs(b).to_vec());
    let mut state = OperationState::of::<ForallOp>(b, op.loc(b), args);
    state.add_attrs(op.discardable_attrs(b).iter().copied());
    if let Some(mapping) = op.mapping(b).filter(|mapping| !mapping.is_empty()) {
        state.set_property(b, ForallOp::MAPPING, mapping);
    }
    let replacement = b.create_op(&state);
    b.take_body(replacement.region_at(b, 0), op.body(b));
    b.replace_op(op, replacement);
}
