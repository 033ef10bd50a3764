//! The state that effects read and change.
//!
//! Each resource has a *history*: a digest of its events. An event also takes in the history of
//! [`Resource::Anything`], and an event on that takes in all the others, so equal histories mean
//! equal events in an order that the effects allow. Reads leave no event, as passes may merge and
//! erase them. Their results depend on the history instead.

use std::collections::{BTreeMap, HashMap};

use regionir::prelude::*;

use super::datum::Allocation;
use super::digest::{Digest, Digests};
use super::{Datum, Event, Resource};

struct Cell {
    /// Stands for the resource in every run.
    name: Digest,
    history: Option<Digest>,
    /// Stands for its content, unless something is stored.
    unknown_content: Digest,
    stored: Option<Datum>,
}

#[derive(Default)]
pub(super) struct World {
    pub digests: Digests,
    pub trace: Vec<Event>,
    /// It grows whenever something happens that the rest of the run may depend on.
    pub version: u64,
    cells: HashMap<Resource, Cell>,
    /// The history of [`Resource::Anything`].
    epoch: Digest,
    /// The sum of the other histories.
    total: u64,
    allocations: usize,
}

impl World {
    pub(super) fn allocate(&mut self, origin: Digest) -> Datum {
        self.allocations += 1;
        self.version += 1;
        Datum::Allocation(Allocation { origin, number: self.allocations })
    }

    /// There is none for poison.
    fn cell(&mut self, ir: &Ir, resource: &Resource) -> Option<&mut Cell> {
        if !self.cells.contains_key(resource) {
            let name = match resource {
                Resource::Anything => Digest::default(),
                Resource::Named(name) => Digest::of_text(name.as_bytes(ir)),
                Resource::Datum(datum) => self.digests.datum(ir, datum)?,
            };
            let cell = Cell { name, history: None, unknown_content: name.and(1), stored: None };
            self.cells.insert(resource.clone(), cell);
        }
        self.cells.get_mut(resource)
    }

    /// All that an op without semantics can learn by reading `resource`, unless that is poison.
    pub(super) fn observe(&mut self, ir: &Ir, resource: &Resource) -> Option<Digest> {
        if *resource == Resource::Anything {
            return Some(self.epoch.and(self.total));
        }
        let cell = self.cell(ir, resource)?;
        let content = match cell.stored.clone() {
            Some(datum) => self.digests.datum(ir, &datum)?,
            None => cell.unknown_content,
        };
        Some(self.epoch.then(content))
    }

    /// Forgets what `resource` holds. `cause` stands for what changed it.
    pub(super) fn clobber(&mut self, ir: &Ir, resource: &Resource, cause: Digest) -> Option<()> {
        let cell = self.cell(ir, resource)?;
        (cell.unknown_content, cell.stored) = (cause.then(cell.name), None);
        self.version += 1;
        Some(())
    }

    /// Adds an event, for which `cause` stands, to the history of its resource.
    pub(super) fn record(&mut self, ir: &Ir, event: Event, cause: Digest) -> Option<()> {
        let cause = cause.then(self.observe(ir, &event.resource)?);
        self.clobber(ir, &event.resource, cause)?;
        let cell = self.cell(ir, &event.resource)?;
        let old = cell.history.unwrap_or_default();
        let new = *cell.history.insert(old.then(cause).then(cell.name));
        match event.resource {
            Resource::Anything => self.epoch = new,
            _ => self.total = self.total.wrapping_sub(old.0).wrapping_add(new.0),
        }
        self.trace.push(event);
        Some(())
    }

    /// `make_up` gives the datum that some bits stand for.
    pub(super) fn load(
        &mut self,
        ir: &Ir,
        handle: &Datum,
        make_up: impl FnOnce(u64) -> Datum,
    ) -> Option<Datum> {
        let cell = self.cell(ir, &Resource::Datum(handle.clone()))?;
        Some(cell.stored.clone().unwrap_or_else(|| make_up(cell.unknown_content.0)))
    }

    pub(super) fn store(
        &mut self,
        ir: &Ir,
        handle: &Datum,
        datum: Datum,
        make_up: impl FnOnce(u64) -> Datum,
    ) -> Option<()> {
        let cell = self.cell(ir, &Resource::Datum(handle.clone()))?;
        // Writing back what was there must look like not writing.
        let is_new = datum != make_up(cell.unknown_content.0);
        cell.stored = is_new.then_some(datum);
        self.version += 1;
        Some(())
    }

    pub(super) fn histories(&self) -> Vec<(Digest, Digest)> {
        let mut all: Vec<_> =
            self.cells.values().filter_map(|cell| Some((cell.name, cell.history?))).collect();
        all.sort_unstable();
        all
    }

    /// What is stored where the caller can see it, with each handle.
    pub(super) fn stored(&self) -> BTreeMap<Digest, (Datum, Datum)> {
        let visible = self.cells.iter().filter_map(|(resource, cell)| match resource {
            Resource::Datum(Datum::Allocation(_)) => None,
            Resource::Datum(handle) => Some((cell.name, (handle.clone(), cell.stored.clone()?))),
            _ => None,
        });
        visible.collect()
    }
}
