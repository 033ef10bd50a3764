//! A slotmap whose keys belong to one `Ir`.
//!
//! Each `Ir` has a *salt*: a number that is XORed into the version of each of its handles, so that
//! the handles of another `Ir` look stale.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering};

use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::handles::{ArenaHandle, HAS_READ_HIDDEN, HIDDEN, RawHandle};
use crate::collections::journal::{Journal, Transactional};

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
    journal: Journal<Change<T>>,
    handle: PhantomData<H>,
}

/// A change to an [`Arena`] within a transaction.
#[derive(Clone)]
enum Change<T> {
    Inserted(DefaultKey),
    /// The item was overwritten, and this is its old value.
    Wrote(DefaultKey, T),
    /// The item was removed. Its slot is reserved, so that the same key can come back.
    Detached(DefaultKey, T),
}

#[inline]
fn handle_of<H: ArenaHandle>(key: DefaultKey, salt: u32) -> H {
    // A key has its version in the high half, and its slot in the low half.
    let bits = key.data().as_ffi();
    let version = (bits >> 32) as u32 ^ salt;
    // The version is odd already. Setting its lowest bit proves that it is not zero.
    H::from_raw(RawHandle { slot: bits as u32, version: NonZeroU32::MIN | version })
}

impl<H: ArenaHandle, T: Copy> Arena<H, T> {
    pub(crate) fn new(salt: u32) -> Self {
        Self { slots: SlotMap::new(), salt, journal: Journal::default(), handle: PhantomData }
    }

    #[inline]
    fn key(&self, handle: H) -> DefaultKey {
        let RawHandle { slot, version } = handle.raw();
        let version = version.get() ^ self.salt;
        KeyData::from_ffi((u64::from(version) << 32) | u64::from(slot)).into()
    }

    #[inline]
    pub(crate) fn insert(&mut self, item: T) -> H {
        let key = self.slots.insert(item);
        if self.journal.is_open() {
            self.journal.push(Change::Inserted(key));
        }
        handle_of(key, self.salt)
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
        self.take::<true>(handle)
    }

    /// The item of `handle`, for writing. See [`Journal::needs_entry`] for `CHECKED`.
    #[inline]
    #[track_caller]
    pub(crate) fn write<const CHECKED: bool>(&mut self, handle: H) -> &mut T {
        let key = self.key(handle);
        if self.journal.needs_entry::<CHECKED>() {
            self.save(key);
        }
        match self.slots.get_mut(key) {
            Some(item) => item,
            None => stale(H::NOUN, handle.raw().slot),
        }
    }

    /// [`remove`](Self::remove), with `CHECKED` as for [`write`](Self::write).
    #[inline]
    #[track_caller]
    pub(crate) fn take<const CHECKED: bool>(&mut self, handle: H) -> T {
        if self.journal.needs_entry::<CHECKED>() {
            return self.detach(handle);
        }
        match self.slots.remove(self.key(handle)) {
            Some(item) => item,
            None => stale(H::NOUN, handle.raw().slot),
        }
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn detach(&mut self, handle: H) -> T {
        let key = self.key(handle);
        let Some(item) = self.slots.detach(key) else { stale(H::NOUN, handle.raw().slot) };
        self.journal.push(Change::Detached(key, item));
        item
    }

    /// Journals the item at `key`, which is about to be overwritten.
    #[cold]
    #[inline(never)]
    fn save(&mut self, key: DefaultKey) {
        if let Some(&item) = self.slots.get(key) {
            self.journal.push(Change::Wrote(key, item));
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
fn stale(noun: &str, slot: u32) -> ! {
    if slot == HIDDEN.slot {
        HAS_READ_HIDDEN.set(true);
        // Unlike a panic, this prints nothing.
        std::panic::resume_unwind(Box::new("a thread cannot read the regions of another function"));
    }
    panic!("this {noun} was erased, or belongs to another `Ir`")
}

impl<H: ArenaHandle, T: Copy> Index<H> for Arena<H, T> {
    type Output = T;

    #[inline]
    #[track_caller]
    fn index(&self, handle: H) -> &T {
        match self.get(handle) {
            Some(item) => item,
            None => stale(H::NOUN, handle.raw().slot),
        }
    }
}

impl<H: ArenaHandle, T: Copy> IndexMut<H> for Arena<H, T> {
    #[inline]
    #[track_caller]
    fn index_mut(&mut self, handle: H) -> &mut T {
        self.write::<true>(handle)
    }
}

impl<H, T> Transactional for Arena<H, T> {
    fn begin(&mut self) {
        self.journal.begin();
    }

    fn commit(&mut self) {
        self.journal.commit(|change| {
            // Only a removal frees a slot, and that needs the key to be attached.
            if let Change::Detached(key, item) = change {
                self.slots.reattach(key, item);
                self.slots.remove(key);
            }
        });
    }

    fn roll_back(&mut self) {
        self.journal.roll_back(|change| match change {
            Change::Inserted(key) => drop(self.slots.remove(key)),
            Change::Wrote(key, item) => self.slots[key] = item,
            Change::Detached(key, item) => self.slots.reattach(key, item),
        });
    }
}
