//! A map keyed by handles.

use std::fmt;
use std::hash::Hash;
use std::ops::{Index, IndexMut};

use super::chained::{ChainedTable, Entry};

/// A map for facts about ops, values or any other handles.
///
/// It iterates in insertion order, so output that depends on it is the same in every run. Its
/// memory is proportional to its entries, not to the `Ir`.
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
pub struct HandleMap<K, V> {
    pub(super) table: ChainedTable<K, V>,
}

impl<K: Copy + Eq + Hash, V> HandleMap<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty map with room for `capacity` entries.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut map = Self::new();
        map.table.reserve(capacity);
        map
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.table.entries.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.table.entries.is_empty()
    }

    /// Sets the value of `key`, which keeps its place if it had one, and returns the old value.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        self.table.insert(key, value)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(&self, key: K) -> bool {
        self.table.find(key).is_some()
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        let index = self.table.find(key)?;
        Some(&self.table.entries[index].value)
    }

    /// The value of `key`, to change.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let index = self.table.find(key)?;
        Some(&mut self.table.entries[index].value)
    }

    /// The entry of `key`, for updating or inserting its value.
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
        MapEntry { map: self, key }
    }

    /// The value of `key`. If there is none, `make()` is inserted first.
    #[inline]
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let index = self.table.find_or_push(key, make);
        &mut self.table.entries[index].value
    }

    /// Removes `key` in O(1), by moving the last entry into its place.
    #[inline]
    pub fn swap_remove(&mut self, key: K) -> Option<V> {
        let index = self.table.find(key)?;
        Some(self.table.swap_remove(index).value)
    }

    /// Removes and returns the last entry.
    #[inline]
    pub fn pop(&mut self) -> Option<(K, V)> {
        let last = self.len().checked_sub(1)?;
        let entry = self.table.swap_remove(last);
        Some((entry.key, entry.value))
    }

    /// Keeps the entries that `keep` accepts, in their order.
    pub fn retain(&mut self, keep: impl FnMut(K, &mut V) -> bool) {
        self.table.retain(keep);
    }

    /// Removes every entry. O(entries), however large the map once was.
    pub fn clear(&mut self) {
        self.table.clear();
    }

    /// The entries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator + Clone {
        self.table.entries.iter().map(|entry| (entry.key, &entry.value))
    }

    /// The entries, with their values to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (K, &mut V)> + DoubleEndedIterator {
        self.table.entries.iter_mut().map(|entry| (entry.key, &mut entry.value))
    }

    /// The keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.table.entries.iter().map(|entry| entry.key)
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + DoubleEndedIterator + Clone {
        self.table.entries.iter().map(|entry| &entry.value)
    }
}

impl<K, V> Default for HandleMap<K, V> {
    fn default() -> Self {
        Self { table: ChainedTable::default() }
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
        let entries = self.table.entries.iter().map(|entry| (&entry.key, &entry.value));
        f.debug_map().entries(entries).finish()
    }
}

impl<K: Copy + Eq + Hash, V> FromIterator<(K, V)> for HandleMap<K, V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let mut map = Self::new();
        map.extend(entries);
        map
    }
}

impl<K: Copy + Eq + Hash, V> Extend<(K, V)> for HandleMap<K, V> {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        let entries = entries.into_iter();
        let (at_least, _) = entries.size_hint();
        // The keys may be in the map already.
        self.table.reserve(at_least.saturating_sub(self.len()));
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K, V> IntoIterator for HandleMap<K, V> {
    type Item = (K, V);
    type IntoIter = IntoEntries<K, V>;

    fn into_iter(self) -> IntoEntries<K, V> {
        IntoEntries(self.table.entries.into_iter())
    }
}

/// The place of one key in a [`HandleMap`], which [`HandleMap::entry`] finds.
#[derive(Debug)]
pub struct MapEntry<'a, K, V> {
    map: &'a mut HandleMap<K, V>,
    key: K,
}

impl<'a, K: Copy + Eq + Hash, V> MapEntry<'a, K, V> {
    /// The key's value. If there is none, `value` is inserted first.
    #[inline]
    pub fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    /// The key's value. If there is none, `make()` is inserted first.
    #[inline]
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        self.map.get_or_insert_with(self.key, make)
    }

    /// The key's value. If there is none, the default is inserted first.
    #[inline]
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

/// The entries of a consumed [`HandleMap`], in their order.
#[derive(Clone, Debug)]
pub struct IntoEntries<K, V>(std::vec::IntoIter<Entry<K, V>>);

impl<K, V> Iterator for IntoEntries<K, V> {
    type Item = (K, V);

    fn next(&mut self) -> Option<(K, V)> {
        self.0.next().map(|entry| (entry.key, entry.value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K, V> DoubleEndedIterator for IntoEntries<K, V> {
    fn next_back(&mut self) -> Option<(K, V)> {
        self.0.next_back().map(|entry| (entry.key, entry.value))
    }
}

impl<K, V> ExactSizeIterator for IntoEntries<K, V> {}
