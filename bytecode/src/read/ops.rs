//! Reading ops, regions and blocks.
//!
//! Each op and block is attached as soon as it is created, so after an error it is enough to erase
//! the outermost regions.

use std::ops::Range;

use regionir::{Block, BlockPosition, Ir, Op, OpParts, Region, Traits, Type, Use, Value};

use super::cursor::Cursor;
use super::error::Result;
use super::fields::Fields;
use super::nesting::{too_deep, with_stack};
use super::templates::{TemplateKey, Templates};
use super::use_order::{UseOrder, read_orders};
use super::values::ValueSlots;
use crate::format::{op_has, section, version};

/// The regions of an op, which have been skipped.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    bytes: Cursor<'a>,
    /// How many more levels of regions may be nested, these regions included.
    levels_left: usize,
}

/// What the reader does with the body of a symbol.
pub(super) enum Bodies<'r, 'a> {
    Read,
    /// It skips each body that it can, and adds it to this list.
    Skip(&'r mut Vec<(Op, Body<'a>)>),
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

pub(super) struct OpReader<'r, 'a> {
    ir: &'r mut Ir,
    fields: Fields<'r, 'a>,
    templates: &'r mut Templates,
    bodies: Bodies<'r, 'a>,
    values: ValueSlots,
    /// How many more regions, blocks and values the file may announce. Each takes at least a byte,
    /// but they are created before those bytes are read.
    allowance: u64,
    /// The offset of each op, in pre-order.
    op_offsets: Vec<usize>,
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
        bodies: Bodies<'r, 'a>,
    ) -> Self {
        Self {
            ir,
            allowance: fields.cursor.rest().len() as u64,
            fields,
            templates,
            bodies,
            values: ValueSlots::default(),
            op_offsets: Vec::new(),
            result_types: Vec::new(),
            operands: Vec::new(),
            successors: Vec::new(),
            forward_operands: Vec::new(),
        }
    }

    /// Reads the ops at the top of the file into a detached region of one block. It returns the
    /// region, and the offset of each op in pre-order.
    pub(super) fn top_level(mut self) -> Result<(Region, Vec<usize>)> {
        let region = self.ir.create_region();
        let block = self.append_block(region);
        // As in text, the body of the top module is not counted as a level.
        let levels_left = self.fields.tables.options.max_nesting.saturating_add(1);
        let mut open =
            OpenRegion { slots: 0..0, blocks: Vec::new(), levels_left, use_orders: Vec::new() };
        let result =
            self.block(block, &mut open).and_then(|()| self.fields.cursor.finish("the ops"));
        if result.is_err() {
            self.ir.erase_region(region);
        }
        self.values.finish(self.ir);
        result.map(|()| (region, self.op_offsets))
    }

    /// Reads the skipped `body` of `op`, and returns the offset of each op in it, in pre-order.
    /// After an error the regions of `op` are empty.
    pub(super) fn skipped_body(mut self, op: Op, body: Body<'a>) -> Result<Vec<usize>> {
        let result = self.body(op, body);
        if result.is_err() {
            clear_regions(self.ir, op);
        }
        self.values.finish(self.ir);
        result.map(|()| self.op_offsets)
    }

    fn append_block(&mut self, region: Region) -> Block {
        let block = self.ir.create_block(self.ir.unknown_loc(), &[]);
        self.ir.move_block(block, BlockPosition::End(region));
        block
    }

    /// Checks that the file has room for `count` more regions, blocks or values.
    fn announce(&mut self, count: u64) -> Result<usize> {
        let Some(left) = self.allowance.checked_sub(count) else {
            let problem =
                format!("the file is too short for {count} more regions, blocks or values");
            return Err(self.fields.cursor.error(problem));
        };
        self.allowance = left;
        Ok(count as usize)
    }

    /// Reads the regions of `op` from their own section.
    fn body(&mut self, op: Op, body: Body<'a>) -> Result<()> {
        let outer = std::mem::replace(&mut self.fields.cursor, body.bytes);
        self.regions(op, true, body.levels_left)?;
        self.fields.cursor.finish("the regions of an op")?;
        self.fields.cursor = outer;
        Ok(())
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
        (0..op_count).try_for_each(|_| self.op(block, open))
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

    #[inline]
    fn op(&mut self, block: Block, open: &mut OpenRegion) -> Result<()> {
        let fields = &mut self.fields;
        let offset = fields.cursor.offset();
        let name = fields.cursor.index(fields.tables.dialects.op_names.len(), "op name")?;
        let mask = fields.cursor.byte()?;
        let has = |part: u8| mask & part != 0;
        let loc = fields.loc()?;
        let mut key = TemplateKey { name, attrs: None, properties: None };
        if has(op_has::ATTRS) {
            key.attrs = Some(fields.attr_index()?);
        }
        if has(op_has::PROPERTIES) {
            let count = fields.tables.properties.len();
            key.properties = Some(fields.cursor.index(count, "set of properties")?);
        }
        let template = self.templates.get(fields, key, offset)?;

        self.result_types.clear();
        if has(op_has::RESULTS) {
            for _ in 0..fields.cursor.count()? {
                self.result_types.push(fields.ty()?);
            }
        }
        self.operands.clear();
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
        self.op_offsets.push(offset);
        for (index, slot) in self.forward_operands.drain(..) {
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
        if !is_isolated || self.fields.tables.version < version::REGION_SECTIONS {
            return self.regions(op, is_isolated, levels_left);
        }
        let bytes = self.fields.cursor.section_with_id(section::OPS)?;
        let body = Body { bytes, levels_left };
        // A region without blocks takes one byte.
        let has_blocks = bytes.rest().len() > op.regions(self.ir).len();
        match &mut self.bodies {
            Bodies::Skip(skipped) if has_blocks && is_leaf_symbol(self.ir, op) => {
                skipped.push((op, body));
                Ok(())
            }
            _ => self.body(op, body),
        }
    }
}

impl<'a> Body<'a> {
    pub(super) fn bytes(self) -> Cursor<'a> {
        self.bytes
    }
}

/// Whether `op` is a symbol in a symbol table, and is not a table itself.
fn is_leaf_symbol(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir).is_some_and(|parent| parent.has(ir, Traits::SYMBOL_TABLE))
        && !op.has(ir, Traits::SYMBOL_TABLE)
        && op.symbol_name(ir).is_some()
}

/// Erases the blocks of all regions of `op`.
pub(super) fn clear_regions(ir: &mut Ir, op: Op) {
    let blocks: Vec<Block> = op.regions(ir).flat_map(|region| region.blocks(ir)).collect();
    ir.erase_blocks(blocks);
}
