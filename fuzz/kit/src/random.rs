//! Reproducible randomness, from a fuzzer's bytes or from a seed.

/// What SplitMix64 adds to its state at each step.
const SPLITMIX_INCREMENT: u64 = 0x9E37_79B9_7F4A_7C15;

/// The output function of SplitMix64, which lets each bit of `state` affect every bit.
fn scramble(state: u64) -> u64 {
    let mut bits = (state ^ (state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}

/// Hashes two words into one. The result is the same in every process.
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    let combined = (first.rotate_left(23) ^ second).wrapping_add(first);
    scramble(combined.wrapping_add(SPLITMIX_INCREMENT))
}

/// A stream of bytes, from which random decisions are made.
pub(crate) enum Random<'a> {
    /// The bytes of a fuzzer. Zeros follow the last byte, and zero selects the simplest option.
    Bytes(&'a [u8]),
    /// The state of a SplitMix64 generator, whose stream never ends.
    Seeded(u64),
}

impl Random<'_> {
    fn byte(&mut self) -> u8 {
        match self {
            Self::Bytes(bytes) => bytes.split_off_first().copied().unwrap_or(0),
            Self::Seeded(state) => {
                *state = state.wrapping_add(SPLITMIX_INCREMENT);
                scramble(*state).to_be_bytes()[0]
            }
        }
    }

    /// Whether the bytes of a fuzzer have run out.
    pub(crate) fn is_exhausted(&self) -> bool {
        matches!(self, Self::Bytes([]))
    }

    /// A number of `count` random bits, with `count` rounded up to whole bytes.
    pub(crate) fn bits(&mut self, count: u32) -> u64 {
        let mut bits = 0;
        for _ in 0..count.div_ceil(8) {
            bits = bits << 8 | u64::from(self.byte());
        }
        bits
    }

    /// A number from 0 to `max`, inclusive.
    pub(crate) fn up_to(&mut self, max: u64) -> u64 {
        // With more bits than `max` has, the remainders are about equally likely.
        const SPARE_BITS: u32 = 2;
        if max == 0 {
            return 0;
        }
        let needed_bits = max.ilog2() + 1;
        let bits = self.bits((needed_bits + SPARE_BITS).min(u64::BITS));
        if max == u64::MAX { bits } else { bits % (max + 1) }
    }

    /// True once in `count` times, and false when the bytes have run out.
    pub(crate) fn one_in(&mut self, count: u64) -> bool {
        self.up_to(count - 1) == count - 1
    }

    /// One of `items`, or `None` if the list is empty.
    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        let last = items.len().checked_sub(1)?;
        let index = self.up_to(last as u64) as usize;
        Some(items[index].clone())
    }
}
