//! Maps and sets keyed by handles.

use std::fmt;
use std::hash::Hash;
use std::ops::{Index, IndexMut};

use crate::chained::ChainedTable;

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
pub struct HandleMap<K, V>(ChainedTable<K, V>);

/// A set of handles, ordered and sized like a [`HandleMap`].
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant 2 : i32  %y = arith.addi %x, %x : i32")?;
/// let used: HandleSet<Value> = module.walk(&ir).flat_map(|op| op.operands(&ir)).collect();
/// assert_eq!(used.len(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "SetVector", alias = "DenseSet")]
#[derive(Clone)]
pub struct HandleSet<K>(ChainedTable<K, ()>);

impl<K: Copy + Eq + Hash, V> HandleMap<K, V> {
    /// An empty map.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.entries.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    /// Sets the value of `key`, which keeps its place if it had one, and returns the old value.
    #[inline]
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        let mut value = Some(value);
        let index = self.0.find_or_push(key, || value.take().expect("it is taken once"));
        Some(std::mem::replace(&mut self.0.entries[index].value, value?))
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(&self, key: K) -> bool {
        self.0.find(key).is_some()
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        Some(&self.0.entries[self.0.find(key)?].value)
    }

    /// The value of `key`, to change.
    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.0.find(key).map(|index| &mut self.0.entries[index].value)
    }

    /// The value of `key`, which `make` gives if there is none yet.
    #[inline]
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let index = self.0.find_or_push(key, make);
        &mut self.0.entries[index].value
    }

    /// Removes `key` in O(1), by moving the last entry into its place.
    #[inline]
    pub fn swap_remove(&mut self, key: K) -> Option<V> {
        self.0.find(key).map(|index| self.0.swap_remove(index).value)
    }

    /// Removes and returns the last entry.
    #[inline]
    pub fn pop(&mut self) -> Option<(K, V)> {
        let entry = self.0.swap_remove(self.len().checked_sub(1)?);
        Some((entry.key, entry.value))
    }

    /// Keeps the entries that `keep` accepts, in their order.
    pub fn retain(&mut self, keep: impl FnMut(K, &mut V) -> bool) {
        self.0.retain(keep);
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The entries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (K, &V)> + DoubleEndedIterator + Clone {
        self.0.entries.iter().map(|entry| (entry.key, &entry.value))
    }

    /// The keys.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.0.entries.iter().map(|entry| entry.key)
    }

    /// The values.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &V> + DoubleEndedIterator + Clone {
        self.0.entries.iter().map(|entry| &entry.value)
    }
}

impl<K: Copy + Eq + Hash> HandleSet<K> {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of members.
    pub fn len(&self) -> usize {
        self.0.entries.len()
    }

    /// Whether there are no members.
    pub fn is_empty(&self) -> bool {
        self.0.entries.is_empty()
    }

    /// Adds `key` at the end unless it is a member, and says whether it was new.
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        self.len() == self.0.find_or_push(key, || ())
    }

    /// The position of `key`, which is added at the end unless it is a member.
    #[inline]
    pub fn index_or_insert(&mut self, key: K) -> usize {
        self.0.find_or_push(key, || ())
    }

    /// Whether `key` is a member.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        self.0.find(key).is_some()
    }

    /// The member at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<K> {
        Some(self.0.entries.get(index)?.key)
    }

    /// The position of `key`.
    #[inline]
    pub fn index_of(&self, key: K) -> Option<usize> {
        self.0.find(key)
    }

    /// Removes and returns the last member.
    #[inline]
    pub fn pop(&mut self) -> Option<K> {
        self.len().checked_sub(1).map(|last| self.0.swap_remove(last).key)
    }

    /// Removes `key` in O(1), by moving the last member into its place.
    #[inline]
    pub fn swap_remove(&mut self, key: K) -> bool {
        self.0.find(key).map(|index| self.0.swap_remove(index)).is_some()
    }

    /// Keeps the members that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K) -> bool) {
        self.0.retain(|key, ()| keep(key));
    }

    /// Removes every member.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The members.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.0.entries.iter().map(|entry| entry.key)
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
        &self.0.entries[index].key
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for HandleMap<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.entries.iter().map(|it| (&it.key, &it.value))).finish()
    }
}

impl<K: fmt::Debug> fmt::Debug for HandleSet<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.entries.iter().map(|it| &it.key)).finish()
    }
}

macro_rules! collection {
    ($name:ident<$($parameter:ident),*>, $item:ty, $pattern:pat, ($($part:ident),*)) => {
        impl<$($parameter),*> Default for $name<$($parameter),*> {
            fn default() -> Self {
                Self(Default::default())
            }
        }

        impl<$($parameter),*> FromIterator<$item> for $name<$($parameter),*>
        where
            K: Copy + Eq + Hash,
        {
            fn from_iter<I: IntoIterator<Item = $item>>(items: I) -> Self {
                let mut all = Self::default();
                all.extend(items);
                all
            }
        }

        impl<$($parameter),*> Extend<$item> for $name<$($parameter),*>
        where
            K: Copy + Eq + Hash,
        {
            fn extend<I: IntoIterator<Item = $item>>(&mut self, items: I) {
                let items = items.into_iter();
                self.0.reserve(items.size_hint().0.saturating_sub(self.len()));
                items.for_each(|$pattern| _ = self.insert($($part),*));
            }
        }

        impl<$($parameter),*> IntoIterator for $name<$($parameter),*> {
            type Item = $item;
            type IntoIter = std::vec::IntoIter<$item>;

            fn into_iter(self) -> Self::IntoIter {
                Vec::from_iter(self.0.entries.into_iter().map(|it| ($(it.$part),*))).into_iter()
            }
        }
    };
}
collection!(HandleMap<K, V>, (K, V), (key, value), (key, value));
collection!(HandleSet<K>, K, key, (key));
