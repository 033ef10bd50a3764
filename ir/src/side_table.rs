//! Maps and sets keyed by handles.

use std::fmt;
use std::hash::{BuildHasherDefault, Hash, Hasher};
use std::ops::{Index, IndexMut};

use indexmap::{IndexMap, IndexSet};

/// Hashes neighbouring numbers to neighbouring buckets, and scatters each run of them.
///
/// Handles are mostly looked up in the order in which they were made, so in a table that outgrows
/// the cache, a run costs one miss instead of one each.
#[derive(Clone, Copy, Default)]
struct NearHasher {
    run: u64,
    offset: u64,
}

const RUN: u64 = 8;

impl Hasher for NearHasher {
    #[inline]
    fn write_u64(&mut self, number: u64) {
        let product =
            u128::from(self.run ^ (number / RUN) ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        self.run = product as u64 ^ (product >> 64) as u64;
        self.offset = self.offset.wrapping_mul(RUN + 1).wrapping_add(number % RUN);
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

    /// The low bits choose the bucket, and the top seven tell apart the keys near it.
    #[inline]
    fn finish(&self) -> u64 {
        self.run.wrapping_add(self.offset).wrapping_add(self.offset << 57)
    }
}

/// A map for facts about ops, values or any other handles.
///
/// It iterates in insertion order, so output that depends on it is the same in every run, and its
/// size follows its entries, not the `Ir`.
#[doc(alias = "MapVector", alias = "DenseMap", alias = "SecondaryMap")]
#[derive(Clone)]
pub struct HandleMap<K, V>(IndexMap<K, V, BuildHasherDefault<NearHasher>>);

/// A set of handles, ordered and sized like a [`HandleMap`].
#[doc(alias = "SetVector", alias = "DenseSet")]
#[derive(Clone)]
pub struct HandleSet<K>(IndexSet<K, BuildHasherDefault<NearHasher>>);

impl<K: Copy + Eq + Hash, V> HandleMap<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Sets the value of `key`, which keeps its place if it had one, and returns the old value.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.0.insert(key, value)
    }

    /// Whether `key` has a value.
    pub fn contains_key(&self, key: K) -> bool {
        self.0.contains_key(&key)
    }

    /// The value of `key`.
    pub fn get(&self, key: K) -> Option<&V> {
        self.0.get(&key)
    }

    /// The value of `key`, to change.
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.0.get_mut(&key)
    }

    /// The value of `key`, which `make` gives if there is none yet.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.0.entry(key).or_insert_with(make)
    }

    /// Removes `key` in O(1), by moving the last entry into its place.
    pub fn swap_remove(&mut self, key: K) -> Option<V> {
        self.0.swap_remove(&key)
    }

    /// Keeps the entries that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K, &mut V) -> bool) {
        self.0.retain(|&key, value| keep(key, value));
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The entries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator + Clone {
        self.0.iter().map(|(&key, value)| (key, value))
    }

    /// The keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.0.keys().copied()
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + DoubleEndedIterator + Clone {
        self.0.values()
    }
}

impl<K: Copy + Eq + Hash> HandleSet<K> {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds `key` at the end unless it is a member, and says whether it was new.
    pub fn insert(&mut self, key: K) -> bool {
        self.0.insert(key)
    }

    /// Whether `key` is a member.
    pub fn contains(&self, key: K) -> bool {
        self.0.contains(&key)
    }

    /// The member at `index`.
    pub fn get(&self, index: usize) -> Option<K> {
        self.0.get_index(index).copied()
    }

    /// The position of `key`.
    pub fn index_of(&self, key: K) -> Option<usize> {
        self.0.get_index_of(&key)
    }

    /// Removes and returns the last member.
    pub fn pop(&mut self) -> Option<K> {
        self.0.pop()
    }

    /// Removes `key` in O(1), by moving the last member into its place.
    pub fn swap_remove(&mut self, key: K) -> bool {
        self.0.swap_remove(&key)
    }

    /// Keeps the members that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K) -> bool) {
        self.0.retain(|&key| keep(key));
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The members.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.0.iter().copied()
    }

    /// The members, copied.
    pub fn to_vec(&self) -> Vec<K> {
        self.iter().collect()
    }
}

impl<K: Copy + Eq + Hash, V> Index<K> for HandleMap<K, V> {
    type Output = V;

    #[track_caller]
    fn index(&self, key: K) -> &V {
        self.get(key).expect("the map has no such key")
    }
}

impl<K: Copy + Eq + Hash, V> IndexMut<K> for HandleMap<K, V> {
    #[track_caller]
    fn index_mut(&mut self, key: K) -> &mut V {
        self.get_mut(key).expect("the map has no such key")
    }
}

impl<K> Index<usize> for HandleSet<K> {
    type Output = K;

    fn index(&self, index: usize) -> &K {
        &self.0[index]
    }
}

macro_rules! collection {
    ($name:ident<$($parameter:ident),*>, $item:ty) => {
        impl<$($parameter),*> Default for $name<$($parameter),*> {
            fn default() -> Self {
                Self(Default::default())
            }
        }

        impl<$($parameter: fmt::Debug),*> fmt::Debug for $name<$($parameter),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<$($parameter),*> FromIterator<$item> for $name<$($parameter),*>
        where
            K: Copy + Eq + Hash,
        {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Self {
                Self(items.into_iter().collect())
            }
        }

        impl<$($parameter),*> Extend<$item> for $name<$($parameter),*>
        where
            K: Copy + Eq + Hash,
        {
            fn extend<I: IntoIterator<Item = $item>>(&mut self, items: I) {
                self.0.extend(items);
            }
        }

        impl<$($parameter),*> IntoIterator for $name<$($parameter),*> {
            type Item = $item;
            type IntoIter = std::vec::IntoIter<$item>;

            fn into_iter(self) -> Self::IntoIter {
                Vec::from_iter(self.0).into_iter()
            }
        }
    };
}
collection!(HandleMap<K, V>, (K, V));
collection!(HandleSet<K>, K);
