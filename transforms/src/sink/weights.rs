//! The *weight* of a region, which estimates how much more often it runs than the op that holds it.

use regionir_ir::interfaces::{Loop, Place, RegionFlow};
use regionir_ir::{HandleMap, HandleSet, Ir, Op, Region, Traits};

use crate::fold::KeepsConstants;

/// The weight of a region that may be skipped.
const CONDITIONAL: i64 = -1;

/// The weight of a region that runs once.
const ONCE: i64 = 0;

/// The weight of a region that may run repeatedly.
const REPEATED: i64 = 1;

/// The weight of a region that nothing may enter. No nest has enough conditionals to make up for
/// it.
const CLOSED: i64 = 1 << 31;

/// The edges along which control can flow within one op.
pub(super) struct ControlFlow {
    successors: HandleMap<Place, Vec<Place>>,
    /// The places that some edge leads to.
    entered: HandleSet<Place>,
    /// The first place on each path through the op that runs at most one region. Such a path shows
    /// that the other regions can be skipped, which saves a search for each case of a switch.
    short_paths: Vec<Place>,
}

impl ControlFlow {
    pub(super) fn of(ir: &Ir, op: Op) -> Self {
        let mut edges =
            op.interface::<dyn RegionFlow>(ir).map(|flow| flow.edges(ir)).unwrap_or_default();
        edges.retain(|edge| !edge.is_never_taken(ir));
        let mut successors: HandleMap<Place, Vec<Place>> = HandleMap::new();
        for edge in &edges {
            successors.entry(edge.from).or_default().push(edge.to);
        }
        let entered = edges.iter().map(|edge| edge.to).collect();

        let can_end = |place: &Place| {
            *place == Place::Op
                || successors.get(*place).is_some_and(|next| next.contains(&Place::Op))
        };
        let firsts = successors.get(Place::Op).into_iter().flatten().copied();
        let short_paths = firsts.filter(can_end).collect();
        Self { successors, entered, short_paths }
    }

    /// The weight of `region`, which belongs to `op`.
    pub(super) fn weight(&self, ir: &Ir, op: Op, region: Region) -> i64 {
        if op.has(ir, Traits::GRAPH_REGIONS) || op.interface::<dyn KeepsConstants>(ir).is_some() {
            return CLOSED;
        }
        let as_loop = op.interface::<dyn Loop>(ir);
        if as_loop.is_some_and(|op| op.loop_regions(ir).contains(&region)) {
            return REPEATED;
        }

        let place = Place::Region(region);
        if !self.entered.contains(place) {
            CLOSED
        } else if self.leads_back(place, Place::Op) {
            REPEATED
        } else if self.can_skip(place) {
            CONDITIONAL
        } else {
            ONCE
        }
    }

    /// Whether control can go through the op without passing `place`.
    fn can_skip(&self, place: Place) -> bool {
        self.short_paths.iter().any(|&first| first != place) || self.leads_back(Place::Op, place)
    }

    /// Whether control can go from `start` back to it without passing `avoided`.
    fn leads_back(&self, start: Place, avoided: Place) -> bool {
        let mut pending = vec![start];
        let mut reached = HandleSet::<_>::from_iter([avoided]);
        while let Some(from) = pending.pop() {
            for &to in self.successors.get(from).into_iter().flatten() {
                if reached.insert(to) {
                    pending.push(to);
                }
            }
        }
        reached.contains(start)
    }
}
