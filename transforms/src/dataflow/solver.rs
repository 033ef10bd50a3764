//! The forward solver. It visits the ops of each block that control reaches, and visits an op again
//! when the state of an operand rises. `control.rs` follows the edges between blocks and regions.

use std::ops::Range;
use std::rc::Rc;

use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Region, Traits, Value};
use smallvec::SmallVec;

use super::flows::{Body, Flow, Taken};
use super::forward::Forward;
use super::graph::{Graph, Listener, Node};
use super::solution::Solution;
use super::worklist::Worklist;
use crate::analysis::CallGraph;
use crate::capture::values_defined_above;

/// Solves `analysis` for all the values within `root`.
///
/// It takes O(reachable IR × lattice height), and does not recurse.
pub fn forward<A: Forward>(ir: &Ir, root: impl Into<Op>, analysis: &mut A) -> Solution<A::State> {
    let Solver { graph, reachable, .. } = Solver::run(ir, root.into(), analysis);
    Solution::new(graph, reachable)
}

/// A reachable op.
pub(super) struct Task {
    pub(super) op: Op,
    /// Where the nodes of its operands are in [`Solver::operands`].
    operands: Range<u32>,
    /// How many of its operands have no state yet.
    missing: u32,
    /// Where the op has sent control, if it is a call or has region flow.
    pub(super) entered: Option<Taken>,
    /// Where the op has sent control, if it ends a block.
    pub(super) left: Option<Taken>,
}

/// A value that `user` sends where the solver does not follow it.
pub(super) struct Escape {
    pub(super) value: Value,
    pub(super) user: Op,
}

pub(super) struct Solver<'a, A: Forward> {
    pub(super) ir: &'a Ir,
    pub(super) analysis: &'a mut A,
    pub(super) calls: CallGraph,
    pub(super) graph: Graph<A::State>,
    pub(super) reachable: HandleSet<Block>,
    pub(super) tasks: Vec<Task>,
    operands: Vec<Node>,
    worklist: Worklist,
    /// The results of ops in graph regions, which may wait for each other in a cycle.
    graph_results: Vec<Value>,
    pub(super) flows: HandleMap<Op, Rc<Flow>>,
    pub(super) bodies: HandleMap<Op, Body>,
    pub(super) escapes: Vec<Escape>,
}

impl<'a, A: Forward> Solver<'a, A> {
    pub(super) fn run(ir: &'a Ir, root: Op, analysis: &'a mut A) -> Self {
        let mut solver = Self {
            ir,
            analysis,
            calls: CallGraph::new(ir, root),
            graph: Graph::new(),
            reachable: HandleSet::new(),
            tasks: Vec::new(),
            operands: Vec::new(),
            worklist: Worklist::default(),
            graph_results: Vec::new(),
            flows: HandleMap::new(),
            bodies: HandleMap::new(),
            escapes: Vec::new(),
        };
        if !root.has(ir, Traits::ISOLATED) {
            solver.set_unknown(values_defined_above(ir, root.regions(ir)));
        }

        let mut entry_points = vec![root];
        for function in solver.calls.functions().collect::<Vec<_>>() {
            solver.add_body(function);
            if solver.bodies.get(function).is_some_and(|body| body.results_escape) {
                entry_points.push(function);
            }
        }
        // Solving one function at a time keeps the working set small.
        for op in entry_points {
            for region in op.regions(ir) {
                solver.enter_from_anywhere(region);
            }
            solver.visit_until_done();
        }
        solver.break_cycles();
        solver
    }

    fn visit_until_done(&mut self) {
        while let Some(task) = self.worklist.pop() {
            self.visit(task as usize);
        }
    }

    /// Gives an unknown state to each value in a graph region that is still waiting for one.
    fn break_cycles(&mut self) {
        // The list grows as more blocks are reached.
        let mut index = 0;
        while let Some(&value) = self.graph_results.get(index) {
            index += 1;
            let node = self.graph.node(value);
            if self.graph.state(node).is_none() {
                self.set_unknown([value]);
                self.visit_until_done();
            }
        }
    }

    fn raise(&mut self, node: Node, state: &A::State) {
        self.graph.raise(node, state, |index, is_first_state| {
            let task = &mut self.tasks[index as usize];
            if is_first_state {
                task.missing -= 1;
            }
            if task.missing == 0 {
                self.worklist.push(index, task.operands.len());
            }
        });
    }

    /// Makes the state of `to` cover that of `from`, from now on.
    pub(super) fn link(&mut self, from: Node, to: Node) {
        self.graph.listen(from, Listener::Node(to));
        if let Some(state) = self.graph.state(from).cloned() {
            self.raise(to, &state);
        }
    }

    /// Joins the analysis's [`unknown`](Forward::unknown) state into each of `values`.
    pub(super) fn set_unknown(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            let node = self.graph.node(value);
            let state = self.analysis.unknown(self.ir, value);
            self.raise(node, &state);
        }
    }

    /// Enters `region` with unknown arguments.
    pub(super) fn enter_from_anywhere(&mut self, region: Region) {
        self.set_unknown(region.arguments(self.ir));
        if let Some(entry) = region.entry(self.ir) {
            self.reach(entry);
        }
    }

    /// Marks `block` as reachable, and makes a task for each of its ops.
    pub(super) fn reach(&mut self, block: Block) {
        if !self.reachable.insert(block) {
            return;
        }
        let ir = self.ir;
        if block.parent_region(ir).is_some_and(|region| region.is_graph(ir)) {
            self.graph_results.extend(block.ops(ir).flat_map(|op| op.results(ir)));
        }
        for op in block.ops(ir) {
            self.add_task(op);
        }
    }

    fn add_task(&mut self, op: Op) {
        let ir = self.ir;
        let index = self.tasks.len() as u32;
        let start = self.operands.len() as u32;
        let mut missing = 0;
        for operand in op.operands(ir) {
            let node = self.graph.node(operand);
            self.operands.push(node);
            self.graph.listen(node, Listener::Task(index));
            if self.graph.state(node).is_none() {
                missing += 1;
            }
        }
        if missing == 0 {
            self.worklist.push(index, op.operands(ir).len());
        }

        let mut entered = None;
        if let Some(flow) = Flow::of(ir, op) {
            self.flows.insert(op, Rc::new(flow));
            entered = Some(Taken::Nothing);
        }
        let left = op.next_op(ir).is_none().then_some(Taken::Nothing);
        let operands = start..self.operands.len() as u32;
        self.tasks.push(Task { op, operands, missing, entered, left });
    }

    fn operand_nodes(&self, task: usize) -> Range<usize> {
        let Range { start, end } = self.tasks[task].operands;
        start as usize..end as usize
    }

    pub(super) fn operand_states(&self, task: usize) -> impl Iterator<Item = &A::State> {
        self.operands[self.operand_nodes(task)].iter().filter_map(|&node| self.graph.state(node))
    }

    fn visit(&mut self, task: usize) {
        let ir = self.ir;
        let Task { op, entered, left, .. } = self.tasks[task];
        if let Some(taken) = entered {
            self.tasks[task].entered = Some(self.enter_op(task, taken));
        } else {
            if op.regions(ir).len() > 0 && !self.bodies.contains_key(op) {
                for region in op.regions(ir) {
                    self.enter_from_anywhere(region);
                }
            }
            if !op.results(ir).is_empty() {
                self.transfer(task);
            }
        }
        if let Some(taken) = left {
            self.tasks[task].left = Some(self.leave_block(task, taken));
        }
    }

    /// Raises the states of the results of an op that is not a call and has no region flow, by the
    /// analysis's transfer function.
    fn transfer(&mut self, task: usize) {
        let ir = self.ir;
        let op = self.tasks[task].op;
        let states = {
            let nodes = self.operands[self.operand_nodes(task)].iter();
            let operands: SmallVec<[_; 4]> =
                nodes.filter_map(|&node| self.graph.state(node)).collect();
            self.analysis.transfer(ir, op, &operands)
        };
        let Some(states) = states else {
            self.set_unknown(op.results(ir));
            return;
        };

        let name = op.name(ir);
        assert!(states.len() == op.results(ir).len(), "each result of '{name}' needs one state");
        for (result, state) in op.results(ir).zip(states) {
            let node = self.graph.node(result);
            self.raise(node, &state);
        }
    }
}
