//! Simplifications that hold for any op with [`RegionFlow`], for its dialect's patterns to call.
//!
//! The first three leave values unused, for [`prune`](crate::prune) to remove.

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Place, RegionFlow};
use regionir_ir::{HandleSet, Ir, Op, Region, Traits, Value};

use super::ripple::{self, Ripple};
use super::targets::{Targets, fits};
use crate::fold::constant_operands;
use crate::nest::{inline_path, keeps_order};

fn replace_if_fit(ir: &mut Ir, old: Value, new: Value) -> bool {
    let fits = fits(ir, old, new);
    if fits {
        ir.replace_all_uses(old, new);
    }
    fits
}

/// Where only one value from outside `op` can reach an argument of its regions or a result, uses
/// that value instead. It says whether it changed anything, and costs the values on the edges.
///
/// In a wide op it also folds the users of those arguments, and forwards what that settles.
pub fn forward_values(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    forward(ir, op, &mut Targets::new(ir, op))
}

fn forward(ir: &mut Ir, op: Op, targets: &mut Targets) -> bool {
    let origins = targets.origins(ir).enumerate().filter_map(|(at, origin)| Some((at, origin?)));
    let found: Vec<_> =
        origins.filter(|&(at, origin)| targets.can_forward(ir, &targets.all[at], origin)).collect();
    if targets.all.len() < ripple::MIN_TARGETS {
        found.iter().for_each(|&(at, origin)| ir.replace_all_uses(targets.all[at].value, origin));
    } else if !found.is_empty() {
        let mut ripple = Ripple::new(op, targets);
        found.iter().for_each(|&(at, origin)| ripple.forward(ir, at, origin));
        ripple.settle(ir);
    }
    !found.is_empty()
}

/// Where two results of `op`, or two arguments of a region, get the same value on every edge, uses
/// the first for both. It says whether it changed anything, and costs the values on the edges.
pub fn merge_duplicates(ir: &mut Ir, op: impl Into<Op>) -> bool {
    merge(ir, &Targets::new(ir, op.into()))
}

fn merge(ir: &mut Ir, targets: &Targets) -> bool {
    let duplicates = targets.duplicates(ir).into_iter();
    duplicates.fold(false, |changed, (value, first)| replace_if_fit(ir, value, first) | changed)
}

/// [`forward_values`], then [`merge_duplicates`], for little more than the cost of one.
pub fn share_values(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    let mut targets = Targets::new(ir, op);
    if !forward(ir, op, &mut targets) {
        return merge(ir, &targets);
    }
    merge_duplicates(ir, op);
    true
}

/// The regions that `op` is certain to run, in order, if each has one block and runs once.
fn certain_path(ir: &Ir, op: Op) -> Option<HandleSet<Region>> {
    let flow = op.interface::<dyn RegionFlow>(ir)?;
    let mut path = HandleSet::new();
    let mut place = Place::Op;
    let mut source = op;
    loop {
        place = flow.next(ir, place, &constant_operands(ir, source))?;
        match place {
            Place::Op => return Some(path),
            Place::Region(region) if path.insert(region) => {
                source = region.only_block(ir)?.terminator(ir)?
            }
            _ => return None,
        }
        if source.has(ir, Traits::NO_RETURN) || source.regions(ir).len() > 0 {
            return None;
        }
    }
}

/// Replaces `op` with the ops that it runs, if its constants make those certain and none runs twice.
/// It says whether it did, and costs the ops that move.
///
/// It declines if `op` has effects of its own, or makes a value in its own way that is then used.
/// Also if a graph region would [lose the order](keeps_order) of the ops, or one needs its parent.
pub fn inline_certain_path(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let Some(path) = certain_path(b, op) else { return false };
    let Some(destination) = op.parent_region(b) else { return false };
    let moved = || path.iter().flat_map(|region| region.ops(b).rev().skip(1));
    let parent = destination.parent_op(b).map_or("", |parent| parent.name(b));
    let fits_parent = |inner: Op| {
        inner
            .schema(b)
            .is_none_or(|schema| schema.parents.is_empty() || schema.parents.contains(&parent))
    };
    op.own_effects(b).is_some_and(|all| all.is_empty())
        && keeps_order(b, moved(), destination)
        && moved().all(fits_parent)
        && inline_path(b, op, &path.to_vec()).is_ok()
}
