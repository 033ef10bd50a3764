//! Checking and clipping positions in lists. A `noun` names the items in a panic's message.

use std::ops::{Bound, Range, RangeBounds};

use smallvec::SmallVec;

/// The item at `index`. It panics if there is none.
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

/// A flag for each of `len` items, set for the items at `indices`.
#[track_caller]
pub(crate) fn flags_at(
    len: usize,
    indices: impl IntoIterator<Item = usize>,
    noun: &str,
) -> SmallVec<[bool; 32]> {
    let mut flags = SmallVec::from_elem(false, len);
    for index in indices {
        check_index(index, len, noun);
        flags[index] = true;
    }
    flags
}

/// Panics unless a list of `len` items has one at `index`.
#[track_caller]
pub(crate) fn check_index(index: usize, len: usize, noun: &str) {
    if index >= len {
        out_of_range(index, len, noun);
    }
}

/// Panics unless something can be inserted at `index` into a list of `len` items.
#[track_caller]
pub(crate) fn check_insert_index(index: usize, len: usize, noun: &str) {
    if index > len {
        out_of_range(index, len, noun);
    }
}

/// The part of `range` that is below `len`.
#[inline]
pub(crate) fn clamp(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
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
