//! A map keyed by handles.

use std::fmt;
use std::hash::Hash;
use std::ops::{Index, IndexMut};

use super::handle_set::{HandleSet, IntoMembers};

/// A map for facts about ops, values or any other handles.
///
/// It iterates in insertion order, so output that depends on it is the same in every run. Its
/// memory is proportional to its entries, not to the `Ir`. A key may also be any other `Copy` value,
/// such as a number, a slice or a tuple of handles.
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
    keys: HandleSet<K>,
    /// The value of each key, at the index of that key.
    values: Vec<V>,
}

impl<K: Copy + Eq + Hash, V> HandleMap<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty map with room for `capacity` entries.
    pub fn with_capacity(capacity: usize) -> Self {
        Self { keys: HandleSet::with_capacity(capacity), values: Vec::with_capacity(capacity) }
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Sets the value of `key`, which keeps its place if it had one, and returns the old value.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        if let Some(old) = self.values.get_mut(self.keys.index_or_insert(key)) {
            return Some(std::mem::replace(old, value));
        }
        self.values.push(value);
        None
    }

    /// Whether `key` has a value.
    pub fn contains_key(&self, key: K) -> bool {
        self.keys.contains(key)
    }

    /// The value of `key`.
    pub fn get(&self, key: K) -> Option<&V> {
        self.values.get(self.keys.index_of(key)?)
    }

    /// The value of `key`, to change.
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.values.get_mut(self.keys.index_of(key)?)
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
    pub fn entry(&mut self, key: K) -> MapEntry<'_, K, V> {
        MapEntry { map: self, key }
    }

    /// The value of `key`. If there is none, `make()` is inserted first.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        // The key is added only after `make` has returned, so the map stays sound if that panics.
        let index = self.keys.index_of(key).unwrap_or_else(|| {
            self.values.push(make());
            self.keys.index_or_insert(key)
        });
        &mut self.values[index]
    }

    /// Removes `key` in O(1), by moving the last entry into its place.
    pub fn swap_remove(&mut self, key: K) -> Option<V> {
        Some(self.values.swap_remove(self.keys.swap_remove_index_of(key)?))
    }

    /// Removes and returns the last entry.
    pub fn pop(&mut self) -> Option<(K, V)> {
        self.keys.pop().zip(self.values.pop())
    }

    /// Keeps the entries that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K, &mut V) -> bool) {
        for (key, mut value) in std::mem::take(self) {
            if keep(key, &mut value) {
                self.insert(key, value);
            }
        }
    }

    /// Removes every entry. O(entries), however large the map once was.
    pub fn clear(&mut self) {
        self.keys.clear();
        self.values.clear();
    }

    /// The entries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator + Clone {
        self.keys.iter().zip(&self.values)
    }

    /// The entries, with their values to change.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (K, &mut V)> + DoubleEndedIterator {
        self.keys.iter().zip(&mut self.values)
    }

    /// The keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.keys.iter()
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + DoubleEndedIterator + Clone {
        self.values.iter()
    }
}

impl<K, V> Default for HandleMap<K, V> {
    fn default() -> Self {
        Self { keys: HandleSet::default(), values: Vec::new() }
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
        f.debug_map().entries(self.keys.members().zip(&self.values)).finish()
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
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<K, V> IntoIterator for HandleMap<K, V> {
    type Item = (K, V);
    type IntoIter = IntoEntries<K, V>;

    fn into_iter(self) -> IntoEntries<K, V> {
        IntoEntries(self.keys.into_iter(), self.values.into_iter())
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
    pub fn or_insert(self, value: V) -> &'a mut V {
        self.or_insert_with(|| value)
    }

    /// The key's value. If there is none, `make()` is inserted first.
    pub fn or_insert_with(self, make: impl FnOnce() -> V) -> &'a mut V {
        self.map.get_or_insert_with(self.key, make)
    }

    /// The key's value. If there is none, the default is inserted first.
    pub fn or_default(self) -> &'a mut V
    where
        V: Default,
    {
        self.or_insert_with(V::default)
    }
}

/// The entries of a consumed [`HandleMap`], in their order.
#[derive(Clone, Debug)]
pub struct IntoEntries<K, V>(IntoMembers<K>, std::vec::IntoIter<V>);

impl<K, V> Iterator for IntoEntries<K, V> {
    type Item = (K, V);

    fn next(&mut self) -> Option<(K, V)> {
        self.0.next().zip(self.1.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K, V> DoubleEndedIterator for IntoEntries<K, V> {
    fn next_back(&mut self) -> Option<(K, V)> {
        self.0.next_back().zip(self.1.next_back())
    }
}

impl<K, V> ExactSizeIterator for IntoEntries<K, V> {}
