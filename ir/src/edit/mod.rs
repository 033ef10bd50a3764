//! Every way to change an `Ir`. Each edit checks first, then changes, then records.

mod attrs;
pub(crate) mod blocks;
pub(crate) mod clone;
pub(crate) mod create;
mod erase;
pub(crate) mod operands;
pub(crate) mod place;
pub(crate) mod record;
mod values;

use smallvec::SmallVec;

use crate::storage::out_of_range;

/// A flag for each of `len` items, set for those at `indices`.
#[track_caller]
fn flags(len: usize, indices: impl IntoIterator<Item = usize>, noun: &str) -> SmallVec<[bool; 32]> {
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
fn check_insert_index(index: usize, len: usize, noun: &str) {
    if index > len {
        out_of_range(index, len, noun);
    }
}
