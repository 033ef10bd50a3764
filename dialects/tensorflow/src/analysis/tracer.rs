//! Following a handle back through the ops that only pass it on.

use regionir::prelude::*;

use super::functions::Functions;
use super::resources::{MAX_RESOURCES, handles};
use crate::tf;
use crate::tf_device::{ClusterOp, LaunchOp, ReplicateOp};
use crate::tf_executor::{GraphOp, IslandOp};

/// Finds the *sources* of a handle: the values that it may be a copy of. Unknown sources are
/// `None`.
pub(super) struct Tracer<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    /// Maps each handle that is always a copy of another to the start of its chain of copies.
    origins: HandleMap<Value, Value>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(ir: &'a Ir, functions: &'a Functions) -> Self {
        let mut tracer = Self { ir, functions, origins: HandleMap::new() };
        for op in functions.ops() {
            for (index, handle) in handles(ir, op.results(ir)) {
                if let Some(source) = tracer.only_source(op, index) {
                    tracer.origins.insert(handle, tracer.origin(source));
                }
            }
        }
        tracer
    }

    fn origin(&self, handle: Value) -> Value {
        self.origins.get(handle).copied().unwrap_or(handle)
    }

    /// The value that `op` is sure to give as its result at `index`.
    fn only_source(&self, op: Op, index: usize) -> Option<Value> {
        let ir = self.ir;
        if tf::is_identity(ir, op) {
            op.operands(ir).get(index)
        } else if runs_once(ir, op) {
            returned(ir, op.region_at(ir, 0), index)
        } else if op.interface::<dyn Call>(ir).is_some() {
            self.passed_through(op, &self.bodies(op), index)?.pop()
        } else {
            None
        }
    }

    /// The bodies of the functions that `op` runs. A function that is not found is `None`.
    pub(super) fn bodies(&self, op: Op) -> Vec<Option<Region>> {
        let ir = self.ir;
        let body = |callee: Option<Op>| Some(callee?.interface::<dyn Function>(ir)?.body(ir));
        self.functions.callees(ir, op).into_iter().flatten().map(body).collect()
    }

    /// The position of the argument of `body` that it returns at `index`.
    fn returned_argument(&self, body: Region, index: usize) -> Option<usize> {
        let origin = self.origin(returned(self.ir, body, index)?);
        let position = origin.index(self.ir);
        (body.arguments(self.ir).get(position) == Some(origin)).then_some(position)
    }

    /// For each callee of a call or a branch, the operand that it returns at `index`.
    fn passed_through(
        &self,
        op: Op,
        bodies: &[Option<Region>],
        index: usize,
    ) -> Option<Vec<Value>> {
        let ir = self.ir;
        let inputs = match op.interface::<dyn Call>(ir) {
            Some(call) => op.operands(ir).slice(call.argument_range(ir)),
            // The first operand of a branch picks the callee.
            None => op.operands(ir).slice(1..),
        };
        bodies.iter().map(|&body| inputs.get(self.returned_argument(body?, index)?)).collect()
    }

    /// The operands that a slot of a loop may hold, after any number of iterations.
    fn carried(&self, op: Op, body: Region, mut slot: usize) -> Option<Vec<Value>> {
        let mut slots = HandleSet::new();
        while !slots.contains(slot) {
            if slots.len() == MAX_RESOURCES {
                return None;
            }
            slots.insert(slot);
            slot = self.returned_argument(body, slot)?;
        }
        slots.iter().map(|slot| op.operands(self.ir).get(slot)).collect()
    }

    /// The values that the regions of `op` may get as their argument at `index`.
    pub(super) fn argument_sources(&self, op: Op, index: usize) -> Option<Vec<Value>> {
        let ir = self.ir;
        if let Some(op) = op.cast::<tf::WhileRegionOp>(ir) {
            return self.carried(*op, op.body(ir), index);
        }
        // Each of the first arguments has an operand for each replica, and the others have one.
        let op = op.cast::<ReplicateOp>(ir)?;
        let replicated = op.replicated(ir);
        let count = op.replicas(ir);
        match index.checked_sub(replicated.len() / count) {
            Some(packed) => Some(vec![op.packed(ir).get(packed)?]),
            None => Some(replicated.slice(index * count..(index + 1) * count).to_vec()),
        }
    }

    /// The values that `op`, which runs `bodies`, may give as its result at `index`.
    pub(super) fn result_sources(
        &self,
        op: Op,
        bodies: &[Option<Region>],
        index: usize,
    ) -> Option<Vec<Value>> {
        let ir = self.ir;
        if tf::is_identity(ir, op) || op.name(ir) == tf::CAST {
            Some(vec![op.operands(ir).get(index)?])
        } else if op.name(ir) == "tf.TPUReplicatedInput" {
            Some(op.operands(ir).to_vec())
        } else if op.is::<tf::WhileOp>(ir) {
            let &[_, Some(body)] = bodies else { return None };
            self.carried(op, body, index)
        } else if op.is::<tf::WhileRegionOp>(ir) {
            self.argument_sources(op, index)
        } else if runs_once(ir, op) || op.is::<tf::IfRegionOp>(ir) || op.is::<tf::CaseRegionOp>(ir)
        {
            op.regions(ir).map(|region| returned(ir, region, index)).collect()
        } else if tf::callees::callbacks(ir, op).is_some() {
            None
        } else {
            self.passed_through(op, bodies, index)
        }
    }
}

/// Whether `op` just runs its region, once, and has the yielded values as its results.
pub(super) fn runs_once(ir: &Ir, op: Op) -> bool {
    op.is::<IslandOp>(ir) || op.is::<GraphOp>(ir) || op.is::<LaunchOp>(ir) || op.is::<ClusterOp>(ir)
}

/// The value that `region` returns at `index`, if it has one block.
fn returned(ir: &Ir, region: Region, index: usize) -> Option<Value> {
    region.only_block(ir)?.terminator(ir)?.operands(ir).get(index)
}
