//! Lifting all the ops that a region runs, from the inside out.

use regionir::prelude::*;
use regionir::transforms::lift;

use super::calls::LiftedCalls;
use super::footprints::Footprints;
use super::{control_flow, regions};
use crate::passes::resources::callees::{Callees, Kind};
use crate::passes::resources::retyping;
use crate::tf;
use crate::tf::variables::{VariableOp, tested_handle};

/// Which of the two passes runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Clusters,
    Main,
}

/// A step of the traversal, which keeps a stack of these in place of recursion.
enum Task {
    /// Visits the ops of a region, and then forwards assigned values in its block.
    Enter(Region),
    /// Enters the regions or functions of an op, and then lifts it.
    Visit(Op),
    Lift(Op),
    /// Forwards assigned values to later reads in a block.
    Forward(Block),
}

pub(super) struct Lifter {
    scope: Scope,
    pub(super) callees: Callees,
    footprints: Footprints,
    calls: LiftedCalls,
    entered: HandleSet<Region>,
}

impl Lifter {
    pub(super) fn new(ir: &Ir, module: Op, scope: Scope, mut callees: Callees) -> Self {
        let footprints = Footprints::new(ir, module, &mut callees.tables);
        Self {
            scope,
            callees,
            footprints,
            calls: LiftedCalls::default(),
            entered: HandleSet::new(),
        }
    }

    /// Lifts variables out of all the ops that `region` runs, so that the accesses end up directly
    /// in `region`.
    pub(super) fn lift_within(&mut self, ir: &mut Ir, region: Region) -> Result<()> {
        let mut tasks = vec![Task::Enter(region)];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Enter(region) => {
                    let Some(block) = region.only_block(ir) else { continue };
                    let is_new = self.entered.insert(region);
                    if !is_new {
                        continue;
                    }
                    if self.scope == Scope::Clusters {
                        fold_certain_tests(ir, block, &mut self.callees.tables)?;
                    }
                    tasks.push(Task::Forward(block));
                    tasks.extend(block.ops(ir).rev().map(Task::Visit));
                }
                Task::Visit(op) => {
                    let regions = self.regions_run_by(ir, op)?;
                    if !regions.is_empty() {
                        tasks.push(Task::Lift(op));
                    }
                    tasks.extend(regions.into_iter().rev().map(Task::Enter));
                }
                Task::Lift(op) => self.lift(ir, op)?,
                Task::Forward(block) => {
                    let footprints = &mut self.footprints;
                    let tables = &mut self.callees.tables;
                    lift::forward(ir, block, |ir, op, accesses| {
                        footprints.add_generic_accesses(ir, op, tables, accesses);
                    });
                }
            }
        }
        Ok(())
    }

    /// The regions or function bodies that `op` runs, if it is of a kind that can be lifted.
    fn regions_run_by(&mut self, ir: &Ir, op: Op) -> Result<Vec<Region>> {
        let bodies = match Kind::of(ir, op) {
            Some(Kind::Call) => vec![self.callees.called(ir, op)?],
            Some(_) => self.callees.bodies(ir, op)?,
            None if tf::is_region_control_flow(ir, op) => return Ok(op.regions(ir).collect()),
            None => Vec::new(),
        };
        Ok(bodies.into_iter().map(|body| body.function.region_at(ir, 0)).collect())
    }

    /// Lifts the variables that are accessed directly in the regions or functions of `op`.
    pub(super) fn lift(&mut self, ir: &mut Ir, op: Op) -> Result<()> {
        let Self { callees, footprints, .. } = self;
        let Some(kind) = Kind::of(ir, op) else {
            return regions::lift(ir, op, footprints, &mut callees.tables);
        };
        let bodies = callees.bodies(ir, op)?;
        if bodies.iter().any(|body| footprints.is_recursive(body.function)) {
            return Ok(());
        }
        match kind {
            Kind::Call => self.calls.lift(ir, op, bodies[0], footprints, callees),
            Kind::Branch | Kind::Loop => control_flow::lift(ir, op, &bodies, footprints, callees),
        }
    }
}

/// Replaces by one constant each `tf.VarIsInitializedOp` of `block` that follows a read or an
/// assign.
fn fold_certain_tests(ir: &mut Ir, block: Block, tables: &mut SymbolTables) -> Result<()> {
    let mut initialized = HandleSet::new();
    let mut tests = Vec::new();
    for op in block.ops(ir) {
        if let Some(access) = VariableOp::of(ir, op) {
            initialized.insert(access.handle);
        } else if let Some(handle) = tested_handle(ir, op) {
            if initialized.contains(handle) {
                tests.push(op);
            }
        } else if !initialized.is_empty() && !op.is_effect_free(ir) {
            // Forget all the variables, since the op might destroy one.
            initialized = HandleSet::new();
        }
    }

    let Some(&first) = tests.first() else { return Ok(()) };
    let loc = first.loc(ir);
    let value = ir.dense_int_attr(ir.tensor_type(&[], ir.bool_type()), [1])?;
    let constant = tf::constant(&mut OpBuilder::before(ir, first), loc, value);
    for op in tests {
        retyping::replace(ir, op.result_at(ir, 0), constant, tables);
        ir.erase_op(op);
    }
    Ok(())
}
