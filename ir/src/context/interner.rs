//! Uniquing: a list that is read without a lock, and an index into it.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::{DefaultHashBuilder, HashTable};

/// Positions, plus one, must leave the top bit of a handle clear.
const MAX_ITEMS: usize = (1 << 31) - 1;

/// The index has this many parts, each with its own lock, so that threads seldom wait for each other.
const SHARDS: usize = 16;

/// A list of unique items that only grows, and that threads can share.
pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// The number of items, with those that threads are just adding.
    count: AtomicUsize,
    index: [Shard; SHARDS],
    hasher: DefaultHashBuilder,
}

/// Each has a cache line of its own.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<Indexed>>);

impl Shard {
    fn lock(&self) -> MutexGuard<'_, HashTable<Indexed>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An entry of the index. It keeps its hash, so that growing the index rehashes nothing.
struct Indexed {
    hash: u32,
    position: u32,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            items: boxcar::Vec::new(),
            count: AtomicUsize::new(0),
            index: Default::default(),
            hasher: Default::default(),
        }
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
        (position as usize) < self.count.load(Ordering::Relaxed)
    }

    /// The heap memory of the list and the index, without what the items point to.
    pub(crate) fn allocated_bytes(&self) -> usize {
        let index: usize = self.index.iter().map(|shard| shard.lock().allocation_size()).sum();
        index + list_capacity(self.items.count()) * size_of::<(T, bool)>()
    }

    /// The locked shard of `key`, and the hash of `key` within it.
    fn shard(&self, key: impl Hash) -> (MutexGuard<'_, HashTable<Indexed>>, u32) {
        let hash = self.hasher.hash_one(key);
        (self.index[(hash >> u32::BITS) as usize % SHARDS].lock(), hash as u32)
    }

    /// The position of the item that `is_key` accepts. `key` is only hashed.
    pub(crate) fn find(&self, key: impl Hash, is_key: impl Fn(&T) -> bool) -> Option<u32> {
        let (index, hash) = self.shard(key);
        self.probe(&index, hash, is_key)
    }

    /// Like `find`, but if there is no such item, adds the result of `make`. Returns `None` if there
    /// are already `limit` items.
    pub(crate) fn try_intern(
        &self,
        key: impl Hash,
        is_key: impl Fn(&T) -> bool,
        limit: usize,
        make: impl FnOnce() -> T,
    ) -> Option<u32> {
        let (mut index, hash) = self.shard(key);
        if let Some(position) = self.probe(&index, hash, is_key) {
            return Some(position);
        }

        let one_more = |count| (count < limit).then_some(count + 1);
        self.count.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
        let position = self.items.push(make()) as u32;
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
        self.try_intern(key, is_key, MAX_ITEMS, make)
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
