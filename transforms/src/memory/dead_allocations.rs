//! Removing the allocations whose contents nothing uses.

use regionir_ir::interfaces::{Effect, EffectTarget};
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Traits, Value};
use smallvec::SmallVec;

use super::footprint::Footprint;
use super::interfaces::{Address, Origin};
use crate::graph;
use crate::lift::cast_source;
use crate::purity::must_stay_in_place;

/// Erases each allocation within `root` that is only viewed, written and freed, along with the ops
/// that do so. Returns whether it erased any.
///
/// It takes linear time. It goes from the last allocation to the first, so an allocation that is
/// only copied into a later dead one is erased too.
pub fn remove_dead_allocations(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let is_allocation = |&op: &Op| {
        if op == root || op.results(ir).len() != 1 || op.has(ir, Traits::NO_EFFECTS) {
            return false;
        }
        let footprint = Footprint::of(ir, op);
        footprint.allocations(ir, op).any(|result| is_new_object(ir, op, result))
            && footprint.is_unobservable(ir, op)
            && may_erase(ir, op, &footprint)
    };
    let allocations: Vec<Op> = root.walk(ir).filter(is_allocation).collect();
    if allocations.is_empty() {
        return false;
    }
    let revision = ir.revision();
    graph::preserve_edges(ir, root, |ir| {
        let mut used_results = UsedResults::default();
        for allocation in allocations.into_iter().rev() {
            if ir.contains(allocation)
                && let Some(dead) = with_dead_users(ir, allocation, &mut used_results)
            {
                ir.erase_ops(dead);
            }
        }
    });
    ir.revision() != revision
}

/// The results of each op that might still be used. Many allocations may share one user that has
/// many results, and this spares each of them a scan of the unused ones.
#[derive(Default)]
struct UsedResults(HandleMap<Op, SmallVec<[Value; 1]>>);

impl UsedResults {
    /// The used results of `op`, if they are all views of `address`.
    fn views_of(&mut self, ir: &Ir, op: Op, address: Value) -> Option<&[Value]> {
        let results = self.0.get_or_insert_with(op, || op.results(ir).collect());
        let mut index = 0;
        while let Some(&result) = results.get(index) {
            if !result.is_used(ir) {
                results.swap_remove(index);
            } else if is_view_of(ir, op, result, address) {
                index += 1;
            } else {
                return None;
            }
        }
        Some(results)
    }
}

/// `allocation` and all its direct and indirect users, if they can all be erased.
fn with_dead_users(
    ir: &Ir,
    allocation: Op,
    used_results: &mut UsedResults,
) -> Option<HandleSet<Op>> {
    let mut dead = HandleSet::from_iter([allocation]);
    let mut addresses = HandleSet::from_iter([allocation.result_at(ir, 0)]);
    let mut searched = 0;
    while let Some(address) = addresses.get(searched) {
        searched += 1;
        for user in address.users(ir) {
            if dead.insert(user) {
                addresses.extend(used_results.views_of(ir, user, address)?.iter().copied());
            }
        }
    }

    let changes_nothing_else = |op: Op| {
        let footprint = Footprint::of(ir, op);
        let is_within = |effect: &Effect| {
            effect.is_unobservable(ir, op)
                || matches!(effect.target, EffectTarget::Value(target) if addresses.contains(target))
        };
        may_erase(ir, op, &footprint) && footprint.effects.iter().flatten().all(is_within)
    };
    let is_dead = dead.iter().all(changes_nothing_else);
    is_dead.then_some(dead)
}

/// Whether the `result` that `op` allocates cannot be reached in any other way.
fn is_new_object(ir: &Ir, op: Op, result: Value) -> bool {
    let origin = op.interface::<dyn Address>(ir).map(|op| op.origin(ir, result));
    matches!(origin, None | Some(Origin::Heap { .. } | Origin::Stack { .. }))
}

fn is_view_of(ir: &Ir, op: Op, result: Value, address: Value) -> bool {
    let origin = op.interface::<dyn Address>(ir).map(|op| op.origin(ir, result));
    match origin {
        Some(origin) => matches!(origin, Origin::View { base, .. } if base == address),
        None => cast_source(ir, op) == Some(address),
    }
}

/// Whether only its results and its effects on its locations might keep `op`.
fn may_erase(ir: &Ir, op: Op, footprint: &Footprint) -> bool {
    op.regions(ir).len() == 0
        && !op.is_kept_if_unused(ir)
        && !must_stay_in_place(ir, op)
        && footprint.always_continues(ir, op)
}
