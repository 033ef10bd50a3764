//! Reading ops.

use std::fmt;
use std::ops::{Deref, DerefMut};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::format::Parsed;
use super::names::Names;
use super::properties::WrittenProperty;
use super::regions::Labels;
use super::templates::Templates;
use super::tokens::{self, scan, unescape};
use super::{Mark, Parser};
use crate::context::registry::dialect_prefix;
use crate::schema::Syntax;
use crate::{Block, Ir, Loc, Op, OpName, OperationState, Region, Result, Type, Value};

/// A `%name` or `%name#1` whose type is not yet known. [`OpParser::resolve`] gives its value.
#[doc(alias = "UnresolvedOperand")]
#[derive(Clone, Copy, Debug)]
pub struct OperandName {
    pub(super) start: usize,
    pub(super) len: u32,
    pub(super) index: u32,
}

impl OperandName {
    /// Where it stands, for an error.
    pub fn mark(self) -> Mark {
        Mark { pos: self.start, prev_end: self.start }
    }
}

/// An argument for the entry block of a region that is yet to be read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Argument {
    /// Its name.
    pub name: OperandName,
    /// Its type. Set it if [`OpParser::argument`] read none.
    pub ty: Type,
    pub(super) loc: Trailing,
}

impl Argument {
    /// The same argument with another type.
    #[must_use]
    pub fn with_type(self, ty: Type) -> Self {
        Self { ty, ..self }
    }
}

/// The `loc(...)` after an op or an argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing {
    Absent,
    Given(Loc),
    /// An alias that is not defined yet.
    Deferred(Mark),
}

#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    /// An op that another's custom form has read.
    Wrapped(Op),
    Argument(Value),
}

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
    pub(super) parser: Parser<'a>,
    pub(super) ir: &'a mut Ir,
    pub(super) names: Names<'a>,
    /// Those of each region that the parser is in, innermost last.
    pub(super) labels: Vec<Labels<'a>>,
    /// All that was made, so that a failure can erase what is still detached.
    pub(super) regions: Vec<Region>,
    pub(super) loose_ops: Vec<Op>,
    pub(super) deferred_locs: Vec<(Located, Mark)>,
    /// The ops that brought their own location, and where they stand in the text.
    pub(super) relocated: Vec<(Op, usize)>,
    #[allow(clippy::vec_box, reason = "one is moved in and out for every op")]
    pub(super) spare: Vec<Box<Parsed>>,
    pub(super) default_dialect: Option<&'static str>,
    pub(super) templates: Templates,
    /// The properties in the attribute dictionaries of the ops that are being read.
    pub(super) written_properties: Vec<WrittenProperty>,
    generic_names: HashMap<&'a [u8], OpName>,
    /// The last name in custom form that had its dialect, as ops come in runs.
    last_name: Option<(&'a [u8], OpName)>,
    /// Whether the current op at the top of the file is a module.
    pub(super) is_in_top_module: bool,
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

impl<'a> OpParser<'a> {
    pub(super) fn new(parser: Parser<'a>, ir: &'a mut Ir) -> Self {
        Self {
            parser,
            ir,
            names: Names::default(),
            labels: Vec::new(),
            regions: Vec::new(),
            loose_ops: Vec::new(),
            deferred_locs: Vec::new(),
            relocated: Vec::new(),
            spare: Vec::new(),
            default_dialect: Some("builtin"),
            templates: Templates::default(),
            written_properties: Vec::new(),
            generic_names: HashMap::new(),
            last_name: None,
            is_in_top_module: false,
        }
    }

    /// The `Ir` that is being added to. Put what you make into a region that this parser gave you,
    /// so that a failure erases it.
    #[inline]
    pub fn ir(&mut self) -> &mut Ir {
        self.ir
    }

    /// Like [`Parser::list`], for items that need this parser.
    #[inline]
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        tokens::list(self, |p| &mut p.parser, open, close, item)
    }

    /// Like [`Parser::comma_separated`], for items that need this parser.
    #[inline]
    pub fn comma_separated<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        tokens::comma_separated(self, |p| &mut p.parser, item)
    }

    #[inline]
    pub(super) fn value_name(&mut self) -> Result<OperandName> {
        let start = self.pos;
        let name = self.sigil_name(b'%', "a value such as %x")?;
        Ok(OperandName {
            start,
            len: name.len().try_into().map_err(|_| self.error("this name is too long"))?,
            index: 0,
        })
    }

    /// Reads `%name` or `%name#1`.
    #[doc(alias = "parseOperand")]
    #[inline]
    pub fn operand(&mut self) -> Result<OperandName> {
        let mut name = self.value_name()?;
        if self.peek() == b'#' && self.byte_at(self.pos + 1).is_ascii_digit() {
            let end = scan(self.text, self.pos + 1, |byte| byte.is_ascii_digit());
            let index = str::from_utf8(&self.text[self.pos + 1..end])
                .ok()
                .and_then(|digits| digits.parse().ok());
            name.index = index.ok_or_else(|| self.error("this result number is too large"))?;
            self.advance_to(end);
        }
        Ok(name)
    }

    /// Reads any number of operands, with commas between.
    #[doc(alias = "parseOperandList")]
    pub fn operands(&mut self) -> Result<Vec<OperandName>> {
        if self.peek() == b'%' { self.comma_separated(Self::operand) } else { Ok(Vec::new()) }
    }

    /// Reads `^block`, and then `(%a, %b : i32, i32)` if a parenthesis comes next.
    #[doc(alias = "parseSuccessorAndUseList")]
    pub fn successor_with_operands(&mut self) -> Result<(Block, Vec<Value>)> {
        let block = self.successor()?;
        let mut values = Vec::new();
        if self.eat("(") && !self.eat(")") {
            let names = self.comma_separated(Self::operand)?;
            self.expect(":")?;
            let types = self.types()?;
            self.expect(")")?;
            values = self.resolve_all(&names, &types)?;
        }
        Ok((block, values))
    }

    /// Reads `{name = value, ...}` into `state`, if a brace comes next.
    #[doc(alias = "parseOptionalAttrDict")]
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OperationState) -> Result<()> {
        if self.is_next("{") { self.required_attr_dict(state) } else { Ok(()) }
    }

    /// Reads `attributes {name = value, ...}` into `state`, if that keyword comes next.
    #[doc(alias = "parseOptionalAttrDictWithKeyword")]
    pub fn attr_dict_with_keyword(&mut self, state: &mut OperationState) -> Result<()> {
        if self.eat("attributes") { self.required_attr_dict(state) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn trailing_loc(&mut self) -> Result<Trailing> {
        if !self.eat("loc") {
            return Ok(Trailing::Absent);
        }
        let start = self.mark();
        if self.eat("(") && self.peek() == b'#' {
            let name = self.sigil_name(b'#', "an alias")?;
            if self.is_alias(name, self.prev_end) && !self.aliases.contains_key(name) {
                self.expect(")")?;
                return Ok(Trailing::Deferred(start));
            }
        }
        self.rewind(start);
        self.parenthesized_loc().map(Trailing::Given)
    }

    /// Reads an op with the names of its results, and puts it at the end of `block`.
    pub(super) fn op(&mut self, block: Block) -> Result<()> {
        let start = self.pos;
        let mut names = SmallVec::<[(OperandName, u32); 2]>::new();
        while self.peek() == b'%' || !names.is_empty() {
            let name = self.value_name()?;
            let count = if self.eat(":") { self.integer()? } else { 1 };
            if count == 0 {
                return Err(
                    self.error_at_offset(name.start, "a group of results needs at least one")
                );
            }
            names.push((name, count));
            if !self.eat(",") {
                self.expect("=")?;
                break;
            }
        }
        let op = self.unnamed_op(Some(block))?;
        let named = names.iter().map(|it| u64::from(it.1)).sum::<u64>();
        let results = op.results(self.ir).len();
        if named != results as u64 && named > 0 {
            return Err(self.error_at_offset(
                start,
                format_args!("the op has {results} results, but {named} are named"),
            ));
        }
        let mut index = 0;
        for &(name, count) in &names {
            self.define(name, op.result_at(self.ir, index), count)?;
            index += count as usize;
        }
        Ok(())
    }

    /// Reads a whole op in generic form, without names for its results. It is detached: move it
    /// into a region that this parser gave you.
    ///
    /// You may give its location to the op being read, and to other ops directly within that. They
    /// follow it if it is an alias that the file defines further on.
    #[doc(alias = "parseGenericOperation")]
    pub fn generic_op(&mut self) -> Result<Op> {
        if self.peek() != b'"' {
            return Err(self.expected("an op in generic form"));
        }
        let deferred = self.deferred_locs.len();
        let op = self.unnamed_op(None)?;
        if let Some((located, _)) = self.deferred_locs[deferred..].last_mut()
            && matches!(*located, Located::Op(last) if last == op)
        {
            *located = Located::Wrapped(op);
        }
        Ok(op)
    }

    #[inline]
    fn unnamed_op(&mut self, block: Option<Block>) -> Result<Op> {
        let start = self.pos;
        let loc = self.loc_at(start);
        let op = match self.op_by_template(loc) {
            Some(op) => op,
            None => self.op_by_syntax(loc)?,
        };
        match block {
            Some(block) => self.ir.link_op(op, block, None),
            None => self.loose_ops.push(op),
        }
        match self.trailing_loc()? {
            Trailing::Absent => return Ok(op),
            Trailing::Given(loc) => self.ir.ops[op].loc = loc,
            Trailing::Deferred(mark) => self.deferred_locs.push((Located::Op(op), mark)),
        }
        self.relocated.push((op, start));
        Ok(op)
    }

    /// Reads an op up to its location, and creates it.
    #[inline(never)]
    fn op_by_syntax(&mut self, loc: Loc) -> Result<Op> {
        let start = self.pos;
        let is_generic = self.peek() == b'"';
        let mut state = OperationState::new(
            if is_generic { self.generic_name()? } else { self.custom_name()? },
            loc,
        );
        if self.labels.len() == 1 {
            self.is_in_top_module = state.name == self.ctx.op_name_of::<crate::ModuleOp>();
        }
        let of_enclosing_ops = self.written_properties.len();
        if is_generic {
            self.generic_rest(&mut state)?
        } else {
            self.custom_rest(start, &mut state)?
        }
        if self.written_properties.len() > of_enclosing_ops {
            self.check_written_properties(&state, of_enclosing_ops)?;
        }
        let op = self.ir.create_op(&state);
        self.keep_template(op, is_generic, self.parser.prev_end);
        Ok(op)
    }

    fn generic_name(&mut self) -> Result<OpName> {
        let start = self.pos;
        let raw = self.raw_string()?;
        if let Some(&name) = self.generic_names.get(raw) {
            return Ok(name);
        }
        let text = unescape(raw);
        if text.is_empty() || text.contains(&0) {
            return Err(self.error_at_offset(
                start,
                "an op's name may be neither empty nor hold a null character",
            ));
        }
        if !self.options.allow_unregistered_dialects
            && self.ctx.dialect(dialect_prefix(&text)).is_none()
        {
            let name = String::from_utf8_lossy(&text);
            let hint = "pass --allow-unregistered-dialect if that is intended";
            return Err(self.error_at_offset(
                start,
                format_args!("'{name}' is of an unregistered dialect: {hint}"),
            ));
        }
        let name = self.ctx.op_name(text);
        self.generic_names.insert(raw, name);
        Ok(name)
    }

    #[inline]
    fn custom_name(&mut self) -> Result<OpName> {
        if let Some((text, name)) = self.last_name
            && self.text[self.pos..].starts_with(text)
            && !tokens::is_bare(self.byte_at(self.pos + text.len()))
        {
            self.parser.advance_to(self.parser.pos + text.len());
            return Ok(name);
        }
        let ctx = self.ctx;
        let word = self.peek_keyword();
        if word.is_empty() {
            return Err(self.expected("an op"));
        }
        let in_default_dialect = || {
            let parts =
                [self.default_dialect.filter(|_| !word.contains(&b'.'))?.as_bytes(), b".", word];
            ctx.declared_name(&parts.into_iter().flatten().copied().collect::<SmallVec<[u8; 64]>>())
        };
        let Some(name) = ctx.declared_name(word).or_else(in_default_dialect) else {
            let name = word.escape_ascii().to_string();
            let cause = match name.split_once('.') {
                Some((dialect, _)) if self.ctx.dialect(dialect).is_none() => {
                    format!("the context has no dialect '{dialect}', and ")
                }
                _ => String::new(),
            };
            let error = self.error(format_args!(
                "custom op '{name}' is unknown: {cause}an undeclared op must be in generic form"
            ));
            return Err(error.suggesting_ops(self.ctx, &name));
        };
        if word.contains(&b'.') {
            self.last_name = Some((word, name));
        }
        self.parser.advance_to(self.parser.pos + word.len());
        Ok(name)
    }

    #[inline]
    fn custom_rest(&mut self, start: usize, state: &mut OperationState) -> Result<()> {
        let schema = state.name.schema(self.ctx).expect("the name is declared");
        let outer_dialect = std::mem::replace(&mut self.default_dialect, schema.default_dialect);
        match schema.hooks.syntax {
            Syntax::Format(format) => self.by_format(start, schema, format, state)?,
            Syntax::Custom { parse, .. } => parse(self, state)?,
            Syntax::Generic => {
                return Err(self.error_at_offset(
                    start,
                    format_args!("'{}' has no custom form: put its name in quotes", schema.name),
                ));
            }
        }
        self.default_dialect = outer_dialect;
        if !schema.regions.is_empty() {
            self.complete_regions(schema, state);
        }
        Ok(())
    }

    /// Reads into `state` all that follows the name of an op in generic form.
    #[doc(alias = "parseGenericOperationAfterOpName")]
    pub fn generic_rest(&mut self, state: &mut OperationState) -> Result<()> {
        let mut names = SmallVec::<[OperandName; 4]>::new();
        self.list("(", ")", |p| p.operand().map(|name| names.push(name)))?;
        if self.eat("[") {
            state.add_successors(self.comma_separated(Self::successor)?);
            self.expect("]")?;
        }
        if self.eat("<") {
            self.properties(state)?;
        }
        if self.eat("(") {
            self.comma_separated(|p| p.region(&[]).map(|region| _ = state.add_region(region)))?;
            self.expect(")")?;
        }
        self.attr_dict(state)?;
        self.expect(":")?;
        let start = self.pos;
        let (inputs, results) = self.function_type()?;
        self.check_type_count(&names, &inputs).map_err(|error| self.place(error, start))?;
        for (&name, ty) in names.iter().zip(inputs) {
            state.operands.push(self.resolve(name, ty)?);
        }
        state.add_results(results);
        Ok(())
    }
}
