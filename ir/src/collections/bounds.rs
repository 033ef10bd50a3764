//! Checking and clipping positions in lists. A `noun` names the items in a panic's message.

use std::ops::{Bound, RangeBounds};

use smallvec::SmallVec;

/// The item `index` of a list that `owner` has.
#[inline]
#[track_caller]
pub(crate) fn item_at<T: Copy>(items: &[T], index: usize, noun: &str) -> T {
    match items.get(index) {
        Some(&item) => item,
        None => out_of_range(index, items.len(), noun),
    }
}

#[cold]
#[track_caller]
fn out_of_range(index: usize, len: usize, noun: &str) -> ! {
    panic!("{noun} #{index} is out of range: there are {len}")
}

/// A flag for each of `len` items, set for those at `indices`.
#[track_caller]
pub(crate) fn flags(
    len: usize,
    indices: impl IntoIterator<Item = usize>,
    noun: &str,
) -> SmallVec<[bool; 32]> {
    let mut flags = SmallVec::from_elem(false, len);
    for index in indices {
        match flags.get_mut(index) {
            Some(flag) => *flag = true,
            None => out_of_range(index, len, noun),
        }
    }
    flags
}

#[track_caller]
pub(crate) fn check_insert_index(index: usize, len: usize, noun: &str) {
    if index > len {
        out_of_range(index, len, noun);
    }
}

/// The part of `range` that lies below `len`.
#[inline]
pub(crate) fn clamp(range: impl RangeBounds<usize>, len: usize) -> std::ops::Range<usize> {
    let end = match range.end_bound() {
        Bound::Included(&last) => last.saturating_add(1).min(len),
        Bound::Excluded(&end) => end.min(len),
        Bound::Unbounded => len,
    };
    let start = match range.start_bound() {
        Bound::Included(&start) => start.min(end),
        Bound::Excluded(&before) => before.saturating_add(1).min(end),
        Bound::Unbounded => 0,
    };
    start..end
}
