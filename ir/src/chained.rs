//! The hash table behind [`HandleMap`](crate::HandleMap) and [`HandleSet`](crate::HandleSet).
//!
//! Handles are mostly looked up in the order in which they were made. So neighbouring handles go to
//! neighbouring buckets, and in a table that outgrows the cache a run of them costs one miss. That
//! would crowd a table that probes, which is why this one chains its entries.

use std::hash::{Hash, Hasher};

/// Keeps the distances within each run of numbers, and scatters the runs.
#[derive(Default)]
struct NearHasher {
    run: u64,
    offset: u64,
}

const RUN: u64 = 32;

impl Hasher for NearHasher {
    #[inline]
    fn write_u64(&mut self, number: u64) {
        let product =
            u128::from(self.run ^ (number / RUN) ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        self.run = product as u64 ^ (product >> 64) as u64;
        self.offset = self.offset.wrapping_mul(RUN / 2 + 3).wrapping_add(number % RUN);
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(u64::from(byte) * RUN));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.run.wrapping_add(self.offset)
    }
}

#[inline]
fn hash(key: impl Hash) -> usize {
    let mut hasher = NearHasher::default();
    key.hash(&mut hasher);
    hasher.finish() as usize
}

const END: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct Entry<K, V> {
    pub(crate) key: K,
    pub(crate) value: V,
    /// The next entry of its bucket.
    next: u32,
}

/// Entries in a list, each linked into the chain of its bucket.
#[derive(Clone)]
pub(crate) struct ChainedTable<K, V> {
    pub(crate) entries: Vec<Entry<K, V>>,
    /// The first entry of each bucket. There are none, or a power of two above the entries.
    heads: Vec<u32>,
}

impl<K, V> Default for ChainedTable<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), heads: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V> ChainedTable<K, V> {
    #[inline]
    fn bucket(&self, hash: usize) -> usize {
        hash & self.heads.len().wrapping_sub(1)
    }

    #[inline]
    fn find_hashed(&self, hash: usize, key: K) -> Option<usize> {
        let mut index = *self.heads.get(self.bucket(hash))? as usize;
        loop {
            let entry = self.entries.get(index)?;
            if entry.key == key {
                return Some(index);
            }
            index = entry.next as usize;
        }
    }

    #[inline]
    pub(crate) fn find(&self, key: K) -> Option<usize> {
        self.find_hashed(hash(key), key)
    }

    /// The position of `key`, which is added at the end if it is new.
    #[inline]
    pub(crate) fn find_or_push(&mut self, key: K, make: impl FnOnce() -> V) -> usize {
        let hash = hash(key);
        if let Some(index) = self.find_hashed(hash, key) {
            return index;
        }
        let index = self.entries.len();
        let value = make();
        self.reserve(1);
        let bucket = self.bucket(hash);
        let next = std::mem::replace(&mut self.heads[bucket], index as u32);
        self.entries.push(Entry { key, value, next });
        index
    }

    #[inline]
    pub(crate) fn reserve(&mut self, more: usize) {
        if 2 * (self.entries.len() + more) > self.heads.len() {
            self.grow(self.entries.len() + more);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        assert!(len < END as usize, "a table holds under 2^32 entries");
        // Small tables are many, and skip every second size.
        let room = len.next_power_of_two();
        let room = if room <= 8 { 8 } else { room.max((2 * room).min(32)) };
        self.entries.reserve_exact(room - self.entries.len());
        self.heads = vec![END; 2 * room];
        self.link_all();
    }

    fn link_all(&mut self) {
        let mask = self.heads.len().wrapping_sub(1);
        for (index, entry) in (0..).zip(&mut self.entries) {
            entry.next = std::mem::replace(&mut self.heads[hash(entry.key) & mask], index);
        }
    }

    /// Makes the link that leads to the entry `index` lead to `target` instead.
    #[inline]
    fn redirect(&mut self, index: usize, target: u32) {
        let bucket = self.bucket(hash(self.entries[index].key));
        let mut at = self.heads[bucket] as usize;
        if at == index {
            return self.heads[bucket] = target;
        }
        while self.entries[at].next as usize != index {
            at = self.entries[at].next as usize;
        }
        self.entries[at].next = target;
    }

    /// Removes the entry `index`, by moving the last into its place.
    #[inline]
    pub(crate) fn swap_remove(&mut self, index: usize) -> Entry<K, V> {
        self.redirect(index, self.entries[index].next);
        let last = self.entries.len() - 1;
        if index != last {
            self.redirect(last, index as u32);
        }
        self.entries.swap_remove(index)
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(K, &mut V) -> bool) {
        // The table stays sound, if empty, should `keep` panic.
        self.unlink_all();
        let mut entries = std::mem::take(&mut self.entries);
        entries.retain_mut(|entry| keep(entry.key, &mut entry.value));
        self.entries = entries;
        self.link_all();
    }

    pub(crate) fn clear(&mut self) {
        self.unlink_all();
        self.entries.clear();
    }

    /// It costs the entries, however large the table once was.
    fn unlink_all(&mut self) {
        let mask = self.heads.len().wrapping_sub(1);
        if mask / 16 < self.entries.len() {
            self.heads.fill(END);
        } else {
            self.entries.iter().for_each(|entry| self.heads[hash(entry.key) & mask] = END);
        }
    }
}
