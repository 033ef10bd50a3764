//! A slotmap whose keys belong to one `Ir`.
//!
//! Each `Ir` has a *salt*: a number that is XORed into the version of each of its handles, so that
//! the handles of another `Ir` look stale.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::handles::{ArenaHandle, RawHandle};

/// A salt for a new `Ir`. Versions count up from the low end and salts from the high end, so the
/// handles of two `Ir`s differ until both the version and the number of `Ir`s are large. The lowest
/// bit stays clear, as versions are odd.
pub(crate) fn next_salt() -> u32 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed).reverse_bits() & !1
}

/// The `T` of each handle `H`. Indexing panics for a handle that is stale or foreign.
#[derive(Clone)]
pub(crate) struct Arena<H, T> {
    slots: SlotMap<DefaultKey, T>,
    salt: u32,
    handle: PhantomData<H>,
}

#[inline]
fn handle_of<H: ArenaHandle>(key: DefaultKey, salt: u32) -> H {
    // A key has its version in the high half, and its slot in the low half.
    let bits = key.data().as_ffi();
    let version = (bits >> 32) as u32 ^ salt;
    // The version is odd already. Setting its lowest bit proves that it is not zero.
    H::from_raw(RawHandle { slot: bits as u32, version: NonZeroU32::MIN | version })
}

impl<H: ArenaHandle, T> Arena<H, T> {
    pub(crate) fn new(salt: u32) -> Self {
        Self { slots: SlotMap::new(), salt, handle: PhantomData }
    }

    #[inline]
    fn key(&self, handle: H) -> DefaultKey {
        let RawHandle { slot, version } = handle.raw();
        let version = version.get() ^ self.salt;
        KeyData::from_ffi((u64::from(version) << 32) | u64::from(slot)).into()
    }

    /// Allocates a handle, and stores `make(handle)` under it.
    #[inline]
    pub(crate) fn insert_with(&mut self, make: impl FnOnce(H) -> T) -> H {
        let salt = self.salt;
        handle_of(self.slots.insert_with_key(|key| make(handle_of(key, salt))), salt)
    }

    #[inline]
    pub(crate) fn insert(&mut self, item: T) -> H {
        self.insert_with(|_| item)
    }

    #[inline]
    pub(crate) fn get(&self, handle: H) -> Option<&T> {
        self.slots.get(self.key(handle))
    }

    /// Panics if `handle` is stale or foreign.
    #[inline]
    #[track_caller]
    pub(crate) fn check(&self, handle: H) {
        let _ = &self[handle];
    }

    #[inline]
    #[track_caller]
    pub(crate) fn remove(&mut self, handle: H) -> T {
        match self.slots.remove(self.key(handle)) {
            Some(item) => item,
            None => stale(H::NOUN),
        }
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        self.slots.reserve(more);
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (H, &T)> {
        self.slots.iter().map(|(key, item)| (handle_of(key, self.salt), item))
    }
}

#[cold]
#[track_caller]
fn stale(noun: &str) -> ! {
    panic!("this {noun} was erased, or belongs to another `Ir`")
}

impl<H: ArenaHandle, T> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: H) -> &T {
        match self.get(handle) {
            Some(item) => item,
            None => stale(H::NOUN),
        }
    }
}

impl<H: ArenaHandle, T> IndexMut<H> for Arena<H, T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: H) -> &mut T {
        match self.slots.get_mut(self.key(handle)) {
            Some(item) => item,
            None => stale(H::NOUN),
        }
    }
}
