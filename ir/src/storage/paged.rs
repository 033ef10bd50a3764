//! A map for handles that were made together.

use hashbrown::HashMap;

use super::handles::ArenaHandle;

const PAGE: usize = 32;

/// Maps handles to values, a page of neighbouring slots at a time.
///
/// Over a whole module it is nearly as quick as an array indexed by slot, and over a few ops of a
/// huge `Ir` it stays small. A handle displaces an older one of its slot.
#[derive(Clone)]
pub(crate) struct PagedMap<H, V> {
    entries: Vec<Option<(H, V)>>,
    page_starts: HashMap<u32, u32>,
    /// The page of the last insert and its start, which most look-ups want.
    recent: (u32, u32),
}

impl<H, V> Default for PagedMap<H, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), page_starts: HashMap::new(), recent: (u32::MAX, 0) }
    }
}

#[inline]
fn locate(handle: impl ArenaHandle) -> (u32, usize) {
    (handle.raw().slot / PAGE as u32, handle.raw().slot as usize % PAGE)
}

impl<H: ArenaHandle, V: Copy> PagedMap<H, V> {
    #[inline]
    pub(crate) fn get(&self, handle: H) -> Option<V> {
        let (page, offset) = locate(handle);
        let start =
            if page == self.recent.0 { self.recent.1 } else { *self.page_starts.get(&page)? };
        self.entries[start as usize + offset].filter(|entry| entry.0 == handle).map(|entry| entry.1)
    }

    #[inline]
    pub(crate) fn insert(&mut self, handle: H, value: V) {
        let (page, offset) = locate(handle);
        if page != self.recent.0 {
            let start = *self.page_starts.entry(page).or_insert_with(|| {
                let start = self.entries.len();
                self.entries.resize(start + PAGE, None);
                start as u32
            });
            self.recent = (page, start);
        }
        self.entries[self.recent.1 as usize + offset] = Some((handle, value));
    }
}
