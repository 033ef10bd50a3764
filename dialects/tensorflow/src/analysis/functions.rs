//! The functions that the analyses go through, callees first.

use regionir::prelude::*;
use regionir::transforms::analysis::CallGraph;

use crate::tf::{callees, effects};

/// One step of a walk that sees each op before and after the ops within it.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Only an op with regions has this step.
    Enter(Op),
    Leave(Op),
}

/// A unit of analysis: a function, or the root op if that is not a function.
pub(super) struct Unit {
    pub(super) op: Op,
    /// The walk of the ops within `op`. It skips nested functions.
    pub(super) steps: Vec<Step>,
}

impl Unit {
    /// The ops within the unit, in post-order.
    pub(super) fn ops(&self) -> impl Iterator<Item = Op> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Enter(_) => None,
            Step::Leave(op) => Some(op),
        })
    }
}

/// The units within a root, and the callees of their ops.
pub(super) struct Functions {
    /// The strongly connected components of the graph of references, callees first.
    pub(super) components: Vec<Vec<Unit>>,
    graph: CallGraph,
    /// The functions of each `tf.XlaCallModule`, which the graph does not count as calls.
    callbacks: HandleMap<(Op, Attr), Op>,
}

impl Functions {
    pub(super) fn new(ir: &Ir, root: Op) -> Self {
        let graph = CallGraph::new(ir, root);
        let functions: HandleSet<Op> = graph.functions().collect();
        let unit = |op| Unit { op, steps: steps(ir, op, &functions) };
        let mut components = graph.reference_components();
        if !functions.contains(root) {
            components.push(vec![root]);
        }
        let components: Vec<Vec<Unit>> =
            components.into_iter().map(|ops| ops.into_iter().map(unit).collect()).collect();

        let mut callbacks = HandleMap::new();
        let mut tables = SymbolTables::new();
        if root.has(ir, Traits::SYMBOL_TABLE) {
            for op in components.iter().flatten().flat_map(Unit::ops) {
                for &reference in callees::callbacks(ir, op).unwrap_or_default() {
                    if let Some(function) = tables.resolve(ir, op, reference) {
                        callbacks.insert((op, reference), function);
                    }
                }
            }
        }
        Self { components, graph, callbacks }
    }

    /// All the units, callees first.
    pub(super) fn units(&self) -> impl Iterator<Item = &Unit> {
        self.components.iter().flatten()
    }

    /// The ops of all the units.
    pub(super) fn ops(&self) -> impl Iterator<Item = Op> {
        self.units().flat_map(Unit::ops)
    }

    /// The functions that `op` runs, if it is a call or one of TensorFlow's ops that run functions.
    /// They are in the order of [`callees::references`]. A function that is not found within the
    /// root is `None`.
    pub(super) fn callees(&self, ir: &Ir, op: Op) -> Option<Vec<Option<Op>>> {
        let is_call = op.interface::<dyn Call>(ir).is_some();
        // Leave an op of another dialect unknown: it might do more than run the functions of its
        // [`RegionFlow`].
        if !is_call && op.dialect_name(ir) != "tf" {
            return None;
        }
        let functions = self.resolve(ir, op);
        if !functions.is_empty() || callees::callbacks(ir, op).is_some() {
            Some(functions)
        } else if is_call {
            // The callee is a value.
            Some(vec![None])
        } else {
            None
        }
    }

    /// The functions within the root that `op`, of any dialect, runs.
    pub(super) fn known_callees(&self, ir: &Ir, op: Op) -> HandleSet<Op> {
        if !effects::runs_functions(ir, op) {
            return HandleSet::new();
        }
        let is_function = |symbol: &Op| symbol.interface::<dyn Function>(ir).is_some();
        self.resolve(ir, op).into_iter().flatten().filter(is_function).collect()
    }

    fn resolve(&self, ir: &Ir, op: Op) -> Vec<Option<Op>> {
        if let Some(references) = callees::callbacks(ir, op) {
            return references
                .iter()
                .map(|&name| self.callbacks.get((op, name)).copied())
                .collect();
        }
        callees::references(ir, op).into_iter().map(|name| self.graph.target(op, name)).collect()
    }
}

/// The walk of the ops within `top`. It skips `functions`.
fn steps(ir: &Ir, top: Op, functions: &HandleSet<Op>) -> Vec<Step> {
    let mut steps = Vec::new();
    // The ops that have been entered and not left.
    let mut open = Vec::new();
    let mut walk = top.walk(ir);
    // The walk starts with `top` itself.
    walk.next();
    while let Some(op) = walk.next() {
        while let Some(last) = open.pop_if(|last| op.parent_op(ir) != Some(*last)) {
            steps.push(Step::Leave(last));
        }
        if op.regions(ir).len() == 0 {
            steps.push(Step::Leave(op));
        } else if functions.contains(op) {
            walk.skip_regions();
        } else {
            steps.push(Step::Enter(op));
            open.push(op);
        }
    }
    steps.extend(open.into_iter().rev().map(Step::Leave));
    steps
}
