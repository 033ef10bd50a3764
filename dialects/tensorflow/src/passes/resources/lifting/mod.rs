//! Moving reads before, and assigns after, clusters and control flow.
//!
//! [`clean`] makes each op use a handle directly. Then each nest is lifted from the inside out, by
//! [`regions`] and [`functions`], which choose the variables, the types and the order for the
//! mechanisms of [`lift`]. [`footprints`] keeps them from moving an access past another.

mod clean;
mod footprints;
mod functions;
mod regions;

use regionir::prelude::*;
use regionir::transforms::graph;
use regionir::transforms::lift;

use self::footprints::Footprints;
use self::functions::LiftedCalls;
use super::callees::{self, Body, Callees, Kind};
use super::retyping;
use crate::tf;
use crate::tf::variables::{VariableOp, tested_handle};
use crate::tf_device::ClusterOp;

/// `tf-resource-op-lifting`: moves the reads and assigns of outer variables out of each cluster in
/// `module`, and out of the control flow and partitioned calls within it.
///
/// A variable stays where it is if anything else there may touch it. So does one that a
/// `tf.VarIsInitializedOp` tests. The others must be initialized, as they may be read earlier. As in
/// TensorFlow, the arguments of a function that nothing calls are taken to be apart.
///
/// # Errors
///
/// If control flow gives a resource that is not simply one of its inputs, if a loop's condition
/// assigns a variable, or if a region or function in a cluster has not exactly one block.
#[doc(alias = "tf-resource-op-lifting")]
pub fn lift_resources(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    graph::preserve_edges(ir, module, |ir| lift_from_clusters(ir, module))
}

fn lift_from_clusters(ir: &mut Ir, module: Op) -> Result<()> {
    let roots = outermost_clusters(ir, module);
    if roots.is_empty() {
        return Ok(());
    }
    let mut callees = Callees::new(ir, module);
    clean::run(ir, roots, &mut callees)?;
    let mut hoister = Hoister::new(ir, module, Scope::Clusters, callees);
    let clusters = module.walk_post_order(ir).filter_map(|op| op.cast::<ClusterOp>(ir));
    for cluster in clusters.collect::<Vec<_>>() {
        hoister.run(ir, cluster.body(ir))?;
        regions::lift(ir, *cluster, &mut hoister.footprints, &mut hoister.callees.tables)?;
    }
    clean::run(ir, outermost_clusters(ir, module), &mut hoister.callees)?;
    retyping::cast_returns(ir, module);
    Ok(())
}

/// `tf-resource-op-lifting-for-main-function`: as [`lift_resources`], but out of the control flow
/// and partitioned calls of the function `@main`, if `module` has one.
///
/// # Errors
///
/// Where [`lift_resources`] does.
#[doc(alias = "tf-resource-op-lifting-for-main-function")]
pub fn lift_resources_in_main(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    graph::preserve_edges(ir, module, |ir| lift_in_main(ir, module))
}

fn lift_in_main(ir: &mut Ir, module: Op) -> Result<()> {
    let Some(main) = callees::main_function(ir, module) else { return Ok(()) };
    Body::of(ir, main)?;
    let mut callees = Callees::new(ir, module);
    clean::run(ir, vec![main], &mut callees)?;
    let mut hoister = Hoister::new(ir, module, Scope::Main, callees);
    hoister.run(ir, main.region_at(ir, 0))?;
    clean::run(ir, vec![main], &mut hoister.callees)?;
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

/// Which of the two passes runs.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Clusters,
    Main,
}

enum Task {
    Enter(Region),
    /// Hoists in the regions or functions of an op, and then lifts it.
    Visit(Op),
    Lift(Op),
    Forward(Block),
}

struct Hoister {
    scope: Scope,
    callees: Callees,
    footprints: Footprints,
    calls: LiftedCalls,
    entered: HandleSet<Region>,
}

impl Hoister {
    fn new(ir: &Ir, module: Op, scope: Scope, mut callees: Callees) -> Self {
        let footprints = Footprints::new(ir, module, &mut callees);
        Self { scope, callees, footprints, calls: LiftedCalls::new(), entered: HandleSet::new() }
    }

    /// Lifts all that `region` runs, so that the accesses are directly in it.
    fn run(&mut self, ir: &mut Ir, region: Region) -> Result<()> {
        let mut tasks = vec![Task::Enter(region)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(region) => {
                    let block = region.only_block(ir).filter(|_| self.entered.insert(region));
                    let Some(block) = block else { continue };
                    if self.scope == Scope::Clusters {
                        fold_certain_tests(ir, block, &mut self.callees.tables)?;
                    }
                    tasks.push(Task::Forward(block));
                    tasks.extend(block.ops(ir).rev().map(Task::Visit));
                }
                Task::Visit(op) => {
                    let regions = self.regions_run_by(ir, op)?;
                    tasks.extend((!regions.is_empty()).then_some(Task::Lift(op)));
                    tasks.extend(regions.into_iter().rev().map(Task::Enter));
                }
                Task::Lift(op) => self.lift(ir, op)?,
                Task::Forward(block) => {
                    let footprints = &mut self.footprints;
                    let tables = &mut self.callees.tables;
                    lift::forward(ir, block, |ir, op, accesses| {
                        footprints.add_accesses(ir, op, tables, accesses);
                    });
                }
            }
        }
        Ok(())
    }

    fn regions_run_by(&mut self, ir: &Ir, op: Op) -> Result<Vec<Region>> {
        let bodies = match Kind::of(ir, op) {
            Some(Kind::Call) => vec![self.callees.called(ir, op)?],
            Some(_) => self.callees.bodies(ir, op)?,
            None if callees::is_region_control_flow(ir, op) => return Ok(op.regions(ir).collect()),
            None => Vec::new(),
        };
        Ok(bodies.into_iter().map(|it| it.function.region_at(ir, 0)).collect())
    }

    fn lift(&mut self, ir: &mut Ir, op: Op) -> Result<()> {
        let Self { callees, footprints, .. } = self;
        let Some(kind) = Kind::of(ir, op) else {
            return regions::lift(ir, op, footprints, &mut callees.tables);
        };
        let bodies = callees.bodies(ir, op)?;
        if bodies.iter().any(|it| footprints.is_recursive(it.function)) {
            return Ok(());
        }
        match kind {
            Kind::Call => self.calls.lift(ir, op, bodies[0], footprints, callees),
            _ => functions::lift_control_flow(ir, op, &bodies, footprints, callees),
        }
    }
}

/// Replaces by one constant each `tf.VarIsInitializedOp` of `block` that follows a read or an assign.
fn fold_certain_tests(ir: &mut Ir, block: Block, tables: &mut SymbolTables) -> Result<()> {
    let mut initialized = HandleSet::new();
    let mut tests = Vec::new();
    for op in block.ops(ir) {
        if let Some(access) = VariableOp::of(ir, op) {
            initialized.insert(access.handle);
        } else if let Some(handle) = tested_handle(ir, op) {
            tests.extend(initialized.contains(handle).then_some(op));
        } else if !initialized.is_empty() && !op.is_effect_free(ir) {
            // It may destroy a variable.
            initialized = HandleSet::new();
        }
    }
    let Some(&first) = tests.first() else { return Ok(()) };
    let loc = first.loc(ir);
    let yes = ir.dense_int_attr(ir.tensor_type(&[], ir.bool_type()), [1])?;
    let yes = tf::constant(&mut OpBuilder::before(ir, first), loc, yes);
    for op in tests {
        retyping::replace(ir, op.result_at(ir, 0), yes, tables);
        ir.erase_op(op);
    }
    Ok(())
}
