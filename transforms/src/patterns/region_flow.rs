//! Simplifications that hold for any op with [`RegionFlow`], for its dialect's patterns to call.
//!
//! The first two leave values unused, for [`prune`](crate::prune) to remove.

use std::collections::HashMap;

use regionir_builder::OpBuilder;
use regionir_ir::interfaces::{Edge, Place, RegionFlow};
use regionir_ir::{HandleMap, HandleSet, InsertionPoint, Ir, Op, Region, Traits, Value};

/// The edges of `op`, if they stay within it and what each carries is known.
fn plain_edges(ir: &Ir, op: Op) -> Option<Vec<Edge>> {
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

/// Each argument and result that only edges feed, with its place and its source on each way there.
fn sources(ir: &Ir, op: Op) -> HandleMap<Value, (Place, Vec<Value>)> {
    let mut ways: HashMap<Place, HandleSet<Op>> = HashMap::new();
    // For each target, its place, and each source with the number of its way there.
    let mut fed: HandleMap<Value, (Place, Vec<_>)> = HandleMap::new();
    for edge in plain_edges(ir, op).unwrap_or_default() {
        let ways = ways.entry(edge.to).or_default();
        for (source, values) in edge.source_values(ir, op) {
            ways.insert(source);
            // A pinned edge need not copy one value to one other.
            let way = ways.index_of(source).filter(|_| !edge.is_pinned);
            for (target, value) in edge.target_values(ir, op).zip(values) {
                fed.get_or_insert_with(target, || (edge.to, Vec::new())).1.push((way, value));
            }
        }
    }
    let whole = fed.into_iter().filter_map(|(target, (place, mut sources))| {
        sources.sort_by_key(|source| source.0);
        let is_whole = sources.iter().map(|source| source.0).eq((0..ways[&place].len()).map(Some));
        is_whole.then(|| (target, (place, sources.into_iter().map(|source| source.1).collect())))
    });
    whole.collect()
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
    let sources = sources(ir, op);
    let mut readers: HandleMap<Value, Vec<Value>> = HandleMap::new();
    let mut arrivals = Vec::new();
    for (target, (_, values)) in sources.iter() {
        for &value in values {
            if sources.contains_key(value) {
                readers.get_or_insert_with(value, Vec::new).push(target);
            } else {
                let is_outside =
                    value.parent_region(ir).and_then(|region| region.parent_op(ir)) != Some(op);
                arrivals.push((target, is_outside.then_some(value)));
            }
        }
    }
    // `None` stands for several values, or for one that is made within the op.
    let mut origins: HandleMap<Value, Option<Value>> = HandleMap::new();
    while let Some((target, arrived)) = arrivals.pop() {
        let old = origins.get(target).copied();
        let new = arrived.filter(|_| old.is_none_or(|old| old == arrived));
        if origins.insert(target, new) != Some(new) {
            arrivals.extend(readers.get(target).into_iter().flatten().map(|&reader| (reader, new)));
        }
    }
    let mut changed = false;
    for (target, origin) in origins {
        if let Some(origin) =
            origin.filter(|_| sources[target].0 == Place::Op || !op.has(ir, Traits::ISOLATED))
        {
            changed |= replace_if_fit(ir, target, origin);
        }
    }
    changed
}

/// Where two results of `op`, or two arguments of a region, get the same value on every edge, uses
/// the first for both. It says whether it changed anything, and costs the values on the edges.
pub fn merge_duplicates(ir: &mut Ir, op: impl Into<Op>) -> bool {
    let (mut firsts, mut changed) = (HashMap::new(), false);
    for (target, key) in sources(ir, op.into()) {
        if target.is_used(ir) {
            changed |= replace_if_fit(ir, target, *firsts.entry(key).or_insert(target));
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
    let Some(edges) =
        plain_edges(b, op).filter(|_| op.own_effects(b).is_some_and(|all| all.is_empty()))
    else {
        return false;
    };
    let places = || path.iter().map(Place::Region);
    let mut copies: HandleMap<Value, Value> = HandleMap::new();
    for (from, to) in std::iter::once(Place::Op).chain(places()).zip(places().chain([Place::Op])) {
        for edge in
            edges.iter().filter(|edge| (edge.from, edge.to) == (from, to) && !edge.is_pinned)
        {
            for (target, value) in
                edge.source_values(b, op).flat_map(|it| edge.target_values(b, op).zip(it.1))
            {
                copies.insert(target, copies.get(value).copied().unwrap_or(value));
            }
        }
    }
    let mut targets = path.iter().flat_map(|region| region.arguments(b)).chain(op.results(b));
    if !targets.all(|target| {
        copies.get(target).map_or(!target.is_used(b), |value| value.ty(b) == target.ty(b))
    }) {
        return false;
    }
    drop(targets);
    for (target, value) in copies {
        b.replace_all_uses(target, value);
    }
    for region in path {
        let body: Vec<Op> = region.ops(b).collect();
        body[..body.len() - 1]
            .iter()
            .for_each(|&inner| b.move_op(inner, InsertionPoint::Before(op)));
    }
    b.erase_op(op);
    true
}
