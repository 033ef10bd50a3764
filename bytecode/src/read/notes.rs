//! Reading the [notes](crate::format::note).

use hashbrown::HashMap;

use super::cursor::Cursor;
use super::entries::Entries;
use super::error::Result;
use crate::format::note;

/// The notes about each entry, by its position. Where fields refer to other entries, a cursor at
/// those fields is kept, so that they are decoded only with their subject.
#[derive(Default)]
pub(super) struct Notes<'a> {
    pub(super) merged_properties: HashMap<usize, Cursor<'a>>,
    pub(super) aliases: HashMap<usize, Vec<Cursor<'a>>>,
    /// Pairs of a distinct number and its identity.
    pub(super) identities: HashMap<usize, Vec<(u64, u64)>>,
}

impl<'a> Notes<'a> {
    pub(super) fn read(entries: &Entries<'a>) -> Result<Self> {
        let mut notes = Self::default();
        let Some(mut cursor) = entries.notes else { return Ok(notes) };
        while !cursor.is_at_end() {
            let start = cursor;
            let code = cursor.number()?;
            let subject = if matches!(code, note::ALIAS_IN_TYPE | note::DISTINCT_IN_TYPE) {
                entries.attr_count + cursor.index(entries.type_count, "type")?
            } else {
                cursor.index(entries.attr_count, "attribute")?
            };

            // Every note has two fields, and each is a number.
            let fields = cursor;
            let first = cursor.number()?;
            let second = cursor.number()?;
            match code {
                note::MERGED_PROPERTIES => {
                    notes.merged_properties.insert(subject, fields);
                }
                note::ALIAS_IN_ATTR | note::ALIAS_IN_TYPE => {
                    notes.aliases.entry(subject).or_default().push(fields);
                }
                note::DISTINCT_IN_ATTR | note::DISTINCT_IN_TYPE => {
                    notes.identities.entry(subject).or_default().push((first, second));
                }
                _ => return Err(start.error(format_args!("a note has the unknown code {code}"))),
            }
        }
        Ok(notes)
    }
}
