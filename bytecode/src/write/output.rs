//! Writing the primitives of the format: numbers and sections.

use crate::format::{PADDING, section};

/// The number of bytes that `number` takes.
#[inline]
pub(super) fn number_len(number: u64) -> usize {
    let bits = u64::BITS - (number | 1).leading_zeros();
    bits.div_ceil(7).min(9) as usize
}

fn write_long_number(out: &mut Vec<u8>, number: u64) {
    let len = number_len(number);
    if len > size_of::<u64>() {
        out.push(0);
        return out.extend_from_slice(&number.to_le_bytes());
    }
    // Copying a fixed number of bytes is faster than copying the right number.
    let end = out.len() + len;
    out.extend_from_slice(&((number << 1 | 1) << (len - 1)).to_le_bytes());
    out.truncate(end);
}

/// The primitives, as methods of a buffer.
pub(super) trait Output {
    /// Writes a number. The trailing zeros of its first byte count the bytes that follow.
    fn number(&mut self, number: u64);
    /// Writes the length of `bytes`, and then `bytes`.
    fn sized(&mut self, bytes: &[u8]);
    /// Pads the buffer until its length is a multiple of `alignment`.
    fn align(&mut self, alignment: u32);
    /// Writes a section whose contents start at a multiple of `alignment`.
    fn aligned_section(&mut self, id: u8, alignment: u32, contents: &[u8]);

    #[inline]
    fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    /// Writes a number whose lowest bit is a flag.
    #[inline]
    fn flagged(&mut self, number: usize, flag: bool) {
        self.number((number as u64) << 1 | u64::from(flag));
    }

    /// Writes a number whose lowest bit is its sign.
    fn signed_number(&mut self, number: i64) {
        self.number(((number << 1) ^ (number >> 63)).cast_unsigned());
    }

    fn section(&mut self, id: u8, contents: &[u8]) {
        self.aligned_section(id, 1, contents);
    }
}

impl Output for Vec<u8> {
    #[inline(always)]
    fn number(&mut self, number: u64) {
        if number < 0x80 {
            return self.push((number as u8) << 1 | 1);
        }
        write_long_number(self, number);
    }

    fn sized(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn align(&mut self, alignment: u32) {
        self.resize(self.len().next_multiple_of(alignment as usize), PADDING);
    }

    fn aligned_section(&mut self, id: u8, alignment: u32, contents: &[u8]) {
        let id_offset = self.len();
        self.push(id);
        self.count(contents.len());
        if !self.len().is_multiple_of(alignment as usize) {
            self[id_offset] |= section::IS_ALIGNED;
            self.number(alignment.into());
            self.align(alignment);
        }
        self.extend_from_slice(contents);
    }
}
