//! The bytes that decide everything, and the choices made from them.

use std::ops::RangeInclusive;

use super::Site;

pub(crate) enum Choices<'a> {
    /// Zeros follow the end, and a zero always makes the simplest choice.
    Bytes(&'a [u8]),
    /// The state of a SplitMix64 generator.
    Seeded(u64),
}

impl Choices<'_> {
    fn byte(&mut self) -> u8 {
        match self {
            Self::Bytes(bytes) => bytes.split_off_first().copied().unwrap_or(0),
            Self::Seeded(state) => {
                *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
                let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
                ((mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB) >> 56) as u8
            }
        }
    }

    pub(crate) fn is_exhausted(&self) -> bool {
        matches!(self, Self::Bytes([]))
    }

    pub(crate) fn bits(&mut self, count: u32) -> u64 {
        (0..count.div_ceil(8)).fold(0, |bits, _| bits << 8 | u64::from(self.byte()))
    }

    /// A number up to `most`. Two spare bits keep the remainder fairly even.
    pub(crate) fn up_to(&mut self, most: u64) -> u64 {
        if most == 0 {
            return 0;
        }
        let bits = self.bits((most.ilog2() + 3).min(64));
        most.checked_add(1).map_or(bits, |count| bits % count)
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        Some(items[self.up_to(items.len().checked_sub(1)? as u64) as usize].clone())
    }
}

/// # Random choices
///
/// When the bytes have run out, each gives its first or least answer.
impl Site<'_> {
    /// A number in `range`.
    ///
    /// # Panics
    ///
    /// If the range is empty.
    #[track_caller]
    pub fn number(&mut self, range: RangeInclusive<usize>) -> usize {
        assert!(!range.is_empty(), "there is no number in {range:?}");
        range.start() + self.choices.up_to((range.end() - range.start()) as u64) as usize
    }

    /// Whether something happens that does so `times` times out of `of`.
    pub fn chance(&mut self, times: usize, of: usize) -> bool {
        self.number(1..=of.max(1)) + times > of.max(1)
    }

    /// One of `items`.
    ///
    /// # Panics
    ///
    /// If there are none.
    #[track_caller]
    pub fn choose<T: Clone>(&mut self, items: &[T]) -> T {
        self.choose_any(items).expect("there is nothing to choose from")
    }

    pub(super) fn choose_any<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        self.choices.pick(items)
    }

    /// All of `items`, starting at any one.
    pub(super) fn rotated<'i, T>(
        &mut self,
        items: &'i [T],
    ) -> impl Iterator<Item = &'i T> + use<'i, T> {
        let (front, back) = items.split_at(self.number(0..=items.len().saturating_sub(1)));
        back.iter().chain(front)
    }
}
