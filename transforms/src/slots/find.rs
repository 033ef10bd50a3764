//! Finding the positions that must come and go together.

use std::ops::Range;

use regionir_ir::interfaces::{Branch, Carries, Edge, Place, RegionFlow};
use regionir_ir::{Arity, Block, Field, Ir, Op, Region, Traits, Use, Value};

use super::functions::{Functions, direct_callee};
use super::table::{List, Table};
use crate::graph;

/// A place in a list of operands, results or arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Position {
    /// An operand.
    Operand(Use),
    /// A result or a block argument.
    Value(Value),
    /// A result in the type of a function, by its index.
    Output(Op, usize),
}

impl From<Value> for Position {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Use> for Position {
    fn from(operand: Use) -> Self {
        Self::Operand(operand)
    }
}

/// One slot of a [`Slots`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(pub(crate) usize);

/// The slots of some ops, as they were when it was made. Making it costs their positions.
///
/// A slot is *pinned*, and cannot be [removed](Self::remove), if an edge says so, or if it has a
/// position that is not variadic, an end that differs in length from the other, a terminator that
/// is not declared, a function that others may see, or a result of a
/// [dataflow graph](crate::graph) or of one of its nodes.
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
/// let choice = module.walk_of::<scf::IfOp>(&ir).next().unwrap();
/// let slots = Slots::of(&ir, choice);
/// let slot = slots.get(choice.result_at(&ir, 0)).unwrap();
/// assert_eq!(slots.positions(slot).count(), 3); // The result, and the operand of each yield.
/// slots.remove(&mut ir, [slot], &[])?;
/// assert!(choice.walk(&ir).all(|op| op.results(&ir).is_empty()));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Slots(Table);

impl Slots {
    /// The slots that the edges of `op` make. Those that reach a function are pinned.
    pub fn of(ir: &Ir, op: impl Into<Op>) -> Self {
        let functions = Functions::default();
        let mut finder = Finder::new(ir, &functions);
        finder.tie_edges(op.into());
        finder.finish()
    }

    /// The slots of `root` and all within it: those of region flow, branches and calls.
    pub fn within(ir: &Ir, root: impl Into<Op>) -> Self {
        let root = root.into();
        Self::find(ir, root.walk(ir), &Functions::within(ir, root))
    }

    pub(crate) fn find(ir: &Ir, ops: impl Iterator<Item = Op>, functions: &Functions) -> Self {
        let mut finder = Finder::new(ir, functions);
        for op in ops {
            finder.tie_edges(op);
            finder.tie_call(op);
            finder.tie_function(op);
            op.regions(ir).for_each(|region| finder.tie_blocks(region));
        }
        finder.finish()
    }

    /// The slots.
    pub fn iter(&self) -> impl Iterator<Item = Slot> {
        self.0.leaders().map(Slot)
    }

    /// The slot that has `position`.
    pub fn get(&self, position: impl Into<Position>) -> Option<Slot> {
        self.0.leader(position.into()).map(Slot)
    }

    /// The positions of `slot`.
    pub fn positions(&self, slot: Slot) -> impl Iterator<Item = Position> {
        self.0.members(slot.0)
    }

    /// Whether `slot` must stay.
    pub fn is_pinned(&self, slot: Slot) -> bool {
        self.0.is_pinned(slot.0)
    }

    /// The slot at each index of `list`.
    #[inline]
    pub(crate) fn in_list(&self, list: List) -> impl Fn(usize) -> Option<Slot> {
        let leader_at = self.0.leaders_in(list);
        move |index| leader_at(index).map(Slot)
    }

    /// A number above that of every slot.
    pub(crate) fn bound(&self) -> usize {
        self.0.len()
    }
}

/// One end of a flow of values, or `None` for one that cannot be seen or understood.
type End = Option<(List, Range<usize>)>;

fn end(ir: &Ir, list: List, range: &Range<usize>) -> End {
    Some((list, clip(range, list.len(ir))))
}

pub(crate) const ALL: Range<usize> = 0..usize::MAX;

pub(crate) fn clip(range: &Range<usize>, len: usize) -> Range<usize> {
    range.start.min(len)..range.end.min(len)
}

/// Whether every block of `region` ends in an op that is known to be a terminator.
pub(crate) fn has_known_ends(ir: &Ir, region: Region) -> bool {
    let mut ends = region.blocks(ir).map(|block| block.last_op(ir));
    ends.all(|end| end.is_some_and(|op| op.has(ir, Traits::TERMINATOR)))
}

/// The exits of `region` that hand their operands on.
pub(crate) fn returning_exits(ir: &Ir, region: Region) -> impl Iterator<Item = Op> {
    region.exits(ir).filter(|exit| !exit.has(ir, Traits::NO_RETURN))
}

/// The ranges of the operands of `op` that may have any length.
pub(crate) fn variadic_operands(ir: &Ir, op: Op) -> impl Iterator<Item = Range<usize>> {
    let fields = op.schema(ir).map(|schema| schema.operands);
    variadic_ranges(fields, move |group| op.operand_group(ir, group).len())
}

/// The ranges of the results of `op` that may have any length.
pub(crate) fn variadic_results(ir: &Ir, op: Op) -> impl Iterator<Item = Range<usize>> {
    let fields = op.schema(ir).map(|schema| schema.results);
    variadic_ranges(fields, move |group| op.result_group(ir, group).len())
}

fn variadic_ranges(
    fields: Option<&[regionir_ir::ValueSchema]>,
    len: impl Fn(usize) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let declared = fields.into_iter().flatten().enumerate().filter_map(move |(group, field)| {
        let start = end;
        end += if field.arity == Arity::One { 1 } else { len(group) };
        (field.arity == Arity::Variadic).then_some(start..end)
    });
    declared.chain(fields.is_none().then_some(ALL))
}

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
        Slots(self.table)
    }

    fn numbers(&mut self, end: &End) -> Range<usize> {
        end.as_ref().map_or(0..0, |(list, range)| self.table.numbers(self.ir, *list, range))
    }

    fn pin(&mut self, end: &End) {
        self.numbers(end).for_each(|number| self.table.pin(number));
    }

    fn tie(&mut self, from: &End, to: &End) {
        let sources = self.numbers(from);
        let targets = self.numbers(to);
        if sources.len() == targets.len() {
            sources.zip(targets).for_each(|(source, target)| self.table.tie(source, target));
        } else {
            sources.chain(targets).for_each(|number| self.table.pin(number));
        }
    }

    /// Ties what leaves `region` to `to`.
    fn tie_exits(&mut self, region: Region, range: &Range<usize>, to: &End) {
        if !has_known_ends(self.ir, region) {
            return self.pin(to);
        }
        for exit in returning_exits(self.ir, region) {
            self.tie(&end(self.ir, List::Operands(exit), range), to);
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

    /// The results of a dataflow graph and of its nodes stand for edges, even if they are unused.
    fn pin_graph_results(&mut self, op: Op) {
        if graph::is_graph(self.ir, op) || graph::is_node(self.ir, op) {
            self.pin(&end(self.ir, List::Results(op), &ALL));
        }
    }

    /// Results that take their types from operands, one by one, come and go with those.
    fn tie_paired_fields(&mut self, op: Op, edges: &[Edge]) {
        let (ir, Some(schema)) = (self.ir, op.schema(self.ir)) else { return };
        for rule in schema.type_rules {
            let ((Field::Result(result), &[Field::Operand(operand)])
            | (Field::Operand(operand), &[Field::Result(result)])) = (rule.target, rule.sources)
            else {
                continue;
            };
            let operands = op.operand_group_range(ir, operand);
            let results = op.result_group(ir, result);
            let Some(first) = results.get(0).filter(|_| results.len() == operands.len()) else {
                continue;
            };
            let results = first.index(ir)..first.index(ir) + results.len();
            let takes = |it: &Edge| it.from == Place::Op && it.sources.contains(&operands.start);
            let feeds = |it: &Edge| it.to == Place::Op && it.targets.contains(&results.start);
            let from = end(ir, List::Operands(op), &operands);
            let to = end(ir, List::Results(op), &results);
            match (edges.iter().any(takes), edges.iter().any(feeds)) {
                _ if schema.operands[operand].arity != Arity::Variadic => {}
                (true, true) => self.tie(&from, &to),
                (true, false) => self.pin(&from),
                (false, true) => self.pin(&to),
                (false, false) => {}
            }
        }
    }

    /// What `edge` leaves out of a function's signature is for `op` itself, as a loop's flag is.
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
                return self.tie_exits(region, sources, &to);
            }
            (Place::Function(name), Carries::Operands) => {
                let function = self.functions.callee(op, name);
                function.and_then(|function| end(ir, List::Outputs(function), sources))
            }
            _ => None,
        };
        self.tie(&from, &to);
    }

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

    /// Calls meet returns at the outputs, so that their numbers add up instead of multiplying.
    fn tie_function(&mut self, op: Op) {
        let Some(body) = self.functions.body(op) else { return };
        let inputs = body.entry(self.ir).and_then(|it| end(self.ir, List::Arguments(it), &ALL));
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
                self.tie(&end, &end);
            } else {
                self.pin(&end);
            }
        }
    }

    fn tie_blocks(&mut self, region: Region) {
        let ir = self.ir;
        let arguments = |block: Block| end(ir, List::Arguments(block), &ALL);
        for block in region.blocks(ir) {
            if !block.is_entry(ir) && !block.is_used(ir) {
                self.tie(&arguments(block), &arguments(block));
            }
            let Some(op) = block.last_op(ir).filter(|op| op.successors(ir).len() > 0) else {
                continue;
            };
            let branch = op.interface::<dyn Branch>(ir);
            let ranges = branch.map_or(Vec::new(), |branch| branch.successor_operands(ir));
            for (index, successor) in op.successors(ir).enumerate() {
                let from = ranges.get(index).and_then(|it| end(ir, List::Operands(op), it));
                self.tie(&from, &arguments(successor));
            }
        }
    }
}
