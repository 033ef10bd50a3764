//! Simplifications that hold for any op with [`RegionFlow`], for its dialect's patterns to call.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Loop, Place, RegionFlow};
use regionir_ir::{HandleSet, Ir, Op, Region, Traits, Value};

use super::sources::Sources;
use crate::flow::{ReplaceableUses, allows_parent};
use crate::fold::constant_operands;
use crate::nest::{inline_path, keeps_order};
use crate::prune;

/// Removes the values that `op` carries needlessly, and returns whether it changed anything.
///
/// It tries [`forward_values`] and [`merge_duplicates`], and removes the [slots](crate::slots) that
/// this or other rewrites have left [unused](prune::dead_results_nearby).
#[doc(alias = "populateRegionBranchOpInterfaceCanonicalizationPatterns")]
pub fn simplify_values(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    let is_loop = op.interface::<dyn Loop>(ir).is_some();
    let has_arguments = op.regions(ir).any(|region| !region.arguments(ir).is_empty());
    if op.results(ir).is_empty() && !has_arguments {
        return false;
    }
    let policy = Forwarding::default();
    let Some(sources) = Sources::of(ir, op, policy.look_through) else { return false };

    // Forwarding changes the sources, so duplicates wait for the driver's next visit.
    let has_changed = forward(ir, op, &sources, policy) || merge(ir, op, &sources);
    // A loop usually needs a value whose result is unused, such as a counter.
    let has_dead_result = !is_loop && op.results(ir).any(|result| !result.is_used(ir));
    if !has_changed && !has_dead_result {
        return false;
    }
    let has_pruned = prune::dead_results_nearby(ir, op);
    has_changed || has_pruned
}

/// The policy of [`forward_values_with`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Forwarding {
    /// For a value that a region yields, returns the value that it is a copy of, such as the
    /// operand of an identity op. By default it returns the value itself.
    pub look_through: fn(&Ir, Value) -> Value,
    /// Whether equal values that a loop swaps with each other count as unchanged. By default they
    /// do.
    pub through_swaps: bool,
}

impl Default for Forwarding {
    fn default() -> Self {
        Self { look_through: |_, value| value, through_swaps: true }
    }
}

/// Replaces each result or region argument of `op` that only one value, defined outside `op`, can
/// reach. Returns whether it changed anything. It takes time linear in the values on the edges.
///
/// The result or argument is left unused, for [`prune`] to remove.
pub fn forward_values(ir: &mut Ir, op: impl Into<Op>) -> bool {
    forward_values_with(ir, op, Forwarding::default())
}

/// Like [`forward_values`], with a policy.
pub fn forward_values_with(ir: &mut Ir, op: impl Into<Op>, policy: Forwarding) -> bool {
    let op = op.into();
    let Some(sources) = Sources::of(ir, op, policy.look_through) else { return false };
    forward(ir, op, &sources, policy)
}

fn forward(ir: &mut Ir, op: Op, sources: &Sources, policy: Forwarding) -> bool {
    let mut pairs = sources.invariant_targets(ir, policy.through_swaps);
    if op.has(ir, Traits::ISOLATED) {
        pairs.retain(|(target, _)| target.defining_op(ir) == Some(op));
    }
    replace_all(ir, op, pairs)
}

/// If two results of `op`, or two arguments of a region, get the same value on every edge, replaces
/// the later one with the earlier one. Returns whether it changed anything. It takes time linear in
/// the values on the edges.
///
/// The later value is left unused, for [`prune`] to remove.
pub fn merge_duplicates(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    let Some(sources) = Sources::of(ir, op, |_, value| value) else { return false };
    merge(ir, op, &sources)
}

fn merge(ir: &mut Ir, op: Op, sources: &Sources) -> bool {
    replace_all(ir, op, sources.duplicates(ir))
}

/// Replaces the first value of each pair, which `op` owns, with the second.
fn replace_all(ir: &mut Ir, op: Op, pairs: Vec<(Value, Value)>) -> bool {
    let mut uses = ReplaceableUses::default();
    let mut has_changed = false;
    for (old, new) in pairs {
        has_changed |= uses.replace(ir, op, old, new);
    }
    has_changed
}

/// Replaces `op` with the ops that it runs, if its constant operands decide which regions run and
/// none runs twice. Returns whether it did. It takes time linear in the moved ops.
///
/// It does nothing if:
///
/// - `op` has effects of its own;
/// - a result or region argument is used, but no edge feeds it;
/// - the ops would [lose their order](keeps_order) in a graph region;
/// - an op is not allowed in the parent of `op`.
pub fn inline_certain_path(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    inline_if_certain(b, op.into())
}

/// The part of `inline_certain_path` that is not generic.
fn inline_if_certain(b: &mut OpBuilder<'_>, op: Op) -> bool {
    let Some(path) = certain_path(b, op) else { return false };
    let Some(destination) = op.parent_region(b) else { return false };

    let moved_ops = || path.iter().flat_map(|region| region.ops(b).rev().skip(1));
    let new_parent = destination.parent_op(b).map_or("", |parent| parent.name(b));

    let may_inline = op.own_effects(b).is_some_and(|effects| effects.is_empty())
        && keeps_order(b, moved_ops(), destination)
        && moved_ops().all(|moved| allows_parent(b, moved, new_parent));
    if !may_inline {
        return false;
    }
    inline_path(b, op, &path.to_vec()).is_ok()
}

/// The regions that `op` is certain to run, in order, if each has one block and runs once.
fn certain_path(ir: &Ir, op: Op) -> Option<HandleSet<Region>> {
    let flow = op.interface::<dyn RegionFlow>(ir)?;
    let mut path = HandleSet::new();
    let mut place = flow.next(ir, Place::Op, &constant_operands(ir, op))?;
    let edges = flow.edges(ir);
    while place != Place::Op {
        let Place::Region(region) = place else { return None };
        let exit = region.only_block(ir)?.terminator(ir)?;
        let runs_again = !path.insert(region);
        if runs_again || exit.has(ir, Traits::NO_RETURN) || exit.regions(ir).len() > 0 {
            return None;
        }
        place = flow.place_after(ir, exit, edges.iter(), &constant_operands(ir, exit))?;
    }
    Some(path)
}
