//! A map keyed by handles.

use std::fmt;
use std::hash::Hash;
use std::ops::{Index, IndexMut};

use indexmap::{IndexMap, map};

use super::hasher::BuildRunHasher;

/// A map whose capacity is this many times its length is cleared faster entry by entry.
const SPARSE_FACTOR: usize = 64;

/// A map for facts about ops, values or any other handles.
///
/// It iterates in insertion order, so output that depends on it is the same in every run, and its
/// size follows its entries, not the `Ir`.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant 2 : i32  %y = arith.addi %x, %x : i32")?;
/// let mut depths = HandleMap::<Value, u32>::new();
/// for op in module.body(&ir).ops(&ir) {
///     let depth = op.operands(&ir).map(|operand| depths[operand] + 1).max().unwrap_or(0);
///     depths.insert(op.result_at(&ir, 0), depth);
/// }
/// assert_eq!(depths.values().copied().collect::<Vec<_>>(), [0, 1]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "MapVector", alias = "DenseMap", alias = "SecondaryMap")]
#[derive(Clone)]
pub struct HandleMap<K, V>(IndexMap<K, V, BuildRunHasher>);

impl<K: Copy + Eq + Hash, V> HandleMap<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty map with room for `capacity` entries.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(IndexMap::with_capacity_and_hasher(capacity, BuildRunHasher::default()))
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
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.0.insert(key, value)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(&self, key: K) -> bool {
        self.0.contains_key(&key)
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.0.get(&key)
    }

    /// The value of `key`, to change.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.0.get_mut(&key)
    }

    /// The place of `key`, which may or may not have a value yet.
    ///
    /// ```
    /// # use regionir::HandleMap;
    /// let mut counts = HandleMap::<u32, usize>::new();
    /// for key in [7, 3, 7] {
    ///     *counts.entry(key).or_default() += 1;
    /// }
    /// assert_eq!(Vec::from_iter(counts), [(7, 2), (3, 1)]);
    /// ```
    #[inline]
    pub fn entry(&mut self, key: K) -> MapEntry<'_, K, V> {
        MapEntry(self.0.entry(key))
    }

    /// The value of `key`, which `make` gives if there is none yet.
    #[inline]
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        self.entry(key).or_insert_with(make)
    }

    /// Removes `key` in O(1), by moving the last entry into its place.
    #[inline]
    pub fn swap_remove(&mut self, key: K) -> Option<V> {
        self.0.swap_remove(&key)
    }

    /// Removes and returns the last entry.
    #[inline]
    pub fn pop(&mut self) -> Option<(K, V)> {
        self.0.pop()
    }

    /// Keeps the entries that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K, &mut V) -> bool) {
        self.0.retain(|&key, value| keep(key, value));
    }

    /// Removes every entry. The cost follows the entries, however large the map once was.
    pub fn clear(&mut self) {
        if self.len() * SPARSE_FACTOR < self.0.capacity() {
            while self.pop().is_some() {}
        } else {
            self.0.clear();
        }
    }

    /// The entries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator + Clone {
        self.0.iter().map(|(&key, value)| (key, value))
    }

    /// The entries, with their values to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (K, &mut V)> + DoubleEndedIterator {
        self.0.iter_mut().map(|(&key, value)| (key, value))
    }

    /// The keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.0.keys().copied()
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + DoubleEndedIterator + Clone {
        self.0.values()
    }

    /// The position of `key` among the entries.
    #[inline]
    pub(super) fn index_of(&self, key: K) -> Option<usize> {
        self.0.get_index_of(&key)
    }

    /// Sets the value of `key`, and returns its position among the entries.
    #[inline]
    pub(super) fn index_or_insert(&mut self, key: K, value: V) -> usize {
        let (index, _) = self.0.insert_full(key, value);
        index
    }
}

impl<K, V> HandleMap<K, V> {
    /// The key of the entry at `index`.
    #[inline]
    pub(super) fn key_at(&self, index: usize) -> Option<&K> {
        self.0.get_index(index).map(|(key, _)| key)
    }
}

impl<K, V> Default for HandleMap<K, V> {
    fn default() -> Self {
        Self(IndexMap::default())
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

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for HandleMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<K: Copy + Eq + Hash, V> FromIterator<(K, V)> for HandleMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl<K: Copy + Eq + Hash, V> Extend<(K, V)> for HandleMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        self.0.extend(entries);
    }
}

impl<K, V> IntoIterator for HandleMap<K, V> {
    type Item = (K, V);
    type IntoIter = IntoEntries<K, V>;

    fn into_iter(self) -> IntoEntries<K, V> {
        IntoEntries(self.0.into_iter())
    }
}

/// The place of one key in a [`HandleMap`], which [`HandleMap::entry`] finds.
#[derive(Debug)]
pub struct MapEntry<'a, K, V>(map::Entry<'a, K, V>);

impl<'a, K, V> MapEntry<'a, K, V> {
    /// The key's value, which becomes `value` if there is none yet.
    #[inline]
    pub fn or_insert(self, value: V) -> &'a mut V {
        self.0.or_insert(value)
    }

    /// The key's value, which `make` gives if there is none yet.
    #[inline]
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        self.0.or_insert_with(make)
    }

    /// The key's value, which becomes the default if there is none yet.
    #[inline]
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.0.or_default()
    }

    /// Changes the key's value, if it has one.
    #[inline]
    #[must_use]
    pub fn and_modify(self, change: impl FnOnce(&mut V)) -> Self {
        Self(self.0.and_modify(change))
    }
}

/// The entries of a consumed [`HandleMap`], in their order.
#[derive(Clone, Debug)]
pub struct IntoEntries<K, V>(map::IntoIter<K, V>);

impl<K, V> Iterator for IntoEntries<K, V> {
    type Item = (K, V);

    fn next(&mut self) -> Option<(K, V)> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K, V> DoubleEndedIterator for IntoEntries<K, V> {
    fn next_back(&mut self) -> Option<(K, V)> {
        self.0.next_back()
    }
}

impl<K, V> ExactSizeIterator for IntoEntries<K, V> {}
