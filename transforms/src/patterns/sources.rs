//! Which values the edges of an op can pass to its results and to the arguments of its regions.
//!
//! A *target* is such a result or argument. Its *sources* are the values that edges pass to it.

use regionir_ir::__private::{sort, sort_by_key};
use regionir_ir::interfaces::{Carries, Edge, Place};
use regionir_ir::{Definition, HandleMap, Ir, Op, Value, Values};
use smallvec::SmallVec;

use crate::flow::{plain_edges, returning_exits};

/// Returns the value that a value is a copy of, or else the value itself.
pub(super) type LookThrough = fn(&Ir, Value) -> Value;

/// The targets of an op, with their sources.
pub(super) struct Sources {
    op: Op,
    look_through: LookThrough,
    /// The results, and then the arguments of each region.
    targets: Vec<Target>,
    /// For the op and then for each region, the index in `targets` of its first value.
    starts: SmallVec<[usize; 4]>,
}

struct Target {
    value: Value,
    /// The index of its place in [`Sources::starts`].
    place: usize,
    /// One value for each predecessor of its place: an exit, or the op itself. It is empty if the
    /// edges do not fully determine the target.
    sources: SmallVec<[Value; 2]>,
}

/// Where the values that reach a target come from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// No value is known to reach it yet.
    Unseen,
    /// It always has this value, which is defined outside the op.
    Outside(Value),
    /// Several values reach it, or one that is computed within the op.
    Varies,
}

impl Origin {
    /// Makes `self` cover `other`, and returns whether it changed.
    fn join(&mut self, other: Self) -> bool {
        let joined = if *self == Self::Unseen || *self == other { other } else { Self::Varies };
        std::mem::replace(self, joined) != joined
    }
}

/// An edge passes the target with the index `from` to the target with the index `to`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    from: usize,
    to: usize,
}

impl Sources {
    /// The sources in `op`, or `None` if it has no [`plain_edges`]. A value that an exit passes
    /// counts as what `look_through` returns for it.
    pub(super) fn of(ir: &Ir, op: Op, look_through: LookThrough) -> Option<Self> {
        let mut edges = plain_edges(ir, op)?;
        let mut this = Self { op, look_through, targets: Vec::new(), starts: SmallVec::new() };
        this.add_place(op.results(ir));
        for region in op.regions(ir) {
            this.add_place(region.arguments(ir));
        }

        // Several edges may join the same two places, each with its own range of values.
        let ends = |edge: &Edge| (place_index(ir, edge.from), place_index(ir, edge.to));
        sort_by_key(&mut edges, ends);
        let mut predecessors = SmallVec::<[usize; 4]>::from_elem(0, this.starts.len());
        let mut opaque = Vec::new();
        for group in edges.chunk_by(|first, second| ends(first) == ends(second)) {
            let count = &mut predecessors[place_index(ir, group[0].to)];
            let senders: SmallVec<[Op; 2]> = match group[0].from {
                Place::Region(region) => returning_exits(ir, region).collect(),
                _ => SmallVec::from_slice(&[op]),
            };
            for sender in senders {
                let mut is_predecessor = false;
                for edge in group.iter().filter(|edge| edge.applies_to(ir, sender)) {
                    this.add_sources(ir, edge, sender, *count, &mut opaque);
                    is_predecessor = true;
                }
                *count += usize::from(is_predecessor);
            }
        }

        for index in opaque {
            this.targets[index].sources.clear();
        }
        for target in &mut this.targets {
            if target.sources.len() != predecessors[target.place] {
                target.sources.clear();
            }
        }
        Some(this)
    }

    fn add_place(&mut self, values: Values<'_>) {
        let place = self.starts.len();
        self.starts.push(self.targets.len());
        self.targets.extend(values.map(|value| Target { value, place, sources: SmallVec::new() }));
    }

    /// Records what `edge` passes from `sender`, which is the given `predecessor` of the place
    /// that it leads to. Targets whose value the edge leaves in doubt are added to `opaque`.
    fn add_sources(
        &mut self,
        ir: &Ir,
        edge: &Edge,
        sender: Op,
        predecessor: usize,
        opaque: &mut Vec<usize>,
    ) {
        let start = self.starts[place_index(ir, edge.to)].saturating_add(edge.targets.start);
        let values = match (edge.from, edge.carries) {
            (Place::Region(region), Carries::Arguments) => region.arguments(ir),
            _ => sender.operands(ir),
        };
        for (offset, value) in values.slice(edge.sources.clone()).enumerate() {
            let is_yielded = edge.from != Place::Op;
            let value = if is_yielded { (self.look_through)(ir, value) } else { value };
            let sources = &mut self.targets[start + offset].sources;
            if sources.len() == predecessor {
                sources.push(value);
            }
            // Give up on the target if two edges disagree, or if the edge is pinned and so
            // might not copy values one to one.
            if edge.is_pinned || sources.get(predecessor) != Some(&value) {
                opaque.push(start + offset);
            }
        }
    }

    /// Whether `value` is defined directly within a region of the op.
    fn is_defined_inside(&self, ir: &Ir, value: Value) -> bool {
        value.parent_block(ir).and_then(|block| block.parent_op(ir)) == Some(self.op)
    }

    /// The index of `value` among the targets, if it is one that has sources.
    fn target_index(&self, ir: &Ir, value: Value) -> Option<usize> {
        let place = match value.definition(ir) {
            Definition::Result(op) if op == self.op => 0,
            Definition::Argument(block)
                if block.parent_op(ir) == Some(self.op) && block.is_entry(ir) =>
            {
                place_index(ir, Place::Region(block.parent_region(ir)?))
            }
            _ => return None,
        };
        let index = self.starts[place] + value.index(ir);
        (!self.targets[index].sources.is_empty()).then_some(index)
    }

    /// Each target that always has one value from outside the op, with that value.
    ///
    /// The analysis is optimistic: targets that only pass a value among themselves all have it. If
    /// `through_swaps` is false, this applies only to values passed between targets at the same
    /// position.
    pub(super) fn invariant_targets(&self, ir: &Ir, through_swaps: bool) -> Vec<(Value, Value)> {
        let mut origins = vec![Origin::Unseen; self.targets.len()];
        let mut links = Vec::new();
        for (index, target) in self.targets.iter().enumerate() {
            for &source in &target.sources {
                if let Some(from) = self.target_index(ir, source) {
                    links.push(Link { from, to: index });
                } else if self.is_defined_inside(ir, source) {
                    origins[index] = Origin::Varies;
                } else {
                    origins[index].join(Origin::Outside(source));
                }
            }
        }
        if !through_swaps {
            for index in self.swapped_targets(ir, &links) {
                origins[index] = Origin::Varies;
            }
        }

        sort(&mut links);
        let mut changed: Vec<usize> = links.iter().map(|link| link.from).collect();
        changed.dedup();
        while let Some(index) = changed.pop() {
            let origin = origins[index];
            if origin == Origin::Unseen {
                continue;
            }
            for link in links_from(&links, index) {
                if origins[link.to].join(origin) {
                    changed.push(link.to);
                }
            }
        }

        let invariant = |(target, origin): (&Target, Origin)| match origin {
            Origin::Outside(value) => Some((target.value, value)),
            _ => None,
        };
        self.targets.iter().zip(origins).filter_map(invariant).collect()
    }

    /// The targets that are fed by a cycle through several positions, as when a loop swaps two
    /// values.
    fn swapped_targets(&self, ir: &Ir, links: &[Link]) -> Vec<usize> {
        let position = |index: usize| self.targets[index].value.index(ir);
        let mut moves: Vec<Link> = (links.iter())
            .map(|link| Link { from: position(link.from), to: position(link.to) })
            .filter(|link| link.from != link.to)
            .collect();
        sort(&mut moves);

        // Remove positions that nothing moves to, until only cycles and what they feed are left.
        let mut incoming = vec![0usize; self.targets.len()];
        for link in &moves {
            incoming[link.to] += 1;
        }
        let mut free: Vec<usize> = (0..incoming.len()).filter(|&to| incoming[to] == 0).collect();
        while let Some(from) = free.pop() {
            for link in links_from(&moves, from) {
                incoming[link.to] -= 1;
                if incoming[link.to] == 0 {
                    free.push(link.to);
                }
            }
        }
        (0..self.targets.len()).filter(|&index| incoming[position(index)] > 0).collect()
    }

    /// Pairs each used target with an earlier used target that has the same place and sources.
    pub(super) fn duplicates(&self, ir: &Ir) -> Vec<(Value, Value)> {
        let mut firsts = HandleMap::new();
        let mut duplicates = Vec::new();
        for target in &self.targets {
            if target.sources.is_empty() || !target.value.is_used(ir) {
                continue;
            }
            let first = *firsts.entry((target.place, &target.sources[..])).or_insert(target.value);
            if first != target.value {
                duplicates.push((target.value, first));
            }
        }
        duplicates
    }
}

/// The number of a place within an op: 0 for the op itself, and then its regions.
fn place_index(ir: &Ir, place: Place) -> usize {
    if let Place::Region(region) = place { 1 + region.index(ir) } else { 0 }
}

/// The links that start at `from`. `links` is sorted.
fn links_from(links: &[Link], from: usize) -> impl Iterator<Item = &Link> {
    let start = links.partition_point(|link| link.from < from);
    links[start..].iter().take_while(move |link| link.from == from)
}
