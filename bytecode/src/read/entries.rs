//! The table of *entries*: the attributes and locations of a file, followed by its types.
//!
//! Most ops have a location of their own, so the table is about as long as the program. To keep
//! opening a file quick, it is unpacked one page at a time, when an entry of the page is needed.

use regionir::{Attr, Loc, Type};

use super::cursor::Cursor;
use super::error::Result;

const PAGE_LEN: usize = 64;

/// What an entry stands for.
#[derive(Clone, Copy)]
pub(super) enum Decoded {
    Attr(Attr),
    Loc(Loc),
    Type(Type),
}

#[derive(Clone, Copy)]
pub(super) enum State {
    Unread,
    /// The entry is being decoded, so a reference to it closes a cycle.
    Reading,
    Read(Decoded),
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    start: usize,
    pub(super) end: usize,
    pub(super) state: State,
    /// How deep the entry nests, once it is read.
    pub(super) depth: u32,
    /// The position of its dialect in the file, and in the lowest bit whether the dialect encoded it.
    source: u32,
}

impl Entry {
    pub(super) fn dialect(self) -> usize {
        (self.source >> 1) as usize
    }

    /// Whether the entry is stored as text.
    pub(super) fn is_text(self) -> bool {
        self.source & 1 == 0
    }
}

/// A position in the list of sizes. That list is a run of groups, each of one dialect.
#[derive(Clone, Copy)]
struct Scan<'a> {
    sizes: Cursor<'a>,
    data: Cursor<'a>,
    dialect: u32,
    left_in_group: usize,
}

impl Scan<'_> {
    /// Calls `visit` on each of the next `count` entries.
    #[inline(always)]
    fn advance(
        &mut self,
        count: usize,
        dialect_count: usize,
        mut visit: impl FnMut(Entry),
    ) -> Result<()> {
        for _ in 0..count {
            while self.left_in_group == 0 {
                // The source of an entry has 31 bits for this.
                let limit = dialect_count.min(i32::MAX as usize);
                self.dialect = self.sizes.index(limit, "dialect")? as u32;
                self.left_in_group = self.sizes.count()?;
            }
            self.left_in_group -= 1;
            let (size, is_encoded) = self.sizes.flagged_number()?;
            let start = self.data.split(size)?.offset();
            let source = self.dialect << 1 | u32::from(is_encoded);
            visit(Entry { start, end: self.data.offset(), state: State::Unread, depth: 0, source });
        }
        Ok(())
    }
}

struct Page<'a> {
    start: Scan<'a>,
    /// It is empty until the page is unpacked.
    entries: Box<[Entry]>,
}

pub(super) struct Entries<'a> {
    pub(super) attr_count: usize,
    pub(super) type_count: usize,
    dialect_count: usize,
    data: Cursor<'a>,
    pages: Vec<Page<'a>>,
    /// The bytes of the entry that holds the [notes](crate::format::note).
    pub(super) notes: Option<Cursor<'a>>,
}

impl<'a> Entries<'a> {
    /// Checks the sizes of all entries. `notes_dialect` is the position of the notes' dialect.
    pub(super) fn read(
        mut sizes: Cursor<'a>,
        data: Cursor<'a>,
        dialect_count: usize,
        notes_dialect: Option<usize>,
    ) -> Result<Self> {
        let attr_count = sizes.count()?;
        let type_count = sizes.count()?;
        let mut scan = Scan { sizes, data, dialect: 0, left_in_group: 0 };
        let mut pages = Vec::new();
        let mut notes = None;
        let total = attr_count + type_count;
        for first in (0..total).step_by(PAGE_LEN) {
            pages.push(Page { start: scan, entries: Box::default() });
            scan.advance(PAGE_LEN.min(total - first), dialect_count, |entry| {
                if Some(entry.dialect()) == notes_dialect {
                    notes = Some(data.between(entry.start, entry.end));
                }
            })?;
        }
        scan.sizes.finish("the sizes of the attributes and types")?;
        Ok(Self { attr_count, type_count, dialect_count, data, pages, notes })
    }

    /// The entry at `position`, which must exist.
    #[inline]
    pub(super) fn at(&mut self, position: usize) -> Result<&mut Entry> {
        let page = position / PAGE_LEN;
        if self.pages[page].entries.is_empty() {
            self.unpack(page)?;
        }
        Ok(&mut self.pages[page].entries[position % PAGE_LEN])
    }

    #[inline(never)]
    fn unpack(&mut self, page: usize) -> Result<()> {
        let len = PAGE_LEN.min(self.attr_count + self.type_count - page * PAGE_LEN);
        let mut scan = self.pages[page].start;
        let mut entries = Vec::with_capacity(len);
        scan.advance(len, self.dialect_count, |entry| entries.push(entry))?;
        self.pages[page].entries = entries.into();
        Ok(())
    }

    /// The bytes from the start of `entry` to the end of all entries.
    #[inline]
    pub(super) fn bytes_from(&self, entry: Entry) -> Cursor<'a> {
        self.data.between(entry.start, self.data.offset() + self.data.rest().len())
    }

    /// The bytes of `entry`.
    #[inline]
    pub(super) fn bytes(&self, entry: Entry) -> Cursor<'a> {
        self.data.between(entry.start, entry.end)
    }
}
