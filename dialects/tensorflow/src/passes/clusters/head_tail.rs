//! Moving host ops out of a cluster at its two ends.
//!
//! The *head* is the marked ops that can run before the rest of the cluster, and the *tail* is
//! those that can run after it.

use regionir::prelude::*;
use regionir::transforms::analysis::EffectOrder;
use regionir::transforms::graph;
use regionir::transforms::slots::Slots;
use regionir::transforms::{capture, nest};

use super::host_device::Hosts;
use super::launches;
use super::marks::{MAP_MARK, MARK};
use crate::analysis::SideEffects;
use crate::tf_device::{ClusterOp, ReturnOp};

/// `tf-extract-head-tail-outside-compilation`: moves the ops marked `_xla_outside_compilation` that
/// can run before or after the rest of their cluster into launches on its host. Returns whether
/// any moved.
///
/// # Errors
///
/// If the module's `tf.devices` is malformed, or gives no host for a cluster that needs one.
#[doc(alias = "tf-extract-head-tail-outside-compilation")]
pub fn extract_head_and_tail(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    graph::preserve_edges(ir, module, |ir| {
        let plans = plan(ir, module)?;
        let mut tables = SymbolTables::new();
        for plan in plans.values() {
            extract(ir, plan, &mut tables)?;
        }
        Ok(!plans.is_empty())
    })
}

/// The ops that leave one cluster.
struct Plan {
    cluster: ClusterOp,
    head: Vec<Op>,
    tail: Vec<Op>,
    host: Ident,
}

/// The plan of each cluster within `module` that has a head or a tail, inner clusters first.
fn plan(ir: &Ir, module: Op) -> Result<HandleMap<Op, Plan>> {
    let mut hosts = Hosts::of(ir, module)?;
    let effects = SideEffects::new(ir, module);
    let mut plans = HandleMap::new();
    for cluster in module.walk_post_order(ir).filter_map(|op| op.cast::<ClusterOp>(ir)) {
        // Do not move an inner cluster that has its own plan: it must stay between the launches of
        // its head and its tail.
        let movable = cluster.body(ir).ops(ir).filter(|&op| !plans.contains_key(op));
        let marked: Vec<Op> = movable.filter(|&op| is_marked(ir, op)).collect();
        let Some(block) = marked.first().and_then(|op| op.parent_block(ir)) else { continue };

        let order = effects.order(ir, block);
        let head = head(ir, &marked, &order);
        let tail = tail(ir, marked.into_iter().filter(|&op| !head.contains(op)), &order);
        if !head.is_empty() || !tail.is_empty() {
            launches::check_result_count(ir, *cluster)?;
            let host = hosts.first(ir, cluster)?;
            plans.insert(*cluster, Plan { cluster, head: head.to_vec(), tail, host });
        }
    }
    Ok(plans)
}

/// Whether `op` is marked to run on the host, and is not mapped.
fn is_marked(ir: &Ir, op: Op) -> bool {
    op.attr(ir, MARK).is_some_and(|mark| mark.as_ident(ir).is_some())
        && op.attr(ir, MAP_MARK).is_none_or(|mark| mark.as_bool(ir).is_none())
        && !op.has(ir, Traits::TERMINATOR)
}

fn is_embedding(ir: &Ir, op: Op) -> bool {
    matches!(
        op.name(ir),
        "tf.EnqueueTPUEmbeddingRaggedTensorBatch"
            | "tf.EnqueueTPUEmbeddingSparseTensorBatch"
            | "tf.EnqueueTPUEmbeddingArbitraryTensorBatch"
            | "tf.RecvTPUEmbeddingActivations"
            | "tf.SendTPUEmbeddingGradients"
    )
}

/// Whether `op` keeps the order of effects if it moves along with `moved`. Its `neighbours` are the
/// ops that it must follow, or precede. Embedding ops are exempt: their order is an accident.
fn keeps_order(ir: &Ir, op: Op, neighbours: &[Op], moved: &HandleSet<Op>) -> bool {
    is_embedding(ir, op)
        || neighbours.iter().all(|&other| moved.contains(other) || is_embedding(ir, other))
}

/// The `marked` ops that depend on no op that stays in the cluster.
fn head(ir: &Ir, marked: &[Op], order: &EffectOrder) -> HandleSet<Op> {
    let mut head = HandleSet::new();
    for &op in marked {
        let remains_inside =
            |source: Op| source.parent_block(ir) == op.parent_block(ir) && !head.contains(source);
        let used = capture::uses_from_outside(ir, op).map(|operand| operand.value(ir));
        if keeps_order(ir, op, order.predecessors(op), &head)
            && !used.filter_map(|value| value.defining_op(ir)).any(remains_inside)
        {
            head.insert(op);
        }
    }
    head
}

/// The `marked` ops that no remaining op of the cluster depends on. The terminator does not count.
fn tail(ir: &Ir, marked: impl DoubleEndedIterator<Item = Op>, order: &EffectOrder) -> Vec<Op> {
    let mut tail = HandleSet::new();
    for op in marked.rev() {
        let moves_too_or_returns = |user: Op| {
            let sibling = op.parent_region(ir).and_then(|region| user.ancestor_in(ir, region));
            sibling.is_some_and(|sibling| sibling.is::<ReturnOp>(ir) || tail.contains(sibling))
        };
        if keeps_order(ir, op, order.successors(op), &tail)
            && op.results(ir).flat_map(|value| value.users(ir)).all(moves_too_or_returns)
        {
            tail.insert(op);
        }
    }
    tail.iter().rev().collect()
}

/// Moves the head and the tail of a cluster into launches before and after it.
fn extract(ir: &mut Ir, plan: &Plan, tables: &mut SymbolTables) -> Result<()> {
    let &Plan { cluster, ref head, ref tail, host } = plan;
    launches::adopt_returned_types(ir, *cluster, tables)?;
    if !head.is_empty() {
        let wrapper = launches::wrapper(ir, head, host);
        nest::move_out_before(ir, cluster, head)?;
        nest::wrap(ir, head, &wrapper)?;
    }
    if !tail.is_empty() {
        // A value that is returned several times keeps only its first result.
        let mut first_results = HandleMap::new();
        replace_results(ir, cluster, |_, result, value| {
            let first = *first_results.get_or_insert_with(value, || result);
            (first != result).then_some(first)
        })?;
        let wrapper = launches::wrapper(ir, tail, host);
        nest::move_out_after(ir, cluster, tail)?;
        nest::wrap_keeping(ir, tail, &wrapper, |value| first_results.contains_key(value))?;
    }
    for &op in head.iter().chain(tail) {
        ir.remove_attr(op, MARK);
    }
    // Bypass each result that only returns a value from outside the cluster.
    replace_results(ir, cluster, |ir, _, value| {
        (value.parent_region(ir) != Some(cluster.body(ir))).then_some(value)
    })
}

/// Removes each result of `cluster` that has a replacement. `replacement` gets the result, and the
/// value that the cluster returns for it.
fn replace_results(
    ir: &mut Ir,
    cluster: ClusterOp,
    mut replacement: impl FnMut(&Ir, Value, Value) -> Option<Value>,
) -> Result<()> {
    let slots = Slots::of(ir, cluster);
    let mut removed = Vec::new();
    let returned = cluster.body(ir).exits(ir).flat_map(|exit| exit.operands(ir));
    for (result, value) in cluster.results(ir).zip(returned).collect::<Vec<_>>() {
        if let Some(other) = replacement(ir, result, value) {
            ir.replace_all_uses(result, other);
            removed.extend(slots.get(result));
        }
    }
    slots.remove(ir, removed, &[])
}
