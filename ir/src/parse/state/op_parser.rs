//! The parser of ops, and its state about the ops and regions that it has read.

use std::fmt;
use std::ops::{Deref, DerefMut};

use super::line_cache::LineCache;
use super::parsed::Parsed;
use super::parser::{Mark, Parser};
use super::value_table::ValueTable;
use crate::{Block, HandleMap, Ir, NamedAttr, Op, Region, Value};

/// Reads the custom form of an op: its operands, regions and successors, and through [`Parser`]
/// its tokens, types and attributes.
///
/// ```
/// use regionir::dialects;
/// use regionir::prelude::*;
///
/// /// Prints a value, which is an `i64` unless its type is written.
/// #[op("toy.print", custom_syntax)]
/// pub struct PrintOp { input: Operand }
///
/// impl PrintOp {
///     fn parse(p: &mut OpParser<'_>, state: &mut OperationState) -> Result<()> {
///         let name = p.operand()?;
///         let ty = if p.eat(":") { p.ty()? } else { p.context().int_type(64) };
///         state.add_operands([p.resolve(name, ty)?]);
///         p.attr_dict(state)
///     }
/// #   fn print(self, p: &mut OpPrinter<'_>) { p.generic_instead(self) }
/// }
///
/// let toy = Dialect::new("toy").op::<PrintOp>();
/// let mut ir = Ir::new(&Context::new(dialects::standard().with(toy)));
/// assert!(ir.parse("%x = arith.constant 7 : i64  toy.print %x").is_ok());
/// assert!(ir.parse("%x = arith.constant 7 : i32  toy.print %x").is_err());
/// ```
#[doc(alias = "OpAsmParser")]
pub struct OpParser<'a> {
    pub(crate) parser: Parser<'a>,
    pub(crate) ir: &'a mut Ir,
    pub(crate) values: ValueTable<'a>,
    /// One for each region that the parser is in, innermost last. The first is the top of the file.
    pub(crate) scopes: Vec<Scope<'a>>,
    /// Whether the current op at the top of the file is a module.
    pub(crate) is_in_top_module: bool,
    /// Whether the parser has had its one try at sharing out the text among threads.
    pub(crate) has_tried_threads: bool,
    /// The dialect whose prefix the ops of the current region may leave out.
    pub(crate) default_dialect: Option<&'static str>,
    /// The properties in the dictionaries of the ops that are being read, innermost op last.
    pub(crate) written_properties: Vec<WrittenProperty>,

    /// Every region that was made. The regions that are still detached at the end are erased.
    pub(crate) created_regions: Vec<Region>,
    /// The ops that were made outside any block. Those that are still detached are erased too.
    pub(crate) detached_ops: Vec<Op>,

    pub(crate) deferred_locs: Vec<DeferredLoc>,
    /// The ops that have their own `loc(...)`, each with its offset in the text.
    pub(crate) ops_with_own_loc: Vec<(Op, usize)>,

    /// Empty buffers for reading an op by its format. Nested ops need one each.
    #[allow(clippy::vec_box, reason = "one is moved in and out for every op")]
    pub(crate) spare_buffers: Vec<Box<Parsed>>,
    pub(crate) line_cache: LineCache,
}

/// A region that is being read.
pub(crate) struct Scope<'a> {
    pub(crate) region: Region,
    /// Its blocks, by name with the `^`.
    pub(crate) labels: HandleMap<&'a [u8], Label>,
    /// How many value names were defined when the region began.
    pub(crate) outer_value_count: usize,
}

/// The block of a `^name`.
pub(crate) struct Label {
    pub(crate) block: Block,
    /// The offset of its first use, until the block is defined.
    pub(crate) undefined_use: Option<usize>,
}

/// A declared property that was written in a dictionary.
#[derive(Clone, Copy)]
pub(crate) struct WrittenProperty {
    pub(crate) entry: NamedAttr,
    /// Where the dictionary starts.
    pub(crate) offset: usize,
}

/// A `loc(#alias)` whose alias is defined further on, so that it is read again at the end.
pub(crate) struct DeferredLoc {
    pub(crate) owner: LocOwner,
    /// The place after `loc`.
    pub(crate) mark: Mark,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LocOwner {
    Op(Op),
    /// An op that the custom form of another op has read with [`OpParser::generic_op`].
    WrappedOp(Op),
    Argument(Value),
}

impl<'a> OpParser<'a> {
    pub(crate) fn new(parser: Parser<'a>, ir: &'a mut Ir) -> Self {
        Self {
            parser,
            ir,
            values: ValueTable::default(),
            scopes: Vec::new(),
            is_in_top_module: false,
            has_tried_threads: false,
            default_dialect: Some("builtin"),
            written_properties: Vec::new(),
            created_regions: Vec::new(),
            detached_ops: Vec::new(),
            deferred_locs: Vec::new(),
            ops_with_own_loc: Vec::new(),
            spare_buffers: Vec::new(),
            line_cache: LineCache::default(),
        }
    }

    /// The `Ir` that is being added to. Put the ops that you create into a region that this parser
    /// gave you, so that they are erased if parsing fails.
    #[inline]
    pub fn ir(&mut self) -> &mut Ir {
        self.ir
    }
}

impl<'a> Deref for OpParser<'a> {
    type Target = Parser<'a>;

    #[inline]
    fn deref(&self) -> &Parser<'a> {
        &self.parser
    }
}

impl DerefMut for OpParser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parser
    }
}

impl fmt::Debug for OpParser<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parser.fmt(f)
    }
}
