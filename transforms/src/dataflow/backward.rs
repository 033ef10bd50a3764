//! Analyses in which states go from uses to definitions.
//!
//! Constant propagation runs first. It finds the reachable ops and links the values along every
//! edge that control can take; the backward solver then follows those links the other way.

use regionir_ir::interfaces::{Branch, Carries, Edge, Place};
use regionir_ir::{Attr, Ir, Op, Traits, Type, Value};
use smallvec::SmallVec;

use super::control::{Flow, is_understood, may_exit, part};
use super::graph::{Graph, Listener, Node};
use super::solver::{Solver, Task};
use super::worklist::Worklist;
use super::{Constant, Constants, Forward, Lattice, Solution};

/// An analysis in which the states of operands follow from those of results.
///
/// ```
/// use regionir::prelude::*;
/// use regionir::transforms::dataflow::{self, Backward};
///
/// /// Finds the ops that print a value, or anything that is made from it.
/// struct Printed;
///
/// impl Backward for Printed {
///     type State = HandleSet<Op>;
///
///     fn unknown(&mut self, _: &Ir, _: Value, user: Op) -> Self::State {
///         [user].into_iter().collect()
///     }
///
///     fn transfer(&mut self, ir: &Ir, op: Op, after: &[&Self::State]) -> Option<Vec<Self::State>> {
///         let own = (op.name(ir) == "t.print").then_some(op);
///         let prints = after.iter().flat_map(|it| it.iter()).chain(own).collect();
///         Some(vec![prints; op.operands(ir).len()])
///     }
/// }
///
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let module = ir.parse(
///     r#"%x = "t.input"() : () -> i32
///        %y = "t.twice"(%x) : (i32) -> i32
///        "t.print"(%y) : (i32) -> ()"#,
/// )?;
/// let ops: Vec<Op> = module.body(&ir).ops(&ir).collect();
/// let solution = dataflow::backward(&ir, module, &mut Printed);
/// assert_eq!(solution.state(ops[0].result_at(&ir, 0)).unwrap().to_vec(), [ops[2]]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SparseBackwardDataFlowAnalysis")]
pub trait Backward {
    /// What it knows of a value: the join of what each use asks of it. The default is the state of
    /// a value without uses.
    type State: Lattice + Default;

    /// What is asked of `value` by a use that the solver cannot see past: `user` decides where
    /// control goes by it, or hands it to unknown code, as the exit of an exposed function does.
    #[doc(alias = "setToExitState", alias = "visitBranchOperand")]
    fn unknown(&mut self, ir: &Ir, value: Value, user: Op) -> Self::State;

    /// A state for each operand of `op`, or `None` for [`unknown`](Self::unknown) ones.
    ///
    /// It is asked of each reachable op with operands, and again when the states of its results
    /// rise. It is not asked of terminators, calls of symbols, or ops with region flow.
    #[doc(alias = "visitOperation")]
    fn transfer(&mut self, ir: &Ir, op: Op, results: &[&Self::State]) -> Option<Vec<Self::State>>;

    /// Whether states go back along an edge of `op`. If not, the values at its start are unknown.
    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        let _ = (ir, op, edge);
        true
    }
}

/// Constant propagation along the edges that a backward analysis follows.
struct Scout<'a, A>(&'a A);

impl<A: Backward> Forward for Scout<'_, A> {
    type State = Constant;

    fn unknown(&mut self, ir: &Ir, value: Value) -> Constant {
        Constants.unknown(ir, value)
    }

    fn transfer(&mut self, ir: &Ir, op: Op, operands: &[&Constant]) -> Option<Vec<Constant>> {
        Constants.transfer(ir, op, operands)
    }

    fn constant(&self, state: &Constant) -> Option<Attr> {
        Constants.constant(state)
    }

    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        self.0.follows(ir, op, edge)
    }

    fn survives_cast(&self, ir: &Ir, from: Type, to: Type) -> bool {
        Constants.survives_cast(ir, from, to)
    }
}

/// Solves `analysis` for all the values within `root`. Uses in unreachable code ask nothing.
///
/// It costs the reachable IR times the height of the lattice, and does not recurse.
pub fn backward<A: Backward>(ir: &Ir, root: impl Into<Op>, analysis: &mut A) -> Solution<A::State> {
    let mut scout = Scout(analysis);
    let mut solver = Solver::run(ir, root.into(), &mut scout);
    let mut plain = Vec::new();
    let mut escapes = std::mem::take(&mut solver.escapes);
    for task in solver.tasks.iter().rev().filter(|task| !task.op.operands(ir).is_empty()) {
        match forwarded_operands(&solver, task) {
            None => plain.push(task.op),
            Some(forwarded) => {
                let kept = task.op.operands(ir).zip(forwarded).filter(|it| !it.1);
                escapes.extend(kept.map(|(value, _)| (value, task.op)));
            }
        }
    }

    let Solver { graph: mut links, reachable, .. } = solver;
    for block in reachable.iter() {
        let results = block.ops(ir).flat_map(|op| op.results(ir));
        block.arguments(ir).chain(results).for_each(|value| _ = links.node(value));
    }
    let states = vec![Some(A::State::default()); links.states.len()];
    let mut graph = Graph::new(std::mem::take(&mut links.nodes), states);
    for source in 0..links.states.len() as Node {
        for listener in links.listeners(source) {
            if let Listener::Node(target) = listener {
                graph.listen(target, Listener::Node(source));
            }
        }
    }
    let cost = |index: u32| {
        let op: Op = plain[index as usize];
        op.operands(ir).len() + op.results(ir).len()
    };
    let mut worklist = Worklist::default();
    for (index, op) in (0..).zip(&plain) {
        op.results(ir).for_each(|it| graph.listen(graph.nodes[it], Listener::Task(index)));
        worklist.push(index, cost(index));
    }
    let ask = |graph: &mut Graph<A::State>, worklist: &mut Worklist, value, state| {
        let node = graph.node(value);
        graph.raise(node, &state, |index, _| worklist.push(index, cost(index)));
    };

    for (value, user) in escapes {
        ask(&mut graph, &mut worklist, value, analysis.unknown(ir, value, user));
    }
    while let Some(index) = worklist.pop() {
        let op = plain[index as usize];
        let results = op.results(ir).filter_map(|it| graph.state(graph.nodes[it]));
        let states = analysis.transfer(ir, op, &results.collect::<SmallVec<[_; 2]>>());
        let states = states
            .unwrap_or_else(|| op.operands(ir).map(|it| analysis.unknown(ir, it, op)).collect());
        let name = op.name(ir);
        assert!(states.len() == op.operands(ir).len(), "each operand of '{name}' needs one state");
        for (value, state) in op.operands(ir).zip(states) {
            ask(&mut graph, &mut worklist, value, state);
        }
    }
    Solution { nodes: graph.nodes, states: graph.states, reachable }
}

/// For each operand of an op that steers control, whether it only goes along edges. Any other op
/// has `None`.
fn forwarded_operands<A: Forward>(solver: &Solver<'_, A>, task: &Task) -> Option<Vec<bool>> {
    let ir = solver.ir;
    let op = task.op;
    let is_terminator = op.has(ir, Traits::TERMINATOR) || op.successors(ir).len() > 0;
    let parent = task.left.and_then(|_| op.parent_op(ir));
    let body = parent.and_then(|it| solver.bodies.get(it));
    let outer = parent.and_then(|it| solver.flows.get(it));
    // An undeclared op at the end of a block may hand its operands to the op round it.
    let may_be_exit = task.left.is_some()
        && op.might_have(ir, Traits::TERMINATOR)
        && !parent.is_some_and(|it| it.has(ir, Traits::NO_TERMINATOR));
    if !is_terminator && !may_be_exit && task.entered.is_none() {
        return None;
    }

    let mut forwarded = vec![false; op.operands(ir).len()];
    let mut mark = |range: &std::ops::Range<usize>| {
        let range = part(&forwarded, range);
        forwarded[range].fill(true);
    };
    let mut mark_edges = |flow: &Flow, from| {
        let edges = flow.from(from).iter().map(|it| &it.2);
        edges.filter(|edge| edge.carries == Carries::Operands).for_each(|edge| mark(&edge.sources));
    };
    if let Some(flow) = solver.flows.get(op) {
        mark_edges(flow, Place::Op);
    } else if let Some(branch) = op.interface::<dyn Branch>(ir) {
        branch.successor_operands(ir).iter().for_each(mark);
    } else if is_understood(ir, op) && may_exit(ir, op) && op.regions(ir).len() == 0 {
        let region = op.parent_region(ir)?;
        if body.is_some_and(|it| it.region == region && it.results.is_some() && !it.results_escape)
        {
            mark(&(0..usize::MAX));
        } else if let Some(flow) = outer {
            mark_edges(flow, Place::Region(region));
        }
    }
    Some(forwarded)
}
