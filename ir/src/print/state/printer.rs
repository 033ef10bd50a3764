//! The printer of tokens, types and attributes, and its buffer.

use std::{fmt, io};

use super::definitions::Definitions;
use super::survey::Survey;
use crate::{Context, HandleMap, Type};

/// The buffer is passed to the sink when it is this full, so that it stays in the processor's
/// cache.
const FLUSH_BYTES: usize = 32 << 10;

/// Where the text goes.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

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
    pub(crate) ctx: &'a Context,
    /// The text that has not yet gone to the sink.
    pub(crate) out: Vec<u8>,
    pub(crate) sink: Sink<'a>,
    /// The first error of the sink. Nothing goes to the sink after it.
    pub(crate) status: io::Result<()>,
    /// While there is a survey, all text is discarded.
    pub(crate) survey: Option<Survey>,
    pub(crate) definitions: Definitions,
    /// A cache of the text of types, as most files repeat a few.
    pub(crate) type_texts: HandleMap<Type, Box<[u8]>>,
    /// See [`PrintOptions::max_elements`](crate::PrintOptions::max_elements).
    pub(crate) max_elements: Option<u64>,
}

impl<'a> Printer<'a> {
    pub(crate) fn new(ctx: &'a Context, sink: Sink<'a>) -> Self {
        Self {
            ctx,
            out: Vec::new(),
            sink,
            status: Ok(()),
            survey: None,
            definitions: Definitions::default(),
            type_texts: HandleMap::new(),
            max_elements: None,
        }
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.ctx
    }

    #[inline]
    pub(crate) fn is_surveying(&self) -> bool {
        self.survey.is_some()
    }

    /// Call it only between tokens, and where nothing holds a position in the buffer.
    #[inline]
    pub(crate) fn flush_if_full(&mut self) {
        if self.out.len() >= FLUSH_BYTES {
            self.flush();
        }
    }

    pub(crate) fn flush(&mut self) {
        if self.status.is_ok() && !self.is_surveying() {
            self.status = (self.sink)(&self.out);
        }
        self.out.clear();
    }

    /// Passes on the buffer, and then `text`.
    pub(crate) fn write_through(&mut self, text: &[u8]) {
        self.flush();
        if self.status.is_ok() {
            self.status = (self.sink)(text);
        }
    }

    /// Passes on the rest of the text, and returns the first error of the sink.
    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.status
    }
}

impl fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}
