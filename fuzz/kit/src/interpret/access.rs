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

/// These look the buffer up once for all the elements, which are bytes.
#[cfg(feature = "llvm")]
impl Machine<'_> {
    pub(super) fn read_all(
        &mut self,
        op: Op,
        handle: &Datum,
        positions: std::ops::Range<i64>,
    ) -> Result<Vec<Datum>, Halt> {
        let buffer = self.memory.buffer(handle).ok_or(NO_BUFFER);
        let loaded = buffer.and_then(|buffer| {
            positions.map(|position| buffer.load(self.ir, self.data_model, position)).collect()
        });
        loaded.map_err(|why| self.undefined(op, why))
    }

    pub(super) fn write_all(
        &mut self,
        op: Op,
        handle: &Datum,
        start: i64,
        bytes: Vec<Datum>,
    ) -> Result<(), Halt> {
        let Some(buffer) = self.memory.buffer(handle) else {
            return Err(self.undefined(op, NO_BUFFER));
        };
        for (position, byte) in (start..).zip(bytes) {
            // No byte is an `index`, so its width does not matter.
            match buffer.store(self.ir, self.data_model, u64::BITS, position, byte) {
                Ok(has_changed) => self.resources.version += u64::from(has_changed),
                Err(why) => return Err(self.undefined(op, why)),
            }
        }
        Ok(())
    }

    /// Burns the fuel for accessing `count` bytes.
    pub(super) fn burn_fuel_for_bytes(&mut self, count: u64) -> Result<(), Halt> {
        const BYTES_FOR_ONE_OP: u64 = 16;
        (0..count / BYTES_FOR_ONE_OP).try_for_each(|_| self.burn_fuel())
    }
}

const NO_BUFFER: &str = "accesses something that is not memory";
