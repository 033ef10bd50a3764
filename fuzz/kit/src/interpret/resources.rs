//! The state that effects read and change.
//!
//! Each resource has a *cell*, with a content and a *history*: a digest of the resource's events.
//! The digest of an event includes the history of [`Resource::Anything`], and that of an event on
//! `Anything` includes all the other histories. So equal histories mean equal events, in an order
//! that the effects allow. A read is not an event, since passes may merge and erase reads. Its
//! result depends on the history instead.

use std::collections::{BTreeMap, HashMap};

use regionir::prelude::*;

use super::datum::{Allocation, Datum};
use super::digest::Digest;
use super::digester::Digester;
use super::run::{Event, MemoryChange, Resource};

/// The error of an access whose handle is poison, or that observes poison in a cell.
pub(super) struct Poisoned;

struct Cell {
    /// Identifies the resource, in any run.
    name: Digest,
    history: Option<Digest>,
    /// Determines the content while `stored` is `None`.
    unknown_content: Digest,
    stored: Option<Datum>,
}

#[derive(Default)]
pub(super) struct Resources {
    pub digester: Digester,
    pub trace: Vec<Event>,
    /// Increases whenever something happens that the rest of the run may depend on.
    pub version: u64,
    cells: HashMap<Resource, Cell>,
    /// The history of [`Resource::Anything`].
    global_history: Digest,
    /// The sum of the other histories.
    history_sum: u64,
    allocation_count: usize,
}

impl Resources {
    /// The handle of a new cell. `origin` is the digest of what allocates it.
    pub(super) fn allocate(&mut self, origin: Digest) -> Datum {
        self.allocation_count += 1;
        self.version += 1;
        Datum::Allocation(Allocation { origin, number: self.allocation_count })
    }

    /// The cell of `resource`, which is created on its first use.
    fn cell(&mut self, ir: &Ir, resource: &Resource) -> Result<&mut Cell, Poisoned> {
        if !self.cells.contains_key(resource) {
            let name = match resource {
                Resource::Anything => Digest::default(),
                Resource::Named(name) => Digest::of_bytes(name.as_bytes(ir)),
                Resource::Datum(datum) => self.digester.datum(ir, datum).ok_or(Poisoned)?,
            };
            let cell =
                Cell { name, history: None, unknown_content: name.with_word(1), stored: None };
            self.cells.insert(resource.clone(), cell);
        }
        Ok(self.cells.get_mut(resource).expect("the cell was just created"))
    }

    /// The digest of all that an op without semantics can learn by reading `resource`.
    pub(super) fn observe(&mut self, ir: &Ir, resource: &Resource) -> Result<Digest, Poisoned> {
        if *resource == Resource::Anything {
            return Ok(self.global_history.with_word(self.history_sum));
        }
        let cell = self.cell(ir, resource)?;
        let content = match cell.stored.clone() {
            Some(datum) => self.digester.datum(ir, &datum).ok_or(Poisoned)?,
            None => cell.unknown_content,
        };
        Ok(self.global_history.with(content))
    }

    /// Gives `resource` an unknown content. `cause` is the digest of what changes it.
    pub(super) fn clobber(
        &mut self,
        ir: &Ir,
        resource: &Resource,
        cause: Digest,
    ) -> Result<(), Poisoned> {
        let cell = self.cell(ir, resource)?;
        cell.unknown_content = cause.with(cell.name);
        cell.stored = None;
        self.version += 1;
        Ok(())
    }

    /// Makes the cell of `handle` like that of a new allocation.
    #[cfg(feature = "llvm")]
    pub(super) fn forget(&mut self, handle: &Datum) {
        if let Some(cell) = self.cells.get_mut(&Resource::Datum(handle.clone())) {
            cell.unknown_content = cell.name.with_word(1);
            cell.stored = None;
        }
        self.version += 1;
    }

    /// Adds `event`, whose digest is `cause`, to the trace and to the history of its resource.
    pub(super) fn record(&mut self, ir: &Ir, event: Event, cause: Digest) -> Result<(), Poisoned> {
        let cause = cause.with(self.observe(ir, &event.resource)?);
        self.clobber(ir, &event.resource, cause)?;

        let cell = self.cell(ir, &event.resource)?;
        let old = cell.history.unwrap_or_default();
        let new = old.with(cause).with(cell.name);
        cell.history = Some(new);
        if event.resource == Resource::Anything {
            self.global_history = new;
        } else {
            self.history_sum = self.history_sum.wrapping_sub(old.bits).wrapping_add(new.bits);
        }

        self.trace.push(event);
        Ok(())
    }

    /// The content of the cell of `handle`. `decode` turns the bits of an unknown content into a
    /// datum.
    pub(super) fn load(
        &mut self,
        ir: &Ir,
        handle: &Datum,
        decode: impl FnOnce(u64) -> Datum,
    ) -> Result<Datum, Poisoned> {
        let cell = self.cell(ir, &Resource::Datum(handle.clone()))?;
        Ok(cell.stored.clone().unwrap_or_else(|| decode(cell.unknown_content.bits)))
    }

    /// Puts `datum` in the cell of `handle`. `decode` is as for `load`.
    pub(super) fn store(
        &mut self,
        ir: &Ir,
        handle: &Datum,
        datum: Datum,
        decode: impl FnOnce(u64) -> Datum,
    ) -> Result<(), Poisoned> {
        let cell = self.cell(ir, &Resource::Datum(handle.clone()))?;
        // Storing the cell's original content must be indistinguishable from not storing.
        let is_unchanged = datum == decode(cell.unknown_content.bits);
        cell.stored = if is_unchanged { None } else { Some(datum) };
        self.version += 1;
        Ok(())
    }

    /// The name and the history of each resource that has had events, sorted. Two allocations may
    /// have the same name.
    pub(super) fn histories(&self) -> Vec<(Digest, Digest)> {
        let mut histories: Vec<_> =
            self.cells.values().filter_map(|cell| Some((cell.name, cell.history?))).collect();
        histories.sort_unstable();
        histories
    }

    /// What is stored in the cells that the program did not allocate, by their names.
    pub(super) fn visible_memory(&self) -> BTreeMap<Digest, MemoryChange> {
        let mut memory = BTreeMap::new();
        for (resource, cell) in &self.cells {
            if let (Resource::Datum(handle), Some(content)) = (resource, &cell.stored)
                && !matches!(handle, Datum::Allocation(_))
            {
                let stored =
                    MemoryChange::Cell { handle: handle.clone(), content: content.clone() };
                memory.insert(cell.name, stored);
            }
        }
        memory
    }
}
