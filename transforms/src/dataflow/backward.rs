//! Analyses in which states go from uses to definitions.
//!
//! Constant propagation runs first. It finds the reachable ops and links the values along every
//! edge that control can take; the backward solver then follows those links the other way.

use std::ops::Range;

use regionir_ir::interfaces::{Branch, Carries, Edge, Place};
use regionir_ir::{Attr, Ir, Op, Traits, Type, Value};
use smallvec::SmallVec;

use super::constants::{Constant, Constants};
use super::flows::{Flow, is_declared_terminator, may_exit};
use super::forward::Forward;
use super::graph::{Graph, Listener};
use super::lattice::Lattice;
use super::solution::Solution;
use super::solver::{Escape, Solver, Task};
use super::worklist::Worklist;
use crate::flow::clip;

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
///         let prints = after.iter().flat_map(|state| state.iter()).chain(own).collect();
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
    /// What the analysis knows of a value: the join of what its uses need. The default is the state
    /// of a value without uses.
    type State: Lattice + Default;

    /// The state of `value` at a use that the solver cannot follow: `user` branches on the value,
    /// or passes it to unknown code, as the return of an exposed function does.
    #[doc(alias = "setToExitState", alias = "visitBranchOperand")]
    fn unknown(&mut self, ir: &Ir, value: Value, user: Op) -> Self::State;

    /// A state for each operand of `op`, or `None` for [`unknown`](Self::unknown) ones.
    ///
    /// The solver calls it for each reachable op with operands, and again when the states of the
    /// results rise. It is not called for terminators, calls of symbols, or ops with region flow.
    #[doc(alias = "visitOperation")]
    fn transfer(&mut self, ir: &Ir, op: Op, results: &[&Self::State]) -> Option<Vec<Self::State>>;

    /// Whether states go back along an edge of `op`. If not, the values at its start are unknown.
    fn follows(&self, ir: &Ir, op: Op, edge: &Edge) -> bool {
        let _ = (ir, op, edge);
        true
    }
}

/// Constant propagation along the edges that a backward analysis follows.
struct ConstantsAlong<'a, A>(&'a A);

impl<A: Backward> Forward for ConstantsAlong<'_, A> {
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

/// Solves `analysis` for all the values within `root`. Uses in unreachable code do not count.
///
/// It takes O(reachable IR × lattice height), and does not recurse.
pub fn backward<A: Backward>(ir: &Ir, root: impl Into<Op>, analysis: &mut A) -> Solution<A::State> {
    let mut constants = ConstantsAlong(analysis);
    let mut forward = Solver::run(ir, root.into(), &mut constants);

    // An operand of an op that affects control flow either goes along an edge, or escapes.
    let mut plain_ops = Vec::new();
    let mut escapes = std::mem::take(&mut forward.escapes);
    for task in forward.tasks.iter().rev().filter(|task| !task.op.operands(ir).is_empty()) {
        let Some(forwarded) = forwarded_operands(&forward, task) else {
            plain_ops.push(task.op);
            continue;
        };
        for (value, is_forwarded) in task.op.operands(ir).zip(forwarded) {
            if !is_forwarded {
                escapes.push(Escape { value, user: task.op });
            }
        }
    }

    let Solver { graph: mut links, reachable, .. } = forward;
    for block in reachable.iter() {
        let results = block.ops(ir).flat_map(|op| op.results(ir));
        for value in block.arguments(ir).chain(results) {
            links.node(value);
        }
    }
    let graph = links.reversed(A::State::default());

    let mut solver = BackwardSolver::new(ir, graph, plain_ops);
    for Escape { value, user } in escapes {
        solver.raise(value, &analysis.unknown(ir, value, user));
    }
    solver.run(analysis);
    Solution::new(solver.graph, reachable)
}

struct BackwardSolver<'a, S> {
    ir: &'a Ir,
    graph: Graph<S>,
    /// The ops whose states the analysis transfers. The worklist holds indices into it.
    ops: Vec<Op>,
    worklist: Worklist,
}

impl<'a, S: Lattice> BackwardSolver<'a, S> {
    fn new(ir: &'a Ir, mut graph: Graph<S>, ops: Vec<Op>) -> Self {
        let mut worklist = Worklist::default();
        for (task, &op) in (0..).zip(&ops) {
            for result in op.results(ir) {
                graph.listen(graph.nodes[result], Listener::Task(task));
            }
            worklist.push(task, visit_cost(ir, op));
        }
        Self { ir, graph, ops, worklist }
    }

    fn raise(&mut self, value: Value, state: &S) {
        let node = self.graph.node(value);
        self.graph.raise(node, state, |task, _| {
            self.worklist.push(task, visit_cost(self.ir, self.ops[task as usize]));
        });
    }

    fn run(&mut self, analysis: &mut impl Backward<State = S>) {
        let ir = self.ir;
        while let Some(task) = self.worklist.pop() {
            let op = self.ops[task as usize];
            let state_of = |result| self.graph.state(self.graph.nodes[result]);
            let results = op.results(ir).filter_map(state_of);
            let states = analysis.transfer(ir, op, &results.collect::<SmallVec<[_; 2]>>());
            let states = states.unwrap_or_else(|| {
                op.operands(ir).map(|operand| analysis.unknown(ir, operand, op)).collect()
            });

            let name = op.name(ir);
            let count = op.operands(ir).len();
            assert!(states.len() == count, "each operand of '{name}' needs one state");
            for (operand, state) in op.operands(ir).zip(states) {
                self.raise(operand, &state);
            }
        }
    }
}

fn visit_cost(ir: &Ir, op: Op) -> usize {
    op.operands(ir).len() + op.results(ir).len()
}

/// For each operand of an op that affects control flow, whether edges carry it. For any other op,
/// `None`.
fn forwarded_operands<A: Forward>(solver: &Solver<'_, A>, task: &Task) -> Option<Vec<bool>> {
    let ir = solver.ir;
    let op = task.op;
    let is_terminator = op.has(ir, Traits::TERMINATOR) || op.successors(ir).len() > 0;
    let ends_block = task.left.is_some();
    // An undeclared op at the end of a block may pass its operands to the enclosing op.
    let may_be_exit = ends_block
        && op.might_have(ir, Traits::TERMINATOR)
        && !op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::NO_TERMINATOR));
    if !is_terminator && !may_be_exit && task.entered.is_none() {
        return None;
    }

    let mut forwarded = vec![false; op.operands(ir).len()];
    for range in forwarded_ranges(solver, op, ends_block) {
        let range = clip(&range, forwarded.len());
        forwarded[range].fill(true);
    }
    Some(forwarded)
}

/// The positions of the operands of `op` that edges carry.
fn forwarded_ranges<A: Forward>(
    solver: &Solver<'_, A>,
    op: Op,
    ends_block: bool,
) -> Vec<Range<usize>> {
    let ir = solver.ir;
    if let Some(flow) = solver.flows.get(op) {
        return operand_ranges(ir, flow, Place::Op, op);
    }
    if let Some(branch) = op.interface::<dyn Branch>(ir) {
        return branch.successor_operands(ir);
    }

    let is_exit = ends_block
        && is_declared_terminator(ir, op)
        && may_exit(ir, op)
        && op.regions(ir).len() == 0;
    if !is_exit {
        return Vec::new();
    }
    let Some(region) = op.parent_region(ir) else { return Vec::new() };
    let Some(parent) = op.parent_op(ir) else { return Vec::new() };
    let returns_to_known_callers = solver.bodies.get(parent).is_some_and(|body| {
        body.region == region && body.results.is_some() && !body.results_escape
    });
    if returns_to_known_callers {
        let all = 0..op.operands(ir).len();
        return vec![all];
    }
    solver
        .flows
        .get(parent)
        .map_or_else(Vec::new, |flow| operand_ranges(ir, flow, Place::Region(region), op))
}

/// The positions of the operands of `source` that its edges from `place` carry.
fn operand_ranges(ir: &Ir, flow: &Flow, place: Place, source: Op) -> Vec<Range<usize>> {
    let edges = flow.edges_from(place).iter().map(|numbered| &numbered.edge);
    edges
        .filter(|edge| edge.carries == Carries::Operands && edge.applies_to(ir, source))
        .map(|edge| edge.sources.clone())
        .collect()
}
