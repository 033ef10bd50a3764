//! Loads, stores and copies. Bytes are in little-endian order.

use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};

use super::emitter::Emitter;
use super::scalar::{Kind, Scalar, Sign};

/// Copies and fills of up to this many bytes are done in line, not by the C library.
const MAX_INLINE_BYTES: u64 = 96;

/// A place in memory, and how it is accessed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    base: Value,
    offset: i32,
    flags: MemFlagsData,
}

impl Address {
    /// A place that is valid if the program is, so that an unused load can be removed.
    pub(crate) fn new(pointer: Scalar) -> Self {
        Self::displaced(pointer, 0)
    }

    pub(crate) fn displaced(pointer: Scalar, offset: i32) -> Self {
        Self { base: pointer.value(), offset, flags: MemFlagsData::new().with_notrap() }
    }

    /// The same place, where even an unused load is done.
    pub(crate) fn volatile(self) -> Self {
        Self { flags: MemFlagsData::new(), ..self }
    }

    pub(crate) fn plus(self, offset: u32) -> Self {
        Self { offset: self.offset + offset as i32, ..self }
    }
}

/// Covers `size` bytes with the widest integers that fit. Returns each offset and integer.
fn chunks(size: u32) -> impl Iterator<Item = (u32, Kind)> + Clone {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let bytes = 1 << (size - offset).min(8).checked_ilog2()?;
        offset += bytes;
        Some((offset - bytes, Kind::Int(8 * bytes)))
    })
}

impl Emitter<'_> {
    /// Reads exactly the bytes that a store of `kind` writes.
    pub(crate) fn load(&mut self, kind: Kind, from: Address) -> Scalar {
        if kind.is_native() {
            let value = self.ins().load(kind.limb_type(), from.flags, from.base, from.offset);
            return Scalar::new(kind, value);
        }
        let parts = chunks(kind.bytes()).map(|(offset, part)| self.load(part, from.plus(offset)));
        let parts: Vec<Scalar> = parts.collect();
        let bytes = if let [only] = parts[..] { only } else { self.pack(&parts) };
        self.resize(bytes, kind.width(), Sign::Unsigned)
    }

    pub(crate) fn store(&mut self, x: Scalar, to: Address) {
        if x.kind.limb_type().bytes() == x.kind.bytes() {
            self.ins().store(to.flags, x.value(), to.base, to.offset);
            return;
        }
        let limbs = self.limbs(x);
        for (offset, part) in chunks(x.kind.bytes()) {
            let limb_kind = Kind::Int(x.kind.limb_type().bits());
            let limb = Scalar::new(limb_kind, limbs[offset as usize / 8]);
            let shifted = self.shift_right_by(limb, offset % 8 * 8);
            let bits = self.resize(shifted, part.width(), Sign::Unsigned);
            self.store(bits, to.plus(offset));
        }
    }

    /// Keeps Cranelift from merging or moving accesses across this point. It emits no code.
    pub(crate) fn barrier(&mut self) {
        self.ins().sequence_point();
    }

    /// Copies `size` bytes between two ranges that are disjoint or the same.
    pub(crate) fn copy_bytes(&mut self, to: Scalar, from: Scalar, size: u64) {
        self.copy_bytes_like("memcpy", to, from, size);
    }

    /// Does what the C library's `function` does, which is `memcpy` or `memmove`.
    pub(crate) fn copy_bytes_like(
        &mut self,
        function: &'static str,
        to: Scalar,
        from: Scalar,
        size: u64,
    ) {
        if size > MAX_INLINE_BYTES {
            let size = self.int(Kind::POINTER, size as i64);
            self.call_library(function, &[to, from, size], Kind::POINTER);
            return;
        }
        let load = |(offset, kind)| (offset, self.load(kind, Address::new(from).plus(offset)));
        let loaded: Vec<(u32, Scalar)> = chunks(size as u32).map(load).collect();
        for (offset, part) in loaded {
            self.store(part, Address::new(to).plus(offset));
        }
    }

    /// Sets `size` bytes at the pointer `to` to `byte`.
    pub(crate) fn fill_bytes(&mut self, to: Scalar, byte: Scalar, size: u64) {
        let byte = self.resize(byte, 64, Sign::Unsigned);
        if size > MAX_INLINE_BYTES {
            let size = self.int(Kind::POINTER, size as i64);
            self.call_library("memset", &[to, byte, size], Kind::POINTER);
            return;
        }
        let ones = self.int(byte.kind, 0x0101_0101_0101_0101);
        let pattern = self.mul(byte, ones);
        for (offset, kind) in chunks(size as u32) {
            let part = self.resize(pattern, kind.width(), Sign::Unsigned);
            self.store(part, Address::new(to).plus(offset));
        }
    }

    /// The first multiple of `alignment` at or above `pointer`.
    pub(crate) fn align_up(&mut self, pointer: Scalar, alignment: u64) -> Scalar {
        let raised = self.add_constant(pointer, alignment as i64 - 1);
        self.and_constant(raised, -(alignment as i64))
    }
}
