//! Many short lists in one allocation.

use std::ops::{Index, Range};

use super::journal::{Journal, Transactional};
use super::sort::sort;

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
    items: Vec<T>,
    /// The starts of freed lists, by size class.
    free: Box<[Vec<u32>; CLASSES]>,
    journal: Journal<Change<T>>,
}

/// A change to a [`Pool`] within a transaction.
#[derive(Clone)]
enum Change<T> {
    Allocated(List),
    /// The item at this position was overwritten, and this is its old value.
    Wrote(u32, T),
    /// The list was released. It is freed only at the commit, since a rollback needs its items.
    Released(List),
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        let free = Box::new([const { Vec::new() }; CLASSES]);
        Self { items: Vec::new(), free, journal: Journal::default() }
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

/// Adds `list`, which is not empty, to the `free` lists of its size class.
#[inline]
fn add_free_list(free: &mut [Vec<u32>; CLASSES], list: List) {
    free[size_class(list.len as usize)].push(list.start);
}

impl<T: Copy> Pool<T> {
    /// All the items, by position, those of freed lists included.
    #[inline]
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    /// The item at `position`, for writing, if the pool reaches that far. See
    /// [`Journal::needs_entry`] for `CHECKED`.
    #[inline]
    pub(crate) fn write<const CHECKED: bool>(&mut self, position: u32) -> Option<&mut T> {
        if self.journal.needs_entry::<CHECKED>() {
            self.save(position);
        }
        self.items.get_mut(position as usize)
    }

    /// Journals the item at `position`, if there is one, as it is about to be overwritten.
    #[cold]
    #[inline(never)]
    fn save(&mut self, position: u32) {
        if let Some(&item) = self.items.get(position as usize) {
            self.journal.push(Change::Wrote(position, item));
        }
    }

    /// The item at `position`, for writing.
    #[inline]
    pub(crate) fn at_mut(&mut self, position: u32) -> &mut T {
        self.write::<true>(position).expect("a list lies within its pool")
    }

    /// The items of `list` from `index` on, for writing.
    fn tail_mut(&mut self, list: List, index: usize) -> &mut [T] {
        let positions = list.start as usize + index..list.range().end;
        if self.journal.is_open() {
            for position in positions.clone() {
                self.save(position as u32);
            }
        }
        &mut self.items[positions]
    }

    /// Makes room for this many more items.
    pub(crate) fn reserve(&mut self, more: usize) {
        self.items.reserve(more);
    }

    /// Makes room for a list. Its initial contents are unspecified.
    #[inline]
    pub(crate) fn allocate(&mut self, len: usize, filler: T) -> List {
        let room = capacity(len);
        let start = match self.free[size_class(len)].pop() {
            Some(start) => start,
            None if len == 0 => return List::default(),
            None => {
                let start = self.items.len();
                assert!(start + room < u32::MAX as usize, "an `Ir` holds under 2^32 list items");
                self.items.resize(start + room, filler);
                start as u32
            }
        };
        let list = List { start, len: len as u32 };
        if self.journal.is_open() {
            self.journal.push(Change::Allocated(list));
        }
        list
    }

    /// A new list with a copy of `items`.
    #[inline]
    pub(crate) fn store(&mut self, items: &[T]) -> List {
        let Some(&first) = items.first() else { return List::default() };
        let list = self.allocate(items.len(), first);
        // A rollback frees the new list, so what it overwrites needs no journal.
        self.items[list.range()].copy_from_slice(items);
        list
    }

    /// Frees `list` for reuse.
    #[inline]
    pub(crate) fn release(&mut self, list: List) {
        self.free_list::<true>(list);
    }

    /// [`release`](Self::release), with `CHECKED` as for [`write`](Self::write).
    #[inline]
    pub(crate) fn free_list<const CHECKED: bool>(&mut self, list: List) {
        if list.len == 0 {
            return;
        }
        if self.journal.needs_entry::<CHECKED>() {
            self.journal.push(Change::Released(list));
        } else {
            add_free_list(&mut self.free, list);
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
        *self.at_mut(grown.start + list.len) = item;
        grown
    }

    /// Inserts `items` at `index`, and returns the list, which may have moved.
    pub(crate) fn insert(&mut self, list: List, index: usize, items: &[T]) -> List {
        let Some(&first) = items.first() else { return list };
        let grown = self.resize(list, list.len as usize + items.len(), first);
        let tail = self.tail_mut(grown, index);
        tail.copy_within(..list.len as usize - index, items.len());
        tail[..items.len()].copy_from_slice(items);
        grown
    }

    /// Drops the items whose flag is set.
    pub(crate) fn remove(&mut self, list: List, is_removed: &[bool]) -> List {
        let Some(&first) = self[list].first() else { return list };
        let items = self.tail_mut(list, 0);
        let mut len = 0;
        for index in (0..items.len()).filter(|&index| !is_removed[index]) {
            items[len] = items[index];
            len += 1;
        }
        self.resize(list, len, first)
    }

    /// Whether the lists in use and the free ones tile the pool exactly.
    pub(crate) fn is_tiled_by(&self, lists: &[List]) -> bool {
        let mut tiles = Vec::new();
        let mut add_list = |list: &List| {
            if list.len > 0 {
                tiles.push((list.start, capacity(list.len as usize)));
            }
        };
        lists.iter().for_each(&mut add_list);
        for change in self.journal.entries() {
            if let Change::Released(list) = change {
                add_list(list);
            }
        }
        for (class, starts) in self.free.iter().enumerate() {
            tiles.extend(starts.iter().map(|&start| (start, capacity_of_class(class))));
        }
        sort(&mut tiles);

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

impl<T> Transactional for Pool<T> {
    fn begin(&mut self) {
        self.journal.begin();
    }

    fn commit(&mut self) {
        self.journal.commit(|change| {
            if let Change::Released(list) = change {
                add_free_list(&mut self.free, list);
            }
        });
    }

    fn roll_back(&mut self) {
        self.journal.roll_back(|change| match change {
            Change::Allocated(list) => add_free_list(&mut self.free, list),
            Change::Wrote(position, item) => self.items[position as usize] = item,
            Change::Released(_) => {}
        });
    }
}
