//! The order of LLVM's hash tables, which shows in the output of some of TensorFlow's passes.
//!
//! The order has no meaning. A pass first decides what to do, and only then puts the results into
//! this order, so that its output can be compared with TensorFlow's.
//!
//! Both tables probe linearly, and reinsert in the order of the old slots when they grow.

use xxhash_rust::xxh3::xxh3_64;

/// The distinct `keys`, in the order of a small `DenseMap` that got them one by one.
pub(crate) fn integers(keys: impl IntoIterator<Item = usize>) -> Vec<usize> {
    const INLINE_SIZE: usize = 4;
    const MIN_GROWN_SIZE: usize = 64;
    const HASH_FACTOR: u64 = 37;
    let mut table = Table::new(INLINE_SIZE);
    for key in keys {
        let hash = (key as u64).wrapping_mul(HASH_FACTOR);
        if table.contains(hash, |&other| other == key) {
            continue;
        }
        // This table grows before an insertion that would fill three quarters of it.
        if (table.count + 1) * 4 >= table.slots.len() * 3 {
            table.resize((table.slots.len() * 2).max(MIN_GROWN_SIZE));
        }
        table.insert(hash, key);
    }
    table.into_keys()
}

/// The distinct `keys`, in the order of a `StringMap` that got them one by one.
pub(crate) fn strings<T: AsRef<[u8]>>(keys: impl IntoIterator<Item = T>) -> Vec<T> {
    const INITIAL_SIZE: usize = 16;
    let mut table = Table::<T>::new(INITIAL_SIZE);
    for key in keys {
        let hash = xxh3_64(key.as_ref());
        if table.contains(hash, |other| other.as_ref() == key.as_ref()) {
            continue;
        }
        table.insert(hash, key);
        // This table grows after an insertion that fills more than three quarters of it.
        if table.count * 4 > table.slots.len() * 3 {
            table.resize(table.slots.len() * 2);
        }
    }
    table.into_keys()
}

struct Table<T> {
    /// Each key with its hash. The length is a power of two, and some slot is always free.
    slots: Vec<Option<(u64, T)>>,
    count: usize,
}

impl<T> Table<T> {
    fn new(size: usize) -> Self {
        Self { slots: (0..size).map(|_| None).collect(), count: 0 }
    }

    /// The slot of the key that `is_key` accepts, or else the free one where it would go.
    fn find(&self, hash: u64, is_key: impl Fn(&T) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while self.slots[slot].as_ref().is_some_and(|(_, key)| !is_key(key)) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn contains(&self, hash: u64, is_key: impl Fn(&T) -> bool) -> bool {
        self.slots[self.find(hash, is_key)].is_some()
    }

    fn insert(&mut self, hash: u64, key: T) {
        let slot = self.find(hash, |_| false);
        self.slots[slot] = Some((hash, key));
        self.count += 1;
    }

    fn resize(&mut self, size: usize) {
        let old = std::mem::replace(self, Self::new(size));
        for (hash, key) in old.slots.into_iter().flatten() {
            self.insert(hash, key);
        }
    }

    fn into_keys(self) -> Vec<T> {
        self.slots.into_iter().flatten().map(|(_, key)| key).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_follow_the_size_of_the_table() {
        assert_eq!(integers([3, 4, 3]), [4, 3]);
        assert_eq!(integers([7, 3]), [3, 7]);
        assert_eq!(integers(0..8), [0, 7, 2, 4, 6, 1, 3, 5]);
        assert_eq!(integers(0..47)[..3], [0, 45, 26]);
        assert_eq!(integers(0..48)[..3], [0, 45, 7]);
    }

    #[test]
    fn strings_follow_their_hashes() {
        assert_eq!(strings(["a", "b", "c", "d", "e", "f", "a"]), ["b", "e", "d", "c", "f", "a"]);
        assert_eq!(strings((0..100).map(|number| (number % 50).to_string())).len(), 50);
    }
}
