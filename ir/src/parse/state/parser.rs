//! The parser of tokens, types and attributes: its position, its errors and its depth.

use std::any::Any;
use std::fmt;

use super::options::ParseOptions;
use super::type_cache::TypeCache;
use crate::builtin::loc::FilePoints;
use crate::diagnostic::excerpt::strip_byte_order_mark;
use crate::lexical::{Malformed, is_space, scan, scan_line};
use crate::stack::with_stack;
use crate::{Attr, Blob, Context, Diagnostic, DistinctId, HandleMap, Ident, Loc, Result};

/// A place in the text, for [`Parser::error_at`] and [`Parser::rewind`].
#[doc(alias = "SMLoc")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub(crate) pos: usize,
    pub(crate) prev_end: usize,
}

impl Mark {
    /// The place of a token that starts at `offset`, with no space before it.
    pub(crate) fn at(offset: usize) -> Self {
        Self { pos: offset, prev_end: offset }
    }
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
    pub(crate) ctx: &'a Context,
    pub(crate) options: &'a ParseOptions,
    pub(crate) text: &'a [u8],
    /// The start of the next token.
    pub(crate) pos: usize,
    /// The end of the previous token.
    pub(crate) prev_end: usize,
    /// The line of the last location that was made. The search for another line starts here.
    line: Line,
    points: FilePoints,
    /// How many types, attributes, locations and affine expressions enclose the next token.
    depth: usize,
    /// The greatest depth since [`measure_depth`](Self::measure_depth) began.
    deepest: usize,
    /// The aliases so far, by name with its sigil.
    pub(crate) aliases: HandleMap<&'a [u8], Alias>,
    /// The distinct attributes of this text, by the number in `distinct[number]`.
    pub(crate) distinct: HandleMap<u64, Distinct>,
    /// The blobs of the file's resources, by key.
    pub(crate) blobs: HandleMap<Ident, Blob>,
    pub(crate) expansion: Expansion,
    pub(crate) type_cache: TypeCache<'a>,
    /// How many of the enclosing types and attributes are being read by their dialects.
    pub(crate) open_dialect_bodies: usize,
    /// What dialects remember about this text, one value of each Rust type.
    notes: Vec<Box<dyn Any>>,
    /// How often the notes were used, other than by the `noted_bodies`.
    pub(crate) note_uses: usize,
    /// On a thread that reads only a part of the text, the outermost bodies that used the notes.
    pub(crate) noted_bodies: Option<Vec<NotedBody>>,
}

/// Running totals for the constructs that take far more memory than text. Each has a limit.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Expansion {
    /// The bytes of very wide elements that are written as numbers.
    pub(crate) wide_element_bytes: usize,
    /// The parts that are copied from large fused locations into enclosing ones.
    pub(crate) copied_loc_parts: usize,
}

/// A dialect's parser of what follows the mnemonic of a type or attribute.
pub(crate) type ParseBody = fn(&mut Parser<'_>) -> Result<Vec<Attr>>;

/// The body of a type or attribute, whose parser has used the [notes](Parser::notes).
#[derive(Clone, Copy)]
pub(crate) struct NotedBody {
    pub(crate) start: Mark,
    pub(crate) parse: ParseBody,
}

/// An offset with its line, so that a parser can go there without counting lines.
#[derive(Clone, Copy)]
pub(crate) struct Bookmark {
    offset: usize,
    line: Line,
}

impl Bookmark {
    pub(crate) fn line_start(self) -> usize {
        self.line.start
    }

    /// The bookmark of `offset`, which is the start of a later line of `text`.
    pub(crate) fn at_later_line(self, text: &[u8], offset: usize) -> Self {
        let breaks = memchr::memchr_iter(b'\n', &text[self.offset..offset]).count();
        let number = self.line.number.saturating_add(breaks.try_into().unwrap_or(u32::MAX));
        Self { offset, line: Line { number, start: offset, end: scan_line(text, offset) } }
    }
}

/// The definition of `#name` or `!name`.
#[derive(Clone, Copy)]
pub(crate) struct Alias {
    /// For `!name`, a type attribute.
    pub(crate) value: Attr,
    /// How deep the value nests.
    pub(crate) depth: usize,
}

pub(crate) struct Distinct {
    pub(crate) id: DistinctId,
    /// It is unknown while only opaque text has mentioned the number.
    pub(crate) value: Option<Attr>,
}

#[derive(Clone, Copy)]
struct Line {
    number: u32,
    start: usize,
    /// The offset of its line break, or the end of the text.
    end: usize,
}

impl Line {
    #[inline]
    fn column_of(self, offset: usize) -> u32 {
        (offset - self.start + 1) as u32
    }
}

/// # Position and errors
impl<'a> Parser<'a> {
    /// A parser at the first token of `text`.
    pub(crate) fn new(ctx: &'a Context, text: &'a [u8], options: &'a ParseOptions) -> Self {
        let text = strip_byte_order_mark(text);
        let mut parser = Self {
            ctx,
            options,
            text,
            pos: 0,
            prev_end: 0,
            line: Line { number: options.first_line, start: 0, end: scan_line(text, 0) },
            points: FilePoints::new(ctx.ident(&options.file_name)),
            depth: 0,
            deepest: 0,
            aliases: HandleMap::new(),
            distinct: HandleMap::new(),
            blobs: HandleMap::new(),
            expansion: Expansion::default(),
            type_cache: TypeCache::default(),
            open_dialect_bodies: 0,
            notes: Vec::new(),
            note_uses: 0,
            noted_bodies: None,
        };
        parser.advance_to(0);
        parser
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.ctx
    }

    /// What a dialect remembers while this text is read, such as the names that the text has
    /// defined. There is one `T` for each text, and it starts as the default.
    ///
    /// The parser may skip text that repeats earlier text, or read text twice. So use this only to
    /// check or to cache.
    pub fn notes<T: Any + Default>(&mut self) -> &mut T {
        self.note_uses += 1;
        let position = self.notes.iter().position(|notes| notes.is::<T>()).unwrap_or_else(|| {
            self.notes.push(Box::new(T::default()));
            self.notes.len() - 1
        });
        self.notes[position].downcast_mut().expect("the type was just compared")
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline]
    pub(crate) fn peek(&self) -> u8 {
        self.byte_at(self.pos)
    }

    /// The byte at `offset`, or 0 beyond the end.
    #[inline]
    pub(crate) fn byte_at(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn is_at_end(&self) -> bool {
        self.pos == self.text.len()
    }

    /// Ends the current token at `end`, and skips the spaces and comments after it.
    #[inline]
    pub(crate) fn advance_to(&mut self, end: usize) {
        self.prev_end = end;
        self.pos = scan(self.text, end, is_space);
        if self.peek() == b'/' {
            self.skip_comments();
        }
    }

    #[inline(never)]
    fn skip_comments(&mut self) {
        while self.text[self.pos..].starts_with(b"//") {
            let length = memchr::memchr2(b'\n', b'\r', &self.text[self.pos..]);
            let end = length.map_or(self.text.len(), |length| self.pos + length);
            self.pos = scan(self.text, end, is_space);
        }
    }

    /// The place before the next token.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { pos: self.pos, prev_end: self.prev_end }
    }

    /// Goes back to `mark`. Only tokens, types and attributes may have been read since.
    pub fn rewind(&mut self, mark: Mark) {
        self.pos = mark.pos;
        self.prev_end = mark.prev_end;
    }

    /// The place of the next token.
    pub(crate) fn bookmark(&self) -> Bookmark {
        Bookmark { offset: self.pos, line: self.line_of(self.pos) }
    }

    /// Goes to the first token at or after `bookmark`.
    pub(crate) fn resume_at(&mut self, bookmark: Bookmark) {
        self.line = bookmark.line;
        self.advance_to(bookmark.offset);
    }

    /// The line of `offset`. Linear in the distance from `self.line`.
    #[inline]
    fn line_of(&self, offset: usize) -> Line {
        let mut line = self.line;
        while offset < line.start {
            let end = line.start - 1;
            let start = memchr::memrchr(b'\n', &self.text[..end]).map_or(0, |newline| newline + 1);
            line = Line { number: line.number.saturating_sub(1), start, end };
        }
        while offset > line.end && line.end < self.text.len() {
            let start = line.end + 1;
            let end = scan_line(self.text, start);
            line = Line { number: line.number.saturating_add(1), start, end };
        }
        line
    }

    /// The end of the line that the next token is on.
    #[inline]
    pub(crate) fn line_end(&self) -> usize {
        self.line_of(self.pos).end
    }

    /// The file, line and column of `offset`, as a location.
    #[inline]
    pub(crate) fn loc_at(&mut self, offset: usize) -> Loc {
        self.line = self.line_of(offset);
        self.points.at(self.ctx, self.line.number, self.line.column_of(offset))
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
    pub(crate) fn error_at_offset(&self, offset: usize, message: impl fmt::Display) -> Diagnostic {
        self.locate(Diagnostic::new(message), offset)
    }

    #[cold]
    pub(crate) fn malformed(&self, malformed: Malformed) -> Diagnostic {
        self.error_at_offset(malformed.offset, malformed.problem)
    }

    /// Gives `diagnostic` the position of `offset`.
    pub(crate) fn locate(&self, diagnostic: Diagnostic, offset: usize) -> Diagnostic {
        let line = self.line_of(offset);
        diagnostic.at_position(&self.options.file_name, line.number, line.column_of(offset))
    }

    /// Makes the line of `offset` the one from which the next position is searched.
    pub(crate) fn move_to_line_of(&mut self, offset: usize) {
        self.line = self.line_of(offset);
    }

    /// Adds the source line to `diagnostic` and its notes.
    pub(crate) fn with_source(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.with_source_from(&self.options.file_name, self.text, self.options.first_line)
    }
}

/// The limit on nesting.
impl Parser<'_> {
    /// Runs `read` one level deeper.
    #[inline]
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_depth(self.pos, 1)?;
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// Checks the limit for something at `offset` that nests `levels` below the current depth.
    #[inline]
    pub(crate) fn check_depth(&mut self, offset: usize, levels: usize) -> Result<()> {
        let depth = self.depth + levels;
        self.deepest = self.deepest.max(depth);
        if depth > self.options.max_nesting {
            return Err(self.too_deep(offset));
        }
        Ok(())
    }

    /// Runs `read`, and also returns how many levels below the current depth it went.
    pub(crate) fn measure_depth<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, usize)> {
        let deepest_before = std::mem::replace(&mut self.deepest, self.depth);
        let value = read(self)?;
        let levels = self.deepest - self.depth;
        self.deepest = self.deepest.max(deepest_before);
        Ok((value, levels))
    }

    pub(crate) fn too_deep(&self, offset: usize) -> Diagnostic {
        let limit = self.options.max_nesting;
        self.error_at_offset(offset, format!("nesting is deeper than the limit of {limit} levels"))
    }
}

impl fmt::Debug for Parser<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("offset", &self.pos).finish_non_exhaustive()
    }
}
