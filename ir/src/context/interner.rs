//! Uniquing: a list that is read without a lock, and an index into it.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::{DefaultHashBuilder, HashTable};

/// Positions, plus one, must leave the top bit of a handle clear.
const MAX_ITEMS: usize = (1 << 31) - 1;

/// A list of unique items that only grows, and that threads can share.
pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,

    index: Mutex<HashTable<Indexed>>,
    hasher: DefaultHashBuilder,
}

/// An entry of the index. It keeps its hash, so that growing the index rehashes nothing.
struct Indexed {
    hash: u32,
    position: u32,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), index: Mutex::default(), hasher: Default::default() }
    }
}

/// The room that a `boxcar::Vec` of `len` items has, which it does not report. Its buckets double
/// in size, and the next one is allocated when the last is seven eighths full.
fn list_capacity(len: usize) -> usize {
    const FIRST_BUCKET: usize = 32;
    if len == 0 {
        return 0;
    }
    let last_position = len - 1 + FIRST_BUCKET;
    let last_bucket = 1 << last_position.ilog2();
    let has_next_bucket = last_position >= 2 * last_bucket - last_bucket / 8;
    let largest_bucket = if has_next_bucket { 2 * last_bucket } else { last_bucket };
    2 * largest_bucket - FIRST_BUCKET
}

/// Repeats `hash` in both halves, since the table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
    /// The item at `position`. If there is none, the position came from a foreign handle.
    #[inline]
    pub(crate) fn get(&self, position: u32) -> &T {
        match self.items.get(position as usize) {
            Some(item) => item,
            None => super::handle::foreign(),
        }
    }

    #[inline]
    pub(crate) fn contains(&self, position: u32) -> bool {
        (position as usize) < self.items.count()
    }

    /// The heap memory of the list and the index, without what the items point to.
    pub(crate) fn allocated_bytes(&self) -> usize {
        let index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        index.allocation_size() + list_capacity(index.len()) * size_of::<(T, bool)>()
    }

    /// The position of the item that `is_key` accepts. `key` is only hashed.
    pub(crate) fn find(&self, key: impl Hash, is_key: impl Fn(&T) -> bool) -> Option<u32> {
        let hash = self.hasher.hash_one(key) as u32;
        let index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        self.probe(&index, hash, is_key)
    }

    /// Like `find`, but if there is no such item, adds `make(next_position)`. Returns `None` if
    /// `make` does.
    pub(crate) fn try_intern(
        &self,
        key: impl Hash,
        is_key: impl Fn(&T) -> bool,
        make: impl FnOnce(usize) -> Option<T>,
    ) -> Option<u32> {
        let hash = self.hasher.hash_one(key) as u32;
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(position) = self.probe(&index, hash, is_key) {
            return Some(position);
        }

        let item = make(index.len())?;
        let position = self.items.push(item) as u32;
        index.insert_unique(widen(hash), Indexed { hash, position }, |entry| widen(entry.hash));
        Some(position)
    }

    /// Like `find`, but if there is no such item, adds the result of `make`.
    pub(crate) fn intern(
        &self,
        key: impl Hash,
        is_key: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32 {
        self.try_intern(key, is_key, |position| (position < MAX_ITEMS).then(make))
            .expect("a `Context` holds at most 2^31 items of a kind")
    }

    fn probe(
        &self,
        index: &HashTable<Indexed>,
        hash: u32,
        is_key: impl Fn(&T) -> bool,
    ) -> Option<u32> {
        let is_match = |entry: &Indexed| entry.hash == hash && is_key(self.get(entry.position));
        index.find(widen(hash), is_match).map(|entry| entry.position)
    }
}
