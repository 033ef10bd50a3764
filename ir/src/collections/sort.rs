//! Sorting that is compiled once.
//!
//! The standard library compiles its sort anew for each type and each comparison, at about 10 KB of
//! machine code a time. These functions share one copy, which sorts positions. They are stable, and
//! allocate nothing for a list that is short or sorted already.

use std::cmp::Ordering;

/// Up to this length, insertion sort is faster.
const MAX_SHORT_LEN: usize = 12;

/// Sorts `items` in ascending order.
pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

/// Sorts `items` by their keys.
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |left, right| key(left).cmp(&key(right)));
}

/// Sorts `items` in the order of `compare`.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() <= MAX_SHORT_LEN {
        return insertion_sort(items.len(), &mut |left, right| {
            let is_out_of_order = compare(&items[left], &items[right]).is_gt();
            if is_out_of_order {
                items.swap(left, right);
            }
            is_out_of_order
        });
    }
    let swaps = sorting_swaps(items.len(), &|left, right| compare(&items[left], &items[right]));
    for (position, &source) in swaps.iter().enumerate() {
        items.swap(position, source);
    }
}

/// Sorts a list through `put_in_order`, which swaps two items if it must, and says whether it did.
#[inline(never)]
fn insertion_sort(len: usize, put_in_order: &mut dyn FnMut(usize, usize) -> bool) {
    for mut position in 1..len {
        while position > 0 && put_in_order(position - 1, position) {
            position -= 1;
        }
    }
}

/// For each position in turn, the position to swap it with so that the list ends up sorted. The
/// result is empty if the list is sorted already.
#[inline(never)]
fn sorting_swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|position| compare(position - 1, position).is_le()) {
        return Vec::new();
    }
    let mut sorted: Vec<usize> = (0..len).collect();
    sorted.sort_by(|&left, &right| compare(left, right));

    // An item is named by its first position. Each swap moves one item out of the way.
    let mut item_at: Vec<usize> = (0..len).collect();
    let mut position_of = item_at.clone();
    for (position, entry) in sorted.iter_mut().enumerate() {
        let source = position_of[*entry];
        item_at[source] = item_at[position];
        position_of[item_at[source]] = source;
        *entry = source;
    }
    sorted
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn sorts_as_the_standard_library_does(mut pairs: Vec<(u8, u8)>) {
            let mut expected = pairs.clone();
            expected.sort_by_key(|pair| pair.0 % 8);
            super::sort_by_key(&mut pairs, |pair| pair.0 % 8);
            prop_assert_eq!(pairs, expected);
        }
    }
}
