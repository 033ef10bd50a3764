//! Allocating, reading, writing and freeing buffers, with their undefined behaviour.

use regionir::prelude::*;

use super::datum::Datum;
use super::digest::Digest;
use super::machine::Machine;
use super::memory::{Background, Buffer, Storage};
use super::run::Halt;

impl Machine<'_> {
    /// The handle of a new buffer that only the program knows of.
    pub(super) fn allocate_buffer(&mut self, buffer: Buffer) -> Datum {
        let handle = self.resources.allocate(Digest::default());
        self.memory.add_private(handle.clone(), buffer);
        handle
    }

    /// If `datum` is a memref that comes from outside the program, makes sure that it has a buffer.
    pub(super) fn adopt(&mut self, datum: &Datum) {
        let Datum::MemRef(memref) = datum else { return };
        let handle = &memref.buffer;
        if self.memory.buffer(handle).is_some() {
            return;
        }
        let name = self.resources.digester.datum(self.ir, handle).unwrap_or_default();
        let mut buffer = Buffer::new(Storage::External, memref.geometry.storage, None);
        buffer.background = Background::Unknown(name);
        match handle {
            Datum::Allocation(_) => self.memory.add_private(handle.clone(), buffer),
            _ => self.memory.add_shared(handle.clone(), name, buffer),
        }
    }

    /// The element at `position` in the buffer of `handle`, which `op` reads.
    pub(super) fn read(&mut self, op: Op, handle: &Datum, position: i64) -> Result<Datum, Halt> {
        let buffer = self.memory.buffer(handle).ok_or(NO_BUFFER);
        let loaded = buffer.and_then(|buffer| buffer.load(self.ir, self.data_model, position));
        loaded.map_err(|why| self.undefined(op, why))
    }

    /// Puts `datum` at `position` in the buffer of `handle`, which `op` writes.
    pub(super) fn write(
        &mut self,
        op: Op,
        handle: &Datum,
        position: i64,
        datum: Datum,
    ) -> Result<(), Halt> {
        let index_width = op.index_width(self.ir);
        let buffer = self.memory.buffer(handle).ok_or(NO_BUFFER);
        let stored = buffer.and_then(|buffer| {
            buffer.store(self.ir, self.data_model, index_width, position, datum)
        });
        let has_changed = stored.map_err(|why| self.undefined(op, why))?;
        self.resources.version += u64::from(has_changed);
        Ok(())
    }

    /// Ends the lifetime of the buffer of `handle`, which `op` frees.
    pub(super) fn free(&mut self, op: Op, handle: &Datum) -> Result<(), Halt> {
        self.resources.version += 1;
        let freed = self.memory.buffer(handle).ok_or(NO_BUFFER).and_then(Buffer::free);
        freed.map_err(|why| self.undefined(op, why))
    }
}

const NO_BUFFER: &str = "accesses something that is not memory";
