//! The names that values and blocks are printed with. `print/naming.rs` chooses them.

use crate::{Block, HandleMap, Op, Value};

/// A name of up to this many bytes is stored in its [`Name`]. That holds `%` and any `u32`.
const INLINE_BYTES: usize = 12;

#[derive(Default)]
pub(crate) struct Names {
    pub(crate) values: HandleMap<Value, Name>,
    /// The number of each block that needs one.
    pub(crate) blocks: HandleMap<Block, u32>,
    /// The names that are not just numbers, one after another.
    pub(crate) texts: Vec<u8>,
    /// The isolated ops whose regions are not named yet, each with the counters to start from.
    /// Naming such an op just before writing it keeps the op in the processor's cache for both
    /// steps.
    pub(crate) postponed: HandleMap<Op, Counters>,
}

/// The next number for each kind of name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counters {
    /// As in `%7`.
    pub(crate) value: u32,
    /// As in `%arg7`.
    pub(crate) argument: u32,
    /// As in `%cst_7`.
    pub(crate) conflict: u32,
}

/// A part of [`Names::texts`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TextSpan {
    pub(crate) start: u32,
    pub(crate) len: u16,
}

impl TextSpan {
    #[inline]
    pub(crate) fn of(self, texts: &[u8]) -> &[u8] {
        &texts[self.start as usize..][..self.len.into()]
    }
}

/// The `%name` of a value. Several results of an op may share one, as a *group*, and are then told
/// apart by `#index`.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    /// The text with its `%`. If that is too long, the first four bytes are its start in the texts.
    bytes: [u8; INLINE_BYTES],
    len: u16,
    pub(crate) is_group: bool,
    /// The position of the group's first result among all the results of the op.
    pub(crate) first_result: u32,
}

impl Name {
    #[inline]
    pub(crate) fn of_number(number: u32) -> Self {
        let digit_count = number.checked_ilog10().unwrap_or(0) as usize + 1;
        let mut bytes = [b'%'; INLINE_BYTES];
        let mut rest = number;
        for digit in bytes[1..=digit_count].iter_mut().rev() {
            *digit = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        Self { bytes, len: 1 + digit_count as u16, is_group: false, first_result: 0 }
    }

    pub(crate) fn of_text(texts: &[u8], span: TextSpan) -> Self {
        let start = span.start.to_le_bytes();
        let text = span.of(texts);
        let stored = if text.len() <= INLINE_BYTES { text } else { &start };
        let mut bytes = [0; INLINE_BYTES];
        bytes[..stored.len()].copy_from_slice(stored);
        Self { bytes, len: span.len, is_group: false, first_result: 0 }
    }

    /// Appends the text to `out`.
    #[inline]
    pub(crate) fn write(self, texts: &[u8], out: &mut Vec<u8>) {
        let len = usize::from(self.len);
        if len > INLINE_BYTES {
            let start = self.bytes.first_chunk().expect("a name has room for a `u32`");
            let span = TextSpan { start: u32::from_le_bytes(*start), len: self.len };
            out.extend_from_slice(span.of(texts));
            return;
        }
        // Copy the whole array and then truncate: a copy of a fixed length needs no call of
        // `memcpy`.
        let end = out.len() + len;
        out.extend_from_slice(&self.bytes);
        out.truncate(end);
    }
}
