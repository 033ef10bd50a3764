//! The forward solver: it reaches blocks and visits their ops. `control.rs` has its edges.

use std::ops::Range;
use std::rc::Rc;

use regionir_ir::{Block, HandleMap, HandleSet, Ir, Op, Region, Traits, Value};
use smallvec::SmallVec;

use super::Forward;
use super::control::{Body, Choice, Flow};
use super::graph::{Graph, Listener, Node};
use super::worklist::Worklist;
use crate::analysis::CallGraph;
use crate::capture::values_defined_above;

/// A reachable op.
pub(super) struct Task {
    pub(super) op: Op,
    /// Where the nodes of its operands are in [`Solver::operands`].
    operands: Range<u32>,
    /// How many of its operands have no state yet.
    missing: u32,
    /// Where it has sent control as a call or an op with region flow, if it is one.
    pub(super) entered: Option<Choice>,
    /// Where it has sent control as the last op of its block, if it is that.
    pub(super) left: Option<Choice>,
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
    /// Results of ops in graph regions, which may wait for each other in a cycle.
    unordered: Vec<Value>,
    pub(super) flows: HandleMap<Op, Rc<Flow>>,
    pub(super) bodies: HandleMap<Op, Body>,
    /// Values that go where no state follows them, with the op that sends them there.
    pub(super) escapes: Vec<(Value, Op)>,
}

impl<'a, A: Forward> Solver<'a, A> {
    pub(super) fn run(ir: &'a Ir, root: Op, analysis: &'a mut A) -> Self {
        let mut solver = Self {
            ir,
            analysis,
            calls: CallGraph::new(ir, root),
            graph: Graph::new(HandleMap::new(), Vec::new()),
            reachable: HandleSet::new(),
            tasks: Vec::new(),
            operands: Vec::new(),
            worklist: Worklist::default(),
            unordered: Vec::new(),
            flows: HandleMap::new(),
            bodies: HandleMap::new(),
            escapes: Vec::new(),
        };
        if !root.has(ir, Traits::ISOLATED) {
            solver.give_up_on(values_defined_above(ir, root.regions(ir)));
        }
        let functions: Vec<Op> = solver.calls.functions().collect();
        functions.iter().for_each(|&function| solver.add_body(function));
        let exposed = functions.into_iter().filter(|&it| solver.calls.is_exposed(it));
        for op in [root].into_iter().chain(exposed).collect::<Vec<_>>() {
            op.regions(ir).for_each(|region| solver.enter_blindly(region));
            // One function at a time keeps the working set small.
            solver.settle();
        }
        let mut checked = 0;
        while let Some(&value) = solver.unordered.get(checked) {
            checked += 1;
            let node = solver.graph.node(value);
            if solver.graph.state(node).is_none() {
                solver.give_up_on([value]);
                solver.settle();
            }
        }
        solver
    }

    fn settle(&mut self) {
        while let Some(task) = self.worklist.pop() {
            self.visit(task as usize);
        }
    }

    pub(super) fn raise(&mut self, node: Node, state: &A::State) {
        self.graph.raise(node, state, |index, is_first| {
            let task = &mut self.tasks[index as usize];
            task.missing -= u32::from(is_first);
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

    pub(super) fn give_up_on(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            let node = self.graph.node(value);
            let state = self.analysis.unknown(self.ir, value);
            self.raise(node, &state);
        }
    }

    /// Enters `region` from who knows where.
    pub(super) fn enter_blindly(&mut self, region: Region) {
        self.give_up_on(region.arguments(self.ir));
        region.entry(self.ir).into_iter().for_each(|entry| self.reach(entry));
    }

    pub(super) fn reach(&mut self, block: Block) {
        if !self.reachable.insert(block) {
            return;
        }
        let ir = self.ir;
        let last = block.last_op(self.ir);
        if block.parent_region(ir).is_some_and(|region| region.is_graph(ir)) {
            self.unordered.extend(block.ops(ir).flat_map(|op| op.results(ir)));
        }
        for op in block.ops(ir) {
            let index = self.tasks.len() as u32;
            let start = self.operands.len();
            let mut missing = 0;
            for value in op.operands(ir) {
                let node = self.graph.node(value);
                self.operands.push(node);
                self.graph.listen(node, Listener::Task(index));
                missing += u32::from(self.graph.state(node).is_none());
            }
            if missing == 0 {
                self.worklist.push(index, op.operands(ir).len());
            }
            let flow = Flow::of(ir, op);
            self.tasks.push(Task {
                op,
                operands: start as u32..self.operands.len() as u32,
                missing,
                entered: flow.is_some().then_some(Choice::Undecided),
                left: (Some(op) == last).then_some(Choice::Undecided),
            });
            self.flows.extend(flow.map(|flow| (op, Rc::new(flow))));
        }
    }

    pub(super) fn operand_states(&self, task: usize) -> impl Iterator<Item = &A::State> {
        let Range { start, end } = self.tasks[task].operands;
        self.operands[start as usize..end as usize].iter().filter_map(|&it| self.graph.state(it))
    }

    fn visit(&mut self, task: usize) {
        let ir = self.ir;
        let Task { op, entered, left, .. } = &self.tasks[task];
        let op = *op;
        let entered = *entered;
        let left = *left;
        if let Some(choice) = entered {
            self.tasks[task].entered = Some(self.enter_op(task, choice));
        } else {
            if op.regions(ir).len() > 0 && !self.bodies.contains_key(op) {
                op.regions(ir).for_each(|region| self.enter_blindly(region));
            }
            if !op.results(ir).is_empty() {
                self.transfer(task);
            }
        }
        if let Some(choice) = left {
            self.tasks[task].left = Some(self.leave_block(task, choice));
        }
    }

    fn transfer(&mut self, task: usize) {
        let Task { op, operands: Range { start, end }, .. } = self.tasks[task];
        let nodes = self.operands[start as usize..end as usize].iter();
        let operands: SmallVec<[_; 4]> = nodes.filter_map(|&it| self.graph.state(it)).collect();
        let results = op.results(self.ir);
        let states = self.analysis.transfer(self.ir, op, &operands);
        drop(operands);
        let Some(states) = states else { return self.give_up_on(results) };
        let name = op.name(self.ir);
        assert!(states.len() == results.len(), "each result of '{name}' needs one state");
        for (result, state) in results.zip(states) {
            let node = self.graph.node(result);
            self.raise(node, &state);
        }
    }
}
