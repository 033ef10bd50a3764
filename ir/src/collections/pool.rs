//! Many short lists in one allocation.

use std::ops::{Index, IndexMut, Range};

/// A list in a [`Pool`]. Its length also says how much room it has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct List {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl List {
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// Holds lists end to end.
///
/// A list of up to four items takes exactly its length, a longer one the next power of two, so
/// pushing is amortized O(1). A freed list is reused by the next one of its size class. Nothing
/// catches the use of a list after it is freed, so each has just one owner.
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

/// Enough for a list of 2^32 items.
const CLASSES: usize = 35;

/// The size class of a list, and the room that it has.
#[inline]
fn class(len: usize) -> (usize, usize) {
    if len <= 4 {
        (len, len)
    } else {
        (len.next_power_of_two().ilog2() as usize + 2, len.next_power_of_two())
    }
}

#[inline]
pub(crate) fn same_class(a: usize, b: usize) -> bool {
    class(a) == class(b)
}

impl<T: Copy> Pool<T> {
    /// Makes room for a list. What is in it at first is unspecified.
    #[inline]
    pub(crate) fn allocate(&mut self, len: usize, filler: T) -> List {
        let (class, room) = class(len);
        let start = match self.free[class].pop() {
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

    #[inline]
    pub(crate) fn store(&mut self, items: &[T]) -> List {
        let Some(&first) = items.first() else { return List::default() };
        let list = self.allocate(items.len(), first);
        self[list].copy_from_slice(items);
        list
    }

    #[inline]
    pub(crate) fn release(&mut self, list: List) {
        if list.len > 0 {
            self.free[class(list.len as usize).0].push(list.start);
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

    pub(crate) fn push(&mut self, list: List, item: T) -> List {
        let grown = self.resize(list, list.len as usize + 1, item);
        self.items[grown.range().end - 1] = item;
        grown
    }

    pub(crate) fn insert(&mut self, list: List, index: usize, items: &[T]) -> List {
        let Some(&first) = items.first() else { return list };
        let grown = self.resize(list, list.len as usize + items.len(), first);
        self[grown].copy_within(index..list.len as usize, index + items.len());
        self[grown][index..index + items.len()].copy_from_slice(items);
        grown
    }

    /// Drops the items whose flag is set.
    pub(crate) fn remove(&mut self, list: List, doomed: &[bool]) -> List {
        let Some(&first) = self[list].first() else { return list };
        let mut len = 0;
        for index in (0..list.len as usize).filter(|&index| !doomed[index]) {
            self[list][len] = self[list][index];
            len += 1;
        }
        self.resize(list, len, first)
    }

    /// Whether the lists in use and the free ones tile the pool exactly.
    pub(crate) fn is_tiled_by(&self, lists: impl Iterator<Item = List>) -> bool {
        let room_of_class = |class: usize| if class <= 4 { class } else { 1 << (class - 2) };
        let used =
            lists.filter(|list| list.len > 0).map(|list| (list.start, class(list.len as usize).1));
        let free = self.free.iter().enumerate().flat_map(|(class, starts)| {
            starts.iter().map(move |&start| (start, room_of_class(class)))
        });
        let mut tiles: Vec<_> = used.chain(free).collect();
        tiles.sort_unstable();
        let end = tiles
            .iter()
            .try_fold(0, |end, &(start, room)| (start as usize == end).then_some(end + room));
        end == Some(self.items.len())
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
