//! Moving reads before, and assigns after, clusters and control flow. *Lifting* a variable out of
//! an op is promotion to SSA (mem2reg): the op then carries the variable's value as a tensor.
//!
//! [`clean`] makes each op use a handle directly. Then [`traversal`] lifts each nest from the
//! inside out, through [`regions`], [`control_flow`] and [`calls`]. Those choose the variables and
//! their types for the mechanisms of [`regionir::transforms::lift`]. [`footprints`] keeps them from
//! moving an access past another.

mod calls;
mod clean;
mod conflicts;
mod control_flow;
mod footprints;
mod order;
mod plan;
mod regions;
mod traversal;

use regionir::prelude::*;
use regionir::transforms::graph;

use self::traversal::{Lifter, Scope};
use super::callees::{self, Body, Callees};
use super::retyping;
use crate::tf_device::ClusterOp;

/// `tf-resource-op-lifting`: moves the reads and assigns of outer variables out of each cluster in
/// `module`, and out of the control flow and partitioned calls within it. Returns whether anything
/// changed.
///
/// A variable is not lifted if another op there might access it, or if a `tf.VarIsInitializedOp`
/// tests it. A lifted variable must be initialized, since its read might run earlier than before.
/// As in TensorFlow, the arguments of a function that nothing calls are assumed to be different
/// variables.
///
/// # Errors
///
/// Fails if:
///
/// - a branch, a loop or a call returns a resource that is not one of its inputs;
/// - the condition of a loop assigns a variable;
/// - a region or a function in a cluster does not have exactly one block.
#[doc(alias = "tf-resource-op-lifting")]
pub fn lift_resources(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let revision = ir.revision();
    graph::preserve_edges(ir, module, |ir| lift_from_clusters(ir, module))?;
    Ok(ir.revision() != revision)
}

fn lift_from_clusters(ir: &mut Ir, module: Op) -> Result<()> {
    let roots = outermost_clusters(ir, module);
    if roots.is_empty() {
        return Ok(());
    }
    let mut callees = Callees::new(ir, module);
    clean::run(ir, roots, &mut callees)?;
    let mut lifter = Lifter::new(ir, module, Scope::Clusters, callees);
    let clusters = module.walk_post_order(ir).filter_map(|op| op.cast::<ClusterOp>(ir));
    for cluster in clusters.collect::<Vec<_>>() {
        lifter.lift_within(ir, cluster.body(ir))?;
        lifter.lift(ir, *cluster)?;
    }
    clean::run(ir, outermost_clusters(ir, module), &mut lifter.callees)?;
    retyping::cast_returns(ir, module);
    Ok(())
}

/// `tf-resource-op-lifting-for-main-function`: as [`lift_resources`], but out of the control flow
/// and partitioned calls of the function `@main`, if `module` has one.
///
/// # Errors
///
/// Fails in the same cases as [`lift_resources`].
#[doc(alias = "tf-resource-op-lifting-for-main-function")]
pub fn lift_resources_in_main(ir: &mut Ir, module: impl Into<Op>) -> Result<bool> {
    let module = module.into();
    let revision = ir.revision();
    graph::preserve_edges(ir, module, |ir| lift_in_main(ir, module))?;
    Ok(ir.revision() != revision)
}

fn lift_in_main(ir: &mut Ir, module: Op) -> Result<()> {
    let Some(main) = callees::main_function(ir, module) else { return Ok(()) };
    // This refuses a function of several blocks.
    Body::of(ir, main)?;
    let mut callees = Callees::new(ir, module);
    clean::run(ir, vec![main], &mut callees)?;
    let mut lifter = Lifter::new(ir, module, Scope::Main, callees);
    lifter.lift_within(ir, main.region_at(ir, 0))?;
    clean::run(ir, vec![main], &mut lifter.callees)?;
    retyping::cast_returns(ir, module);
    Ok(())
}

fn outermost_clusters(ir: &Ir, module: Op) -> Vec<Op> {
    let mut walk = module.walk(ir);
    let mut clusters = Vec::new();
    while let Some(op) = walk.next() {
        if op.is::<ClusterOp>(ir) {
            clusters.push(op);
            walk.skip_regions();
        }
    }
    clusters
}
