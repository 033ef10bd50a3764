//! Simplifications that hold for any op with [`RegionFlow`], for its dialect's patterns to call.
//!
//! The first two leave values unused, for [`prune`](crate::prune) to remove.

use std::ops::Range;

use hashbrown::HashMap;
use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Edge, Place, RegionFlow};
use regionir_ir::{Definition, HandleSet, Ir, Op, Region, Traits, Value, Values};
use smallvec::SmallVec;

use crate::nest::inline_path;

/// The edges of `op`, if they stay within it and what each carries is known.
pub(crate) fn plain_edges(ir: &Ir, op: Op) -> Option<Vec<Edge>> {
    let edges = op.interface::<dyn RegionFlow>(ir)?.edges(ir);
    let is_plain = |edge: &Edge| {
        let count = edge.target_values(ir, op).len();
        ![edge.from, edge.to].iter().any(|place| matches!(place, Place::Function(_)))
            && edge.source_values(ir, op).all(|(source, values)| {
                values.len() == count && (source == op || source.has(ir, Traits::TERMINATOR))
            })
    };
    edges.iter().all(is_plain).then_some(edges)
}

/// The results of an op and the arguments of its regions, numbered, with what edges feed them.
///
/// Every op with regions is asked for this several times, so it is flat and hashes nothing.
struct Targets {
    op: Op,
    /// Where the values of each place start: the results, then each region's arguments.
    starts: SmallVec<[usize; 4]>,
    all: Vec<Target>,
    sources: Vec<Value>,
}

struct Target {
    value: Value,
    place: usize,
    /// Its source on each way to its place, or nothing unless only edges feed it.
    sources: Range<usize>,
}

impl Targets {
    fn new(ir: &Ir, op: Op) -> Self {
        let (mut starts, mut all) = (SmallVec::<[usize; 4]>::new(), Vec::with_capacity(8));
        let lists = [op.results(ir)].into_iter().chain(op.regions(ir).map(|it| it.arguments(ir)));
        for (place, values) in lists.enumerate() {
            starts.push(all.len());
            all.extend(values.map(|value| Target { value, place, sources: 0..0 }));
        }
        let number =
            |place| if let Place::Region(region) = place { 1 + region.index(ir) } else { 0 };
        let (mut ways, mut flows) = (SmallVec::<[_; 8]>::new(), Vec::with_capacity(16));
        for edge in plain_edges(ir, op).unwrap_or_default() {
            let to = number(edge.to);
            for (exit, (_, values)) in edge.source_values(ir, op).enumerate() {
                let way = (number(edge.from), exit);
                ways.push((to, way));
                // A pinned edge need not copy one value to one other.
                let way = (!edge.is_pinned).then_some(way);
                for (target, value) in edge.target_values(ir, op).zip(values) {
                    flows.push((starts[to] + target.index(ir), way, value));
                }
            }
        }
        ways.sort_unstable();
        ways.dedup();
        flows.sort_by_key(|&(target, way, _)| (target, way));
        let mut sources = Vec::with_capacity(flows.len());
        for feeds in flows.chunk_by(|a, b| a.0 == b.0) {
            let target = &mut all[feeds[0].0];
            let ways = &ways[ways.partition_point(|way| way.0 < target.place)..];
            let ways = ways.iter().take_while(|way| way.0 == target.place).map(|way| Some(way.1));
            if feeds.iter().map(|feed| feed.1).eq(ways) {
                target.sources = sources.len()..sources.len() + feeds.len();
                sources.extend(feeds.iter().map(|feed| feed.2));
            }
        }
        Self { op, starts, all, sources }
    }

    fn sources(&self, target: &Target) -> &[Value] {
        &self.sources[target.sources.clone()]
    }

    /// The number of `value`, if only edges feed it.
    fn number(&self, ir: &Ir, value: Value) -> Option<usize> {
        let place = match value.definition(ir) {
            Definition::Result(op) => (op == self.op).then_some(0)?,
            Definition::Argument(block) => {
                let is_ours = block.is_entry(ir) && block.parent_op(ir) == Some(self.op);
                1 + block.parent_region(ir).filter(|_| is_ours)?.index(ir)
            }
        };
        Some(self.starts[place] + value.index(ir)).filter(|&it| !self.all[it].sources.is_empty())
    }
}

fn replace_if_fit(ir: &mut Ir, old: Value, new: Value) -> bool {
    let fits = old != new && old.is_used(ir) && old.ty(ir) == new.ty(ir);
    if fits {
        ir.replace_all_uses(old, new);
    }
    fits
}

/// Where only one value from outside `op` can reach an argument of its regions or a result, uses
/// that value instead. It says whether it changed anything, and costs the values on the edges.
pub fn forward_values(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    let targets = Targets::new(ir, op);
    let (mut readers, mut arrivals) = (SmallVec::<[_; 16]>::new(), SmallVec::<[_; 16]>::new());
    for (number, target) in targets.all.iter().enumerate() {
        for &value in targets.sources(target) {
            if let Some(source) = targets.number(ir, value) {
                readers.push((source, number));
            } else {
                let is_outside =
                    value.parent_region(ir).and_then(|region| region.parent_op(ir)) != Some(op);
                arrivals.push((number, is_outside.then_some(value)));
            }
        }
    }
    readers.sort_unstable();
    // `Some(None)` stands for several values, or for one that is made within the op.
    let mut origins: Vec<Option<Option<Value>>> = vec![None; targets.all.len()];
    while let Some((number, arrived)) = arrivals.pop() {
        let new = arrived.filter(|_| origins[number].is_none_or(|old| old == arrived));
        if origins[number].replace(new) != Some(new) {
            let readers = &readers[readers.partition_point(|it| it.0 < number)..];
            arrivals.extend(readers.iter().take_while(|it| it.0 == number).map(|it| (it.1, new)));
        }
    }
    let mut changed = false;
    for (target, origin) in targets.all.iter().zip(origins) {
        let is_in_sight = target.place == 0 || !op.has(ir, Traits::ISOLATED);
        if let Some(origin) = origin.flatten().filter(|_| is_in_sight) {
            changed |= replace_if_fit(ir, target.value, origin);
        }
    }
    changed
}

/// Where two results of `op`, or two arguments of a region, get the same value on every edge, uses
/// the first for both. It says whether it changed anything, and costs the values on the edges.
pub fn merge_duplicates(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let op = op.into();
    let has_two_used = |values: Values<'_>| values.filter(|it| it.is_used(ir)).nth(1).is_some();
    if !has_two_used(op.results(ir)) && !op.regions(ir).any(|it| has_two_used(it.arguments(ir))) {
        return false;
    }
    let (targets, mut changed) = (Targets::new(ir, op), false);
    let mut firsts = HashMap::with_capacity(targets.all.len());
    for target in targets.all.iter().filter(|target| !target.sources.is_empty()) {
        if target.value.is_used(ir) {
            let first =
                firsts.entry((target.place, targets.sources(target))).or_insert(target.value);
            changed |= replace_if_fit(ir, target.value, *first);
        }
    }
    changed
}

/// The regions that `op` is certain to run, in order, if each has one block and runs once.
fn certain_path(ir: &Ir, op: Op) -> Option<HandleSet<Region>> {
    let flow = op.interface::<dyn RegionFlow>(ir)?;
    let (mut path, mut place, mut source) = (HandleSet::new(), Place::Op, op);
    loop {
        let constants: Vec<_> = source.operands(ir).map(|operand| operand.constant(ir)).collect();
        place = flow.next(ir, place, &constants)?;
        match place {
            Place::Op => return Some(path),
            Place::Region(region) if path.insert(region) => {
                source = region.only_block(ir)?.terminator(ir)?
            }
            _ => return None,
        }
        if source.has(ir, Traits::NO_RETURN) || source.regions(ir).len() > 0 {
            return None;
        }
    }
}

/// Replaces `op` with the ops that it runs, if its constants make those certain and none runs twice.
/// It says whether it did, and costs the ops that move.
///
/// It declines if `op` has effects of its own, or makes a value in its own way that is then used.
pub fn inline_certain_path(b: &mut OpBuilder<'_>, op: impl Into<Op>) -> bool {
    let op = op.into();
    let Some(path) = certain_path(b, op) else { return false };
    op.own_effects(b).is_some_and(|all| all.is_empty())
        && inline_path(b, op, &path.to_vec()).is_ok()
}
