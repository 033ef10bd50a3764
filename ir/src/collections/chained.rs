//! The hash table behind [`HandleSet`](crate::HandleSet), and the keys of a
//! [`HandleMap`](crate::HandleMap).
//!
//! The table holds no values, and its methods are not inlined, so it is compiled only once for each
//! type of key.
//!
//! The entries are a list, in the order of their insertion. Each *bucket* has the position of one
//! entry, and each entry has the position of the next entry of its bucket.
//!
//! The hasher sends neighbouring handles to neighbouring buckets. That would cause clustering with
//! open addressing, so this table chains its entries. `indexmap` in its place, with the same kind
//! of hasher, made passes over SQLite 10% to 30% slower.

use std::hash::Hash;

use super::hasher::RunHashing;

/// Ends the chain of a bucket. No entry has this position.
const END: u32 = u32::MAX;
/// There are at least this many buckets for each entry.
const BUCKETS_PER_ENTRY: usize = 2;
/// Most tables are small. They use only these two capacities, so that they seldom grow.
const SMALL_CAPACITIES: [usize; 2] = [8, 32];
/// With more buckets than this for each entry, emptying just the used buckets is faster.
const SPARSE_BUCKETS_PER_ENTRY: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Entry<K> {
    pub(super) key: K,
    /// The next entry of the same bucket.
    next: u32,
}

#[derive(Clone)]
pub(super) struct ChainedTable<K> {
    pub(super) entries: Vec<Entry<K>>,
    /// The first entry of each bucket. The number of buckets is zero or a power of two.
    buckets: Vec<u32>,
    hashing: RunHashing,
}

impl<K> Default for ChainedTable<K> {
    #[inline(never)]
    fn default() -> Self {
        Self { entries: Vec::new(), buckets: Vec::new(), hashing: RunHashing::default() }
    }
}

impl<K: Copy + Eq + Hash> ChainedTable<K> {
    /// The bucket of a hash. While there are no buckets, it is out of range.
    fn bucket_of_hash(&self, hash: usize) -> usize {
        hash & self.buckets.len().wrapping_sub(1)
    }

    fn bucket_of_entry(&self, index: usize) -> usize {
        self.bucket_of_hash(self.hashing.hash(self.entries[index].key))
    }

    /// The position of `key`.
    #[inline(never)]
    pub(super) fn find(&self, key: K) -> Option<usize> {
        self.find_hashed(self.hashing.hash(key), key)
    }

    fn find_hashed(&self, hash: usize, key: K) -> Option<usize> {
        let mut index = *self.buckets.get(self.bucket_of_hash(hash))? as usize;
        while let Some(entry) = self.entries.get(index) {
            if entry.key == key {
                return Some(index);
            }
            index = entry.next as usize;
        }
        None
    }

    /// The position of `key`. If `key` is new, it is appended.
    #[inline(never)]
    pub(super) fn find_or_push(&mut self, key: K) -> usize {
        let hash = self.hashing.hash(key);
        match self.find_hashed(hash, key) {
            Some(index) => index,
            None => self.push(hash, key),
        }
    }

    /// Adds an entry for a new key, and returns its position.
    fn push(&mut self, hash: usize, key: K) -> usize {
        self.reserve(1);
        let index = self.entries.len();
        let bucket = self.bucket_of_hash(hash);
        self.entries.push(Entry { key, next: self.buckets[bucket] });
        self.buckets[bucket] = index as u32;
        index
    }

    /// Makes room for `more` entries.
    pub(super) fn reserve(&mut self, more: usize) {
        let len = self.entries.len().saturating_add(more);
        if len > self.buckets.len() / BUCKETS_PER_ENTRY {
            self.grow(len);
        }
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, len: usize) {
        assert!(len < END as usize, "a table holds under 2^32 entries");
        let small = SMALL_CAPACITIES.into_iter().find(|&capacity| len <= capacity);
        let capacity = small.unwrap_or(len.next_power_of_two());
        self.entries.reserve_exact(capacity - self.entries.len());
        self.buckets = vec![END; BUCKETS_PER_ENTRY * capacity];
        self.link_all();
    }

    /// Puts each entry into its bucket. All buckets must be empty.
    fn link_all(&mut self) {
        for index in 0..self.entries.len() {
            let bucket = self.bucket_of_entry(index);
            self.entries[index].next = self.buckets[bucket];
            self.buckets[bucket] = index as u32;
        }
    }

    /// Empties all buckets. O(entries), however large the table once was.
    fn unlink_all(&mut self) {
        if self.buckets.len() <= SPARSE_BUCKETS_PER_ENTRY * self.entries.len() {
            self.buckets.fill(END);
            return;
        }
        for index in 0..self.entries.len() {
            let bucket = self.bucket_of_entry(index);
            self.buckets[bucket] = END;
        }
    }

    /// Makes the link that leads to the entry at `index` lead to `target` instead.
    fn redirect(&mut self, index: usize, target: u32) {
        let bucket = self.bucket_of_entry(index);
        let mut previous = self.buckets[bucket] as usize;
        if previous == index {
            self.buckets[bucket] = target;
            return;
        }
        while self.entries[previous].next as usize != index {
            previous = self.entries[previous].next as usize;
        }
        self.entries[previous].next = target;
    }

    /// Removes the entry at `index`, by moving the last entry into its place.
    #[inline(never)]
    pub(super) fn swap_remove(&mut self, index: usize) -> K {
        self.redirect(index, self.entries[index].next);
        let last = self.entries.len() - 1;
        if index != last {
            self.redirect(last, index as u32);
        }
        self.entries.swap_remove(index).key
    }

    #[inline(never)]
    pub(super) fn clear(&mut self) {
        self.unlink_all();
        self.entries.clear();
    }
}
