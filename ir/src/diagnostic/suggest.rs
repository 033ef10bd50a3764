//! Guessing which name a wrong one was meant to be.

use crate::collections::sort::sort;

/// A longer name is not a typo, and comparing it would be slow.
const MAX_BYTES: usize = 200;
const MAX_SUGGESTIONS: usize = 3;
/// A shorter text would be a part of too many names.
const MIN_PART_BYTES: usize = 3;
/// A typo may have one edit for this many bytes of the name.
const BYTES_PER_EDIT: usize = 3;
/// A typo of even the shortest name may have this many edits.
const MIN_ALLOWED_EDITS: usize = 2;

/// The few `names` that resemble `wrong`, nearest first: each is a few edits away, contains
/// `wrong`, or has `wrong` as its initials.
pub(super) fn similar_names<'a>(
    wrong: &str,
    names: &mut dyn Iterator<Item = &'a str>,
) -> Vec<&'a str> {
    if wrong.len() > MAX_BYTES {
        return Vec::new();
    }
    let wrong = wrong.to_ascii_lowercase();

    let mut similar = Vec::new();
    for name in names {
        let distance = strsim::levenshtein(&wrong, &name.to_ascii_lowercase());
        // The prefix of a dialect does not count, since all its names share that.
        let own_len = name.rsplit('.').next().map_or(0, str::len);
        let is_typo = distance <= own_len.div_ceil(BYTES_PER_EDIT).max(MIN_ALLOWED_EDITS);
        let is_part = wrong.len() >= MIN_PART_BYTES && name.contains(&wrong);
        let initials = name.split('-').filter_map(|word| word.chars().next());
        if is_typo || is_part || initials.eq(wrong.chars()) {
            similar.push((distance, name));
        }
    }
    sort(&mut similar);
    similar.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect()
}
