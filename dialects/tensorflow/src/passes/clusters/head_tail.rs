//! Moving host ops out of a cluster at its two ends.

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
/// can run before or after the rest of their cluster into launches on its host.
///
/// # Errors
///
/// If the module's `tf.devices` is malformed, or gives no host for a cluster that needs one.
#[doc(alias = "tf-extract-head-tail-outside-compilation")]
pub fn extract_head_and_tail(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    graph::preserve_edges(ir, module, |ir| extract_within(ir, module))
}

fn extract_within(ir: &mut Ir, module: Op) -> Result<()> {
    let mut hosts = Hosts::of(ir, module)?;
    let effects = SideEffects::new(ir, module);
    let clusters = module.walk_post_order(ir).filter_map(|op| op.cast::<ClusterOp>(ir));
    // A cluster that loses ops must stay between the launches that get them.
    let mut plans = HandleMap::new();
    for cluster in clusters {
        let ops = cluster.body(ir).ops(ir).filter(|&op| !plans.contains_key(op));
        let marked: Vec<Op> = ops.filter(|&op| is_marked(ir, op)).collect();
        let Some(block) = marked.first().and_then(|op| op.parent_block(ir)) else { continue };
        let order = effects.order(ir, block);
        let head = head(ir, &marked, &order);
        let tail = tail(ir, marked.into_iter().filter(|&op| !head.contains(op)), &order);
        if !head.is_empty() || !tail.is_empty() {
            launches::check_result_count(ir, *cluster)?;
            plans.insert(*cluster, (cluster, head.to_vec(), tail, hosts.first(ir, cluster)?));
        }
    }
    let mut tables = SymbolTables::new();
    for (_, (cluster, head, tail, host)) in plans {
        extract(ir, cluster, &head, &tail, host, &mut tables)?;
    }
    Ok(())
}

fn is_marked(ir: &Ir, op: Op) -> bool {
    op.attr(ir, MARK).is_some_and(|it| it.as_ident(ir).is_some())
        && op.attr(ir, MAP_MARK).is_none_or(|it| it.as_bool(ir).is_none())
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

/// Whether `op` passes none of its `neighbours` in the order of effects by joining `moved`.
/// Embedding ops may pass and be passed: their order in a cluster is an accident.
fn keeps_order(ir: &Ir, op: Op, neighbours: &[Op], moved: &HandleSet<Op>) -> bool {
    is_embedding(ir, op) || neighbours.iter().all(|&it| moved.contains(it) || is_embedding(ir, it))
}

fn head(ir: &Ir, marked: &[Op], order: &EffectOrder) -> HandleSet<Op> {
    let mut head = HandleSet::new();
    for &op in marked {
        let stays =
            |source: Op| source.parent_block(ir) == op.parent_block(ir) && !head.contains(source);
        let used = op.operands(ir).chain(capture::values_defined_above(ir, op.regions(ir)));
        if keeps_order(ir, op, order.predecessors(op), &head)
            && !used.filter_map(|value| value.defining_op(ir)).any(stays)
        {
            head.insert(op);
        }
    }
    head
}

fn tail(ir: &Ir, marked: impl DoubleEndedIterator<Item = Op>, order: &EffectOrder) -> Vec<Op> {
    let mut tail = HandleSet::new();
    for op in marked.rev() {
        let follows = |user: Op| {
            let direct = op.parent_region(ir).and_then(|region| user.ancestor_in(ir, region));
            direct.is_some_and(|it| it.is::<ReturnOp>(ir) || tail.contains(it))
        };
        if keeps_order(ir, op, order.successors(op), &tail)
            && op.results(ir).flat_map(|value| value.users(ir)).all(follows)
        {
            tail.insert(op);
        }
    }
    tail.iter().rev().collect()
}

fn extract(
    ir: &mut Ir,
    cluster: ClusterOp,
    head: &[Op],
    tail: &[Op],
    host: Ident,
    tables: &mut SymbolTables,
) -> Result<()> {
    launches::adopt_returned_types(ir, *cluster, tables)?;
    if !head.is_empty() {
        let wrapper = launches::wrapper(ir, head, host);
        nest::move_out_before(ir, cluster, head)?;
        nest::wrap(ir, head, &wrapper)?;
    }
    if !tail.is_empty() {
        let mut firsts = HandleMap::new();
        replace_results(ir, cluster, |_, result, value| {
            Some(*firsts.get_or_insert_with(value, || result)).filter(|&first| first != result)
        })?;
        let wrapper = launches::wrapper(ir, tail, host);
        nest::move_out_after(ir, cluster, tail)?;
        nest::wrap_keeping(ir, tail, &wrapper, |value| firsts.contains_key(value))?;
    }
    for &op in head.iter().chain(tail) {
        ir.remove_attr(op, MARK);
    }
    replace_results(ir, cluster, |ir, _, value| {
        (value.parent_region(ir) != Some(cluster.body(ir))).then_some(value)
    })
}

/// Removes each result for which `substitute`, given it and the returned value, has another value.
fn replace_results(
    ir: &mut Ir,
    cluster: ClusterOp,
    mut substitute: impl FnMut(&Ir, Value, Value) -> Option<Value>,
) -> Result<()> {
    let slots = Slots::of(ir, cluster);
    let mut removed = Vec::new();
    let returned = cluster.body(ir).exits(ir).flat_map(|exit| exit.operands(ir));
    for (result, value) in cluster.results(ir).zip(returned).collect::<Vec<_>>() {
        if let Some(other) = substitute(ir, result, value) {
            ir.replace_all_uses(result, other);
            removed.extend(slots.get(result));
        }
    }
    slots.remove(ir, removed, &[])
}
