//! Bytes with holes for the numbers that are known only at the end.
//!
//! The most used entries get the smallest indices, so an index is known only when everything has
//! been written. Until then an entry or an op name has an *id*: its position in order of first use.

use super::output::{Output, number_len};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Hole {
    /// The index of the entry with this id.
    Entry(u32),
    /// The index of the entry with this id, with a flag.
    FlaggedEntry(u32, bool),
    /// The index of the op name with this id.
    OpName(u32),
    /// The length of what follows, up to the matching [`SectionEnd`](Self::SectionEnd).
    SectionLength,
    /// It takes no bytes.
    SectionEnd,
}

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Draft {
    pub(super) bytes: Vec<u8>,
    /// Each hole, with the number of bytes before it.
    holes: Vec<(usize, Hole)>,
}

/// A position in a [`Draft`].
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    bytes: usize,
    holes: usize,
}

/// The index of each id.
pub(super) struct Indices {
    pub(super) entries: Vec<u32>,
    pub(super) op_names: Vec<u32>,
}

impl Indices {
    /// The number that fills `hole`, unless that belongs to a section.
    #[inline]
    fn number_for(&self, hole: Hole) -> Option<u64> {
        let entry = |id: u32| u64::from(self.entries[id as usize]);
        match hole {
            Hole::Entry(id) => Some(entry(id)),
            Hole::FlaggedEntry(id, flag) => Some(entry(id) << 1 | u64::from(flag)),
            Hole::OpName(id) => Some(self.op_names[id as usize].into()),
            Hole::SectionLength | Hole::SectionEnd => None,
        }
    }
}

impl Draft {
    #[inline]
    pub(super) fn hole(&mut self, hole: Hole) {
        self.holes.push((self.bytes.len(), hole));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.holes.is_empty()
    }

    #[inline]
    pub(super) fn end(&self) -> Mark {
        Mark { bytes: self.bytes.len(), holes: self.holes.len() }
    }

    /// Drops what follows `mark`.
    pub(super) fn truncate(&mut self, mark: Mark) {
        self.bytes.truncate(mark.bytes);
        self.holes.truncate(mark.holes);
    }

    /// Appends the part from `start` to `end`, which has no section, with its holes filled.
    #[inline]
    pub(super) fn fill_between(
        &self,
        start: Mark,
        end: Mark,
        indices: &Indices,
        out: &mut Vec<u8>,
    ) {
        let mut copied = start.bytes;
        for &(offset, hole) in &self.holes[start.holes..end.holes] {
            out.extend_from_slice(&self.bytes[copied..offset]);
            copied = offset;
            out.number(indices.number_for(hole).expect("the part has no section"));
        }
        out.extend_from_slice(&self.bytes[copied..end.bytes]);
    }

    /// The bytes with their holes filled.
    pub(super) fn fill(&self, indices: &Indices) -> Vec<u8> {
        let mut lengths = self.section_lengths(indices).into_iter();
        let mut out = Vec::with_capacity(self.bytes.len() + 2 * self.holes.len());
        let mut copied = 0;
        for &(offset, hole) in &self.holes {
            out.extend_from_slice(&self.bytes[copied..offset]);
            copied = offset;
            let number =
                if hole == Hole::SectionLength { lengths.next() } else { indices.number_for(hole) };
            if let Some(number) = number {
                out.number(number);
            }
        }
        out.extend_from_slice(&self.bytes[copied..]);
        out
    }

    /// The length of each section once its holes are filled, in the order in which they start.
    fn section_lengths(&self, indices: &Indices) -> Vec<u64> {
        let mut lengths = Vec::new();
        // For each section that has not ended: its position in `lengths`, and where it starts.
        let mut open = Vec::new();
        let mut filled_bytes = 0;
        for &(offset, hole) in &self.holes {
            if let Some(number) = indices.number_for(hole) {
                filled_bytes += number_len(number);
            } else if hole == Hole::SectionLength {
                open.push((lengths.len(), offset + filled_bytes));
                lengths.push(0);
            } else {
                let (section, start) = open.pop().expect("a section ends after it starts");
                lengths[section] = (offset + filled_bytes - start) as u64;
                filled_bytes += number_len(lengths[section]);
            }
        }
        lengths
    }
}
