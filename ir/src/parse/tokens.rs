//! Reading tokens. There is no separate lexer: the parser looks at the bytes.

use std::borrow::Cow;

use super::{Mark, Parser};
use crate::{Diagnostic, Ident, Result};

const BARE: u8 = 1;
const SUFFIX: u8 = 2;
const SPACE: u8 = 4;

const VERTICAL_TAB: u8 = 0x0B;
const FORM_FEED: u8 = 0x0C;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.') {
            classes[byte as usize] = BARE | SUFFIX;
        }
        byte += 1;
    }
    classes[b'-' as usize] = SUFFIX;
    (classes[b' ' as usize], classes[b'\t' as usize]) = (SPACE, SPACE);
    (classes[b'\n' as usize], classes[b'\r' as usize]) = (SPACE, SPACE);
    classes[0] = SPACE;
    classes
};

/// Whether `byte` may continue a keyword.
#[inline]
pub(crate) fn is_bare(byte: u8) -> bool {
    CLASSES[byte as usize] & BARE != 0
}

/// Whether `byte` may be in the name after `%`, `^`, `#` or `!`.
#[inline]
pub(crate) fn is_suffix(byte: u8) -> bool {
    CLASSES[byte as usize] & SUFFIX != 0
}

#[inline]
pub(crate) fn starts_keyword(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

/// The end of the run of bytes from `start` that `accept` accepts.
#[inline]
pub(crate) fn scan(text: &[u8], mut start: usize, accept: impl Fn(u8) -> bool) -> usize {
    while text.get(start).is_some_and(|&byte| accept(byte)) {
        start += 1;
    }
    start
}

/// The end of the name that starts at `start`, after its sigil.
#[inline]
pub(crate) fn scan_suffix(text: &[u8], start: usize) -> usize {
    match text.get(start) {
        Some(b'0'..=b'9') => scan(text, start, |byte| byte.is_ascii_digit()),
        _ => scan(text, start, is_suffix),
    }
}

/// The end of the string whose quote is at `start`, or where and why it is malformed.
pub(crate) fn scan_string(text: &[u8], start: usize) -> Result<usize, (usize, &'static str)> {
    let mut at = start + 1;
    loop {
        at =
            memchr::memchr3(b'"', b'\\', b'\n', &text[at..]).map_or(text.len(), |found| at + found);
        match text[at..] {
            [b'"', ..] => return Ok(at + 1),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => at += 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                at += 3
            }
            [b'\\', ..] => return Err((at, "unknown escape in string literal")),
            _ => {
                return Err((
                    at - usize::from(text[at - 1] == b'\r'),
                    "expected '\"' to end the string literal",
                ));
            }
        }
    }
}

pub(crate) fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|digit| digit as u8)
}

/// The bytes that the inside of a well-formed string stands for.
pub(crate) fn unescape(mut inside: &[u8]) -> Cow<'_, [u8]> {
    let mut bytes = Vec::new();
    while let Some(at) = memchr::memchr(b'\\', inside) {
        let (byte, len) = match (inside[at + 1], hex_digit(inside[at + 1])) {
            (_, Some(high)) => (high << 4 | hex_digit(inside[at + 2]).unwrap_or(0), 3),
            (b'n', _) => (b'\n', 2),
            (b't', _) => (b'\t', 2),
            (other, _) => (other, 2),
        };
        bytes.extend_from_slice(&inside[..at]);
        bytes.push(byte);
        inside = &inside[at + len..];
    }
    if bytes.is_empty() { Cow::Borrowed(inside) } else { Cow::Owned([&bytes, inside].concat()) }
}

/// # Tokens
///
/// A `token` is punctuation or a keyword. Spaces and comments between tokens are skipped.
impl<'a> Parser<'a> {
    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub(crate) fn peek(&self) -> u8 {
        self.byte_at(self.pos)
    }

    #[inline]
    pub(crate) fn byte_at(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// Ends a token at `end`, and goes on to the next.
    #[inline]
    pub(crate) fn advance_to(&mut self, end: usize) {
        self.prev_end = end;
        self.pos = scan(self.text, end, |byte| CLASSES[byte as usize] == SPACE);
        if self.peek() == b'/' {
            self.skip_comments();
        }
    }

    fn skip_comments(&mut self) {
        while self.text[self.pos..].starts_with(b"//") {
            let end = memchr::memchr2(b'\n', b'\r', &self.text[self.pos..])
                .map_or(self.text.len(), |at| self.pos + at);
            self.pos = scan(self.text, end, |byte| CLASSES[byte as usize] == SPACE);
        }
    }

    /// Whether `token` comes next.
    #[inline]
    pub fn is_next(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [first, ..] if first != self.peek() => false,
            [b',' | b':' | b'=' | b'(' | b')' | b'<' | b'>' | b'[' | b']'] => true,
            _ => self.is_whole_token(token.as_bytes()),
        }
    }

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
        let rest = self.text[self.pos..].strip_prefix(b"\"");
        let rest = rest.and_then(|rest| rest.strip_prefix(text.as_bytes()));
        rest.is_some_and(|rest| rest.starts_with(b"\""))
    }

    /// Reads `token` if it comes next, and says whether it did.
    #[doc(alias = "parseOptionalKeyword")]
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.is_next(token);
        if is_next {
            self.advance_to(self.pos + token.len());
        }
        is_next
    }

    /// Reads `token`.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("'{token}'"))) }
    }

    /// The keyword that comes next, which is empty if none does.
    #[inline]
    pub(crate) fn peek_keyword(&self) -> &'a [u8] {
        if starts_keyword(self.peek()) {
            &self.text[self.pos..scan(self.text, self.pos, is_bare)]
        } else {
            &[]
        }
    }

    /// Reads any keyword.
    pub fn keyword(&mut self) -> Result<&'a str> {
        match str::from_utf8(self.peek_keyword()) {
            Ok(word) if !word.is_empty() => {
                self.advance_to(self.pos + word.len());
                Ok(word)
            }
            _ => Err(self.expected("a keyword")),
        }
    }

    /// Reads a keyword, or a string that stands in for one.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.peek() {
            b'"' => self.string_bytes(),
            byte if starts_keyword(byte) => Ok(self.keyword()?.as_bytes().into()),
            _ => Err(self.expected("a name")),
        }
    }

    /// Reads a string, and returns what is between its quotes.
    pub(crate) fn raw_string(&mut self) -> Result<&'a [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.pos;
        let end = scan_string(self.text, start)
            .map_err(|(at, problem)| self.error_at_offset(at, problem))?;
        if let Some(at) = memchr::memchr2(VERTICAL_TAB, FORM_FEED, &self.text[start..end]) {
            return Err(
                self.error_at_offset(start + at, "this character must be escaped in a string")
            );
        }
        self.advance_to(end);
        Ok(&self.text[start + 1..end - 1])
    }

    pub(crate) fn string_bytes(&mut self) -> Result<Cow<'a, [u8]>> {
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
        if !starts_keyword(self.byte_at(self.pos + 1)) && self.byte_at(self.pos + 1) != b'"' {
            return Err(self.error("a name after '@' starts with a letter, '_' or a quote"));
        }
        self.pos += 1;
        Ok(self.ctx.ident(self.keyword_or_string()?))
    }

    /// Reads a name that starts with `sigil`, and returns it with that.
    #[inline]
    pub(crate) fn sigil_name(&mut self, sigil: u8, what: &str) -> Result<&'a [u8]> {
        if self.peek() != sigil {
            return Err(self.expected(what));
        }
        let start = self.pos;
        let end = scan_suffix(self.text, self.pos + 1);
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

    /// The place before the next token.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { pos: self.pos, prev_end: self.prev_end }
    }

    /// Goes back to `mark`. Only tokens, types and attributes may have been read since.
    pub fn rewind(&mut self, mark: Mark) {
        (self.pos, self.prev_end) = (mark.pos, mark.prev_end);
    }

    /// An error that says what should have come next. As in MLIR, it points just past the last
    /// token, which may be lines before the next one.
    #[cold]
    pub fn expected(&self, what: impl std::fmt::Display) -> Diagnostic {
        let byte = self.peek();
        if byte == b'"'
            && let Err((at, problem)) = scan_string(self.text, self.pos)
        {
            return self.error_at_offset(at, problem);
        }
        if self.pos < self.text.len() && (!byte.is_ascii_graphic() || b"$&';\\`~".contains(&byte)) {
            return self.error(format_args!("unexpected character; expected {what}"));
        }
        self.error_at_offset(
            if self.prev_end == 0 { self.pos } else { self.prev_end },
            format_args!("expected {what}"),
        )
    }
}

/// These two serve any parser `P` from which `tokens` gets a [`Parser`].
#[inline]
pub(crate) fn comma_separated<'a, P, T>(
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

#[inline]
pub(crate) fn list<'a, P, T>(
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
    if tokens(p).eat(close) {
        Ok(items)
    } else {
        Err(tokens(p).expected(format_args!("',' or '{close}'")))
    }
}
