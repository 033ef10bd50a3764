//! Reading MLIR text.

mod affine;
mod attrs;
mod elements;
mod file;
pub(crate) mod format;
mod inference;
mod locs;
mod names;
mod numbers;
pub(crate) mod opaque;
pub(crate) mod ops;
mod properties;
mod regions;
pub(crate) mod resources;
mod templates;
pub(crate) mod tokens;
mod types;

use std::fmt;

use hashbrown::HashMap;

use crate::builtin::loc::FilePoints;
use crate::{Attr, Blob, Context, Diagnostic, DistinctId, Ident, Loc, Result, Type};

/// How to read text.
///
/// ```
/// use regionir::prelude::*;
///
/// let mut ir = Ir::new(&Context::new(Dialects::new()));
/// let mut options = ParseOptions::for_file("in.mlir");
/// options.allow_unregistered_dialects = false;
/// let error = ir.parse_with(r#""toy.nop"() : () -> ()"#, &options).unwrap_err();
/// assert!(error.to_string().starts_with("in.mlir:1:"));
/// ```
#[doc(alias = "ParserConfig")]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// The name that locations and errors give the text. By default it is `<input>`.
    pub file_name: String,
    /// The number of the text's first line, if it is part of a file.
    pub first_line: u32,
    /// Whether ops, types and attributes of dialects that the context lacks are read. By default
    /// they are.
    pub allow_unregistered_dialects: bool,
    /// How deep regions may nest, and apart from that types, attributes, locations and affine
    /// expressions, with what aliases stand for. By default it is 1,000.
    pub max_nesting: usize,
    /// Whether what is read must [verify](crate::Op::verify). By default it must.
    pub verify: bool,
}

impl Default for ParseOptions {
    fn default() -> Self {
        Self {
            file_name: "<input>".into(),
            first_line: 1,
            allow_unregistered_dialects: true,
            max_nesting: 1000,
            verify: true,
        }
    }
}

impl ParseOptions {
    /// The defaults, for text of this name.
    pub fn for_file(file_name: impl Into<String>) -> Self {
        Self { file_name: file_name.into(), ..Self::default() }
    }
}

/// A place in the text, for [`Parser::error_at`] and [`Parser::rewind`].
#[doc(alias = "SMLoc")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pos: usize,
    prev_end: usize,
}

/// Reads tokens, types and attributes, for the custom syntax of a dialect.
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
///     fn parse(p: &mut Parser<'_>) -> Result<Self> {
///         p.expect("<")?;
///         let low = p.integer()?;
///         p.expect("to")?;
///         let high = p.integer()?;
///         p.expect(">")?;
///         Ok(Self { low, high })
///     }
/// #   fn print(&self, p: &mut Printer<'_>) {
/// #       p.text("<").integer(self.low).text(" to ").integer(self.high).text(">");
/// #   }
/// }
///
/// let ctx = Context::new(Dialect::new("toy").ty::<BitsType>());
/// let ty = ctx.parse_type("!toy.bits<3 to 0x7>")?;
/// assert_eq!(ty.downcast(&ctx), Some(BitsType { low: 3, high: 7 }));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "AsmParser")]
pub struct Parser<'a> {
    ctx: &'a Context,
    options: &'a ParseOptions,
    text: &'a [u8],
    /// The start of the next token, and the end of the one before.
    pos: usize,
    prev_end: usize,
    /// The line that was looked up last.
    line: Line,
    points: FilePoints,
    depth: usize,
    /// The greatest depth since the current alias definition began.
    deepest: usize,
    /// By name with its sigil. That of a type holds a type attribute.
    aliases: HashMap<&'a [u8], Alias>,
    distinct: HashMap<u64, (DistinctId, Option<Attr>)>,
    blobs: HashMap<Ident, Blob>,
    /// The bytes that very wide elements written as numbers have taken so far.
    wide_element_bytes: usize,
    /// The short container types read so far, by their text, with how deep each nests.
    containers: HashMap<&'a [u8], (Type, usize)>,
    /// The entry of those that was found last, as types come in runs.
    last_container: Option<(&'a [u8], (Type, usize))>,
}

#[derive(Clone, Copy)]
struct Alias {
    value: Attr,
    depth: usize,
}

#[derive(Clone, Copy)]
struct Line {
    number: u32,
    start: usize,
    /// Where its line break is, or the end of the text.
    end: usize,
}

#[inline]
fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |found| from + found)
}

pub(crate) fn strip_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text)
}

/// Runs `work`, on a new stack if little of this one is left.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, work)
}

impl<'a> Parser<'a> {
    fn new(ctx: &'a Context, text: &'a [u8], options: &'a ParseOptions) -> Result<Self> {
        let mut parser = Self {
            ctx,
            options,
            text: strip_byte_order_mark(text),
            pos: 0,
            prev_end: 0,
            line: Line {
                number: options.first_line,
                start: 0,
                end: line_end(strip_byte_order_mark(text), 0),
            },
            points: FilePoints::new(ctx.ident(&options.file_name)),
            depth: 0,
            deepest: 0,
            aliases: HashMap::new(),
            distinct: HashMap::new(),
            blobs: HashMap::new(),
            wide_element_bytes: 0,
            containers: HashMap::new(),
            last_container: None,
        };
        let refusal = match *text {
            [b'M', b'L', 0xEF, b'R', ..] => {
                "this is MLIR bytecode, and only text is read: convert it with mlir-opt"
            }
            [0xFF, 0xFE, ..]
            | [0xFE, 0xFF, ..]
            | [1..=127, 0, 1..=127, 0, ..]
            | [0, 1..=127, 0, 1..=127, ..] => {
                "this is UTF-16, and only UTF-8 is read: save the file as UTF-8"
            }
            _ => {
                parser.advance_to(0);
                return Ok(parser);
            }
        };
        Err(Diagnostic::new(refusal).at_position(&options.file_name, options.first_line, 1))
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.ctx
    }

    /// The line of `offset`. It costs the distance from the line that was looked up last.
    #[inline]
    fn line_of(&self, offset: usize) -> Line {
        let Line { mut number, mut start, mut end } = self.line;
        while offset < start {
            (number, end) = (number.saturating_sub(1), start - 1);
            start = memchr::memrchr(b'\n', &self.text[..end]).map_or(0, |at| at + 1);
        }
        while offset > end && end < self.text.len() {
            (number, start) = (number.saturating_add(1), end + 1);
            end = line_end(self.text, start);
        }
        Line { number, start, end }
    }

    #[inline]
    fn loc_at(&mut self, offset: usize) -> Loc {
        let line @ Line { number, start, .. } = self.line_of(offset);
        self.line = line;
        self.points.at(self.ctx, number, (offset - start + 1) as u32)
    }

    /// An error at the next token.
    #[doc(alias = "emitError")]
    #[cold]
    pub fn error(&self, message: impl fmt::Display) -> Diagnostic {
        self.error_at_offset(self.pos, message)
    }

    /// An error at the token after `mark`.
    #[cold]
    pub fn error_at(&self, mark: Mark, message: impl fmt::Display) -> Diagnostic {
        self.error_at_offset(mark.pos, message)
    }

    #[cold]
    fn error_at_offset(&self, offset: usize, message: impl fmt::Display) -> Diagnostic {
        self.place(Diagnostic::new(message), offset)
    }

    fn place(&self, diagnostic: Diagnostic, offset: usize) -> Diagnostic {
        let line = self.line_of(offset);
        diagnostic.at_position(
            &self.options.file_name,
            line.number,
            (offset - line.start + 1) as u32,
        )
    }

    fn with_source(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.with_source_from(&self.options.file_name, self.text, self.options.first_line)
    }

    /// Notes that what stands at `offset` reaches `levels` below the current depth.
    #[inline]
    fn reach(&mut self, offset: usize, levels: usize) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > self.options.max_nesting {
            Err(self.too_deep(offset))
        } else {
            Ok(())
        }
    }

    fn too_deep(&self, offset: usize) -> Diagnostic {
        self.error_at_offset(
            offset,
            format_args!("nesting is deeper than the limit of {} levels", self.options.max_nesting),
        )
    }

    /// Runs `read` one level deeper.
    #[inline]
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.reach(self.pos, 1)?;
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }
}

impl fmt::Debug for Parser<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("offset", &self.pos).finish_non_exhaustive()
    }
}

impl Context {
    /// Reads one type.
    pub fn parse_type(&self, text: impl AsRef<[u8]>) -> Result<Type> {
        self.parse_whole(text.as_ref(), |p| p.ty())
    }

    /// Reads one attribute.
    pub fn parse_attr(&self, text: impl AsRef<[u8]>) -> Result<Attr> {
        self.parse_whole(text.as_ref(), |p| p.attr())
    }

    fn parse_whole<T>(&self, text: &[u8], read: fn(&mut Parser<'_>) -> Result<T>) -> Result<T> {
        let options = ParseOptions::default();
        let mut p = Parser::new(self, text, &options)?;
        let whole = read(&mut p).and_then(|it| {
            if p.pos == p.text.len() { Ok(it) } else { Err(p.error("expected no more text")) }
        });
        whole.map_err(|error| p.with_source(error))
    }
}
