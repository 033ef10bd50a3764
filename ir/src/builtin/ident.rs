//! Uniqued strings.

use std::borrow::Cow;
use std::fmt;

use crate::Context;
use crate::context::{keep, uniqued_handle};

uniqued_handle! {
    /// A uniqued string: a name, or the contents of a string attribute. It can hold bytes that are
    /// not UTF-8.
    ///
    /// ```
    /// use regionir::prelude::*;
    ///
    /// let ctx = Context::new(Dialects::new());
    /// assert_eq!(ctx.ident("main"), ctx.ident(b"main"));
    /// assert_eq!(ctx.ident("main").as_str(&ctx), Some("main"));
    /// assert_eq!(ctx.ident(b"\xff").as_str(&ctx), None);
    /// ```
    pub struct Ident, common = 0
}

impl Context {
    /// The handle of a string.
    pub fn ident(&self, text: impl AsRef<[u8]>) -> Ident {
        self.intern_bytes(text.as_ref())
    }

    fn intern_bytes(&self, text: &[u8]) -> Ident {
        let position = self.tables(|herd, tables| {
            tables.idents.intern(text, |known| *known == text, || keep(herd, text))
        });
        Ident::at(self, position)
    }

    /// The handle of a string, if it has one already.
    pub(crate) fn find_ident(&self, text: &[u8]) -> Option<Ident> {
        let position = self.tables(|_, tables| tables.idents.find(text, |known| *known == text))?;
        Some(Ident::at(self, position))
    }
}

impl Ident {
    /// The bytes.
    pub fn as_bytes(self, ctx: &Context) -> &[u8] {
        ctx.tables(|_, tables| *tables.idents.get(self.position(ctx)))
    }

    /// The text, if it is UTF-8.
    pub fn as_str(self, ctx: &Context) -> Option<&str> {
        str::from_utf8(self.as_bytes(ctx)).ok()
    }

    /// The text for a message, with anything that is not UTF-8 replaced. To compare or to build a
    /// name, use [`as_bytes`](Self::as_bytes).
    pub fn display(self, ctx: &Context) -> impl fmt::Display + '_ {
        self.to_str_lossy(ctx)
    }

    /// The text that [`display`](Self::display) shows, for an interface that takes a `&str`.
    pub fn to_str_lossy(self, ctx: &Context) -> Cow<'_, str> {
        String::from_utf8_lossy(self.as_bytes(ctx))
    }
}
