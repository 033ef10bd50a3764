//! The times of accesses, filed so that a query never looks at them one by one.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;

use super::alias::{Group, Place, Provenance, Shape, Span};

/// A larger access counts as one of unknown extent. That bounds the spans that a query looks at.
const MAX_SIZE: u64 = 256;

/// Times in ascending order.
#[derive(Default)]
pub(super) struct Times(Vec<usize>);

impl Times {
    pub(super) fn push(&mut self, time: usize) {
        self.0.push(time);
    }

    fn count(&self, interval: &Range<usize>) -> usize {
        let before = |limit: usize| self.0.partition_point(|&time| time < limit);
        before(interval.end).saturating_sub(before(interval.start))
    }

    pub(super) fn any(&self, interval: &Range<usize>) -> bool {
        self.count(interval) > 0
    }
}

/// The accesses of one shape whose spans are known.
#[derive(Default)]
struct Spans {
    all: Times,
    by_span: BTreeMap<Span, Times>,
    max_size: u64,
}

/// The accesses of one kind, such as all writes. They must be added in the order of their times.
#[derive(Default)]
pub(super) struct AccessIndex {
    by_group: HashMap<Group, Times>,
    by_shape: HashMap<Shape, Spans>,
}

impl AccessIndex {
    /// Adds an access to any memory of this provenance.
    pub(super) fn add_anywhere(&mut self, provenance: Provenance, time: usize) {
        for group in provenance.groups() {
            self.by_group.entry(group).or_default().push(time);
        }
    }

    pub(super) fn add(&mut self, place: Place, time: usize) {
        self.add_anywhere(place.provenance, time);
        if let Some(span) = place.span.filter(|span| span.size <= MAX_SIZE) {
            let spans = self.by_shape.entry(place.shape).or_default();
            spans.all.push(time);
            spans.by_span.entry(span).or_default().push(time);
            spans.max_size = spans.max_size.max(span.size);
        }
    }

    /// Whether an access in `interval` may overlap `place`. The values of the place's shape must
    /// not be defined again in between. O(log accesses).
    pub(super) fn may_touch(&self, place: &Place, interval: &Range<usize>) -> bool {
        let count = |group| self.by_group.get(&group).map_or(0, |times| times.count(interval));
        if place.provenance.rivals().any(|rival| count(rival) > 0) {
            return true;
        }
        let in_own_group = count(place.provenance.group);
        if in_own_group == 0 {
            return false;
        }
        let Some(span) = place.span.filter(|span| span.size <= MAX_SIZE) else { return true };
        let Some(spans) = self.by_shape.get(&place.shape) else { return true };
        if spans.all.count(interval) < in_own_group {
            return true;
        }
        let earliest = Span { start: span.start.saturating_sub_unsigned(spans.max_size), size: 0 };
        (spans.by_span.range(earliest..))
            .take_while(|(other, _)| i128::from(other.start) < span.end())
            .any(|(other, times)| other.overlaps(span) && times.any(interval))
    }
}
