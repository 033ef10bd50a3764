//! The table of strings.

use regionir::{Context, Ident};

use super::cursor::Cursor;
use super::error::Result;

/// The strings of a file. Each is interned when it is first used.
pub(super) struct Strings<'a> {
    texts: Vec<&'a [u8]>,
    idents: Vec<Option<Ident>>,
}

impl<'a> Strings<'a> {
    /// Reads the section: the lengths from the last string to the first, and then the strings.
    pub(super) fn read(mut section: Cursor<'a>) -> Result<Self> {
        let count = section.count()?;
        let lengths = (0..count).map(|_| section.number()).collect::<Result<Vec<_>>>()?;
        let mut texts = Vec::with_capacity(count);
        for &len in lengths.iter().rev() {
            let string = section.split(len)?;
            let Some((0, text)) = string.rest().split_last() else {
                return Err(string.error("a string must end with a null byte"));
            };
            texts.push(text);
        }
        section.finish("the strings")?;
        Ok(Self { texts, idents: vec![None; count] })
    }

    /// Reads a reference to a string.
    pub(super) fn ident(&mut self, ctx: &Context, cursor: &mut Cursor<'_>) -> Result<Ident> {
        let index = cursor.index(self.texts.len(), "string")?;
        Ok(self.intern(ctx, index))
    }

    /// Reads a reference to a string, with a flag if `has_flag`. An absent flag counts as unset.
    pub(super) fn flagged_ident(
        &mut self,
        ctx: &Context,
        cursor: &mut Cursor<'_>,
        has_flag: bool,
    ) -> Result<(Ident, bool)> {
        if !has_flag {
            return Ok((self.ident(ctx, cursor)?, false));
        }
        let (index, flag) = cursor.flagged_index(self.texts.len(), "string")?;
        Ok((self.intern(ctx, index), flag))
    }

    fn intern(&mut self, ctx: &Context, index: usize) -> Ident {
        *self.idents[index].get_or_insert_with(|| ctx.ident(self.texts[index]))
    }
}
