//! How the solver follows control. Taking an edge links the states of the values that it carries.

use regionir_ir::interfaces::{Branch, Carries, Edge, Function, Place};
use regionir_ir::{Attr, Ir, Op, Region, Type, Value, Values};

use super::flows::{Body, NumberedEdge, Taken, is_declared_terminator, may_exit};
use super::forward::Forward;
use super::graph::Node;
use super::solver::{Escape, Solver};
use crate::flow::clip;

impl<A: Forward> Solver<'_, A> {
    /// Records the body of the function `op`, with a node for each of its results.
    pub(super) fn add_body(&mut self, op: Op) {
        let ir = self.ir;
        let Some(function) = op.interface::<dyn Function>(ir) else { return };
        let region = function.body(ir);
        let mut results = None;
        if let Some((_, types)) = function.function_type(ir).signature(ir)
            && always_returns_types(ir, region, types)
        {
            results = Some(types.iter().map(|&ty| (self.graph.add_node(), ty)).collect());
        }
        let is_followed = function.may_propagate(ir);
        let results_escape = self.calls.is_exposed(op) || !is_followed;
        self.bodies.insert(op, Body { region, results, results_escape, is_followed });
    }

    /// For each operand of the op of `task`, the constant that it is assumed to be.
    fn constant_operands(&self, task: usize) -> Vec<Option<Attr>> {
        let operands = self.tasks[task].op.operands(self.ir);
        let constant = |(operand, state): (Value, _)| {
            self.analysis.constant(state).or_else(|| operand.constant(self.ir))
        };
        operands.zip(self.operand_states(task)).map(constant).collect()
    }

    /// Sends control into a call or an op with region flow. Returns the places taken so far.
    pub(super) fn enter_op(&mut self, task: usize, taken: Taken) -> Taken {
        let op = self.tasks[task].op;
        if taken == Taken::Nothing {
            let flow = self.flows[op].clone();
            for region in op.regions(self.ir) {
                if !flow.places.contains(Place::Region(region)) {
                    self.enter_from_anywhere(region);
                }
            }
        }
        self.take_allowed_edges(op, Place::Op, task, taken)
    }

    /// Sends control on from the last op of a block. Returns the successors or places taken so far.
    pub(super) fn leave_block(&mut self, task: usize, taken: Taken) -> Taken {
        let ir = self.ir;
        let last = self.tasks[task].op;
        if taken == Taken::All {
            return taken;
        }
        let has_successors = last.successors(ir).len() > 0;
        let now_taken = if has_successors { self.take_successors(task, taken) } else { Taken::All };
        if !may_exit(ir, last) {
            return now_taken;
        }
        let Some(region) = last.parent_region(ir) else { return now_taken };
        let Some(parent) = region.parent_op(ir) else { return now_taken };

        if let Some(body) = self.bodies.get(parent).filter(|body| body.region == region) {
            let results = body.results.clone().unwrap_or_default();
            for (value, (result, _)) in last.operands(ir).zip(results) {
                let node = self.graph.node(value);
                self.link(node, result);
            }
        } else if self.flows.contains_key(parent) {
            if is_declared_terminator(ir, last) {
                return self.take_allowed_edges(parent, Place::Region(region), task, taken);
            }
            if taken == Taken::Nothing {
                self.take_edges(parent, Place::Region(region), last, None, |_| true);
            }
        }
        now_taken
    }

    /// Goes to the successors that the operands of the branch of `task` newly allow.
    fn take_successors(&mut self, task: usize, taken: Taken) -> Taken {
        let ir = self.ir;
        let op = self.tasks[task].op;
        let branch = op.interface::<dyn Branch>(ir);
        let only =
            branch.as_ref().and_then(|branch| branch.taken(ir, &self.constant_operands(task)));
        let now_taken = taken.join(only);
        if now_taken == taken {
            return taken;
        }

        let ranges = branch.map_or_else(Vec::new, |branch| branch.successor_operands(ir));
        for (index, block) in op.successors(ir).enumerate() {
            if !now_taken.contains(index) || taken.contains(index) {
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
                self.escapes.extend(sources.map(|value| Escape { value, user: op }));
                self.set_unknown(block.arguments(ir));
            }
            self.reach(block);
        }
        now_taken
    }

    /// Takes the edges of `op` from `from` that the operands of `task` newly allow.
    fn take_allowed_edges(&mut self, op: Op, from: Place, task: usize, taken: Taken) -> Taken {
        if taken == Taken::All {
            return taken;
        }
        let now_taken = taken.join(self.only_next_place(op, from, task));
        if now_taken != taken {
            let source = self.tasks[task].op;
            let is_new = |to| now_taken.contains(to) && !taken.contains(to);
            self.take_edges(op, from, source, Some(source.operands(self.ir)), is_new);
        }
        now_taken
    }

    /// The number of the place in `op` that control goes to from `from`, if the operands of `task`
    /// decide it.
    fn only_next_place(&self, op: Op, from: Place, task: usize) -> Option<usize> {
        let flow = &self.flows[op];
        let interface = flow.interface.as_ref()?;
        let operands = self.constant_operands(task);
        let next = if from == Place::Op {
            interface.next(self.ir, from, &operands)?
        } else {
            let edges = flow.edges_from(from).iter().map(|numbered| &numbered.edge);
            interface.place_after(self.ir, self.tasks[task].op, edges, &operands)?
        };
        let to = flow.places.index_of(next)?;
        flow.edges_from(from).iter().any(|edge| edge.to == to).then_some(to)
    }

    /// Takes the edges of `op` from `from` to the places whose numbers `is_wanted` accepts.
    /// `source` is `op` itself, or the op that ends a block of `from`. `operands` are the values
    /// that it passes on, if they are known.
    fn take_edges(
        &mut self,
        op: Op,
        from: Place,
        source: Op,
        operands: Option<Values<'_>>,
        is_wanted: impl Fn(usize) -> bool,
    ) {
        let ir = self.ir;
        let flow = self.flows[op].clone();
        let wanted = flow.steps_from(from).filter(|step| is_wanted(step[0].to));
        let mut pending: Vec<_> =
            wanted.map(|step| (step, Some(source), operands.clone())).collect();
        while let Some((step, source, operands)) = pending.pop() {
            let edges = step.iter().filter(|edge| edge.starts_at(ir, source));
            if edges.clone().next().is_none() {
                continue;
            }
            let to = step[0].edge.to;
            let entry = self.region_at(op, to).and_then(|region| region.entry(ir));
            let targets = match entry {
                Some(entry) => entry.arguments(ir).to_vec(),
                None if to == Place::Op => op.results(ir).to_vec(),
                None => Vec::new(),
            };
            self.feed(op, edges, operands, &targets);
            if let Some(entry) = entry {
                self.reach(entry);
            }

            // No exit is visited on behalf of a function or an empty region, so go straight on.
            let has_exits = matches!(to, Place::Region(_))
                && entry.is_some_and(|entry| entry.first_op(ir).is_some());
            let is_passed = &flow.is_passed[step[0].to];
            if to != Place::Op && !has_exits && !is_passed.get() {
                is_passed.set(true);
                pending.extend(flow.steps_from(to).map(|step| (step, None, None)));
            }
        }
    }

    /// Links `targets` to what `edges` carry. Targets that no edge feeds are unknown.
    fn feed<'e>(
        &mut self,
        op: Op,
        edges: impl Iterator<Item = &'e NumberedEdge>,
        operands: Option<Values<'_>>,
        targets: &[Value],
    ) {
        let mut is_fed = vec![false; targets.len()];
        for NumberedEdge { edge, .. } in edges {
            if !edge.is_control_only() {
                let range = clip(&edge.targets, targets.len());
                is_fed[range.clone()].fill(true);
                self.carry(op, edge, operands.clone(), &targets[range]);
            }
        }
        let unfed = targets.iter().zip(is_fed).filter(|&(_, is_fed)| !is_fed);
        self.set_unknown(unfed.map(|(&target, _)| target));
    }

    /// The function that `place` names at `op`, if it is within the root and is followed.
    fn body_at(&mut self, op: Op, place: Place) -> Option<&mut Body> {
        let Place::Function(name) = place else { return None };
        self.bodies.get_mut(self.calls.target(op, name)?).filter(|body| body.is_followed)
    }

    fn region_at(&mut self, op: Op, place: Place) -> Option<Region> {
        match place {
            Place::Region(region) => Some(region),
            _ => Some(self.body_at(op, place)?.region),
        }
    }

    /// Links the values at the start of `edge` to `targets`. If the edge cannot be followed, those
    /// values escape and the targets are unknown.
    fn carry(&mut self, op: Op, edge: &Edge, operands: Option<Values<'_>>, targets: &[Value]) {
        let ir = self.ir;
        let values = match edge.carries {
            Carries::Arguments => self.region_at(op, edge.from).map(|region| region.arguments(ir)),
            _ => operands,
        };
        let values = values.map(|values| values.slice(edge.sources.clone()));
        let sources = match values.clone() {
            Some(values) => {
                Some(values.map(|value| (self.graph.node(value), value.ty(ir))).collect())
            }
            None => self.function_results(op, edge),
        };

        if let Some(sources) = sources
            && sources.len() == targets.len()
            && self.analysis.follows(ir, op, edge)
        {
            for ((source, ty), &target) in sources.into_iter().zip(targets) {
                let node = self.graph.node(target);
                if ty != target.ty(ir) && !self.analysis.survives_cast(ir, ty, target.ty(ir)) {
                    self.set_unknown([target]);
                }
                self.link(source, node);
            }
            return;
        }

        if let Some(values) = values {
            self.escapes.extend(values.map(|value| Escape { value, user: op }));
        } else if let Some(body) = self.body_at(op, edge.from) {
            body.results_escape = true;
        }
        self.set_unknown(targets.iter().copied());
    }

    /// The results that `edge` carries, if it starts in a function whose results are known.
    fn function_results(&mut self, op: Op, edge: &Edge) -> Option<Vec<(Node, Type)>> {
        let results = self.body_at(op, edge.from)?.results.as_ref()?;
        Some(results[clip(&edge.sources, results.len())].to_vec())
    }
}

/// Whether `body` has blocks, and each that may leave it returns values of the given types.
fn always_returns_types(ir: &Ir, body: Region, types: &[Type]) -> bool {
    let is_understood = |last: Op| {
        !may_exit(ir, last)
            || (is_declared_terminator(ir, last)
                && last.operand_types(ir).eq(types.iter().copied()))
    };
    !body.is_empty(ir) && body.blocks(ir).all(|block| block.last_op(ir).is_some_and(is_understood))
}
