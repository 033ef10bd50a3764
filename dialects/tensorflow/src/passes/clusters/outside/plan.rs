//! Finding the clusters to split, and checking them before anything changes.

use regionir::prelude::*;

use super::races;
use super::types::{is_dynamic, is_known_to_xla, is_sendable};
use crate::analysis::SideEffects;
use crate::checks::ensure;
use crate::passes::clusters::host_device::Hosts;
use crate::passes::clusters::launches;
use crate::passes::clusters::marks::{MAP_MARK, MARK};
use crate::tf;
use crate::tf_device::ClusterOp;

/// The facts about a cluster that holds marked ops.
pub(super) struct Plan {
    pub(super) cluster: ClusterOp,
    /// The cluster's `tf_device.return`.
    pub(super) exit: Op,
    /// The host of each core.
    pub(super) hosts: Vec<Ident>,
    pub(super) has_tpus: bool,
    /// Whether its marked ops run on every host, rather than on the first.
    pub(super) is_mapped: bool,
    /// The branches and loops that hold marked ops, inner ones first.
    pub(super) control_flow: HandleSet<Op>,
    /// The marked ops, and the ops within them.
    pub(super) host_ops: HandleSet<Op>,
    /// The host ops that have a dynamic result.
    pub(super) dynamic_ops: HandleSet<Op>,
}

impl Plan {
    /// Whether a host can return a result of the cluster. Of several mapped hosts, each would
    /// have only a shard.
    fn allows_host_results(&self) -> bool {
        !self.is_mapped || self.hosts.len() == 1
    }

    /// Whether `user` is the cluster's return, and the host can return its own values instead. Such
    /// a use does not make a value cross.
    pub(super) fn is_host_return(&self, user: Op) -> bool {
        user == self.exit && self.allows_host_results()
    }

    /// Whether `op` is, or will be, on the host. That includes host copies, which are marked.
    pub(super) fn is_host_op(&self, ir: &Ir, op: Op) -> bool {
        self.host_ops.contains(op) || is_marked(ir, op)
    }
}

/// Whether `op` is marked to run on the host. A terminator stays with its block.
pub(super) fn is_marked(ir: &Ir, op: Op) -> bool {
    op.attr(ir, MARK).is_some() && !op.has(ir, Traits::TERMINATOR)
}

/// A plan for each cluster within `module` that holds marked ops.
pub(super) fn all(ir: &Ir, module: Op) -> Result<Vec<Plan>> {
    let mut hosts = Hosts::of(ir, module)?;
    let marked = marked_ops(ir, module)?;
    for cluster in module.walk_of::<ClusterOp>(ir).filter(|&cluster| !marked.contains_key(cluster))
    {
        check_results(ir, cluster, cluster.results(ir))?;
    }
    if marked.is_empty() {
        return Ok(Vec::new());
    }
    let is_mapped = are_mapped(ir, &marked)?;
    let effects = SideEffects::new(ir, module);
    let mut plans = Vec::new();
    for (cluster, marked) in marked.iter() {
        let host_ops: HandleSet<Op> = marked.iter().flat_map(|op| op.walk(ir)).collect();
        let has_dynamic_result = |op: &Op| op.results(ir).any(|result| is_dynamic(ir, result));
        let plan = Plan {
            cluster,
            exit: cluster.body(ir).exits(ir).next().expect("a cluster ends in a return"),
            hosts: hosts.all(ir, cluster)?,
            has_tpus: hosts.has_tpus(ir, cluster)?,
            is_mapped,
            control_flow: control_flow(ir, cluster, marked),
            dynamic_ops: host_ops.iter().filter(has_dynamic_result).collect(),
            host_ops,
        };
        check_crossings(ir, &plan)?;
        races::check(ir, &effects, cluster, &plan.host_ops, &plan.control_flow)?;
        plans.push(plan);
    }
    Ok(plans)
}

/// The context of the ops in the regions of an op.
#[derive(Clone, Copy)]
enum Scope {
    OutsideClusters,
    /// In this cluster, within nothing but branches and loops.
    Cluster(ClusterOp),
    /// In a cluster, within this op, which the host cannot copy.
    Opaque(Op),
    /// Within a marked op.
    Marked,
}

/// The marked ops of each cluster that has any.
fn marked_ops(ir: &Ir, module: Op) -> Result<HandleMap<ClusterOp, Vec<Op>>> {
    let mut marked = HandleMap::new();
    let mut scopes = HandleMap::new();
    for op in module.walk(ir).skip(1) {
        let scope = op.parent_op(ir).and_then(|parent| scopes.get(parent).copied());
        let scope = scope.unwrap_or(Scope::OutsideClusters);
        if is_marked(ir, op) {
            match scope {
                Scope::OutsideClusters => {}
                Scope::Cluster(cluster) => marked.get_or_insert_with(cluster, Vec::new).push(op),
                Scope::Opaque(outer) => {
                    let why = format!("cannot move to the host from a '{}'", outer.name(ir));
                    return Err(op.error(ir, why));
                }
                Scope::Marked => {
                    let why = "is marked for outside compilation, and has an ancestor marked too";
                    return Err(op.error(ir, why));
                }
            }
        }
        if op.regions(ir).len() > 0 {
            scopes.insert(op, inner_scope(ir, op, scope));
        }
    }
    Ok(marked)
}

/// The scope in the regions of `op`, which is in `scope`.
fn inner_scope(ir: &Ir, op: Op, scope: Scope) -> Scope {
    match scope {
        _ if is_marked(ir, op) => Scope::Marked,
        Scope::OutsideClusters => op.cast(ir).map_or(scope, Scope::Cluster),
        Scope::Cluster(_) if !tf::is_region_control_flow(ir, op) => Scope::Opaque(op),
        _ => scope,
    }
}

/// Whether the marked ops are mapped. They must all be, or none.
fn are_mapped(ir: &Ir, marked: &HandleMap<ClusterOp, Vec<Op>>) -> Result<bool> {
    let mut are_mapped = None;
    for (cluster, ops) in marked.iter() {
        for &op in ops {
            let is_mapped = op.attr(ir, MAP_MARK).is_some();
            let is_direct = op.parent_op(ir) == Some(*cluster);
            ensure!(!is_mapped || is_direct, op, ir, "cannot be mapped inside control flow");
            let is_first_mapped = *are_mapped.get_or_insert(is_mapped);
            ensure!(
                is_mapped == is_first_mapped,
                op,
                ir,
                "cannot mix mapped and ordinary outside compilation in one module"
            );
        }
    }
    Ok(are_mapped == Some(true))
}

/// The ops of `cluster` that enclose a `marked` op, inner ones first.
fn control_flow(ir: &Ir, cluster: ClusterOp, marked: &[Op]) -> HandleSet<Op> {
    let mut enclosing = HandleSet::new();
    for op in marked {
        for ancestor in op.ancestors(ir) {
            if ancestor == *cluster || !enclosing.insert(ancestor) {
                break;
            }
        }
    }
    cluster.walk_post_order(ir).filter(|&op| enclosing.contains(op)).collect()
}

/// Checks that each value which must cross, or which the device returns, has a type that allows it.
fn check_crossings(ir: &Ir, plan: &Plan) -> Result<()> {
    let cluster = plan.cluster;
    launches::check_result_count(ir, *cluster)?;

    let is_host_result = |value: Value| {
        let is_of_host = value.defining_op(ir).is_some_and(|op| plan.host_ops.contains(op));
        is_of_host && plan.allows_host_results()
    };
    check_results(ir, cluster, plan.exit.operands(ir).filter(|&value| !is_host_result(value)))?;

    for op in cluster.walk(ir).skip(1) {
        let arguments = op.regions(ir).flat_map(|region| region.arguments(ir));
        for value in op.results(ir).chain(arguments).filter(|&value| !is_sendable(ir, value)) {
            let crosses = |&user: &Op| {
                !plan.is_host_return(user)
                    && plan.host_ops.contains(user) != plan.host_ops.contains(op)
            };
            if let Some(user) = value.users(ir).find(crosses) {
                let ty = value.ty(ir).display(ir);
                let why = format!("uses a '{ty}', which cannot pass between device and host");
                return Err(user.error(ir, why));
            }
        }
    }
    Ok(())
}

/// Checks that the device can return `values`.
fn check_results(
    ir: &Ir,
    cluster: ClusterOp,
    mut values: impl Iterator<Item = Value>,
) -> Result<()> {
    let Some(value) = values.find(|&value| !is_known_to_xla(ir, value)) else { return Ok(()) };
    let ty = value.ty(ir).display(ir);
    Err(cluster.error(ir, format_args!("has a result with a non-XLA type, '{ty}'")))
}
