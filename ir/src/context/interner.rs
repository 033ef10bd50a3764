//! Uniquing: a list that is read without a lock, and an index into it.

use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, PoisonError};

use hashbrown::{DefaultHashBuilder, HashTable};

pub(crate) struct Interner<T> {
    items: boxcar::Vec<T>,
    /// Positions in `items`, each with its hash, so that growing rehashes nothing.
    index: Mutex<HashTable<(u32, u32)>>,
    hasher: DefaultHashBuilder,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), index: Mutex::default(), hasher: Default::default() }
    }
}

/// The table reads both ends of a hash.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<T> Interner<T> {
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

    /// The position of the item that `is_key` accepts.
    pub(crate) fn find(&self, key: impl Hash, is_key: impl Fn(&T) -> bool) -> Option<u32> {
        let hash = self.hasher.hash_one(key) as u32;
        let index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        self.probe(&index, hash, is_key)
    }

    /// Like `find`, but offers the next position to `make` if there is no such item.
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
        let position = self.items.push(make(index.len())?) as u32;
        index.insert_unique(widen(hash), (hash, position), |&(hash, _)| widen(hash));
        Some(position)
    }

    pub(crate) fn intern(
        &self,
        key: impl Hash,
        is_key: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> u32 {
        self.try_intern(key, is_key, |position| (position < (1 << 31) - 1).then(make))
            .expect("a `Context` holds at most 2^31 items of a kind")
    }

    fn probe(
        &self,
        index: &HashTable<(u32, u32)>,
        hash: u32,
        is_key: impl Fn(&T) -> bool,
    ) -> Option<u32> {
        let found = index.find(widen(hash), |&(other, at)| other == hash && is_key(self.get(at)));
        found.map(|&(_, position)| position)
    }
}
