//! A cache from the text of a type, such as `tensor<4xf32>` or `!llvm.ptr`, to the type.
//!
//! Most files repeat their types, which are quicker to look up than to read. A C program spells out a
//! whole struct at each access to a field.

use hashbrown::HashMap;

use crate::Type;
use crate::lexical::scan_suffix;

/// A longer type is found by its first bytes, which saves searching for its end.
const MAX_KEY_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct CachedType<'a> {
    pub(crate) text: &'a [u8],
    pub(crate) ty: Type,
    /// How deep the type nests.
    pub(crate) depth: usize,
}

/// Of the types that share a key, it has the one that was read last.
#[derive(Default)]
pub(crate) struct TypeCache<'a>(HashMap<&'a [u8], CachedType<'a>>);

impl<'a> TypeCache<'a> {
    /// The cached type that `rest` starts with.
    #[inline]
    pub(crate) fn get(&self, rest: &[u8]) -> Option<CachedType<'a>> {
        let key = key_at_start(rest);
        let cached = *self.0.get(key)?;
        (cached.text.len() == key.len() || rest.starts_with(cached.text)).then_some(cached)
    }

    /// Caches the type at the start of `rest`, unless what follows its text might have mattered.
    pub(crate) fn insert(&mut self, rest: &'a [u8], cached: CachedType<'a>) {
        let key = key_at_start(rest);
        let is_complete = match key.contains(&b'<') {
            true => cached.text.starts_with(key) && cached.text.ends_with(b">"),
            false => cached.text == key && cached.text.starts_with(b"!"),
        };
        if is_complete {
            self.0.insert(key, cached);
        }
    }
}

/// The name that `text` starts with, and the angle brackets that directly follow it. Those are cut
/// off after [`MAX_KEY_BYTES`].
#[inline]
fn key_at_start(text: &[u8]) -> &[u8] {
    let name_end = scan_suffix(text, 1);
    if text.get(name_end) != Some(&b'<') {
        return &text[..name_end];
    }
    let longest = &text[..text.len().min(name_end + MAX_KEY_BYTES)];
    let mut open_brackets = 0;
    for (offset, &byte) in longest.iter().enumerate().skip(name_end) {
        match byte {
            b'<' => open_brackets += 1,
            b'>' if open_brackets == 1 => return &text[..=offset],
            b'>' => open_brackets -= 1,
            _ => {}
        }
    }
    longest
}
