//! Writing tokens, lists and line breaks.

use std::fmt;
use std::io::Write as _;

use super::state::{OpPrinter, Printer};
use crate::lexical::{is_bare, starts_keyword};
use crate::{Attr, Ident, Int, NamedAttr, Type};

/// Writing decimal takes quadratic time, so integers of more bits are written in hexadecimal.
const MAX_DECIMAL_BITS: u64 = 64_000;

/// How many spaces each level of nesting adds.
const INDENT_STEP: usize = 2;
/// Indentation stops growing here, or the text would be quadratic in the nesting.
const MAX_INDENT: usize = INDENT_STEP * 1024;

/// # Tokens
impl Printer<'_> {
    pub(super) fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        // A copy of a fixed length needs no call of `memcpy`, and most tokens are this short.
        match *bytes {
            [only] => self.out.push(only),
            [first, second] => self.out.extend_from_slice(&[first, second]),
            [first, second, third] => self.out.extend_from_slice(&[first, second, third]),
            _ => self.out.extend_from_slice(bytes),
        }
        self
    }

    /// Writes the bytes of `ident` as they are.
    pub(super) fn ident(&mut self, ident: Ident) -> &mut Self {
        self.bytes(ident.as_bytes(self.ctx))
    }

    pub(super) fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Writes `text` as it is.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// Writes what `value` displays, as it is.
    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        // Writing to a `Vec` cannot fail.
        write!(self.out, "{value}").ok();
        self
    }

    /// Writes an integer.
    #[inline]
    pub fn integer(&mut self, value: impl Into<Int>) -> &mut Self {
        let value = value.into();
        match value.to::<i64>() {
            Some(small) => self.number(small),
            None if value.magnitude_bits() <= MAX_DECIMAL_BITS => self.display(value),
            None => self.display(format_args!("{value:#X}")),
        }
    }

    /// Writes two hexadecimal digits for each byte.
    pub(super) fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        self.out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 0xF)]));
        self
    }

    /// Writes `"text"`, with all but printable ASCII escaped.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let needs_escape = |byte: &u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F..);
        let mut rest = text.as_ref();
        self.text("\"");
        while let Some(offset) = rest.iter().position(needs_escape) {
            self.bytes(&rest[..offset]);
            match rest[offset] {
                b'\\' => self.text("\\\\"),
                byte => self.text("\\").hex(&[byte]),
            };
            rest = &rest[offset + 1..];
        }
        self.bytes(rest).text("\"")
    }

    /// Writes `text` bare if it is a keyword, and otherwise as a string.
    pub fn keyword_or_string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let text = text.as_ref();
        let is_keyword = text.first().is_some_and(|&first| starts_keyword(first))
            && text.iter().all(|&byte| is_bare(byte));
        if is_keyword { self.bytes(text) } else { self.string(text) }
    }

    /// Writes `@name` or `@"any name"`.
    pub fn symbol_name(&mut self, name: Ident) -> &mut Self {
        let name = name.as_bytes(self.ctx);
        self.text("@").keyword_or_string(name)
    }

    /// Writes each item, with commas between.
    #[doc(alias = "interleaveComma")]
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        self.separated(", ", items, print)
    }

    /// Writes each item, with `separator` between.
    #[inline]
    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        separated(self, |p| p, separator, items, print)
    }

    /// Runs `print`, and says whether it wrote anything.
    pub(crate) fn writes_anything(&mut self, print: impl FnOnce(&mut Self)) -> bool {
        let start = self.out.len();
        print(self);
        self.out.len() > start
    }
}

/// Repeats methods of `Printer`, so that they return the `OpPrinter` for chaining.
macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*);)*) => {$(
        #[doc = concat!("See [`Printer::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(&mut self, $($argument: $type),*) -> &mut Self {
            self.printer.$name($($argument),*);
            self
        }
    )*};
}

/// # Tokens
impl OpPrinter<'_> {
    forward! {
        text(text: &str);
        display(value: impl fmt::Display);
        integer(value: impl Into<Int>);
        string(text: impl AsRef<[u8]>);
        keyword_or_string(text: impl AsRef<[u8]>);
        symbol_name(name: Ident);
        ty(ty: Type);
        types(types: impl IntoIterator<Item = Type>);
        result_types(types: impl IntoIterator<Item = Type>);
        arrow_types(types: impl IntoIterator<Item = Type>);
        function_type(inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>);
        attr(attr: Attr);
        dict(entries: impl IntoIterator<Item = NamedAttr>);
    }

    /// Like [`Printer::list`], for items that need this printer.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        self.separated(", ", items, print)
    }

    /// Like [`Printer::separated`], for items that need this printer.
    #[inline]
    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        separated(self, |p| &mut p.printer, separator, items, print)
    }

    /// Starts a new line, indented as the op is.
    pub fn newline(&mut self) -> &mut Self {
        let out = &mut self.printer.out;
        let end = out.len() + "\n".len() + self.indent.min(MAX_INDENT);
        // A copy of a fixed length needs no call of `memcpy`, and is enough for the usual
        // indentation.
        out.extend_from_slice(b"\n               ");
        out.resize(end, b' ');
        self
    }

    /// Runs `print` with new lines indented one level more.
    #[doc(alias = "increaseIndent")]
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) -> &mut Self {
        self.indent += INDENT_STEP;
        print(self);
        self.indent -= INDENT_STEP;
        self
    }
}

/// Writes each item through `p`, which is or holds a `Printer`, with `separator` between.
#[inline]
fn separated<'p, 'a, P, T>(
    p: &'p mut P,
    printer: impl Fn(&mut P) -> &mut Printer<'a>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut print: impl FnMut(&mut P, T),
) -> &'p mut P {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            printer(p).text(separator);
        }
        print(p, item);
    }
    p
}
