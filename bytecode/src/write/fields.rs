//! Writing the *fields* of an entry, an op or a set of properties: numbers, and references to the
//! tables.

use regionir::{Attr, Context, Encoder, Ident, Loc, Type};

use super::draft::{Draft, HoleKind};
use super::output::Output;
use super::tables::{Subject, Tables};

pub(super) struct Fields<'w, 'a> {
    pub(super) tables: &'w mut Tables<'a>,
    pub(super) draft: &'w mut Draft,
}

impl Fields<'_, '_> {
    /// Writes a reference to the entry `id`.
    #[inline]
    pub(super) fn entry_id(&mut self, id: u32) {
        self.tables.count_use(id);
        self.draft.hole(HoleKind::Entry, id);
    }

    #[inline(always)]
    pub(super) fn entry(&mut self, subject: Subject) {
        let id = self.tables.entry(subject);
        self.entry_id(id);
    }

    pub(super) fn flagged_entry(&mut self, subject: Subject, flag: bool) {
        let id = self.tables.entry(subject);
        self.tables.count_use(id);
        self.draft.hole(HoleKind::FlaggedEntry(flag), id);
    }

    #[inline]
    pub(super) fn loc(&mut self, loc: Loc) {
        self.entry(Subject::Loc(loc));
    }

    /// Writes a reference to the string attribute of `string`.
    #[inline]
    pub(super) fn string_attr(&mut self, string: Ident) {
        self.entry(Subject::String(string));
    }

    /// Writes a count, and then the items.
    pub(super) fn list<T: Copy>(&mut self, items: &[T], write: impl Fn(&mut Self, T)) {
        self.draft.bytes.count(items.len());
        for &item in items {
            write(self, item);
        }
    }
}

impl Encoder for Fields<'_, '_> {
    fn context(&self) -> &Context {
        self.tables.ctx
    }

    #[inline]
    fn byte(&mut self, byte: u8) {
        self.draft.bytes.push(byte);
    }

    #[inline]
    fn number(&mut self, number: u64) {
        self.draft.bytes.number(number);
    }

    fn signed_number(&mut self, number: i64) {
        self.draft.bytes.signed_number(number);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.draft.bytes.sized(bytes);
    }

    fn string(&mut self, string: Ident) {
        let index = self.tables.strings.number(string);
        self.number(index.into());
    }

    #[inline]
    fn ty(&mut self, ty: Type) {
        self.entry(Subject::Type(ty));
    }

    fn attr(&mut self, attr: Attr) {
        self.entry(Subject::of_attr(self.tables.ctx, attr));
    }

    fn optional_attr(&mut self, attr: Option<Attr>) {
        match attr {
            Some(attr) => self.flagged_entry(Subject::of_attr(self.tables.ctx, attr), true),
            None => self.number(0),
        }
    }
}
