//! A set of handles.

use std::fmt;
use std::hash::Hash;
use std::ops::Index;

use super::chained::{ChainedTable, Entry};

/// A set of handles, ordered and sized like a [`HandleMap`](crate::HandleMap).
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
pub struct HandleSet<K>(ChainedTable<K>);

impl<K: Copy + Eq + Hash> HandleSet<K> {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty set with room for `capacity` members.
    pub fn with_capacity(capacity: usize) -> Self {
        let mut set = Self::new();
        set.0.reserve(capacity);
        set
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
    pub fn insert(&mut self, key: K) -> bool {
        let len = self.len();
        self.index_or_insert(key) == len
    }

    /// The position of `key`, which is added at the end unless it is a member.
    pub fn index_or_insert(&mut self, key: K) -> usize {
        self.0.find_or_push(key)
    }

    /// Whether `key` is a member.
    pub fn contains(&self, key: K) -> bool {
        self.index_of(key).is_some()
    }

    /// The member at `index`.
    pub fn get(&self, index: usize) -> Option<K> {
        self.0.entries.get(index).map(|entry| entry.key)
    }

    /// The position of `key`.
    pub fn index_of(&self, key: K) -> Option<usize> {
        self.0.find(key)
    }

    /// Removes and returns the last member.
    pub fn pop(&mut self) -> Option<K> {
        let last = self.len().checked_sub(1)?;
        Some(self.0.swap_remove(last))
    }

    /// Removes `key` in O(1), by moving the last member into its place.
    pub fn swap_remove(&mut self, key: K) -> bool {
        self.swap_remove_index_of(key).is_some()
    }

    /// Removes `key` as [`swap_remove`](Self::swap_remove) does, and returns the index that it had.
    pub(super) fn swap_remove_index_of(&mut self, key: K) -> Option<usize> {
        let index = self.index_of(key)?;
        self.0.swap_remove(index);
        Some(index)
    }

    /// Keeps the members that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K) -> bool) {
        for key in std::mem::take(self) {
            if keep(key) {
                self.insert(key);
            }
        }
    }

    /// Removes every member. O(members), however large the set once was.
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

impl<K> HandleSet<K> {
    /// Like [`iter`](Self::iter), but for any `K`, as `Debug` needs.
    pub(super) fn members(&self) -> impl Iterator<Item = &K> {
        self.0.entries.iter().map(|entry| &entry.key)
    }
}

impl<K> Default for HandleSet<K> {
    fn default() -> Self {
        Self(ChainedTable::default())
    }
}

impl<K> Index<usize> for HandleSet<K> {
    type Output = K;

    #[track_caller]
    fn index(&self, index: usize) -> &K {
        &self.0.entries[index].key
    }
}

impl<K: fmt::Debug> fmt::Debug for HandleSet<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.members()).finish()
    }
}

impl<K: Copy + Eq + Hash> FromIterator<K> for HandleSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut set = Self::new();
        set.extend(keys);
        set
    }
}

impl<K: Copy + Eq + Hash> Extend<K> for HandleSet<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        let keys = keys.into_iter();
        let (at_least, _) = keys.size_hint();
        // The keys may be in the set already.
        self.0.reserve(at_least.saturating_sub(self.len()));
        for key in keys {
            self.insert(key);
        }
    }
}

impl<K> IntoIterator for HandleSet<K> {
    type Item = K;
    type IntoIter = IntoMembers<K>;

    fn into_iter(self) -> IntoMembers<K> {
        IntoMembers(self.0.entries.into_iter())
    }
}

/// The members of a consumed [`HandleSet`], in their order.
#[derive(Clone, Debug)]
pub struct IntoMembers<K>(std::vec::IntoIter<Entry<K>>);

impl<K> Iterator for IntoMembers<K> {
    type Item = K;

    fn next(&mut self) -> Option<K> {
        self.0.next().map(|entry| entry.key)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K> DoubleEndedIterator for IntoMembers<K> {
    fn next_back(&mut self) -> Option<K> {
        self.0.next_back().map(|entry| entry.key)
    }
}

impl<K> ExactSizeIterator for IntoMembers<K> {}
