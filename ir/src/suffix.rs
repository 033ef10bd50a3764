//! Making a name unique by numbering it.

/// Calls `claim` on `name`, and then on `name` followed by `separator` and increasing numbers,
/// until `claim` returns true. The numbers start at `next_number`, which is left at the first
/// unused one.
#[inline]
pub(crate) fn add_suffix_until_claimed(
    name: &mut Vec<u8>,
    separator: &str,
    next_number: &mut u32,
    mut claim: impl FnMut(&[u8]) -> bool,
) {
    let base_len = name.len();
    while !claim(name) {
        name.truncate(base_len);
        name.extend_from_slice(separator.as_bytes());
        name.extend_from_slice(itoa::Buffer::new().format(*next_number).as_bytes());
        *next_number += 1;
    }
}
