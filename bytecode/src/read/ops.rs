//! Reading ops, regions and blocks.
//!
//! Each op and block is attached as soon as it is created, so after an error it is enough to erase
//! the outermost regions.

use std::ops::Range;

use regionir::{Block, BlockPosition, Ident, Ir, ModuleOp, Op, OpParts, Region, Type, Use, Value};

use super::cursor::Cursor;
use super::error::Result;
use super::fields::Fields;
use super::limits::{too_deep, with_stack};
use super::templates::{TemplateKey, Templates};
use super::use_order::{UseOrder, read_orders};
use super::values::ValueSlots;
use crate::format::{op_has, section, version};

/// A symbol directly in the top module, which has been skipped.
#[derive(Clone, Copy)]
pub(super) struct SkippedSymbol<'a> {
    pub(super) name: Ident,
    /// The op with its regions.
    pub(super) bytes: Cursor<'a>,
    /// The body of the module.
    pub(super) block: Block,
    /// The last op before it that was not skipped.
    pub(super) after: Option<Op>,
    levels_left: usize,
}

/// What the reader does with the symbols of the top module.
pub(super) enum Symbols<'r, 'a> {
    Read,
    /// It skips each symbol that neither uses nor defines a value of the module, and adds it to this
    /// list.
    Skip(&'r mut Vec<SkippedSymbol<'a>>),
}

/// The start of an op.
struct OpHeader {
    key: TemplateKey,
    /// The [bits](op_has) of the parts that the op has.
    mask: u8,
    /// The index of its location.
    loc: usize,
}

/// The region that is being read.
struct OpenRegion {
    /// The slots of its values that are not yet defined.
    slots: Range<usize>,
    blocks: Vec<Block>,
    /// How many more levels of regions may be nested in it.
    levels_left: usize,
    use_orders: Vec<UseOrder>,
}

impl OpenRegion {
    fn without_values(levels_left: usize) -> Self {
        Self { slots: 0..0, blocks: Vec::new(), levels_left, use_orders: Vec::new() }
    }
}

pub(super) struct OpReader<'r, 'a> {
    ir: &'r mut Ir,
    fields: Fields<'r, 'a>,
    templates: &'r mut Templates,
    symbols: Symbols<'r, 'a>,
    values: ValueSlots,
    /// How many more regions, blocks and values the file may announce. Each takes at least a byte,
    /// but they are created before those bytes are read.
    allowance: u64,
    /// Each op that is read is added, with its offset.
    op_offsets: &'r mut Vec<(Op, usize)>,
    // The parts of the current op. They are kept here so that their memory is reused.
    result_types: Vec<Type>,
    operands: Vec<Value>,
    successors: Vec<Block>,
    /// The position and the slot of each operand that is not yet defined.
    forward_operands: Vec<(usize, usize)>,
}

impl<'r, 'a> OpReader<'r, 'a> {
    pub(super) fn new(
        ir: &'r mut Ir,
        fields: Fields<'r, 'a>,
        templates: &'r mut Templates,
        symbols: Symbols<'r, 'a>,
        op_offsets: &'r mut Vec<(Op, usize)>,
    ) -> Self {
        Self {
            ir,
            allowance: fields.cursor.rest().len() as u64,
            fields,
            templates,
            symbols,
            values: ValueSlots::default(),
            op_offsets,
            result_types: Vec::new(),
            operands: Vec::new(),
            successors: Vec::new(),
            forward_operands: Vec::new(),
        }
    }

    /// Reads the ops at the top of the file into a detached region of one block.
    pub(super) fn top_level(mut self) -> Result<Region> {
        let region = self.ir.create_region();
        let block = self.append_block(region);
        // As in text, the body of the top module is not counted as a level.
        let levels_left = self.fields.tables.options.max_nesting.saturating_add(1);
        let mut open = OpenRegion::without_values(levels_left);
        // Only the module that is the whole file can have symbols skipped.
        if !matches!(self.fields.cursor.clone().flagged_number(), Ok((1, _))) {
            self.symbols = Symbols::Read;
        }
        let result =
            self.block(block, &mut open).and_then(|()| self.fields.cursor.finish("the ops"));
        if result.is_err() {
            self.ir.erase_region(region);
        }
        self.values.finish(self.ir);
        result.map(|()| region)
    }

    /// Reads the skipped `symbol` into the end of its block. After an error, nothing that was read is
    /// left.
    pub(super) fn skipped_symbol(mut self, symbol: SkippedSymbol<'a>) -> Result<Op> {
        let last_before = symbol.block.last_op(self.ir);
        let result = self.op(symbol.block, &mut OpenRegion::without_values(symbol.levels_left));
        let created = symbol.block.last_op(self.ir).filter(|&op| Some(op) != last_before);
        if let (Err(_), Some(op)) = (&result, created) {
            self.ir.erase_op(op);
        }
        self.values.finish(self.ir);
        result.map(|()| created.expect("an op was read"))
    }

    fn append_block(&mut self, region: Region) -> Block {
        let block = self.ir.create_block(self.ir.unknown_loc(), &[]);
        self.ir.move_block(block, BlockPosition::End(region));
        block
    }

    /// Checks that the file has room for `count` more regions, blocks or values.
    #[inline]
    fn announce(&mut self, count: u64) -> Result<usize> {
        let Some(left) = self.allowance.checked_sub(count) else {
            let problem =
                format!("the file is too short for {count} more regions, blocks or values");
            return Err(self.fields.cursor.error(problem));
        };
        self.allowance = left;
        Ok(count as usize)
    }

    fn regions(&mut self, op: Op, is_isolated: bool, levels_left: usize) -> Result<()> {
        let Some(levels_left) = levels_left.checked_sub(1) else {
            return Err(too_deep(self.fields.cursor.offset(), &self.fields.tables.options));
        };
        let outer_scope = self.values.scope_start;
        if is_isolated {
            self.values.scope_start = self.values.len();
        }
        for index in 0..op.regions(self.ir).len() {
            let region = op.region_at(self.ir, index);
            with_stack(|| self.region(region, levels_left))?;
        }
        self.values.scope_start = outer_scope;
        Ok(())
    }

    fn region(&mut self, region: Region, levels_left: usize) -> Result<()> {
        let block_count = self.fields.cursor.number()?;
        if block_count == 0 {
            return Ok(());
        }
        let block_count = self.announce(block_count)?;
        let value_count = self.fields.cursor.number()?;
        let first_slot = self.values.len();
        let slots = first_slot..first_slot + self.announce(value_count)?;
        self.values.resize(slots.end);

        let blocks = (0..block_count).map(|_| self.append_block(region)).collect();
        let mut open = OpenRegion { slots, blocks, levels_left, use_orders: Vec::new() };
        for index in 0..block_count {
            self.block(open.blocks[index], &mut open)?;
        }
        if !open.slots.is_empty() {
            return Err(self
                .fields
                .cursor
                .error("a region defines fewer values than it announced"));
        }
        for order in open.use_orders {
            let value = self.values.get(order.slot).expect("the region has defined all its values");
            order.apply(self.ir, value)?;
        }
        self.values.resize(first_slot);
        Ok(())
    }

    fn block(&mut self, block: Block, open: &mut OpenRegion) -> Result<()> {
        let (op_count, has_arguments) = self.fields.cursor.flagged_number()?;
        if has_arguments {
            self.arguments(block, open)?;
        }
        let may_skip =
            matches!(self.symbols, Symbols::Skip(_)) && is_top_module_body(self.ir, block);
        for _ in 0..op_count {
            if !(may_skip && self.skip_symbol(block, open.levels_left)?) {
                self.op(block, open)?;
            }
        }
        Ok(())
    }

    /// Skips the next op of `block`, and returns `true`, if it is a symbol that can be read later.
    fn skip_symbol(&mut self, block: Block, levels_left: usize) -> Result<bool> {
        let start = self.fields.cursor;
        let OpHeader { key, mask, .. } = self.op_header()?;
        let is_connected = mask & !(op_has::ATTRS | op_has::PROPERTIES | op_has::REGIONS) != 0;
        if !is_connected
            && (mask & op_has::REGIONS == 0 || self.skip_regions()?)
            && let Some(name) = self.templates.symbol_name(&mut self.fields, key, start.offset())?
            && let Symbols::Skip(skipped) = &mut self.symbols
        {
            let bytes = start.between(start.offset(), self.fields.cursor.offset());
            let after = block.last_op(self.ir);
            skipped.push(SkippedSymbol { name, bytes, block, after, levels_left });
            return Ok(true);
        }
        self.fields.cursor = start;
        Ok(false)
    }

    /// Skips the regions of an op, and returns `true`, if they are in a section of their own.
    fn skip_regions(&mut self) -> Result<bool> {
        let (count, is_isolated) = self.fields.cursor.flagged_number()?;
        let has_section = count > 0 && self.has_section(is_isolated);
        if has_section {
            self.fields.cursor.section_with_id(section::OPS)?;
        }
        Ok(has_section)
    }

    /// Whether the regions of an op are in a section of their own.
    fn has_section(&self, is_isolated: bool) -> bool {
        is_isolated && self.fields.tables.version >= version::REGION_SECTIONS
    }

    fn arguments(&mut self, block: Block, open: &mut OpenRegion) -> Result<()> {
        let file_version = self.fields.tables.version;
        let first_slot = open.slots.start;
        for _ in 0..self.fields.cursor.count()? {
            let type_count = self.fields.tables.entries.type_count;
            let (index, has_loc) = if file_version >= version::OPTIONAL_ARGUMENT_LOCS {
                self.fields.cursor.flagged_index(type_count, "type")?
            } else {
                (self.fields.cursor.index(type_count, "type")?, true)
            };
            let ty = self.fields.type_at(index)?;
            let loc = if has_loc { self.fields.loc()? } else { self.ir.unknown_loc() };
            let argument = self.ir.add_argument(block, loc, ty);
            self.define(argument, open)?;
        }
        if file_version >= version::USE_ORDER && self.fields.cursor.byte()? != 0 {
            read_orders(
                &mut self.fields.cursor,
                first_slot..open.slots.start,
                &mut open.use_orders,
            )?;
        }
        Ok(())
    }

    #[inline]
    fn define(&mut self, value: Value, open: &mut OpenRegion) -> Result<()> {
        let Some(slot) = open.slots.next() else {
            return Err(self.fields.cursor.error("a region defines more values than it announced"));
        };
        self.values.define(self.ir, slot, value);
        Ok(())
    }

    #[inline(always)]
    fn op_header(&mut self) -> Result<OpHeader> {
        let fields = &mut self.fields;
        let name = fields.cursor.index(fields.tables.dialects.op_names.len(), "op name")?;
        let mask = fields.cursor.byte()?;
        let loc = fields.attr_index()?;
        let mut key = TemplateKey { name, attrs: None, properties: None };
        if mask & op_has::ATTRS != 0 {
            key.attrs = Some(fields.attr_index()?);
        }
        if mask & op_has::PROPERTIES != 0 {
            let count = fields.tables.properties.len();
            key.properties = Some(fields.cursor.index(count, "set of properties")?);
        }
        Ok(OpHeader { key, mask, loc })
    }

    #[inline]
    fn op(&mut self, block: Block, open: &mut OpenRegion) -> Result<()> {
        let offset = self.fields.cursor.offset();
        let OpHeader { key, mask, loc } = self.op_header()?;
        let has = |part: u8| mask & part != 0;
        let fields = &mut self.fields;
        let loc = fields.loc_at(loc, offset)?;
        let template = self.templates.get(fields, key, offset)?;

        self.result_types.clear();
        if has(op_has::RESULTS) {
            for _ in 0..fields.cursor.count()? {
                self.result_types.push(fields.ty()?);
            }
        }
        self.operands.clear();
        self.forward_operands.clear();
        if has(op_has::OPERANDS) {
            self.read_operands()?;
        }
        let cursor = &mut self.fields.cursor;
        self.successors.clear();
        if has(op_has::SUCCESSORS) {
            for _ in 0..cursor.count()? {
                self.successors.push(open.blocks[cursor.index(open.blocks.len(), "block")?]);
            }
        }

        if has(op_has::USE_ORDERS) && self.fields.tables.version >= version::USE_ORDER {
            let slots = open.slots.start..open.slots.start + self.result_types.len();
            read_orders(cursor, slots, &mut open.use_orders)?;
        }
        let (region_count, is_isolated) =
            if has(op_has::REGIONS) { cursor.flagged_number()? } else { (0, false) };
        let region_count = self.announce(region_count)?;

        let parts = OpParts {
            operands: &self.operands,
            result_types: &self.result_types,
            successors: &self.successors,
            region_count,
        };
        let op = self.ir.append_op(block, template, loc, parts);
        self.op_offsets.push((op, offset));
        for &(index, slot) in &self.forward_operands {
            self.values.note_forward_use(slot, Use { op, index });
        }
        for index in 0..self.result_types.len() {
            self.define(op.result_at(self.ir, index), open)?;
        }
        if region_count == 0 {
            Ok(())
        } else {
            self.regions_of_new_op(op, is_isolated, open.levels_left)
        }
    }

    #[inline]
    fn read_operands(&mut self) -> Result<()> {
        let cursor = &mut self.fields.cursor;
        let scope_start = self.values.scope_start;
        for index in 0..cursor.count()? {
            let slot = scope_start + cursor.index(self.values.len() - scope_start, "value")?;
            let value = self.values.get(slot).unwrap_or_else(|| {
                self.forward_operands.push((index, slot));
                self.values.placeholder(self.ir)
            });
            self.operands.push(value);
        }
        Ok(())
    }

    fn regions_of_new_op(&mut self, op: Op, is_isolated: bool, levels_left: usize) -> Result<()> {
        if !self.has_section(is_isolated) {
            return self.regions(op, is_isolated, levels_left);
        }
        let section = self.fields.cursor.section_with_id(section::OPS)?;
        let outer = std::mem::replace(&mut self.fields.cursor, section);
        self.regions(op, is_isolated, levels_left)?;
        std::mem::replace(&mut self.fields.cursor, outer).finish("the regions of an op")
    }
}

/// Whether `block` is the only block of a module at the top of the file.
fn is_top_module_body(ir: &Ir, block: Block) -> bool {
    let is_top_module = |op: Op| op.is::<ModuleOp>(ir) && op.parent_op(ir).is_none();
    let is_body_of =
        |op: Op| op.regions(ir).len() == 1 && op.region_at(ir, 0).only_block(ir) == Some(block);
    block.parent_op(ir).is_some_and(|op| is_top_module(op) && is_body_of(op))
}
