//! A set of handles.

use std::fmt;
use std::hash::Hash;
use std::ops::Index;

use super::handle_map::{HandleMap, IntoEntries};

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
pub struct HandleSet<K>(HandleMap<K, ()>);

impl<K: Copy + Eq + Hash> HandleSet<K> {
    /// An empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty set with room for `capacity` members.
    pub fn with_capacity(capacity: usize) -> Self {
        Self(HandleMap::with_capacity(capacity))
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
    #[inline]
    pub fn insert(&mut self, key: K) -> bool {
        self.0.insert(key, ()).is_none()
    }

    /// The position of `key`, which is added at the end unless it is a member.
    #[inline]
    pub fn index_or_insert(&mut self, key: K) -> usize {
        self.0.table.find_or_push(key, || ())
    }

    /// Whether `key` is a member.
    #[inline]
    pub fn contains(&self, key: K) -> bool {
        self.0.contains_key(key)
    }

    /// The member at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<K> {
        self.0.table.entries.get(index).map(|entry| entry.key)
    }

    /// The position of `key`.
    #[inline]
    pub fn index_of(&self, key: K) -> Option<usize> {
        self.0.table.find(key)
    }

    /// Removes and returns the last member.
    #[inline]
    pub fn pop(&mut self) -> Option<K> {
        self.0.pop().map(|(key, ())| key)
    }

    /// Removes `key` in O(1), by moving the last member into its place.
    #[inline]
    pub fn swap_remove(&mut self, key: K) -> bool {
        self.0.swap_remove(key).is_some()
    }

    /// Keeps the members that `keep` accepts, in their order.
    pub fn retain(&mut self, mut keep: impl FnMut(K) -> bool) {
        self.0.retain(|key, ()| keep(key));
    }

    /// Removes every member. O(members), however large the set once was.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The members.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = K> + DoubleEndedIterator + Clone {
        self.0.keys()
    }

    /// The members, copied.
    pub fn to_vec(&self) -> Vec<K> {
        self.iter().collect()
    }
}

impl<K> Default for HandleSet<K> {
    fn default() -> Self {
        Self(HandleMap::default())
    }
}

impl<K> Index<usize> for HandleSet<K> {
    type Output = K;

    #[track_caller]
    fn index(&self, index: usize) -> &K {
        &self.0.table.entries[index].key
    }
}

impl<K: fmt::Debug> fmt::Debug for HandleSet<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let members = self.0.table.entries.iter().map(|entry| &entry.key);
        f.debug_set().entries(members).finish()
    }
}

impl<K: Copy + Eq + Hash> FromIterator<K> for HandleSet<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        Self(keys.into_iter().map(|key| (key, ())).collect())
    }
}

impl<K: Copy + Eq + Hash> Extend<K> for HandleSet<K> {
    fn extend<I: IntoIterator<Item = K>>(&mut self, keys: I) {
        self.0.extend(keys.into_iter().map(|key| (key, ())));
    }
}

impl<K> IntoIterator for HandleSet<K> {
    type Item = K;
    type IntoIter = IntoMembers<K>;

    fn into_iter(self) -> IntoMembers<K> {
        IntoMembers(self.0.into_iter())
    }
}

/// The members of a consumed [`HandleSet`], in their order.
#[derive(Clone, Debug)]
pub struct IntoMembers<K>(IntoEntries<K, ()>);

impl<K> Iterator for IntoMembers<K> {
    type Item = K;

    fn next(&mut self) -> Option<K> {
        self.0.next().map(|(key, ())| key)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<K> DoubleEndedIterator for IntoMembers<K> {
    fn next_back(&mut self) -> Option<K> {
        self.0.next_back().map(|(key, ())| key)
    }
}

impl<K> ExactSizeIterator for IntoMembers<K> {}
