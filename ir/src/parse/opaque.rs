//! Reading *opaque text*: the body of a type or attribute that no registered dialect declares.
//!
//! The text is kept as it is. The parser only looks for its *mentions*: the aliases, symbols,
//! distinct numbers and resources that it names, whose meaning is defined outside it.

use std::ops::Range;

use super::state::{Mark, Parser};
use crate::builtin::opaque::{Mention, MentionTarget};
use crate::lexical::{is_bare, scan, scan_string, scan_suffix};
use crate::{AttrKind, Ident, Opaque, Result};

/// An [`Opaque`] that owns its parts.
pub(super) struct OpaqueText {
    dialect: Ident,
    body: Vec<u8>,
    mentions: Vec<Mention>,
}

impl OpaqueText {
    pub(super) fn as_opaque(&self) -> Opaque<'_> {
        Opaque { dialect: self.dialect, body: &self.body, mentions: &self.mentions }
    }
}

impl Parser<'_> {
    /// Keeps the text of `range`, with CRLF turned into LF. The caller must reposition the parser
    /// afterwards.
    pub(super) fn opaque_text(
        &mut self,
        dialect: &[u8],
        range: Range<usize>,
    ) -> Result<OpaqueText> {
        let mut body = Vec::with_capacity(range.len());
        let mut mentions = Vec::new();
        let mut at = range.start;
        while at < range.end {
            let mention = self.mention_at(at)?;
            let token_end = mention.map_or_else(|| self.plain_token_end(at), |found| found.end);
            if let Some(Mention { start, end, target }) = mention
                && end <= range.end
            {
                let in_body = |offset: usize| body.len() + offset - at;
                mentions.push(Mention { start: in_body(start), end: in_body(end), target });
            }

            if self.text[at] == b'\n' {
                while body.last() == Some(&b'\r') {
                    body.pop();
                }
            }
            let token_end = token_end.min(range.end);
            body.extend_from_slice(&self.text[at..token_end]);
            at = token_end;
        }
        Ok(OpaqueText { dialect: self.ctx.ident(dialect), body, mentions })
    }

    /// The end of the string, word or single byte at `start`, which starts no mention.
    fn plain_token_end(&self, start: usize) -> usize {
        match self.text[start] {
            b'"' => scan_string(self.text, start).unwrap_or(start + 1),
            b'#' | b'!' => scan(self.text, start + 1, is_bare),
            _ => scan(self.text, start, is_bare).max(start + 1),
        }
    }

    /// The mention that the token at `start` begins, if any. Its offsets are in the whole text.
    fn mention_at(&mut self, start: usize) -> Result<Option<Mention>> {
        self.rewind(Mark::at(start));
        match self.peek() {
            b'#' | b'!' => self.alias_mention(),
            b'@' if self.is_name_at(start + 1) => Ok(self.symbol_mention()),
            _ if self.eat("distinct") => Ok(self.distinct_mention()),
            _ if self.eat("dense_resource") => self.resource_mention(),
            _ => Ok(None),
        }
    }

    /// Reads `#name` or `!name`, which might be undefined.
    fn alias_mention(&mut self) -> Result<Option<Mention>> {
        let start = self.pos;
        let end = scan_suffix(self.text, start + 1);
        let name = &self.text[start..end];
        if end == start + 1 || !self.looks_like_alias(name, end) {
            return Ok(None);
        }
        let alias = self.aliases.get(name).copied();
        self.check_depth(start, alias.map_or(0, |alias| alias.depth + 1))?;
        let target = MentionTarget::Alias(alias.map(|alias| alias.value));
        Ok(Some(Mention { start, end, target }))
    }

    /// Reads `@outer::@inner`. Unlike a symbol reference elsewhere, it may be followed by any text.
    fn symbol_mention(&mut self) -> Option<Mention> {
        let start = self.pos;
        let mut path = vec![self.symbol_name().ok()?];
        while self.text[self.prev_end..].starts_with(b"::@")
            && self.is_name_at(self.prev_end + "::@".len())
        {
            self.advance_to(self.prev_end + "::".len());
            path.push(self.symbol_name().ok()?);
        }
        let reference = self.ctx.intern_attr(AttrKind::SymbolRef(&path));
        Some(Mention { start, end: self.prev_end, target: MentionTarget::Symbol(reference) })
    }

    /// Reads the `[number` after `distinct`.
    fn distinct_mention(&mut self) -> Option<Mention> {
        if !self.eat("[") || !self.peek().is_ascii_digit() {
            return None;
        }
        let start = self.pos;
        let number = self.integer().ok()?;
        let target = MentionTarget::Distinct(self.distinct_entry(number).id);
        Some(Mention { start, end: self.prev_end, target })
    }

    /// Reads the `<key` after `dense_resource`.
    fn resource_mention(&mut self) -> Result<Option<Mention>> {
        if !self.eat("<") || !self.is_name_at(self.pos) {
            return Ok(None);
        }
        let start = self.pos;
        let key = self.ctx.ident(self.keyword_or_string()?);
        let target = MentionTarget::Resource(key, self.blobs.get(key).copied());
        Ok(Some(Mention { start, end: self.prev_end, target }))
    }
}
