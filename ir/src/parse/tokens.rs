//! Reading tokens and lists. There is no separate lexer: the parser looks at the bytes.

use std::borrow::Cow;
use std::fmt::Display;

use super::state::{OpParser, Parser};
use crate::lexical::{is_bare, scan, scan_string, scan_suffix, starts_keyword, unescape};
use crate::{Diagnostic, Ident, Result};

const VERTICAL_TAB: u8 = 0x0B;
const FORM_FEED: u8 = 0x0C;

/// The printable characters that no token starts with.
const STRAY_CHARACTERS: &[u8] = b"$&';\\`~";

/// # Tokens
///
/// A `token` is punctuation or a keyword. Spaces and comments between tokens are skipped.
impl<'a> Parser<'a> {
    /// Whether `token` comes next.
    pub fn is_next(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [first, ..] if first != self.peek() => false,
            [b',' | b':' | b'=' | b'(' | b')' | b'<' | b'>' | b'[' | b']'] => true,
            _ => self.is_whole_token(token.as_bytes()),
        }
    }

    /// Whether `token` comes next, and is not just the start of a longer token.
    fn is_whole_token(&self, token: &[u8]) -> bool {
        let Some(rest) = self.text[self.pos..].strip_prefix(token) else { return false };
        match (token, rest) {
            (b"-", [b'>', ..]) | (b"{", [b'-', b'#', ..]) => false,
            (&[first, ..], &[next, ..]) => !(starts_keyword(first) && is_bare(next)),
            _ => true,
        }
    }

    /// Whether `text`, which needs no escapes, comes next in quotes.
    pub(crate) fn is_string_next(&self, text: &str) -> bool {
        let Some(inside) = self.text[self.pos..].strip_prefix(b"\"") else { return false };
        inside.strip_prefix(text.as_bytes()).is_some_and(|rest| rest.starts_with(b"\""))
    }

    /// Reads `token` if it comes next, and says whether it did.
    #[doc(alias = "parseOptionalKeyword")]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is_next(token);
        if is_next {
            self.advance_to(self.pos + token.len());
        }
        is_next
    }

    /// Reads `token`.
    #[inline(never)]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("'{token}'"))) }
    }

    /// The keyword that comes next, which is empty if none does.
    pub(super) fn peek_keyword(&self) -> &'a [u8] {
        if starts_keyword(self.peek()) {
            &self.text[self.pos..scan(self.text, self.pos, is_bare)]
        } else {
            &[]
        }
    }

    /// Whether any keyword comes next.
    pub fn is_keyword_next(&self) -> bool {
        starts_keyword(self.peek())
    }

    /// Reads any keyword.
    pub fn keyword(&mut self) -> Result<&'a str> {
        let word = self.peek_keyword();
        if word.is_empty() {
            return Err(self.expected("a keyword"));
        }
        self.advance_to(self.pos + word.len());
        Ok(str::from_utf8(word).expect("a keyword is ASCII"))
    }

    /// Reads a keyword, or a string in place of one.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.peek() {
            b'"' => self.string_bytes(),
            byte if starts_keyword(byte) => Ok(self.keyword()?.as_bytes().into()),
            _ => Err(self.expected("a name")),
        }
    }

    /// Whether a keyword or a string starts at `offset`.
    pub(super) fn is_name_at(&self, offset: usize) -> bool {
        let first = self.byte_at(offset);
        starts_keyword(first) || first == b'"'
    }

    /// Reads a string, and returns what is between its quotes, with the escapes as written.
    pub(super) fn raw_string(&mut self) -> Result<&'a [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.pos;
        let end = scan_string(self.text, start).map_err(|problem| self.malformed(problem))?;
        if let Some(offset) = memchr::memchr2(VERTICAL_TAB, FORM_FEED, &self.text[start..end]) {
            let problem = "this character must be escaped in a string";
            return Err(self.error_at_offset(start + offset, problem));
        }
        self.advance_to(end);
        Ok(&self.text[start + 1..end - 1])
    }

    /// Reads a string, and returns the bytes that it stands for.
    pub(super) fn string_bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        self.raw_string().map(unescape)
    }

    /// Reads `"text"`.
    pub fn string(&mut self) -> Result<Ident> {
        Ok(self.ctx.ident(self.string_bytes()?))
    }

    /// Reads `@name` or `@"any name"`.
    pub fn symbol_name(&mut self) -> Result<Ident> {
        if self.peek() != b'@' {
            return Err(self.expected("a symbol name such as @f"));
        }
        if !self.is_name_at(self.pos + 1) {
            return Err(self.error("a name after '@' starts with a letter, '_' or a quote"));
        }
        self.pos += 1;
        Ok(self.ctx.ident(self.keyword_or_string()?))
    }

    /// Reads a name that starts with `sigil`, and returns it with the sigil. `what` describes the
    /// name for an error.
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Result<&'a [u8]> {
        if self.peek() != sigil {
            return Err(self.expected(what));
        }
        let start = self.pos;
        let end = scan_suffix(self.text, start + 1);
        if end == start + 1 {
            return Err(self.error(format_args!("expected a name after '{}'", char::from(sigil))));
        }
        self.advance_to(end);
        Ok(&self.text[start..end])
    }

    /// Reads one item or more, with commas between.
    #[inline]
    pub fn comma_separated<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        comma_separated(self, |p| p, item)
    }

    /// Reads `open`, any number of items with commas between, and `close`.
    #[doc(alias = "parseCommaSeparatedList")]
    #[inline]
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        list(self, |p| p, open, close, item)
    }

    /// An error that reads `expected {what}`. As in MLIR, it points just past the last token, which
    /// may be lines before the next one.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let byte = self.peek();
        if byte == b'"'
            && let Err(problem) = scan_string(self.text, self.pos)
        {
            return self.malformed(problem);
        }
        let starts_token = byte.is_ascii_graphic() && !STRAY_CHARACTERS.contains(&byte);
        if !starts_token && !self.is_at_end() {
            return self.error(format_args!("unexpected character; expected {what}"));
        }
        let is_first_token = self.prev_end == 0;
        let offset = if is_first_token { self.pos } else { self.prev_end };
        self.error_at_offset(offset, format_args!("expected {what}"))
    }
}

/// # Lists
impl OpParser<'_> {
    /// Like [`Parser::list`], for items that need this parser.
    #[inline]
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        list(self, |p| &mut p.parser, open, close, item)
    }

    /// Like [`Parser::comma_separated`], for items that need this parser.
    #[inline]
    pub fn comma_separated<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        comma_separated(self, |p| &mut p.parser, item)
    }
}

/// [`Parser::comma_separated`] for either parser `P`, from which `tokens` gets the [`Parser`].
#[inline]
fn comma_separated<'a, P, T>(
    p: &mut P,
    tokens: fn(&mut P) -> &mut Parser<'a>,
    mut item: impl FnMut(&mut P) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    loop {
        items.push(item(p)?);
        if !tokens(p).eat(",") {
            return Ok(items);
        }
    }
}

/// [`Parser::list`] for either parser `P`, from which `tokens` gets the [`Parser`].
#[inline]
fn list<'a, P, T>(
    p: &mut P,
    tokens: fn(&mut P) -> &mut Parser<'a>,
    open: &str,
    close: &str,
    item: impl FnMut(&mut P) -> Result<T>,
) -> Result<Vec<T>> {
    tokens(p).expect(open)?;
    if tokens(p).eat(close) {
        return Ok(Vec::new());
    }
    let items = comma_separated(p, tokens, item)?;
    if !tokens(p).eat(close) {
        return Err(tokens(p).expected(format_args!("',' or '{close}'")));
    }
    Ok(items)
}
