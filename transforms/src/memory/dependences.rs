//! Which accesses might come between two others.

use regionir_ir::interfaces::{EffectKind, EffectTarget};
use regionir_ir::{HandleMap, Ir, Op, Value};

use super::access_index::{AccessIndex, Times};
use super::alias::{AliasAnalysis, Group, Place, Provenance, Term};
use super::footprint::Footprint;
use super::interfaces::{Locate, Location};
use super::objects::{Object, Storage};
use super::timeline::{Point, Timeline};
use crate::lift::Allocate;
use crate::loop_walk::LoopId;

/// The accesses within one op, each at its time on a [`Timeline`].
///
/// It stays valid while loads are moved or removed and while stores are removed.
pub(crate) struct Dependences {
    pub(super) aliases: AliasAnalysis,
    pub(super) timeline: Timeline,
    pub(super) accesses: Accesses,
}

#[derive(Default)]
pub(super) struct Accesses {
    pub(super) reads: AccessIndex,
    /// A free counts as a write too.
    writes: AccessIndex,
    frees: AccessIndex,
    /// The ops that might not terminate, might stop the program, or do something observable.
    pub(super) stops: Times,
    /// The plain accesses, in the order of their times.
    pub(super) plain: Vec<Op>,
    /// Where each plain access is.
    pub(super) points: HandleMap<Op, Point>,
    /// When each object is allocated.
    pub(super) allocation_times: HandleMap<Value, usize>,
}

impl Dependences {
    pub(crate) fn new(ir: &Ir, root: Op) -> Self {
        let aliases = AliasAnalysis::new(ir, root);
        let mut accesses = Accesses::default();
        let timeline = Timeline::new(ir, root, |op, point| accesses.add(ir, &aliases, op, point));
        Self { aliases, timeline, accesses }
    }

    /// The object that `place` is known to lie in, and the value that it starts at.
    fn object(&self, place: &Place) -> Option<(Value, Object)> {
        let Group::Object(root) = place.provenance.group else { return None };
        Some((root, self.aliases.objects.object(root)?))
    }

    fn is_constant(&self, place: &Place) -> bool {
        self.object(place).is_some_and(|(_, object)| object.storage == Storage::ConstantGlobal)
    }

    /// Whether `place` might change after the op at `start` and before `end`, which it dominates.
    pub(super) fn might_change_between(&self, place: &Place, start: usize, end: Point) -> bool {
        self.timeline.might_happen_between(start, end, |interval| {
            !self.is_constant(place) && self.accesses.writes.may_touch(place, interval)
        })
    }

    /// How many of the `loops` around a plain `load` it may leave. They must be listed from the
    /// outermost to the innermost, and the load's operands must be invariant in them.
    pub(crate) fn reach_of_load(&self, ir: &Ir, load: Op, loops: &[LoopId]) -> usize {
        let Some(location) = Location::of(ir, load) else { return 0 };
        let Some(&point) = self.accesses.points.get(load) else { return 0 };
        let place = self.aliases.place(ir, &location);
        let is_speculatable =
            self.is_in_bounds(ir, load, &place) && self.is_alive(ir, &location, &place, point);
        let may_leave = |id: LoopId| {
            let Some(interval) = self.timeline.interval(id) else { return false };
            let always_runs = point.inevitable_from <= interval.start
                && !self.accesses.stops.any(&(interval.start..point.time));
            (is_speculatable || always_runs)
                && (self.is_constant(&place) || !self.accesses.writes.may_touch(&place, interval))
        };
        loops.len() - loops.partition_point(|&id| !may_leave(id))
    }

    /// Whether `load` is defined whenever its object is alive.
    fn is_in_bounds(&self, ir: &Ir, load: Op, place: &Place) -> bool {
        let Some((root, object)) = self.object(place) else { return false };
        if place.shape.anchor != root {
            return false;
        }
        let Some(locate) = load.interface::<dyn Locate>(ir) else {
            let variable = root.defining_op(ir).and_then(|op| op.interface::<dyn Allocate>(ir));
            let loaded_type = load.result_at(ir, 0).ty(ir);
            return place.shape.terms[..] == [Term::Variable(0)]
                && variable.is_some_and(|variable| {
                    variable.is_promotable(ir) && variable.value_type(ir) == loaded_type
                });
        };
        let Some((span, size)) = place.span.zip(object.size) else { return false };
        place.shape.terms.is_empty()
            && span.start >= 0
            && span.end() <= i128::from(size)
            && locate.is_defined_in_bounds(ir)
    }

    /// Whether the object of `place` cannot have been freed on the way to `point`.
    fn is_alive(&self, ir: &Ir, location: &Location, place: &Place, point: Point) -> bool {
        let Some((root, object)) = self.object(place) else { return false };
        if matches!(object.storage, Storage::Global | Storage::ConstantGlobal) {
            return true;
        }
        let Some(&allocated) = self.accesses.allocation_times.get(root) else { return false };
        if object.storage == Storage::Stack {
            return allocated >= point.scope_start;
        }
        let whole = self.aliases.place(ir, &Location::anywhere(location.base));
        let is_freed_in = |interval: &_| self.accesses.frees.may_touch(&whole, interval);
        !self.timeline.might_happen_between(allocated, point, is_freed_in)
    }
}

impl Accesses {
    fn add(&mut self, ir: &Ir, aliases: &AliasAnalysis, op: Op, point: Point) {
        let time = point.time;
        let footprint = Footprint::of(ir, op);
        if !footprint.always_continues(ir, op) {
            self.stops.push(time);
        }
        for object in op.results(ir).filter(|&result| aliases.objects.object(result).is_some()) {
            self.allocation_times.insert(object, time);
        }
        if footprint.plain.is_some() {
            self.plain.push(op);
            self.points.insert(op, point);
        }

        let Some(effects) = &footprint.effects else {
            for index in [&mut self.reads, &mut self.writes, &mut self.frees] {
                add_everywhere(index, ir, aliases, &footprint, time);
            }
            return;
        };
        for effect in effects {
            let indices = match (effect.kind, effect.target) {
                (_, EffectTarget::Resource(_)) => continue,
                (EffectKind::Read, _) => vec![&mut self.reads],
                _ if effect.is_unobservable(ir, op) => continue,
                (EffectKind::Write, EffectTarget::Value(_)) => vec![&mut self.writes],
                (EffectKind::Free, EffectTarget::Value(_)) => {
                    vec![&mut self.writes, &mut self.frees]
                }
                _ => vec![&mut self.reads, &mut self.writes, &mut self.frees],
            };
            for index in indices {
                let EffectTarget::Value(address) = effect.target else {
                    add_everywhere(index, ir, aliases, &footprint, time);
                    continue;
                };
                if effect.kind == EffectKind::Free || !footprint.only_addresses(ir, op, address) {
                    index.add(aliases.place(ir, &Location::anywhere(address)), time);
                    continue;
                }
                for location in footprint.locations.iter().filter(|found| found.base == address) {
                    index.add(aliases.place(ir, location), time);
                }
            }
        }
    }
}

/// Adds an access to all memory that has escaped, and to the objects of the op's locations.
fn add_everywhere(
    index: &mut AccessIndex,
    ir: &Ir,
    aliases: &AliasAnalysis,
    footprint: &Footprint,
    time: usize,
) {
    index.add_anywhere(Provenance::UNKNOWN, time);
    for location in &footprint.locations {
        index.add(aliases.place(ir, &Location::anywhere(location.base)), time);
    }
}
