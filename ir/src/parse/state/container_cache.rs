//! A cache from the text of a container type, such as `tensor<4xf32>`, to the type.
//!
//! Most files repeat a few tensor types, which are quicker to look up than to read.

use hashbrown::HashMap;

use crate::Type;

/// Types with a longer text are not cached.
const MAX_BYTES: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct CachedContainer<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) ty: Type,
    /// How deep the type nests.
    pub(crate) depth: usize,
}

#[derive(Default)]
pub(crate) struct ContainerCache<'a> {
    by_text: HashMap<&'a [u8], CachedContainer<'a>>,
    /// The entry that was found last. Types come in runs, so it is tried first.
    last: Option<CachedContainer<'a>>,
}

impl<'a> ContainerCache<'a> {
    /// The cached type that `rest` starts with.
    #[inline]
    pub(crate) fn get(&mut self, rest: &[u8]) -> Option<CachedContainer<'a>> {
        if !self.last.is_some_and(|last| rest.starts_with(last.text)) {
            self.last = Some(*self.by_text.get(key_at_start(rest)?)?);
        }
        self.last
    }

    /// Caches `container`, unless [`get`](Self::get) could never find it.
    pub(crate) fn insert(&mut self, container: CachedContainer<'a>) {
        if key_at_start(container.text) == Some(container.text) {
            self.by_text.insert(container.text, container);
        }
    }
}

/// The start of `text` up to where its angle brackets balance, if they do within [`MAX_BYTES`].
#[inline]
fn key_at_start(text: &[u8]) -> Option<&[u8]> {
    let mut open_brackets = 0;
    for (offset, &byte) in text.iter().enumerate().take(MAX_BYTES) {
        match byte {
            b'<' => open_brackets += 1,
            b'>' if open_brackets == 1 => return Some(&text[..=offset]),
            b'>' => open_brackets -= 1,
            _ => {}
        }
    }
    None
}
