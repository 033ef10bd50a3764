//! Reading the primitives of the format: bytes, numbers and sections.

use std::fmt::Display;

use super::error::{Error, Result};
use crate::format::{PADDING, section};

/// A position in one part of the file. It cannot read beyond the end of that part.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The file from its first byte to the end of the part, so that a position is a file offset.
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: &'a [u8]) -> Self {
        Self { bytes: file, offset: 0 }
    }

    /// A cursor for the bytes from `start` to `end`, which lie within this cursor's part.
    #[inline]
    pub(super) fn between(self, start: usize, end: usize) -> Self {
        Self { bytes: &self.bytes[..end], offset: start }
    }

    #[inline]
    pub(super) fn offset(self) -> usize {
        self.offset
    }

    /// The bytes that are left.
    #[inline]
    pub(super) fn rest(self) -> &'a [u8] {
        &self.bytes[self.offset..]
    }

    #[inline]
    pub(super) fn is_at_end(self) -> bool {
        self.offset == self.bytes.len()
    }

    #[cold]
    pub(super) fn error(self, message: impl Display) -> Error {
        Error::new(self.offset, message)
    }

    /// Checks that nothing is left of `what`, the part that this cursor reads.
    #[inline]
    pub(super) fn finish(self, what: &str) -> Result<()> {
        if self.is_at_end() {
            return Ok(());
        }
        Err(self.error(format_args!("unexpected bytes at the end of {what}")))
    }

    #[cold]
    fn ends_early(self) -> Error {
        self.error("the data ends too early")
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8> {
        let Some(&byte) = self.bytes.get(self.offset) else { return Err(self.ends_early()) };
        self.offset += 1;
        Ok(byte)
    }

    /// Takes the next `len` bytes, as a part of their own.
    #[inline]
    pub(super) fn split(&mut self, len: u64) -> Result<Self> {
        if len > self.rest().len() as u64 {
            return Err(self.ends_early());
        }
        let start = self.offset;
        self.offset += len as usize;
        Ok(self.between(start, self.offset))
    }

    /// Reads a length, and then that many bytes.
    #[inline]
    pub(super) fn sized(&mut self) -> Result<Self> {
        let len = self.number()?;
        self.split(len)
    }

    /// Reads a number. The trailing zeros of its first byte count the bytes that follow.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Result<u64> {
        if let Some(&first) = self.bytes.get(self.offset)
            && first & 1 == 1
        {
            self.offset += 1;
            return Ok(u64::from(first >> 1));
        }
        // A number of up to eight bytes is read with one load, and then cut to its length.
        if let Some(&bytes) = self.rest().first_chunk() {
            let word = u64::from_le_bytes(bytes);
            let len = word.trailing_zeros() + 1;
            if len <= 8 {
                self.offset += len as usize;
                return Ok(word << (64 - 8 * len) >> (64 - 7 * len));
            }
        }
        self.number_by_bytes()
    }

    /// Reads a number that has nine bytes, or that is near the end of the part.
    fn number_by_bytes(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let bytes = self.split(more.into())?.rest();
        let high = bytes.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    /// Reads a number whose lowest bit is its sign.
    pub(super) fn signed_number(&mut self) -> Result<i64> {
        let (magnitude, is_negative) = self.flagged_number()?;
        Ok(if is_negative { !(magnitude as i64) } else { magnitude as i64 })
    }

    /// Reads a number whose lowest bit is a flag.
    #[inline(always)]
    pub(super) fn flagged_number(&mut self) -> Result<(u64, bool)> {
        let number = self.number()?;
        Ok((number >> 1, number & 1 == 1))
    }

    /// Reads a number that must fit in 32 bits.
    #[inline]
    pub(super) fn small_number(&mut self) -> Result<u32> {
        let start = *self;
        let number = self.number()?;
        number.try_into().map_err(|_| start.error(format_args!("the number {number} is too large")))
    }

    /// Reads the number of the items that follow.
    #[inline(always)]
    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.check_count(count)
    }

    /// Checks that `count` items can follow. Each takes at least one byte.
    #[inline]
    pub(super) fn check_count(self, count: u64) -> Result<usize> {
        let left = self.bytes.len() - self.offset;
        if count > left as u64 {
            return Err(self.too_many(count));
        }
        Ok(count as usize)
    }

    #[cold]
    fn too_many(self, count: u64) -> Error {
        let left = self.rest().len();
        self.error(format_args!("{count} items cannot fit in {left} bytes"))
    }

    /// Reads a position in a table of `len` items, each of which is a `noun`.
    #[inline(always)]
    pub(super) fn index(&mut self, len: usize, noun: &str) -> Result<usize> {
        let start = *self;
        let index = self.number()?;
        start.check_index(index, len, noun)
    }

    /// Like [`index`](Self::index), for a position with a flag.
    #[inline]
    pub(super) fn flagged_index(&mut self, len: usize, noun: &str) -> Result<(usize, bool)> {
        let start = *self;
        let (index, flag) = self.flagged_number()?;
        Ok((start.check_index(index, len, noun)?, flag))
    }

    #[inline]
    pub(super) fn check_index(self, index: u64, len: usize, noun: &str) -> Result<usize> {
        if index < len as u64 { Ok(index as usize) } else { Err(self.missing(index, noun)) }
    }

    #[cold]
    fn missing(self, index: u64, noun: &str) -> Error {
        self.error(format_args!("there is no {noun} #{index}"))
    }

    /// Skips the padding up to a file offset that is a multiple of `alignment`.
    pub(super) fn align(&mut self, alignment: u32) -> Result<()> {
        if !alignment.is_power_of_two() {
            return Err(self.error(format_args!("the alignment {alignment} is not a power of two")));
        }
        let padding = self.offset.wrapping_neg() & (alignment as usize - 1);
        let padding = self.split(padding as u64)?;
        if padding.rest().iter().any(|&byte| byte != PADDING) {
            return Err(padding.error("expected padding"));
        }
        Ok(())
    }

    /// Reads a section, and returns its id and its contents.
    pub(super) fn section(&mut self) -> Result<(u8, Self)> {
        let first = self.byte()?;
        let len = self.number()?;
        if first & section::IS_ALIGNED != 0 {
            let alignment = self.small_number()?;
            self.align(alignment)?;
        }
        Ok((first & !section::IS_ALIGNED, self.split(len)?))
    }

    /// Reads a section that must have the id `expected`.
    pub(super) fn section_with_id(&mut self, expected: u8) -> Result<Self> {
        let start = *self;
        let (id, contents) = self.section()?;
        if id != expected {
            return Err(start.error(format_args!("expected section {expected}, but found {id}")));
        }
        Ok(contents)
    }
}
