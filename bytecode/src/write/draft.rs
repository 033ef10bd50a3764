//! Bytes with holes for the numbers that are known only at the end.
//!
//! The most used entries get the smallest indices, so an index is known only when everything has
//! been written. Until then an entry or an op name has an *id*: its position in order of first use.

use super::output::{Output, number_len};

/// Few gaps between two holes are longer than this.
const SHORT_GAP: usize = 16;

/// What fills a hole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum HoleKind {
    /// The index of an entry.
    Entry,
    /// The index of an entry, with a flag.
    FlaggedEntry(bool),
    /// The index of an op name.
    OpName,
    /// The length of what follows, up to the matching [`SectionEnd`](Self::SectionEnd).
    SectionLength,
    /// It takes no bytes.
    SectionEnd,
    /// It takes no bytes, and divides a gap that is too long for one [`Hole`].
    Filler,
}

/// An op has about three holes, so they are kept small.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Hole {
    /// The number of bytes since the previous hole.
    gap: u16,
    kind: HoleKind,
    /// The id of the entry or op name, if the hole is for one.
    id: u32,
}

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Draft {
    pub(super) bytes: Vec<u8>,
    holes: Vec<Hole>,
    /// The number of bytes before the last hole, or before the last [`Mark`] if that is later.
    gap_start: usize,
}

/// A position between two parts of a [`Draft`].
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
    /// The number that fills `hole`, if that is an index.
    #[inline]
    fn number_for(&self, hole: Hole) -> Option<u64> {
        let entry = || u64::from(self.entries[hole.id as usize]);
        match hole.kind {
            HoleKind::Entry => Some(entry()),
            HoleKind::FlaggedEntry(flag) => Some(entry() << 1 | u64::from(flag)),
            HoleKind::OpName => Some(self.op_names[hole.id as usize].into()),
            HoleKind::SectionLength | HoleKind::SectionEnd | HoleKind::Filler => None,
        }
    }
}

impl Draft {
    /// An empty draft with room for `count` usual ops.
    pub(super) fn for_ops(count: usize) -> Self {
        const BYTES_PER_OP: usize = 8;
        // For its name, its location, its attributes and its result's type.
        const HOLES_PER_OP: usize = 4;
        Self {
            bytes: Vec::with_capacity(BYTES_PER_OP * count),
            holes: Vec::with_capacity(HOLES_PER_OP * count),
            gap_start: 0,
        }
    }

    /// Leaves a hole for the index of the entry or op name `id`.
    #[inline]
    pub(super) fn hole(&mut self, kind: HoleKind, id: u32) {
        let mut gap = self.bytes.len() - self.gap_start;
        while gap > u16::MAX.into() {
            self.holes.push(Hole { gap: u16::MAX, kind: HoleKind::Filler, id: 0 });
            gap -= usize::from(u16::MAX);
        }
        self.holes.push(Hole { gap: gap as u16, kind, id });
        self.gap_start = self.bytes.len();
    }

    /// Starts a section, which lasts up to the matching [`end_section`](Self::end_section).
    pub(super) fn begin_section(&mut self, id: u8) {
        self.bytes.push(id);
        self.hole(HoleKind::SectionLength, 0);
    }

    pub(super) fn end_section(&mut self) {
        self.hole(HoleKind::SectionEnd, 0);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.holes.is_empty()
    }

    /// Ends a part that can be [filled](Self::fill_between) alone.
    pub(super) fn mark(&mut self) -> Mark {
        self.gap_start = self.bytes.len();
        self.end()
    }

    fn end(&self) -> Mark {
        Mark { bytes: self.bytes.len(), holes: self.holes.len() }
    }

    /// Drops what follows `mark`.
    pub(super) fn truncate(&mut self, mark: Mark) {
        self.bytes.truncate(mark.bytes);
        self.holes.truncate(mark.holes);
        self.gap_start = mark.bytes;
    }

    /// Appends the bytes of a draft that has no marks, with their holes filled.
    pub(super) fn fill(&self, indices: &Indices, out: &mut Vec<u8>) {
        self.fill_between(Mark::default(), self.end(), indices, out);
    }

    /// Appends the part between two consecutive marks, with its holes filled.
    pub(super) fn fill_between(
        &self,
        start: Mark,
        end: Mark,
        indices: &Indices,
        out: &mut Vec<u8>,
    ) {
        let holes = &self.holes[start.holes..end.holes];
        let mut lengths = section_lengths(holes, indices).into_iter();
        let mut rest = &self.bytes[start.bytes..end.bytes];
        for &hole in holes {
            let gap = usize::from(hole.gap);
            match rest.first_chunk::<SHORT_GAP>() {
                // Copying a fixed number of bytes is faster than copying the right number.
                Some(chunk) if gap <= SHORT_GAP => {
                    out.extend_from_slice(chunk);
                    out.truncate(out.len() - SHORT_GAP + gap);
                }
                _ => out.extend_from_slice(&rest[..gap]),
            }
            rest = &rest[gap..];
            if let Some(number) = indices.number_for(hole) {
                out.number(number);
            } else if hole.kind == HoleKind::SectionLength {
                out.number(lengths.next().expect("each section has a length"));
            }
        }
        out.extend_from_slice(rest);
    }
}

/// The length of each section once its holes are filled, in the order in which they start.
fn section_lengths(holes: &[Hole], indices: &Indices) -> Vec<u64> {
    let mut lengths = Vec::new();
    // For each section that has not ended: its position in `lengths`, and where it starts.
    let mut open = Vec::new();
    let mut offset = 0;
    for &hole in holes {
        offset += usize::from(hole.gap);
        if let Some(number) = indices.number_for(hole) {
            offset += number_len(number);
        } else if hole.kind == HoleKind::SectionLength {
            open.push((lengths.len(), offset));
            lengths.push(0);
        } else if hole.kind == HoleKind::SectionEnd {
            let (section, start) = open.pop().expect("a section ends after it starts");
            lengths[section] = (offset - start) as u64;
            offset += number_len(lengths[section]);
        }
    }
    lengths
}
