//! Writing MLIR text.

mod affine;
mod attrs;
mod definitions;
mod elements;
pub(crate) mod file;
mod format;
mod locs;
mod names;
pub(crate) mod ops;
pub(crate) mod regions;
mod templates;
mod types;

use std::io::Write as _;
use std::{fmt, io};

use hashbrown::HashMap;

use self::definitions::Definitions;
use crate::parse::tokens::{is_bare, starts_keyword};
use crate::{Context, Ident, Int, Type};

/// How to write text. By default: custom forms, and no locations.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(dialects::standard()));
/// let module = ir.parse("%x = arith.constant true")?;
/// let text = module.display_with(&ir, PrintOptions::GENERIC).to_string();
/// assert!(text.contains(r#"%0 = "arith.constant"() <{value = true}> : () -> i1"#));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "OpPrintingFlags")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Whether every op is in generic form.
    pub generic: bool,
    /// Whether locations are written.
    pub debug_info: bool,
    /// Whether to skip the verifier, which otherwise runs first so that broken IR prints in generic
    /// form. With it, printing broken IR may panic.
    pub assume_verified: bool,
}

impl PrintOptions {
    /// The generic form, without locations.
    pub const GENERIC: Self = Self { generic: true, debug_info: false, assume_verified: false };

    /// The same, with locations.
    #[must_use]
    pub const fn with_debug_info(self) -> Self {
        Self { debug_info: true, ..self }
    }
}

/// Writing decimal takes quadratic time, so integers of more bits are written in hexadecimal.
const MAX_DECIMAL_BITS: u64 = 64_000;

/// The buffer is handed on when it is this full, so that it stays in the cache.
const FLUSH_BYTES: usize = 32 << 10;

type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

/// Writes tokens, types and attributes, for the custom syntax of a dialect.
///
/// Its methods chain, cannot fail, and add no spaces of their own unless they say so.
///
/// ```
/// use regionir::prelude::*;
///
/// /// A range of bits, such as `!toy.bits<3 to 7>`.
/// #[derive(DialectType, Clone, Debug, PartialEq)]
/// #[dialect_type("toy.bits", custom_syntax)]
/// pub struct BitsType { low: u32, high: u32 }
///
/// impl BitsType {
///     fn print(&self, p: &mut Printer<'_>) {
///         p.text("<").integer(self.low).text(" to ").integer(self.high).text(">");
///     }
/// #   fn parse(p: &mut Parser<'_>) -> Result<Self> {
/// #       p.expect("<")?;
/// #       let low = p.integer()?;
/// #       p.expect("to")?;
/// #       let high = p.integer()?;
/// #       p.expect(">")?;
/// #       Ok(Self { low, high })
/// #   }
/// }
///
/// let ctx = Context::new(Dialect::new("toy").ty::<BitsType>());
/// let ty = ctx.parse_type("!toy.bits<3 to 0x7>")?;
/// assert_eq!(ty.display(&ctx).to_string(), "!toy.bits<3 to 7>");
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "AsmPrinter")]
pub struct Printer<'a> {
    ctx: &'a Context,
    out: Vec<u8>,
    sink: Sink<'a>,
    status: io::Result<()>,
    definitions: Definitions,
    /// The text of the short types written so far, as most files repeat a few.
    type_texts: HashMap<Type, Box<[u8]>>,
}

impl<'a> Printer<'a> {
    fn new(ctx: &'a Context, sink: Sink<'a>) -> Self {
        Self {
            ctx,
            out: Vec::new(),
            sink,
            status: Ok(()),
            definitions: Definitions::default(),
            type_texts: HashMap::new(),
        }
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.ctx
    }

    /// Call it only between tokens, and where nothing holds a position in the buffer.
    #[inline]
    fn flush_if_full(&mut self) {
        if self.out.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if self.status.is_ok() && !self.definitions.is_surveying() {
            self.status = (self.sink)(&self.out);
        }
        self.out.clear();
    }

    #[inline]
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        // A copy of a known length needs no call, and most tokens are this short.
        match *bytes {
            [a] => self.out.push(a),
            [a, b] => self.out.extend_from_slice(&[a, b]),
            [a, b, c] => self.out.extend_from_slice(&[a, b, c]),
            _ => self.out.extend_from_slice(bytes),
        }
        self
    }

    #[inline]
    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(number))
    }

    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// Writes what `value` displays, as it is.
    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        // Writing to a `Vec` cannot fail.
        let _ = write!(self.out, "{value}");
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

    fn hex(&mut self, bytes: &[u8]) -> &mut Self {
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        self.out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
        self
    }

    /// Writes `"text"`, with all but printable ASCII escaped.
    pub fn string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let mut rest = text.as_ref();
        self.text("\"");
        while let Some(at) =
            rest.iter().position(|&byte| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7F..))
        {
            self.bytes(&rest[..at]).text("\\");
            if rest[at] == b'\\' {
                self.text("\\")
            } else {
                self.hex(&rest[at..=at])
            };
            rest = &rest[at + 1..];
        }
        self.bytes(rest).text("\"")
    }

    /// Writes `text` bare if it is a keyword, and otherwise as a string.
    pub fn keyword_or_string(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        let text = text.as_ref();
        let is_keyword = text.first().is_some_and(|&first| starts_keyword(first))
            && text.iter().all(|&it| is_bare(it));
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

    pub(crate) fn writes_anything(&mut self, print: impl FnOnce(&mut Self)) -> bool {
        let start = self.out.len();
        print(self);
        self.out.len() > start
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

impl fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}
