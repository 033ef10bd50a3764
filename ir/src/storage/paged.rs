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
    /// A copy of part of `page_starts`, by the low bits of the page. Neighbours never collide.
    shortcuts: Vec<(u32, u32)>,
}

impl<H, V> Default for PagedMap<H, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), page_starts: HashMap::new(), shortcuts: Vec::new() }
    }
}

#[inline]
fn locate(handle: impl ArenaHandle) -> (u32, usize) {
    (handle.raw().slot / PAGE as u32, handle.raw().slot as usize % PAGE)
}

impl<H: ArenaHandle, V: Copy> PagedMap<H, V> {
    #[inline]
    fn start_of(&self, page: u32) -> Option<u32> {
        match self.shortcuts.get(page as usize & self.shortcuts.len().wrapping_sub(1))? {
            &(known, start) if known == page => Some(start),
            _ => self.look_up(page),
        }
    }

    #[cold]
    fn look_up(&self, page: u32) -> Option<u32> {
        self.page_starts.get(&page).copied()
    }

    #[inline(always)]
    pub(crate) fn get(&self, handle: H) -> Option<V> {
        let (page, offset) = locate(handle);
        let (known, value) = self.entries[self.start_of(page)? as usize + offset].as_ref()?;
        (*known == handle).then_some(*value)
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, handle: H, value: V) {
        let (page, offset) = locate(handle);
        let start = self.start_of(page).unwrap_or_else(|| self.add_page(page));
        self.entries[start as usize + offset] = Some((handle, value));
    }

    #[cold]
    fn add_page(&mut self, page: u32) -> u32 {
        let start = self.entries.len() as u32;
        if start == 0 {
            self.entries.reserve(4 * PAGE);
        }
        self.entries.resize(start as usize + PAGE, None);
        self.page_starts.insert(page, start);
        let mask = self.page_starts.len().next_power_of_two().max(4) - 1;
        if self.shortcuts.len() <= mask {
            self.shortcuts = vec![(u32::MAX, 0); mask + 1];
            self.page_starts
                .iter()
                .for_each(|(&page, &start)| self.shortcuts[page as usize & mask] = (page, start));
        }
        self.shortcuts[page as usize & mask] = (page, start);
        start
    }
}
