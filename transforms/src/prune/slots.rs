//! Finding the positions that must come and go together.

use std::ops::Range;

use regionir_ir::interfaces::{Branch, Carries, Edge, Function, Place, RegionFlow};
use regionir_ir::{Arity, Block, HandleSet, Ir, Op, Region, Traits, Use, Value, Values};

use super::functions::{Functions, direct_callee};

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
pub struct Slot(pub(super) usize);

/// The slots of some ops, as they were when it was made. Making it costs their positions.
///
/// A slot is *pinned*, and cannot be [removed](Self::remove), if an edge says so, or if it has a
/// position that is not variadic, an end that differs in length from the other, a terminator that
/// is not declared, or a function that others may see.
#[derive(Clone, Debug)]
pub struct Slots {
    positions: HandleSet<Position>,
    /// For each position, the first one of its slot, which stands for the slot.
    leaders: Vec<u32>,
    /// For each position, the next one of its slot, round a ring.
    next: Vec<u32>,
    /// It is read at leaders only.
    pinned: Vec<bool>,
}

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

    pub(super) fn find(ir: &Ir, ops: impl Iterator<Item = Op>, functions: &Functions) -> Self {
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
        (0..self.leaders.len()).filter(|&index| self.leaders[index] as usize == index).map(Slot)
    }

    /// The slot that has `position`.
    pub fn get(&self, position: impl Into<Position>) -> Option<Slot> {
        Some(Slot(self.leaders[self.positions.index_of(position.into())?] as usize))
    }

    /// The positions of `slot`.
    pub fn positions(&self, slot: Slot) -> impl Iterator<Item = Position> {
        let next = move |&at: &usize| Some(self.next[at] as usize).filter(|&next| next != slot.0);
        std::iter::successors(Some(slot.0), next).map(|index| self.positions[index])
    }

    /// Whether `slot` must stay.
    pub fn is_pinned(&self, slot: Slot) -> bool {
        self.pinned[slot.0]
    }

    /// A number above that of every slot.
    pub(super) fn bound(&self) -> usize {
        self.leaders.len()
    }
}

/// One end of a flow of values.
#[derive(Clone)]
enum End<'a> {
    Operands(Op, Range<usize>),
    Values(Values<'a>),
    Outputs(Op, Range<usize>),
    /// One that cannot be seen or understood.
    Unknown,
}

impl End<'_> {
    fn operands(ir: &Ir, op: Op, range: &Range<usize>) -> Self {
        Self::Operands(op, clip(range, op.operands(ir).len()))
    }

    fn outputs(ir: &Ir, function: Op, range: &Range<usize>) -> Self {
        let ty = function.interface::<dyn Function>(ir).map(|it| it.function_type(ir));
        let count = ty.and_then(|ty| ty.signature(ir)).map_or(0, |(_, results)| results.len());
        Self::Outputs(function, clip(range, count))
    }

    fn len(&self) -> Option<usize> {
        match self {
            Self::Operands(_, range) | Self::Outputs(_, range) => Some(range.len()),
            Self::Values(values) => Some(values.len()),
            Self::Unknown => None,
        }
    }

    fn positions(&self) -> impl Iterator<Item = Position> {
        (0..self.len().unwrap_or(0)).filter_map(|at| match *self {
            Self::Operands(op, ref range) => Some(Use { op, index: range.start + at }.into()),
            Self::Values(ref values) => values.get(at).map(Position::Value),
            Self::Outputs(function, ref range) => {
                Some(Position::Output(function, range.start + at))
            }
            Self::Unknown => None,
        })
    }
}

pub(super) const ALL: Range<usize> = 0..usize::MAX;

pub(super) fn clip(range: &Range<usize>, len: usize) -> Range<usize> {
    range.start.min(len)..range.end.min(len)
}

/// Whether every block of `region` ends in an op that is known to be a terminator.
pub(super) fn has_known_ends(ir: &Ir, region: Region) -> bool {
    let mut ends = region.blocks(ir).map(|block| block.last_op(ir));
    ends.all(|end| end.is_some_and(|op| op.has(ir, Traits::TERMINATOR)))
}

/// The exits of `region` that hand their operands on.
pub(crate) fn returning_exits(ir: &Ir, region: Region) -> impl Iterator<Item = Op> {
    region.exits(ir).filter(|exit| !exit.has(ir, Traits::NO_RETURN))
}

/// The ranges of the operands of `op` that may have any length.
pub(super) fn variadic_operands(ir: &Ir, op: Op) -> impl Iterator<Item = Range<usize>> {
    let fields = op.schema(ir).map(|schema| schema.operands);
    variadic_ranges(fields, move |group| op.operand_group(ir, group).len())
}

/// The ranges of the results of `op` that may have any length.
pub(super) fn variadic_results(ir: &Ir, op: Op) -> impl Iterator<Item = Range<usize>> {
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
        end += len(group);
        (field.arity == Arity::Variadic).then_some(start..end)
    });
    declared.chain(fields.is_none().then_some(ALL))
}

/// A union-find over positions. Until it finishes, `leaders` holds the parents.
struct Finder<'a> {
    ir: &'a Ir,
    functions: &'a Functions,
    slots: Slots,
}

impl<'a> Finder<'a> {
    fn new(ir: &'a Ir, functions: &'a Functions) -> Self {
        let slots =
            Slots { positions: HandleSet::new(), leaders: vec![], next: vec![], pinned: vec![] };
        Self { ir, functions, slots }
    }

    fn finish(mut self) -> Slots {
        // A parent always comes before its children.
        let leaders = &mut self.slots.leaders;
        for index in 0..leaders.len() {
            leaders[index] = leaders[leaders[index] as usize];
        }
        self.slots
    }

    /// The leader of `position`, which is added if it is new.
    fn leader(&mut self, position: Position) -> usize {
        let Some(mut index) = self.slots.positions.index_of(position) else {
            let index = self.slots.positions.len();
            self.slots.positions.insert(position);
            self.slots.leaders.push(index as u32);
            self.slots.next.push(index as u32);
            self.slots.pinned.push(self.is_fixed(position));
            return index;
        };
        let parents = &mut self.slots.leaders;
        while parents[index] as usize != index {
            parents[index] = parents[parents[index] as usize];
            index = parents[index] as usize;
        }
        index
    }

    /// Whether the declaration of its op requires `position`.
    fn is_fixed(&self, position: Position) -> bool {
        let ir = self.ir;
        match position {
            Position::Operand(Use { op, index }) => {
                !variadic_operands(ir, op).any(|range| range.contains(&index))
            }
            Position::Value(value) => value.defining_op(ir).is_some_and(|op| {
                !variadic_results(ir, op).any(|range| range.contains(&value.index(ir)))
            }),
            Position::Output(..) => false,
        }
    }

    fn pin(&mut self, end: &End) {
        for position in end.positions() {
            let leader = self.leader(position);
            self.slots.pinned[leader] = true;
        }
    }

    fn tie(&mut self, from: &End, to: &End) {
        if from.len() != to.len() {
            self.pin(from);
            return self.pin(to);
        }
        for (source, target) in from.positions().zip(to.positions()) {
            let (a, b) = (self.leader(source), self.leader(target));
            let (first, second) = (a.min(b), a.max(b));
            self.slots.leaders[second] = first as u32;
            self.slots.pinned[first] |= self.slots.pinned[second];
            self.slots.next.swap(first, second);
        }
    }

    /// Ties what leaves `region` to `to`.
    fn tie_exits(&mut self, region: Region, range: &Range<usize>, to: &End) {
        if !has_known_ends(self.ir, region) {
            return self.pin(to);
        }
        for exit in returning_exits(self.ir, region) {
            self.tie(&End::operands(self.ir, exit, range), to);
        }
    }

    fn tie_edges(&mut self, op: Op) {
        let Some(flow) = op.interface::<dyn RegionFlow>(self.ir) else { return };
        for edge in &flow.edges(self.ir) {
            self.pin_uncarried(op, edge);
            if !edge.is_control_only() {
                self.tie_edge(op, edge);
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
                self.pin(&End::outputs(self.ir, function, &range));
            }
        }
        if let Place::Function(_) = edge.to {
            for range in outside(&edge.targets) {
                self.pin(&self.arguments(op, edge.to, &range));
            }
        }
    }

    fn tie_edge(&mut self, op: Op, edge: &Edge) {
        let (ir, sources) = (self.ir, &edge.sources);
        let to = match edge.to {
            Place::Op => End::Values(op.results(ir).slice(edge.targets.clone())),
            place => self.arguments(op, place, &edge.targets),
        };
        if edge.is_pinned {
            self.pin(&to);
        }
        let from = match (edge.from, edge.carries) {
            (Place::Op, _) => End::operands(ir, op, sources),
            (place, Carries::Arguments) => self.arguments(op, place, sources),
            (Place::Region(region), Carries::Operands) => {
                return self.tie_exits(region, sources, &to);
            }
            (Place::Function(name), Carries::Operands) => {
                let function = self.functions.callee(op, name);
                function.map_or(End::Unknown, |function| End::outputs(ir, function, sources))
            }
            _ => End::Unknown,
        };
        self.tie(&from, &to);
    }

    fn arguments(&self, op: Op, place: Place, range: &Range<usize>) -> End<'a> {
        let region = match place {
            Place::Region(region) => Some(region),
            Place::Function(name) => {
                self.functions.callee(op, name).and_then(|function| self.functions.body(function))
            }
            _ => None,
        };
        region.map_or(End::Unknown, |it| End::Values(it.arguments(self.ir).slice(range.clone())))
    }

    fn tie_call(&mut self, op: Op) {
        let Some((call, name)) = direct_callee(self.ir, op) else { return };
        let place = Place::Function(name);
        self.tie_edge(op, &Edge::new(Place::Op, place).operands(call.argument_range(self.ir)));
        self.tie_edge(op, &Edge::new(place, Place::Op));
    }

    /// Calls meet returns at the outputs, so that their numbers add up instead of multiplying.
    fn tie_function(&mut self, op: Op) {
        let Some(body) = self.functions.body(op) else { return };
        let (inputs, outputs) =
            (End::Values(body.arguments(self.ir)), End::outputs(self.ir, op, &ALL));
        for exit in returning_exits(self.ir, body) {
            if exit.has(self.ir, Traits::TERMINATOR) {
                self.tie(&End::operands(self.ir, exit, &ALL), &outputs);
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
        let arguments = |block: Block| End::Values(block.arguments(ir));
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
                let from = ranges.get(index).map_or(End::Unknown, |it| End::operands(ir, op, it));
                self.tie(&from, &arguments(successor));
            }
        }
    }
}
