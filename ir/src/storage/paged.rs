//! A map whose values are read by copy.

use std::hash::Hash;

use crate::HandleMap;

#[derive(Clone)]
pub(crate) struct PagedMap<H, V>(HandleMap<H, V>);

impl<H, V> Default for PagedMap<H, V> {
    fn default() -> Self {
        Self(HandleMap::default())
    }
}

impl<H: Copy + Eq + Hash, V: Copy> PagedMap<H, V> {
    #[inline]
    pub(crate) fn get(&self, handle: H) -> Option<V> {
        self.0.get(handle).copied()
    }

    #[inline]
    pub(crate) fn insert(&mut self, handle: H, value: V) {
        self.0.insert(handle, value);
    }
}
