//! How the solver follows control: taking an edge links the values that go along it.

use std::cell::Cell;
use std::ops::Range;

use regionir_ir::interfaces::{Branch, Call, Callee, Carries, Edge, Function, Place, RegionFlow};
use regionir_ir::{Attr, HandleSet, Ir, Op, Region, Traits, Type, Value, Values};

use super::Forward;
use super::graph::Node;
use super::solver::Solver;

/// Which of the ways on from an op have been taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    Undecided,
    Only(u32),
    All,
}

impl Choice {
    fn join(self, only: Option<usize>) -> Self {
        let new = only.map_or(Self::All, |index| Self::Only(index as u32));
        if self == Self::Undecided || self == new { new } else { Self::All }
    }

    fn has(self, index: usize) -> bool {
        self == Self::All || self == Self::Only(index as u32)
    }
}

/// The edges of a call or of an op with region flow.
pub(super) struct Flow {
    interface: Option<Box<dyn RegionFlow>>,
    places: HandleSet<Place>,
    /// Each with the positions of its ends in `places`, and sorted by them.
    edges: Vec<(usize, usize, Edge)>,
    /// For each place that has no exits to visit, whether control has gone on from it.
    is_passed: Vec<Cell<bool>>,
}

impl Flow {
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Self> {
        let interface = op.interface::<dyn RegionFlow>(ir);
        let edges = match &interface {
            Some(flow) => flow.edges(ir),
            None => {
                let call = op.interface::<dyn Call>(ir)?;
                let Callee::Symbol(name) = call.callee(ir) else { return None };
                let callee = Place::Function(name);
                let enter = Edge::new(Place::Op, callee).operands(call.argument_range(ir));
                vec![enter, Edge::new(callee, Place::Op)]
            }
        };
        let mut places = HandleSet::new();
        let mut index = |place| {
            places.insert(place);
            places.index_of(place).unwrap_or_default()
        };
        let mut edges: Vec<_> =
            edges.into_iter().map(|it| (index(it.from), index(it.to), it)).collect();
        edges.sort_by_key(|it| (it.0, it.1));
        Some(Self { interface, is_passed: vec![Cell::new(false); places.len()], places, edges })
    }

    /// The edges that start at `place`.
    pub(super) fn from(&self, place: Place) -> &[(usize, usize, Edge)] {
        let Some(from) = self.places.index_of(place) else { return &[] };
        let start = self.edges.partition_point(|it| it.0 < from);
        &self.edges[start..self.edges.partition_point(|it| it.0 <= from)]
    }
}

/// A function within the root.
pub(super) struct Body {
    pub(super) region: Region,
    /// Where the values that it returns meet, if all its exits are understood.
    pub(super) results: Option<Vec<(Node, Type)>>,
    /// Whether what it returns may go where no state follows it.
    pub(super) results_escape: bool,
}

/// Whether `last`, which ends a block, is known to do nothing but hand on its operands.
pub(super) fn is_understood(ir: &Ir, last: Op) -> bool {
    last.has(ir, Traits::TERMINATOR)
}

/// Whether control may leave the region from `last`, which ends one of its blocks.
pub(super) fn may_exit(ir: &Ir, last: Op) -> bool {
    !last.has(ir, Traits::NO_RETURN) && (last.successors(ir).len() == 0 || !is_understood(ir, last))
}

pub(super) fn part<T>(items: &[T], range: &Range<usize>) -> Range<usize> {
    range.start.min(items.len())..range.end.min(items.len())
}

impl<A: Forward> Solver<'_, A> {
    pub(super) fn add_body(&mut self, op: Op) {
        let ir = self.ir;
        let Some(function) = op.interface::<dyn Function>(ir) else { return };
        let region = function.body(ir);
        let ty = function.function_type(ir);
        let types = ty.signature(ir).map(|(_, results)| results).filter(|types| {
            let fits = |exit: Op| {
                is_understood(ir, exit) && exit.operand_types(ir).eq(types.iter().copied())
            };
            let mut ends = region.blocks(ir).map(|block| block.last_op(ir));
            !region.is_empty(ir)
                && ends.all(|end| end.is_some_and(|it| !may_exit(ir, it) || fits(it)))
        });
        let results =
            types.map(|types| types.iter().map(|&ty| (self.graph.junction(), ty)).collect());
        self.bodies.insert(op, Body { region, results, results_escape: self.calls.is_exposed(op) });
    }

    fn known_operands(&self, task: usize) -> Vec<Option<Attr>> {
        let operands = self.tasks[task].op.operands(self.ir).zip(self.operand_states(task));
        let known = |(value, state): (Value, _)| {
            self.analysis.constant(state).or_else(|| value.constant(self.ir))
        };
        operands.map(known).collect()
    }

    /// Sends control into a call or an op with region flow.
    pub(super) fn enter_op(&mut self, task: usize, taken: Choice) -> Choice {
        let op = self.tasks[task].op;
        if taken == Choice::Undecided {
            let flow = self.flows[op].clone();
            let unlisted =
                op.regions(self.ir).filter(|&it| !flow.places.contains(Place::Region(it)));
            unlisted.for_each(|region| self.enter_blindly(region));
        }
        self.choose(op, Place::Op, task, taken)
    }

    /// Sends control on from the last op of a block.
    pub(super) fn leave_block(&mut self, task: usize, taken: Choice) -> Choice {
        let ir = self.ir;
        let last = self.tasks[task].op;
        if taken == Choice::All {
            return taken;
        }
        let choice =
            if last.successors(ir).len() > 0 { self.branch(task, taken) } else { Choice::All };
        let (Some(region), Some(parent)) = (last.parent_region(ir), last.parent_op(ir)) else {
            return choice;
        };
        if !may_exit(ir, last) {
            return choice;
        }
        if let Some(body) = self.bodies.get(parent).filter(|body| body.region == region) {
            for (value, (result, _)) in
                last.operands(ir).zip(body.results.clone().unwrap_or_default())
            {
                let node = self.graph.node(value);
                self.link(node, result);
            }
        } else if self.flows.contains_key(parent) {
            if is_understood(ir, last) {
                return self.choose(parent, Place::Region(region), task, taken);
            }
            if taken == Choice::Undecided {
                self.take(parent, Place::Region(region), None, |_| true);
            }
        }
        choice
    }

    fn branch(&mut self, task: usize, taken: Choice) -> Choice {
        let ir = self.ir;
        let op = self.tasks[task].op;
        let branch = op.interface::<dyn Branch>(ir);
        let choice =
            taken.join(branch.as_ref().and_then(|it| it.taken(ir, &self.known_operands(task))));
        if choice == taken {
            return choice;
        }
        let ranges = branch.map(|it| it.successor_operands(ir)).unwrap_or_default();
        for (index, block) in op.successors(ir).enumerate() {
            if !choice.has(index) || taken.has(index) {
                continue;
            }
            let sources = op.operands(ir).slice(ranges.get(index).cloned().unwrap_or_default());
            if sources.len() == block.arguments(ir).len() {
                for (source, target) in sources.zip(block.arguments(ir)) {
                    let source = self.graph.node(source);
                    let target = self.graph.node(target);
                    self.link(source, target);
                }
            } else {
                self.escapes.extend(sources.map(|value| (value, op)));
                self.give_up_on(block.arguments(ir));
            }
            self.reach(block);
        }
        choice
    }

    /// Takes the edges of `op` from `from` that the operands of `task` newly allow.
    fn choose(&mut self, op: Op, from: Place, task: usize, taken: Choice) -> Choice {
        if taken == Choice::All {
            return taken;
        }
        let flow = self.flows[op].clone();
        let next = flow
            .interface
            .as_ref()
            .and_then(|it| it.next(self.ir, from, &self.known_operands(task)));
        let next = next.and_then(|place| flow.places.index_of(place));
        let choice = taken.join(next.filter(|&to| flow.from(from).iter().any(|it| it.1 == to)));
        if choice != taken {
            let operands = self.tasks[task].op.operands(self.ir);
            self.take(op, from, Some(operands), |to| choice.has(to) && !taken.has(to));
        }
        choice
    }

    /// Takes the edges of `op` from `from` whose ends `pick` accepts. `operands` are those of the
    /// op at the start, if it is understood.
    fn take(
        &mut self,
        op: Op,
        from: Place,
        operands: Option<Values<'_>>,
        pick: impl Fn(usize) -> bool,
    ) {
        let ir = self.ir;
        let flow = self.flows[op].clone();
        let steps = |from| flow.from(from).chunk_by(|a, b| a.1 == b.1);
        let picked = steps(from).filter(|step| pick(step[0].1));
        let mut pending: Vec<_> = picked.map(|step| (step, operands.clone())).collect();
        while let Some((step, operands)) = pending.pop() {
            let (_, index, Edge { to, .. }) = step[0];
            let entry = self.region_of(op, to).and_then(|region| region.entry(ir));
            let targets = match entry {
                Some(entry) => entry.arguments(ir).to_vec(),
                None if to == Place::Op => op.results(ir).to_vec(),
                None => Vec::new(),
            };
            let mut is_fed = vec![false; targets.len()];
            for (_, _, edge) in step.iter().filter(|it| !it.2.is_control_only()) {
                let range = part(&targets, &edge.targets);
                is_fed[range.clone()].fill(true);
                self.carry(op, edge, operands.clone(), &targets[range]);
            }
            self.give_up_on(targets.into_iter().zip(is_fed).filter(|it| !it.1).map(|it| it.0));
            entry.into_iter().for_each(|entry| self.reach(entry));

            // No exit is visited on behalf of a function or an empty region, so go straight on.
            let has_exits =
                matches!(to, Place::Region(_)) && entry.is_some_and(|it| it.first_op(ir).is_some());
            if to != Place::Op && !has_exits && !flow.is_passed[index].replace(true) {
                pending.extend(steps(to).map(|step| (step, None)));
            }
        }
    }

    fn body_of(&mut self, op: Op, place: Place) -> Option<&mut Body> {
        let Place::Function(name) = place else { return None };
        self.bodies.get_mut(self.calls.target(op, name)?)
    }

    fn region_of(&mut self, op: Op, place: Place) -> Option<Region> {
        match place {
            Place::Region(region) => Some(region),
            _ => Some(self.body_of(op, place)?.region),
        }
    }

    /// Links the values at the start of `edge` to `targets`, or gives up on both.
    fn carry(&mut self, op: Op, edge: &Edge, operands: Option<Values<'_>>, targets: &[Value]) {
        let ir = self.ir;
        let values = match edge.carries {
            Carries::Arguments => self.region_of(op, edge.from).map(|region| region.arguments(ir)),
            _ => operands,
        };
        let values = values.map(|values| values.slice(edge.sources.clone()));
        let sources: Option<Vec<(Node, Type)>> = match values.clone() {
            Some(values) => Some(values.map(|it| (self.graph.node(it), it.ty(ir))).collect()),
            None => {
                let results = self.body_of(op, edge.from).and_then(|body| body.results.as_ref());
                results.map(|results| results[part(results, &edge.sources)].to_vec())
            }
        };
        let sources =
            sources.filter(|it| it.len() == targets.len() && self.analysis.follows(ir, op, edge));
        let Some(sources) = sources else {
            match values {
                Some(values) => self.escapes.extend(values.map(|value| (value, op))),
                None => {
                    self.body_of(op, edge.from).into_iter().for_each(|it| it.results_escape = true)
                }
            }
            return self.give_up_on(targets.iter().copied());
        };
        for ((source, ty), &target) in sources.into_iter().zip(targets) {
            let node = self.graph.node(target);
            if ty != target.ty(ir) && !self.analysis.survives_cast(ir, ty, target.ty(ir)) {
                self.give_up_on([target]);
            }
            self.link(source, node);
        }
    }
}
