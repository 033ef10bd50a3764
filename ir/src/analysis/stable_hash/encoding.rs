//! The bytes that are hashed. Numbers are little-endian and of a fixed width on every platform.

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

#[derive(Default)]
pub(super) struct Encoding(Vec<u8>);

impl Encoding {
    pub(super) fn number(&mut self, number: impl Into<u64>) {
        self.0.extend(number.into().to_le_bytes());
    }

    pub(super) fn signed(&mut self, number: i64) {
        self.0.extend(number.to_le_bytes());
    }

    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    pub(super) fn hash(&mut self, hash: u128) {
        self.0.extend(hash.to_le_bytes());
    }

    /// Writes the hash of `bytes`, so that a large constant is not copied.
    pub(super) fn bytes(&mut self, bytes: impl AsRef<[u8]>) {
        self.hash(xxh3_128(bytes.as_ref()));
    }

    pub(super) fn option<T>(&mut self, item: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.0.push(item.is_some().into());
        if let Some(item) = item {
            write(self, item);
        }
    }

    pub(super) fn list<T: Copy>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, T)) {
        self.count(items.len());
        for &item in items {
            write(self, item);
        }
    }

    pub(super) fn drain_into(&mut self, state: &mut Xxh3Default) {
        state.update(&self.0);
        self.0.clear();
    }

    pub(super) fn finish(self) -> u128 {
        xxh3_128(&self.0)
    }
}
