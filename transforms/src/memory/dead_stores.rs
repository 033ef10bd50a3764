//! Removing the stores that no load can see.

use std::ops::Range;

use hashbrown::HashMap;
use regionir_ir::{HandleSet, Ir, Op};

use super::alias::{Group, Place};
use super::dependences::Dependences;
use super::footprint::{Footprint, Plain};
use super::timeline::Point;
use crate::graph;
use crate::lift::Store;

/// Erases each store within `root` whose value nothing can read. Returns whether it erased any.
///
/// A store is dead in each of these cases:
///
/// - Its object does not escape, and no read of its location can follow.
/// - One later store of the same location and type is certain to run before any read.
/// - One free of its object is certain to run before any read.
///
/// It takes O(n log n).
#[doc(alias = "dse")]
pub fn remove_dead_stores(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    if !root.walk(ir).any(|op| op.interface::<dyn Store>(ir).is_some()) {
        return false;
    }
    let dead = find_dead_stores(ir, &Dependences::new(ir, root));
    graph::preserve_edges(ir, root, |ir| dead.iter().for_each(|store| ir.erase_op(store)));
    !dead.is_empty()
}

/// A store that may yet turn out to be dead.
#[derive(Clone)]
struct Candidate {
    op: Op,
    place: Place,
    point: Point,
}

fn find_dead_stores(ir: &Ir, dependences: &Dependences) -> HandleSet<Op> {
    let mut dead = HandleSet::new();
    let mut by_location = HashMap::<_, Vec<Candidate>>::new();
    let mut by_root = HashMap::<_, Vec<Candidate>>::new();
    let root_of = |address| dependences.aliases.objects.derivation(address).root;
    for &op in &dependences.accesses.plain {
        let point = dependences.accesses.points[op];
        // Each candidate is tested once, against the first access that it inevitably leads to.
        let mut kill = |candidates: &mut Vec<Candidate>| {
            let first =
                candidates.partition_point(|store| store.point.time < point.inevitable_from);
            let killed = candidates.drain(first..);
            let unread = killed.filter(|store| is_unread_until(dependences, store, point));
            dead.extend(unread.map(|store| store.op));
        };
        match Footprint::of(ir, op).plain {
            Some(Plain::Store(location, value)) => {
                let store =
                    Candidate { op, place: dependences.aliases.place(ir, &location), point };
                if let Some(span) = store.place.span {
                    let key = (store.place.shape.clone(), span, value.ty(ir));
                    let candidates = by_location.entry(key).or_default();
                    kill(candidates);
                    candidates.push(store.clone());
                }
                if is_never_read(dependences, &store) {
                    dead.insert(op);
                }
                by_root.entry(root_of(location.base)).or_default().push(store);
            }
            Some(Plain::Free(address)) => kill(by_root.entry(root_of(address)).or_default()),
            _ => {}
        }
    }
    dead
}

/// Whether nothing can read what `store` wrote before control gets to `end`.
fn is_unread_until(dependences: &Dependences, store: &Candidate, end: Point) -> bool {
    let cycle = dependences.timeline.outermost_cycle(store.point, |cycle| cycle.end <= end.time);
    let interval = cycle.map_or(store.point.time, |cycle| cycle.start)..end.time;
    // The store's region must run there and then, and in order.
    store.point.scope_start == end.scope_start
        && !might_read(dependences, store, interval.clone())
        && !(store.place.provenance.escapes && dependences.accesses.stops.any(&interval))
}

/// Whether the object of `store` does not escape, and no read of its location can follow it.
fn is_never_read(dependences: &Dependences, store: &Candidate) -> bool {
    if store.place.provenance.escapes {
        return false;
    }
    // An iteration that allocates the object anew can reach the old one only through a merge.
    let objects = &dependences.aliases.objects;
    let allocated = match store.place.provenance.group {
        Group::Object(root) if objects.class(root).is_some_and(|(_, class)| !class.has_merge) => {
            dependences.accesses.allocation_times.get(root).copied()
        }
        _ => None,
    };
    let earliest = allocated.unwrap_or(store.point.scope_start);
    let timeline = &dependences.timeline;
    let cycle = timeline.outermost_cycle(store.point, |cycle| cycle.start > earliest);
    let start = if timeline.is_irreducible(&(earliest..store.point.time)) {
        earliest
    } else {
        cycle.map_or(store.point.time, |cycle| cycle.start)
    };
    !might_read(dependences, store, start..usize::MAX)
}

/// Whether a read in `interval` may overlap the location of `store`.
fn might_read(dependences: &Dependences, store: &Candidate, interval: Range<usize>) -> bool {
    let reads = &dependences.accesses.reads;
    // If control can go back, the base and the indices might have other values by the time of the
    // read. Then only the offset within an object that is allocated before can be compared.
    let goes_back = interval.start < store.point.time;
    let shape = &store.place.shape;
    let is_fixed =
        shape.terms.is_empty() && store.place.provenance.group == Group::Object(shape.anchor);
    if goes_back && !is_fixed {
        return reads.may_touch(&Place { span: None, ..store.place.clone() }, &interval);
    }
    reads.may_touch(&store.place, &interval)
}
