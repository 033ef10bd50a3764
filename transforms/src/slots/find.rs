//! Finding the positions that must be added and removed together.

use std::ops::Range;

use regionir_ir::interfaces::{Branch, Carries, Edge, Place, RegionFlow};
use regionir_ir::{Block, Ir, Op, Region, Traits};

use super::functions::{Functions, direct_callee};
use super::lists::{ALL, List, Position};
use super::paired_fields::{PairedFields, paired_fields};
use super::table::Table;
use crate::flow::{clip, has_declared_terminators, returning_exits};
use crate::graph;

/// One slot of a [`Slots`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(usize);

impl Slot {
    /// A number for side tables, which is below [`Slots::bound`].
    pub(crate) fn number(self) -> usize {
        self.0
    }
}

/// The slots of some ops, as a snapshot of the IR. Building it takes time linear in their
/// positions.
///
/// A slot is *pinned*, and cannot be [removed](Self::remove), if:
///
/// - it is on a pinned edge, or on an edge whose ends differ in length;
/// - it has an operand or result that is not variadic;
/// - it has an operand or result that `#[infer]` computes, or that a type rule's function reads;
/// - it passes through an op that is not a declared terminator;
/// - it reaches a function that might have unknown users;
/// - it has a result of a [dataflow graph](crate::graph), or of a node of one.
///
/// ```
/// use regionir::dialects::{self, scf};
/// use regionir::prelude::*;
/// use regionir::transforms::slots::Slots;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse(
///     "func.func @f(%c: i1, %x: i32, %y: i32) {
///        %z = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %y : i32 }
///        return
///      }",
/// )?;
/// let if_op = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
/// let slots = Slots::of(&ir, if_op);
/// let slot = slots.get(if_op.result_at(&ir, 0)).unwrap();
/// assert_eq!(slots.positions(slot).count(), 3); // The result, and the operand of each yield.
/// slots.remove(&mut ir, [slot], &[])?;
/// assert!(if_op.walk(&ir).all(|op| op.results(&ir).is_empty()));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Slots {
    table: Table,
}

impl Slots {
    /// The slots that the edges of `op` make. Those that reach a function are pinned.
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Self {
        let functions = Functions::default();
        let mut finder = Finder::new(ir, &functions);
        finder.tie_edges(op.into());
        finder.finish()
    }

    /// The slots of `root` and everything within it: those of region flow, branches and calls.
    pub fn within(ir: &Ir, root: impl Into<Op>) -> Self {
        let root = root.into();
        Self::find(ir, root.walk(ir), &Functions::within(ir, root))
    }

    /// The slots that `ops` make, by their edges, calls, signatures and branches.
    pub(crate) fn find(ir: &Ir, ops: impl Iterator<Item = Op>, functions: &Functions) -> Self {
        let mut finder = Finder::new(ir, functions);
        for op in ops {
            finder.tie_edges(op);
            finder.tie_call(op);
            finder.tie_function(op);
            for region in op.regions(ir) {
                finder.tie_blocks(region);
            }
        }
        finder.finish()
    }

    /// The slots.
    pub fn iter(&self) -> impl Iterator<Item = Slot> {
        self.table.leaders().map(Slot)
    }

    /// The slot that has `position`.
    pub fn get(&self, position: impl Into<Position>) -> Option<Slot> {
        self.table.leader(position.into()).map(Slot)
    }

    /// The positions of `slot`.
    pub fn positions(&self, slot: Slot) -> impl Iterator<Item = Position> {
        self.table.members(slot.number())
    }

    /// Whether `slot` must stay.
    pub fn is_pinned(&self, slot: Slot) -> bool {
        self.table.is_pinned(slot.number())
    }

    /// The slot at each index of `list`.
    #[inline]
    pub(crate) fn in_list(&self, list: List) -> impl Fn(usize) -> Option<Slot> {
        let leader_at = self.table.leaders_in(list);
        move |index| leader_at(index).map(Slot)
    }

    /// A number above that of every slot.
    pub(crate) fn bound(&self) -> usize {
        self.table.len()
    }
}

/// One end of a flow of values, or `None` for one that cannot be seen or understood.
type End = Option<(List, Range<usize>)>;

fn end(ir: &Ir, list: List, range: &Range<usize>) -> End {
    Some((list, clip(range, list.len(ir))))
}

/// Ties together the positions that values flow between, and pins those that must stay.
struct Finder<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    table: Table,
}

impl<'a> Finder<'a> {
    fn new(ir: &'a Ir, functions: &'a Functions) -> Self {
        Self { ir, functions, table: Table::default() }
    }

    fn finish(mut self) -> Slots {
        self.table.finish();
        Slots { table: self.table }
    }

    fn numbers(&mut self, end: &End) -> Range<usize> {
        end.as_ref().map_or(0..0, |(list, range)| self.table.numbers(self.ir, *list, range))
    }

    fn pin(&mut self, end: &End) {
        for number in self.numbers(end) {
            self.table.pin(number);
        }
    }

    /// Ties two ends together pairwise, or pins both if their lengths differ.
    fn tie(&mut self, from: &End, to: &End) {
        let sources = self.numbers(from);
        let targets = self.numbers(to);
        if sources.len() == targets.len() {
            for (source, target) in sources.zip(targets) {
                self.table.tie(source, target);
            }
        } else {
            for number in sources.chain(targets) {
                self.table.pin(number);
            }
        }
    }

    /// Gives each position of `end` a slot, even if no value flows there.
    fn add(&mut self, end: &End) {
        self.tie(end, end);
    }

    /// Ties to `to` the operands of the exits at which `edge` leaves `region`.
    fn tie_exits(&mut self, region: Region, edge: &Edge, to: &End) {
        let ir = self.ir;
        if !has_declared_terminators(ir, region) {
            return self.pin(to);
        }
        // The targets of an edge that is never taken can be removed too.
        if edge.is_restricted() {
            self.add(to);
        }
        for exit in returning_exits(ir, region).filter(|&exit| edge.applies_to(ir, exit)) {
            self.tie(&end(ir, List::Operands(exit), &edge.sources), to);
        }
    }

    fn tie_edges(&mut self, op: Op) {
        let Some(flow) = op.interface::<dyn RegionFlow>(self.ir) else { return };
        let edges = flow.edges(self.ir);
        for edge in &edges {
            self.pin_uncarried(op, edge);
            if !edge.is_control_only() {
                self.tie_edge(op, edge);
            }
        }
        self.tie_paired_fields(op, &edges);
        self.pin_graph_results(op);
    }

    /// The results of a dataflow graph and of its nodes represent scheduling edges, even if they
    /// are unused.
    fn pin_graph_results(&mut self, op: Op) {
        if graph::is_graph(self.ir, op) || graph::is_node(self.ir, op) {
            self.pin(&end(self.ir, List::Results(op), &ALL));
        }
    }

    /// Results that take their types from operands, one by one, are added and removed with those
    /// operands.
    fn tie_paired_fields(&mut self, op: Op, edges: &[Edge]) {
        let ir = self.ir;
        for PairedFields { operand, result } in paired_fields(ir, op) {
            let operands = op.operand_group_range(ir, operand);
            let results = op.result_group(ir, result);
            let Some(first) = results.get(0) else { continue };
            if results.len() != operands.len() {
                continue;
            }

            let results = first.index(ir)..first.index(ir) + results.len();
            let carries_operands =
                |edge: &Edge| edge.from == Place::Op && edge.sources.contains(&operands.start);
            let feeds_results =
                |edge: &Edge| edge.to == Place::Op && edge.targets.contains(&results.start);
            let from = end(ir, List::Operands(op), &operands);
            let to = end(ir, List::Results(op), &results);
            match (edges.iter().any(carries_operands), edges.iter().any(feeds_results)) {
                (true, true) => self.tie(&from, &to),
                (true, false) => self.pin(&from),
                (false, true) => self.pin(&to),
                (false, false) => {}
            }
        }
    }

    /// Pins the part of a function's signature that `edge` does not carry. `op` itself uses that
    /// part, such as the flag that a loop's condition function returns.
    fn pin_uncarried(&mut self, op: Op, edge: &Edge) {
        let outside = |range: &Range<usize>| [0..range.start, range.end..usize::MAX];
        if let Place::Function(name) = edge.from
            && let Some(function) = self.functions.callee(op, name)
        {
            let carried = if edge.carries == Carries::Operands { &edge.sources } else { &(0..0) };
            for range in outside(carried) {
                self.pin(&end(self.ir, List::Outputs(function), &range));
            }
        }
        if let Place::Function(_) = edge.to {
            for range in outside(&edge.targets) {
                self.pin(&self.arguments(op, edge.to, &range));
            }
        }
    }

    fn tie_edge(&mut self, op: Op, edge: &Edge) {
        let ir = self.ir;
        let sources = &edge.sources;
        let to = match edge.to {
            Place::Op => end(ir, List::Results(op), &edge.targets),
            place => self.arguments(op, place, &edge.targets),
        };
        if edge.is_pinned {
            self.pin(&to);
        }
        let from = match (edge.from, edge.carries) {
            (Place::Op, _) => end(ir, List::Operands(op), sources),
            (place, Carries::Arguments) => self.arguments(op, place, sources),
            (Place::Region(region), Carries::Operands) => {
                return self.tie_exits(region, edge, &to);
            }
            (Place::Function(name), Carries::Operands) => {
                let function = self.functions.callee(op, name);
                function.and_then(|function| end(ir, List::Outputs(function), sources))
            }
            _ => None,
        };
        self.tie(&from, &to);
    }

    /// The arguments in `range` of the region or the function of `op` that `place` names.
    fn arguments(&self, op: Op, place: Place, range: &Range<usize>) -> End {
        let region = match place {
            Place::Region(region) => Some(region),
            Place::Function(name) => {
                self.functions.callee(op, name).and_then(|function| self.functions.body(function))
            }
            _ => None,
        };
        end(self.ir, List::Arguments(region?.entry(self.ir)?), range)
    }

    fn tie_call(&mut self, op: Op) {
        let Some((call, name)) = direct_callee(self.ir, op) else { return };
        let place = Place::Function(name);
        self.tie_edge(op, &Edge::new(Place::Op, place).operands(call.argument_range(self.ir)));
        self.tie_edge(op, &Edge::new(place, Place::Op));
        self.pin_graph_results(op);
    }

    /// Ties the returns of a function to its outputs. Calls are tied to the outputs too, and not to
    /// each return, which takes O(calls + returns) rather than O(calls × returns).
    fn tie_function(&mut self, op: Op) {
        let Some(body) = self.functions.body(op) else { return };
        let inputs =
            body.entry(self.ir).and_then(|entry| end(self.ir, List::Arguments(entry), &ALL));
        let outputs = end(self.ir, List::Outputs(op), &ALL);
        for exit in returning_exits(self.ir, body) {
            if exit.has(self.ir, Traits::TERMINATOR) {
                self.tie(&end(self.ir, List::Operands(exit), &ALL), &outputs);
                // A graph keeps its results, and a function that is a graph returns just those.
                if exit.prev_op(self.ir).is_some_and(|last| graph::is_graph(self.ir, last)) {
                    self.pin(&outputs);
                }
            } else if !exit.operands(self.ir).is_empty() {
                // Without operands, an undeclared exit has no position that could be left behind.
                self.pin(&outputs);
            }
        }
        for end in [inputs, outputs] {
            if self.functions.is_hidden(self.ir, op) {
                self.add(&end);
            } else {
                self.pin(&end);
            }
        }
    }

    /// Ties the operands of the branches in `region` to the arguments of their successors.
    fn tie_blocks(&mut self, region: Region) {
        let ir = self.ir;
        let arguments = |block: Block| end(ir, List::Arguments(block), &ALL);
        for block in region.blocks(ir) {
            if !block.is_entry(ir) && !block.is_used(ir) {
                self.add(&arguments(block));
            }
            let Some(op) = block.last_op(ir).filter(|op| op.successors(ir).len() > 0) else {
                continue;
            };
            let branch = op.interface::<dyn Branch>(ir);
            let ranges = branch.map_or(Vec::new(), |branch| branch.successor_operands(ir));
            for (index, successor) in op.successors(ir).enumerate() {
                let from = ranges.get(index).and_then(|range| end(ir, List::Operands(op), range));
                self.tie(&from, &arguments(successor));
            }
        }
    }
}
