//! Reading the *fields* of an entry, an op or a set of properties: numbers, and references to the
//! tables.

use regionir::{Attr, AttrKind, Context, Decoder, Diagnostic, Ident, Loc, Type};

use super::cursor::Cursor;
use super::entries::{Decoded, State};
use super::error::{Error, Result};
use super::tables::Tables;
use crate::format::attr_code;

pub(super) struct Fields<'r, 'a> {
    pub(super) ctx: &'r Context,
    pub(super) tables: &'r mut Tables<'a>,
    pub(super) cursor: Cursor<'a>,
    /// How many entries are being decoded, each for the one before it.
    pub(super) open_entries: usize,
    /// The greatest depth of the entries that were referred to.
    pub(super) deepest: u32,
}

impl<'r, 'a> Fields<'r, 'a> {
    #[inline]
    pub(super) fn new(ctx: &'r Context, tables: &'r mut Tables<'a>, cursor: Cursor<'a>) -> Self {
        Self { ctx, tables, cursor, open_entries: 0, deepest: 0 }
    }

    /// A reader of other fields, which are at `cursor`.
    #[inline]
    pub(super) fn at(&mut self, cursor: Cursor<'a>) -> Fields<'_, 'a> {
        Fields::new(self.ctx, self.tables, cursor)
    }

    /// Gives the error of `result` the current offset.
    pub(super) fn check<T>(&self, result: regionir::Result<T>) -> Result<T> {
        result.map_err(|problem| Error::locate(self.cursor.offset(), problem))
    }

    /// Counts work on this many `items` against the [budget](super::limits::ExpansionBudget).
    pub(super) fn spend(&mut self, items: usize) -> Result<()> {
        self.tables.budget.spend(items as u64, self.cursor.offset())
    }

    /// The entry at `position`, which is decoded if this is its first use.
    #[inline(always)]
    fn entry(&mut self, position: usize) -> Result<Decoded> {
        let entry = *self.tables.entries.at(position)?;
        let (decoded, depth) = match entry.state {
            State::Read(decoded) => (decoded, entry.depth),
            State::Unread => self.decode_entry(position)?,
            State::Reading => return Err(self.cursor.error("an attribute or type holds itself")),
        };
        self.deepest = self.deepest.max(depth);
        Ok(decoded)
    }

    /// The attribute at `index`, which must exist.
    pub(super) fn attr_at(&mut self, index: usize) -> Result<Attr> {
        Ok(match self.entry(index)? {
            Decoded::Attr(attr) => attr,
            Decoded::Loc(loc) => self.ctx.attr(AttrKind::Loc(loc)),
            Decoded::Type(ty) => self.ctx.type_attr(ty),
        })
    }

    /// The type at `index`, which must exist.
    #[inline]
    pub(super) fn type_at(&mut self, index: usize) -> Result<Type> {
        match self.entry(self.tables.entries.attr_count + index)? {
            Decoded::Type(ty) => Ok(ty),
            _ => Err(self.cursor.error("expected a type")),
        }
    }

    #[inline]
    pub(super) fn attr_index(&mut self) -> Result<usize> {
        self.cursor.index(self.tables.entries.attr_count, "attribute")
    }

    pub(super) fn attr(&mut self) -> Result<Attr> {
        let index = self.attr_index()?;
        self.attr_at(index)
    }

    pub(super) fn optional_attr(&mut self) -> Result<Option<Attr>> {
        let start = self.cursor;
        let (index, is_present) = self.cursor.flagged_number()?;
        if !is_present {
            return Ok(None);
        }
        let index = start.check_index(index, self.tables.entries.attr_count, "attribute")?;
        self.attr_at(index).map(Some)
    }

    #[inline]
    pub(super) fn ty(&mut self) -> Result<Type> {
        let index = self.cursor.index(self.tables.entries.type_count, "type")?;
        self.type_at(index)
    }

    #[inline]
    pub(super) fn loc(&mut self) -> Result<Loc> {
        let offset = self.cursor.offset();
        let index = self.attr_index()?;
        self.loc_at(index, offset)
    }

    /// The location at `index`, which must exist, for what is stored at `offset`.
    #[inline]
    pub(super) fn loc_at(&mut self, index: usize, offset: usize) -> Result<Loc> {
        if let Some(loc) = self.new_point_in_last_source(index) {
            return Ok(loc);
        }
        match self.entry(index)? {
            Decoded::Loc(loc) => Ok(loc),
            _ => Err(Error::new(offset, "expected a location")),
        }
    }

    /// Decodes the entry at `index`, if it is an unread point in the same source file as the last
    /// point. Most ops have such a location, so it skips the checks of cycles and depth.
    #[inline]
    fn new_point_in_last_source(&mut self, index: usize) -> Option<Loc> {
        let Tables { entries, dialects, last_source, .. } = self.tables;
        let entry = *entries.at(index).ok()?;
        let is_unread = matches!(entry.state, State::Unread);
        if !is_unread || entry.is_text() || !dialects.dialects[entry.dialect()].is_builtin {
            return None;
        }
        let source = last_source.as_mut()?;
        // Numbers near the end of a cursor are slower to read, so the end is checked afterwards.
        let mut cursor = entries.bytes_from(entry);
        if cursor.number().ok()? != attr_code::FILE_POINT_LOC
            || cursor.number().ok()? != source.name_index as u64
        {
            return None;
        }
        let line = cursor.small_number().ok()?;
        let column = cursor.small_number().ok()?;
        if cursor.offset() != entry.end {
            return None;
        }
        let loc = source.points.at(self.ctx, line, column);
        entries.at(index).ok()?.state = State::Read(Decoded::Loc(loc));
        Some(loc)
    }

    pub(super) fn string(&mut self) -> Result<Ident> {
        self.tables.strings.ident(self.ctx, &mut self.cursor)
    }

    /// Reads a reference to a string attribute, and returns its string.
    #[inline]
    pub(super) fn string_attr(&mut self) -> Result<Ident> {
        let start = self.cursor;
        self.attr()?.as_ident(self.ctx).ok_or_else(|| start.error("expected a string attribute"))
    }

    /// Reads a count, and then that many items.
    pub(super) fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        // Nested lists could each claim all the bytes that are left, so nothing is reserved.
        (0..self.cursor.count()?).map(|_| item(self)).collect()
    }
}

/// The fields of an entry, as the hook of a dialect sees them.
pub(super) struct DialectFields<'f, 'r, 'a> {
    fields: &'f mut Fields<'r, 'a>,
    version: u64,
    /// The offset of the last error that the hook was given.
    error_offset: Option<usize>,
}

impl<'f, 'r, 'a> DialectFields<'f, 'r, 'a> {
    /// Calls `hook` on `fields`, which were written by this `version` of its dialect.
    pub(super) fn decode<T>(
        fields: &'f mut Fields<'r, 'a>,
        version: u64,
        hook: impl FnOnce(&mut dyn Decoder) -> regionir::Result<T>,
    ) -> Result<T> {
        let start = fields.cursor.offset();
        let mut decoder = Self { fields, version, error_offset: None };
        let result = hook(&mut decoder);
        result.map_err(|problem| Error::locate(decoder.error_offset.unwrap_or(start), problem))
    }

    fn read<T>(
        &mut self,
        read: impl FnOnce(&mut Fields<'r, 'a>) -> Result<T>,
    ) -> std::result::Result<T, Diagnostic> {
        read(self.fields).map_err(|error| {
            self.error_offset = Some(error.offset());
            error.into_problem()
        })
    }
}

impl Decoder for DialectFields<'_, '_, '_> {
    fn context(&self) -> &Context {
        self.fields.ctx
    }

    fn version(&self) -> u64 {
        self.version
    }

    fn byte(&mut self) -> regionir::Result<u8> {
        self.read(|fields| fields.cursor.byte())
    }

    fn number(&mut self) -> regionir::Result<u64> {
        self.read(|fields| fields.cursor.number())
    }

    fn count(&mut self) -> regionir::Result<usize> {
        self.read(|fields| fields.cursor.count())
    }

    fn signed_number(&mut self) -> regionir::Result<i64> {
        self.read(|fields| fields.cursor.signed_number())
    }

    fn bytes(&mut self) -> regionir::Result<&[u8]> {
        self.read(|fields| fields.cursor.sized()).map(Cursor::rest)
    }

    fn string(&mut self) -> regionir::Result<Ident> {
        self.read(Fields::string)
    }

    fn ty(&mut self) -> regionir::Result<Type> {
        self.read(Fields::ty)
    }

    fn attr(&mut self) -> regionir::Result<Attr> {
        self.read(Fields::attr)
    }

    fn optional_attr(&mut self) -> regionir::Result<Option<Attr>> {
        self.read(Fields::optional_attr)
    }
}
