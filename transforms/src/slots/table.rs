//! A union-find over positions.
//!
//! Values flow from list to list, so each list gets a run of numbers. Tying two of them then takes
//! two look-ups, however long they are. The *leader* of a slot is its position with the lowest
//! number.

use std::ops::Range;
use std::sync::OnceLock;

use regionir_ir::{HandleMap, Ir, Use, Value};

use super::lists::{List, Position, optional_output, variadic_operands, variadic_results};
use crate::flow::clip;

/// The parent of a position that is in a known list, but in no slot.
const NONE: u32 = u32::MAX;

#[inline]
fn leader(parent: u32) -> Option<usize> {
    (parent != NONE).then_some(parent as usize)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    lists: HandleMap<List, Range<usize>>,
    positions: Vec<Position>,
    /// For each position, an earlier one of its slot, or itself if it is the leader. Once the table
    /// is [finished](Self::finish), each parent is a leader.
    parents: Vec<u32>,
    /// For each position, the next one in the circular list of its slot.
    next: Vec<u32>,
    /// For each leader, whether its slot is pinned.
    pinned: Vec<bool>,
    /// Only the `Ir` knows the list and index of a value, so a query by value uses this map, which
    /// is built on first use.
    values: OnceLock<HandleMap<Value, u32>>,
}

impl Table {
    /// Most tables are for one small function, and growing four lists from nothing is expensive.
    fn reserve(&mut self) {
        const ROOM: usize = 64;
        self.positions.reserve(ROOM);
        self.parents.reserve(ROOM);
        self.next.reserve(ROOM);
        self.pinned.reserve(ROOM);
    }

    /// The numbers of the positions `range` of `list`.
    pub(super) fn numbers(&mut self, ir: &Ir, list: List, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        let start = match self.lists.get(list) {
            Some(numbers) => numbers.start,
            None => self.add(ir, list),
        };
        start + range.start..start + range.end
    }

    /// Numbers the positions of `list`, and returns the first number.
    fn add(&mut self, ir: &Ir, list: List) -> usize {
        let start = self.positions.len();
        let indices = 0..list.len(ir);
        let end = start + indices.len();
        if start == 0 {
            self.reserve();
        }
        self.lists.insert(list, start..end);
        self.parents.resize(end, NONE);
        self.next.extend(start as u32..end as u32);
        // The declaration of an op requires each position that is not variadic.
        self.pinned.resize(end, matches!(list, List::Operands(_) | List::Results(_)));
        let pinned = &mut self.pinned[start..];
        let mut unpin = |range: Range<usize>| {
            let range = clip(&range, pinned.len());
            pinned[range].fill(false);
        };
        unpin(optional_output(ir, list));
        match list {
            List::Operands(op) => {
                for range in variadic_operands(ir, op) {
                    unpin(range);
                }
                self.positions.extend(indices.map(|index| Position::Operand(Use { op, index })));
            }
            List::Results(op) => {
                for range in variadic_results(ir, op) {
                    unpin(range);
                }
                self.positions.extend(op.results(ir).map(Position::Value));
            }
            List::Arguments(block) => {
                self.positions.extend(block.arguments(ir).map(Position::Value));
            }
            List::Outputs(op) => {
                self.positions.extend(indices.map(|index| Position::Output(op, index)))
            }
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

    pub(super) fn pin(&mut self, number: usize) {
        let leader = self.find(number);
        self.pinned[leader] = true;
    }

    /// Unites the slots of two positions.
    pub(super) fn tie(&mut self, source: usize, target: usize) {
        let source = self.find(source);
        let target = self.find(target);
        let first = source.min(target);
        let second = source.max(target);
        self.parents[second] = first as u32;
        self.pinned[first] |= self.pinned[second];
        self.next.swap(first, second);
    }

    /// Makes each parent a leader. Call it after the last tie, and before any of the queries below.
    pub(super) fn finish(&mut self) {
        for number in 0..self.parents.len() {
            if self.parents[number] != NONE {
                self.parents[number] = self.parents[self.parents[number] as usize];
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.parents.len()
    }

    pub(super) fn leaders(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&number| self.parents[number] as usize == number)
    }

    pub(super) fn leader(&self, position: Position) -> Option<usize> {
        match position {
            Position::Operand(Use { op, index }) => self.leaders_in(List::Operands(op))(index),
            Position::Output(function, index) => self.leaders_in(List::Outputs(function))(index),
            Position::Value(value) => {
                let number = *self.values().get(value)?;
                leader(self.parents[number as usize])
            }
        }
    }

    /// The leader at each index of `list`.
    #[inline]
    pub(super) fn leaders_in(&self, list: List) -> impl Fn(usize) -> Option<usize> {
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

    pub(super) fn members(&self, leader: usize) -> impl Iterator<Item = Position> {
        let next = move |&number: &usize| {
            let next = self.next[number] as usize;
            (next != leader).then_some(next)
        };
        std::iter::successors(Some(leader), next).map(|number| self.positions[number])
    }

    pub(super) fn is_pinned(&self, leader: usize) -> bool {
        self.pinned[leader]
    }
}
