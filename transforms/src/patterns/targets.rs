//! Which values the edges of an op can give to its results and to the arguments of its regions.

use hashbrown::HashMap;
use regionir_ir::interfaces::{Edge, Place, RegionFlow};
use regionir_ir::{Definition, Ir, Op, Traits, Value, Values};
use smallvec::SmallVec;

/// The results of an op and the arguments of its regions, numbered, with what edges feed them.
///
/// Every op with regions is asked for this several times, so it is flat and hashes nothing.
pub(super) struct Targets {
    op: Op,
    /// The results, then each region's arguments.
    places: SmallVec<[PlaceData; 4]>,
    pub(super) all: Vec<Target>,
    sources: Vec<Value>,
}

#[derive(Clone, Copy)]
struct PlaceData {
    /// The number of its first target.
    start: usize,
    /// From how many exits, or the op itself, control can come there.
    ways: usize,
}

pub(super) struct Target {
    pub(super) value: Value,
    pub(super) is_result: bool,
    place: usize,
    /// Where its sources start. It has one for each way to its place, or none unless only edges
    /// feed it.
    start: usize,
    count: usize,
}

/// A range of values that goes from one exit to a range of targets.
struct Feed<'a> {
    /// The place that it goes to, the place that it comes from, and the exit there.
    way: (usize, usize, usize),
    /// The number of its first target.
    start: usize,
    values: Values<'a>,
    is_pinned: bool,
}

/// The feeds of `op`, those of each way together, if its edges stay within it and are understood.
fn feeds<'a>(ir: &'a Ir, op: Op, places: &[PlaceData]) -> Option<Vec<Feed<'a>>> {
    let number = |place| match place {
        Place::Op => Some(0),
        Place::Region(region) => Some(1 + region.index(ir)),
        _ => None,
    };
    let ends = |edge: &Edge| (edge.from, edge.to);
    let edges = op.interface::<dyn RegionFlow>(ir)?.edges(ir);
    let mut feeds = Vec::with_capacity(edges.len());
    for edge @ &Edge { is_pinned, .. } in &edges {
        let from = number(edge.from)?;
        let to = number(edge.to)?;
        let count = edge.target_values(ir, op).len();
        let start = places.get(to)?.start + if count > 0 { edge.targets.start } else { 0 };
        for (exit, (source, values)) in edge.source_values(ir, op).enumerate() {
            if values.len() != count || source != op && !source.has(ir, Traits::TERMINATOR) {
                return None;
            }
            feeds.push(Feed { way: (to, from, exit), start, values, is_pinned });
        }
    }
    // Only edges that share both their ends have to be brought together.
    if edges.len() > 8
        || (1..edges.len()).any(|at| edges[..at].iter().any(|it| ends(it) == ends(&edges[at])))
    {
        feeds.sort_unstable_by_key(|feed| feed.way);
    }
    Some(feeds)
}

/// Whether `old` has uses, and `new` is another value of its type.
pub(super) fn fits(ir: &Ir, old: Value, new: Value) -> bool {
    old != new && old.is_used(ir) && old.ty(ir) == new.ty(ir)
}

impl Targets {
    pub(super) fn new(ir: &Ir, op: Op) -> Self {
        let mut places = SmallVec::<[_; 4]>::new();
        let mut all = Vec::with_capacity(8);
        let mut add = |place, values: Values<'_>| {
            places.push(PlaceData { start: all.len(), ways: 0 });
            for value in values {
                all.push(Target { value, is_result: place == 0, place, start: 0, count: 0 });
            }
        };
        add(0, op.results(ir));
        (1..).zip(op.regions(ir)).for_each(|(place, region)| add(place, region.arguments(ir)));

        // A count keeps up with the ways to its place only if each feeds it exactly once.
        const SPOILT: usize = usize::MAX;
        let feeds = feeds(ir, op, &places).unwrap_or_default();
        for way in feeds.chunk_by(|a, b| a.way == b.way) {
            let ways = &mut places[way[0].way.0].ways;
            for feed in way {
                for target in &mut all[feed.start..][..feed.values.len()] {
                    // A pinned edge need not copy one value to one other.
                    let is_sound = target.count == *ways && !feed.is_pinned;
                    target.count = if is_sound { *ways + 1 } else { SPOILT };
                }
            }
            *ways += 1;
        }
        let mut end = 0;
        for target in &mut all {
            if target.count != places[target.place].ways {
                target.count = 0;
            }
            end += target.count;
            target.start = end;
        }
        let mut sources = all.first().map_or(Vec::new(), |any| vec![any.value; end]);
        for feed in feeds {
            for (target, value) in all[feed.start..].iter_mut().zip(feed.values) {
                if target.count > 0 {
                    target.start -= 1;
                    sources[target.start] = value;
                }
            }
        }
        Self { op, places, all, sources }
    }

    pub(super) fn sources(&self, target: &Target) -> &[Value] {
        &self.sources[target.start..][..target.count]
    }

    pub(super) fn sources_mut(&mut self, number: usize) -> &mut [Value] {
        let Target { start, count, .. } = self.all[number];
        &mut self.sources[start..][..count]
    }

    /// Whether `target` has uses that can take `origin` instead.
    pub(super) fn can_forward(&self, ir: &Ir, target: &Target, origin: Value) -> bool {
        (target.is_result || !self.op.has(ir, Traits::ISOLATED)) && fits(ir, target.value, origin)
    }

    /// What is known of `value` as a source.
    #[inline]
    pub(super) fn classify(&self, ir: &Ir, value: Value) -> Source {
        let (place, block) = match value.definition(ir) {
            Definition::Result(op) => ((op == self.op).then_some(0), op.parent_block(ir)),
            Definition::Argument(block) => (None, Some(block)),
        };
        let region = block.and_then(|block| block.parent_region(ir));
        let inner = region.filter(|region| region.parent_op(ir) == Some(self.op));
        let entered = inner.filter(|it| value.defining_op(ir).is_none() && it.entry(ir) == block);
        let place = place.or(entered.map(|region| 1 + region.index(ir)));
        match place.map(|place| self.places[place].start + value.index(ir)) {
            Some(number) if self.all[number].count > 0 => Source::Target(number),
            _ => Source::Other(inner.is_none().then_some(value)),
        }
    }

    /// For each target, the value from outside the op that it always has, if there is one.
    pub(super) fn origins(&self, ir: &Ir) -> impl Iterator<Item = Option<Value>> + use<> {
        // `Some(None)` stands for several values, or for one that is made within the op.
        let mut origins: Vec<Option<Option<Value>>> = vec![None; self.all.len()];
        let mut join = |number: usize, arrived: Option<Value>| {
            let new = arrived.filter(|_| origins[number].is_none_or(|old| old == arrived));
            (origins[number].replace(new) != Some(new)).then_some((number, new))
        };
        let mut readers = Vec::new();
        let mut changes = Vec::with_capacity(self.sources.len());
        for (number, target) in self.all.iter().enumerate() {
            for &value in self.sources(target) {
                match self.classify(ir, value) {
                    Source::Target(source) => readers.push((source, number)),
                    Source::Other(arrived) => changes.extend(join(number, arrived)),
                }
            }
        }
        readers.sort_unstable();
        while let Some((number, origin)) = changes.pop().filter(|_| !readers.is_empty()) {
            let readers = &readers[readers.partition_point(|it| it.0 < number)..];
            for &(_, reader) in readers.iter().take_while(|it| it.0 == number) {
                changes.extend(join(reader, origin));
            }
        }
        origins.into_iter().map(Option::flatten)
    }

    /// Each used target that has the sources of an earlier used one of its place, with the first.
    pub(super) fn duplicates(&self, ir: &Ir) -> Vec<(Value, Value)> {
        let is_used = |target: &&Target| target.count > 0 && target.value.is_used(ir);
        let key = |target: &Target| (target.place, self.sources(target));
        if self.all.len() <= 16 {
            let mut pairs = Vec::new();
            for (number, target) in self.all.iter().enumerate() {
                let earlier = &self.all[self.places[target.place].start..number];
                let twin = earlier.iter().find(|it| key(it) == key(target) && is_used(it));
                pairs.extend(twin.filter(|_| is_used(&target)).map(|it| (target.value, it.value)));
            }
            return pairs;
        }
        let used = self.all.iter().filter(is_used);
        let mut firsts = HashMap::with_capacity(self.all.len());
        let pairs = used.map(|it| (it.value, *firsts.entry(key(it)).or_insert(it.value)));
        pairs.filter(|(value, first)| value != first).collect()
    }
}

pub(super) enum Source {
    /// A target that only edges feed, by its number.
    Target(usize),
    /// Another value, which is given if it comes from outside the op.
    Other(Option<Value>),
}
