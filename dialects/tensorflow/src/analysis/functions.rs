//! The functions that the analyses go through, callees first.

use regionir::prelude::*;
use regionir::transforms::analysis::CallGraph;

use crate::tf;

/// One step of a walk that sees each op before and after the ops within it.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// Only an op with regions has this step.
    Enter(Op),
    Leave(Op),
}

/// A function, or a root that is none.
pub(super) struct Unit {
    pub(super) op: Op,
    /// The walk of what it holds, without other functions.
    pub(super) steps: Vec<Step>,
}

impl Unit {
    /// The ops that it holds, each after those within it.
    pub(super) fn ops(&self) -> impl Iterator<Item = Op> {
        self.steps.iter().filter_map(|step| match *step {
            Step::Enter(_) => None,
            Step::Leave(op) => Some(op),
        })
    }
}

pub(super) struct Functions {
    /// Groups of functions that refer to each other, each after the groups that it refers to.
    pub(super) components: Vec<Vec<Unit>>,
    graph: CallGraph,
    /// The functions of each `tf.XlaCallModule`, which the graph does not take for calls.
    listed: HandleMap<(Op, Attr), Op>,
}

impl Functions {
    pub(super) fn new(ir: &Ir, root: Op) -> Self {
        let graph = CallGraph::new(ir, root);
        let functions: HandleSet<Op> = graph.functions().collect();
        let unit = |op| Unit { op, steps: steps(ir, op, &functions) };
        let mut components = graph.reference_components();
        components.extend((!functions.contains(root)).then(|| vec![root]));
        let components: Vec<Vec<Unit>> =
            components.into_iter().map(|ops| ops.into_iter().map(unit).collect()).collect();

        let mut listed = HandleMap::new();
        let mut tables = SymbolTables::new();
        if root.has(ir, Traits::SYMBOL_TABLE) {
            for step in components.iter().flatten().flat_map(|unit| &unit.steps) {
                let &Step::Leave(op) = step else { continue };
                for &name in function_list(ir, op).unwrap_or_default() {
                    if let Some(function) = tables.resolve(ir, op, name) {
                        listed.insert((op, name), function);
                    }
                }
            }
        }
        Self { components, graph, listed }
    }

    /// The function that `name` means to `op`, if it is within the root.
    pub(super) fn resolve(&self, op: Op, name: Attr) -> Option<Op> {
        self.graph.target(op, name).or_else(|| self.listed.get((op, name)).copied())
    }

    /// The functions that `op` runs, if it is of a kind that runs functions. A loop's body is last.
    pub(super) fn callees(&self, ir: &Ir, op: Op) -> Option<Vec<Option<Op>>> {
        let both = |names: [&str; 2]| names.iter().filter_map(|it| op.attr(ir, it)).collect();
        let names: Vec<Attr> = if op.is::<tf::IfOp>(ir) {
            both(["then_branch", "else_branch"])
        } else if op.is::<tf::WhileOp>(ir) {
            both(["cond", "body"])
        } else if op.is::<tf::CaseOp>(ir) {
            op.attr(ir, "branches")?.as_array(ir)?.to_vec()
        } else if let Some(names) = function_list(ir, op) {
            names.to_vec()
        } else {
            match op.interface::<dyn Call>(ir)?.callee(ir) {
                Callee::Symbol(name) => vec![name],
                Callee::Value(_) => return Some(vec![None]),
            }
        };
        Some(names.into_iter().map(|name| self.resolve(op, name)).collect())
    }
}

/// The functions that `op` may call back, if it is a `tf.XlaCallModule`.
fn function_list(ir: &Ir, op: Op) -> Option<&[Attr]> {
    let list = || op.attr(ir, "function_list").and_then(|list| list.as_array(ir));
    (op.name(ir) == "tf.XlaCallModule").then(|| list().unwrap_or_default())
}

fn steps(ir: &Ir, top: Op, functions: &HandleSet<Op>) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut open = Vec::new();
    let mut walk = top.walk(ir);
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
