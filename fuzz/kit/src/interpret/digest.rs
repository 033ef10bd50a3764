//! The hash that represents the result of an uninterpreted function, or a history of events.
//!
//! A digest depends on text and never on handles, so a seed gives the same run in every process.

use crate::random::mix;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Digest {
    pub bits: u64,
}

impl Digest {
    pub(super) const fn new(bits: u64) -> Self {
        Self { bits }
    }

    pub(super) fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        let mut digest = Self::new(bytes.len() as u64);
        for chunk in bytes.chunks(8) {
            let word = chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
            digest = digest.with_word(word);
        }
        digest
    }

    /// The digest of this one followed by `word`.
    pub(super) fn with_word(self, word: u64) -> Self {
        Self::new(mix(self.bits, word))
    }

    /// The digest of this one followed by `next`.
    pub(super) fn with(self, next: Self) -> Self {
        self.with_word(next.bits)
    }
}
