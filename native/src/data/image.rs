//! The memory of one constant, while it is being written.

use std::collections::BTreeMap;

use crate::contents::{Contents, Relocation};
use crate::refusal::{Attempt, invalid};

/// Code reaches data with offsets of 32 bits.
const MAX_BYTES: u64 = i32::MAX as u64;
const MAX_ALIGNMENT: i64 = 1 << 24;

/// The alignment that an op asks for, or else `natural`. Zero also stands for `natural`.
pub(crate) fn checked_alignment(stated: Option<i64>, natural: u64) -> Attempt<u64> {
    match stated.filter(|&stated| stated != 0).unwrap_or(natural as i64) {
        bytes @ 1..=MAX_ALIGNMENT if bytes.count_ones() == 1 => Ok(bytes as u64),
        bytes => invalid(format_args!(
            "the alignment {bytes} must be a power of two, and at most {MAX_ALIGNMENT}"
        )),
    }
}

/// Bytes that start as zeros. They take no memory while they are all zero.
pub(crate) struct Image {
    size: u64,
    bytes: Vec<u8>,
    /// By offset.
    relocations: BTreeMap<u64, Relocation>,
}

impl Image {
    pub(crate) fn new(size: u64) -> Attempt<Self> {
        if size > MAX_BYTES {
            return invalid(format_args!("its {size} bytes exceed the limit of {MAX_BYTES}"));
        }
        Ok(Self { size, bytes: Vec::new(), relocations: BTreeMap::new() })
    }

    fn bytes_from(&mut self, offset: u64) -> &mut [u8] {
        if self.bytes.is_empty() {
            self.bytes = vec![0; self.size as usize];
        }
        &mut self.bytes[offset as usize..]
    }

    /// The bytes there must be zero.
    pub(super) fn write(&mut self, offset: u64, bytes: &[u8]) {
        if bytes.iter().any(|&byte| byte != 0) {
            self.bytes_from(offset)[..bytes.len()].copy_from_slice(bytes);
        }
    }

    /// Replaces `width` bits by the lowest ones of `bytes`.
    pub(super) fn write_bits(&mut self, first_bit: u64, width: u32, bytes: &[u8]) {
        if first_bit.is_multiple_of(8) && width.is_multiple_of(8) {
            self.clear(first_bit / 8, (width / 8).into());
            return self.write(first_bit / 8, &bytes[..width as usize / 8]);
        }
        for bit in 0..width as usize {
            let position = first_bit + bit as u64;
            let byte = &mut self.bytes_from(position / 8)[0];
            *byte &= !(1 << (position % 8));
            *byte |= (bytes[bit / 8] >> (bit % 8) & 1) << (position % 8);
        }
    }

    /// The 64 bits from `first_bit` on. Those beyond the end are zero.
    pub(crate) fn read_bits(&self, first_bit: u64) -> u64 {
        let bytes = self.bytes.iter().skip(first_bit as usize / 8).take(9);
        let window = bytes.rev().fold(0, |window, &byte| window << 8 | u128::from(byte));
        (window >> (first_bit % 8)) as u64
    }

    pub(super) fn clear(&mut self, offset: u64, size: u64) {
        if !self.bytes.is_empty() {
            self.bytes_from(offset)[..size as usize].fill(0);
        }
        self.relocations.extract_if(offset..offset + size, |_, _| true).for_each(drop);
    }

    pub(super) fn relocate(&mut self, relocation: Relocation) {
        self.bytes_from(0);
        self.relocations.insert(relocation.offset, relocation);
    }

    pub(super) fn into_contents(self, alignment: u64) -> Contents {
        let relocations = self.relocations.into_values().collect();
        Contents { bytes: self.bytes, size: self.size, alignment, relocations }
    }
}
