//! The hasher of [`HandleMap`](crate::HandleMap) and [`HandleSet`](crate::HandleSet).
//!
//! A handle hashes as a small number, and handles are mostly looked up in the order in which they
//! were made. This hasher therefore keeps each *run* of consecutive numbers in consecutive buckets,
//! so that in a table that outgrows the cache a whole run costs one miss. The runs themselves are
//! scattered by a randomly seeded hasher, so no input can be written to make its keys collide.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::LazyLock;

use hashbrown::{DefaultHashBuilder, DefaultHasher};

/// The buckets of a run fill two cache lines.
const RUN_LEN: u64 = 32;

/// The random seed. All tables share one, since most are too short-lived to be worth a new one.
#[derive(Clone)]
pub(super) struct RunHashing(DefaultHashBuilder);

impl Default for RunHashing {
    fn default() -> Self {
        static SEED: LazyLock<DefaultHashBuilder> = LazyLock::new(DefaultHashBuilder::default);
        Self(SEED.clone())
    }
}

impl RunHashing {
    #[inline]
    pub(super) fn hash(&self, key: impl Hash) -> usize {
        let mut hasher = RunHasher { run: self.0.build_hasher(), offset: 0 };
        key.hash(&mut hasher);
        hasher.finish() as usize
    }
}

struct RunHasher {
    /// Hashes all of the key except `offset`.
    run: DefaultHasher,
    /// The position within its run of the number that was written last.
    offset: u64,
}

impl Hasher for RunHasher {
    #[inline]
    fn write_u64(&mut self, number: u64) {
        let offset = number % RUN_LEN;
        let run_start = number - offset;
        // The offset of the previous number is hashed in the bits that this one leaves free.
        self.run.write_u64(run_start + self.offset);
        self.offset = offset;
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.run.write(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.run.finish().wrapping_add(self.offset)
    }
}
