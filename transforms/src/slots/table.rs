//! A union-find over positions.
//!
//! Values flow from list to list, so each list gets a run of numbers. Tying two of them then takes
//! two look-ups, however long they are.

use std::ops::Range;
use std::sync::OnceLock;

use regionir_ir::interfaces::Function;
use regionir_ir::{Block, HandleMap, Ir, Op, Use, Value};

use super::Position;
use super::find::{variadic_operands, variadic_results};

/// A list of positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum List {
    Operands(Op),
    Results(Op),
    Arguments(Block),
    /// The results in the type of a function.
    Outputs(Op),
}

impl List {
    pub(crate) fn len(self, ir: &Ir) -> usize {
        match self {
            Self::Operands(op) => op.operands(ir).len(),
            Self::Results(op) => op.results(ir).len(),
            Self::Arguments(block) => block.arguments(ir).len(),
            Self::Outputs(function) => {
                let ty = function.interface::<dyn Function>(ir).map(|it| it.function_type(ir));
                ty.and_then(|ty| ty.signature(ir)).map_or(0, |(_, results)| results.len())
            }
        }
    }
}

/// The parent of a position that is in a known list, but in no slot.
const NONE: u32 = u32::MAX;

#[inline]
fn leader(parent: u32) -> Option<usize> {
    (parent != NONE).then_some(parent as usize)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    lists: HandleMap<List, Range<usize>>,
    positions: Vec<Position>,
    /// For each position, an earlier one of its slot, or itself if it leads the slot. Once the table
    /// is [finished](Self::finish), it is the leader.
    parents: Vec<u32>,
    /// For each position, the next one of its slot, round a ring.
    next: Vec<u32>,
    /// It is read at leaders only.
    pinned: Vec<bool>,
    /// Only the `Ir` knows where a value stands, so values are found by a table of their own.
    values: OnceLock<HandleMap<Value, u32>>,
}

impl Table {
    /// Most tables are for one small function, and growing four lists from nothing is dear.
    fn start(&mut self) {
        const ROOM: usize = 64;
        self.positions.reserve(ROOM);
        self.parents.reserve(ROOM);
        self.next.reserve(ROOM);
        self.pinned.reserve(ROOM);
    }

    /// The numbers of the positions `range` of `list`.
    pub(crate) fn numbers(&mut self, ir: &Ir, list: List, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        let start = match self.lists.get(list) {
            Some(numbers) => numbers.start,
            None => self.add(ir, list),
        };
        start + range.start..start + range.end
    }

    fn add(&mut self, ir: &Ir, list: List) -> usize {
        let start = self.positions.len();
        let indices = 0..list.len(ir);
        let end = start + indices.len();
        if start == 0 {
            self.start();
        }
        self.lists.insert(list, start..end);
        self.parents.resize(end, NONE);
        self.next.extend(start as u32..end as u32);
        // The declaration of an op requires each position that is not variadic.
        self.pinned.resize(end, matches!(list, List::Operands(_) | List::Results(_)));
        let pinned = &mut self.pinned[start..];
        let free = |range: Range<usize>| {
            pinned.iter_mut().take(range.end).skip(range.start).for_each(|it| *it = false);
        };
        match list {
            List::Operands(op) => {
                variadic_operands(ir, op).for_each(free);
                self.positions.extend(indices.map(|index| Position::Operand(Use { op, index })));
            }
            List::Results(op) => {
                variadic_results(ir, op).for_each(free);
                self.positions.extend(op.results(ir).map(Position::Value));
            }
            List::Arguments(block) => {
                self.positions.extend(block.arguments(ir).map(Position::Value));
            }
            List::Outputs(op) => self.positions.extend(indices.map(|it| Position::Output(op, it))),
        }
        start
    }

    /// The leader of the position `number`, which gets a slot of its own if it has none.
    fn find(&mut self, mut number: usize) -> usize {
        let parents = &mut self.parents;
        if parents[number] == NONE {
            parents[number] = number as u32;
        }
        while parents[number] as usize != number {
            parents[number] = parents[parents[number] as usize];
            number = parents[number] as usize;
        }
        number
    }

    pub(crate) fn pin(&mut self, number: usize) {
        let leader = self.find(number);
        self.pinned[leader] = true;
    }

    pub(crate) fn tie(&mut self, a: usize, b: usize) {
        let a = self.find(a);
        let b = self.find(b);
        let first = a.min(b);
        let second = a.max(b);
        self.parents[second] = first as u32;
        self.pinned[first] |= self.pinned[second];
        self.next.swap(first, second);
    }

    /// Call it after the last tie, and before any of the questions below.
    pub(crate) fn finish(&mut self) {
        for number in 0..self.parents.len() {
            if self.parents[number] != NONE {
                self.parents[number] = self.parents[self.parents[number] as usize];
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.parents.len()
    }

    pub(crate) fn leaders(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&number| self.parents[number] as usize == number)
    }

    pub(crate) fn leader(&self, position: Position) -> Option<usize> {
        match position {
            Position::Operand(Use { op, index }) => self.leaders_in(List::Operands(op))(index),
            Position::Output(function, index) => self.leaders_in(List::Outputs(function))(index),
            Position::Value(value) => leader(self.parents[*self.values().get(value)? as usize]),
        }
    }

    /// The leader at each index of `list`.
    #[inline]
    pub(crate) fn leaders_in(&self, list: List) -> impl Fn(usize) -> Option<usize> {
        let parents = &self.parents[self.lists.get(list).cloned().unwrap_or_default()];
        move |index| leader(*parents.get(index)?)
    }

    fn values(&self) -> &HandleMap<Value, u32> {
        let entry = |(&position, number)| match position {
            Position::Value(value) => Some((value, number)),
            _ => None,
        };
        self.values.get_or_init(|| self.positions.iter().zip(0..).filter_map(entry).collect())
    }

    pub(crate) fn members(&self, leader: usize) -> impl Iterator<Item = Position> {
        let next = move |&at: &usize| Some(self.next[at] as usize).filter(|&next| next != leader);
        std::iter::successors(Some(leader), next).map(|number| self.positions[number])
    }

    pub(crate) fn is_pinned(&self, leader: usize) -> bool {
        self.pinned[leader]
    }
}
