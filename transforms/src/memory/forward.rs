//! Forwarding stores to loads, and loads to loads.

use hashbrown::HashMap;
use regionir_ir::{Attr, Ir, Op, Type, Value};

use super::alias::{Shape, Span};
use super::dependences::Dependences;
use super::footprint::{Footprint, Plain};
use crate::graph;
use crate::lift::{Load, Store};
use crate::visit::{DominanceWalk, Event};

/// Replaces each load within `root` by the value of a dominating store or load of the same location
/// and type, if nothing might write there in between. It also erases a store of the value that its
/// location holds already. Returns whether anything changed.
///
/// It adds no block arguments or results; [`lift`](crate::lift) does that for variables. It takes
/// O(n log n).
#[doc(alias = "forwardStoreToLoad", alias = "redundant load elimination")]
pub fn forward_stores(ir: &mut Ir, root: impl Into<Op>) -> bool {
    let root = root.into();
    let is_access =
        |op: Op| op.interface::<dyn Load>(ir).is_some() || op.interface::<dyn Store>(ir).is_some();
    if !root.walk(ir).any(is_access) {
        return false;
    }
    let revision = ir.revision();
    let mut forwarder = Forwarder {
        dependences: Dependences::new(ir, root),
        known: HashMap::new(),
        shadowed: Vec::new(),
        replacements: HashMap::new(),
    };
    graph::preserve_edges(ir, root, |ir| {
        let mut block_starts = Vec::new();
        let mut walk = DominanceWalk::within(ir, root);
        while let Some(event) = walk.next(ir) {
            match event {
                Event::EnterBlock(_) => block_starts.push(forwarder.shadowed.len()),
                Event::Op(op) => forwarder.visit(ir, op),
                Event::LeaveBlock => forwarder.rewind(block_starts.pop().unwrap_or(0)),
                Event::EnterRegion(_) | Event::LeaveRegion => {}
            }
        }
    });
    ir.revision() != revision
}

/// A location, and the type that it is accessed at.
type Key = (Shape, Span, Type);

/// What a location held at some time.
#[derive(Clone, Copy)]
struct Contents {
    value: Value,
    time: usize,
    /// The properties of the load that gave the value. They might make it poison, so it can only
    /// stand for a load with the same properties.
    load_properties: Option<Attr>,
}

struct Forwarder {
    dependences: Dependences,
    /// What the last dominating access of each location left there.
    known: HashMap<Key, Contents>,
    /// The entries of `known` that were replaced, oldest first.
    shadowed: Vec<(Key, Option<Contents>)>,
    /// The value that replaced each erased load, which the analysis may still have as an anchor.
    replacements: HashMap<Value, Value>,
}

impl Forwarder {
    fn visit(&mut self, ir: &mut Ir, op: Op) {
        let Some(&point) = self.dependences.accesses.points.get(op) else { return };
        let (location, value) = match Footprint::of(ir, op).plain {
            Some(Plain::Load(location, value) | Plain::Store(location, value)) => (location, value),
            _ => return,
        };
        let place = self.dependences.aliases.place(ir, &location);
        let Some(span) = place.span else { return };
        let mut shape = place.shape.clone();
        shape.anchor = self.replacements.get(&shape.anchor).copied().unwrap_or(shape.anchor);
        let key = (shape, span, value.ty(ir));

        let is_load = value.defining_op(ir) == Some(op);
        let load_properties = op.properties(ir).filter(|_| is_load);
        let is_redundant = |earlier: &Contents| {
            let is_same = if is_load {
                earlier.load_properties.is_none() || earlier.load_properties == load_properties
            } else {
                earlier.value == value
            };
            is_same && !self.dependences.might_change_between(&place, earlier.time, point)
        };
        let contents = match self.known.get(&key).copied().filter(is_redundant) {
            Some(earlier) => {
                if is_load {
                    self.replacements.insert(value, earlier.value);
                    ir.replace_all_uses(value, earlier.value);
                }
                ir.erase_op(op);
                Contents { time: point.time, ..earlier }
            }
            None => Contents { value, time: point.time, load_properties },
        };
        let shadowed = self.known.insert(key.clone(), contents);
        self.shadowed.push((key, shadowed));
    }

    /// Forgets all but the first `count` accesses of the current path.
    fn rewind(&mut self, count: usize) {
        for (key, shadowed) in self.shadowed.drain(count..).rev() {
            match shadowed {
                Some(contents) => self.known.insert(key, contents),
                None => self.known.remove(&key),
            };
        }
    }
}
