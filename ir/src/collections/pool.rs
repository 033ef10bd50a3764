//! Many short lists in one allocation.

use std::ops::{Index, IndexMut, Range};

/// A list in a [`Pool`]. Its length also says how much room it has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl List {
    /// The positions of its items in the pool.
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// Holds lists end to end.
///
/// A list of up to four items takes exactly its length, a longer one the next power of two, so
/// pushing is amortized O(1). A freed list is reused by the next one of its size class. Nothing
/// catches the use of a freed list, so each list has just one owner.
#[derive(Clone)]
pub(crate) struct Pool<T> {
    pub(crate) items: Vec<T>,
    /// The starts of freed lists, by size class.
    free: Box<[Vec<u32>; CLASSES]>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Box::new([const { Vec::new() }; CLASSES]) }
    }
}

/// A list of up to this many items takes exactly its length.
const MAX_EXACT_LEN: usize = 4;
/// Above [`MAX_EXACT_LEN`], the class of a capacity is its logarithm plus this.
const CLASS_OFFSET: usize = 2;
/// Enough size classes for a list of 2^32 items.
const CLASSES: usize = 32 + CLASS_OFFSET + 1;

/// The number of items that a list of `len` items has room for.
#[inline]
fn capacity(len: usize) -> usize {
    if len <= MAX_EXACT_LEN { len } else { len.next_power_of_two() }
}

/// Numbers the capacities from zero: lists of one size class can take each other's place.
#[inline]
fn size_class(len: usize) -> usize {
    if len <= MAX_EXACT_LEN { len } else { capacity(len).ilog2() as usize + CLASS_OFFSET }
}

fn capacity_of_class(class: usize) -> usize {
    if class <= MAX_EXACT_LEN { class } else { 1 << (class - CLASS_OFFSET) }
}

/// Whether a list can change between these two lengths without moving.
#[inline]
pub(crate) fn same_class(old_len: usize, new_len: usize) -> bool {
    capacity(old_len) == capacity(new_len)
}

impl<T: Copy> Pool<T> {
    /// Makes room for a list. Its initial contents are unspecified.
    #[inline]
    pub(crate) fn allocate(&mut self, len: usize, filler: T) -> List {
        let room = capacity(len);
        let start = match self.free[size_class(len)].pop() {
            Some(start) => start,
            None if len == 0 => 0,
            None => {
                let start = self.items.len();
                assert!(start + room < u32::MAX as usize, "an `Ir` holds under 2^32 list items");
                self.items.resize(start + room, filler);
                start as u32
            }
        };
        List { start, len: len as u32 }
    }

    /// A new list with a copy of `items`.
    #[inline]
    pub(crate) fn store(&mut self, items: &[T]) -> List {
        let Some(&first) = items.first() else { return List::default() };
        let list = self.allocate(items.len(), first);
        self[list].copy_from_slice(items);
        list
    }

    /// Frees `list` for reuse.
    #[inline]
    pub(crate) fn release(&mut self, list: List) {
        if list.len > 0 {
            self.free[size_class(list.len as usize)].push(list.start);
        }
    }

    /// Changes the length of `list`, keeping its first items.
    fn resize(&mut self, list: List, len: usize, filler: T) -> List {
        if same_class(list.len as usize, len) {
            return List { len: len as u32, ..list };
        }
        let resized = self.allocate(len, filler);
        let kept = List { len: list.len.min(resized.len), ..list };
        if kept.len > 0 {
            self.items.copy_within(kept.range(), resized.start as usize);
        }
        self.release(list);
        resized
    }

    /// Appends `item`, and returns the list, which may have moved.
    pub(crate) fn push(&mut self, list: List, item: T) -> List {
        let grown = self.resize(list, list.len as usize + 1, item);
        self.items[grown.range().end - 1] = item;
        grown
    }

    /// Inserts `items` at `index`, and returns the list, which may have moved.
    pub(crate) fn insert(&mut self, list: List, index: usize, items: &[T]) -> List {
        let Some(&first) = items.first() else { return list };
        let grown = self.resize(list, list.len as usize + items.len(), first);
        self[grown].copy_within(index..list.len as usize, index + items.len());
        self[grown][index..index + items.len()].copy_from_slice(items);
        grown
    }

    /// Drops the items whose flag is set.
    pub(crate) fn remove(&mut self, list: List, is_removed: &[bool]) -> List {
        let Some(&first) = self[list].first() else { return list };
        let mut len = 0;
        for index in (0..list.len as usize).filter(|&index| !is_removed[index]) {
            self[list][len] = self[list][index];
            len += 1;
        }
        self.resize(list, len, first)
    }

    /// Whether the lists in use and the free ones tile the pool exactly.
    pub(crate) fn is_tiled_by(&self, lists: impl Iterator<Item = List>) -> bool {
        let used = lists.filter(|list| list.len > 0);
        let mut tiles: Vec<_> =
            used.map(|list| (list.start, capacity(list.len as usize))).collect();
        for (class, starts) in self.free.iter().enumerate() {
            tiles.extend(starts.iter().map(|&start| (start, capacity_of_class(class))));
        }
        tiles.sort_unstable();

        let mut end = 0;
        for (start, room) in tiles {
            if start as usize != end {
                return false;
            }
            end += room;
        }
        end == self.items.len()
    }
}

impl<T> Index<List> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: List) -> &[T] {
        &self.items[list.range()]
    }
}

impl<T> IndexMut<List> for Pool<T> {
    #[inline]
    fn index_mut(&mut self, list: List) -> &mut [T] {
        &mut self.items[list.range()]
    }
}
